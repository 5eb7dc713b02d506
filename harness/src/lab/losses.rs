//! What the smokes of a run have lost twice, for the cases that rest on them.

use std::io;
use std::path::{Path, PathBuf};

use fs_err as fs;

/// A folder with a file for each kind of record that a route loses. The file names the smoke.
pub(crate) struct Losses(PathBuf);

impl Losses {
    pub fn in_run(shared_dir: &Path) -> Self {
        Self(shared_dir.join("losses"))
    }

    pub fn record(&self, kind: &str, smoke: &str) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        // Other processes read it meanwhile.
        let draft = tempfile::NamedTempFile::new_in(&self.0)?;
        fs::write(&draft, smoke)?;
        Ok(draft.persist(self.0.join(kind)).map(drop)?)
    }

    pub fn smoke_that_lost(&self, kind: &str) -> Option<String> {
        fs::read_to_string(self.0.join(kind)).ok()
    }

    pub fn forget(&self) -> io::Result<()> {
        match self.0.exists() {
            true => fs::remove_dir_all(&self.0),
            false => Ok(()),
        }
    }
}
