//! `doca-hil sim`: install or describe the simulated DOCA.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;
use doca_hil_harness::runner::interrupt;
use doca_hil_sim::{self as sim, Config};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the simulator as a DOCA install: headers, libraries and pkg-config files
    Install {
        /// The folder to write to; only an earlier simulator install is ever replaced
        dir: PathBuf,
        /// The DOCA release to simulate [default: the newest]
        #[arg(long)]
        release: Option<String>,
        /// A card to simulate; repeat it for several [default: bluefield3]
        #[arg(long = "card", value_name = "CARD", value_delimiter = ',')]
        cards: Vec<String>,
    },
    /// List what the simulator can be and do
    List {
        /// List only this
        topic: Option<Topic>,
    },
    /// Run the stand-in DTS
    #[command(disable_help_flag = true)]
    Dts {
        /// The parent process, which a stand-in that a case started must not outlive
        #[arg(long, env = "DOCA_HIL_DIES_WITH", hide = true)]
        dies_with: Option<u32>,
        /// init|run [--root DIR]
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Topic {
    Releases,
    Cards,
    Conditions,
    Quirks,
    Faults,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.action {
        Action::Install {
            dir,
            release,
            cards,
        } => {
            let Config {
                faults,
                quirks,
                conditions,
                ..
            } = Config::from_env();
            sim::install_embedded(
                crate::target::SIMULATOR_LIBRARY,
                &dir,
                &Config {
                    release,
                    cards,
                    faults,
                    quirks,
                    conditions,
                    ..Config::default()
                },
            )?;
            println!("Installed the simulated DOCA in {}", dir.display());
        }
        Action::Dts { dies_with, args } => {
            dies_with.map(interrupt::die_with).transpose()?;
            return Ok(sim::dts::main(args));
        }
        Action::List { topic } => match list(topic) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            listed => listed?,
        },
    }
    Ok(ExitCode::SUCCESS)
}

fn list(only: Option<Topic>) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if let Some(topic) = only {
        return write_rows(&mut out, topic, "");
    }
    for &topic in Topic::value_variants() {
        writeln!(out, "{topic:?}:")?;
        write_rows(&mut out, topic, "  ")?;
    }
    Ok(())
}

fn write_rows(out: &mut impl Write, topic: Topic, indent: &str) -> io::Result<()> {
    let rows: Vec<(&str, String)> = match topic {
        Topic::Releases => sim::releases()
            .map(|release| (release.name, release.description.into()))
            .collect(),
        Topic::Cards => sim::cards()
            .map(|card| (card.name, card.description.into()))
            .collect(),
        Topic::Conditions => sim::conditions()
            .map(|state| (state.name, state.description.into()))
            .collect(),
        Topic::Quirks => sim::quirks()
            .map(|quirk| {
                (
                    quirk.name,
                    format!("{} [{}]", quirk.description, quirk.suite),
                )
            })
            .collect(),
        Topic::Faults => sim::faults()
            .map(|fault| {
                (
                    fault.name,
                    format!("{} [{}, {}]", fault.description, fault.suite, fault.layer),
                )
            })
            .collect(),
    };
    let width = rows
        .iter()
        .map(|(name, _)| name.len())
        .max()
        .unwrap_or_default();
    rows.iter()
        .try_for_each(|(name, text)| writeln!(out, "{indent}{name:width$}  {text}"))
}
