//! The released commit, from git history. `cold_build` and `first_test` time a newcomer's commands in it and in this tree.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::Bench;
use crate::process::{output, timed};
use crate::ratio::Ratio;

const COMMIT: &str = "6056fbb4bf6844f3d34d8d7a86c6db125a87fa3c";
const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// Each prints a tree as a tar archive.
const RELEASED: &str = "git archive $COMMIT";
const TODAY: &str = "git ls-files -z --cached --others --exclude-standard | tar --create --null --ignore-failed-read --files-from -";

/// A command in a tree that builds into its own `target`, as a newcomer's does.
fn shell(tree: &Path, line: &str) -> Command {
    let mut command = Command::new("bash");
    command
        .args(["-o", "pipefail", "-c", line])
        .current_dir(tree);
    command.env_remove("CARGO_TARGET_DIR").env_remove("CI");
    command
}

fn unpack(archive: &str, into: &Path) -> Result<()> {
    fs::create_dir_all(into)?;
    let mut unpack = shell(
        Path::new(CHECKOUT),
        &format!("{archive} | tar --extract --directory \"$INTO\""),
    );
    output(unpack.env("COMMIT", COMMIT).env("INTO", into))
        .context("a shallow clone needs `git fetch --unshallow`")?;
    output(&mut shell(into, "cargo fetch --locked")).map(drop)
}

/// It is built once, beside this program.
pub fn program() -> Result<PathBuf> {
    let tree = std::env::current_exe()?.with_file_name("released");
    let program = tree.join("target/release/doca-hil");
    if !program.exists() {
        unpack(RELEASED, &tree)?;
        output(&mut shell(&tree, "cargo build --locked --release"))?;
    }
    Ok(program)
}

/// One round, with nothing built or cached. The crates are downloaded beforehand.
fn from_cold(bench: &Bench, line: impl Fn(&Path) -> Result<String>) -> Result<Ratio> {
    let seconds = |archive| {
        // Outside the checkout, or git would take the copy for a part of it.
        let scratch = tempfile::tempdir()?;
        let tree = scratch.path().join("tree");
        unpack(archive, &tree)?;
        let (mut command, cache) = (shell(&tree, &line(&tree)?), bench.scratch()?);
        anyhow::Ok(timed(command.env("XDG_CACHE_HOME", cache.path()))?.1)
    };
    let pair = (seconds(TODAY)?, seconds(RELEASED)?);
    Ok(Ratio::new(["ours", "released"], "s", &[pair]))
}

pub fn measure_first_command(bench: &Bench) -> Result<Ratio> {
    from_cold(bench, |tree| {
        let readme = fs::read_to_string(tree.join("README.md"))?;
        let first = readme.lines().skip_while(|line| *line != "```sh").nth(1);
        Ok(first.context("the README has no command")?.into())
    })
}

pub fn measure_first_test(bench: &Bench) -> Result<Ratio> {
    from_cold(bench, |_| {
        // `ci/images` makes them again from its cache.
        let images = ["otelcol", "nfdump", "prometheus"].map(|it| format!("doca-hil/{it}:local"));
        output(
            Command::new("docker")
                .args(["image", "rm", "--force"])
                .args(images),
        )?;
        Ok("ci/test".into())
    })
}
