//! What no source promises is observed, and what was published must still arrive unchanged.

use rstest::rstest;

use super::{assert_blames, assert_observes, one_case};

#[rstest]
fn the_digits_of_a_scraped_double_are_observed(
    #[values("prometheus", "dts")] suite: &str,
    #[values("3.0", "3.6")] release: &str,
    #[values(("", "6"), ("--quirk prometheus-exact-doubles", "17"))] (quirk, digits): (&str, &str),
) {
    let id = format!("exporter::{suite}::digits_of_a_scraped_double");
    let case = one_case(&id, &format!("--sim-release {release} {quirk}"), 0);
    assert_observes(&case, "significant digits of a double", digits);
}

#[test]
fn a_double_that_is_wrong_within_six_digits_fails() {
    let id = "exporter::prometheus::edge_values_are_scraped_exactly";
    let case = one_case(id, "--fault prometheus-gauge-loses-precision", 1);
    assert_blames(&case, "fail", "library", "1e-300 as the value of");
}

#[rstest]
fn a_typed_event_is_scraped_under_the_name_of_its_field(
    #[values("prometheus", "dts")] suite: &str,
) {
    let case = one_case(
        &format!("exporter::{suite}::typed_events_in_a_scrape"),
        "",
        0,
    );
    assert_observes(&case, "many events", "FIELD, with text as labels");
}

#[rstest]
#[case("otlp::delivery_resumes_after_a_restart_over_http", "otlp-gives-up")]
#[case("otlp::late_receiver_is_reached_over_grpc", "otlp-gives-up")]
#[case(
    "prometheus::writes_resume_after_a_restart",
    "prometheus-remote-write-gives-up"
)]
fn recovery_from_an_outage_is_observed(#[case] id: &str, #[case] quirk: &str) {
    assert_observes(&one_case(id, "", 0), "delivery", "resumes");
    let case = one_case(id, &format!("--quirk {quirk} --delivery-timeout 4"), 0);
    assert_eq!(case["verdict"], "observed");
}

#[test]
fn a_change_around_an_outage_still_fails() {
    let case = one_case(
        "otlp::late_receiver_is_reached_over_http",
        "--fault otlp-drops-label",
        1,
    );
    assert_blames(&case, "fail", "library", "labels are lost");
}
