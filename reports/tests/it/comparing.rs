//! Snapshots, baselines and comparisons.

use std::fs;
use std::path::Path;

use doca_hil_reports::ChangeKind::*;
use doca_hil_reports::Verdict::{Blocked, Deviation, Fail, Pass, Unsupported};
use doca_hil_reports::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rstest::rstest;
use tempfile::tempdir;

use crate::lab::*;
use crate::waivers;

fn seeing(value: &str) -> Run {
    healthy().edit_case(READ, |attempt| {
        drop(
            attempt
                .evidence
                .observations
                .insert("second start".into(), value.into()),
        )
    })
}

fn clause(value: &str) -> Run {
    healthy().edit_case(READ, |attempt| {
        attempt.evidence.observations = [("clause".into(), value.into())].into();
    })
}

fn ranking(run: Run, name: &str, better: Better) -> Run {
    let case = if name == "ids" { CAP } else { READ };
    run.edit_case(case, |it| it.evidence.notes.push(better.note(name)))
}

fn behind(value: &str, better: &str) -> Run {
    ranking(
        seeing(value),
        "second start",
        Better::OneOf(vec![better.into()]),
    )
}

fn taking(value: f64) -> Run {
    let measured = Measurement {
        name: "latency".into(),
        value,
        unit: "µs".into(),
        noise: 10.0,
    };
    healthy().edit_case(READ, |attempt| attempt.evidence.measurements.push(measured))
}

fn reading(verdict: Verdict) -> Run {
    healthy().with(READ, verdict, "why")
}

fn accept(run: Run, golden: &Path) {
    report([run]).accept_as_baseline(golden, true).unwrap();
}

fn against(golden: &Path, run: Run) -> Report {
    Report::new(
        vec![run],
        &PolicyFiles {
            waivers: None,
            baseline: Some(golden.into()),
        }
        .load()
        .unwrap(),
    )
    .unwrap()
}

#[rstest]
#[case(healthy(), healthy(), None, 0)]
#[case(healthy(), reading(Fail), Some(NewFailure), 1)]
#[case(reading(Fail), reading(Fail), None, 0)]
#[case(reading(Fail), healthy(), Some(Fixed), 0)]
#[case(reading(Fail), reading(Unsupported), Some(CapabilityLost), 1)]
#[case(healthy(), reading(Unsupported), Some(CapabilityLost), 1)]
#[case(reading(Unsupported), healthy(), Some(CapabilityGained), 0)]
#[case(healthy(), reading(Blocked), Some(Unanswered), 3)]
#[case(reading(Blocked), reading(Pass), Some(NewCase), 0)]
#[case(healthy(), reading(Deviation), Some(NewDeviation), 1)]
#[case(reading(Blocked), reading(Deviation), Some(NewDeviation), 0)]
#[case(healthy(), lab("lab-1", 1, &[VERSIONS, CAP, LOAD, READ]), Some(Missing), 1)]
#[case(healthy().able("sync", "yes"), healthy().able("sync", "no"), Some(CapabilityLost), 1)]
#[case(healthy().able("sync", "yes"), healthy(), Some(CapabilityLost), 1)]
#[case(healthy().able("ids", "8"), healthy().able("ids", "4"), Some(Limit), 1)]
#[case(healthy().able("ids", "8"), healthy().able("ids", "16"), Some(Limit), 0)]
#[case(healthy().able("khz", "250"), healthy().able("khz", "250000"), Some(Limit), 1)]
#[case(healthy().able("ids", "8"), ranking(healthy().able("ids", "800"), "ids", Better::AHigherNumber), Some(Limit), 0)]
#[case(seeing("3600"), seeing("3600000"), Some(Behaviour), 1)]
#[case(seeing("1048576"), seeing("1000000"), Some(Behaviour), 0)]
#[case(seeing("0"), seeing("1"), Some(Behaviour), 0)]
#[case(
    seeing("6"),
    ranking(seeing("5"), "second start", Better::AHigherNumber),
    Some(Behaviour),
    1
)]
#[case(
    seeing("6"),
    ranking(seeing("17"), "second start", Better::AHigherNumber),
    Some(Behaviour),
    0
)]
#[case(
    seeing("850"),
    ranking(seeing("851"), "second start", Better::AnyOtherValue),
    Some(Behaviour),
    1
)]
#[case(
    healthy(),
    ranking(seeing("851"), "second start", Better::AnyOtherValue),
    Some(Behaviour),
    0
)]
#[case(
    healthy(),
    ranking(seeing("lost"), "second start", Better::AnythingElse),
    Some(Behaviour),
    1
)]
#[case(seeing("kept"), behind("late", "kept"), Some(Behaviour), 1)]
#[case(seeing("lost"), behind("late", "kept"), Some(Behaviour), 0)]
#[case(clause("holds"), clause("does not hold"), Some(Behaviour), 1)]
#[case(
    clause("DOCA_SUCCESS"),
    clause("a crash (SIGSEGV)"),
    Some(Behaviour),
    1
)]
#[case(clause("a hang"), clause("holds"), Some(Behaviour), 0)]
#[case(seeing("AGAIN"), seeing("SUCCESS"), Some(Behaviour), 0)]
#[case(seeing("AGAIN"), seeing("SUCCESS").edit(|run| run.plan.strict = true), Some(Behaviour), 1)]
#[case(seeing("holds").edit_case(READ, |a| a.verdict = Verdict::Observed), healthy(), Some(NewCase), 0)]
#[case(healthy().able("a", "yes").able("b", "yes"), healthy().able("a", "no").able("b", "no"), Some(CapabilityLost), 1)]
#[case(taking(100.0), taking(118.0), None, 0)]
#[case(taking(100.0), taking(180.0), Some(Timing), 0)]
fn a_run_and_its_baseline_show_the_same_change(
    #[case] old: Run,
    #[case] new: Run,
    #[case] kind: Option<ChangeKind>,
    #[case] code: u8,
) {
    let compared = RunComparison::new(&report([old.clone()]), &report([new.clone()])).unwrap();
    let kinds: Vec<_> = compared.comparisons[0]
        .changes
        .iter()
        .map(|change| change.kind)
        .collect();
    assert_eq!(
        (kinds.clone(), compared.exit_code()),
        (Vec::from_iter(kind), code)
    );

    let golden = tempdir().unwrap();
    accept(old, golden.path());
    let checked = against(golden.path(), new);
    assert_eq!(
        Vec::from_iter(checked.changes().map(|change| change.kind)),
        kinds
    );
    assert!(code == 0 || checked.exit_code() == code);
}

#[rstest]
#[case(Measurement::CEILING, Timing, 0)]
#[case("latency", Unanswered, 3)]
fn only_meeting_the_ceiling_excuses_a_lost_figure(
    #[case] name: &str,
    #[case] kind: ChangeKind,
    #[case] code: u8,
) {
    let ending = |verdict| {
        let unspecified = |case: &mut PlannedCase| case.clause.standing = Standing::Unspecified;
        let run = taking(100.0).edit(|run| run.plan.cases.iter_mut().for_each(unspecified));
        run.edit_case(READ, |attempt| {
            attempt.verdict = verdict;
            attempt.evidence.measurements[0].name = name.into();
        })
    };
    let [old, new] = [Verdict::Observed, Verdict::Inconclusive].map(|it| report([ending(it)]));
    let comparison = RunComparison::new(&old, &new).unwrap();
    let changes = comparison.comparisons.iter().flat_map(|it| &it.changes);
    assert_eq!(
        changes.map(|change| change.kind).collect::<Vec<_>>(),
        [kind]
    );
    assert_eq!(comparison.exit_code(), code);
}

#[test]
fn a_long_observation_shows_only_what_changed() {
    let [old, new] =
        ["start", "begin"].map(|word| report([seeing(&format!("{}{word}", "symbol ".repeat(30)))]));
    assert_says(
        RunComparison::new(&old, &new).unwrap().terminal_summary(),
        &["second start: lost start; gained begin"],
    );
}

#[test]
fn a_card_that_is_gone_is_a_regression() {
    let compared = RunComparison::new(
        &report([lab("a", 2, &[VERSIONS, READ])]),
        &report([lab("a", 1, &[VERSIONS, READ])]),
    )
    .unwrap();
    assert_says(
        compared.terminal_summary(),
        &[
            "case gone missing",
            "0000:04:00.0",
            "Exit code 1: 2 regressions",
        ],
    );
}

#[test]
fn the_baseline_is_this_platforms_or_else_the_last_accepted() {
    let golden = tempdir().unwrap();
    for version in ["3.3.0001", "3.5.0001", "3.4.0001"] {
        accept(healthy().release(version), golden.path());
    }
    let summary = |run| against(golden.path(), run).terminal_summary();
    assert_says(summary(healthy()), &["DOCA: 3.4.0001 → 3.6.0071"]);
    assert_says(
        summary(healthy().release("3.3.0001")),
        &["against the same platform"],
    );
    assert_says(
        summary(healthy().edit(|run| run.plan.environment.side = Side::Arm)),
        &["There is no baseline"],
    );
    assert_says(
        summary(healthy().edit(|run| run.plan.simulated = true)),
        &["There is no baseline"],
    );
}

#[test]
fn a_filtered_run_misses_nothing_of_its_baseline() {
    let golden = tempdir().unwrap();
    accept(healthy(), golden.path());
    let filtered = lab("lab-1", 1, &[FLOWS]).edit(|run| run.plan.filters.push("netflow".into()));
    assert_eq!(against(golden.path(), filtered).exit_code(), 0);
}

#[test]
fn a_card_is_held_to_its_own_baseline() {
    let two = || lab("a", 2, &[CAP, READ]);
    let golden = tempdir().unwrap();
    let second_lacks_it = |run: &mut Run| {
        run.attempts
            .iter_mut()
            .filter(|a| a.key.device.as_deref() == Some("0000:04:00.0"))
            .for_each(|a| a.verdict = Unsupported)
    };
    accept(two().edit(second_lacks_it), golden.path());
    assert_eq!(
        against(golden.path(), two().edit(second_lacks_it)).exit_code(),
        0
    );
    let both_lack_it =
        two()
            .edit(second_lacks_it)
            .with(CAP, Unsupported, "")
            .with(READ, Unsupported, "");
    assert_eq!(against(golden.path(), both_lack_it).exit_code(), 1);
}

#[test]
fn a_lost_capability_can_be_waived() {
    let golden = tempdir().unwrap();
    accept(healthy().able("sync", "yes"), golden.path());
    let lost = || healthy().able("sync", "no");
    let signature = against(golden.path(), lost())
        .changes()
        .next()
        .unwrap()
        .signature
        .clone()
        .unwrap();
    let policy = Policy {
        baseline: Some(Snapshot::read(golden.path()).unwrap()),
        ..waivers::load(&waivers::waiver(CAP, &signature)).unwrap()
    };
    assert_eq!(
        judged([lost()], &policy).outcome(),
        Decision::AcceptedWithWaivers
    );
}

#[rstest]
#[case(reading(Fail), "1 case failed")]
#[case(reading(Blocked), "blocked")]
#[case(healthy().edit(|run| run.plan.filters.push("diag".into())), "filtered")]
#[case(healthy().edit(|run| run.plan.profile = Profile::Smoke), "qualification baseline")]
fn a_poor_baseline_is_refused(#[case] run: Run, #[case] why: &str) {
    let golden = tempdir().unwrap();
    let stored = report([healthy()])
        .accept_as_baseline(golden.path(), false)
        .unwrap();
    let before = fs::read(&stored[0].path).unwrap();
    assert_says(
        report([run])
            .accept_as_baseline(golden.path(), false)
            .unwrap_err(),
        &[why, "--force"],
    );
    assert_eq!(fs::read(&stored[0].path).unwrap(), before);
}

#[rstest]
#[case("\n[end]\n", "", "cut short")]
#[case("format 1", "format 2", "newer doca-hil")]
#[case("pass ", "passed ", "line 11")]
#[case("doca-hil", "", "not a snapshot")]
fn a_damaged_baseline_is_refused(#[case] good: &str, #[case] bad: &str, #[case] cause: &str) {
    let golden = tempdir().unwrap();
    fs::write(
        golden.path().join("old.txt"),
        report([healthy()])
            .snapshot()
            .to_string()
            .replace(good, bad),
    )
    .unwrap();
    assert_says(
        Snapshot::read(golden.path()).unwrap_err(),
        &["old.txt", cause],
    );
}

#[test]
fn the_odd_card_stands_out() {
    let report = report([
        lab("a", 3, &[READ]),
        lab("b", 2, &[READ]).with(READ, Unsupported, ""),
    ]);
    let [odd] = report.outliers.as_slice() else {
        panic!("{:?}", report.outliers)
    };
    assert_eq!(
        (odd.site.as_str(), odd.card.as_str()),
        ("b (host side)", "0000:03:00")
    );
    assert_says(
        &odd.differences[0],
        &["unsupported, against pass on 4 of 5 cards"],
    );
}

#[test]
fn a_snapshot_depends_on_the_platform_alone() {
    let moved = healthy().with(FLOWS, Fail, "7 lost").edit(|run| {
        let json = serde_json::to_string(&(&run.plan, &run.attempts)).unwrap();
        (run.plan, run.attempts) = serde_json::from_str(
            &json
                .replace("0000:03:00", "0000:af:00")
                .replace("lab-1", "lab-2")
                .replace("SN0", "SN1"),
        )
        .unwrap();
    });
    assert_eq!(
        report([moved]).snapshot(),
        report([taking(5.0).with(FLOWS, Fail, "3 lost")]).snapshot()
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_snapshot_reads_back_whatever_was_observed(name in "[ =@a\\n\\t±\u{a0}]{0,6}", value in "[ =@a\\n\\r\\\\\u{2028}]{0,6}") {
        let run = healthy().edit_case(READ, |attempt| drop(attempt.evidence.observations.insert(name, value)));
        let snapshot = report([run]).snapshot();
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, snapshot.to_string()).unwrap();
        prop_assert_eq!(Snapshot::read(file.path()).unwrap(), snapshot);
    }
}
