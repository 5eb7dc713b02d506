//! `doca-hil golden`.

use std::path::PathBuf;
use std::process::ExitCode;

use doca_hil_reports::Stored;

use super::report::judge;
use crate::progress::show;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Store a run's snapshot as the baseline of its platform
    Accept {
        /// The run, all the shards of one, or a merged folder
        #[arg(value_name = "RUN_DIR", required = true)]
        runs: Vec<PathBuf>,
        /// The folder of baselines
        #[arg(long, value_name = "DIR", default_value = "golden")]
        dir: PathBuf,
        /// Judge by these waivers, in place of those that the runs were given
        #[arg(long, value_name = "FILE")]
        waivers: Option<PathBuf>,
        /// Accept a run that failed, regressed, or is incomplete, flaky or filtered
        #[arg(long)]
        force: bool,
    },
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Command::Accept {
        runs,
        dir,
        waivers,
        force,
    } = args.command;
    for Stored {
        path,
        platform,
        replaced,
    } in judge(&runs, waivers)?.accept_as_baseline(&dir, force)?
    {
        let verb = if replaced { "Replaced" } else { "Stored" };
        show(&format!(
            "{verb} the baseline for {platform}: {}\n",
            path.display()
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}
