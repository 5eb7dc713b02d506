//! The run directory, and what damage does to it.

use std::fs;

use doca_hil_reports::*;
use rstest::rstest;
use tempfile::tempdir;

use crate::lab::*;

#[test]
fn a_folder_is_claimed_once_and_nothing_is_overwritten() {
    let dir = tempdir().unwrap();
    let claims = std::thread::scope(|scope| {
        let racers: Vec<_> = (0..8)
            .map(|_| scope.spawn(|| RunDir::create(dir.path().join("run"))))
            .collect();
        racers
            .into_iter()
            .filter_map(|racer| racer.join().unwrap().ok())
            .count()
    });
    assert_eq!(claims, 1);

    fs::write(dir.path().join("summary.md"), "mine").unwrap();
    assert_says(
        RunDir::create(dir.path()).unwrap_err(),
        &["summary.md", "--out"],
    );
    assert_says(
        RunDir::create(dir.path().join("summary.md/run")).unwrap_err(),
        &["cannot write"],
    );
    assert_eq!(
        fs::read_to_string(dir.path().join("summary.md")).unwrap(),
        "mine"
    );
}

#[test]
fn writers_at_once_lose_nothing() {
    let temp = tempdir().unwrap();
    let dir = save(&healthy().shard(&[]), temp.path());
    let long = attempt(&key(FLOWS), Verdict::Fail, &"x".repeat(20_000));
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..5).for_each(|_| dir.record_attempt(&long).unwrap()));
        }
    });
    let run = dir.load().unwrap();
    assert_eq!((run.attempts, run.warnings), (vec![long; 40], vec![]));
}

#[test]
fn a_number_that_json_lacks_does_not_cost_the_record() {
    let temp = tempdir().unwrap();
    let measured = Measurement {
        name: "rate".into(),
        value: f64::NAN,
        unit: "/s".into(),
        noise: 0.0,
    };
    let run = healthy().edit_case(READ, |attempt| attempt.evidence.measurements.push(measured));
    assert_eq!(
        report([save(&run, temp.path()).load().unwrap()]).exit_code(),
        0
    );
}

#[test]
fn a_run_torn_anywhere_resumes_to_the_same_snapshot() {
    let temp = tempdir().unwrap();
    let whole = lab("lab-1", 0, &[VERSIONS, FLOWS]).with(FLOWS, Verdict::Fail, "lost");
    let dir = save(&whole, temp.path());
    let path = temp.path().join("journal.jsonl");
    let journal = fs::read(&path).unwrap();
    let snapshot = report([whole.clone()]).snapshot();
    for length in (0..journal.len()).step_by(17).chain([journal.len() - 1]) {
        fs::write(&path, &journal[..length]).unwrap();
        let torn = dir.load().unwrap();
        assert_ne!(report([torn.clone()]).exit_code(), 0, "cut at {length}");
        for attempt in whole
            .attempts
            .iter()
            .filter(|attempt| !torn.finished(&attempt.key))
        {
            dir.record_start(&attempt.key).unwrap();
            dir.record_attempt(attempt).unwrap();
        }
        let resumed = dir.load().unwrap();
        assert!(!resumed.damaged, "cut at {length}");
        assert_eq!(report([resumed]).snapshot(), snapshot, "cut at {length}");
    }
}

#[test]
fn no_damage_to_a_failure_lets_a_later_pass_stand() {
    let temp = tempdir().unwrap();
    let flaky = lab("lab-1", 0, &[FLOWS, VERSIONS])
        .with(FLOWS, Verdict::Fail, "lost")
        .edit(|run| run.attempts.push(attempt(&key(FLOWS), Verdict::Pass, "")));
    let dir = save(&flaky, temp.path());
    let path = temp.path().join("journal.jsonl");
    let journal = fs::read_to_string(&path).unwrap();
    let failure = journal.lines().nth(1).unwrap();
    let cut = (1..failure.len()).map(|at| failure[..at].to_owned());
    let altered = (0..failure.len()).map(|at| format!("{}~{}", &failure[..at], &failure[at + 1..]));
    for line in cut.chain(altered).chain([failure.replace("fail", "pass")]) {
        fs::write(&path, journal.replace(failure, &line)).unwrap();
        let report = report([dir.load().unwrap()]);
        assert_ne!(verdict_of(&report, FLOWS), Verdict::Pass, "{line}");
        assert_ne!(report.exit_code(), 0, "{line}");
        assert_eq!(verdict_of(&report, VERSIONS), Verdict::Pass);
        assert_says(&report.warnings[0], &["journal.jsonl, line 2"]);
    }
}

#[test]
fn an_interrupted_case_is_unfinished_and_no_flake() {
    let mut run = healthy().with(READ, Verdict::NotRun, "interrupted");
    assert!(!run.finished(&key(READ)) && run.finished(&key(CAP)));
    run.attempts.push(attempt(&key(READ), Verdict::Pass, ""));
    assert_eq!(report([run]).outcome(), Decision::Accepted);
}

#[rstest]
#[case(r#"{"format": 2, "anything": []}"#, "newer doca-hil")]
#[case(r#"{"format": 1, "run_"#, "not a whole plan")]
#[case("", "not a whole plan")]
fn a_bad_plan_is_refused_by_name(#[case] plan: &str, #[case] cause: &str) {
    let temp = tempdir().unwrap();
    let dir = save(&healthy(), temp.path());
    fs::write(temp.path().join("plan.json"), plan).unwrap();
    assert_says(dir.load().unwrap_err(), &["plan.json", cause]);
}

#[test]
fn a_journal_past_the_limit_is_refused_unread() {
    let temp = tempdir().unwrap();
    let dir = save(&healthy(), temp.path());
    fs::File::create(temp.path().join("journal.jsonl"))
        .unwrap()
        .set_len(2 << 30)
        .unwrap();
    assert_says(dir.load().unwrap_err(), &["journal.jsonl", "1024 MiB"]);
}

/// Add a fixture with each new format, and never change an old one.
#[test]
fn a_saved_run_of_every_format_opens() {
    for format in 1..=FORMAT {
        let path = format!(
            "{}/tests/fixtures/format-{format}",
            env!("CARGO_MANIFEST_DIR")
        );
        let report = report([RunDir::open(&path).unwrap().load().unwrap()]);
        assert_eq!(report.warnings, [""; 0]);
        assert_eq!(
            (report.count(Verdict::Waived), report.outcome()),
            (1, Decision::Rejected)
        );
        assert!(
            report
                .changes()
                .any(|change| change.kind == ChangeKind::CapabilityLost)
        );
        assert_eq!(
            report.snapshot(),
            Snapshot::read(format!("{path}/snapshot.txt").as_ref()).unwrap()
        );
        assert_says(output(&report, "report.html"), &["<svg", "LAB-412"]);
    }
}
