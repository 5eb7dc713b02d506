//! Stamps the binary with its revision, which each run records, and makes it quick to start.

use std::path::Path;
use std::process::Command;

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| text.trim().to_owned())
}

fn main() {
    let version = env!("CARGO_PKG_VERSION");
    let revision = match git(&["rev-parse", "--short=12", "HEAD"]) {
        Some(commit) => format!("{version} ({commit})"),
        None => version.into(),
    };
    println!("cargo::rustc-env=DOCA_HIL_REVISION={revision}");
    // Each case starts the binary anew, and relocating it took a fifth of an empty case's time.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    let moves_of_head = git(&["rev-parse", "--git-path", "logs/HEAD"]);
    if let Some(log) = moves_of_head.filter(|log| Path::new(log).exists()) {
        println!("cargo::rerun-if-changed={log}");
    }
}
