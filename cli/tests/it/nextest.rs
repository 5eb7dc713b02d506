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

/// Runs each test that the listing does not ignore, and gives the names of the red ones.
fn red_tests(bench: &Bench, arguments: &str) -> Vec<String> {
    let listing = nextest(bench, &[("DOCA_HIL_ARGS", arguments)], "").exits(0);
    let tests = listing
        .text
        .lines()
        .filter_map(|line| line.strip_prefix("run "));
    let is_red = |test: &&str| nextest(bench, &[], test).code != Some(0);
    tests.filter(is_red).map(String::from).collect()
}

#[rstest]
#[case("", None)]
#[case("--sim-condition quiet-card", None)]
#[case(
    "--sim-release 3.0 --baseline golden",
    Some("reader::phy::read::speed_is_the_ports@0000:03:00.1")
)]
#[case("--require-acceptance", Some("plan::can_come_out_green"))]
#[case("--rig hot.toml", Some("plan::can_come_out_green"))]
#[case("--rig slow.toml reader::phy::cadence::counters", Some("site::last"))]
fn nextest_is_red_wherever_run_is(#[case] flags: &str, #[case] red: Option<&str>) {
    const CASES: &str = "install::version_sources_agree reader::phy::read::speed site::";
    let bench = Bench::new();
    let limit = |limit| {
        format!(
            "[[acceptance.limits]]\nport.{limit}\n[[check]]\nname = 'last'\nclause = 'x'\ncommand = ['true']"
        )
    };
    bench.write("well.toml", limit("module_celsius.at_most = 70"));
    bench.write("hot.toml", limit("module_celsius.at_most = 40"));
    bench.write("slow.toml", limit("read_latency_us.at_most = 0.001"));
    bench
        .run("well", &format!("--sim --rig well.toml {CASES}"))
        .exits(0);
    bench.doca_hil("golden accept well --force").exits(0);
    let rig = if flags.contains("--rig") {
        ""
    } else {
        "--rig well.toml"
    };
    let arguments = format!("{CASES} {rig} {flags}");

    let ran = bench.run("out", &format!("--sim {arguments}"));
    assert_eq!(ran.code != Some(0), red.is_some(), "{}", ran.text);
    let found = red_tests(&bench, &arguments);
    assert!(
        red.map_or(found.is_empty(), |red| found.iter().any(|it| it == red)),
        "{found:?}"
    );
}
