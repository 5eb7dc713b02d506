//! `publish_rate` and `file_scan_rate`: writing data files, and verifying them.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow, ensure};
use doca_hil_harness::exporter::DataFiles;

use crate::Bench;
use crate::process::{output, timed};
use crate::ratio::{Ratio, in_turns};
use crate::traffic::MARKER;

/// Few enough that each round gets the pages that the last one freed. Fresh ones cost far more.
const PUBLISHED: u64 = 300_000;
/// The machine's speed drifts, so a round is the median of many short tries that lie side by side.
const TRIES_IN_A_ROUND: u16 = 41;
const SCANNED: u64 = 4_000_000;
const BATCH: u64 = 100;

/// Runs the case that publishes into `root` or verifies it, and gives its seconds.
fn case(bench: &Bench, name: &str, root: &Path, records: u64) -> Result<f64> {
    let settings = [
        ("BENCH_ROOT", root.to_string_lossy().into_owned()),
        ("BENCH_MARKER", MARKER.to_string()),
        ("BENCH_RECORDS", records.to_string()),
        ("BENCH_BATCH", BATCH.to_string()),
    ];
    bench.figure(&format!("bench::{name}"), "time", &settings)
}

pub fn measure_publishing(bench: &Bench) -> Result<Ratio> {
    let verified_rate = |publish: &dyn Fn(&Path) -> Result<f64>| {
        let root = bench.scratch()?;
        let seconds = publish(root.path())?;
        case(bench, "scan", root.path(), PUBLISHED)?;
        Ok(PUBLISHED as f64 / seconds / 1e6)
    };
    let in_c = |root: &Path| {
        let mut command = Command::new(bench.work.join("publish"));
        command
            .arg(root)
            .args([MARKER, PUBLISHED, BATCH].map(|it| it.to_string()));
        Ok(output(&mut command)?.trim().parse()?)
    };
    let ours = || verified_rate(&|root| case(bench, "publish", root, PUBLISHED));
    let round = |_| {
        let mut tries = in_turns(TRIES_IN_A_ROUND, ours, || verified_rate(&in_c))?;
        tries.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        Ok(tries[tries.len() / 2])
    };
    let pairs = (0..bench.rounds).map(round).collect::<Result<Vec<_>>>()?;
    Ok(Ratio::new(["ours", "C"], "million records/s", &pairs))
}

pub fn measure_scanning(bench: &Bench) -> Result<Ratio> {
    let root = bench.scratch()?;
    case(bench, "publish", root.path(), SCANNED)?;
    let size = DataFiles::at(root.path()).size();
    let gigabytes = size.map_err(|stop| anyhow!("{stop:?}"))? as f64 / 1e9;
    let pattern: String = MARKER
        .to_le_bytes()
        .map(|byte| format!("\\x{byte:02x}"))
        .concat();
    let ripgrep = || {
        let mut command = Command::new("rg");
        command.args([
            "--no-config",
            "--no-ignore",
            "--text",
            "--no-unicode",
            "--no-filename",
        ]);
        let (counts, seconds) =
            timed(command.args(["--count-matches", &pattern]).arg(root.path()))?;
        let found: u64 = counts.lines().filter_map(|it| it.parse::<u64>().ok()).sum();
        // The unused end of a page holds some a second time.
        ensure!(
            found >= SCANNED,
            "ripgrep found {found} of {SCANNED} markers"
        );
        Ok(gigabytes / seconds)
    };
    let ours = || Ok(gigabytes / case(bench, "scan", root.path(), SCANNED)?);
    let pairs = in_turns(bench.rounds, ours, ripgrep)?;
    Ok(Ratio::new(["ours", "ripgrep"], "GB/s", &pairs)
        .noting("from the page cache; ours reads on one thread and compares on another, and ripgrep has one for each core"))
}
