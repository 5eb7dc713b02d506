//! Finds and runs the programs that the install or the machine supplies.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) use doca_hil_ffi::tool::DEADLINE;
use doca_hil_ffi::tool::{self, Ran};

use crate::lab::os;

const QUOTED_LINES: usize = 6;

pub(crate) fn on_path(program: impl AsRef<OsStr>) -> Option<PathBuf> {
    which::which(program).ok()
}

pub(crate) fn in_folders(
    folders: impl IntoIterator<Item = PathBuf>,
    program: &str,
) -> Option<PathBuf> {
    let mut files = folders.into_iter().map(|folder| folder.join(program));
    files.find_map(|file| which::which(file).ok())
}

/// What a program printed, if it succeeded. Otherwise the error quotes its complaint.
pub(crate) fn output_of(command: &mut Command) -> io::Result<String> {
    let Ran {
        status,
        stdout,
        stderr,
    } = run(command)?;
    if status.success() {
        return Ok(stdout);
    }
    let quoted: String = stderr
        .lines()
        .take(QUOTED_LINES)
        .map(|line| format!("; {line:.300}"))
        .collect();
    Err(io::Error::other(format!("it ended with {status}{quoted}")))
}

/// Running too long is an error of the kind `TimedOut`.
pub(crate) fn run(command: &mut Command) -> io::Result<Ran> {
    tool::run(os::dies_with_parent(command))
}

pub(crate) fn read(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&tool::read(path)?).into_owned())
}
