//! Ctrl-C and SIGTERM ask a run to stop cleanly. A second one stops it at once.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn listen() -> io::Result<()> {
    // Only Ctrl-C insists: CI systems follow SIGINT with SIGTERM as a matter of course.
    flag::register_conditional_default(SIGINT, Arc::clone(&REQUESTED))?;
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, Arc::clone(&REQUESTED))?;
    }
    Ok(())
}

/// Takes the death of process `parent`, as when nextest kills a test, for a SIGTERM.
pub fn when_parent_dies(parent: u32) -> io::Result<()> {
    crate::os::signal_at_death_of(parent, rustix::process::Signal::TERM)
}

/// Ends this process when `parent` dies, even while it is stopped.
pub fn die_with(parent: u32) -> io::Result<()> {
    crate::os::signal_at_death_of(parent, rustix::process::Signal::KILL)
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

pub(crate) fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}
