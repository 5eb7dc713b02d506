//! `doca-hil nightly`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use crate::nightly::merge::Night;
use crate::nightly::{jobs, table};
use crate::progress::show;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check a lab's rigs.txt, and print the names of its rigs
    Rigs {
        /// The lab's folder
        lab: PathBuf,
        /// Print this rig's number of shards, its DOCA and its arguments
        rig: Option<String>,
    },
    /// Print a lab's jobs: a step's output for GitHub, or the jobs of a child pipeline for GitLab
    Jobs {
        system: System,
        /// The lab's folder
        lab: PathBuf,
    },
    /// Judge a night by what arrived and by what should have
    Merge(Night),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum System {
    Github,
    Gitlab,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let text = match args.command {
        Command::Rigs { lab, rig: None } => {
            Vec::from_iter(table::read(&lab)?.into_iter().map(|it| it.rig)).join(" ") + "\n"
        }
        Command::Rigs {
            lab,
            rig: Some(rig),
        } => {
            let row = table::read(&lab)?.into_iter().find(|it| it.rig == rig);
            let row = row.with_context(|| format!("rigs.txt has no rig named {rig}"))?;
            format!("{} {} {}\n", row.shards, row.doca, row.arguments.join(" "))
        }
        Command::Jobs {
            system: System::Github,
            lab,
        } => jobs::github(&table::read(&lab)?),
        Command::Jobs {
            system: System::Gitlab,
            lab,
        } => jobs::gitlab(&table::read(&lab)?),
        Command::Merge(night) => return Ok(night.merge()?.into()),
    };
    show(&text)?;
    Ok(ExitCode::SUCCESS)
}
