//! What `fuzz/` calls. Each function takes any bytes, and panics only on a bug.

use std::io::sink;
use std::path::Path;

use crate::render::{html, json, junit, markdown};
use crate::snapshot::format::{self, Room};
use crate::store::journal;
use crate::{Finding, Plan, Policy, Report, Run, RunComparison, Snapshot, VersionRange, policy};

pub use crate::bundle::redact::fuzz as redaction;

/// A plan on the first line, and then a journal. A line without a checksum gets one.
pub fn run_record(data: &[u8]) {
    let mut lines = data.split_inclusive(|&byte| byte == b'\n');
    let Ok(plan) = serde_json::from_slice::<Plan>(lines.next().unwrap_or_default()) else {
        return;
    };
    let sealed = lines.flat_map(|line| match line.strip_suffix(b"}\n") {
        Some(body) => [body, journal::checksum(body).as_bytes(), b"\n"].concat(),
        None => line.to_vec(),
    });
    let empty = Run::new("run", plan, Vec::new());
    let mut run = empty.clone();
    journal::read_lines(
        Path::new("journal"),
        &mut &sealed.collect::<Vec<_>>()[..],
        &mut run,
    )
    .unwrap();

    let report = Report::new(vec![run], &Policy::default()).unwrap();
    json::write(&report, sink()).unwrap();
    junit::write(&report, sink()).unwrap();
    html::write(&report, Path::new("."), sink()).unwrap();
    drop((
        markdown::Summary(&report).to_string(),
        report.terminal_summary(),
    ));
    let policy = Policy {
        baseline: Some(report.snapshot()),
        ..Policy::default()
    };
    let unfinished = Report::new(vec![empty], &policy).unwrap();
    html::write(&unfinished, Path::new("."), sink()).unwrap();
    RunComparison::new(&unfinished, &report)
        .unwrap()
        .terminal_summary();
}

/// A snapshot, a waiver file, a version range and a failure's message.
pub fn policy(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    if let Some(snapshot) = snapshot_in(&text) {
        // A run keeps a copy of its baseline, and must be able to read it.
        let copy = snapshot_in(&snapshot.to_string()).expect("a copy reads back");
        assert_eq!(copy.sections.len(), snapshot.sections.len());
    }
    let _ = policy::waiver::parse(Path::new("waivers"), &text);
    let (range, version) = text.split_once('\n').unwrap_or((&text, "3.6.0071"));
    let _ = VersionRange::try_from(range.to_owned()).map(|range| range.contains(version));
    policy::version::is_release(version, range);
    let finding = Finding {
        message: range.into(),
        ..Finding::default()
    };
    finding.signature();
}

fn snapshot_in(text: &str) -> Option<Snapshot> {
    format::parse(Path::new("snapshot"), text, &mut Room::default()).ok()
}
