//! Taking evidence out of a record never improves its outcome.

use std::fs;
use std::path::Path;

use doca_hil_reports::*;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::Value;
use tempfile::tempdir;

use crate::lab::*;

type Flaw = fn(&mut Record);
type Removal = fn(&mut Record, Index);

/// What a record may have against it, which a removal must not hide.
const FLAWS: [Flaw; 15] = [
    |r| {
        r.run
            .attempts
            .iter_mut()
            .for_each(|it| it.evidence.notes.clear())
    },
    |r| attempt_at(r, FLOWS).verdict = Verdict::Fail,
    |r| attempt_at(r, READ).verdict = Verdict::Blocked,
    |r| attempt_at(r, VERSIONS).verdict = Verdict::Unsupported,
    |r| {
        drop(
            attempt_at(r, CAP)
                .evidence
                .capabilities
                .insert("sync".into(), "no".into()),
        )
    },
    |r| attempt_at(r, CADENCE).evidence.measurements[0].value = 2000.0,
    |r| r.terms.as_mut().unwrap().soak_seconds = 1,
    |r| reads(r, Gauge::Link, Reading::Text(Reading::DOWN.into())),
    |r| reads(r, Gauge::ModuleCelsius, Reading::number(80.0)),
    |r| {
        drop(
            r.health[1]
                .readings
                .insert(Gauge::PcieWidth, Reading::number(8.0)),
        )
    },
    |r| r.run.plan.environment.doca_version = Some("3.4.0012".into()),
    |r| r.run.plan.environment.cards[0].firmware = Some("32.1.1".into()),
    |r| r.run.plan.environment.cards[0].serial = Some("another".into()),
    |r| r.run.plan.expected.sides.push(Side::Arm),
    |r| {
        leave_out(r, "netflow", "no collector");
        allow(r, "case = 'netflow'", "2999-01-01");
    },
];

const REMOVALS: [Removal; 17] = [
    |r, at| drop(take(&mut r.run.attempts, at)),
    |r, at| drop(take(&mut r.run.plan.untested, at)),
    |r, at| {
        let key = take(&mut r.run.plan.cases, at).map(|case| case.key);
        forget(r, |it| Some(it) == key.as_ref());
    },
    |r, at| {
        let card = take(&mut r.run.plan.environment.cards, at).unwrap_or_default();
        forget(r, |key| {
            card.ports
                .iter()
                .any(|port| key.device.as_ref() == Some(port))
        });
    },
    |r, _| forget(r, |key| key.id.starts_with("exporter::")),
    |r, at| {
        edit(&mut r.run.attempts, at, |it| {
            it.evidence = Evidence::default()
        })
    },
    |r, at| edit(&mut r.run.attempts, at, |it| it.finding = None),
    |r, at| drop(take(&mut r.health, at)),
    |r, at| {
        let gauge = at.get(&Gauge::OF_A_LOOK);
        r.health
            .iter_mut()
            .for_each(|look| drop(look.readings.remove(gauge)));
    },
    |r, at| {
        reads(
            r,
            *at.get(&Gauge::OF_A_LOOK),
            Reading::Unread("no tool".into()),
        )
    },
    |r, at| {
        let unread = |it: &mut Reading| *it = Reading::Unread("it hung".into());
        edit(&mut r.health, at, |look| {
            look.readings.values_mut().for_each(unread)
        });
    },
    |r, _| r.terms = None,
    |r, _| r.run.policy.baseline = None,
    |r, _| r.run.plan.environment.doca_version = None,
    |r, at| {
        edit(&mut r.run.plan.environment.cards, at, |card| {
            card.firmware = None
        })
    },
    |r, at| {
        edit(&mut r.run.plan.environment.cards, at, |card| {
            card.serial = None
        })
    },
    |r, at| {
        edit(&mut r.run.plan.environment.cards, at, |card| {
            card.part = None
        })
    },
];

fn take<T>(all: &mut Vec<T>, at: Index) -> Option<T> {
    (!all.is_empty()).then(|| all.remove(at.index(all.len())))
}

fn edit<T>(all: &mut [T], at: Index, change: impl FnOnce(&mut T)) {
    if !all.is_empty() {
        change(at.get_mut(all));
    }
}

/// As if these cases had never been planned.
fn forget(record: &mut Record, is_lost: impl Fn(&CaseKey) -> bool) {
    let run = &mut record.run;
    run.plan.cases.retain(|case| !is_lost(&case.key));
    run.attempts.retain(|attempt| !is_lost(&attempt.key));
    run.starts.retain(|key| !is_lost(key));
}

fn flawed() -> impl Strategy<Value = Record> {
    let healthy = qualified(2);
    subsequence(FLAWS.to_vec(), 0..=2).prop_map(move |flaws| {
        let mut record = healthy.clone();
        flaws.into_iter().for_each(|flaw| flaw(&mut record));
        record
    })
}

/// Without its failure a rejected run is incomplete, which is no better: neither passes the gate.
fn rank(report: &Report) -> u8 {
    match (report.outcome(), report.exit_code()) {
        (Decision::Accepted, _) => 3,
        (Decision::AcceptedWithWaivers, _) => 2,
        (_, 0) => 1,
        _ => 0,
    }
}

fn store(record: &Record, folder: &Path) -> RunDir {
    let dir = RunDir::create(folder.join("run")).unwrap();
    let baseline = folder.join("baseline.txt");
    fs::write(
        &baseline,
        record.run.policy.baseline.as_ref().unwrap().to_string(),
    )
    .unwrap();
    let (waivers, baseline) = (None, Some(baseline));
    dir.keep_policy(&PolicyFiles { waivers, baseline }).unwrap();
    dir.write_terms(record.terms.as_ref().unwrap()).unwrap();
    dir.write_plan(&record.run.plan).unwrap();
    dir.write_attempts(&record.run.attempts).unwrap();
    dir.record_health(record.health.clone()).unwrap();
    dir
}

fn judge_stored(dir: &RunDir) -> Result<Report, RecordError> {
    Ok(Report::new(vec![dir.load()?], &Policy::default())?.requiring_acceptance(true))
}

/// Follows `path` into the value, and removes the member at which it ends.
fn prune(value: &mut Value, path: &[Index]) -> bool {
    let [at, deeper @ ..] = path else {
        return false;
    };
    match value {
        Value::Array(all) if !all.is_empty() => {
            if !prune(at.get_mut(all), deeper) {
                take(all, *at);
            }
        }
        Value::Object(all) if !all.is_empty() => {
            let key = all.keys().nth(at.index(all.len())).unwrap().clone();
            if !prune(&mut all[&key], deeper) {
                all.remove(&key);
            }
        }
        _ => return false,
    }
    true
}

/// With no path it removes the file, and else a line or a member.
fn cut(file: &Path, path: &[Index]) {
    let text = fs::read_to_string(file).unwrap();
    let left = match (path.first(), serde_json::from_str::<Value>(&text)) {
        (None, _) => return fs::remove_file(file).unwrap(),
        (_, Ok(mut json)) => {
            prune(&mut json, path);
            json.to_string()
        }
        (Some(at), _) => {
            let mut lines = Vec::from_iter(text.split_inclusive('\n'));
            take(&mut lines, *at);
            lines.concat()
        }
    };
    fs::write(file, left).unwrap();
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

const FILES: [&str; 6] = [
    "plan.json",
    "terms.json",
    "health.json",
    "journal.jsonl",
    "policy/baseline.txt",
    "SHA256SUMS",
];

proptest! {
    #![proptest_config(config(2000))]
    #[test]
    fn no_removal_improves_the_outcome(
        mut record in flawed(),
        removals in prop::collection::vec((select(REMOVALS.to_vec()), any::<Index>()), 1..4),
    ) {
        let mut before = rank(&gate(&record));
        for (remove, at) in removals {
            remove(&mut record, at);
            let after = rank(&gate(&record));
            prop_assert!(after <= before);
            before = after;
        }
    }
}

proptest! {
    #![proptest_config(config(150))]
    #[test]
    fn a_folder_that_has_lost_anything_is_not_accepted(
        record in flawed(),
        name in select(FILES.to_vec()),
        path in prop::collection::vec(any::<Index>(), 0..5),
    ) {
        let folder = tempdir().unwrap();
        let dir = store(&record, folder.path());
        prop_assert_eq!(judge_stored(&dir).unwrap().outcome(), gate(&record).outcome());
        cut(&dir.path().join(name), &path);
        prop_assert_eq!(judge_stored(&dir).map_or(0, |report| rank(&report)), 0);
    }
}

#[test]
fn each_flaw_counts_against_the_record() {
    for (number, flaw) in FLAWS.into_iter().enumerate() {
        let mut record = qualified(2);
        flaw(&mut record);
        assert_ne!(gate(&record).outcome(), Decision::Accepted, "flaw {number}");
    }
}

#[test]
fn a_report_carries_the_checksums_of_its_records_and_warns_of_an_edit() {
    let folder = tempdir().unwrap();
    let dir = store(&qualified(1), folder.path());
    let sums = fs::read_to_string(dir.path().join("SHA256SUMS")).unwrap();
    let of_plan = sums
        .lines()
        .find_map(|line| line.strip_suffix("  plan.json"))
        .unwrap();
    for name in ["report.html", "results.json"] {
        assert_says(output(&judge_stored(&dir).unwrap(), name), &[of_plan]);
    }
    let plan = dir.path().join("plan.json");
    fs::write(
        &plan,
        fs::read_to_string(&plan).unwrap().replace("6.8.0", "6.9.0"),
    )
    .unwrap();
    assert_says(
        judge_stored(&dir).unwrap().terminal_summary(),
        &["plan.json was edited"],
    );
}
