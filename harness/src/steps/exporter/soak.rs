//! Reporting for a long time, at a modest rate and in bounded disk space.

use std::thread::sleep;
use std::time::{Duration, Instant};

use doca_hil_reports::Measurement;

use super::{EventSource, Footprint, Recording, Typed, Workload};
use crate::{Dut, Outcome, Plot, PlotKind, Series, legal};

const BURST: u64 = 1000;
const BURST_PERIOD: Duration = Duration::from_millis(250);
/// Only the second half is judged, so that a slow warm-up passes and a late leak does not.
const JUDGED_ROUNDS: usize = Workload::ROUNDS / 2;

impl Recording<'_> {
    /// Reports for `length`. Expects every record in the files, and the process not to keep growing.
    pub fn soak(
        &mut self,
        dut: &Dut,
        source: &EventSource,
        typed: &Typed,
        length: Duration,
    ) -> Outcome {
        // At its most detailed, the library's log would grow with every report.
        dut.log_only_warnings()?;
        let bursts =
            (length.div_duration_f64(BURST_PERIOD) / Workload::ROUNDS as f64).ceil() as u64;
        let (started, mut footprints, mut points) = (Instant::now(), Vec::new(), Vec::new());
        for _ in 0..Workload::ROUNDS {
            let round_started = Instant::now();
            for _ in 0..bursts {
                let due = Instant::now() + BURST_PERIOD;
                let outcome = self.burst(dut, source, typed);
                outcome.map_err(|stop| {
                    stop.during(format!("after {} s", started.elapsed().as_secs()))
                })?;
                sleep(due.saturating_duration_since(Instant::now()));
            }
            // A slow disk makes a round longer than planned.
            dut.extend_deadline(
                round_started
                    .elapsed()
                    .saturating_sub(length / Workload::ROUNDS as u32),
            );
            let footprint = Footprint::now()?;
            points.push((
                started.elapsed().as_secs_f64(),
                footprint.resident as f64 / 1024.0,
            ));
            footprints.push(footprint);
        }
        dut.measure(Measurement::SOAK, length.as_secs_f64(), "s", 0.0);
        dut.plot(Plot {
            title: "Memory during the soak".into(),
            kind: PlotKind::Line,
            x_label: "seconds".into(),
            y_label: "resident KiB".into(),
            series: vec![Series {
                name: "process".into(),
                points,
            }],
        });
        let reports = bursts * BURST;
        let workload = Workload {
            steps: (reports, "reports"),
            tolerated_bytes: reports.max(256 << 10),
        };
        workload.expect_level(&footprints[Workload::ROUNDS - JUDGED_ROUNDS - 1..])
    }

    fn burst(&mut self, dut: &Dut, source: &EventSource, typed: &Typed) -> Outcome {
        self.start_over()?;
        typed.publish(source, &mut self.ledger, BURST)?;
        legal(source.flush())?;
        self.files().expect_all(dut, &self.ledger, typed).map(drop)
    }
}
