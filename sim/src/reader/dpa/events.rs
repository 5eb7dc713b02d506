//! The event trace: what a process's buffer holds, and the list that a read makes of it.

use doca_hil_ffi::sys::{
    self, DOCA_TELEMETRY_DPA_COUNTER_TYPE_EVENT_TRACER as TRACER,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_BUFFER_FULL as BUFFER_FULL,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_EMPTY_SAMPLE as EMPTY,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_IN as SCHEDULE_IN,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_OUT as SCHEDULE_OUT,
};

use super::processes::{Accelerator, Counters, Process, Thread};
use super::rows::{CYCLES_PER_INSTRUCTION, CYCLES_PER_SECOND};
use super::{faults, quirks};
use crate::abi::{Answer, Out};
use crate::card::clock::{self, MICROSECOND};

pub type EventRow = sys::doca_telemetry_dpa_event_sample_t;

/// What the buffer of one process holds, as reported of a BlueField-3.
const BUFFER_EVENTS: usize = 2048;
const UNITS: usize = 256;
const OLD_EVENTS: u64 = 8;

/// The events of these threads, from the buffer of each one's process.
pub fn read_buffers(card: &mut Accelerator, threads: &[(&Process, &Thread)]) -> Vec<EventRow> {
    let mut events = Vec::new();
    for of_one in threads.chunk_by(|one, next| one.0.id == next.0.id) {
        let counters = card.of(of_one[0].0);
        if counters.kind == TRACER {
            events.extend(buffer(of_one.iter().map(|it| it.1), counters));
        }
        if quirks::READ_DRAINS.active() {
            counters.drain();
        }
    }
    events
}

/// The buffer of the process that has these threads. It keeps the earliest executions.
fn buffer<'a>(threads: impl Iterator<Item = &'a Thread>, counters: &Counters) -> Vec<EventRow> {
    let mut executions = Vec::new();
    for thread in threads {
        let Some(unit) = thread.unit else { continue };
        let numbered = counters.trace().take(BUFFER_EVENTS).zip(0_u16..);
        executions.extend(numbered.map(|(times, number)| (times, thread.id, unit, number)));
    }
    executions.sort_unstable();
    let events = executions.into_iter().enumerate().flat_map(
        |(position, ((start, end), thread, own_unit, number))| {
            let (unit, sample) = if quirks::ROAMING_THREADS.active() {
                ((position % UNITS) as u16, (position / UNITS) as u16)
            } else {
                (own_unit, number)
            };
            let unit = if faults::EVENT_UNIT_COUNTS.active() {
                (position as u16).swap_bytes()
            } else {
                unit
            };
            let slip = u16::from(faults::EVENT_PAIRS_BROKEN.active()) << 14;
            [
                event(start, thread, unit, sample, SCHEDULE_IN),
                event(end, thread, unit, sample ^ slip, SCHEDULE_OUT),
            ]
        },
    );
    cut(events.collect(), BUFFER_EVENTS)
}

fn event(time: u64, dpa_thread_id: u32, eu_id: u16, sample_id_in_eu: u16, type_: u32) -> EventRow {
    let cycles = clock::events(CYCLES_PER_SECOND, time);
    EventRow {
        timestamp: time / MICROSECOND,
        cycles,
        instructions: (cycles / CYCLES_PER_INSTRUCTION) as u32,
        dpa_thread_id,
        eu_id,
        sample_id_in_eu,
        type_,
    }
}

/// Keeps the earliest events that fit, and makes the last of them say so if there were more.
fn cut(mut events: Vec<EventRow>, capacity: usize) -> Vec<EventRow> {
    events.sort_by_key(|event| event.cycles);
    if events.len() > capacity {
        events.truncate(capacity);
        if let Some(last) = events.last_mut() {
            last.type_ = BUFFER_FULL;
        }
    }
    events
}

/// Makes one list of at most `capacity` rows from the buffers. `thread` is one that was asked for.
pub fn list(events: Vec<EventRow>, capacity: usize, thread: Option<&Thread>) -> Vec<EventRow> {
    let mut events = cut(events, capacity);
    if quirks::EVENTS_BY_UNIT.active() {
        events.sort_by_key(|event| (event.type_ == BUFFER_FULL, event.eu_id));
    }
    if faults::EVENTS_UNTYPED.active() {
        let executions = events.iter_mut().filter(|event| event.type_ != BUFFER_FULL);
        for (number, event) in executions.enumerate() {
            (event.type_, event.eu_id) = (EMPTY, (number as u16).swap_bytes());
        }
    }
    if let Some(thread) = thread.filter(|_| quirks::OLD_EMPTY_EVENTS.active()) {
        let old = (1..=OLD_EVENTS).map(|time| event(time * MICROSECOND, thread.id, 0, 0, EMPTY));
        events.extend(old.take(capacity - events.len()));
    }
    if !events.is_empty() && quirks::EMPTY_EVENTS.active() {
        events.resize(capacity, EventRow::default());
    }
    events
}

pub fn write(events: &[EventRow], array: Out<EventRow>) -> Answer {
    if !faults::EVENT_TYPE_UNWRITTEN.active() {
        return array.set_all(events);
    }
    events.iter().enumerate().try_for_each(|(row, event)| {
        let fields = [
            &event.timestamp.to_ne_bytes()[..],
            &event.cycles.to_ne_bytes(),
            &event.instructions.to_ne_bytes(),
            &event.dpa_thread_id.to_ne_bytes(),
            &event.eu_id.to_ne_bytes(),
            &event.sample_id_in_eu.to_ne_bytes(),
        ];
        array
            .bytes()
            .set_at(row * size_of::<EventRow>(), &fields.concat())
    })
}
