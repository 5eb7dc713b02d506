//! `doca-hil history`.

use std::path::PathBuf;
use std::process::ExitCode;

use doca_hil_reports::{History, printable};

use crate::progress::{complain, show};

#[derive(clap::Args)]
pub struct Args {
    /// The folders of runs or of merged reports, in any order
    #[arg(value_name = "RUN_DIR", required = true)]
    runs: Vec<PathBuf>,
    /// Print the history as JSON
    #[arg(long)]
    json: bool,
    /// Write history.html and history.json into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let history = History::read(&args.runs)?;
    let page = args.out.map(|dir| history.write(&dir)).transpose()?;
    if args.json {
        history
            .warnings
            .iter()
            .for_each(|it| complain(&format!("Warning: {}", printable(it))));
        let mut json = Vec::new();
        history.write_json(&mut json)?;
        show(&String::from_utf8(json)?)?;
    } else {
        let page = page.map_or("Add --out DIR for a page with plots.".into(), |it| {
            format!("Page: {}", it.display())
        });
        show(&format!("{}{page}\n", history.terminal_summary()))?;
    }
    Ok(ExitCode::SUCCESS)
}
