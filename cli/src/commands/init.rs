//! `doca-hil init`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use doca_hil_harness::rig::Rig;
use doca_hil_harness::runner::{Options, Platform, Setup, rig_template};
use doca_hil_reports::printable;

use crate::launch::scratch_dir;
use crate::progress::{complain, say};
use crate::target::TargetArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, which must not exist yet; `-` prints it
    #[arg(default_value = "rig.toml")]
    file: PathBuf,
    #[command(flatten)]
    target: TargetArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let scratch = scratch_dir()?;
    let options = Options::new(args.target.locate(scratch.path())?, Rig::default())?;
    let platform = Platform::identify(&options, scratch.path())?;
    args.target.check_against(&platform)?;
    let setup = Setup {
        run_id: String::new(),
        options,
        platform,
    };
    let (text, warnings) = rig_template(&setup, scratch.path());
    for warning in warnings {
        complain(&format!("warning: {}", printable(&warning)));
    }
    if args.file == Path::new("-") {
        say(text.trim_end());
        return Ok(ExitCode::SUCCESS);
    }
    let file = args.file.display();
    File::create_new(&args.file)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {file}; name a new file in a writable folder"))?;
    let (cards, ports) = (setup.platform.cards().len(), setup.platform.ports.len());
    say(&format!(
        "Wrote {file} (cards: {cards}, ports: {ports}). Edit it, then run with --rig {file}"
    ));
    Ok(ExitCode::SUCCESS)
}
