//! The diag and dpa cases, on cards that behave as real ones are reported to.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use doca_hil_harness::wait_until;
use rstest::rstest;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::labs::SHARED_CARD;
use crate::support::{Bench, Ran, results};

/// `run --sim` with a rig whose card is shared. The cards' state lasts from one run to the next.
fn on_a_shared_card(bench: &Bench, out: &str, arguments: &str) -> Command {
    bench.write("rig.toml", SHARED_CARD);
    let mut run = bench.command(&format!("run --sim --rig rig.toml {arguments} --out {out}"));
    run.env("DOCA_SIM_STATE", bench.path("cards"));
    run
}

fn run_on_a_shared_card(bench: &Bench, out: &str, arguments: &str) -> Ran {
    let output = on_a_shared_card(bench, out, arguments).output();
    bench.finished(output.unwrap(), out)
}

/// A sampler that is still owned would block this case.
fn assert_the_sampler_is_free(bench: &Bench) {
    let arguments =
        "--quirk diag-owner-outlives-process diag::lifecycle::stop_needs_a_configuration";
    run_on_a_shared_card(bench, "afterwards", arguments).exits(0);
}

fn only_case(arguments: &str, exit_code: i32) -> Value {
    let ran = Bench::new().run("out", &format!("--sim {arguments}@03:00.0"));
    ran.exits(exit_code).cases("").remove(0)
}

#[test]
fn the_simulator_answers_as_a_real_card_was_seen_to() {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    bench.write("program.c", include_str!("diag_and_dpa.c"));
    let build = "-Wall -Werror -o program program.c -Idoca/include -Ldoca/lib -ldoca_telemetry";
    let built = bench.program("cc").args(build.split(' ')).output();
    bench.finished(built.unwrap(), "").exits(0);
    let answers = |cards: &str, conditions: &str| {
        let mut program = bench.program(bench.path("program"));
        program
            .env("LD_LIBRARY_PATH", bench.path("doca/lib"))
            .env("DOCA_SIM_STATE", bench.path(cards))
            .env("DOCA_SIM_CONDITIONS", conditions);
        bench.finished(program.output().unwrap(), "").exits(0)
    };
    assert_eq!(
        Vec::from_iter(answers("busy", "").text.lines()),
        [
            "on demand with a period: DOCA_ERROR_INVALID_VALUE",
            "on demand with a ring: DOCA_ERROR_INVALID_VALUE",
            "on demand with neither: DOCA_SUCCESS",
            "data IDs: 39 in 9 groups",
            "sample size before the start: 0",
            "period 0 on demand: DOCA_SUCCESS",
            "single cycles around a new period: 8 0 8",
            "thread list: 1.8 MB",
            "armed at first: 0",
            "counter_start: DOCA_SUCCESS",
            "events read, read again, and after a new start: 2048 2048 10",
        ]
    );
    // The program ended with the tracer running.
    answers("busy", "").says("armed at first: 2\ncounter_start: DOCA_ERROR_BAD_STATE");
    answers("idle", "quiet-card").says("counter_start: DOCA_ERROR_DRIVER");
}

#[rstest]
#[case::by_default("", "DOCA_SUCCESS", Some("0"))]
#[case::as_a_released_fault("--fault diag-early-size-is-zero", "DOCA_SUCCESS", Some("0"))]
#[case::refused("--quirk diag-early-size-refused", "DOCA_ERROR_NOT_SUPPORTED", None)]
fn the_sample_size_before_the_start_is_only_observed(
    #[case] flags: &str,
    #[case] code: &str,
    #[case] size: Option<&str>,
) {
    // A run in which no case passes is incomplete.
    let case = only_case(&format!("{flags} sample_size_needs_a_complete_setup"), 3);
    let seen = &case["evidence"]["observations"];
    assert_eq!(case["verdict"], "observed");
    assert_eq!(seen["get_sample_size before apply_config"], code);
    assert_eq!(seen["the size before apply_config"].as_str(), size);
}

#[rstest]
#[case("firmware-paced", "on_demand_takes_one_sample_a_query")]
#[case("firmware-paced", "on_demand_samples_follow_the_traffic")]
#[case(
    "diag-single-readable-when-full --quirk device-background-traffic",
    "single_mode_samples_follow_the_traffic"
)]
#[case("diag-query-within-ring", "single_mode_fills_its_buffer_once")]
#[case("diag-query-within-ring", "a_slow_reader_is_told_of_its_loss")]
#[case(
    "diag-single-readable-when-full",
    "single_mode_samples_follow_the_traffic"
)]
#[case("diag-arguments-before-state", "restart_needs_a_start")]
#[case(
    "diag-arguments-before-state",
    "ids_are_applied_between_configuration_and_start"
)]
#[case("diag-on-demand-reads-zero", "settings_are_read_back")]
#[case("diag-owner-is-a-function", "a_second_owner_is_refused")]
#[case("diag-owner-per-port", "a_second_owner_is_refused")]
#[case("diag-other-ports-and-links", "counters_follow_their_own_direction")]
#[case("diag-scarce-resources", "samples_fill_their_format")]
#[case(
    "diag-counters-refresh-each-second",
    "on_demand_samples_follow_the_traffic"
)]
#[case("dpa-counters-refresh-each-second", "executions_are_counted")]
#[case("dpa-worst-case-sizes", "dpa::lifecycle::read_needs_a_start")]
#[case("dpa-small-event-maximum", "the_event_maximum_reads_back")]
#[case("dpa-empty-events-hold-old-bytes", "events_have_a_type")]
#[case("dpa-threads-roam", "events_name_an_execution_unit")]
fn another_legal_reading_passes(#[case] quirk: &str, #[case] case: &str) {
    let case = only_case(&format!("--quirk {quirk} {case}"), 0);
    assert_eq!(case["verdict"], "pass", "{case}");
}

#[rstest]
#[case("", ["yes", "yes", "yes", "yes"])]
#[case("--quirk diag-scarce-resources", ["yes", "no", "no", "yes"])]
#[case("--quirk diag-other-ports-and-links", ["no", "yes", "yes", "no"])]
fn an_id_that_the_card_cannot_sample_is_recorded_as_absent(
    #[case] flags: &str,
    #[case] offered: [&str; 4],
) {
    let case = only_case(&format!("{flags} each_data_id_is_offered_or_refused"), 0);
    let recorded = [
        "rx_bytes",
        "icmc_hits",
        "icmc_misses",
        "pcie_write_stall_time",
    ]
    .map(|name| case["evidence"]["capabilities"][format!("diag.id.{name}")].clone());
    assert_eq!(recorded, offered);
}

#[test]
fn a_counter_that_is_refreshed_rarely_must_still_follow_the_bytes() {
    let flags = "--quirk diag-counters-refresh-each-second --fault diag-bytes-in-words";
    let case = only_case(&format!("{flags} on_demand_samples_follow_the_traffic"), 1);
    let message = case["message"].as_str().unwrap();
    assert!(message.contains("a quarter of the witness"), "{message}");
}

/// These two cases use no stimulus, so a lab with a running DPA process gets the same verdicts.
#[rstest]
#[case("dpa-event-type-unwritten", ["fail", "pass"])]
#[case("dpa-event-unit-is-a-counter", ["pass", "fail"])]
#[case("dpa-events-untyped", ["fail", "fail"])]
fn each_defect_of_the_dpa_events_fails_its_own_case(
    #[case] fault: &str,
    #[case] verdicts: [&str; 2],
) {
    let cases = ["events_have_a_type", "events_name_an_execution_unit"];
    let arguments = format!("--sim --fault {fault} {}@03:00.0", cases.join("@03:00.0 "));
    let ran = Bench::new().run("out", &arguments).exits(1);
    assert_eq!(
        cases.map(|case| ran.cases(case)[0]["verdict"].clone()),
        verdicts
    );
}

#[test]
fn without_root_every_case_that_configures_the_sampler_is_blocked() {
    let arguments = "--sim --sim-condition no-root reader::diag@03:00.0";
    let ran = Bench::new().run("out", arguments).exits(3);
    assert_eq!(ran.cases("cap::answers_are_stable")[0]["verdict"], "pass");
    assert!(
        ran.cases("::read::")
            .iter()
            .all(|it| it["verdict"] == "blocked")
    );
    for case in ran.cases("") {
        match case["verdict"].as_str().unwrap() {
            "blocked" => assert_eq!(
                [&case["layer"], &case["call"]],
                ["privilege", "doca_telemetry_diag_apply_config"]
            ),
            other => assert!(["pass", "observed"].contains(&other), "{case}"),
        }
    }
}

#[test]
fn the_same_refusal_of_root_fails() {
    let case = only_case(
        "--fault diag-config-driver-error runs_through_its_states",
        1,
    );
    assert_eq!([&case["verdict"], &case["layer"]], ["fail", "driver"]);
}

#[rstest]
#[case::root("", "", 0, Some("ok"))]
#[case::no_root("--sim-condition no-root", "", 1, Some("problem"))]
#[case::sampler_in_use("--sim-condition foreign-diag-owner", "", 0, Some("ok"))]
#[case::card_without_diag("--sim-condition no-root --sim-card unsupported", "", 0, None)]
#[case::diag_excluded(
    "--sim-condition no-root",
    "[[exclude]]\ncase = \"reader::diag\"\nreason = \"DTS owns it\"",
    0,
    None
)]
fn doctor_judges_the_user_without_the_sampler(
    #[case] flags: &str,
    #[case] rig: &str,
    #[case] exit_code: i32,
    #[case] level: Option<&str>,
) {
    let bench = Bench::new();
    bench.write("rig.toml", format!("format = 1\n{rig}"));
    let ran = bench.doca_hil(&format!("doctor --sim --json --rig rig.toml {flags}"));
    let report: Value = serde_json::from_str(&ran.exits(exit_code).text).unwrap();
    let mut checks = report["checks"].as_array().unwrap().iter();
    let of_root = checks
        .find(|it| it["topic"] == "privilege" && it["message"].as_str().unwrap().contains("root"));
    assert_eq!(of_root.and_then(|check| check["level"].as_str()), level);
}

#[test]
fn a_shared_sampler_gets_no_undefined_call_and_is_left_free() {
    let bench = Bench::new();
    let quirks = "--quirk diag-owner-outlives-process --quirk diag-undefined-calls-crash";
    let ran = run_on_a_shared_card(&bench, "out", &format!("{quirks} reader::diag@03:00.0"));
    let ran = ran.exits(0);
    assert!(!ran.file("results.json").contains("crashed"));
    let untested = results(&ran.out)["untested"].to_string();
    for case in [
        "setup_after_stop",
        "query_needs_a_start",
        "sample_size_needs_a_complete_setup",
        "calls_in_undocumented_order",
        "defaults_and_odd_values",
        "second_context_in_one_process",
    ] {
        assert!(untested.contains(case), "{case}");
    }
    assert_the_sampler_is_free(&bench);
}

#[rstest]
#[case::null_crashes(
    "--fault diag-cap-null-crashes",
    "diag::lifecycle::null_arguments_are_refused"
)]
#[case::a_query_fails("--fault diag-query-driver-error", "every_sample_arrives_once")]
fn a_failing_case_leaves_a_shared_sampler_free(#[case] fault: &str, #[case] case: &str) {
    let bench = Bench::new();
    let arguments = format!("--quirk diag-owner-outlives-process {fault} {case}@03:00.0");
    run_on_a_shared_card(&bench, "out", &arguments).exits(1);
    assert_the_sampler_is_free(&bench);
}

#[test]
fn a_reserved_sampler_is_taken_back_after_a_crash() {
    let quirks = "--quirk diag-owner-outlives-process --quirk diag-undefined-calls-crash";
    let cases = "calls_in_undocumented_order diag::lifecycle::stop_needs_a_configuration";
    let ran = Bench::new().run("out", &format!("--sim {quirks} {cases}"));
    let ran = ran.exits(0);
    assert!(ran.file("results.json").contains("a crash (SIGSEGV)"));
    assert_eq!(ran.with_verdict("pass").len(), 2);
}

#[rstest]
fn a_signal_frees_a_shared_sampler(
    #[values(Signal::INT, Signal::TERM, Signal::HUP)] signal: Signal,
) {
    let bench = Bench::new();
    let soak = "--profile qualification --soak 600 sampling_survives_a_soak@03:00.0";
    let arguments = format!("--quirk diag-owner-outlives-process {soak}");
    let mut run = on_a_shared_card(&bench, "out", &arguments);
    let run = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let is_owned = || {
        let mut files = fs::read_dir(bench.path("cards"))
            .into_iter()
            .flatten()
            .flatten();
        files.any(|file| fs::read_to_string(file.path()).is_ok_and(|it| it.contains("Context")))
    };
    let owned = wait_until(Duration::from_secs(120), || Ok(is_owned().then_some(())));
    let run = run.unwrap();
    kill_process(Pid::from_child(&run), signal).unwrap();
    let ran = bench.finished(run.wait_with_output().unwrap(), "out");
    assert_eq!(owned, Ok(Some(())), "{}", ran.text);
    assert_eq!(ran.exits(3).with_verdict("not-run").len(), 1);
    assert_the_sampler_is_free(&bench);
}
