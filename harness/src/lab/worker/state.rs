//! What is process-wide in a worker: the loaded library, the count of checks, the event file.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};

use doca_hil_ffi::Doca;

use super::{Event, WorkDir};
use crate::Outcome;

const EVENTS_LIMIT: u64 = 16 << 20;

static EVENT_BYTES: AtomicU64 = AtomicU64::new(0);
static EVENTS: OnceLock<File> = OnceLock::new();
static DOCA: OnceLock<Outcome<&'static Doca>> = OnceLock::new();
static CHECKS: AtomicU64 = AtomicU64::new(0);
static IS_WORKER: AtomicBool = AtomicBool::new(false);
static LEFT_CONTRACT: AtomicBool = AtomicBool::new(false);
static WILL_EXIT: AtomicBool = AtomicBool::new(false);
static MUTINGS: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn become_worker() {
    IS_WORKER.store(true, Ordering::Relaxed);
}

pub(super) fn is_worker() -> bool {
    IS_WORKER.load(Ordering::Relaxed)
}

pub(crate) fn open_events(dir: &WorkDir) -> io::Result<()> {
    let file = appending(&dir.events())?;
    EVENTS.get_or_init(|| file);
    Ok(())
}

pub(crate) fn appending(path: &Path) -> io::Result<File> {
    let file = fs_err::File::options().create(true).append(true).open(path);
    Ok(file?.into_file())
}

/// A worker that cannot store an event stops: its verdict would rest on a part of the story.
pub(crate) fn emit(event: &Event) {
    match event {
        Event::LeftContract => LEFT_CONTRACT.store(true, Ordering::Relaxed),
        Event::WillExit => WILL_EXIT.store(true, Ordering::Relaxed),
        _ if event.is_evidence() && MUTINGS.load(Ordering::Relaxed) > 0 => return,
        _ => {}
    }
    let Some(mut file) = EVENTS.get() else { return };
    let line = serde_json::to_string(event).map_err(io::Error::from);
    let stored = line.and_then(|line| {
        let length = line.len() as u64 + 1;
        if EVENT_BYTES.fetch_add(length, Ordering::Relaxed) + length > EVENTS_LIMIT {
            let limit = EVENTS_LIMIT >> 20;
            return Err(io::Error::other(format!("it is over {limit} MiB")));
        }
        file.write_all((line + "\n").as_bytes())
    });
    if let Err(error) = stored {
        eprintln!("cannot store the evidence: {error}");
        crate::lab::os::exit_now();
    }
}

/// Keeps no evidence of what `work` finds.
pub(crate) fn without_evidence<T>(work: impl FnOnce() -> T) -> T {
    MUTINGS.fetch_add(1, Ordering::Relaxed);
    let result = work();
    MUTINGS.fetch_sub(1, Ordering::Relaxed);
    result
}

pub(crate) fn has_left_contract() -> bool {
    LEFT_CONTRACT.load(Ordering::Relaxed)
}

pub(crate) fn will_exit() -> bool {
    WILL_EXIT.load(Ordering::Relaxed)
}

pub(crate) fn count_check() {
    count_checks(1);
}

pub(crate) fn count_checks(number: u64) {
    CHECKS.fetch_add(number, Ordering::Relaxed);
}

pub(crate) fn checks() -> u64 {
    CHECKS.load(Ordering::Relaxed)
}

pub(crate) fn loaded_doca() -> Option<&'static Doca> {
    DOCA.get()?.as_ref().ok().copied()
}

pub(crate) fn load_doca_once(
    load: impl FnOnce() -> Outcome<&'static Doca>,
) -> Outcome<&'static Doca> {
    DOCA.get_or_init(load).clone()
}
