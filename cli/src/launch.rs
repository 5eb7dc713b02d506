//! From flags to a planned run. Nothing is written to the run's folder until the input is good.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use chrono::Utc;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use doca_hil_harness::Catalogue;
use doca_hil_harness::rig::{Rig, RigFile};
use doca_hil_harness::runner::{self, Options, Platform, Selection, Setup, Supervisor};
use doca_hil_reports::{FORMAT, Plan, PolicyFiles, Profile, Record, Report, Run, RunDir, Terms};

use crate::rack::{HOST_VARIABLE, RUN_VARIABLE};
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
    /// How much to run [default: full]
    #[arg(long, value_parser = profiles())]
    profile: Option<Profile>,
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
    pub containers: bool,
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
    pub catalogue: Catalogue,
    pub rig_file: Option<RigFile>,
    terms: Terms,
    args: PlanArgs,
}

impl PlanArgs {
    pub fn selection(&self) -> Selection {
        Selection {
            filters: self.filters.clone(),
            profile: self.profile.unwrap_or_default(),
        }
    }

    pub fn policy(&self) -> PolicyFiles {
        PolicyFiles {
            waivers: self.waivers.clone(),
            baseline: self.baseline.clone(),
        }
    }

    /// Checks every input, asks the target what it is, and plans. No device is opened.
    pub fn prepare(&self, run_id: String) -> anyhow::Result<Launch> {
        let (rig_file, catalogue) = read_rig(self.rig.as_deref())?;
        self.selection().pick(&catalogue)?;
        self.policy().load()?;

        let scratch = scratch_dir()?;
        let rig = rig_file.as_ref().map(|file| file.rig.clone());
        let rig = self.overriding(rig.unwrap_or_default());
        let mut options = Options {
            // Small enough to type, and exact in any reader of JSON.
            seed: self.seed.unwrap_or_else(|| fastrand::u32(..).into()),
            allow_destructive: self.allow_destructive,
            keep_evidence: self.keep_evidence,
            ..Options::new(self.target.locate(scratch.path())?, rig)?
        };
        if let Some(file) = &rig_file {
            file.equip(&mut options.target);
        }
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
        let mut environment = runner::describe_environment(&setup, crate::REVISION, rig_sha256);
        environment.host = std::env::var(HOST_VARIABLE).unwrap_or(environment.host);
        let plan = Plan {
            format: FORMAT,
            run_id: setup.run_id.clone(),
            started: Utc::now(),
            simulated: setup.platform.is_simulated(),
            profile: self.selection().profile,
            filters: self.filters.clone(),
            strict: self.strict,
            seed: setup.options.seed,
            target_args: self.rerun_flags(),
            environment,
            expected: setup.options.rig.expectations(),
            cases,
            untested,
        };
        Ok(Launch {
            terms: runner::terms(&catalogue, &setup, rig_file.as_ref()),
            args: self.clone(),
            plan,
            setup,
            catalogue,
            rig_file,
        })
    }

    /// The first of these flags that asks for something else than a run that has begun does.
    pub fn first_change_to(&self, plan: &Plan, options: &Options) -> Option<&'static str> {
        fn differs<T: PartialEq>(given: Option<T>, had: T) -> bool {
            given.is_some_and(|given| given != had)
        }
        // No `..`, so that a new flag cannot be overlooked.
        let Self {
            filters,
            profile,
            seed,
            case_timeout,
            delivery_timeout,
            events,
            soak,
            containers,
            strict,
            allow_destructive,
            keep_evidence,
            rig: _,
            target: _,
            waivers: _,
            baseline: _,
        } = self;
        let seconds = |it: &Option<NonZeroU32>| it.map(|it| Duration::from_secs(it.get().into()));
        let had_containers = plan.target_args.iter().any(|it| it == "--containers");
        let changes = [
            (
                "the filter",
                !filters.is_empty() && *filters != plan.filters,
            ),
            ("--profile", differs(*profile, plan.profile)),
            ("--seed", differs(*seed, plan.seed)),
            (
                "--case-timeout",
                differs(seconds(case_timeout), options.case_timeout()),
            ),
            (
                "--delivery-timeout",
                differs(seconds(delivery_timeout), options.rig.deadlines.delivery()),
            ),
            (
                "--events",
                differs(events.map(|it| it.get().into()), options.events()),
            ),
            ("--soak", differs(seconds(soak), options.soak())),
            ("--containers", *containers && !had_containers),
            ("--strict", *strict && !plan.strict),
            (
                "--allow-destructive",
                *allow_destructive && !options.allow_destructive,
            ),
            ("--keep-evidence", *keep_evidence && !options.keep_evidence),
        ];
        changes
            .into_iter()
            .find_map(|(flag, changes)| changes.then_some(flag))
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

    /// The same plan again, without the waivers and the baseline.
    pub fn to_words(&self) -> Vec<String> {
        let mut words = self.rerun_flags();
        words.extend(self.profile.map(|it| format!("--profile={}", it.name())));
        words.extend(self.seed.map(|it| format!("--seed={it}")));
        words.extend(self.strict.then(|| "--strict".into()));
        words.extend(self.keep_evidence.then(|| "--keep-evidence".into()));
        [words, self.filters.clone()].concat()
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
        let supervisor = match &self.rig_file {
            Some(rig) => Supervisor::begin_on(run_dir.clone(), &self.setup, rig)?,
            None => Supervisor::begin(run_dir.clone(), &self.setup)?,
        };
        run_dir.write_terms(&self.terms)?;
        run_dir.keep_policy(&self.args.policy())?;
        run_dir.write_plan(&self.plan)?;
        Ok((run_dir, supervisor))
    }

    /// The best that the run could come to.
    pub fn forecast(&self) -> anyhow::Result<Report> {
        let run = Run::new("", self.plan.clone(), Vec::new());
        let record = Record::new(run, Some(self.terms.clone()));
        Ok(Report::forecast(record, &self.args.policy().load()?)?)
    }
}

/// The rig, if there is one, and the cases with its checks among them.
pub fn read_rig(path: Option<&Path>) -> anyhow::Result<(Option<RigFile>, Catalogue)> {
    let rig_file = path.map(RigFile::read).transpose()?;
    let catalogue = Catalogue::for_rig(rig_file.as_ref());
    if let Some(file) = &rig_file {
        file.check_exclusions(&catalogue)?;
    }
    Ok((rig_file, catalogue))
}

pub fn scratch_dir() -> anyhow::Result<tempfile::TempDir> {
    let dir = tempfile::tempdir();
    dir.context("cannot make a temporary folder; set TMPDIR to a writable one")
}

/// Sorts by time, and differs between runs that start together. A rack names its machines' runs itself.
pub fn new_run_id() -> String {
    let time = Utc::now().format("%Y%m%d-%H%M%S");
    std::env::var(RUN_VARIABLE)
        .unwrap_or_else(|_| format!("{time}-{:06x}", fastrand::u32(..1 << 24)))
}
