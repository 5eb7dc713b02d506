//! `cadence_p99`: how late a loop at 1 kHz wakes, under the ordinary scheduling policy.

use std::process::Command;

use anyhow::{Context, Result};

use crate::Bench;
use crate::process::output;
use crate::ratio::{Ratio, in_turns};

/// As many as the case makes.
const LOOPS: u32 = 3000;

pub fn measure(bench: &Bench) -> Result<Ratio> {
    let ours = || bench.figure("bench_cadence@03:00.0", "read lateness p99", &[]);
    let pairs = in_turns(bench.rounds, ours, cyclictest)?;
    Ok(Ratio::new(["our read loop", "cyclictest"], "µs", &pairs))
}

fn cyclictest() -> Result<f64> {
    let mut command = Command::new("cyclictest");
    // It would otherwise keep the processors out of their sleep states, for itself alone.
    command.args([
        "--default-system",
        "--policy=other",
        "--priority=0",
        "--interval=1000",
    ]);
    command.args(["--quiet", "--histogram=100000", &format!("--loops={LOOPS}")]);
    let histogram = output(&mut command)?;
    let mut buckets = histogram.lines().filter_map(|line| {
        let mut words = line.split_whitespace().map(str::parse::<u32>);
        Some((words.next()?.ok()?, words.next()?.ok()?))
    });
    let mut seen = 0;
    let bucket = buckets.find(|(_, count)| {
        seen += count;
        seen >= LOOPS * 99 / 100
    });
    Ok(bucket
        .context("over 1% of cyclictest's loops were 100 ms late")?
        .0
        .into())
}
