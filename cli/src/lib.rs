//! The `doca-hil` command: arguments in, exit code out.

mod commands;
mod dry_run;
mod estimate;
mod gate;
mod launch;
mod merge;
mod nightly;
mod progress;
mod rack;
mod selftest;
mod target;

use std::ffi::OsStr;
use std::process::ExitCode;

use clap::Parser;
// Linking the crate is what puts its cases into the catalogue.
use doca_hil_suites as _;

/// The version, and the commit when built from a checkout.
const REVISION: &str = env!("DOCA_HIL_REVISION");
/// The command or its input is wrong.
const BAD_INPUT: u8 = 2;

/// Conformance harness for NVIDIA DOCA telemetry.
#[derive(Parser)]
#[command(name = "doca-hil", version = REVISION)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command line with every case that is linked into the program.
pub fn main() -> ExitCode {
    let outcome = match &Vec::from_iter(std::env::args_os())[..] {
        // One starts for each case, so it does not pay for building the whole command line.
        [_, command, parent, job] if command == "worker" => work(parent, job),
        _ => Cli::parse().command.run(),
    };
    outcome.unwrap_or_else(|error| {
        progress::complain(&format!("error: {error:#}"));
        ExitCode::from(BAD_INPUT)
    })
}

fn work(parent: &OsStr, job: &OsStr) -> anyhow::Result<ExitCode> {
    let (parent, job) = (parent.to_string_lossy().parse()?, job.to_string_lossy());
    match doca_hil_harness::runner::worker_main(parent, &job, doca_hil_sim::linked())? {}
}

/// Compiles the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../docs/extending.md")]
#[doc = include_str!("../../docs/otlp-probe.md")]
struct Manual;
