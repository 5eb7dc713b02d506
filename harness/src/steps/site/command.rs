//! A command whose exit code is the verdict, and whose output is the evidence.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use crate::lab::rig::check::SiteCheck;
use crate::lab::worker::{appending, log};
use crate::{Dut, Layer, Outcome, Stop, expect_that, wait_until};

/// These two are the codes of GNU Automake's test drivers for a skipped test and for a hard error.
const NOTHING_TO_CHECK: i32 = 77;
const LAB_IS_IN_THE_WAY: i32 = 99;
/// The record keeps so many of the last lines even of a pass.
const KEPT_LINES: usize = 20;

pub(super) fn expect_success(dut: &Dut, check: &SiteCheck, folder: &Path, layer: Layer) -> Outcome {
    let words = check
        .command
        .iter()
        .flatten()
        .map(|word| dut.filled_in(word));
    let words = words.collect::<Outcome<Vec<_>>>()?;
    let name = words.first().cloned().unwrap_or_default();
    let program = match name.contains('/') {
        true => folder.join(&name),
        false => name.clone().into(),
    };
    let deadline = check
        .deadline_seconds
        .map(|it| Duration::from_secs(it.get().into()));
    let deadline = deadline.unwrap_or(dut.options().case_timeout());
    dut.extend_deadline(deadline);
    dut.note(format!("ran {words:?}"));

    let file = dut.dir.path().join("command.log");
    let output = appending(&file)?;
    let mut command = dut.command(program);
    command.args(words.iter().skip(1)).current_dir(folder);
    command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output);
    let mut child = command.spawn().map_err(|error| {
        let remedy = "correct `command` in the rig; a path is relative to the rig file, and no shell reads it";
        Stop::blocked(Layer::Rig, format!("cannot start {name}: {error}"), remedy)
    })?;
    let status = wait_until(deadline, || Ok(child.try_wait()?));
    // Whatever it started is in this worker's process group, and ends with that.
    child.kill()?;

    let output = log::read(&file)?;
    let lines = Vec::from_iter(output.lines().filter(|line| !line.trim().is_empty()));
    let last = &lines[lines.len().saturating_sub(KEPT_LINES)..];
    last.iter().for_each(|line| dut.note(line));
    let said = format!("{:.300}", last.last().unwrap_or(&"it printed nothing"));
    let status = status?;
    match status.and_then(|status| status.code()) {
        Some(NOTHING_TO_CHECK) => Err(Stop::untested(said)),
        Some(LAB_IS_IN_THE_WAY) => Err(Stop::blocked(
            Layer::Rig,
            said,
            "read command.log in the evidence",
        )),
        code => expect_that(code == Some(0), || {
            let ended = status.map_or(format!("no end within {deadline:?}"), |it| it.to_string());
            // The output may differ in each run, so it stays out of the signature.
            Stop::broken(format!("{name} failed"))
                .at(layer)
                .values("exit status: 0", ended)
                .next_step(format!(
                    "read command.log in the evidence, which ends: {said}"
                ))
        }),
    }
}
