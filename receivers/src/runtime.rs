//! What the blocking interface runs on: a runtime that nothing touches before `start`,
//! polling, and scratch folders.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tempfile::TempDir;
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

/// A private folder, removed on drop.
pub(crate) fn scratch_in(parent: &Path) -> Result<TempDir> {
    let private = Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new()
        .prefix("doca-hil-")
        .permissions(private)
        .tempdir_in(parent);
    folder.map_err(|error| no_scratch(&error))
}

/// A folder that a container's user can write, whoever that is. Its parent keeps others out.
pub(crate) fn open_folder(parent: &TempDir, name: &str) -> Result<PathBuf> {
    let create = || {
        let path = std::path::absolute(parent.path().join(name))?;
        fs::create_dir_all(&path)?;
        fs::set_permissions(&path, Permissions::from_mode(0o777))?;
        Ok(path)
    };
    create().map_err(|error| no_scratch(&error))
}

pub(crate) fn no_scratch(error: &std::io::Error) -> Error {
    Error::new(
        ErrorKind::Broken,
        format!("cannot use a receiver's temporary folder: {error}"),
        "point TMPDIR at a writable folder with free space",
    )
}
