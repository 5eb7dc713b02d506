//! `doca-hil check`. All that it says goes to standard error, since the output is the program's.

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use doca_hil_harness::check::Check;
use doca_hil_harness::runner::{self, Invocation, Options, Platform, Setup, interrupt};
use doca_hil_reports::{PolicyFiles, RunDir, printable};

use crate::gate;
use crate::launch::{new_run_id, read_rig, scratch_dir};
use crate::progress::complain;
use crate::target::{TargetArgs, absolute_text};

#[derive(clap::Args)]
pub struct Args {
    /// Also fail on rules that only NVIDIA's workflow guides state
    #[arg(long)]
    strict: bool,
    /// Where the record and the reports go [default: a new folder in doca-hil-runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// End the program after this long, as Ctrl-C would
    #[arg(long = "for", value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Send the program's telemetry to receivers and folders of ours, in place of its own
    #[arg(long)]
    redirect: bool,
    /// Also write data files, into the run's folder, if the program does not
    #[arg(long)]
    add_files: bool,
    /// The lab's receivers (`doca-hil init` writes one)
    #[arg(long, value_name = "FILE")]
    rig: Option<PathBuf>,
    /// Use the real receivers in containers, whatever the rig says
    #[arg(long)]
    containers: bool,
    /// How long a record may take to reach its receiver [default: 15]
    #[arg(long, value_name = "SECONDS")]
    delivery_timeout: Option<NonZeroU32>,
    /// Known findings that do not fail the check
    #[arg(long, value_name = "FILE")]
    waivers: Option<PathBuf>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    target: TargetArgs,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let time = text
        .parse()
        .ok()
        .and_then(|it| Duration::try_from_secs_f64(it).ok());
    time.filter(|it| !it.is_zero())
        .ok_or("give a number of seconds above 0".into())
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut check = Check::default();
    check.command.clone_from(&args.command);
    (check.time_limit, check.strict) = (args.time_limit, args.strict);
    (check.redirects, check.adds_files) = (args.redirect, args.add_files);
    check.ensure_watchable()?;
    let policy = PolicyFiles {
        waivers: args.waivers.clone(),
        baseline: None,
    };
    policy.load()?;

    let (rig_file, _) = read_rig(args.rig.as_deref())?;
    let mut rig = rig_file
        .as_ref()
        .map(|file| file.rig.clone())
        .unwrap_or_default();
    rig.deadlines.delivery_seconds = args.delivery_timeout.or(rig.deadlines.delivery_seconds);
    if args.containers {
        rig.receivers.use_containers();
    }
    let scratch = scratch_dir()?;
    let options = Options::new(args.target.locate_libraries(scratch.path())?, rig)?;
    let platform = Platform::identify(&options, scratch.path())?;
    args.target.check_against(&platform)?;
    let setup = Setup {
        run_id: new_run_id(),
        options,
        platform,
    };

    let mut invocation = Invocation::default();
    invocation.arguments = args.again();
    invocation.revision = crate::REVISION.into();
    invocation.rig_sha256 = rig_file.map(|file| file.sha256());
    let out = args
        .out
        .unwrap_or_else(|| Path::new("doca-hil-runs").join(&setup.run_id));
    let run_dir = RunDir::create(&out)?;
    run_dir.keep_policy(&policy)?;
    interrupt::listen()?;
    let say = |text: &str| complain(&format!("doca-hil: {}", printable(text)));
    runner::check_program(&check, &setup, invocation, &run_dir, &say)?;

    let report = gate::judge(&run_dir)?;
    complain(&format!("\n{}", report.terminal_summary().trim_end()));
    report.write(&out)?;
    complain(&format!("Page: {}", out.join("report.html").display()));
    Ok(report.exit_code().into())
}

impl Args {
    /// The arguments that repeat this check.
    fn again(&self) -> Vec<String> {
        let mut words = self.target.to_flags();
        for (flag, is_given) in [
            ("--strict", self.strict),
            ("--redirect", self.redirect),
            ("--add-files", self.add_files),
            ("--containers", self.containers),
        ] {
            words.extend(is_given.then(|| flag.into()));
        }
        for (flag, value) in [
            (
                "--for",
                self.time_limit.map(|it| it.as_secs_f64().to_string()),
            ),
            ("--rig", self.rig.as_deref().map(absolute_text)),
            (
                "--delivery-timeout",
                self.delivery_timeout.map(|it| it.to_string()),
            ),
        ] {
            words.extend(value.into_iter().flat_map(|value| [flag.into(), value]));
        }
        words.push("--".into());
        words.extend(
            self.command
                .iter()
                .map(|word| word.to_string_lossy().into_owned()),
        );
        words
    }
}
