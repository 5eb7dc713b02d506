//! What is process-wide in a worker: the loaded library, the count of checks, the event file.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use doca_hil_ffi::{Doca, Trace};
use doca_hil_reports::Layer;

use super::{Event, WorkDir};
use crate::{Dut, Outcome, Stop};

const EVENTS_LIMIT: u64 = 16 << 20;

static EVENT_BYTES: AtomicU64 = AtomicU64::new(0);
static EVENTS: OnceLock<File> = OnceLock::new();
static DOCA: OnceLock<Outcome<&'static Doca>> = OnceLock::new();
static CHECKS: AtomicU64 = AtomicU64::new(0);

pub(super) fn open_events(dir: &WorkDir) -> io::Result<()> {
    let file = appending(&dir.events())?;
    EVENTS.get_or_init(|| file);
    Ok(())
}

fn appending(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}

/// A worker that cannot store an event stops: its verdict would rest on a part of the story.
pub(crate) fn emit(event: &Event) {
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
        crate::os::exit_now();
    }
}

pub(crate) fn count_check() {
    count_checks(1);
}

pub(crate) fn count_checks(number: u64) {
    CHECKS.fetch_add(number, Ordering::Relaxed);
}

pub(super) fn checks() -> u64 {
    CHECKS.load(Ordering::Relaxed)
}

pub(crate) fn loaded_doca() -> Option<&'static Doca> {
    DOCA.get()?.as_ref().ok().copied()
}

pub(crate) fn load_doca(dut: &Dut) -> Outcome<&'static Doca> {
    DOCA.get_or_init(|| load(dut)).clone()
}

fn load(dut: &Dut) -> Outcome<&'static Doca> {
    let trace = Trace::create(dut.dir.trace_ring())?;
    let target = &dut.options().target;
    let doca = if target.linked {
        Doca::linked(dut.linked, trace)
    } else {
        emit(&Event::Loading(true));
        let opened = Doca::open(&target.install, trace);
        emit(&Event::Loading(false));
        opened.map_err(|cause| Stop::blocked(Layer::Install, cause, "repair the DOCA install"))?
    };
    // The library remembers an error, and gives it only to the cases that read a struct.
    let _ = doca.choose_layouts(dut.options().layouts.clone());
    // Always at the most detailed level: a rare failure may not come again in a second run.
    let log = doca.capture_log(appending(&dut.dir.library_log())?);
    if log.value.is_none() {
        dut.note(format!(
            "the library's log is missing: {} failed",
            log.function
        ));
    }
    Ok(doca)
}
