//! `doca-hil report`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use chrono::NaiveDate;
use doca_hil_reports::{
    Awaited, PolicyFiles, Record, RecordError, Report, Run, RunDir, check_replaceable, read_plans,
};

use crate::launch::read_rig;

#[derive(clap::Args)]
pub struct Args {
    /// The folders that the runs wrote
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
    let mut policy = PolicyFiles {
        waivers: args.waivers,
        baseline: args.baseline,
    }
    .load()?;
    if let Some(day) = args.as_of {
        ensure!(
            day >= policy.today,
            "--as-of {day} is past, and would revive expired waivers; name today or a later day"
        );
        policy.today = day;
    }
    let newer = read_rig(args.rig.as_deref())?.0.map(|rig| rig.terms());
    let (runs, mut awaited) = load_readable(&args.runs)?;
    for path in &args.plan {
        awaited.plans.extend(read_plans(path)?);
    }
    if runs.is_empty() && awaited.plans.is_empty() && !awaited.unreadable.is_empty() {
        return Err(awaited.unreadable.remove(0).into());
    }
    let never_arrived = |what| RecordError::Refused(format!("never arrived: {what}"));
    let missing = args.missing.iter().map(never_arrived);
    awaited.unreadable.extend(missing);
    let records = runs.into_iter().map(Record::of);
    let mut records = records.collect::<Result<Vec<_>, _>>()?;
    if let Some(newer) = &newer {
        let terms = records.iter_mut().filter_map(|it| it.terms.as_mut());
        terms.for_each(|terms| terms.take_policy_of(newer));
    }
    let report = Report::judge(records, awaited, &policy)?;
    let report = report.requiring_acceptance(args.require_acceptance);
    check_replaceable(out, &args.runs)?;
    report.write(out)?;
    show(&format!(
        "{}Report: {}\n",
        report.terminal_summary(),
        out.join("report.html").display()
    ))?;
    Ok(report.exit_code().into())
}

/// One runner's ruined record must not cost the others' results. It makes the report incomplete.
fn load_readable(dirs: &[PathBuf]) -> Result<(Vec<Run>, Awaited), RecordError> {
    let (mut runs, mut awaited) = (Vec::new(), Awaited::default());
    for dir in dirs {
        match RunDir::open(dir)?.load() {
            Ok(run) => runs.push(run),
            Err(newer @ RecordError::NewerFormat { .. }) => return Err(newer),
            Err(error) => awaited.unreadable.push(error),
        }
    }
    Ok((runs, awaited))
}

/// Judges runs that must all be readable.
pub(super) fn judge(dirs: &[PathBuf], waivers: Option<PathBuf>) -> Result<Report, RecordError> {
    let runs = dirs
        .iter()
        .map(|dir| RunDir::open(dir)?.load())
        .collect::<Result<_, _>>()?;
    Report::new(
        runs,
        &PolicyFiles {
            waivers,
            baseline: None,
        }
        .load()?,
    )
}

/// A reader that has seen enough, such as `head`, does not change the exit code.
pub(super) fn show(text: &str) -> io::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
