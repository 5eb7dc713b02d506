//! `doca-hil bundle`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use doca_hil_harness::runner::Supervisor;
use doca_hil_reports::{Bundle, History, Merged, Redaction, RunDir, printable};

use super::report::judge;
use crate::progress::show;

#[derive(clap::Args)]
pub struct Args {
    /// The folder that the run wrote, or that of a merged report
    #[arg(value_name = "RUN_DIR")]
    run: PathBuf,
    /// A cause's number, or a case's id, `ID@DEVICE`, or a part of it that only one case has
    #[arg(value_name = "CAUSE_OR_CASE")]
    case: String,
    /// The archive to write [default: the case's name with .tar.gz, in the current folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Other runs of this machine, which tell the ticket of a cause when it began
    #[arg(long, value_name = "RUN_DIR", num_args = 1..)]
    history: Vec<PathBuf>,
    /// Replace this word too, such as a switch's name or a user's; may be repeated
    #[arg(long, value_name = "WORD", conflicts_with = "no_redact")]
    redact: Vec<String>,
    /// Keep host names, addresses and serials
    #[arg(long)]
    no_redact: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let redaction = if args.no_redact {
        Redaction::Keep
    } else {
        Redaction::Replace {
            also: [args.redact, machines_in(&args.run)?].concat(),
        }
    };
    let report = judge(std::slice::from_ref(&args.run), None)?;
    let mut warnings = report.warnings.clone();
    let bundle = match args.case.parse() {
        Ok(cause) => {
            let is_this_run =
                |dir: &PathBuf| dir.canonicalize().ok() == args.run.canonicalize().ok();
            let others = args.history.iter().filter(|dir| !is_this_run(dir)).cloned();
            let runs = Vec::from_iter(others.chain([args.run.clone()]));
            let history = (runs.len() > 1).then(|| History::read(&runs)).transpose()?;
            warnings.extend(history.iter().flat_map(|it| it.warnings.clone()));
            Bundle::of_cause(&report, cause, history.as_ref(), &redaction)?
        }
        Err(_) if !args.history.is_empty() => {
            bail!("--history goes with a cause; name its number, as the report gives it")
        }
        Err(_) => Bundle::new(&report, &args.case, &redaction)?,
    };
    let out = args.out.unwrap_or_else(|| file_name(&bundle.case));
    bundle.write(&out)?;

    let simulated = if report.simulated { " (simulated)" } else { "" };
    let mut lines = vec![format!(
        "Packed {}{simulated} into {}",
        bundle.case,
        out.display()
    )];
    lines.extend(bundle.files.iter().map(|(name, _)| format!("  {name}")));
    lines.extend(bundle.left_out.iter().map(|why| format!("Left out {why}")));
    lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
    let names = if args.no_redact { "kept" } else { "replaced" };
    lines.push(format!("Host names, addresses and serials are {names}. Nothing was uploaded; look through it before you send it."));
    for line in lines {
        show(&format!("{}\n", printable(&line)))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Beside the rigs' machines, each run's own, which a rack calls by another name than its logs do.
fn machines_in(dir: &Path) -> anyhow::Result<Vec<String>> {
    let mut names = BTreeSet::new();
    for run in Merged::of(&[dir.into()])?.runs {
        names.extend(machines_in_the_rig(&run));
        names.extend(crate::rack::node_names(&run));
    }
    Ok(names.into_iter().collect())
}

/// The logs may name them with no URL around. Only the runner's own files hold the rig.
fn machines_in_the_rig(run: &Path) -> Vec<String> {
    let supervisor = RunDir::open(run)
        .ok()
        .and_then(|run| Supervisor::join(run).ok());
    supervisor
        .map(|it| it.setup().other_machines())
        .unwrap_or_default()
}

fn file_name(case: &str) -> PathBuf {
    let words = case
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    format!("{}.tar.gz", Vec::from_iter(words).join("-")).into()
}
