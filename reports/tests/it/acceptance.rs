//! Each item of the policy, and the ways in which a rig may allow a gap.

use doca_hil_reports::Decision::{Accepted, AcceptedWithWaivers, Incomplete, Rejected};
use doca_hil_reports::*;
use rstest::rstest;
use tempfile::tempdir;

use crate::lab::*;
use crate::waivers;

const LATER: &str = "2999-01-01";

fn find_nothing(record: &mut Record) {
    let attempt = attempt_at(record, READ);
    attempt.verdict = Verdict::Inconclusive;
    attempt.finding = Some(Finding::untested("the DPA is idle"));
}

fn support_nothing(record: &mut Record) {
    record.run.plan.expected.cards[0].domains.clear();
    record.run.policy.baseline = None;
    rules(record).first_baseline = "3.6".to_owned().try_into().ok();
    let on_cards = record.run.attempts.iter_mut();
    for attempt in on_cards.filter(|it| it.key.device.is_some() && it.key.id != CAP) {
        attempt.verdict = Verdict::Unsupported;
    }
}

fn compare_with_another_model(record: &mut Record) {
    record.run.plan.environment.cards[0].part = Some("ConnectX-8".into());
}

fn keep_the_counters_still(record: &mut Record) {
    let attempts = record.run.attempts.iter_mut();
    attempts.for_each(|attempt| attempt.evidence.notes.clear());
}

fn hide_the_serial(record: &mut Record) {
    record.run.plan.environment.cards[0].serial = None;
}

#[test]
fn a_whole_run_on_healthy_cards_is_accepted() {
    let report = gate(&qualified(2));
    assert_eq!(
        (report.outcome(), report.exit_code()),
        (Accepted, 0),
        "{:?}",
        report.reasons
    );
    assert!(!output(&report, "report.html").contains("not met"));
}

#[rstest]
#[case::left_out(|r: &mut Record| leave_out(r, FLOWS, "no collector"), "exporter::netflow (0 of 1)", "case = 'netflow'")]
#[case::found_nothing(
    find_nothing,
    "reader::diag on 0000:03:00 (7 of 8)",
    "case = 'reader::'\nbecause = 'idle'"
)]
#[case::still_counters(
    keep_the_counters_still,
    "the counters of reader::diag on 0000:03:00 never moved",
    "case = 'reader::diag'\nbecause = 'never moved'"
)]
#[case::no_traffic(|r: &mut Record| attempt_at(r, LOAD).verdict = Verdict::Observed, "no load case sent traffic through port 0000:03:00.0", "gap = 'traffic'")]
#[case::short_soak(|r: &mut Record| attempt_at(r, LOAD).evidence.measurements[0].value = 1.0, "the soak is 1 s", "gap = 'soak'")]
#[case::no_baseline(|r: &mut Record| r.run.policy.baseline = None, "no baseline was given", "gap = 'baseline'")]
#[case::unfitting_baseline(compare_with_another_model, "baseline", "gap = 'baseline'")]
#[case::lesser_profile(|r: &mut Record| r.run.plan.filters.push("::".into()), "the run is filtered", "gap = 'filter'")]
#[case::missing_side(|r: &mut Record| r.run.plan.expected.sides.push(Side::Arm), "on the arm side", "gap = 'side'")]
#[case::unknown_serial(hide_the_serial, "the serial of card", "gap = 'serial'")]
#[case::no_health(|r: &mut Record| r.health.clear(), "was not read before and after", "gap = 'health'")]
fn a_gap_is_in_every_output_and_prevents_an_acceptance_unless_it_is_allowed(
    #[case] change: fn(&mut Record),
    #[case] reason: &str,
    #[case] allowance: &str,
) {
    let mut record = qualified(1);
    change(&mut record);
    let report = gate(&record);
    assert_eq!((report.outcome(), report.exit_code()), (Incomplete, 3));
    assert_says(report.terminal_summary(), &[reason]);
    for name in [
        "report.html",
        "summary.md",
        "results.json",
        "junit.xml",
        "xunit.xml",
    ] {
        assert_says(
            output(&report, name).replace('\\', "").to_lowercase(),
            &[reason],
        );
    }
    let ungated = report.requiring_acceptance(false);
    assert_eq!((ungated.outcome(), ungated.exit_code()), (Incomplete, 0));
    assert!(!ungated.terminal_summary().contains("the run is complete"));

    allow(&mut record, allowance, "2020-01-01");
    allow(&mut record, "gap = 'cards'", LATER);
    assert_eq!(gate(&record).outcome(), Incomplete);
    allow(&mut record, allowance, LATER);
    let allowed = gate(&record);
    assert_eq!(
        allowed.outcome(),
        AcceptedWithWaivers,
        "{:?}",
        allowed.reasons
    );
    assert_says(output(&allowed, "report.html"), &["LAB-9", LATER]);
}

#[test]
fn a_card_that_supports_no_reader_is_not_accepted() {
    let mut record = qualified(1);
    support_nothing(&mut record);
    assert_says(
        gate(&record).objections().join("\n"),
        &["reader::diag on 0000:03:00 (2 of 8)"],
    );
}

#[test]
fn no_allowance_excuses_a_run_that_tested_nothing_of_the_product() {
    let mut record = qualified(1);
    for part in ["exporter::", "reader::"] {
        leave_out(&mut record, part, "the rig excludes it");
        allow(&mut record, &format!("case = '{part}'"), LATER);
    }
    for gap in ["traffic", "soak", "baseline", "health"] {
        allow(&mut record, &format!("gap = '{gap}'"), LATER);
    }
    assert_eq!(
        gate(&record).objections(),
        ["no clause of the exporter or of a reader was checked"]
    );
}

#[rstest]
#[case(87.5, Accepted)]
#[case(88.0, Incomplete)]
fn the_share_is_of_one_suite_on_one_card(#[case] least: f64, #[case] outcome: Decision) {
    let mut record = qualified(3);
    find_nothing(&mut record);
    rules(&mut record).least_share = least;
    assert_eq!(gate(&record).outcome(), outcome);
}

#[test]
fn a_case_that_found_nothing_is_not_tested_in_every_output() {
    let mut record = qualified(1);
    find_nothing(&mut record);
    let report = gate(&record).requiring_acceptance(false);
    assert_eq!(
        (report.exit_code(), report.count(Verdict::Inconclusive)),
        (0, 0)
    );
    assert_eq!(report.sites[0].untested[0].key, key(READ));
    assert_says(
        report.terminal_summary(),
        &["Not tested, 1 case: the DPA is idle"],
    );
    for name in [
        "report.html",
        "summary.md",
        "results.json",
        "junit.xml",
        "xunit.xml",
    ] {
        assert_says(output(&report, name), &["the DPA is idle"]);
    }
}

#[test]
fn a_waived_loss_rejects_again_once_its_waiver_has_expired() {
    let (golden, mut record) = (tempdir().unwrap(), qualified(1));
    gate(&record)
        .accept_as_baseline(golden.path(), false)
        .unwrap();
    let capabilities = &mut attempt_at(&mut record, CAP).evidence.capabilities;
    capabilities.insert("sync".into(), "no".into());
    let signature = gate(&record)
        .changes()
        .find_map(|it| it.signature.clone())
        .unwrap();
    record.run.policy.waivers = waivers::load(&waivers::waiver(CAP, &signature))
        .unwrap()
        .waivers;
    gate(&record)
        .accept_as_baseline(golden.path(), false)
        .unwrap();

    let on = |day: &str| Policy {
        baseline: Some(Snapshot::read(golden.path()).unwrap()),
        today: day.parse().unwrap(),
        waivers: None,
    };
    let outcome = |day| {
        Report::judge(vec![record.clone()], Awaited::default(), &on(day))
            .unwrap()
            .outcome()
    };
    assert_eq!(
        ["2999-03-31", "2999-04-01"].map(outcome),
        [AcceptedWithWaivers, Rejected]
    );
}

#[test]
fn a_baseline_shrinks_only_by_force() {
    let (golden, mut record) = (tempdir().unwrap(), qualified(1));
    gate(&record)
        .accept_as_baseline(golden.path(), false)
        .unwrap();
    leave_out(&mut record, "exporter::", "the rig excludes it");
    let report = gate(&record).requiring_acceptance(false);
    let refusal = report.accept_as_baseline(golden.path(), false).unwrap_err();
    assert_says(refusal, &["shrink the baseline by 1 result", FLOWS]);
    report.accept_as_baseline(golden.path(), true).unwrap();
}

#[rstest]
#[case("", Some(1500.0), AcceptedWithWaivers)]
#[case("at_most = 1", Some(1.0), AcceptedWithWaivers)]
#[case("at_most = 1", Some(1500.0), Rejected)]
#[case("at_most = 1", None, Rejected)]
fn a_waiver_can_bound_the_failure(
    #[case] bound: &str,
    #[case] lost: Option<f64>,
    #[case] outcome: Decision,
) {
    let mut record = qualified(1);
    let failed = attempt_at(&mut record, FLOWS);
    *failed = attempt(&key(FLOWS), Verdict::Fail, "records were lost");
    failed
        .evidence
        .measurements
        .extend(lost.map(|lost| measured(Measurement::EXTENT, lost)));
    let waiver = waivers::waiver(FLOWS, &failed.finding.as_ref().unwrap().signature());
    record.run.policy.waivers = waivers::load(&(waiver + bound)).unwrap().waivers;
    assert_eq!(gate(&record).outcome(), outcome);
}

#[test]
fn a_waiver_that_matches_no_case_is_told_in_the_terminal() {
    let policy = waivers::load(&waivers::waiver(
        "exporter::netflow::flows_arive",
        "library-0123abcd",
    ));
    let summary = judged([healthy()], &policy.unwrap()).terminal_summary();
    assert_says(summary, &["it matches no case of this run", FLOWS]);
}

#[test]
fn two_builds_of_one_version_are_two_targets() {
    let built_as = |sum: &str| {
        let (path, sha256) = ("/lib/libdoca_telemetry.so.2".into(), Some(sum.into()));
        healthy().edit(|run| run.plan.environment.libraries = vec![LoadedLibrary { path, sha256 }])
    };
    let (old, new) = (built_as("aa"), built_as("bb"));
    let new = new.edit(|run| {
        let reads = run.attempts.iter_mut().filter(|it| it.key.id == READ);
        reads.for_each(|it| it.verdict = Verdict::Unsupported);
    });
    let report = report([old, new]);
    assert_eq!((report.sites.len(), report.outcome()), (2, Rejected));
    assert_ne!(report.sites[0].name(), report.sites[1].name());
}

#[rstest]
fn an_older_pass_does_not_outrank_a_newer_answer(
    #[values(Verdict::Unsupported, Verdict::Deviation, Verdict::Observed)] newer: Verdict,
) {
    let report = report([healthy(), healthy().with(FLOWS, newer, "why")]);
    assert_eq!(verdict_of(&report, FLOWS), newer);
}

#[test]
fn two_blocked_runs_do_not_compare_as_equal() {
    let block = |run: &mut Run| {
        run.attempts
            .iter_mut()
            .for_each(|it| it.verdict = Verdict::Blocked)
    };
    let [old, new] = [(); 2].map(|()| report([healthy().edit(block)]));
    assert_eq!(RunComparison::new(&old, &new).unwrap().exit_code(), 3);
}

#[test]
fn junit_has_a_red_test_for_each_failure_regression_and_unmet_item() {
    let mut record = qualified(1);
    attempt_at(&mut record, FLOWS).verdict = Verdict::Fail;
    attempt_at(&mut record, VERSIONS).verdict = Verdict::Unsupported;
    attempt_at(&mut record, CAP).evidence.capabilities.clear();
    record.terms.as_mut().unwrap().soak_seconds = 1;
    let junit = output(&gate(&record), "junit.xml");
    let is_red = |test: &&str| test.contains("<failure") || test.contains("<error");
    let red = junit.split("<testcase name=\"").skip(1).filter(is_red);
    let names = Vec::from_iter(red.map(|test| test.split('"').next().unwrap()));
    let expected = [
        FLOWS,
        "install::versions_agree: capability lost",
        "reader::diag::cap::limits@0000:03:00.0: capability lost sync",
        "acceptance::coverage",
        "acceptance::soak",
    ];
    assert_eq!(names, expected);
}
