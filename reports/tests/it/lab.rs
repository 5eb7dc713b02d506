//! A made-up lab, whose healthy run is an acceptance.

use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};

use chrono::DateTime;
use doca_hil_reports::*;

pub const VERSIONS: &str = "install::versions_agree";
pub const FLOWS: &str = "exporter::netflow::flows_arrive";
pub const CAP: &str = "reader::diag::cap::limits";
pub const READ: &str = "reader::diag::read::counters_rise";
pub const PORT: &str = "0000:03:00.0";

/// Each call is later than the one before.
fn tick() -> i64 {
    static CLOCK: AtomicI64 = AtomicI64::new(1_800_000_000);
    CLOCK.fetch_add(1, Ordering::Relaxed)
}

pub fn healthy() -> Run {
    lab("lab-1", 1, &[VERSIONS, FLOWS, CAP, READ])
}

pub fn lab(host: &str, cards: usize, ids: &[&str]) -> Run {
    let cards: Vec<_> = (0..cards).map(card).collect();
    let keys = ids.iter().flat_map(|&id| {
        let ports = cards
            .iter()
            .flat_map(|card| card.ports.iter().cloned().map(Some));
        let devices = if id.starts_with("reader") {
            ports.collect()
        } else {
            vec![None]
        };
        devices.into_iter().map(move |device| CaseKey {
            id: id.into(),
            device,
        })
    });
    let cases: Vec<_> = keys.map(planned).collect();
    let expected = cards.iter().map(|card| ExpectedCard {
        address: card.address.clone(),
        serial: card.serial.clone(),
        firmware: card.firmware.clone(),
        domains: vec!["diag".into()],
    });
    let now = tick();
    let plan = Plan {
        format: FORMAT,
        run_id: format!("run-{now}"),
        started: DateTime::from_timestamp(now, 0).unwrap(),
        simulated: false,
        profile: Profile::Qualification,
        filters: Vec::new(),
        strict: false,
        seed: now.unsigned_abs(),
        target_args: vec!["--rig".into(), "my rig.toml".into()],
        expected: Expectations {
            doca_release: Some("3.6".into()),
            sides: vec![Side::Host],
            cards: expected.collect(),
        },
        environment: Environment {
            host: host.into(),
            kernel: Some("6.8.0".into()),
            architecture: "x86_64".into(),
            doca_version: Some("3.6.0071".into()),
            harness_revision: "0.1.0".into(),
            cards,
            ..Environment::default()
        },
        cases,
        untested: Vec::new(),
    };
    let attempts = plan
        .cases
        .iter()
        .map(|case| attempt(&case.key, Verdict::Pass, ""))
        .collect();
    Run::new(plan.run_id.clone(), plan, attempts)
}

fn card(index: usize) -> CardFacts {
    let address = format!("0000:{:02x}:00", index + 3);
    CardFacts {
        ports: vec![format!("{address}.0"), format!("{address}.1")],
        part: Some("BlueField-3".into()),
        serial: Some(format!("SN0000{index:04}")),
        firmware: Some("32.47.1026".into()),
        address,
        ..CardFacts::default()
    }
}

fn planned(key: CaseKey) -> PlannedCase {
    let clause = Clause {
        id: "CLAUSE-001".into(),
        statement: "What was published arrives unchanged.".into(),
        source: "https://docs.nvidia.com/doca/api/".into(),
        standing: Standing::Required,
    };
    PlannedCase { key, clause }
}

pub fn attempt(key: &CaseKey, verdict: Verdict, message: &str) -> Attempt {
    let finding = Finding {
        message: message.into(),
        layer: Some(Layer::Library),
        ..Finding::default()
    };
    Attempt {
        key: key.clone(),
        started: DateTime::from_timestamp(tick(), 0).unwrap(),
        duration_ms: tick().unsigned_abs() % 100,
        verdict,
        finding: (verdict != Verdict::Pass).then_some(finding),
        evidence: Evidence::default(),
    }
}

pub fn key(id: &str) -> CaseKey {
    CaseKey {
        id: id.into(),
        device: id.starts_with("reader").then(|| PORT.into()),
    }
}

pub trait Edit: Sized {
    fn edit(self, change: impl FnOnce(&mut Run)) -> Run;

    /// Changes the attempt at a case on the first port.
    fn edit_case(self, id: &str, change: impl FnOnce(&mut Attempt)) -> Run {
        self.edit(|run| {
            change(
                run.attempts
                    .iter_mut()
                    .find(|attempt| attempt.key == key(id))
                    .unwrap(),
            )
        })
    }

    fn with(self, id: &str, verdict: Verdict, message: &str) -> Run {
        self.edit_case(id, |known| *known = attempt(&key(id), verdict, message))
    }

    fn able(self, name: &str, answer: &str) -> Run {
        self.edit_case(CAP, |attempt| {
            drop(
                attempt
                    .evidence
                    .capabilities
                    .insert(name.into(), answer.into()),
            )
        })
    }

    /// Keeps the whole plan, and the results of these cases alone.
    fn shard(self, ids: &[&str]) -> Run {
        self.edit(|run| {
            run.attempts
                .retain(|attempt| ids.contains(&attempt.key.id.as_str()));
            run.starts.retain(|key| ids.contains(&key.id.as_str()));
        })
    }

    fn release(self, version: &str) -> Run {
        self.edit(|run| {
            run.plan.environment.doca_version = Some(version.into());
            run.plan.expected.doca_release = Some(version.into());
        })
    }
}

impl Edit for Run {
    fn edit(mut self, change: impl FnOnce(&mut Run)) -> Run {
        change(&mut self);
        self
    }
}

pub fn report(runs: impl IntoIterator<Item = Run>) -> Report {
    Report::new(Vec::from_iter(runs), &Policy::default()).unwrap()
}

pub fn save(run: &Run, path: &Path) -> RunDir {
    let dir = RunDir::create(path).unwrap();
    dir.write_plan(&run.plan).unwrap();
    for attempt in &run.attempts {
        dir.record_start(&attempt.key).unwrap();
        dir.record_attempt(attempt).unwrap();
    }
    dir
}

pub fn verdict_of(report: &Report, id: &str) -> Verdict {
    report.sites[0].case(&key(id)).unwrap().verdict
}

/// The text of one of a report's files.
pub fn output(report: &Report, name: &str) -> String {
    let dir = tempfile::tempdir().unwrap();
    report.write(dir.path()).unwrap();
    std::fs::read_to_string(dir.path().join(name)).unwrap()
}

#[track_caller]
pub fn assert_says(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
