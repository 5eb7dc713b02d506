//! Cases that rest on the smoke of a route that loses everything.

use rstest::rstest;
use serde_json::Value;

use crate::support::{Bench, Ran};

const SMOKE: &str = "exporter::prometheus::one_of_each_metric_is_scraped";
/// With one job, the last of these begins well after the smoke has failed twice.
const OTHERS: &str = "prometheus::awkward_labels_are_scraped prometheus::edge_values_are_scraped";
const LAST: &str = "prometheus::scrape_is_well_formed";
const BROKEN: &str = "--sim --jobs 1 --delivery-timeout 1 --fault prometheus-flush-does-nothing";

fn broken(bench: &Bench, out: &str, flags: &str) -> Ran {
    bench.run(out, &format!("{BROKEN} {SMOKE} {OTHERS} {LAST} {flags}"))
}

fn attempts(case: &Value) -> usize {
    case["attempts"].as_array().unwrap().len()
}

fn rests(case: &Value) -> bool {
    case["message"].as_str().unwrap().contains("it rests on")
}

/// Writes the waiver for what that case finds when it runs alone.
fn waive_alone(bench: &Bench, case: &str, file: &str) {
    let out = format!("alone-{file}");
    let alone = bench.run(&out, &format!("{BROKEN} {case}")).exits(1);
    assert_eq!(attempts(&alone.cases(case)[0]), 1);
    bench
        .doca_hil(&format!(
            "waive {out} 1 --ticket T-1 --until 2999-01-01 --waivers {file}"
        ))
        .exits(0);
}

#[rstest]
#[case("prometheus-flush-does-nothing", SMOKE, OTHERS, LAST)]
#[case(
    "file-nothing-written",
    "exporter::file_write::one_record_is_stored",
    "file_write::a_full_buffer_delivers",
    "file_write::many_records_are_stored"
)]
#[case(
    "netflow-flush-does-nothing",
    "exporter::netflow::one_flow_arrives_on_flush",
    "netflow::files_rotate_by_age",
    "netflow::header_carries_the_wall_clock"
)]
#[case(
    "otlp-logs-flush-does-nothing",
    "exporter::otlp::one_log_arrives_over_http",
    "otlp::logs_last",
    "otlp::many_logs_arrive_over_http"
)]
#[case(
    "dts-drops-everything",
    "exporter::dts::one_of_each_metric_is_scraped",
    "dts::a_few_marked dts::awkward_labels_are_scraped",
    "dts::edge_values_are_scraped"
)]
fn a_shortened_wait_names_its_smoke_and_finds_what_the_whole_one_does(
    #[case] fault: &str,
    #[case] smoke: &str,
    #[case] others: &str,
    #[case] last: &str,
) {
    let bench = Bench::new();
    let flags = format!("--sim --jobs 1 --seed 1 --delivery-timeout 2 --fault {fault}");
    let ran = bench
        .run("all", &format!("{flags} {smoke} {others} {last}"))
        .exits(1);
    assert_eq!(attempts(&ran.cases(smoke)[0]), 2);
    let (short, whole) = (
        &ran.cases(last)[0],
        &bench.run("alone", &format!("{flags} {last}")).cases(last)[0],
    );
    let message = short["message"].as_str().unwrap();
    assert!(
        message.contains(&format!("it rests on {smoke}, which failed twice")),
        "{message}"
    );
    assert!(!rests(whole) && short["verdict"] != "pass");
    for key in ["verdict", "signature", "layer"] {
        assert_eq!(short[key], whole[key]);
    }
}

#[test]
fn only_its_own_waiver_covers_a_case_and_it_then_waits_in_full() {
    let bench = Bench::new();
    waive_alone(&bench, SMOKE, "smoke.toml");
    waive_alone(&bench, LAST, "last.toml");

    let ran = broken(&bench, "smoke", "--waivers smoke.toml").exits(1);
    assert_eq!(ran.cases(SMOKE)[0]["verdict"], "waived");
    let last = &ran.cases(LAST)[0];
    assert!(rests(last) && last["verdict"] == "fail");

    let last = &broken(&bench, "last", "--waivers last.toml")
        .exits(1)
        .cases(LAST)[0];
    assert!(!rests(last) && last["verdict"] == "waived");

    // Given afterwards, it holds for a shortened wait only beside the smoke's.
    let later = |out: &str, file: &str| {
        let report = bench
            .command(&format!("report smoke --waivers {file} --out {out}"))
            .output();
        bench.finished(report.unwrap(), out).cases(LAST)[0]["verdict"].clone()
    };
    assert_eq!(later("own", "last.toml"), "fail");
    bench
        .doca_hil("waive alone-smoke.toml 1 --ticket T-1 --until 2999-01-01 --waivers last.toml")
        .exits(0);
    assert_eq!(later("both", "last.toml"), "waived");
}

#[test]
fn a_waiver_for_the_cause_holds_on_the_next_night() {
    let bench = Bench::new();
    assert!(rests(&broken(&bench, "first", "").exits(1).cases(LAST)[0]));
    bench
        .doca_hil("waive first 1 --ticket T-1 --until 2999-01-01")
        .exits(0);
    let next = broken(&bench, "next", "--waivers waivers.toml");
    assert_eq!(next.with_verdict("waived").len(), 4);
}

#[test]
fn a_repeated_case_waits_in_full_and_runs_as_often_as_asked() {
    let ran = Bench::new()
        .run("out", &format!("{BROKEN} {SMOKE} {LAST} --repeat 2"))
        .exits(1);
    assert!(
        ran.cases("")
            .iter()
            .all(|it| attempts(it) == 2 && !rests(it))
    );
}

#[test]
fn a_slow_route_gets_its_whole_deadline_beside_a_broken_one() {
    let flags = "--sim --jobs 2 --delivery-timeout 4 --quirk prometheus-lagging-values --fault otlp-logs-flush-does-nothing";
    let ran = Bench::new()
        .run(
            "out",
            &format!("{flags} one_log_arrives_over_http {SMOKE} {OTHERS} {LAST}"),
        )
        .exits(1);
    assert_eq!(attempts(&ran.cases("one_log_arrives")[0]), 2);
    assert!(
        ran.cases("prometheus")
            .iter()
            .all(|it| it["verdict"] == "pass"),
        "{}",
        ran.text
    );
}
