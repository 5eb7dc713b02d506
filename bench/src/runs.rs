//! `failing_run`, `sim_run` and `events_memory_at_10x`: whole runs on the built-in simulator.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use doca_hil_harness::rig::Rig;
use serde_json::Value;

use crate::process::number_after;
use crate::ratio::{Ratio, in_turns};
use crate::{Bench, program, released};

/// A total loss on file write, DTS, OTLP, Prometheus and NetFlow.
const LOSSES: [&str; 5] = [
    "file-nothing-written",
    "dts-drops-everything",
    "otlp-logs-flush-does-nothing",
    "prometheus-flush-does-nothing",
    "netflow-flush-does-nothing",
];
/// These runs are long, and mostly wait.
const MOST_ROUNDS: u16 = 3;

struct Ran {
    seconds: f64,
    peak_mebibytes: f64,
    results: usize,
}

fn run(bench: &Bench, program: &Path, arguments: &[&str], exit_code: i32) -> Result<Ran> {
    let scratch = bench.scratch()?;
    let [out, peak] = ["run", "peak"].map(|it| scratch.path().join(it));
    let mut command = Command::new("time");
    command
        .args(["--quiet", "--format=%M", "--output"])
        .args([&peak, program]);
    command
        .args(["run", "--sim", "--out"])
        .arg(&out)
        .args(arguments);
    let began = Instant::now();
    let status = command.stdout(Stdio::null()).status()?;
    let seconds = began.elapsed().as_secs_f64();
    ensure!(
        status.code() == Some(exit_code),
        "{command:?} ended with {status}"
    );
    let results: Value = serde_json::from_slice(&fs::read(out.join("results.json"))?)?;
    Ok(Ran {
        seconds,
        peak_mebibytes: number_after("", &fs::read_to_string(peak)?)? / 1024.0,
        results: results["cases"]
            .as_array()
            .context("it has no cases")?
            .len(),
    })
}

/// The readers are left out, since their cases would hide the waits behind their own time.
pub fn measure_failing(bench: &Bench) -> Result<Ratio> {
    let (program, deadline) = (
        program()?,
        Rig::default().deadlines.delivery().as_secs_f64(),
    );
    let healthy = run(bench, &program, &["exporter"], 0)?.seconds;
    let added = |fault| {
        let seconds = run(bench, &program, &["exporter", "--fault", fault], 1)?.seconds;
        Ok((
            fault,
            Ratio::new(
                ["added", "one deadline"],
                "s",
                &[(seconds - healthy, deadline)],
            ),
        ))
    };
    let worst = Ratio::worst(LOSSES.into_iter().map(added).collect::<Result<_>>()?)?;
    Ok(worst.noting(format_args!("the healthy run takes {healthy:.1} s")))
}

pub fn measure_healthy(bench: &Bench) -> Result<Ratio> {
    let each =
        |program: &Path| run(bench, program, &[], 0).map(|it| it.seconds * 1e3 / it.results as f64);
    let (ours, theirs) = (program()?, released::program()?);
    let pairs = in_turns(
        bench.rounds.min(MOST_ROUNDS),
        || each(&ours),
        || each(&theirs),
    )?;
    Ok(Ratio::new(["ours", "released"], "ms per result", &pairs))
}

/// Of the cases that `--events` scales. A size case is larger than these at 1000, and would hide their growth.
pub fn measure_memory(bench: &Bench) -> Result<Ratio> {
    let program = program()?;
    let peak = |events| {
        Ok(run(
            bench,
            &program,
            &["many_", "typed_events_", "passed_on", "--events", events],
            0,
        )?
        .peak_mebibytes)
    };
    let pairs = in_turns(
        bench.rounds.min(MOST_ROUNDS),
        || peak("10000"),
        || peak("1000"),
    )?;
    Ok(Ratio::new(
        ["10000 events", "1000"],
        "MiB in the largest process",
        &pairs,
    ))
}
