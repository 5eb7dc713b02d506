//! Sampling for a long time, in bounded memory.

use std::time::{Duration, Instant};

use doca_hil_reports::Measurement;

use super::Sampler;
use crate::steps::leaks::{Footprint, expect_no_leak};
use crate::{Dut, Outcome, Plot, PlotKind, Series};

/// The first is a warm-up.
const QUARTERS: u32 = 4;
const PLOTTED_POINTS: u32 = 100;
/// Samples are judged and forgotten this often.
const SLICE: Duration = Duration::from_millis(100);

impl Sampler<'_> {
    /// Reads for the run's soak time. It expects an unbroken, lawful stream, and a process that stops growing.
    pub fn expect_to_survive_a_soak(&mut self, dut: &Dut) -> Outcome {
        let (length, started) = (dut.options().soak(), Instant::now());
        dut.extend_deadline(length);
        // Hours of the most detailed log would fill the disk.
        dut.log_only_warnings()?;
        let (mut footprints, mut memory, mut samples) = (Vec::new(), Vec::new(), 0);
        for _ in 0..QUARTERS {
            // Each quarter has its own end, so that a stall in one leaves the others their work.
            let quarter = Instant::now();
            while quarter.elapsed() < length / QUARTERS {
                let minute = started.elapsed().as_secs() / 60 + 1;
                samples += self
                    .judge_a_slice()
                    .map_err(|stop| stop.during(format!("minute {minute}")))?;
                if started.elapsed() >= length / PLOTTED_POINTS * memory.len() as u32 {
                    memory.push((
                        started.elapsed().as_secs_f64(),
                        Footprint::now()?.resident as f64 / 1e6,
                    ));
                }
            }
            footprints.push(Footprint::now()?);
        }
        dut.measure(Measurement::SOAK, length.as_secs_f64(), "s", 0.0);
        dut.note(format!(
            "{samples} samples in {length:?}, with {} answers of SKIPPED",
            self.stream.skips()
        ));
        dut.plot(Plot {
            title: "Memory while sampling".into(),
            kind: PlotKind::Line,
            x_label: "seconds".into(),
            y_label: "resident megabytes".into(),
            series: vec![Series {
                name: "worker".into(),
                points: memory,
            }],
        });
        expect_no_leak(&footprints, "the quarters of the soak")
    }

    /// Says how many new samples the slice had.
    fn judge_a_slice(&mut self) -> Outcome<usize> {
        let kept = self.stream.len();
        self.read_for(SLICE)?;
        self.expect_samples(kept + 1)?;
        self.stream.expect_sequence()?;
        self.stream.expect_skips_justified()?;
        self.stream.expect_lawful_counters()?;
        let new = self.stream.len() - kept;
        self.stream.forget();
        Ok(new)
    }
}
