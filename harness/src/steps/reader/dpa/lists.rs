//! The lists of processes, threads and cumulative counters, read by field name.

use std::sync::Mutex;
use std::time::Duration;

use doca_hil_ffi::{RecordView, Status};

use super::workload::Workload;
use super::{Dpa, List, Target, create, everyone};
use crate::steps::load::Provocation;
use crate::steps::reader::Reading;
use crate::{Call, DocaError, Dut, Outcome, Stop, legal, read_patiently};

pub(super) const CHANGED: &str = "a DPA process or thread began or ended during the measurement";
const RETRY_WINDOW: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Process {
    pub id: u32,
    pub threads: u64,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Thread {
    pub process: u32,
    pub id: u32,
    pub name: String,
}

/// What one thread has done while its counters were active.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Totals {
    pub process: u32,
    pub thread: u32,
    pub ticks: u64,
    pub cycles: u64,
    pub instructions: u64,
    pub executions: u64,
}

/// `NOT_FOUND` is how an idle DPA says that it has nothing to report.
pub fn or_nothing<T>(call: Call<T>) -> Call<Option<T>> {
    let mut call = call.map(Some);
    if call.status == Status::Returned(DocaError::NOT_FOUND) {
        call.value = Some(None);
    }
    call
}

/// A started context.
pub struct DpaReader<'a> {
    pub dpa: Dpa,
    pub all: Target,
    pub(crate) dut: &'a Dut,
    /// While the lab's stimulus runs.
    pub(super) workload: Mutex<Option<Workload>>,
}

impl<'a> DpaReader<'a> {
    pub fn start(dut: &'a Dut) -> Outcome<Self> {
        Self::start_with(dut, create(dut)?)
    }

    pub(super) fn start_with(dut: &'a Dut, dpa: Dpa) -> Outcome<Self> {
        legal(dpa.start())?;
        Ok(Self {
            dpa,
            all: everyone(dut)?,
            dut,
            workload: Mutex::default(),
        })
    }

    /// Every thread of one process.
    pub fn of(&self, process: u32) -> Target {
        Target {
            process,
            ..self.all
        }
    }

    /// Gives `measure` the processes, and voids its result if they change meanwhile.
    ///
    /// If the lab can start a DPA process, that is among them.
    pub fn steadily(&self, measure: impl FnOnce(&[Process]) -> Outcome) -> Outcome {
        let (provocation, before) = self.start_workload()?;
        if before.is_empty() {
            self.dut
                .unexercised("DPA processes and their counters (the DPA is idle)");
        }
        let outcome = measure(&before);
        let outcome = match self.processes(self.all) {
            Ok(after) if after != before => Err(changed()),
            after => outcome.and(after.map(drop)),
        };
        // A stimulus that failed explains whatever the case found.
        provocation.map_or(Ok(()), Provocation::finish).and(outcome)
    }

    pub fn processes(&self, target: Target) -> Outcome<Vec<Process>> {
        self.sorted(List::Processes, target, |row| {
            Ok(Process {
                id: row.get("dpa_process_id")? as u32,
                threads: row.get("num_of_threads")?,
                name: name(row, "process_name")?,
            })
        })
    }

    pub fn threads(&self, target: Target) -> Outcome<Vec<Thread>> {
        self.sorted(List::Threads, target, |row| {
            Ok(Thread {
                process: row.get("dpa_process_id")? as u32,
                id: row.get("dpa_thread_id")? as u32,
                name: name(row, "thread_name")?,
            })
        })
    }

    pub fn totals(&self, target: Target) -> Outcome<Vec<Totals>> {
        self.sorted(List::Totals, target, |row| {
            Ok(Totals {
                process: row.get("dpa_process_id")? as u32,
                thread: row.get("dpa_thread_id")? as u32,
                ticks: row.get("time")?,
                cycles: row.get("cycles")?,
                instructions: row.get("instructions")?,
                executions: row.get("num_executions")?,
            })
        })
    }

    /// Both lists, which other programs may change.
    pub fn reading_of_lists(&self) -> Outcome<Reading> {
        let processes: Vec<u32> = self.processes(self.all)?.iter().map(|it| it.id).collect();
        let mut reading = Reading::default();
        reading
            .premise("the list of DPA processes", format!("{processes:?}"))
            .premise("the number of DPA threads", self.threads(self.all)?.len());
        Ok(reading)
    }

    /// No source gives an order.
    fn sorted<T: Ord>(
        &self,
        list: List,
        target: Target,
        decode: impl Fn(&RecordView) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let mut rows = self.rows(list, target, decode)?;
        rows.sort();
        Ok(rows)
    }

    /// Asks for the size before every read, since it follows the processes.
    pub(super) fn rows<T>(
        &self,
        list: List,
        target: Target,
        decode: impl Fn(&RecordView) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let layout = self.dut.layouts()?.layout(list.record())?;
        let (stride, bytes) = (layout.stride()?, legal(self.dpa.size(list, target))?);
        let read = || or_nothing(self.dpa.read(list, target, bytes));
        let decoded = read_patiently("list", "dpa", RETRY_WINDOW, read).and_then(|rows| {
            let Some(rows) = rows else {
                return Ok(Vec::new());
            };
            let views = rows.views(layout, stride).map_err(|defect| {
                Stop::malfunction(format!(
                    "the read of {} misused an output: {defect}",
                    list.record()
                ))
            })?;
            views.iter().map(decode).collect()
        });
        match decoded {
            Err(_)
                if self
                    .dpa
                    .size(list, target)
                    .value
                    .is_some_and(|now| now != bytes) =>
            {
                Err(changed())
            }
            decoded => decoded,
        }
    }
}

fn changed() -> Stop {
    Stop::inconclusive(CHANGED).next_step("rerun when nobody else is changing the card")
}

fn name(row: &RecordView, path: &str) -> Outcome<String> {
    row.text(path)?
        .ok_or_else(|| Stop::broken(format!("a {path} does not end within its array")))
}
