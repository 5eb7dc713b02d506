//! `doca-hil bundle`.

use std::path::PathBuf;
use std::process::ExitCode;

use doca_hil_reports::{Bundle, Redaction, printable};

use super::report::{judge, show};

#[derive(clap::Args)]
pub struct Args {
    /// The folder that the run wrote
    #[arg(value_name = "RUN_DIR")]
    run: PathBuf,
    /// The case's id, `ID@DEVICE`, or a part of it that only one case has
    case: String,
    /// The archive to write [default: the case's name with .tar.gz, in the current folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace this word too, such as a peer's name or a user's; may be repeated
    #[arg(long, value_name = "WORD", conflicts_with = "no_redact")]
    redact: Vec<String>,
    /// Keep host names, addresses and serials
    #[arg(long)]
    no_redact: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let redaction = if args.no_redact {
        Redaction::Keep
    } else {
        Redaction::Replace { also: args.redact }
    };
    let report = judge(&[args.run], None)?;
    let bundle = Bundle::new(&report, &args.case, &redaction)?;
    let out = args.out.unwrap_or_else(|| file_name(&bundle.case));
    bundle.write(&out)?;

    let simulated = if report.simulated { " (simulated)" } else { "" };
    let mut lines = vec![format!(
        "Packed {}{simulated} into {}",
        bundle.case,
        out.display()
    )];
    lines.extend(bundle.files.iter().map(|(name, _)| format!("  {name}")));
    lines.extend(bundle.left_out.iter().map(|why| format!("Left out {why}")));
    lines.extend(
        report
            .warnings
            .iter()
            .map(|warning| format!("Warning: {warning}")),
    );
    let names = if args.no_redact { "kept" } else { "replaced" };
    lines.push(format!("Host names, addresses and serials are {names}. Nothing was uploaded; look through it before you send it."));
    for line in lines {
        show(&format!("{}\n", printable(&line)))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn file_name(case: &str) -> PathBuf {
    let words = case
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    format!("{}.tar.gz", Vec::from_iter(words).join("-")).into()
}
