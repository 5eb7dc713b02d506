//! What it takes to be accepted.

use doca_hil_reports::Decision::{Accepted, Incomplete, Rehearsal, Rejected};
use doca_hil_reports::*;
use rstest::rstest;

use crate::lab::*;

fn every_read(run: &mut Run, verdict: Verdict) {
    run.attempts
        .iter_mut()
        .filter(|attempt| attempt.key.id == READ)
        .for_each(|attempt| attempt.verdict = verdict);
}

#[rstest]
#[case::healthy(|_: &mut Run| {}, Accepted, 0, "")]
#[case::simulated(|r: &mut Run| r.plan.simulated = true, Rehearsal, 0, "")]
#[case::failure(|r: &mut Run| r.attempts[0].verdict = Verdict::Fail, Rejected, 1, "1 case failed")]
#[case::waived_without_a_waiver(|r: &mut Run| r.attempts[0].verdict = Verdict::Waived, Rejected, 1, "failed")]
#[case::deviation(|r: &mut Run| r.attempts[0].verdict = Verdict::Deviation, Accepted, 0, "")]
#[case::strict(|r: &mut Run| (r.attempts[0].verdict, r.plan.strict) = (Verdict::Deviation, true), Rejected, 1, "failed")]
#[case::blocked(|r: &mut Run| r.attempts[0].verdict = Verdict::Blocked, Incomplete, 3, "blocked")]
#[case::advised_and_blocked(
    |r: &mut Run| (r.attempts[0].verdict, r.plan.cases[0].clause.standing) = (Verdict::Blocked, Standing::Advised),
    Accepted, 0, ""
)]
#[case::unfinished(|r: &mut Run| drop(r.attempts.pop()), Incomplete, 3, "1 planned case not run")]
#[case::nothing_passed(|r: &mut Run| r.attempts.iter_mut().for_each(|a| a.verdict = Verdict::Observed), Incomplete, 3, "no case passed")]
#[case::unplanned_failure(|r: &mut Run| r.attempts.push(attempt(&key("x"), Verdict::Fail, "")), Rejected, 1, "failed")]
#[case::lesser_profile(|r: &mut Run| r.plan.profile = Profile::Full, Incomplete, 0, "not qualification")]
#[case::filtered(|r: &mut Run| r.plan.filters.push("diag".into()), Incomplete, 0, "filtered")]
#[case::no_rig(|r: &mut Run| r.plan.expected = Expectations::default(), Incomplete, 0, "no rig")]
#[case::failed_upgrade(|r: &mut Run| r.plan.environment.doca_version = Some("3.4.0112".into()), Rejected, 1, "expects 3.6")]
#[case::old_firmware(|r: &mut Run| r.plan.environment.cards[0].firmware = Some("32.1".into()), Rejected, 1, "firmware")]
#[case::unknown_firmware(|r: &mut Run| r.plan.environment.cards[0].firmware = None, Incomplete, 0, "could not be read")]
#[case::other_card(|r: &mut Run| r.plan.environment.cards[0].serial = Some("SN9".into()), Rejected, 1, "serial")]
#[case::absent_card(|r: &mut Run| r.plan.expected.cards[0].address = "0000:af:00".into(), Incomplete, 3, "0000:af:00")]
#[case::absent_side(|r: &mut Run| r.plan.expected.sides.push(Side::Arm), Incomplete, 0, "arm side")]
#[case::untested_domain(|r: &mut Run| r.plan.expected.cards[0].domains.push("phy".into()), Incomplete, 0, "phy")]
#[case::lost_domain(|r: &mut Run| every_read(r, Verdict::Unsupported), Rejected, 1, "diag domain")]
fn outcomes(
    #[case] change: fn(&mut Run),
    #[case] outcome: Decision,
    #[case] code: u8,
    #[case] reason: &str,
) {
    let report = report([healthy().edit(change)]);
    assert_eq!(
        (report.outcome(), report.exit_code()),
        (outcome, code),
        "{:?}",
        report.reasons
    );
    assert_says(
        report.reasons.first().map_or("", |reason| &reason.text),
        &[reason],
    );
    let junit = output(&report, "junit.xml");
    assert_eq!(
        junit.contains("<failure") || junit.contains("<error"),
        code != 0,
        "{junit}"
    );
}

#[test]
fn both_sides_of_the_same_card_make_an_acceptance() {
    let both = |run: &mut Run| run.plan.expected.sides.push(Side::Arm);
    let arm = || {
        lab("dpu", 1, &[READ, LOAD])
            .edit(both)
            .edit(|run| run.plan.environment.side = Side::Arm)
    };
    assert_eq!(report([healthy().edit(both), arm()]).outcome(), Accepted);

    let another = arm().edit(|run| {
        (
            run.plan.environment.cards[0].serial,
            run.plan.expected.cards[0].serial,
        ) = (Some("SN9".into()), None)
    });
    assert_eq!(
        report([healthy().edit(both), another]).outcome(),
        Incomplete
    );
}

#[test]
fn a_pass_in_a_rerun_is_a_flake() {
    let first = healthy().with(FLOWS, Verdict::Fail, "lost");
    let rerun = lab("lab-1", 1, &[FLOWS]).edit(|run| run.plan.filters.push(FLOWS.into()));
    let report = report([first, rerun]);
    let case = report.sites[0].case(&key(FLOWS)).unwrap();
    assert_eq!(
        (case.flaky, case.attempts.len(), report.outcome()),
        (true, 2, Rejected)
    );
    assert_says(report.terminal_summary(), &["flaky      fail, then pass"]);
}

#[test]
fn a_pass_after_the_lab_was_mended_is_a_pass() {
    let first = healthy().with(FLOWS, Verdict::Blocked, "receiver down");
    let rerun = lab("lab-1", 1, &[FLOWS]).edit(|run| run.plan.filters.push(FLOWS.into()));
    assert_eq!(report([first, rerun]).outcome(), Accepted);
}
