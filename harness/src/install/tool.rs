//! Runs a program that the install or the machine supplies, within limits.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use crate::{os, wait_until};

const DEADLINE: Duration = Duration::from_secs(20);
const SIZE_LIMIT: u64 = 16 << 20;
const QUOTED_LINES: usize = 6;

pub(crate) fn on_path(program: impl AsRef<Path>) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .map(|folder| folder.join(&program))
        .find(|path| path.is_file())
}

pub(crate) struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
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
    // Files, because a child that it leaves behind would hold a pipe open.
    let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    let mut child = os::dies_with_parent(command).spawn()?;
    let is_flooded = |file: &File| file.metadata().is_ok_and(|it| it.len() > SIZE_LIMIT);
    let ended = wait_until(DEADLINE, || {
        Ok(
            (child.try_wait()?.is_some() || is_flooded(&stdout) || is_flooded(&stderr))
                .then_some(()),
        )
    });
    child.kill()?;
    let status = child.wait()?;
    if let Ok(None) = ended {
        return Err(io::Error::new(
            io::ErrorKind::TimedOut,
            format!("it ran for over {DEADLINE:?}"),
        ));
    }
    Ok(Ran {
        status,
        stdout: text_of(&mut stdout)?,
        stderr: text_of(&mut stderr)?,
    })
}

pub(crate) fn read(path: &Path) -> io::Result<String> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    text_of(&mut File::open(path)?)
}

fn text_of(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    if file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)? as u64 > SIZE_LIMIT {
        return Err(io::Error::other(format!(
            "its text is longer than {} MiB",
            SIZE_LIMIT >> 20
        )));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
