//! Typed events at speed, over IPC into the files of a private DTS.

use doca_hil_receivers::Receiver;
use doca_hil_receivers::dts::{Dts, Outputs};

use super::rate_search::{self, Arrived, Destination, Feed, await_count};
use crate::steps::delivery::receiver;
use crate::steps::delivery::receiver::CaseReceiver;
use crate::steps::delivery::signals::allow_time_to_attach;
use crate::steps::exporter::{DataFiles, EventSource, PrivateSchema, RecordType, Records, Typed};
use crate::steps::ledger::{Ledger, Stamp};
use crate::{Dut, Outcome, Stop, legal};

/// Measures the highest rate at which every record reaches DTS's files.
pub fn measure_rate_to_dts(dut: &Dut) -> Outcome {
    super::quiet_backend(dut)?;
    let outputs = Outputs {
        files: true,
        ..Outputs::default()
    };
    let mut dts = receiver::dts(dut, outputs)?;
    dts.start()?;
    let unreadable = || Stop::inconclusive("the resident DTS's files are not ours to read");
    let files = DataFiles::at(&dts.data_dir().ok_or_else(unreadable)?);
    let schema = PrivateSchema::new(dut)?;
    dut.log_only_warnings()?;
    schema.connect_through(&dts.sockets_dir())?;
    let typed = schema.register(RecordType::plain("sample"))?;
    let source = schema.launch()?;
    allow_time_to_attach(dut, &source)?;
    let mut stored = Stored {
        dut,
        dts: &mut dts,
        files,
        typed: &typed,
        ledger: Ledger::new(dut.marker(), "records"),
        step_start: 0,
    };
    let mut feed = Events {
        source: &source,
        typed: &typed,
        bytes: Vec::new(),
    };
    rate_search::measure(dut, "DTS", &mut feed, &mut stored)
}

struct Events<'a> {
    source: &'a EventSource,
    typed: &'a Typed,
    bytes: Vec<u8>,
}

impl Feed for Events<'_> {
    const NOUN: &'static str = "records";
    const BATCH: u64 = 50;
    /// About 45 MB of DTS's disk.
    const MOST: u64 = 500_000;

    fn make(&mut self, stamps: impl Iterator<Item = Stamp>) {
        self.bytes.clear();
        stamps.for_each(|stamp| self.typed.write(stamp, &mut self.bytes));
    }

    fn send(&mut self) -> Outcome {
        legal(self.source.report(self.typed.event_type, &self.bytes))
    }

    fn flush(&mut self) -> Outcome {
        legal(self.source.flush())
    }
}

/// The files are read after each step, so reading them takes nothing from the rate.
struct Stored<'a, 'd> {
    dut: &'d Dut,
    dts: &'a mut CaseReceiver<'d, Dts>,
    files: DataFiles,
    typed: &'a Typed,
    ledger: Ledger,
    step_start: u64,
}

impl Destination for Stored<'_, '_> {
    fn begin_step(&mut self) -> Outcome {
        self.step_start = self.ledger.sent();
        Ok(())
    }

    fn issue(&mut self, count: u64) -> Stamp {
        let first = self.ledger.stamp(self.ledger.sent());
        let _ = self.ledger.issue_many(count);
        first
    }

    fn end_step(&mut self) -> Outcome<Arrived> {
        let (step, mut intact) = (self.step_start..self.ledger.sent(), 0);
        await_count(self.dut, step.end - step.start, self.dts.deadline(), || {
            let found = self.files.tally(&self.ledger, self.typed)?;
            let seen = step.clone().filter(|&it| found.has_seen(it)).count() as u64;
            // A lost page may cut a record, so damage here is only a loss.
            intact = seen.saturating_sub(found.seen() - found.balance().intact);
            Ok(intact)
        })?;
        Ok(Arrived {
            intact,
            ..Arrived::default()
        })
    }

    fn require_healthy(&mut self) -> Outcome {
        Ok(self.dts.control()?)
    }
}
