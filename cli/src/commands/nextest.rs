//! `doca-hil nextest`: what the `conformance` test target calls to list and to run each case.

use fs_err::os::unix::fs::symlink;
use std::collections::HashSet;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail};
use clap::Parser;
use doca_hil_harness::runner::{Supervisor, interrupt};
use doca_hil_reports::{Awaited, PlannedCase, Policy, Record, Report, Run, RunDir, Verdict};

use super::run::StoredArgs;
use crate::gate;
use crate::progress::{line, say};

/// It is listed only when something that no case tests stands against the run.
const PLAN_TEST: &str = "plan::can_come_out_green";

#[derive(clap::Args)]
pub struct Args {
    /// The folder of this nextest run
    run_dir: PathBuf,
    /// The test process, with which this one must die
    parent: u32,
    /// The case to run; with none, plan the run and list its cases
    case: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    interrupt::when_parent_dies(args.parent)?;
    match &args.case {
        Some(name) => run_test(&args.run_dir, name),
        None => list(&args.run_dir),
    }
}

/// Prints `run NAME` or `ignore NAME` for each case. nextest lists twice; the first plans.
fn list(dir: &Path) -> anyhow::Result<ExitCode> {
    let parent = dir.parent().unwrap_or(Path::new("."));
    let cannot_write = || format!("cannot write {}; set DOCA_HIL_OUT", parent.display());
    fs::create_dir_all(parent).with_context(cannot_write)?;
    let one_lister = fs::File::create(parent.join(".listing")).with_context(cannot_write)?;
    one_lister.lock()?;
    if !dir.exists() {
        begin(dir, parent)?;
    }
    let run_dir = RunDir::open(dir)?;
    let (run, forecast) = (run_dir.load()?, gate::forecast(&run_dir)?);
    // A capability that the baseline had must show as red, and not as ignored.
    let lost = forecast.changes().filter(|change| change.regression);
    let lost: HashSet<_> = lost.map(|change| &change.key).collect();
    for PlannedCase { key, .. } in &run.plan.cases {
        let is_settled = run.finished(key) && !lost.contains(key);
        say(&format!(
            "{} {key}",
            if is_settled { "ignore" } else { "run" }
        ));
    }
    if forecast.exit_code() != 0 {
        say(&format!("run {PLAN_TEST}"));
    }
    Ok(ExitCode::SUCCESS)
}

fn begin(dir: &Path, parent: &Path) -> anyhow::Result<()> {
    // First, so that a run which fails to begin cannot be mistaken for the one before it.
    let latest = parent.join("latest");
    if latest.is_symlink() {
        fs_err::remove_file(&latest)?;
    }
    let name = dir.file_name().context("the run has no name")?;
    let in_lab = variable("NEXTEST_PROFILE").is_some_and(|profile| profile == "lab");
    let args = stored_args(in_lab)?;
    let mut launch = args.plan.prepare(name.to_string_lossy().into_owned())?;
    if in_lab && launch.plan.simulated {
        bail!("the lab profile refuses a simulated DOCA; name a real one, or use --profile sim");
    }
    let (run_dir, supervisor) = launch.begin(dir)?;
    if args.require_acceptance {
        gate::require_acceptance(&run_dir)?;
    }
    supervisor.sweep();
    supervisor.look_at_health(&launch.plan.cases)?;
    supervisor.screen(&launch.plan.cases)?;
    Ok(symlink(name, latest)?)
}

fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

fn stored_args(in_lab: bool) -> anyhow::Result<StoredArgs> {
    let mut flags = match variable("DOCA_HIL_TARGET").as_deref() {
        None if in_lab => bail!(
            "the lab profile needs a target; set DOCA_HIL_TARGET to DOCA's folder, or to `auto`"
        ),
        None | Some("sim") => vec!["--sim".into()],
        Some("auto") => Vec::new(),
        Some(prefix) => vec!["--doca-prefix".into(), prefix.to_owned()],
    };
    flags.extend(
        variable("DOCA_HIL_RIG")
            .into_iter()
            .flat_map(|rig| ["--rig".into(), rig]),
    );
    let more = shlex::split(&variable("DOCA_HIL_ARGS").unwrap_or_default());
    flags.extend(more.context("DOCA_HIL_ARGS has an unclosed quote")?);
    let parsed = StoredArgs::try_parse_from(flags);
    parsed.map_err(|error| anyhow!("DOCA_HIL_ARGS: {error}"))
}

/// Red for whatever would make `doca-hil run` exit non-zero.
fn run_test(dir: &Path, name: &str) -> anyhow::Result<ExitCode> {
    interrupt::listen()?;
    let run_dir = RunDir::open(dir)?;
    let was_red = Supervisor::files_in(dir).join("red");
    let mut objection = match name {
        PLAN_TEST => gate::warning(&gate::forecast(&run_dir)?),
        _ => run_case(&run_dir, name)?,
    };
    // nextest has no step after its tests, so the last one to end answers for the whole run.
    if let Some(report) = conclude(&run_dir)?
        && report.exit_code() != 0
        && !was_red.exists()
    {
        objection.get_or_insert_with(|| {
            let summary = report.terminal_summary();
            format!("This test ended last, and is red for the run as a whole.\n\n{summary}")
        });
    }
    let Some(objection) = objection else {
        return Ok(ExitCode::SUCCESS);
    };
    say(&objection);
    fs_err::write(was_red, "")?;
    Ok(ExitCode::FAILURE)
}

/// Nothing while a case is still to come.
fn conclude(run_dir: &RunDir) -> anyhow::Result<Option<Report>> {
    let run = run_dir.load()?;
    let mut cases = run.plan.cases.iter();
    if run.attempts.len() < cases.len() || !cases.all(|planned| run.finished(&planned.key)) {
        return Ok(None);
    }
    Supervisor::join(run_dir.clone())?.look_at_health(&run.plan.cases)?;
    Ok(Some(gate::judge(run_dir)?))
}

/// Says what there is against the case.
fn run_case(run_dir: &RunDir, name: &str) -> anyhow::Result<Option<String>> {
    let Run {
        mut plan, policy, ..
    } = run_dir.load()?;
    plan.cases.retain(|planned| planned.key.to_string() == name);
    plan.untested.clear();
    // Or a baseline would miss every other case.
    plan.filters = vec![name.into()];
    let planned = plan
        .cases
        .first()
        .with_context(|| format!("{name} is not in the plan"))?;
    let supervisor = Supervisor::join(run_dir.clone())?;
    let attempt = supervisor.execute(planned, &supervisor.lease(Supervisor::card_of(planned)))?;
    let simulated = if plan.simulated { " (simulated)" } else { "" };
    say(&format!("{}{simulated}", line(&attempt)));

    let (verdict, standing) = (attempt.verdict, planned.clause.standing);
    let incomplete = verdict == Verdict::NotRun || verdict.leaves_incomplete(standing, plan.strict);
    let incomplete = incomplete && attempt.untested_because().is_none();
    let mut alone = Run::new(run_dir.path(), plan, vec![attempt]);
    alone.policy = policy;
    let report = Report::judge(
        vec![Record::new(alone, None)],
        Awaited::default(),
        &Policy::default(),
    )?;
    Ok((report.exit_code() == 1 || incomplete).then(|| report.terminal_summary()))
}
