//! A made-up lab, whose healthy run is an acceptance.

use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};

use chrono::DateTime;
use doca_hil_reports::*;

pub const VERSIONS: &str = "install::versions_agree";
pub const FLOWS: &str = "exporter::netflow::flows_arrive";
pub const CAP: &str = "reader::diag::cap::limits";
pub const READ: &str = "reader::diag::read::counters_rise";
pub const LOAD: &str = "reader::diag::load::counters_follow";
pub const ALL: [&str; 5] = [VERSIONS, FLOWS, CAP, LOAD, READ];
pub const PORT: &str = "0000:03:00.0";

/// Each call is later than the one before.
fn tick() -> i64 {
    static CLOCK: AtomicI64 = AtomicI64::new(1_800_000_000);
    CLOCK.fetch_add(1, Ordering::Relaxed)
}

pub fn healthy() -> Run {
    lab("lab-1", 1, &ALL)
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
        evidence: Evidence {
            measurements: Vec::from_iter(
                (key.id == LOAD).then(|| measured(Measurement::SOAK, 600.0)),
            ),
            notes: Vec::from_iter(
                (verdict == Verdict::Pass && key.id == READ)
                    .then(|| Evidence::COUNTERS_MOVED.into()),
            ),
            ..Evidence::default()
        },
    }
}

pub fn measured(name: &str, value: f64) -> Measurement {
    Measurement {
        name: name.into(),
        value,
        unit: "units".into(),
        noise: 0.0,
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

/// A run of the lab with all that an acceptance needs but traffic and a soak, which its rig allows it to lack.
pub fn record(run: Run) -> Record {
    let mut terms = Terms::default();
    terms.acceptance.first_baseline = run
        .plan
        .environment
        .doca_version
        .clone()
        .and_then(|it| it.try_into().ok());
    let required = run.plan.cases.iter();
    let required = required.filter(|case| case.clause.standing == Standing::Required);
    terms.required = required.map(|case| case.key.clone()).collect();
    terms.soak_seconds = 600;
    let ports = run
        .plan
        .environment
        .cards
        .iter()
        .flat_map(|card| &card.ports);
    let health = ports.flat_map(|port| [look(port), look(port)]).collect();
    let mut record = Record::new(run, Some(terms));
    record.health = health;
    record
}

/// At a healthy port.
pub fn look(port: &str) -> PortHealth {
    let text = |text: &str| Reading::Text(text.into());
    let readings = [
        (Gauge::Link, text(Reading::UP)),
        (Gauge::SpeedMbps, Reading::number(200_000.0)),
        (Gauge::Fec, text("RS")),
        (Gauge::RawBer, Reading::number(2e-9)),
        (
            Gauge::EffectiveBer,
            Reading::rated(vec![1e-15], None, Some(1e-12)),
        ),
        (
            Gauge::ModuleCelsius,
            Reading::rated(vec![45.0], Some(-5.0), Some(75.0)),
        ),
        (
            Gauge::RxPowerDbm,
            Reading::rated(vec![-1.5, -1.0], Some(-11.0), Some(6.0)),
        ),
        (Gauge::TxPowerDbm, Reading::Absent("a copper cable".into())),
        (
            Gauge::PcieWidth,
            Reading::rated(vec![16.0], Some(16.0), None),
        ),
        (
            Gauge::PcieGeneration,
            Reading::rated(vec![5.0], Some(5.0), None),
        ),
        (Gauge::FirmwareState, text(Reading::HEALTHY)),
    ];
    PortHealth::new(port.into(), readings.into())
}

pub fn judged(runs: impl IntoIterator<Item = Run>, policy: &Policy) -> Report {
    let records = runs.into_iter().map(record).collect();
    Report::judge(records, Awaited::default(), policy).unwrap()
}

pub fn report(runs: impl IntoIterator<Item = Run>) -> Report {
    judged(runs, &Policy::default())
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

/// A case that measures the read latency.
pub const CADENCE: &str = "reader::diag::cadence::reads_keep_pace";

/// The record of a lab that is held to a baseline of its own healthy self.
pub fn qualified(cards: usize) -> Record {
    let mut run =
        lab("lab-1", cards, &[VERSIONS, FLOWS, CAP, CADENCE, LOAD, READ]).able("sync", "yes");
    for attempt in run.attempts.iter_mut().filter(|it| it.key.id == CADENCE) {
        let latency = measured(Measurement::READ_LATENCY, 50.0);
        attempt.evidence.measurements.push(latency);
    }
    let mut record = record(run);
    let golden = tempfile::tempdir().unwrap();
    gate(&record)
        .accept_as_baseline(golden.path(), false)
        .unwrap();
    record.run.policy.baseline = Some(Snapshot::read(golden.path()).unwrap());
    rules(&mut record).first_baseline = None;
    record
}

pub fn gate(record: &Record) -> Report {
    let report = Report::judge(vec![record.clone()], Awaited::default(), &Policy::default());
    report.unwrap().requiring_acceptance(true)
}

pub fn rules(record: &mut Record) -> &mut Acceptance {
    &mut record.terms.as_mut().unwrap().acceptance
}

/// `what` has the keys of an `[[acceptance.allow]]` table that say what is allowed.
pub fn allow(record: &mut Record, what: &str, expires: &str) {
    let text = format!("{what}\nreason = 'agreed'\nticket = 'LAB-9'\nexpires = {expires}");
    rules(record).allow.push(toml::from_str(&text).unwrap());
}

/// At a case on the first port.
pub fn attempt_at<'a>(record: &'a mut Record, id: &str) -> &'a mut Attempt {
    let mut attempts = record.run.attempts.iter_mut();
    attempts.find(|attempt| attempt.key == key(id)).unwrap()
}

/// Changes what every look at the first port read.
pub fn reads(record: &mut Record, gauge: Gauge, reading: Reading) {
    for look in record.health.iter_mut().filter(|look| look.port == PORT) {
        look.readings.insert(gauge, reading.clone());
    }
}

pub fn leave_out(record: &mut Record, part: &str, reason: &str) {
    let Run {
        plan,
        attempts,
        starts,
        ..
    } = &mut record.run;
    attempts.retain(|attempt| !attempt.key.id.contains(part));
    starts.retain(|key| !key.id.contains(part));
    for case in plan.cases.extract_if(.., |case| case.key.id.contains(part)) {
        let (key, reason) = (case.key, reason.into());
        plan.untested.push(Untested { key, reason });
    }
}
