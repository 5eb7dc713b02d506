//! Runs a program that the install or the machine supplies, within limits.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// How long a tool may run.
pub const DEADLINE: Duration = Duration::from_secs(20);
const SIZE_LIMIT: u64 = 16 << 20;
const SHORTEST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Running too long is an error of the kind `TimedOut`, and printing too much one of `FileTooLarge`.
pub fn run(command: &mut Command) -> io::Result<Ran> {
    run_within(command, DEADLINE)
}

fn run_within(command: &mut Command, deadline: Duration) -> io::Result<Ran> {
    // Files, because a child that it leaves behind would hold a pipe open.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child = command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let is_flooded = |file: &File| file.metadata().is_ok_and(|it| it.len() > SIZE_LIMIT);
    let (started, mut is_late) = (Instant::now(), false);
    while child.try_wait()?.is_none() && !is_flooded(&stdout) && !is_flooded(&stderr) {
        is_late = started.elapsed() >= deadline;
        if is_late {
            break;
        }
        // A witness's reading counts from when its tool is seen to end, so look often.
        sleep((started.elapsed() / 16).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
    child.kill()?;
    let status = child.wait()?;
    if is_late {
        let problem = format!("it ran for over {deadline:?}");
        return Err(io::Error::new(io::ErrorKind::TimedOut, problem));
    }
    let text = |file| bytes_of(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Ran {
        status,
        stdout: text(stdout)?,
        stderr: text(stderr)?,
    })
}

/// A regular file, under the same limit as a tool's output.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    bytes_of(File::open(path)?)
}

fn bytes_of(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    if file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)? as u64 > SIZE_LIMIT {
        let problem = format!("its text is longer than {} MiB", SIZE_LIMIT >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, problem));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_that_never_ends_is_stopped() {
        let error = run_within(Command::new("sleep").arg("600"), Duration::from_millis(20));
        assert_eq!(error.unwrap_err().kind(), io::ErrorKind::TimedOut);
    }

    #[test]
    fn a_tool_that_floods_its_output_is_stopped() {
        let error = run(&mut Command::new("yes")).unwrap_err();
        assert_eq!(error.to_string(), "its text is longer than 16 MiB");
    }
}
