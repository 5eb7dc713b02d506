//! `doca-hil rack`.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use doca_hil_harness::runner::interrupt;
use doca_hil_reports::{FORMAT, PolicyFiles};

use crate::launch::{new_run_id, read_rig, scratch_dir};
use crate::progress::{complain, say, show};
use crate::rack::ansible::{self, Play};
use crate::rack::arguments::RunArgs;
use crate::rack::folder::{Rack, Settings};
use crate::rack::session::Session;
use crate::rack::{Purpose, bundles, machine, outcome, steps};
use crate::target::TargetArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run the cases on every machine, and write one report
    Run {
        #[command(flatten)]
        machines: Machines,
        /// Where the records and the reports go [default: a new folder in doca-hil-runs/]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Run only what the run in --out still lacks
        #[arg(long, requires = "out")]
        resume: bool,
        /// Print no progress, but only the summary
        #[arg(long, short)]
        quiet: bool,
        #[command(flatten)]
        options: Options,
    },
    /// List all that would stand in a run's way on each machine, and change nothing
    Doctor {
        #[command(flatten)]
        machines: Machines,
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        target: TargetArgs,
    },
    /// Write a rig for each machine that has none
    Init {
        #[command(flatten)]
        machines: Machines,
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        target: TargetArgs,
    },
    /// Write the Ansible role doca_hil, for a playbook of your own
    Role {
        /// The folder of your roles
        #[arg(default_value = "roles")]
        dir: PathBuf,
    },
    // The role calls the rest.
    #[command(hide = true)]
    Open {
        #[arg(long)]
        out: PathBuf,
        #[arg(long)]
        resume: bool,
        #[command(flatten)]
        options: Options,
    },
    #[command(hide = true)]
    Step(steps::Args),
    #[command(hide = true)]
    On(machine::Args),
    #[command(hide = true)]
    Apart { parent: u32, words: Vec<OsString> },
}

#[derive(clap::Args)]
struct Machines {
    /// An Ansible inventory; may be repeated
    #[arg(long, short, value_name = "FILE", required = true)]
    inventory: Vec<PathBuf>,
    /// Only these machines or groups, as Ansible takes them; a run that is in --out already is resumed
    #[arg(long, short, value_name = "PATTERN")]
    limit: Option<String>,
}

#[derive(clap::Args)]
struct Files {
    /// The folder with a rig NAME.toml for each machine [default: rigs/ beside the inventory]
    #[arg(long, value_name = "DIR")]
    rigs: Option<PathBuf>,
    /// The folder of the release's bundles [default: this program, for machines of its own architecture]
    #[arg(long, value_name = "DIR")]
    bundles: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Options {
    #[command(flatten)]
    files: Files,
    /// Exit with 3 unless the rack meets the rigs' acceptance policy; this is the gate for a release
    #[arg(long)]
    require_acceptance: bool,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let answer = |text: String| show(&text).map(|()| 0);
    let code = match args.command {
        Command::Run {
            machines,
            out,
            resume,
            quiet,
            options,
        } => run_rack(&machines, out, resume, quiet, options)?,
        Command::Doctor {
            machines,
            mut files,
            target,
        } => {
            files.rigs = files
                .rigs
                .or(Some(machines.usual_rigs()).filter(|it| it.is_dir()));
            machines.examine(
                files.settings(Purpose::Doctor, target.to_flags())?,
                |rack, session| Ok(outcome::doctor(rack, session)),
            )?
        }
        Command::Init {
            machines,
            mut files,
            target,
        } => {
            let dir = files.rigs.take().unwrap_or(machines.usual_rigs());
            machines.examine(
                files.settings(Purpose::Init, target.to_flags())?,
                |rack, session| outcome::rigs(rack, session, &dir),
            )?
        }
        Command::Role { dir } => {
            let role = dir.join(ansible::ROLE);
            ensure!(
                !role.exists(),
                "{} is in the way; remove it, or name another folder",
                role.display()
            );
            ansible::write_role(&dir)?;
            answer(format!(
                "Wrote {}. It works with this version of doca-hil.\n",
                role.display()
            ))?
        }
        Command::Open {
            out,
            resume,
            options,
        } => {
            let settings = options.settings()?;
            let rack = if resume && Rack::is_at(&out) {
                Rack::resume(&out, settings)
            } else {
                Rack::create(&out, settings)
            }?;
            rack.save()?;
            answer(Session::begin(&rack)?.dir.display().to_string())?
        }
        Command::Step(args) => answer(steps::take(args)?)?,
        Command::On(args) => answer(machine::take(args)? + "\n")?,
        Command::Apart { parent, words } => match ansible::become_apart(parent, &words)? {},
    };
    Ok(code.into())
}

fn run_rack(
    machines: &Machines,
    out: Option<PathBuf>,
    resume: bool,
    is_quiet: bool,
    options: Options,
) -> anyhow::Result<u8> {
    machines.check()?;
    let mut settings = options.settings()?;
    let out = out.unwrap_or(Path::new("doca-hil-runs").join(format!("rack-{}", settings.id)));
    let is_resumed = resume || (machines.limit.is_some() && Rack::is_at(&out));
    let rack = if is_resumed {
        Rack::resume(&out, settings)?
    } else {
        settings.rigs = settings.rigs.or(std::path::absolute(machines.usual_rigs())
            .ok()
            .filter(|it| it.is_dir()));
        Rack::create(&out, settings)?
    };
    let claim = File::open(&rack.dir)?;
    ensure!(
        claim.try_lock().is_ok(),
        "the run in {} is still going; wait for it to end",
        out.display()
    );
    rack.save()?;
    let session = Session::begin(&rack)?;
    let played = machines.play(is_quiet).run(&rack, &session);
    session.end()?;
    if played.is_err() && !is_resumed && Rack::open(&out)?.settings.machines.is_empty() {
        // It was empty before, and nothing has run.
        fs_err::remove_dir_all(&rack.dir)?;
    }
    played?;

    let rack = Rack::open(&out)?;
    let (summary, code) = outcome::report(&rack)?;
    say(&format!("\n{}", summary.trim_end()));
    if interrupt::requested() || !rack.machines().all(|it| it.is_finished()) {
        complain(&format!(
            "not every machine has finished; add `--resume --out {}` to run what is missing",
            out.display()
        ));
    }
    Ok(code)
}

impl Machines {
    fn check(&self) -> anyhow::Result<()> {
        for path in &self.inventory {
            let is_a_list = path.to_string_lossy().contains(',');
            ensure!(
                is_a_list || path.exists(),
                "there is no inventory {}; check the path",
                path.display()
            );
        }
        ansible::find().map(drop)
    }

    fn usual_rigs(&self) -> PathBuf {
        let beside = self.inventory.first().and_then(|it| it.parent());
        beside.unwrap_or(Path::new("")).join("rigs")
    }

    fn play(&self, is_quiet: bool) -> Play<'_> {
        Play {
            inventories: &self.inventory,
            limit: self.limit.as_deref(),
            is_quiet,
        }
    }

    /// Runs no case, and keeps nothing on the controller either.
    fn examine(
        &self,
        settings: Settings,
        tell: impl FnOnce(&Rack, &Session) -> anyhow::Result<u8>,
    ) -> anyhow::Result<u8> {
        self.check()?;
        let scratch = scratch_dir()?;
        let rack = Rack::create(scratch.path(), settings)?;
        let session = Session::begin(&rack)?;
        self.play(false).run(&rack, &session)?;
        tell(&session.rack()?, &session)
    }
}

fn absolute(path: Option<PathBuf>) -> std::io::Result<Option<PathBuf>> {
    path.map(std::path::absolute).transpose()
}

impl Files {
    fn settings(self, purpose: Purpose, arguments: Vec<String>) -> anyhow::Result<Settings> {
        self.bundles.as_deref().map(bundles::listed).transpose()?;
        if let Some(dir) = &self.rigs {
            ensure!(
                dir.is_dir(),
                "there is no folder {}; `doca-hil rack init` writes the rigs",
                dir.display()
            );
        }
        Ok(Settings {
            format: FORMAT,
            id: new_run_id(),
            purpose,
            arguments,
            rigs: absolute(self.rigs)?,
            bundles: absolute(self.bundles)?,
            policy: PolicyFiles::default(),
            require_acceptance: false,
            machines: Default::default(),
        })
    }
}

impl Options {
    /// Checks all that can be checked before a machine is asked.
    fn settings(self) -> anyhow::Result<Settings> {
        let plan = &self.run.plan;
        read_rig(plan.rig.as_deref())?;
        let policy = plan.policy();
        policy.load()?;
        Ok(Settings {
            policy: PolicyFiles {
                waivers: absolute(policy.waivers)?,
                baseline: absolute(policy.baseline)?,
            },
            require_acceptance: self.require_acceptance,
            ..self.files.settings(Purpose::Run, self.run.to_words())?
        })
    }
}
