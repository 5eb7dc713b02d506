//! `doca-hil report`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use doca_hil_reports::{PolicyFiles, Report, RunDir};

#[derive(clap::Args)]
pub struct Args {
    /// The folders that the runs wrote
    #[arg(value_name = "RUN_DIR", required = true)]
    runs: Vec<PathBuf>,
    /// Where to write the reports [default: the run's own folder, if there is one run]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let out = match (&args.out, args.runs.as_slice()) {
        (Some(out), _) | (None, [out]) => out,
        _ => bail!("a merged report needs a folder of its own; name one with --out"),
    };
    let runs = args
        .runs
        .iter()
        .map(|dir| RunDir::open(dir)?.load())
        .collect::<Result<_, _>>()?;
    let report = Report::new(runs, &PolicyFiles::default().load()?)?;
    report.write(out)?;
    print!("{}", report.terminal_summary());
    Ok(report.exit_code().into())
}
