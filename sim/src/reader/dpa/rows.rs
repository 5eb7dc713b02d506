//! The rows that the DPA lists are made of.

use std::ffi::c_char;

use doca_hil_ffi::sys::{
    self, DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_BUFFER_FULL as BUFFER_FULL,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_EMPTY_SAMPLE as EMPTY,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_IN as SCHEDULE_IN,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_OUT as SCHEDULE_OUT,
};

use super::processes::{Counters, Process, Thread};
use super::{faults, quirks};
use crate::card::clock::{self, MICROSECOND};

pub type ProcessRow = sys::doca_telemetry_dpa_process_info_t;
pub type ThreadRow = sys::doca_telemetry_dpa_thread_info_t;
pub type TotalsRow = sys::doca_telemetry_dpa_cumul_info_t;
pub type EventRow = sys::doca_telemetry_dpa_event_sample_t;

pub const TIMER_KHZ: u32 = 250_000;
const CYCLES_PER_SECOND: u64 = 1_800_000_000;
const CYCLES_PER_INSTRUCTION: u64 = 3;

fn name(text: &str) -> [c_char; 17] {
    let unterminated = text.len() == 16 && faults::NAME_UNTERMINATED.active();
    let filler = if unterminated { b'x' } else { 0 };
    std::array::from_fn(|index| {
        c_char::from_ne_bytes([*text.as_bytes().get(index).unwrap_or(&filler)])
    })
}

pub fn process(process: &Process) -> ProcessRow {
    ProcessRow {
        dpa_process_id: process.id,
        num_of_threads: process.threads.len() as u32,
        process_name: name(process.name),
    }
}

pub fn thread(process: &Process, thread: &Thread) -> ThreadRow {
    ThreadRow {
        dpa_process_id: process.id,
        dpa_thread_id: thread.id,
        thread_name: name(thread.name),
    }
}

pub fn totals(process: &Process, thread: &Thread, counters: &Counters, halved: bool) -> TotalsRow {
    let moves = thread.unit.is_some() && !faults::FROZEN_COUNTERS.active();
    let share = |value: u64| if moves { value >> u32::from(halved) } else { 0 };
    let ticks = clock::events(u64::from(TIMER_KHZ) * 1000, share(counters.busy_ns));
    let cycles = clock::events(CYCLES_PER_SECOND, share(counters.busy_ns));
    TotalsRow {
        dpa_process_id: process.id,
        dpa_thread_id: thread.id,
        time: if faults::TIME_IN_WRONG_UNIT.active() {
            ticks.wrapping_mul(1_000_000)
        } else {
            ticks
        },
        cycles,
        instructions: cycles / CYCLES_PER_INSTRUCTION,
        num_executions: share(counters.executions),
    }
}

/// The first `most` executions of a thread, two events each.
pub fn events(thread: &Thread, counters: &Counters, most: usize) -> Vec<EventRow> {
    let Some(unit) = thread.unit else {
        return Vec::new();
    };
    let event = |time, sample_id_in_eu, type_| {
        let cycles = clock::events(CYCLES_PER_SECOND, time);
        EventRow {
            timestamp: time / MICROSECOND,
            cycles,
            instructions: (cycles / CYCLES_PER_INSTRUCTION) as u32,
            dpa_thread_id: thread.id,
            eu_id: unit,
            sample_id_in_eu,
            type_,
        }
    };
    let slip = if faults::EVENT_PAIRS_BROKEN.active() {
        0x4000
    } else {
        0
    };
    let pairs = counters
        .trace()
        .take(most)
        .enumerate()
        .map(|(number, (start, end))| {
            [
                event(start, number as u16, SCHEDULE_IN),
                event(end, number as u16 ^ slip, SCHEDULE_OUT),
            ]
        });
    pairs.flatten().collect()
}

/// Makes one trace of at most `capacity` events from those of each thread.
pub fn merge(mut events: Vec<EventRow>, capacity: usize) -> Vec<EventRow> {
    events.sort_by_key(|event| event.cycles);
    let overflowed = events.len() > capacity;
    events.truncate(capacity.saturating_sub(overflowed.into()));
    if quirks::EVENTS_BY_UNIT.active() {
        events.sort_by_key(|event| event.eu_id);
    }
    if faults::EVENTS_UNTYPED.active() {
        for (number, event) in events.iter_mut().enumerate() {
            (event.type_, event.eu_id) = (EMPTY, (number as u16).swap_bytes());
        }
    }
    if overflowed {
        events.push(EventRow {
            type_: BUFFER_FULL,
            ..events.last().copied().unwrap_or_default()
        });
    } else if !events.is_empty() && quirks::EMPTY_EVENTS.active() {
        events.resize(capacity, EventRow::default());
    }
    events
}
