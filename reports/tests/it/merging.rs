//! Runners, shards and the plan.

use doca_hil_reports::*;

use crate::lab::*;

fn on(host: &str) -> Run {
    lab(host, 1, &ALL)
}

fn shards() -> Vec<Run> {
    vec![
        on("a").shard(&[VERSIONS, CAP]),
        on("b").shard(&[FLOWS]),
        on("c").shard(&[READ, LOAD]),
    ]
}

fn against(plans: &[Run], runs: Vec<Run>) -> Report {
    let awaited = Awaited {
        plans: plans.iter().map(|run| run.plan.clone()).collect(),
        ..Awaited::default()
    };
    Report::judge(
        runs.into_iter().map(record).collect(),
        awaited,
        &Policy::default(),
    )
    .unwrap()
}

fn refusal(runs: Vec<Run>) -> RecordError {
    Report::new(runs, &Policy::default()).unwrap_err()
}

#[test]
fn shards_add_up_to_a_single_run() {
    let merged = against(&[on("planner")], shards());
    assert_eq!(merged.outcome(), Decision::Accepted);
    assert_eq!(merged.snapshot(), report([healthy()]).snapshot());
}

#[test]
fn shards_may_all_hold_the_verdicts_that_listing_gave() {
    let listed = |run: &mut Run| {
        run.attempts
            .push(attempt(&key(FLOWS), Verdict::Unsupported, "absent"))
    };
    let merged = report([
        on("a").shard(&[VERSIONS, CAP]).edit(listed),
        on("b").shard(&[READ, LOAD]).edit(listed),
    ]);
    assert_eq!((merged.sites.len(), merged.exit_code()), (1, 0));
}

#[test]
fn a_lost_shard_is_named() {
    let merged = report(shards().into_iter().take(2));
    assert_eq!(merged.exit_code(), 3);
    assert_says(
        merged.terminal_summary(),
        &[&format!("NOT-RUN {LOAD}@{PORT}"), READ],
    );
}

#[test]
fn a_runner_that_never_reported_is_named() {
    let merged = against(&[on("a"), on("b")], vec![on("a")]);
    assert_eq!((merged.exit_code(), merged.count(Verdict::NotRun)), (3, 8));
    assert_says(&merged.warnings[0], &["on b"]);
    assert_eq!(against(&[on("a")], Vec::new()).exit_code(), 3);
}

#[test]
fn a_narrower_run_does_not_answer_a_plan() {
    assert_eq!(
        against(&[on("a")], vec![lab("a", 1, &[VERSIONS])]).exit_code(),
        3
    );
}

#[test]
fn one_machine_does_not_answer_for_another() {
    for done in [&[][..], &[VERSIONS]] {
        let merged = report([on("a"), on("b").shard(done)]);
        assert_eq!((merged.sites.len(), merged.exit_code()), (2, 3));
    }
    let merged = report([on("a").with(READ, Verdict::Fail, "stuck"), on("b")]);
    assert_eq!(
        (merged.count(Verdict::Fail), merged.count(Verdict::Pass)),
        (1, 15)
    );
    assert!(merged.cases().all(|(_, case)| !case.flaky));
}

#[test]
fn sides_and_releases_stay_apart() {
    let arm = on("a").edit(|run| run.plan.environment.side = Side::Arm);
    assert_eq!(
        report([on("a"), arm, on("a").release("3.4.0112")])
            .sites
            .len(),
        3
    );
}

#[test]
fn nothing_counts_twice() {
    let run = healthy();
    assert_says(refusal(vec![run.clone(), run]), &["the same run"]);
    let mut runs = shards();
    runs.push(on("d").shard(&[READ]));
    assert_says(refusal(runs), &["shard cannot count twice", READ]);
}

#[test]
fn a_simulated_run_does_not_count_as_a_real_one() {
    assert_says(
        refusal(vec![on("a"), on("b").edit(|run| run.plan.simulated = true)]),
        &["is simulated"],
    );
}
