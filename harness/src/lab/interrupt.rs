//! Ctrl-C, SIGTERM and SIGHUP ask a run or a worker to stop cleanly. A second Ctrl-C stops it at once.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::{Outcome, Stop};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn listen() -> io::Result<()> {
    // Only Ctrl-C insists: CI systems follow SIGINT with SIGTERM as a matter of course.
    flag::register_conditional_default(SIGINT, Arc::clone(&REQUESTED))?;
    // Whoever starts a run under `nohup` wants it to outlive the terminal.
    let hang_up = (!crate::lab::os::is_ignored(SIGHUP)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        flag::register(signal, Arc::clone(&REQUESTED))?;
    }
    Ok(())
}

/// Takes the death of process `parent`, as when nextest kills a test, for a SIGTERM.
pub fn when_parent_dies(parent: u32) -> io::Result<()> {
    crate::lab::os::signal_at_death_of(parent, rustix::process::Signal::TERM)
}

/// Ends this process when `parent` dies, even while it is stopped.
pub fn die_with(parent: u32) -> io::Result<()> {
    crate::lab::os::signal_at_death_of(parent, rustix::process::Signal::KILL)
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Ends a case that is asked to stop, so that it drops its contexts and receivers on the way out.
pub(crate) fn check() -> Outcome {
    match requested() {
        true => Err(stop()),
        false => Ok(()),
    }
}

pub(crate) fn stop() -> Stop {
    Stop::inconclusive("the run was interrupted")
}

pub(crate) fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}
