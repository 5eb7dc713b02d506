//! The event trace of one DPA process.

use std::collections::BTreeMap;

use doca_hil_ffi::sys::{
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_BUFFER_FULL as BUFFER_FULL,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_EMPTY_SAMPLE as EMPTY,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_IN as SCHEDULE_IN,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_OUT as SCHEDULE_OUT,
};

use super::{List, Profile};
use crate::{Outcome, Stop, expect_that};

/// The start and the end of the trace may each cut one execution of a unit in half.
const CUT_EXECUTIONS: u64 = 2;

struct Event {
    is_in: bool,
    unit: u64,
    sample: u64,
}

pub struct Trace {
    events: Vec<Event>,
    /// With the empty ones and the mark of a full buffer.
    pub rows: usize,
    pub is_full: bool,
}

impl Trace {
    /// Reads it once, since a read may empty it.
    pub fn read(profile: &Profile, process: u32) -> Outcome<Self> {
        let reader = profile.reader;
        let rows = reader.rows(List::Events, reader.of(process), |row| {
            let kind = row.get("type")? as u32;
            if ![SCHEDULE_IN, SCHEDULE_OUT].contains(&kind) {
                let name = "doca_telemetry_dpa_event_sample_type";
                let declared = reader.dut.layouts()?.enumerator(name, kind.into());
                expect_that(declared.is_some(), || Stop::broken("an event's type is outside its enum").values(format!("a {name}"), kind))?;
                return Ok((kind, None));
            }
            for measure in ["timestamp", "cycles", "instructions"] {
                row.get(measure)?;
            }
            let thread = row.get("dpa_thread_id")? as u32;
            let is_own = profile.threads.iter().any(|it| (it.process, it.id) == (process, thread));
            expect_that(is_own, || Stop::broken(format!("the trace of process {process:#x} has an event of thread {thread:#x}, which is not its own")))?;
            let event = Event { is_in: kind == SCHEDULE_IN, unit: row.get("eu_id")?, sample: row.get("sample_id_in_eu")? };
            Ok((kind, Some(event)))
        })?;
        let empty = rows.iter().filter(|row| row.0 == EMPTY).count();
        let trace = Self {
            rows: rows.len(),
            is_full: rows.iter().any(|row| row.0 == BUFFER_FULL),
            events: rows.into_iter().filter_map(|row| row.1).collect(),
        };
        let (rows, units) = (trace.rows, trace.unpaired().len());
        reader.dut.note(format!(
            "process {process:#x}: {rows} rows, {empty} of them empty, on {units} execution units"
        ));
        if trace.events.is_empty() {
            reader
                .dut
                .unexercised(format!("the events of DPA process {process:#x}"));
        }
        Ok(trace)
    }

    /// The numbers of schedule-in and of schedule-out events.
    pub fn schedulings(&self) -> (u64, u64) {
        let ins = self.events.iter().filter(|event| event.is_in).count();
        (ins as u64, (self.events.len() - ins) as u64)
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
        };
        Trace {
            events: events.iter().map(event).collect(),
            rows: events.len(),
            is_full: false,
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
