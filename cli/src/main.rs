//! The `doca-hil` command: arguments in, exit code out.

mod commands;

use std::process::ExitCode;

use clap::Parser;

/// The command or its input is wrong.
const BAD_INPUT: u8 = 2;

/// Conformance harness for NVIDIA DOCA telemetry.
#[derive(Parser)]
#[command(name = "doca-hil", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(BAD_INPUT)
    })
}
