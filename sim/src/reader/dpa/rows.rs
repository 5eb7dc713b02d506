//! The rows that the lists of processes, threads and totals are made of.

use std::ffi::c_char;

use doca_hil_ffi::sys;

use super::processes::{Counters, Process, Thread};
use super::{faults, quirks};
use crate::abi::{Answer, Out, require};
use crate::card::clock;

pub type ProcessRow = sys::doca_telemetry_dpa_process_info_t;
pub type ThreadRow = sys::doca_telemetry_dpa_thread_info_t;
pub type TotalsRow = sys::doca_telemetry_dpa_cumul_info_t;

/// So many threads take the 1.8 MB that a BlueField-3 has been reported to ask for.
pub const WORST_CASE_ROWS: usize = 1 << 16;
pub const TIMER_KHZ: u32 = 250_000;
pub const CYCLES_PER_SECOND: u64 = 1_800_000_000;
pub const CYCLES_PER_INSTRUCTION: u64 = 3;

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
    let (executions, busy_ns) = counters.shown();
    let ticks = clock::events(u64::from(TIMER_KHZ) * 1000, share(busy_ns));
    let cycles = clock::events(CYCLES_PER_SECOND, share(busy_ns));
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
        num_executions: share(executions),
    }
}

pub fn give_size<Row>(rows: usize, bytes: Out<u32>) -> Answer {
    let rows = if quirks::WORST_CASE_SIZES.active() {
        WORST_CASE_ROWS
    } else {
        rows
    };
    bytes.set((rows * size_of::<Row>()) as u32)
}

/// For the lists whose size [`give_size`] gives.
pub fn give_list<Row: Copy>(rows: &[Row], count: &Out<u32>, array: Out<Row>) -> Answer {
    if quirks::WORST_CASE_SIZES.active() {
        let zeros = vec![0; WORST_CASE_ROWS * size_of::<Row>()];
        array.bytes().set_all(&zeros)?;
    }
    give_count(rows.len(), count)?;
    array.set_all(rows)
}

pub fn give_count(rows: usize, count: &Out<u32>) -> Answer {
    count.set(rows as u32)?;
    require(
        rows > 0,
        sys::DOCA_ERROR_NOT_FOUND,
        "there is nothing to report",
    )
}
