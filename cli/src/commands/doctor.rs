//! `doca-hil doctor`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use doca_hil_ffi::LoadError;
use doca_hil_harness::doctor::{self, Check, Level, Patient};
use doca_hil_harness::rig::Rig;
use doca_hil_harness::runner::{Options, Platform, Setup};
use doca_hil_reports::printable;

use crate::launch::{read_rig, scratch_dir};
use crate::progress::say;
use crate::target::TargetArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The lab's cards, peers and receivers (`doca-hil init` writes one)
    #[arg(long, value_name = "FILE")]
    rig: Option<PathBuf>,
    /// The folder that runs will write to
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// Check for the real receivers in containers, whatever the rig says
    #[arg(long)]
    containers: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (rig_file, _) = read_rig(args.rig.as_deref())?;
    let mut rig = rig_file
        .as_ref()
        .map(|file| file.rig.clone())
        .unwrap_or_default();
    if args.containers {
        rig.receivers.use_containers();
    }
    let scratch = scratch_dir()?;
    let setup = args.load(&rig, scratch.path())?;
    let checks = doctor::examine(&Patient {
        setup: setup.as_ref().map_err(String::clone),
        rig: &rig,
        rig_file: rig_file.as_ref(),
        out: &args.out,
        scratch: scratch.path(),
    });

    let problems = checks
        .iter()
        .filter(|check| check.level == Level::Problem)
        .count();
    if args.json {
        let simulated = setup.is_ok_and(|setup| setup.platform.is_simulated());
        let report = serde_json::json!({ "format": 1, "simulated": simulated, "problems": problems, "checks": checks });
        say(&serde_json::to_string_pretty(&report)?);
    } else {
        checks.iter().for_each(print);
        say(&match problems {
            0 => "Nothing found that would block a run.".to_owned(),
            _ => format!("Problems that would block a run: {problems}"),
        });
    }
    Ok(ExitCode::from(u8::from(problems > 0)))
}

impl Args {
    /// A DOCA that is absent or does not load is a finding. Only wrong input is an error.
    fn load(&self, rig: &Rig, scratch: &Path) -> anyhow::Result<Result<Setup, String>> {
        let target = match self.target.locate(scratch) {
            Err(error) if error.is::<LoadError>() => return Ok(Err(error.to_string())),
            located => located?,
        };
        let options = Options::new(target, rig.clone())?;
        let platform = match Platform::identify(&options, scratch) {
            Ok(platform) => platform,
            Err(error) => return Ok(Err(error.to_string())),
        };
        self.target.check_against(&platform)?;
        Ok(Ok(Setup {
            run_id: String::new(),
            options,
            platform,
        }))
    }
}

fn print(check: &Check) {
    let level = match check.level {
        Level::Ok => "ok",
        Level::Advice => "advice",
        Level::Problem => "PROBLEM",
    };
    let message: Vec<_> = check
        .message
        .lines()
        .map(|line| printable(line.trim()))
        .collect();
    say(&format!(
        "{level:<8}{:<11}{}",
        check.topic,
        message.join(" ")
    ));
    if let Some(remedy) = &check.remedy {
        say(&format!("{:19}-> {}", "", printable(remedy)));
    }
}
