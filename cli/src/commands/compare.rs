//! `doca-hil compare`.

use std::path::PathBuf;
use std::process::ExitCode;

use doca_hil_reports::RunComparison;

use super::report::judge;
use crate::progress::show;

#[derive(clap::Args)]
pub struct Args {
    /// The earlier run, or its merged folder
    #[arg(value_name = "OLD_RUN_DIR")]
    old: PathBuf,
    /// The run to judge, or its merged folder
    #[arg(value_name = "NEW_RUN_DIR")]
    new: PathBuf,
    /// Judge by these waivers, in place of those that the new run was given
    #[arg(long, value_name = "FILE")]
    waivers: Option<PathBuf>,
    /// Print every change, and not only the first of each kind
    #[arg(long)]
    all: bool,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let comparison = RunComparison::new(
        &judge(&[args.old], None)?,
        &judge(&[args.new], args.waivers)?,
    )?;
    if args.json {
        show(&(serde_json::to_string_pretty(&comparison)? + "\n"))?;
    } else if args.all {
        show(&comparison.full_summary())?;
    } else {
        show(&comparison.terminal_summary())?;
    }
    Ok(comparison.exit_code().into())
}
