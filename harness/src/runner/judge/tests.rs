use std::time::Duration;

use doca_hil_ffi::{DocaError, Status, TraceLog, TracedCall};

use super::*;
use crate::lab::worker::{Account, Exit, WorkDir, outcome};
use Standing::{Advised, Required, Unspecified};
use doca_hil_reports::Layer;
use rstest::rstest;

#[rstest]
#[case(Ok(()), Required, 1, Verdict::Pass)]
#[case(Ok(()), Advised, 1, Verdict::Pass)]
#[case(Ok(()), Required, 0, Verdict::Inconclusive)]
#[case(Ok(()), Unspecified, 1, Verdict::Observed)]
#[case(Ok(()), Unspecified, 0, Verdict::Inconclusive)]
#[case(Err(Stop::broken("x")), Required, 1, Verdict::Fail)]
#[case(Err(Stop::broken("x")), Advised, 1, Verdict::Deviation)]
#[case(Err(Stop::broken("x")), Unspecified, 1, Verdict::Observed)]
#[case(Err(Stop::malfunction("x")), Advised, 0, Verdict::Fail)]
#[case(Err(Stop::malfunction("x")), Unspecified, 0, Verdict::Fail)]
#[case(Err(Stop::unsupported("x")), Required, 0, Verdict::Unsupported)]
#[case(
    Err(Stop::blocked(Layer::Rig, "x", "y")),
    Required,
    3,
    Verdict::Blocked
)]
#[case(Err(Stop::inconclusive("x")), Required, 3, Verdict::Inconclusive)]
fn the_outcome_and_the_standing_give_the_verdict(
    #[case] outcome: Outcome,
    #[case] standing: Standing,
    #[case] checks: u64,
    #[case] expected: Verdict,
) {
    let mut evidence = Evidence {
        checks,
        ..Evidence::default()
    };
    let (verdict, finding) = verdict(outcome, standing, standing, &mut evidence);
    assert_eq!(verdict, expected);
    assert_eq!(finding.is_none(), verdict == Verdict::Pass);
    if matches!(verdict, Verdict::Fail | Verdict::Blocked) {
        let finding = finding.unwrap();
        assert!(finding.layer.is_some() && finding.next_step.is_some());
    }
}

#[rstest]
#[case(Ok(()), "holds")]
#[case(Err(Stop::broken("x").values("DOCA_ERROR_BAD_STATE", "DOCA_SUCCESS")), "DOCA_SUCCESS")]
#[case(Err(Stop::broken("x").values(7, 12345)), "does not hold")]
fn a_clause_of_a_later_release_is_recorded_for_the_snapshot(
    #[case] outcome: Outcome,
    #[case] recorded: &str,
) {
    let mut evidence = Evidence {
        checks: 1,
        observations: [("other".into(), "thing".into())].into(),
        ..Evidence::default()
    };
    assert_eq!(
        verdict(outcome, Required, Unspecified, &mut evidence).0,
        Verdict::Observed
    );
    assert_eq!(evidence.observations["clause"], recorded);
}

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    BeforeAnyCall,
    Loading,
    InACall,
    InAnIllegalCall,
    AfterACall,
}

const LONG: Duration = Duration::from_secs(9);
const SEGV: Exit = Exit::Signal(libc::SIGSEGV);

#[rstest]
#[case(SEGV, Moment::InACall, Cause::Malfunction, "doca_call crashed")]
#[case(SEGV, Moment::InAnIllegalCall, Cause::Broken, "doca_call crashed")]
#[case(
    SEGV,
    Moment::AfterACall,
    Cause::Malfunction,
    "crashed after doca_call had returned"
)]
#[case(
    SEGV,
    Moment::Loading,
    Cause::Malfunction,
    "crashed while it was being loaded"
)]
#[case(
    SEGV,
    Moment::BeforeAnyCall,
    Cause::Inconclusive,
    "before any DOCA call"
)]
#[case(
    Exit::Signal(libc::SIGKILL),
    Moment::InACall,
    Cause::Inconclusive,
    "killed by signal 9"
)]
#[case(
    Exit::Signal(libc::SIGKILL),
    Moment::InAnIllegalCall,
    Cause::Inconclusive,
    "killed by signal 9"
)]
#[case(
    Exit::Hung(LONG),
    Moment::InACall,
    Cause::Malfunction,
    "doca_call hung for 9 s"
)]
#[case(
    Exit::OutOfTime(LONG),
    Moment::InACall,
    Cause::Inconclusive,
    "no call hung"
)]
#[case(
    Exit::OutOfTime(LONG),
    Moment::Loading,
    Cause::Malfunction,
    "hung while it was being loaded"
)]
#[case(
    Exit::Code(0),
    Moment::InACall,
    Cause::Malfunction,
    "doca_call ended the process"
)]
#[case(
    Exit::Code(1),
    Moment::Loading,
    Cause::Malfunction,
    "ended the process while"
)]
#[case(
    Exit::Code(0),
    Moment::AfterACall,
    Cause::Inconclusive,
    "exited with status 0"
)]
#[case(Exit::Interrupted, Moment::InACall, Cause::Inconclusive, "interrupted")]
fn a_death_is_judged_by_when_and_how_it_came(
    #[case] exit: Exit,
    #[case] moment: Moment,
    #[case] cause: Cause,
    #[case] message: &str,
) {
    let call = TracedCall {
        sequence: 1,
        function: "doca_call".into(),
        arguments: Vec::new(),
        result: (moment == Moment::AfterACall).then_some(Status::Returned(DocaError::SUCCESS)),
    };
    let has_called = !matches!(moment, Moment::BeforeAnyCall | Moment::Loading);
    let parent = tempfile::tempdir().unwrap();
    let ended = Ended {
        exit,
        full_folder: None,
        account: Account {
            loading: moment == Moment::Loading,
            left_contract: moment == Moment::InAnIllegalCall,
            ..Account::default()
        },
        trace: Some(TraceLog {
            calls: Vec::from_iter(has_called.then_some(call)),
            ..TraceLog::default()
        }),
        dir: WorkDir::create(parent.path(), "case").unwrap(),
    };
    let stop = outcome(&ended).unwrap_err();
    assert_eq!(stop.cause, cause);
    assert!(
        stop.finding.message.contains(message),
        "{}",
        stop.finding.message
    );
    if exit == SEGV && stop.blames_product() {
        assert_eq!(stop.finding.observed.unwrap(), "a crash (SIGSEGV)");
    }
}

#[test]
fn an_open_question_is_answered_by_its_own_observations() {
    let mut evidence = Evidence {
        checks: 1,
        observations: [("code".into(), "7".into())].into(),
        ..Evidence::default()
    };
    let (verdict, finding) = verdict(Ok(()), Unspecified, Unspecified, &mut evidence);
    assert_eq!(
        (verdict, finding.unwrap().message.as_str()),
        (Verdict::Observed, "code: 7")
    );
}

fn ended_with(exit: Exit, parent: &tempfile::TempDir) -> Ended {
    let call = TracedCall {
        sequence: 1,
        function: "doca_call".into(),
        arguments: Vec::new(),
        result: None,
    };
    Ended {
        exit,
        full_folder: None,
        account: Account::default(),
        trace: Some(TraceLog {
            calls: vec![call],
            ..TraceLog::default()
        }),
        dir: WorkDir::create(parent.path(), "case").unwrap(),
    }
}

#[rstest]
#[case(
    "memory allocation of 64 bytes failed\nnote: run with",
    Cause::Inconclusive
)]
#[case("free(): invalid pointer", Cause::Malfunction)]
fn an_abort_for_lack_of_our_own_memory_is_no_crash(#[case] output: &str, #[case] cause: Cause) {
    let parent = tempfile::tempdir().unwrap();
    let ended = ended_with(Exit::Signal(libc::SIGABRT), &parent);
    fs_err::write(ended.dir.output(), output).unwrap();
    assert_eq!(outcome(&ended).unwrap_err().cause, cause);
}

#[rstest]
#[case(Err(Stop::broken("x")), Required, true, Some(Cause::Inconclusive))]
#[case(Err(Stop::broken("x")), Required, false, Some(Cause::Broken))]
#[case(Ok(()), Unspecified, true, Some(Cause::Inconclusive))]
#[case(Ok(()), Required, true, None)]
fn a_full_folder_voids_only_what_a_receiver_may_have_lost(
    #[case] outcome: Outcome,
    #[case] standing: Standing,
    #[case] used_a_receiver: bool,
    #[case] cause: Option<Cause>,
) {
    let parent = tempfile::tempdir().unwrap();
    let mut ended = ended_with(Exit::Code(0), &parent);
    ended.full_folder = Some("/tmp".into());
    let receiver = used_a_receiver.then(|| ("dts".into(), "1".into()));
    ended.account.evidence.receivers.extend(receiver);
    let outcome = unless_starved(outcome, standing, &ended);
    assert_eq!(outcome.err().map(|stop| stop.cause), cause);
}
