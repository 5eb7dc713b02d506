//! `check_rate`: a C publisher under `doca-hil check`, and on its own.

use std::process::Command;

use anyhow::Result;

use crate::Bench;
use crate::process::output;
use crate::ratio::{Ratio, in_turns};
use crate::traffic::MARKER;

const RECORDS: u64 = 2_000_000;
/// A round is short, and the page cache makes it vary.
const ROUNDS_EACH: u16 = 3;

pub fn measure(bench: &Bench) -> Result<Ratio> {
    let in_batches = ratio(bench, 100)?;
    // The watcher's cost is by the call, so this is its worst case.
    let one_by_one = ratio(bench, 1)?.noting("one record in each call, to data files");
    Ok(one_by_one.noting(format_args!(
        "with 100 records in each call it is {:.2}; {in_batches}",
        in_batches.value()
    )))
}

/// The program times its own loop. A watched round counts only if the check passes.
fn ratio(bench: &Bench, batch: u64) -> Result<Ratio> {
    let rate = |is_watched: bool| {
        let (scratch, program) = (bench.scratch()?, bench.work.join("publish"));
        let mut command = Command::new(&program);
        if is_watched {
            command = bench.doca_hil("check", &scratch.path().join("run"))?;
            command.arg("--").arg(program);
        }
        command
            .arg(scratch.path().join("data"))
            .args([MARKER, RECORDS, batch].map(|it| it.to_string()));
        Ok(RECORDS as f64 / output(&mut command)?.trim().parse::<f64>()? / 1e6)
    };
    let pairs = in_turns(
        bench.rounds.saturating_mul(ROUNDS_EACH),
        || rate(true),
        || rate(false),
    )?;
    Ok(Ratio::new(
        ["watched", "unwatched"],
        "million records/s",
        &pairs,
    ))
}
