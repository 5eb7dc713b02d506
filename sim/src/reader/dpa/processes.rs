//! The DPA processes of a card, and their counters, which stay as they are left.

use doca_hil_ffi::sys::{
    DOCA_ERROR_NOT_FOUND, DOCA_TELEMETRY_DPA_COUNTER_STATE_ACTIVE as ACTIVE,
    DOCA_TELEMETRY_DPA_COUNTER_STATE_INACTIVE as INACTIVE,
    DOCA_TELEMETRY_DPA_COUNTER_STATE_RESET as RESET,
    DOCA_TELEMETRY_DPA_COUNTER_TYPE_CUMULATIVE_EVENT as CUMULATIVE,
};
use serde::{Deserialize, Serialize};

use super::{faults, quirks};
use crate::abi::{Answer, require};
use crate::card::clock::{MICROSECOND, MILLISECOND, SECOND};
use crate::card::{self, Feature, Port, Shared};
use crate::catalogue::conditions;
use crate::reader::{Stimulus, Witness};

const BACKGROUND: usize = 0;
const WORKLOAD: usize = 1;
const VISITOR: usize = 2;
const BACKGROUND_INTERVAL: u64 = 2 * MILLISECOND;
const LONGEST_EXECUTION: u64 = 20 * MICROSECOND;
const REMEMBERED_RUNS: usize = 256;

pub static STIMULI: &[Stimulus] = &[
    ("dpa_work", |port, amount| {
        require(
            !running(port).is_empty(),
            DOCA_ERROR_NOT_FOUND,
            "no DPA process runs",
        )?;
        with(port, |dpa, now| {
            dpa.work = dpa.work.wrapping_add(amount);
            dpa.counters[WORKLOAD].work(amount, now);
            Ok(())
        })
    }),
    ("dpa_process", |port, _| {
        require(
            port.has(Feature::Dpa),
            DOCA_ERROR_NOT_FOUND,
            "the card has no DPA",
        )?;
        with(port, |dpa, now| {
            dpa.visitor = Counters {
                counted_until: now,
                ..Counters::default()
            };
            dpa.visitor_of = Some(card::Process::current());
            Ok(())
        })
    }),
];

pub static WITNESSES: &[Witness] = &[
    ("dpa_processes", |port| Ok(running(port).len() as u64)),
    ("dpa_threads", |port| {
        Ok(running(port)
            .iter()
            .map(|process| process.threads.len() as u64)
            .sum())
    }),
    ("dpa_armed", |port| {
        let running = running(port);
        with(port, |dpa, _| {
            Ok(running
                .iter()
                .filter(|process| dpa.of(process).state == ACTIVE)
                .count() as u64)
        })
    }),
    ("dpa_work_process", |_| Ok(PROCESSES[WORKLOAD].id.into())),
    ("dpa_work_executions", |port| {
        with(port, |dpa, _| Ok(dpa.work))
    }),
];

pub struct Process {
    index: usize,
    pub id: u32,
    pub name: &'static str,
    pub threads: &'static [Thread],
}

pub struct Thread {
    pub id: u32,
    pub name: &'static str,
    /// The execution unit, for a thread that is ever scheduled.
    pub unit: Option<u16>,
}

static PROCESSES: [Process; 3] = [
    Process {
        index: BACKGROUND,
        id: 0x11,
        name: "background",
        threads: &[
            Thread {
                id: 0x101,
                name: "poller",
                unit: Some(2),
            },
            Thread {
                id: 0x102,
                name: "sixteen_letters_",
                unit: Some(3),
            },
            Thread {
                id: 0x103,
                name: "asleep",
                unit: None,
            },
        ],
    },
    Process {
        index: WORKLOAD,
        id: 0x24,
        name: "workload",
        threads: &[Thread {
            id: 0x201,
            name: "kernel",
            unit: Some(17),
        }],
    },
    Process {
        index: VISITOR,
        id: 0x31,
        name: "sample",
        threads: &[Thread {
            id: 0x301,
            name: "loop",
            unit: Some(9),
        }],
    },
];

pub fn running(port: &Port) -> &'static [Process] {
    let has_residents = port.has(Feature::Dpa) && !conditions::QUIET_CARD.active();
    let has_visitor = port
        .card()
        .shared(|dpa: &mut Accelerator, _| Ok(dpa.visitor_of.is_some_and(card::Process::is_alive)));
    let first = if has_residents { 0 } else { VISITOR };
    &PROCESSES[first..VISITOR + usize::from(has_visitor == Ok(true))]
}

/// Executions at a steady pace.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Run {
    start: u64,
    count: u64,
    interval: u64,
}

impl Run {
    fn execution_ns(&self) -> u64 {
        (self.interval / 2).min(LONGEST_EXECUTION)
    }
}

/// What each scheduled thread of one process has done while its counters were active.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    pub state: u32,
    pub kind: u32,
    executions: u64,
    busy_ns: u64,
    /// A second, and those two as they were when it was first looked at.
    #[serde(default)]
    refreshed: (u64, (u64, u64)),
    counted_until: u64,
    runs: Vec<Run>,
}

impl Default for Counters {
    fn default() -> Self {
        let unused = if quirks::STARTS_INACTIVE.active() {
            INACTIVE
        } else {
            RESET
        };
        let state = if conditions::FOREIGN_DPA_PROFILER.active() {
            ACTIVE
        } else {
            unused
        };
        Self {
            state,
            kind: CUMULATIVE,
            executions: 0,
            busy_ns: 0,
            refreshed: Default::default(),
            counted_until: 0,
            runs: Vec::new(),
        }
    }
}

impl Counters {
    pub fn start(&mut self, kind: u32, now: u64) {
        if kind != self.kind {
            self.reset();
        }
        if !quirks::START_KEEPS_EVENTS.active() {
            self.drain();
        }
        (self.state, self.kind, self.counted_until) = (ACTIVE, kind, now);
    }

    pub fn stop(&mut self) {
        if !faults::STOP_IGNORED.active() {
            self.state = INACTIVE;
        }
    }

    pub fn reset(&mut self) {
        self.state = RESET;
        self.drain();
        if !quirks::RESTART_KEEPS_COUNTS.active() {
            (self.executions, self.busy_ns, self.refreshed.1) = (0, 0, (0, 0));
        }
    }

    /// The executions and the time they took, as a read finds them.
    pub fn shown(&self) -> (u64, u64) {
        if quirks::SLOW_REFRESH.active() {
            self.refreshed.1
        } else {
            (self.executions, self.busy_ns)
        }
    }

    fn refresh(&mut self, now: u64) {
        if quirks::SLOW_REFRESH.active() && self.refreshed.0 != now / SECOND {
            self.refreshed = (now / SECOND, (self.executions, self.busy_ns));
        }
    }

    pub fn drain(&mut self) {
        self.runs.clear();
    }

    /// When each traced execution began and ended.
    pub fn trace(&self) -> impl Iterator<Item = (u64, u64)> {
        self.runs.iter().flat_map(|run| {
            (0..run.count)
                .map(|index| run.start + index * run.interval)
                .map(|start| (start, start + run.execution_ns()))
        })
    }

    /// Spreads the executions over the time since the last ones.
    fn work(&mut self, count: u64, now: u64) {
        let start = self.counted_until;
        self.record(
            Run {
                start,
                count,
                interval: (now - start) / count.max(1),
            },
            now,
        );
    }

    fn run_in_background(&mut self, now: u64) {
        let (done, due) = (
            self.counted_until / BACKGROUND_INTERVAL,
            now / BACKGROUND_INTERVAL,
        );
        let start = (done + 1) * BACKGROUND_INTERVAL - LONGEST_EXECUTION;
        self.record(
            Run {
                start,
                count: due - done,
                interval: BACKGROUND_INTERVAL,
            },
            now,
        );
    }

    fn record(&mut self, run: Run, now: u64) {
        if self.state != ACTIVE || run.count == 0 {
            return;
        }
        self.counted_until = now;
        self.executions = self.executions.wrapping_add(run.count);
        self.busy_ns += run.count * run.execution_ns();
        let has_room = self.runs.len() < REMEMBERED_RUNS;
        match self.runs.last_mut() {
            Some(last)
                if last.interval == run.interval
                    && last.start + last.count * last.interval == run.start =>
            {
                last.count = last.count.saturating_add(run.count);
            }
            _ if has_room => self.runs.push(run),
            _ => {}
        }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Accelerator {
    counters: [Counters; 2],
    /// Of the DPA process that lives as long as the program that started it.
    #[serde(default)]
    visitor: Counters,
    #[serde(default)]
    visitor_of: Option<card::Process>,
    /// Every execution of the workload, counted or not.
    work: u64,
}

impl Shared for Accelerator {
    const NAME: &str = "dpa";
}

impl Accelerator {
    pub fn of(&mut self, process: &Process) -> &mut Counters {
        let resident = self.counters.get_mut(process.index);
        resident.unwrap_or(&mut self.visitor)
    }
}

pub fn with<R>(port: &Port, change: impl FnOnce(&mut Accelerator, u64) -> Answer<R>) -> Answer<R> {
    port.card().shared(|dpa: &mut Accelerator, now| {
        dpa.counters[BACKGROUND].run_in_background(now);
        dpa.visitor.run_in_background(now);
        dpa.counters.iter_mut().for_each(|it| it.refresh(now));
        dpa.visitor.refresh(now);
        change(dpa, now)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_counts_only_while_the_counters_are_active() {
        let mut counters = Counters::default();
        counters.work(5, 100);
        counters.start(CUMULATIVE, 1000);
        counters.work(2, 1400);
        counters.stop();
        counters.work(5, 2000);
        assert_eq!(
            counters.trace().collect::<Vec<_>>(),
            [(1000, 1100), (1200, 1300)]
        );
        assert_eq!((counters.executions, counters.busy_ns), (2, 200));
        counters.reset();
        assert_eq!((counters.executions, counters.trace().count()), (0, 0));
    }

    #[test]
    fn background_work_does_not_depend_on_how_often_it_is_read() {
        let mut counters = Counters::default();
        counters.start(CUMULATIVE, 0);
        (1..=1000).for_each(|time| counters.run_in_background(time * MILLISECOND));
        assert_eq!((counters.executions, counters.runs.len()), (500, 1));
    }
}
