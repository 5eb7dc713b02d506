//! `doca-hil nextest`: what the `conformance` test target calls to list and to run each case.

use fs_err::os::unix::fs::symlink;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail};
use clap::Parser;
use doca_hil_harness::runner::{Supervisor, interrupt};
use doca_hil_reports::{Policy, Report, Run, RunDir, Verdict};

use super::run::StoredArgs;
use crate::launch::PlanArgs;
use crate::progress::{line, say};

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
        Some(name) => run_case(&args.run_dir, name),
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
    let run = RunDir::open(dir)?.load()?;
    for planned in &run.plan.cases {
        let action = if run.finished(&planned.key) {
            "ignore"
        } else {
            "run"
        };
        say(&format!("{action} {}", planned.key));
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
    let mut launch = plan_args(in_lab)?.prepare(name.to_string_lossy().into_owned())?;
    if in_lab && launch.plan.simulated {
        bail!("the lab profile refuses a simulated DOCA; name a real one, or use --profile sim");
    }
    let (_, supervisor) = launch.begin(dir)?;
    supervisor.sweep();
    supervisor.screen(&launch.plan.cases)?;
    Ok(symlink(name, latest)?)
}

fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

fn plan_args(in_lab: bool) -> anyhow::Result<PlanArgs> {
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
    Ok(parsed
        .map_err(|error| anyhow!("DOCA_HIL_ARGS: {error}"))?
        .plan)
}

/// Red for whatever would make `doca-hil run` exit non-zero.
fn run_case(dir: &Path, name: &str) -> anyhow::Result<ExitCode> {
    interrupt::listen()?;
    let run_dir = RunDir::open(dir)?;
    let mut plan = run_dir.read_plan()?;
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

    let incomplete = attempt.verdict == Verdict::NotRun
        || attempt
            .verdict
            .leaves_incomplete(planned.clause.standing, plan.strict);
    let mut alone = Run::new(dir, plan, vec![attempt]);
    alone.policy = run_dir.load()?.policy;
    let report = Report::new(vec![alone], &Policy::default())?;
    if report.exit_code() != 1 && !incomplete {
        return Ok(ExitCode::SUCCESS);
    }
    say(&report.terminal_summary());
    Ok(ExitCode::FAILURE)
}
