//! The event trace of one DPA process.

use std::collections::{BTreeMap, BTreeSet};

use doca_hil_ffi::RecordView;
use doca_hil_ffi::sys::{
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_BUFFER_FULL as BUFFER_FULL,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_EMPTY_SAMPLE as EMPTY,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_IN as SCHEDULE_IN,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_OUT as SCHEDULE_OUT,
};

use super::{List, Profile};
use crate::steps::reader::advance;
use crate::{Dut, Outcome, Stop, expect_that};

/// The start and the end of the trace may each cut one execution of a unit in half.
const CUT_EXECUTIONS: u64 = 2;

#[derive(Default)]
struct Event {
    is_in: bool,
    unit: u64,
    sample: u64,
    /// Its timestamp, its cycles and its instructions.
    counts: [u64; 3],
}

/// A row of no type that has a time, and a thread of the process. It is an event, or old bytes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Untyped {
    thread: u32,
    timestamp: u64,
    unit: u64,
}

enum Row {
    Event(Event),
    Untyped(Untyped),
    Full,
    Other,
}

#[derive(Default)]
pub struct Trace {
    events: Vec<Event>,
    untyped: BTreeSet<Untyped>,
    /// With the empty ones and the mark of a full buffer.
    pub rows: usize,
    pub is_full: bool,
}

impl Row {
    fn decode(profile: &Profile, process: u32, row: &RecordView) -> Outcome<Self> {
        let is_own = |thread| {
            let mut threads = profile.threads.iter();
            threads.any(|it| (it.process, it.id) == (process, thread))
        };
        // An empty row need not be written, and one case alone judges events that lack a type.
        let or_zero = |path| -> Outcome<u64> {
            Ok(if row.is_unwritten(path)? {
                0
            } else {
                row.get(path)?
            })
        };
        match or_zero("type")? as u32 {
            kind @ (SCHEDULE_IN | SCHEDULE_OUT) => {
                let counts = [
                    row.get("timestamp")?,
                    row.get("cycles")?,
                    row.get("instructions")?,
                ];
                let thread = row.get("dpa_thread_id")? as u32;
                expect_that(is_own(thread), || {
                    Stop::broken(format!(
                        "the trace of process {process:#x} has an event of thread {thread:#x}, which is not its own"
                    ))
                })?;
                Ok(Self::Event(Event {
                    is_in: kind == SCHEDULE_IN,
                    unit: row.get("eu_id")?,
                    sample: row.get("sample_id_in_eu")?,
                    counts,
                }))
            }
            BUFFER_FULL => Ok(Self::Full),
            EMPTY => {
                let untyped = Untyped {
                    thread: or_zero("dpa_thread_id")? as u32,
                    timestamp: or_zero("timestamp")?,
                    unit: row.get("eu_id")?,
                };
                Ok(match untyped.timestamp != 0 && is_own(untyped.thread) {
                    true => Self::Untyped(untyped),
                    false => Self::Other,
                })
            }
            kind => {
                let name = "doca_telemetry_dpa_event_sample_type";
                let declared = profile.reader.dut.layouts()?.enumerator(name, kind.into());
                expect_that(declared.is_some(), || {
                    Stop::broken("an event's type is outside its enum")
                        .values(format!("a {name}"), kind)
                })?;
                Ok(Self::Other)
            }
        }
    }
}

impl Trace {
    /// Reads it once, since a read may empty it.
    pub fn expect_readable(profile: &Profile, process: u32) -> Outcome<Self> {
        let reader = profile.reader;
        let decode = |row: &RecordView| Row::decode(profile, process, row);
        let mut trace = Self::default();
        for row in reader.rows(List::Events, reader.of(process), decode)? {
            trace.rows += 1;
            match row {
                Row::Event(event) => trace.events.push(event),
                Row::Untyped(untyped) => _ = trace.untyped.insert(untyped),
                Row::Full => trace.is_full = true,
                Row::Other => {}
            }
        }
        let (rows, events, units) = (trace.rows, trace.events.len(), trace.units());
        reader.dut.note(format!(
            "process {process:#x}: {rows} rows, {events} of them events, on {units} execution units"
        ));
        if trace.events.is_empty() {
            reader
                .dut
                .unexercised(format!("the events of DPA process {process:#x}"));
        }
        Ok(trace)
    }

    /// How many rows lack a type, though they have a thread and a time that the `earlier` trace had not.
    ///
    /// Empty rows may hold old bytes, but old bytes do not change.
    pub fn untyped_since(&self, earlier: &Self) -> usize {
        self.untyped.difference(&earlier.untyped).count()
    }

    /// How many different execution units the events name. If none has a type, the untyped rows stand in.
    pub fn units(&self) -> usize {
        let units: BTreeSet<u64> = match self.events.is_empty() {
            true => self.untyped.iter().map(|row| row.unit).collect(),
            false => self.events.iter().map(|event| event.unit).collect(),
        };
        units.len()
    }

    /// The numbers of schedule-in and of schedule-out events.
    pub fn schedulings(&self) -> (u64, u64) {
        let ins = self.events.iter().filter(|event| event.is_in).count();
        (ins as u64, (self.events.len() - ins) as u64)
    }

    /// The microseconds, cycles and instructions of each execution whose two events are in the trace.
    pub fn executions(&self) -> Vec<[u64; 3]> {
        let of_kind = |is_in: bool| self.events.iter().filter(move |it| it.is_in == is_in);
        let starts = BTreeMap::from_iter(of_kind(true).map(|it| ((it.unit, it.sample), it.counts)));
        let lengths = of_kind(false).filter_map(|end| {
            let start = starts.get(&(end.unit, end.sample))?;
            Some(
                [(0, 64), (1, 64), (2, 32)]
                    .map(|(at, bits)| advance(start[at], end.counts[at], bits)),
            )
        });
        lengths.collect()
    }

    /// The microseconds from its first event to its last.
    pub fn span(&self) -> u64 {
        let times = || self.events.iter().map(|it| it.counts[0]);
        times().max().unwrap_or_default() - times().min().unwrap_or_default()
    }

    /// Records it if a unit's number is far beyond any DPA, or if no unit numbers its samples in turn.
    pub fn observe_numbering(&self, dut: &Dut) {
        // Four times the units of a BlueField-3.
        if self.events.iter().any(|it| it.unit >= 1024) {
            dut.observe_loss("each eu_id is below 1024", "no");
        }
        let ids = BTreeSet::from_iter(self.events.iter().map(|it| (it.unit, it.sample)));
        let has_next = |&(unit, sample): &(u64, u64)| ids.contains(&(unit, sample + 1));
        // Other processes take numbers too, so it needs several executions on each unit to tell.
        if ids.len() > 8 * self.units() && !ids.iter().any(has_next) {
            dut.observe_loss("some sample ids of a unit follow each other", "no");
        }
    }

    /// Records each field that is in every event just as it was in an `earlier` trace.
    pub fn observe_as_newer_than(&self, dut: &Dut, earlier: &Self) {
        for (at, field) in ["timestamp", "cycles", "instructions"]
            .into_iter()
            .enumerate()
        {
            let mut pairs = self.events.iter().zip(&earlier.events).peekable();
            if pairs.peek().is_some() && pairs.all(|(new, old)| new.counts[at] == old.counts[at]) {
                dut.observe_loss(format_args!("{field} is new in the next trace"), "no");
            }
        }
    }

    /// Expects each schedule-in to have a schedule-out with its sample id, on its unit.
    pub fn expect_paired(&self) -> Outcome {
        self.unpaired()
            .into_iter()
            .try_for_each(|(unit, unpaired)| {
                expect_that(unpaired <= CUT_EXECUTIONS, || {
                    Stop::broken(format!(
                        "events of execution unit {unit} do not pair up by sample id"
                    ))
                    .values(
                        format!("at most {CUT_EXECUTIONS} without a partner"),
                        unpaired,
                    )
                })
            })
    }

    /// By unit. It does not rest on the order of the rows, which no source gives.
    fn unpaired(&self) -> BTreeMap<u64, u64> {
        let mut balances = BTreeMap::<_, i64>::new();
        for event in &self.events {
            *balances.entry((event.unit, event.sample)).or_default() +=
                if event.is_in { 1 } else { -1 };
        }
        let mut units = BTreeMap::new();
        for ((unit, _), balance) in balances {
            *units.entry(unit).or_default() += balance.unsigned_abs();
        }
        units
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trace(events: &[(bool, u64)]) -> Trace {
        let event = |&(is_in, sample): &(bool, u64)| Event {
            is_in,
            unit: 3,
            sample,
            ..Event::default()
        };
        Trace {
            events: events.iter().map(event).collect(),
            rows: events.len(),
            ..Trace::default()
        }
    }

    #[test]
    fn only_the_two_ends_of_a_trace_may_lack_a_partner() {
        assert!(
            trace(&[(false, 0), (false, 1), (true, 1), (true, 2)])
                .expect_paired()
                .is_ok()
        );
        assert!(
            trace(&[(true, 0), (false, 7), (true, 1), (false, 8)])
                .expect_paired()
                .is_err()
        );
    }
}
