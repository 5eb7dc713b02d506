//! `doca-hil report`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use chrono::NaiveDate;
use doca_hil_reports::{Merged, RecordError, Report, RunDir};

use crate::launch::read_rig;
use crate::merge;
use crate::progress::show;

#[derive(clap::Args)]
pub struct Args {
    /// The folders that the runs wrote, or that of a merged report
    #[arg(value_name = "RUN_DIR", required_unless_present = "plan")]
    runs: Vec<PathBuf>,
    /// Where to write the reports [default: the run's own folder, if there is one run]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A plan that some run must answer, or a folder of plans; may be repeated
    #[arg(long, value_name = "FILE|DIR")]
    plan: Vec<PathBuf>,
    /// Something that should be in the report and never arrived, which makes it incomplete; may be repeated
    #[arg(long, value_name = "WHAT")]
    missing: Vec<String>,
    /// Judge by these waivers, in place of those that the runs were given
    #[arg(long, value_name = "FILE")]
    waivers: Option<PathBuf>,
    /// Compare with this snapshot file or golden folder, in place of the runs' own baseline
    #[arg(long, value_name = "PATH")]
    baseline: Option<PathBuf>,
    /// Judge by the acceptance policy in this rig, in place of those that the runs had
    #[arg(long, value_name = "FILE")]
    rig: Option<PathBuf>,
    /// Exit with 3 unless the runs meet the acceptance policy; this is the gate for a release
    #[arg(long)]
    require_acceptance: bool,
    /// Judge the waivers and the allowed gaps as of a later day, such as the day of the release
    #[arg(long, value_name = "YYYY-MM-DD", requires = "out")]
    as_of: Option<NaiveDate>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let out = match (&args.out, args.runs.as_slice()) {
        (Some(out), _) | (None, [out]) => out,
        _ => bail!("a merged report needs a folder of its own; name one with --out"),
    };
    let mut sources = Merged::of(&args.runs)?;
    sources.plans.extend(args.plan);
    sources.missing.extend(
        args.missing
            .iter()
            .map(|what| format!("never arrived: {what}")),
    );
    sources.policy.waivers = args.waivers.or(sources.policy.waivers);
    sources.policy.baseline = args.baseline.or(sources.policy.baseline);
    let mut policy = sources.policy.load()?;
    if let Some(day) = args.as_of {
        ensure!(
            day >= policy.today,
            "--as-of {day} is past, and would revive expired waivers; name today or a later day"
        );
        policy.today = day;
    }
    let newer = read_rig(args.rig.as_deref())?.0.map(|rig| rig.terms());
    let report = merge::judge(&sources, &policy, newer.as_ref())?;
    let report = report.requiring_acceptance(args.require_acceptance);
    show(&merge::write(&report, &sources, out)?)?;
    Ok(report.exit_code().into())
}

/// Judges runs and merged folders, and keeps every result. A run that is named itself must be readable.
pub(super) fn judge(dirs: &[PathBuf], waivers: Option<PathBuf>) -> Result<Report, RecordError> {
    let mut sources = Merged::of(dirs)?;
    sources.policy.waivers = waivers.or(sources.policy.waivers);
    for dir in dirs.iter().filter(|dir| sources.runs.contains(dir)) {
        RunDir::open(dir)?.load()?;
    }
    let mut awaited = merge::awaited(&sources)?;
    let records = awaited.read(&sources.runs, |record| record)?;
    Report::judge(records, awaited, &sources.policy.load()?)
}
