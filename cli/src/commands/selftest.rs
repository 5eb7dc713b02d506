//! `doca-hil selftest`.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use serde::Serialize;

use crate::progress::say;
use crate::selftest::{self, Matrix, Score};

#[derive(clap::Args)]
pub struct Args {
    /// Only the faults, quirks or mutants whose name or suite contains one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Print the matrix as JSON
    #[arg(long)]
    json: bool,
    /// Leave out the quirks
    #[arg(long, conflicts_with_all = ["quirks_only", "combinations"])]
    faults_only: bool,
    /// Leave out the faults
    #[arg(long)]
    quirks_only: bool,
    /// Run each fault against its whole suite, not only the cases that claim to catch it
    #[arg(long)]
    whole_suites: bool,
    /// Also run this many seeded combinations of quirks
    #[arg(long, value_name = "N", default_value_t = 0)]
    combinations: usize,
    /// Also run this many seeded pairs of unrelated faults, which must never be one cause [default: 20, and 0 with a filter]
    #[arg(long, value_name = "N", conflicts_with_all = ["quirks_only", "mutants"])]
    pairs: Option<usize>,
    /// Try the bugs that are derived from the declarations and layouts, and give the share that is caught
    #[arg(long, conflicts_with_all = ["faults_only", "quirks_only", "whole_suites", "combinations"])]
    mutants: bool,
    /// Try only this many of the mutants, drawn by the seed
    #[arg(long, value_name = "N", requires = "mutants")]
    sample: Option<NonZeroUsize>,
    /// Name the mutants, and try none
    #[arg(long, requires = "mutants", conflicts_with = "json")]
    list: bool,
    /// The seed of every run, of the combinations and of the sample
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many runs go at once [default: 2 for each core, and 5 for mutants]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let settings = selftest::Settings {
        pairs: args
            .pairs
            .unwrap_or(if args.filters.is_empty() { 20 } else { 0 }),
        filters: args.filters,
        faults: !args.quirks_only,
        quirks: !args.faults_only,
        whole_suites: args.whole_suites,
        combinations: args.combinations,
        seed: args.seed,
        // A case that catches a mutant often waits out a deadline first.
        jobs: args.jobs.map_or(
            if args.mutants { 5 * cores } else { 2 * cores },
            NonZeroUsize::get,
        ),
    };
    let sample = args.sample.map(NonZeroUsize::get);
    let is_red = if args.list {
        settings
            .mutants(sample)?
            .iter()
            .for_each(|it| say(&it.name));
        false
    } else if args.mutants {
        show(Score::measure(&settings, sample)?, args.json)?.falls_short()
    } else {
        !show(Matrix::measure(&settings)?, args.json)?
            .problems
            .is_empty()
    };
    Ok(u8::from(is_red).into())
}

fn show<T: Display + Serialize>(result: T, as_json: bool) -> anyhow::Result<T> {
    match as_json {
        true => say(&serde_json::to_string_pretty(&result)?),
        false => say(&result.to_string()),
    }
    Ok(result)
}
