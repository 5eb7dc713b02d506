//! One module per subcommand.

mod bundle;
mod compare;
mod golden;
mod otlp;
mod report;
mod sim;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the reports of one run, or merge several runs
    Report(report::Args),
    /// Show what changed between two runs
    Compare(compare::Args),
    /// Keep accepted snapshots as baselines
    Golden(golden::Args),
    /// Pack what a vendor ticket needs for one case
    Bundle(bundle::Args),
    /// Install or describe the simulated DOCA
    Sim(sim::Args),
    /// Send telemetry to an OTLP receiver
    Otlp(otlp::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Report(args) => report::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Golden(args) => golden::run(args),
            Self::Bundle(args) => bundle::run(args),
            Self::Sim(args) => sim::run(args),
            Self::Otlp(args) => otlp::run(args),
        }
    }
}
