//! `doca-hil waive`.

use std::path::PathBuf;
use std::process::ExitCode;

use chrono::NaiveDate;
use doca_hil_reports::{VersionRange, WaiverRequest};

use super::report::judge;
use crate::progress::{complain, show};

#[derive(clap::Args)]
pub struct Args {
    /// The folder that the run wrote
    #[arg(value_name = "RUN_DIR")]
    run: PathBuf,
    /// The cause's number in the run's report
    cause: usize,
    /// The ticket that tracks it
    #[arg(long)]
    ticket: String,
    /// The last day on which the waiver holds, in UTC
    #[arg(long, value_name = "YYYY-MM-DD")]
    until: NaiveDate,
    /// Why it can be lived with [default: the cause's title]
    #[arg(long)]
    reason: Option<String>,
    /// The DOCA versions that it covers, such as ">=3.6, <3.7" [default: the build that the run tested]
    #[arg(long, value_name = "RANGE", value_parser = |text: &str| VersionRange::try_from(text.to_owned()))]
    versions: Option<VersionRange>,
    /// The file to add it to, which is made if need be
    #[arg(
        long,
        visible_alias = "out",
        value_name = "FILE",
        default_value = "waivers.toml"
    )]
    waivers: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut request = WaiverRequest::new(args.ticket, args.until);
    (request.reason, request.versions) = (args.reason, args.versions);
    let entry = judge(&[args.run], None)?.waive(args.cause, &request, &args.waivers)?;
    // What is printed is a waiver file by itself.
    show(&format!("format = 1\n\n{entry}"))?;
    let file = args.waivers.display();
    complain(&format!(
        "The waiver is in {file}; give that to `run` or `report` with --waivers."
    ));
    Ok(ExitCode::SUCCESS)
}
