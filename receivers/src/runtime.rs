//! The runtime behind the blocking interface. Nothing touches it before `start`.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

use crate::{Error, ErrorKind, Result};

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(1)
        .thread_name("receivers")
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
