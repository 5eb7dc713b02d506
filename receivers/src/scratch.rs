//! Temporary folders for the receivers that are other programs.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::owner::Owner;
use crate::{Error, ErrorKind, Result};

const PREFIX: &str = "doca-hil-rx-";
const OWNER_FILE: &str = "owner";
/// With less room than this, a receiver or its client may have failed to write.
const LEAST_FREE_BYTES: u64 = 1 << 20;

/// The folders that hold ours.
fn parents() -> [PathBuf; 2] {
    [std::env::temp_dir(), "/dev/shm".into()]
}

/// Removes the folders of this user's processes that were killed.
pub fn sweep() {
    if let Ok(me) = Owner::current() {
        parents().iter().for_each(|it| remove_abandoned(it, &me));
    }
}

/// A place for these folders that has run out of bytes or of inodes.
pub fn full_parent() -> Option<PathBuf> {
    parents().into_iter().find(|parent| {
        // A file system that keeps no count of one of them gives a total of 0.
        rustix::fs::statvfs(parent).is_ok_and(|disk| {
            let free_bytes = disk.f_bavail.saturating_mul(disk.f_frsize);
            (disk.f_blocks > 0 && free_bytes < LEAST_FREE_BYTES)
                || (disk.f_files > 0 && disk.f_favail == 0)
        })
    })
}

/// A private folder, removed on drop or, if this process is killed, when the next one is made.
pub(crate) fn scratch_in(parent: &Path) -> Result<TempDir> {
    let create = || {
        let me = Owner::current()?;
        remove_abandoned(parent, &me);
        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(private)
            .tempdir_in(parent)?;
        // The line feed shows a reader that the text is complete.
        fs::write(folder.path().join(OWNER_FILE), format!("{me}\n"))?;
        Ok(folder)
    };
    create().map_err(|error| no_scratch(&error))
}

fn remove_abandoned(parent: &Path, me: &Owner) {
    let user = rustix::process::geteuid().as_raw();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry
                .metadata()
                .is_ok_and(|about| about.is_dir() && about.uid() == user);
        let owner = || {
            Owner::parse(
                fs::read_to_string(entry.path().join(OWNER_FILE))
                    .ok()?
                    .strip_suffix('\n')?,
            )
        };
        if is_ours && owner().is_some_and(|owner| owner.is_dead(me, false)) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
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

pub(crate) fn no_scratch(error: &io::Error) -> Error {
    Error::new(
        ErrorKind::Broken,
        format!("cannot use a receiver's temporary folder: {error}"),
        "point TMPDIR at a writable folder with free space",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dead_owners_folder_is_cleared_away() {
        let parent = tempfile::tempdir().unwrap();
        let [alive, abandoned] = [(); 2].map(|()| scratch_in(parent.path()).unwrap());
        let me = Owner::current().unwrap().to_string();
        let earlier_process = format!("{}/1\n", me.rsplit_once('/').unwrap().0);
        fs::write(abandoned.path().join(OWNER_FILE), earlier_process).unwrap();
        scratch_in(parent.path()).unwrap();
        assert!(alive.path().exists() && !abandoned.path().exists());
    }
}
