//! `case_overhead`: whole runs of empty cases, and of as many empty tests.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::{output, timed};
use crate::ratio::{Ratio, in_turns};
use crate::{Bench, cores};

const CASES: usize = 500;
const MANIFEST: &str = "[package]\nname = \"empty\"\nedition = \"2024\"\n[workspace]\n";

pub fn measure(bench: &Bench) -> Result<Ratio> {
    let (package, jobs) = (bench.scratch()?, cores().to_string());
    let file = |name: &str| package.path().join(name);
    let tests: String = (0..CASES)
        .map(|number| format!("#[test] fn empty_{number}() {{}}\n"))
        .collect();
    fs::create_dir(file("src"))?;
    fs::write(file("src/lib.rs"), tests)?;
    fs::write(file("Cargo.toml"), MANIFEST)?;
    let tool = |program: &str, arguments: &str| {
        let mut command = Command::new(program);
        command
            .args(arguments.split(' '))
            .current_dir(package.path());
        command.env("CARGO_TARGET_DIR", file("target"));
        command
    };
    // With these two files, nextest's time holds nothing of cargo's.
    let listing = "nextest list --release --list-type binaries-only --message-format json";
    fs::write(file("binaries.json"), output(&mut tool("cargo", listing))?)?;
    fs::write(
        file("cargo.json"),
        output(&mut tool("cargo", "metadata --format-version 1"))?,
    )?;

    let each = |seconds: f64| seconds * 1e3 / CASES as f64;
    let ours = || {
        let scratch = bench.scratch()?;
        let mut run = bench.run("bench::empty_", &scratch.path().join("run"))?;
        let (said, seconds) = timed(run.args(["--jobs", &jobs]))?;
        ensure!(
            said.contains(&format!("Running {CASES} ")),
            "not {CASES} cases:\n{said}"
        );
        Ok(each(seconds))
    };
    let peer = || {
        let run = "nextest run --binaries-metadata binaries.json --cargo-metadata cargo.json";
        let (_, seconds) = timed(tool("cargo-nextest", run).args(["--test-threads", &jobs]))?;
        Ok(each(seconds))
    };
    let pairs = in_turns(bench.rounds, ours, peer)?;
    Ok(
        Ratio::new(["doca-hil run", "nextest"], "ms per case", &pairs).noting(format_args!(
            "{CASES} cases, {jobs} jobs; our time includes planning and all reports"
        )),
    )
}
