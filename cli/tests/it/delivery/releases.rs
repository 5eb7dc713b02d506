//! Releases without the metrics API, where typed events are what is delivered.

use rstest::rstest;

use super::{FEW_SERIES, assert_blames, assert_observes, one_case};
use crate::support::Bench;

const OLD: &str = "--sim-release 3.0 --delivery-timeout 4";
const LABELS: &str = "exporter::prometheus::awkward_labels_are_scraped_unchanged";
const TEXT: &str = "exporter::prometheus::awkward_text_of_an_event_is_scraped_unchanged";
const BYTES: &str = "exporter::prometheus::bytes_of_an_event_are_scraped_as_numbers";
const MANY_SCRAPED: &str = "exporter::prometheus::many_metrics_are_scraped_while_published";
const MANY_PUSHED: &str = "exporter::otlp::many_metrics_arrive_over_http";

#[rstest]
#[case("exporter::otlp", 29, 20)]
#[case("exporter::prometheus", 31, 27)]
#[case("exporter::dts", 36, 6)]
fn only_cases_about_the_newer_calls_are_unsupported(
    #[case] suite: &str,
    #[case] run: usize,
    #[case] unsupported: usize,
) {
    let arguments = format!("--sim --sim-release 3.0 {suite} status_is_disabled_without_ipc");
    let cases = Bench::new().run("out", &arguments).exits(0).cases(suite);
    let count = |verdict: &str| cases.iter().filter(|it| it["verdict"] == verdict).count();
    assert_eq!(
        (count("pass") + count("observed"), count("unsupported")),
        (run, unsupported)
    );
}

#[rstest]
#[case(LABELS, "prometheus-only-quotes-escaped", "unknown escape")]
#[case(TEXT, "prometheus-only-quotes-escaped", "unknown escape")]
#[case(TEXT, "prometheus-nothing-escaped", "closing quote")]
#[case(BYTES, "prometheus-byte-as-character", "not a number")]
#[case(MANY_SCRAPED, "prometheus-gauge-keeps-first", "stays at")]
#[case(MANY_SCRAPED, "file-flush-does-nothing", "missing")]
#[case(MANY_PUSHED, "otlp-drops-rare-point", "series sent")]
#[case(MANY_PUSHED, "otlp-sends-twice", "repeated")]
#[case(FEW_SERIES, "dts-drops-first-page", "missing")]
fn defects_are_caught_with_typed_events(
    #[case] id: &str,
    #[case] fault: &str,
    #[case] words: &str,
) {
    let case = one_case(id, &format!("{OLD} --fault {fault}"), 1);
    assert_blames(&case, "fail", "library", words);
}

#[test]
fn a_scrape_of_typed_events_is_judged_and_a_push_is_observed() {
    assert_eq!(one_case(MANY_SCRAPED, OLD, 0)["verdict"], "pass");
    assert_observes(&one_case(MANY_PUSHED, OLD, 0), "clause", "holds");
}

#[rstest]
#[case(MANY_PUSHED, "exporter-events-not-exported", "not exported")]
#[case(
    MANY_SCRAPED,
    "prometheus-indexes-ignored",
    "a later record replaces an earlier one"
)]
#[case(
    TEXT,
    "prometheus-indexes-ignored --quirk exporter-events-without-text",
    "their text is no label"
)]
fn another_mapping_is_observed(#[case] id: &str, #[case] quirk: &str, #[case] seen: &str) {
    let case = one_case(id, &format!("{OLD} --quirk {quirk}"), 0);
    assert_observes(&case, "typed events", seen);
}

#[rstest]
#[case(
    "exporter::otlp::one_of_each_metric_arrives_over_grpc",
    "otlp-grpc-needs-option"
)]
#[case(
    "exporter::prometheus::one_of_each_metric_is_written",
    "prometheus-remote-write-needs-option"
)]
fn a_guessed_variable_fails_no_library(#[case] id: &str, #[case] quirk: &str) {
    let flags = "--sim-release 3.4 --delivery-timeout 4";
    assert_observes(&one_case(id, flags, 0), "clause", "holds");
    let ignored = one_case(id, &format!("{flags} --quirk {quirk}"), 0);
    assert_observes(&ignored, "clause", "does not hold");
}
