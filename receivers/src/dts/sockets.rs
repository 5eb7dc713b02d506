//! Socket folders, which the library cannot use when their path is long.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::SHARED_MEMORY;
use super::facts::STAND_IN_FACTS;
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

    /// Uses a program's folder in place of ours.
    pub(super) fn borrow(&mut self, folder: &Path) -> Result<()> {
        check_length(folder).map_err(|error| Error {
            remedy: "give the program a shorter one".into(),
            ..error
        })?;
        let refuse = |problem: String| {
            let cause = format!("the socket folder {} {problem}", folder.display());
            Err(Error::new(
                ErrorKind::InUse,
                cause,
                "declare the DTS that serves it in [receivers.dts]",
            ))
        };
        match std::fs::read_dir(folder).map(|mut entries| entries.next().is_some()) {
            Ok(false) => self.path = folder.into(),
            Ok(true) => return refuse("is in use".into()),
            Err(error) => return refuse(format!("cannot be used: {error}")),
        }
        Ok(())
    }
}

/// A borrowed folder is left as empty as it was.
impl Drop for SocketFolder {
    fn drop(&mut self) {
        for entry in std::fs::read_dir(&self.path)
            .into_iter()
            .flatten()
            .flatten()
        {
            if entry.file_type().is_ok_and(|kind| kind.is_socket())
                || entry.file_name() == STAND_IN_FACTS
            {
                let _ = std::fs::remove_file(entry.path());
            }
        }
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
