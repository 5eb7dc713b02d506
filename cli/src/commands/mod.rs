//! One module per subcommand.

mod bundle;
mod check;
mod compare;
mod completions;
mod doctor;
mod explain;
mod golden;
mod history;
mod init;
mod layouts;
mod list;
mod nextest;
mod nightly;
mod otlp;
mod rack;
mod report;
mod run;
mod selftest;
mod sim;
mod survey;
mod waive;

use std::process::ExitCode;

pub use run::repeats;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run conformance cases, and write their reports
    Run(Box<run::Args>),
    /// Run your own program, and check that its telemetry arrives and its DOCA calls are right
    Check(Box<check::Args>),
    /// Run the cases on a rack of hosts and their Arm sides, through Ansible
    Rack(Box<rack::Args>),
    /// List the cases, or with a target those that a run would plan
    List(Box<list::Args>),
    /// Show a case's clause, its standing and its source, or what a DOCA error code means
    Explain(explain::Args),
    /// List all that would stand in a run's way on this machine, and change nothing
    Doctor(doctor::Args),
    /// Write a commented rig file for this machine
    Init(init::Args),
    /// Capture the struct layouts of an install, for a machine without headers or compiler
    Layouts(layouts::Args),
    /// Write the reports of one run, or merge several runs
    Report(report::Args),
    /// Show what changed between two runs
    Compare(compare::Args),
    /// Show since when cases are broken, which are flaky, and which measurements have moved
    History(history::Args),
    /// Keep accepted snapshots as baselines
    Golden(golden::Args),
    /// Pack what a vendor ticket needs for one cause or case
    Bundle(bundle::Args),
    /// Write one waiver that covers a cause until a date
    Waive(waive::Args),
    /// Prove on the simulator that each case can fail, and that none cries wolf
    Selftest(selftest::Args),
    /// Answer what no source says about this DOCA, in a redacted archive for the maintainers
    Survey(Box<survey::Args>),
    /// Install or describe the simulated DOCA
    Sim(sim::Args),
    /// Send telemetry to an OTLP receiver
    Otlp(otlp::Args),
    /// Serve the nightly pipelines that have a runner on each rig
    Nightly(nightly::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    #[command(hide = true)]
    Nextest(nextest::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => run::run(*args),
            Self::Check(args) => check::run(*args),
            Self::Rack(args) => rack::run(*args),
            Self::Nightly(args) => nightly::run(args),
            Self::List(args) => list::run(*args),
            Self::Explain(args) => explain::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Init(args) => init::run(args),
            Self::Layouts(args) => layouts::run(args),
            Self::Report(args) => report::run(args),
            Self::Compare(args) => compare::run(args),
            Self::History(args) => history::run(args),
            Self::Waive(args) => waive::run(args),
            Self::Golden(args) => golden::run(args),
            Self::Bundle(args) => bundle::run(args),
            Self::Selftest(args) => selftest::run(args),
            Self::Survey(args) => survey::run(*args),
            Self::Sim(args) => sim::run(args),
            Self::Otlp(args) => otlp::run(args),
            Self::Nextest(args) => nextest::run(args),
        }
    }
}
