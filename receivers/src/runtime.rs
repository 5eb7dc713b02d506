//! What the blocking interface runs on: a runtime that nothing touches before `start`, and polling.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use nix::sys::signal::{SigSet, Signal};
use tokio::runtime::{Builder, Runtime};

use crate::{Error, ErrorKind, Result};

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(1)
        .thread_name("receivers")
        // A process may leave SIGPIPE fatal, and a peer that hangs up on us must not end it.
        .on_thread_start(|| _ = SigSet::from(Signal::SIGPIPE).thread_block())
        .enable_all()
        .build()
});

pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> Result<T> {
    Ok(RUNTIME.as_ref().map_err(no_thread)?.block_on(future))
}

pub(crate) fn no_thread(error: &std::io::Error) -> Error {
    Error::new(
        ErrorKind::Broken,
        format!("cannot start a receiver's thread: {error}"),
        "raise the limits on processes and open files, or lower --jobs",
    )
}

/// Asks again until there is an answer, an error, or no time left.
pub(crate) fn poll<T>(
    deadline: Duration,
    mut answer: impl FnMut() -> Result<Option<T>>,
) -> Result<Option<T>> {
    let began = Instant::now();
    let mut pause = Duration::from_millis(1);
    loop {
        // Read the clock first, so that a stalled thread still gets a last look.
        let expired = began.elapsed() >= deadline;
        let answer = answer()?;
        if answer.is_some() || expired {
            return Ok(answer);
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(50));
    }
}
