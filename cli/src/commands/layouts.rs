//! `doca-hil layouts`.

use std::path::PathBuf;
use std::process::ExitCode;

use doca_hil_ffi::{Install, Layouts};
use doca_hil_reports::printable;

use crate::progress::say;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write; name it as `layouts` in the other machine's rig
    #[arg(default_value = "layouts.json")]
    file: PathBuf,
    /// The DOCA whose headers to read [default: from pkg-config, else /opt/mellanox/doca]
    #[arg(long, value_name = "DIR")]
    doca_prefix: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let prefix = args.doca_prefix.as_deref();
    let install = prefix.map_or_else(Install::discover, Install::at)?;
    let layouts = Layouts::from_headers(&install)?;
    layouts.save(&args.file)?;
    let (version, file) = (printable(&layouts.version), args.file.display());
    say(&format!("Wrote the layouts of DOCA {version} to {file}"));
    Ok(ExitCode::SUCCESS)
}
