//! `doca-hil survey`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use doca_hil_harness::runner::{self, interrupt};
use doca_hil_harness::{Catalogue, Profile, Standing};
use doca_hil_reports::{Bundle, Policy, Redaction, Report};

use crate::launch::{PlanArgs, new_run_id, scratch_dir};
use crate::progress::{Display, say};

#[derive(clap::Args)]
pub struct Args {
    /// The archive to write, which must not exist yet
    #[arg(long, value_name = "FILE", default_value = "doca-hil-survey.tar.gz")]
    out: PathBuf,
    /// Replace this word too, such as a peer's name or a user's; may be repeated
    #[arg(long, value_name = "WORD")]
    redact: Vec<String>,
    #[command(flatten)]
    plan: PlanArgs,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    let out = args.out.display();
    ensure!(
        args.out.symlink_metadata().is_err(),
        "{out} exists; name another file with --out"
    );
    args.plan.keep_evidence = true;
    let mut launch = args.plan.prepare(new_run_id())?;
    // The open questions, and the smoke cases for their sample of each format.
    let catalogue = Catalogue::collect();
    launch.plan.cases.retain(|planned| {
        let is_smoke = catalogue
            .get(&planned.key.id)
            .is_some_and(|case| case.profile == Profile::Smoke);
        is_smoke || planned.clause.standing == Standing::Unspecified
    });
    let scratch = scratch_dir()?;
    let (run_dir, supervisor) = launch.begin(&scratch.path().join("run"))?;
    interrupt::listen()?;
    let cases = &launch.plan.cases;
    // One at a time, so that no answer depends on a neighbour.
    runner::run_all(
        &supervisor,
        cases,
        NonZeroUsize::MIN,
        &Display::new(cases.len(), false),
    )?;

    let report = Report::new(vec![run_dir.load()?], &Policy::default())?;
    let mut files = Vec::new();
    if let Some(layouts) = launch.setup.options.layouts.first() {
        let file = scratch.path().join("layouts.json");
        layouts.save(&file)?;
        files.push(("layouts.json".into(), fs_err::read(file)?));
    } else {
        say("The archive has no struct layouts: that needs DOCA's headers and a C compiler.");
    }
    let also = [args.redact, launch.setup.other_machines()].concat();
    Bundle::survey(&report, files, &Redaction::Replace { also }).write(&args.out)?;
    let simulated = if report.simulated { " (simulated)" } else { "" };
    say(&format!(
        "Wrote {} answers{simulated} to {out}. Host names, addresses and serials are replaced.\n\
         Nothing was uploaded; look through it before you send it.",
        cases.len()
    ));
    Ok(if interrupt::requested() { 3 } else { 0 }.into())
}
