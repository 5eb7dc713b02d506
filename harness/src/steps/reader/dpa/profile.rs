//! Arming the counters of DPA processes, and putting them back.

use std::time::Duration;

use doca_hil_ffi::Status;

use super::{
    ACTIVE, Control, Dpa, DpaReader, IDLE, INACTIVE, RESET, TRACER, Thread, Totals, create,
};
use crate::case::pause;
use crate::steps::reader::Reading;
use crate::steps::reader::soak::{Mover, expect_reads_to_last};
use crate::steps::soak::Soak;
use crate::{DocaError, Dut, Layer, Outcome, Stop, expect, helper, legal, wait_until};

/// How long other programs' threads are given to run where the lab cannot provoke work.
const WATCH: Duration = Duration::from_millis(200);
/// No source says how often the totals are brought up to date. This allows for once a second.
const REFRESH: Duration = Duration::from_millis(1100);
/// Far above what any clock of a card does in a second.
const FASTEST_RISE: f64 = 1e11;

pub fn state_name(state: u32) -> String {
    match state {
        ACTIVE => "ACTIVE".into(),
        INACTIVE => "INACTIVE".into(),
        RESET => "RESET".into(),
        other => other.to_string(),
    }
}

/// The counters of every process, which nobody else was using.
pub struct Profile<'a> {
    pub reader: &'a DpaReader<'a>,
    pub processes: Vec<u32>,
    pub threads: Vec<Thread>,
    kind: u32,
}

/// Resets the counters of this `kind`, runs `measure`, and puts their state back as it was.
///
/// As in NVIDIA's sample, `max_events` is set only for the tracer.
/// The case needs `Need::Reserved`. On an idle DPA it is not tested.
pub fn profile(
    dut: &Dut,
    kind: u32,
    max_events: u32,
    measure: impl FnOnce(&Profile) -> Outcome,
) -> Outcome {
    let dpa = create(dut)?;
    if kind == TRACER {
        legal(dpa.set_max_perf_event_samples(max_events))?;
    }
    let reader = DpaReader::start_with(dut, dpa)?;
    reader.steadily(|processes| {
        dut.only_if(!processes.is_empty(), IDLE)?;
        let found = processes
            .iter()
            .map(|process| Found::unused(&reader.dpa, process.id, kind));
        let found = found.collect::<Outcome<Vec<_>>>()?;
        let profile = Profile {
            reader: &reader,
            processes: processes.iter().map(|process| process.id).collect(),
            threads: reader.threads(reader.all)?,
            kind,
        };
        let records = found
            .iter()
            .map(|found| dut.about_to_arm(&RESTORE_DPA_COUNTERS, &found.spell()));
        let records = records.collect::<Outcome<Vec<_>>>()?;
        let outcome = profile.counter_restart().and_then(|()| measure(&profile));
        let restored = found.iter().zip(records).try_for_each(|(found, record)| {
            found.restore(dut, &reader.dpa)?;
            record.undone()
        });
        outcome.and(restored)
    })
}

impl Profile<'_> {
    /// Expects `doca_telemetry_dpa_counter_start` to succeed for each process.
    pub fn counter_start(&self) -> Outcome {
        self.control(Control::Start)
    }

    /// Expects `doca_telemetry_dpa_counter_stop` to succeed for each process.
    pub fn counter_stop(&self) -> Outcome {
        self.control(Control::Stop)
    }

    /// Expects `doca_telemetry_dpa_counter_restart` to succeed for each process.
    pub fn counter_restart(&self) -> Outcome {
        self.control(Control::Restart)
    }

    pub fn control(&self, control: Control) -> Outcome {
        self.processes.iter().try_for_each(|&process| {
            let call = self.reader.dpa.control(control, process, self.kind);
            match call.status {
                Status::Returned(DocaError::NOT_SUPPORTED) => Err(Stop::unsupported(format!(
                    "the device does not support DPA counter type {}",
                    self.kind
                ))),
                _ => expect(call).succeeds(),
            }
        })
    }

    /// Leaves the processes to run, and gives the id of the one that the lab's stimulus keeps at work.
    pub fn let_work(&self) -> Outcome<Option<u32>> {
        let workload = self.reader.workload();
        self.watch(workload.map_or(WATCH, |it| it.hold))?;
        Ok(workload.map(|it| it.process))
    }

    /// Leaves the threads of other programs to run for this long.
    pub fn watch(&self, time: Duration) -> Outcome {
        pause(time)
    }

    /// The totals as soon as `are_fresh` holds of them, or else once any update must have come.
    pub fn fresh_totals(&self, are_fresh: impl Fn(&[Totals]) -> bool) -> Outcome<Vec<Totals>> {
        let mut totals = Vec::new();
        wait_until(REFRESH, || {
            totals = self.totals()?;
            Ok(are_fresh(&totals).then_some(()))
        })?;
        Ok(totals)
    }

    /// One row for each of [`Self::threads`]. A thread with nothing to report has zeros.
    pub fn totals(&self) -> Outcome<Vec<Totals>> {
        let rows = self.reader.totals(self.reader.all)?;
        let of = |&Thread {
                      process,
                      id: thread,
                      ..
                  }: &Thread| {
            let found =
                rows.binary_search_by_key(&(process, thread), |row| (row.process, row.thread));
            found.map_or(
                Totals {
                    process,
                    thread,
                    ..Totals::default()
                },
                |at| rows[at],
            )
        };
        Ok(self.threads.iter().map(of).collect())
    }

    /// Soaks the lists and the totals, whose counters must be active.
    pub fn expect_to_last(&self, soak: Soak) -> Outcome {
        let work = || Ok(self.let_work()?.is_some());
        expect_reads_to_last(soak, "dpa", &[("process", Mover::Own(&work))], |_| {
            let mut reading = self.reading()?;
            reading.add(self.reader.reading_of_lists()?);
            Ok(reading)
        })
    }

    pub fn reading(&self) -> Outcome<Reading> {
        let mut reading = Reading::default();
        for row in self.totals()? {
            let fields = [
                ("time", row.ticks),
                ("cycles", row.cycles),
                ("instructions", row.instructions),
                ("num_executions", row.executions),
            ];
            for (field, value) in fields {
                let name = format!(
                    "process {:#x} thread {:#x} {field}",
                    row.process, row.thread
                );
                reading.counter(name, value, 64, FASTEST_RISE);
            }
        }
        Ok(reading)
    }
}

/// The counters of one process, as they were before we touched them.
#[derive(Debug, PartialEq)]
struct Found {
    process: u32,
    kind: u32,
    state: u32,
}

impl Found {
    fn unused(dpa: &Dpa, process: u32, kind: u32) -> Outcome<Self> {
        match legal(dpa.get_counter_state(process))? {
            ACTIVE => Err(Stop::blocked(
                Layer::Device,
                format!("another program has started the counters of DPA process {process:#x}"),
                "stop the other profiler (Nsight Systems and dpa-statistics are likely ones), and rerun",
            )),
            state => Ok(Self {
                process,
                kind,
                state,
            }),
        }
    }

    fn spell(&self) -> String {
        format!("{} {} {}", self.process, self.kind, self.state)
    }

    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split(' ').map(|word| word.parse().ok());
        Some(Self {
            process: numbers.next()??,
            kind: numbers.next()??,
            state: numbers.next()??,
        })
    }

    fn restore(&self, dut: &Dut, dpa: &Dpa) -> Outcome {
        let &Self {
            process,
            kind,
            state: before,
        } = self;
        let now = legal(dpa.get_counter_state(process))?;
        if now == before {
            return Ok(());
        }
        if now == ACTIVE {
            legal(dpa.counter_stop(process, kind))?;
        } else if before == INACTIVE {
            // No source says that counters which are not active can be stopped.
            let _ = dpa.counter_stop(process, kind);
        }
        if before != INACTIVE {
            legal(dpa.counter_restart(process, kind))?;
        }
        match legal(dpa.get_counter_state(process))? {
            ACTIVE => {
                return Err(Stop::malfunction(format!(
                    "the counters of DPA process {process:#x} cannot be stopped"
                )));
            }
            after if after != before => dut.note(format!(
                "the counters of DPA process {process:#x} were {}, and are left {}",
                state_name(before),
                state_name(after)
            )),
            _ => {}
        }
        Ok(())
    }
}

helper!(RESTORE_DPA_COUNTERS = restore);

fn restore(dut: &Dut, record: &str) -> Outcome<String> {
    let found = Found::parse(record)
        .ok_or_else(|| Stop::inconclusive(format!("the record `{record}` is damaged")))?;
    let reader = DpaReader::start(dut)?;
    if reader
        .processes(reader.all)?
        .iter()
        .any(|process| process.id == found.process)
    {
        found.restore(dut, &reader.dpa)?;
    }
    Ok(String::new())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_names_exactly_what_to_put_back() {
        let found = Found {
            process: u32::MAX,
            kind: 1,
            state: INACTIVE,
        };
        assert_eq!(Found::parse(&found.spell()), Some(found));
        assert_eq!(Found::parse("17 1"), None);
        assert_eq!(Found::parse("17 one 3"), None);
    }
}
