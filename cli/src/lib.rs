//! The `doca-hil` command: arguments in, exit code out.

mod commands;
mod dry_run;
mod launch;
mod progress;
mod selftest;
mod target;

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
    Cli::parse().command.run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(BAD_INPUT)
    })
}
