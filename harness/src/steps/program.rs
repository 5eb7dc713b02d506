//! The circumstances that other programs give the library: a real exit, repetition, threads and a locale.

use std::thread;

use fs_err as fs;

use crate::lab::os;
use crate::lab::worker::{Event, emit};
use crate::steps::leaks::Workload;
use crate::{Dut, Outcome, Stop};

/// The signals that belong to the program. SIGCHLD and the real-time ones are its runtime's.
const OWN_SIGNALS: u64 = ((1 << 31) - 1) & !(1 << (libc::SIGCHLD - 1));

/// Replays cases that destroy all they create, and then ends the process as a C program does.
///
/// A crash, a hang or another status in the library's exit handlers fails the case. It also records
/// whether the library changed what belongs to the whole process.
pub fn observe_exit_after(dut: &Dut, cases: &[&str]) -> Outcome {
    let before = shared_state()?;
    dut.replay_each(cases)?;
    for ((name, before), (_, after)) in before.into_iter().zip(shared_state()?) {
        dut.observe_whether(format_args!("left alone: {name}"), before == after);
    }
    emit(&Event::WillExit);
    Ok(())
}

fn shared_state() -> Outcome<[(&'static str, String); 3]> {
    let status = fs::read_to_string("/proc/thread-self/status")?;
    let value = |key: &str| {
        let line = status.lines().find_map(|line| line.strip_prefix(key));
        line.unwrap_or_default().trim()
    };
    let mask = |key| u64::from_str_radix(value(key), 16).map(|mask| mask & OWN_SIGNALS);
    let signals = ["SigIgn:", "SigCgt:", "SigBlk:"].map(mask);
    Ok([
        ("signals", format!("{signals:?}")),
        ("umask", value("Umask:").into()),
        ("working folder", format!("{:?}", std::env::current_dir())),
    ])
}

/// Replays cases that destroy all they create, round after round, and expects the process to stop growing.
///
/// The cases themselves keep some memory, so only a large leak of it shows.
pub fn expect_no_leak_in_repeats_of(dut: &Dut, cases: &[&str]) -> Outcome {
    let repeats = Workload {
        steps: (1, "repeat of the calls"),
        tolerated_bytes: 1 << 20,
    };
    repeats.expect_no_leak(dut, || dut.replay_each(cases))
}

/// Replays the cases with each call made by another thread, one at a time.
///
/// No source says that a context may change threads, so whatever goes wrong is only recorded.
pub fn observe_from_other_threads(dut: &Dut, cases: &[&str]) -> Outcome {
    dut.leave_contract();
    doca_hil_ffi::call_from_other_threads();
    dut.replay_each(cases)
}

/// Replays a case in two threads at once, each with objects of its own. The result is only recorded.
pub fn observe_in_two_threads(dut: &Dut, case: &str) -> Outcome {
    dut.doca()?;
    dut.leave_contract();
    thread::scope(|scope| {
        let other = scope.spawn(|| dut.replay(case));
        let own = dut.replay(case);
        own.and(
            other
                .join()
                .unwrap_or_else(|it| std::panic::resume_unwind(it)),
        )
    })
}

/// Replays a case in a program that writes 1234.5 as `1.234,5`. The result is only recorded.
pub fn observe_with_a_decimal_comma(dut: &Dut, case: &str) -> Outcome {
    // Few servers have such a locale installed, so the case brings its own.
    let locales = dut.scratch("locales")?;
    fs::create_dir_all(locales.join("comma"))?;
    fs::write(locales.join("comma/LC_NUMERIC"), numeric_locale())?;
    for (name, _) in std::env::vars_os() {
        if let Some(name) = name.to_str().filter(|name| name.starts_with("LC_")) {
            dut.change_variable(name, None)?;
        }
    }
    dut.set_variable("LOCPATH", locales)?;
    dut.set_variable("LANG", "C")?;
    dut.set_variable("LC_NUMERIC", "comma")?;
    if os::adopt_numeric_locale()? != b',' {
        return Err(Stop::untested(
            "this C library does not take the case's locale",
        ));
    }
    dut.leave_contract();
    dut.replay(case)
}

/// glibc's compiled form: its magic number, the number of items, their offsets, and the items.
fn numeric_locale() -> Vec<u8> {
    const MAGIC: u32 = 0x2003_1115 ^ libc::LC_NUMERIC as u32;
    let [comma, point] = [b',', b'.'].map(|sign| u32::from(sign).to_ne_bytes());
    // The two signs, the grouping, the signs as wide characters, and the character set.
    let items: [&[u8]; 6] = [
        b",\0\0\0",
        b".\0\0\0",
        b"\x03\0\0\0",
        &comma,
        &point,
        b"UTF-8\0",
    ];
    let count = items.len() as u32;
    let offsets = (0..count).map(|item| 4 * (2 + count + item));
    let head = [MAGIC, count].into_iter().chain(offsets);
    head.flat_map(u32::to_ne_bytes)
        .chain(items.concat())
        .collect()
}
