//! Asks Docker through its own command, which knows the user's engine, context and credentials.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::Command;
use std::time::Duration;

use crate::runtime::poll;
use crate::{Error, ErrorKind, Result};

const DEADLINE: Duration = Duration::from_secs(60);
const PING_DEADLINE: Duration = Duration::from_secs(20);
const MOST_OUTPUT: u64 = 1 << 30;

pub(crate) struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// What `docker` printed, if it succeeded. `action` completes "Docker could not".
pub(super) fn ask(action: &str, args: &[impl AsRef<OsStr>]) -> Result<String> {
    let output = attempt(action, args, &[])?;
    if output.code == 0 {
        return Ok(output.stdout.trim().to_owned());
    }
    ping()?;
    Err(failed(action, output.stderr.trim()))
}

/// Leaves the exit code to the caller.
pub(super) fn attempt(action: &str, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Output> {
    run(args, input, DEADLINE).or_else(|error| {
        ping()?;
        Err(failed(action, &error.to_string()))
    })
}

/// Tells an engine that is absent from one that refused a request.
pub(super) fn ping() -> Result<()> {
    let args = ["version", "--format", "{{.Server.Version}}"];
    let why = match run(&args, &[], PING_DEADLINE) {
        Ok(Output { code: 0, .. }) => return Ok(()),
        Ok(output) => output.stderr,
        Err(error) => format!("the `docker` command failed: {error}"),
    };
    Err(Error::new(
        ErrorKind::NoDocker,
        format!("Docker does not answer: {:.300}", why.trim()),
        "install and start Docker and join the `docker` group, or use the embedded receivers",
    ))
}

pub(super) fn failed(action: &str, why: &str) -> Error {
    Error::new(
        ErrorKind::Broken,
        format!("Docker could not {action}: {why:.1000}"),
        "check the Docker engine's log, or use the embedded receivers",
    )
}

/// Files stand for the pipes, so that no thread is needed to keep them flowing.
fn run(args: &[impl AsRef<OsStr>], input: &[u8], deadline: Duration) -> io::Result<Output> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child = Command::new("docker")
        .args(args)
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let size = |file: &File| file.metadata().map_or(0, |about| about.len());
    let is_flooded = || size(&stdout) + size(&stderr) > MOST_OUTPUT;
    let ended = poll(deadline, || {
        Ok((is_flooded() || !matches!(child.try_wait(), Ok(None))).then_some(()))
    });
    child.kill()?;
    let status = child.wait()?;
    match (ended, status.code()) {
        _ if is_flooded() => Err(io::Error::other("it printed more than 1 GiB")),
        (_, Some(code)) => Ok(Output {
            code,
            stdout: text_of(stdout)?,
            stderr: text_of(stderr)?,
        }),
        (Ok(None), _) => Err(io::Error::other(format!("no reply in {deadline:?}"))),
        _ => Err(io::Error::other(format!("it ended with {status}"))),
    }
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
