//! From flags to a planned run. Nothing is written to the run's folder until the input is good.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};

use anyhow::Context;
use chrono::Utc;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use doca_hil_harness::Catalogue;
use doca_hil_harness::rig::{Rig, RigFile};
use doca_hil_harness::runner::{self, Options, Platform, Selection, Setup, Supervisor};
use doca_hil_reports::{FORMAT, Plan, PolicyFiles, Profile, RunDir};

use crate::target::{TargetArgs, absolute_text};

/// The flags that shape a plan, under either runner.
#[derive(Clone, Debug, clap::Args)]
pub struct PlanArgs {
    /// Only cases whose id contains one of these; ID@PCI picks one port
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// The lab's cards, peers and receivers (`doca-hil init` writes one)
    #[arg(long, value_name = "FILE")]
    pub rig: Option<PathBuf>,
    /// How much to run
    #[arg(long, default_value = "full", value_parser = profiles())]
    pub profile: Profile,
    /// Repeat the generated values of an earlier run [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A call that takes this long has hung [default: 60]
    #[arg(long, value_name = "SECONDS")]
    case_timeout: Option<NonZeroU32>,
    /// How long a record may take to reach its receiver [default: 15]
    #[arg(long, value_name = "SECONDS")]
    delivery_timeout: Option<NonZeroU32>,
    /// How many records a multi-event smoke publishes [default: 100]
    #[arg(long, value_name = "N")]
    events: Option<NonZeroU16>,
    /// The length of each soak in the qualification profile [default: 600]
    #[arg(long, value_name = "SECONDS")]
    soak: Option<NonZeroU32>,
    /// Use the real receivers in containers, whatever the rig says
    #[arg(long)]
    containers: bool,
    /// Also fail on clauses that only NVIDIA's workflow guides state
    #[arg(long)]
    strict: bool,
    /// Let cases change the state of cards that the rig marks as reserved
    #[arg(long)]
    allow_destructive: bool,
    /// Known failures that do not fail the run
    #[arg(long, value_name = "FILE")]
    waivers: Option<PathBuf>,
    /// Compare with this snapshot, or with the fitting one in this folder
    #[arg(long, value_name = "PATH")]
    baseline: Option<PathBuf>,
    /// Keep the call trace and logs of passing cases too
    #[arg(long)]
    pub keep_evidence: bool,
    #[command(flatten)]
    pub target: TargetArgs,
}

fn profiles() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::ALL.map(Profile::name)).map(|name| {
        let mut profiles = Profile::ALL.into_iter();
        profiles.find(|it| it.name() == name).unwrap_or_default()
    })
}

/// A run that is ready to begin.
pub struct Launch {
    pub plan: Plan,
    pub setup: Setup,
    args: PlanArgs,
}

impl PlanArgs {
    pub fn selection(&self) -> Selection {
        Selection {
            filters: self.filters.clone(),
            profile: self.profile,
        }
    }

    fn policy(&self) -> PolicyFiles {
        PolicyFiles {
            waivers: self.waivers.clone(),
            baseline: self.baseline.clone(),
        }
    }

    /// Checks every input, asks the target what it is, and plans. No device is opened.
    pub fn prepare(&self, run_id: String) -> anyhow::Result<Launch> {
        let catalogue = Catalogue::collect();
        self.selection().pick(&catalogue)?;
        self.policy().load()?;
        let rig_file = self.rig.as_deref().map(RigFile::read).transpose()?;
        rig_file
            .iter()
            .try_for_each(|file| file.check_exclusions(&catalogue))?;

        let scratch = scratch_dir()?;
        let rig = rig_file.as_ref().map(|file| file.rig.clone());
        let rig = self.overriding(rig.unwrap_or_default());
        let options = Options {
            // Small enough to type, and exact in any reader of JSON.
            seed: self.seed.unwrap_or_else(|| fastrand::u32(..).into()),
            allow_destructive: self.allow_destructive,
            keep_evidence: self.keep_evidence,
            ..Options::new(self.target.locate(scratch.path())?, rig)?
        };
        let platform = Platform::identify(&options, scratch.path())?;
        self.target.check_against(&platform)?;
        rig_file
            .iter()
            .try_for_each(|file| file.check_cards(&platform))?;
        let setup = Setup {
            run_id,
            options,
            platform,
        };

        let (cases, untested) = runner::plan(&catalogue, &setup, &self.selection())?;
        let rig_sha256 = rig_file.as_ref().map(RigFile::sha256);
        let plan = Plan {
            format: FORMAT,
            run_id: setup.run_id.clone(),
            started: Utc::now(),
            simulated: setup.platform.is_simulated(),
            profile: self.profile,
            filters: self.filters.clone(),
            strict: self.strict,
            seed: setup.options.seed,
            target_args: self.rerun_flags(),
            environment: runner::describe_environment(&setup, crate::REVISION, rig_sha256),
            expected: setup.options.rig.expectations(),
            cases,
            untested,
        };
        let args = self.clone();
        Ok(Launch { plan, setup, args })
    }

    fn overriding(&self, mut rig: Rig) -> Rig {
        let deadlines = &mut rig.deadlines;
        deadlines.case_seconds = self.case_timeout.or(deadlines.case_seconds);
        deadlines.delivery_seconds = self.delivery_timeout.or(deadlines.delivery_seconds);
        rig.events = self.events.or(rig.events);
        rig.soak_seconds = self.soak.or(rig.soak_seconds);
        if self.containers {
            rig.receivers.use_containers();
        }
        rig
    }

    /// Each flag that can change what a case finds, but for the seed and the profile.
    fn rerun_flags(&self) -> Vec<String> {
        let mut flags = self.target.to_flags();
        let number = |number: Option<NonZeroU32>| number.map(|it| it.to_string());
        for (flag, value) in [
            ("--rig", self.rig.as_deref().map(absolute_text)),
            ("--case-timeout", number(self.case_timeout)),
            ("--delivery-timeout", number(self.delivery_timeout)),
            ("--events", number(self.events.map(Into::into))),
            ("--soak", number(self.soak)),
        ] {
            flags.extend(value.into_iter().flat_map(|value| [flag.to_owned(), value]));
        }
        for (flag, given) in [
            ("--containers", self.containers),
            ("--allow-destructive", self.allow_destructive),
        ] {
            flags.extend(given.then(|| flag.to_owned()));
        }
        flags
    }
}

impl Launch {
    /// Claims `out`, and stores all that the run's cases and a later `--resume` need.
    pub fn begin(&mut self, out: &Path) -> anyhow::Result<(RunDir, Supervisor)> {
        let run_dir = RunDir::create(out)?;
        // The target was first located in a scratch folder, which is gone.
        self.setup.options.target = self.args.target.locate(&Supervisor::files_in(out))?;
        let supervisor = Supervisor::begin(run_dir.clone(), &self.setup)?;
        run_dir.keep_policy(&self.args.policy())?;
        run_dir.write_plan(&self.plan)?;
        Ok((run_dir, supervisor))
    }
}

pub fn scratch_dir() -> anyhow::Result<tempfile::TempDir> {
    let dir = tempfile::tempdir();
    dir.context("cannot make a temporary folder; set TMPDIR to a writable one")
}

/// Sorts by time, and differs between runs that start together.
pub fn new_run_id() -> String {
    let time = Utc::now().format("%Y%m%d-%H%M%S");
    format!("{time}-{:06x}", fastrand::u32(..1 << 24))
}
