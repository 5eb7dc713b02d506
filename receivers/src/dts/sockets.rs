//! Socket folders, which the library cannot use when their path is long.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::SHARED_MEMORY;
use crate::scratch::{open_folder, scratch_in};
use crate::{Error, ErrorKind, Result};

/// The library adds 45 bytes for its socket. Past this it only logs, and every call succeeds.
const LONGEST: usize = 63;

/// An empty socket folder of our own, removed on drop. It lies in `/dev/shm`, which IPC needs
/// anyway, so its path is short whatever `TMPDIR` is.
#[derive(Debug)]
pub struct SocketFolder {
    path: PathBuf,
    pub(super) parent: TempDir,
}

impl SocketFolder {
    pub fn new() -> Result<Self> {
        let parent = scratch_in(Path::new(SHARED_MEMORY)).map_err(|error| Error {
            remedy: format!("give this user a writable {SHARED_MEMORY} with free space"),
            ..error
        })?;
        let path = open_folder(&parent, "ipc_sockets")?;
        Ok(Self { path, parent })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

pub(super) fn check_length(folder: &Path) -> Result<()> {
    match folder.as_os_str().len() {
        ..=LONGEST => Ok(()),
        length => Err(Error::new(
            ErrorKind::Settings,
            format!(
                "DTS's socket folder {} has {length} bytes, and the library can use {LONGEST}",
                folder.display()
            ),
            "make a symbolic link to it with a shorter path, and name that as `sockets_dir` in [receivers.dts]",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_has_at_most_63_bytes() {
        let of_length = |length| check_length(Path::new(&"/".repeat(length)));
        assert!(of_length(63).is_ok());
        assert!(of_length(64).unwrap_err().cause.contains("has 64 bytes"));
        check_length(SocketFolder::new().unwrap().path()).unwrap();
    }
}
