//! The throughput cases. Nothing here depends on how fast this machine is.

use rstest::rstest;
use serde_json::Value;

use crate::support::Bench;

const BRIEF: &str = "--sim --profile qualification --soak 1";

fn measured(case: &Value) -> Vec<&str> {
    let measurements = case["evidence"]["measurements"].as_array().unwrap();
    measurements
        .iter()
        .map(|it| it["name"].as_str().unwrap())
        .collect()
}

#[rstest]
#[case("report_rate_and_latency", "report rate", "Report rate")]
#[case(
    "netflow::highest_loss_free_rate",
    "loss-free rate",
    "Delivery to NetFlow"
)]
#[case(
    "highest_loss_free_rate_over_http",
    "loss-free rate",
    "Delivery to OTLP/HTTP"
)]
#[case(
    "highest_loss_free_rate_over_grpc",
    "loss-free rate",
    "Delivery to OTLP/gRPC"
)]
#[case(
    "highest_loss_free_write_rate",
    "loss-free rate",
    "Delivery to remote write"
)]
#[case("dts::highest_loss_free_rate", "loss-free rate", "Delivery to DTS")]
#[case(
    "shortest_period_without_skipped@03:00.0",
    "shortest period",
    "Samples read at each period"
)]
fn a_figure_is_plotted_and_stands_only_below_the_ceiling(
    #[case] filter: &str,
    #[case] figure: &str,
    #[case] plot: &str,
) {
    // The rig's receivers make no difference, so no Docker is needed for these.
    let bench = Bench::new();
    bench.write(
        "rig.toml",
        "format = 1\n[receivers.otlp]\nmode = \"container\"\nimage = \"localhost/absent:1\"",
    );
    let ran = bench.run("out", &format!("{BRIEF} --rig rig.toml {filter}"));
    let case = &ran.cases("")[0];
    assert!(measured(case).contains(&"harness ceiling"), "{case}");
    assert!(ran.file("report.html").contains(plot));
    if measured(case).contains(&figure) {
        assert_eq!(case["verdict"], "observed");
    } else {
        assert_eq!(case["verdict"], "inconclusive");
        ran.says("the harness reached its own ceiling first");
    }
}

#[rstest]
#[case("netflow-swaps-words", "netflow::highest_loss_free_rate", "fail")]
#[case(
    "prometheus-gauge-loses-precision",
    "highest_loss_free_write_rate",
    "fail"
)]
#[case(
    "netflow-drops-rare-packet",
    "netflow::highest_loss_free_rate",
    "inconclusive"
)]
#[case(
    "otlp-drops-rare-log",
    "highest_loss_free_rate_over_http",
    "inconclusive"
)]
#[case("dts-drops-rare-entry", "dts::highest_loss_free_rate", "inconclusive")]
#[case("file-drops-rare-record", "report_rate_and_latency", "fail")]
#[case(
    "diag-sample-repeated",
    "shortest_period_without_skipped@03:00.0",
    "inconclusive"
)]
fn a_library_that_loses_or_changes_records_earns_no_figure(
    #[case] fault: &str,
    #[case] filter: &str,
    #[case] verdict: &str,
) {
    let arguments = format!(
        "--sim --profile qualification --soak 120 --delivery-timeout 3 --fault {fault} {filter}"
    );
    let ran = Bench::new().run("out", &arguments);
    let case = &ran.cases("")[0];
    assert_eq!(
        (case["verdict"].as_str(), measured(case)),
        (Some(verdict), vec![]),
        "{case}"
    );
}
