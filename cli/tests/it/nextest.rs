//! The `conformance` test target, driven as nextest drives it.

use rstest::rstest;

use crate::supervision::case_that_catches;
use crate::support::{Bench, Ran};

fn nextest(bench: &Bench, variables: &[(&str, &str)], case: &str) -> Ran {
    let mut command = bench.command(&format!("nextest runs/id {} {case}", std::process::id()));
    bench.finished(
        command.envs(variables.iter().copied()).output().unwrap(),
        "runs/latest",
    )
}

#[rstest]
#[case("", "needs a target")]
#[case("sim", "refuses a simulated DOCA")]
#[case("doca", "refuses a simulated DOCA")]
#[case("nowhere", "no DOCA found")]
fn the_lab_profile_refuses_a_missing_or_simulated_target(
    #[case] target: &str,
    #[case] reason: &str,
) {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    let variables = [("NEXTEST_PROFILE", "lab"), ("DOCA_HIL_TARGET", target)];
    assert!(
        !nextest(&bench, &variables, "")
            .exits(2)
            .says(reason)
            .out
            .exists()
    );
}

#[test]
fn listing_ignores_what_is_unsupported_and_the_report_misses_what_never_ran() {
    let bench = Bench::new();
    let variables = [(
        "DOCA_HIL_ARGS",
        "--sim-release 3.0 reader::phy::read reader::diag::cap",
    )];
    let listing = nextest(&bench, &variables, "").exits(0);
    assert_eq!(
        nextest(&bench, &variables, "").text,
        listing.text,
        "nextest lists twice"
    );
    let (ignored, to_run): (Vec<&str>, Vec<&str>) = listing
        .text
        .lines()
        .partition(|line| line.starts_with("ignore reader::phy"));
    assert!(
        !ignored.is_empty()
            && to_run
                .iter()
                .all(|line| line.starts_with("run reader::diag"))
    );

    nextest(&bench, &[], &to_run[0]["run ".len()..])
        .exits(0)
        .says("simulated");
    bench.doca_hil("report runs/latest").exits(3);
    assert_eq!(listing.with_verdict("unsupported").len(), ignored.len());
    assert_eq!(listing.with_verdict("not-run").len(), to_run.len() - 1);
}

#[rstest]
#[case("--fault diag-query-crashes", "crashed")]
#[case("--sim-condition no-privilege", "blocked")]
fn what_would_fail_a_run_is_red(#[case] arguments: &str, #[case] reason: &str) {
    let bench = Bench::new();
    let case = case_that_catches("diag-query-crashes");
    nextest(&bench, &[("DOCA_HIL_ARGS", arguments)], "")
        .exits(0)
        .says(&format!("run {case}"));
    nextest(&bench, &[], &case).exits(1).says(reason);
}
