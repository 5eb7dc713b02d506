//! `doca-hil selftest`.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use crate::progress::say;
use crate::selftest::{self, Matrix};

#[derive(clap::Args)]
pub struct Args {
    /// Only the faults and quirks whose name or suite contains one of these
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
    /// The seed of every run, and of the combinations
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many runs go at once [default: twice the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let matrix = Matrix::measure(&selftest::Settings {
        filters: args.filters,
        faults: !args.quirks_only,
        quirks: !args.faults_only,
        whole_suites: args.whole_suites,
        combinations: args.combinations,
        seed: args.seed,
        jobs: args.jobs.map_or(2 * cores, NonZeroUsize::get),
    })?;
    match args.json {
        true => say(&serde_json::to_string_pretty(&matrix)?),
        false => say(&matrix.to_string()),
    }
    Ok(u8::from(!matrix.problems.is_empty()).into())
}
