//! `doca-hil worker`: the process that a supervisor starts for each case.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    parent: u32,
    job: String,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match doca_hil_harness::runner::worker_main(args.parent, &args.job, doca_hil_sim::linked())? {}
}
