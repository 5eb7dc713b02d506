//! Starts programs, and reads what they cost.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use doca_hil_harness::wait_until;

/// What a program printed, if it succeeded.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    ensure!(
        output.status.success(),
        "{command:?} ended with {}:\n{stdout}{stderr}",
        output.status
    );
    Ok(stdout)
}

/// The same, with the seconds that it took.
pub fn timed(command: &mut Command) -> Result<(String, f64)> {
    let began = Instant::now();
    Ok((output(command)?, began.elapsed().as_secs_f64()))
}

pub fn wait_for(what: &str, mut has_happened: impl FnMut() -> bool) -> Result<()> {
    let happened = wait_until(Duration::from_secs(30), || Ok(has_happened().then_some(())));
    happened
        .ok()
        .flatten()
        .ok_or_else(|| anyhow!("gave up waiting for {what}"))
}

/// Killed on drop.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command
            .spawn()
            .with_context(|| format!("cannot start {command:?}"))?;
        Ok(Self(child))
    }

    /// Of the threads that it has now, in seconds.
    pub fn processor_time(&self) -> Result<f64> {
        let mut total = 0.0;
        for thread in fs::read_dir(format!("/proc/{}/task", self.0.id()))? {
            total += processor_time_in(&thread?.path().join("schedstat").to_string_lossy())?;
        }
        Ok(total)
    }

    pub fn peak_mebibytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        Ok(number_after("VmHWM:", &status)? / 1024.0)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn processor_time_in(schedstat: &str) -> Result<f64> {
    Ok(number_after("", &fs::read_to_string(schedstat)?)? / 1e9)
}

/// Of the calling thread, in seconds.
pub fn own_processor_time() -> Result<f64> {
    processor_time_in("/proc/thread-self/schedstat")
}

pub fn number_after(label: &str, text: &str) -> Result<f64> {
    let rest = text.split_once(label).map(|(_, rest)| rest.trim_start());
    let digits = rest.and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    digits
        .and_then(|digits| digits.parse().ok())
        .with_context(|| format!("no number follows {label:?} in {text:?}"))
}
