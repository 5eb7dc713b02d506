//! Reporting for a long time, in bounded disk space.

use std::time::{Duration, Instant};

use super::{EventSource, OpaqueType, Recording, Records, Typed};
use crate::steps::soak::{Soak, expect_level_at_the_end};
use crate::{Dut, Outcome, legal};

const BURST: u64 = 1000;
const BURST_PERIOD: Duration = Duration::from_millis(250);
/// Small files are closed often, and can then be removed.
const FILE_BYTES: usize = 256 << 10;

impl Recording<'_> {
    /// Reports for `length`. Expects every record in the files, and the process not to keep growing.
    pub fn soak(
        &mut self,
        dut: &Dut,
        source: &EventSource,
        typed: &Typed,
        length: Duration,
    ) -> Outcome {
        let started = Instant::now();
        let mut burst = || {
            self.start_over()?;
            typed.publish(source, &mut self.ledger, BURST)?;
            legal(source.flush())?;
            self.files().expect_all(dut, &self.ledger, typed).map(drop)
        };
        let (footprints, bursts) = Soak::short(dut).lasting(length).rounds(BURST_PERIOD, || {
            burst().map_err(|stop| stop.during(format!("after {} s", started.elapsed().as_secs())))
        })?;
        expect_level_at_the_end(&footprints, (bursts * BURST, "reports"))
    }

    /// Makes every call of a reporting loop for the length of the soak, and expects each event in the files.
    pub fn expect_events_to_last(soak: Soak) -> Outcome {
        let dut = soak.dut;
        let recording = Recording::new(dut)?.with_opaque_events()?;
        legal(recording.schema.set_file_write_max_size(FILE_BYTES))?;
        let (mut recording, typed, source) = recording.launch_plain()?;
        let (exporter, opaque) = (dut.exporter()?, OpaqueType::new([100]));
        let in_turns: Vec<&dyn Records> = vec![&typed, &opaque];
        soak.expect_level("typed and opaque reports", |turns| {
            recording.start_over()?;
            for _ in 0..turns {
                legal(exporter.timestamp())?;
                legal(source.ipc_status())?;
                typed.publish(&source, &mut recording.ledger, 1)?;
                opaque.publish(&source, &mut recording.ledger, 1)?;
            }
            legal(source.flush())?;
            recording
                .files()
                .expect_all(dut, &recording.ledger, &in_turns)
                .map(drop)
        })?;
        recording.expect_all_stored([source], &in_turns).map(drop)
    }
}
