//! Who is blamed when data do not arrive.

mod private_dts;
mod releases;
mod resident;
mod standings;

use rstest::rstest;
use serde_json::Value;

use crate::support::Bench;

const FEW_SERIES: &str = "exporter::dts::a_few_marked_series_are_scraped";

/// The entry of a run of one case, which must end with that exit code.
#[track_caller]
fn one_case(id: &str, flags: &str, exit_code: i32) -> Value {
    // A run in which no case passes is incomplete.
    let passes = "exporter::dts::status_is_disabled_without_ipc";
    let ran = Bench::new().run("out", &format!("--sim {id} {passes} {flags}"));
    ran.exits(exit_code).cases(id).remove(0)
}

#[track_caller]
fn assert_observes(case: &Value, name: &str, value: &str) {
    let seen = &case["evidence"]["observations"][name];
    assert_eq!(
        (&case["verdict"], seen),
        (&"observed".into(), &value.into()),
        "{case}"
    );
}

#[track_caller]
fn assert_blames(case: &Value, verdict: &str, layer: &str, words: &str) {
    assert_eq!(
        (&case["verdict"], &case["layer"]),
        (&verdict.into(), &layer.into()),
        "{case}"
    );
    assert!(case.to_string().contains(words), "no {words:?} in {case}");
}

#[rstest]
#[case(
    "exporter::otlp::many_logs_arrive_over_http",
    "otlp-drops-rare-log",
    "last seen in the library's calls"
)]
#[case(
    "exporter::prometheus::one_of_each_metric_is_scraped",
    "prometheus-flush-does-nothing",
    "passed its control"
)]
#[case(
    FEW_SERIES,
    "dts-drops-first-page",
    "last seen at another output of the library"
)]
fn a_dropping_exporter_is_blamed(#[case] id: &str, #[case] fault: &str, #[case] hop: &str) {
    let bench = Bench::new();
    let ran = bench.run(
        "out",
        &format!("--sim {id} --fault {fault} --delivery-timeout 3"),
    );
    assert_blames(&ran.exits(1).cases(id)[0], "fail", "library", hop);
}

#[rstest]
fn a_missing_plugin_blocks_its_route(
    #[values(
        "otlp::one_log_arrives_over_http",
        "prometheus::writes_reach_a_late_receiver"
    )]
    id: &str,
) {
    let flags = "--sim-condition no-collectx-plugins --delivery-timeout 1";
    let ran = Bench::new()
        .run("out", &format!("--sim {id} {flags}"))
        .exits(3);
    assert_blames(&ran.cases(id)[0], "blocked", "install", "plug-in");
}

/// A lab will want to waive these, since the real library has them.
#[rstest]
#[case(
    "awkward_labels_are_scraped_unchanged",
    "prometheus-only-quotes-escaped"
)]
#[case(
    "awkward_text_of_an_event_is_scraped_unchanged",
    "prometheus-nothing-escaped"
)]
#[case(
    "bytes_of_an_event_are_scraped_as_numbers",
    "prometheus-byte-as-character"
)]
fn a_defect_of_the_scrape_keeps_its_signature(#[case] name: &str, #[case] fault: &str) {
    let (id, flags) = (
        format!("prometheus::{name}"),
        format!("--fault {fault} --delivery-timeout 4"),
    );
    let [first, second] = [(); 2].map(|()| one_case(&id, &flags, 1)["signature"].clone());
    assert!(first.is_string());
    assert_eq!(first, second);
}

#[test]
fn no_docker_blocks_with_the_remedy() {
    let (bench, id) = (Bench::new(), "exporter::otlp::one_log_arrives_over_http");
    let mut command = bench.command(&format!("run --sim --containers {id} --out out"));
    command.env(
        "DOCKER_HOST",
        format!("unix://{}", bench.path("no.sock").display()),
    );
    let ran = bench.finished(command.output().unwrap(), "out").exits(3);
    assert_blames(&ran.cases(id)[0], "blocked", "receiver", "Docker");
    assert!(
        ran.cases(id)[0]["next_step"]
            .as_str()
            .unwrap()
            .contains("Docker")
    );
}

#[test]
#[ignore = "needs Docker"]
fn docker_no_image_blocks_with_the_remedy() {
    let bench = Bench::new();
    bench.write(
        "rig.toml",
        "[receivers.dts]\nmode = \"container\"\nimage = \"doca-hil/absent:local\"\n",
    );
    let ran = bench
        .run("out", &format!("--sim --rig rig.toml {FEW_SERIES}"))
        .exits(3);
    assert_blames(
        &ran.cases(FEW_SERIES)[0],
        "blocked",
        "receiver",
        "doca-hil/absent:local",
    );
    assert!(ran.cases(FEW_SERIES)[0]["next_step"].is_string());
}

#[test]
#[ignore = "needs a minute"]
fn heavy_events_beyond_the_first_block_are_judged_too() {
    let bench = Bench::new();
    let cases = "many_metrics typed_events_in typed_events_over typed_events_passed many_logs";
    let of = |events| {
        bench
            .run(events, &format!("--sim --events {events} {cases}"))
            .exits(0)
            .file("snapshot.txt")
    };
    assert_eq!(of("2001"), of("100"));
    let flags = "--sim --delivery-timeout 2 --fault prometheus-gauge-keeps-first prometheus::many_metrics_are_scraped";
    bench.run("red", &format!("{flags} --events 1001")).exits(1);
}
