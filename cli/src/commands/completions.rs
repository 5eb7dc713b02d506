//! `doca-hil completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::progress::say;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut crate::Cli::command(),
        "doca-hil",
        &mut script,
    );
    say(String::from_utf8(script)?.trim_end());
    Ok(ExitCode::SUCCESS)
}
