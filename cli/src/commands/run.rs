//! `doca-hil run`.

use std::num::{NonZeroU16, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use clap::Parser;
use doca_hil_harness::runner::{self, Supervisor, interrupt};
use doca_hil_reports::{Plan, PlannedCase, Run, RunDir, printable};

use crate::dry_run::DryRun;
use crate::estimate::Estimate;
use crate::gate;
use crate::launch::{PlanArgs, new_run_id};
use crate::progress::{Display, complain, say};

const INCOMPLETE: u8 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Where the record and the reports go [default: a new folder in doca-hil-runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many cases run at once [default: the number of cores, and at least 4]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print no line for each case, but only the summary
    #[arg(long, short)]
    quiet: bool,
    /// Run each case this many times, to learn how often it fails
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroU16>,
    /// Finish the interrupted run in --out, with the plan and the settings that it had; new waivers or a new baseline replace its own
    #[arg(long, requires = "out")]
    resume: bool,
    /// Print the plan and all that the run would touch, and run nothing
    #[arg(long, conflicts_with = "resume")]
    dry_run: bool,
    /// Print the dry run as JSON, which `report --plan` reads
    #[arg(long, requires = "dry_run")]
    json: bool,
    /// Estimate the dry run's duration from this earlier run, and not from typical times
    #[arg(long, value_name = "RUN_DIR", requires = "dry_run")]
    like: Option<PathBuf>,
    #[command(flatten)]
    stored: StoredArgs,
}

/// The flags of `run` that another run stored, or that nextest got from the environment.
#[derive(Parser)]
#[command(name = "doca-hil run", no_binary_name = true)]
pub struct StoredArgs {
    /// Exit with 3 unless the run meets the rig's acceptance policy; this is the gate for a release
    #[arg(long)]
    pub require_acceptance: bool,
    #[command(flatten)]
    pub plan: PlanArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let StoredArgs {
        require_acceptance,
        plan,
    } = &args.stored;
    let jobs = args.jobs.unwrap_or_else(default_jobs);
    let (run_dir, supervisor) = match &args.out {
        Some(out) if args.resume => resume(out, plan)?,
        out => {
            let mut launch = plan.prepare(new_run_id())?;
            let default = Path::new("doca-hil-runs").join(&launch.plan.run_id);
            let out = out.as_ref().unwrap_or(&default);
            if args.dry_run {
                let earlier = args
                    .like
                    .as_ref()
                    .map(|dir| RunDir::open(dir)?.load())
                    .transpose()?;
                let estimate = Estimate::of(
                    &launch,
                    jobs,
                    args.repeat.unwrap_or(NonZeroU16::MIN),
                    earlier.as_ref(),
                );
                let dry_run = DryRun::of(&launch, out, estimate);
                let json = args.json.then(|| serde_json::to_string_pretty(&dry_run));
                say(&json.transpose()?.unwrap_or_else(|| dry_run.text()));
                let forecast = launch.forecast()?.requiring_acceptance(*require_acceptance);
                gate::warning(&forecast).inspect(|warning| complain(warning));
                let code = require_acceptance.then(|| forecast.exit_code());
                return Ok(code.unwrap_or(0).into());
            }
            launch.begin(out)?
        }
    };
    let _claim = supervisor.claim()?;
    if args.resume {
        run_dir.keep_policy(&plan.policy())?;
    }
    if *require_acceptance {
        gate::require_acceptance(&run_dir)?;
    }
    interrupt::listen()?;
    let run = run_dir.load()?;
    let repeats = repeats(&run_dir, args.repeat)?;
    let rounds = pending_rounds(&run, repeats);
    // How often a case fails must not depend on how another did.
    let supervisor = supervisor.waiting_in_full(repeats > 1);
    say(&heading(&run.plan, rounds.last().map_or(0, Vec::len)));
    let display = Display::new(rounds.iter().map(Vec::len).sum(), args.quiet);
    let ran = supervisor.look_at_health(&run.plan.cases).and_then(|()| {
        gate::warning(&gate::forecast(&run_dir)?).inspect(|warning| say(warning));
        rounds
            .iter()
            .try_for_each(|cases| runner::run_all(&supervisor, cases, jobs, &display))?;
        supervisor.look_at_health(&run.plan.cases)
    });
    drop(display);
    let report = gate::judge(&run_dir)?;
    let written = report.write(run_dir.path());
    let page = written.is_ok().then(|| run_dir.path().join("report.html"));
    say(&format!("\n{}", report.terminal_summary().trim_end()));
    let folder = run_dir.path().display();
    let cut_short = match (ran, written) {
        (Err(error), _) => Some(format!("error: {error}")),
        (_, Err(error)) => Some(format!(
            "error: {error}; `doca-hil report {folder}` tries again"
        )),
        _ if interrupt::requested() => Some(format!(
            "interrupted; `doca-hil run --resume --out {folder}` finishes the run"
        )),
        _ => None,
    };
    say(&format!("Reports: {folder}"));
    page.inspect(|page| say(&format!("Page: {}", page.display())));
    let mut code = report.exit_code();
    if let Some(message) = cut_short {
        complain(&message);
        code = if code == 0 { INCOMPLETE } else { code };
    }
    Ok(code.into())
}

/// How often each case is to run. It is stored, so that it holds for `--resume` too.
pub fn repeats(run_dir: &RunDir, given: Option<NonZeroU16>) -> anyhow::Result<usize> {
    let file = Supervisor::files_in(run_dir.path()).join("repeat");
    if let Some(times) = given {
        fs_err::write(&file, times.to_string())?;
    }
    let stored = fs_err::read_to_string(file)
        .ok()
        .and_then(|it| it.parse::<NonZeroU16>().ok());
    Ok(stored.map_or(1, |times| times.get().into()))
}

/// The cases of each round that are still to run. One round ends before the next begins.
fn pending_rounds(run: &Run, repeats: usize) -> Vec<Vec<PlannedCase>> {
    let finished = Vec::from_iter(run.plan.cases.iter().map(|it| run.times_finished(&it.key)));
    let pending_in = |round| {
        let cases = run.plan.cases.iter().zip(&finished);
        Vec::from_iter(
            cases
                .filter(|(_, times)| **times <= round)
                .map(|(case, _)| case.clone()),
        )
    };
    (0..repeats).map(pending_in).collect()
}

/// Most cases wait on a library or a receiver, so a small machine can take more than its cores.
fn default_jobs() -> NonZeroUsize {
    const LEAST: NonZeroUsize = NonZeroUsize::new(4).unwrap();
    std::thread::available_parallelism().map_or(LEAST, |cores| cores.max(LEAST))
}

fn heading(plan: &Plan, cases: usize) -> String {
    let version = plan
        .environment
        .doca_version
        .as_deref()
        .unwrap_or("of unknown version");
    let simulated = if plan.simulated { "simulated " } else { "" };
    format!(
        "Running {cases} of the {} profile's cases on {simulated}DOCA {}, seed {}",
        plan.profile,
        printable(version),
        plan.seed
    )
}

/// Looks at the target afresh: the one that the flags name, or else the one that the run had.
fn resume(out: &Path, given: &PlanArgs) -> anyhow::Result<(RunDir, Supervisor)> {
    let run_dir = RunDir::open(out)?;
    let plan = run_dir.read_plan()?;
    let mut args = StoredArgs::try_parse_from(&plan.target_args)?.plan;
    if given.target.is_given() {
        args.target = given.target.clone();
    }
    args.rig = given.rig.clone().or(args.rig);
    given.policy().load()?;
    let now = args.prepare(plan.run_id.clone())?.plan;
    let supervisor = Supervisor::join(run_dir.clone())?;
    if let Some(flag) = given.first_change_to(&plan, &supervisor.setup().options) {
        bail!(
            "cannot resume the run in {}: {flag} is not as the run had it; leave it out, or start a new run in another folder",
            out.display()
        );
    }
    let moved = supervisor
        .setup()
        .options
        .target
        .simulated_cards
        .parent()
        .is_some_and(|dir| !dir.exists());
    let change = runner::target_change(&plan.environment, &now.environment);
    if let Some(what) = change.or(moved.then_some("the place of its folder")) {
        bail!(
            "cannot resume the run in {}: {what} has changed; start a new run in another folder",
            out.display()
        );
    }
    Ok((run_dir, supervisor))
}
