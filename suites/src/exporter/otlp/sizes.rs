//! Metrics and log records of every size, and for a long time.

use doca_hil_harness::delivery::signals::Route::{OtlpGrpc, OtlpHttp};
use doca_hil_harness::prelude::*;
use doca_hil_harness::soak::Soak;

use crate::exporter::scenarios::sizes;

/// A label, a label name or a metric name of any length is refused, or arrives whole over HTTP.
#[case(
    clause = "OTLP-SIZE-001",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-label-cut-at-127", "prometheus-name-cut-at-63"],
)]
fn long_texts_are_whole_or_refused_over_http(dut: &Dut) -> Outcome {
    sizes::expect_long_texts_intact(dut, OtlpHttp)
}

/// Any number of labels, of bounds on both sides of zero, or of series is refused, or arrives over
/// HTTP.
#[case(
    clause = "OTLP-SIZE-002",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-series-past-2000-lost", "prometheus-negative-value-counted-as-positive"],
)]
fn large_counts_are_whole_or_refused_over_http(dut: &Dut) -> Outcome {
    sizes::expect_large_counts_intact(dut, OtlpHttp)
}

/// Series whose label values differ only in where one ends and the next begins stay apart over
/// HTTP.
#[case(
    clause = "OTLP-SIZE-003",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-label-values-run-together"],
)]
fn similar_series_stay_apart_over_http(dut: &Dut) -> Outcome {
    sizes::expect_similar_series_apart(dut, OtlpHttp)
}

/// Over thousands of updates, each metric keeps moving over HTTP, and nothing leaks.
#[case(
    clause = "OTLP-SIZE-004",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-gauge-freezes", "prometheus-point-leaks"],
)]
fn metrics_last_over_http(dut: &Dut) -> Outcome {
    sizes::expect_to_last(dut, OtlpHttp.metrics(), Soak::short(dut))
}

/// Through a long soak, each metric keeps moving over HTTP, and nothing leaks.
#[case(
    clause = "OTLP-SIZE-005",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    catches = ["prometheus-gauge-freezes"],
)]
fn metrics_last_a_soak_over_http(dut: &Dut) -> Outcome {
    sizes::expect_to_last(dut, OtlpHttp.metrics(), Soak::long(dut))
}

/// Any number of labels, of bounds on both sides of zero, or of series is refused, or arrives over
/// gRPC.
#[case(
    clause = "OTLP-SIZE-006",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-series-past-2000-lost", "prometheus-negative-value-counted-as-positive"],
)]
fn large_counts_are_whole_or_refused_over_grpc(dut: &Dut) -> Outcome {
    sizes::expect_large_counts_intact(dut, OtlpGrpc)
}

/// A text or a key of any length in a log record, its resource or its scope is refused, or arrives
/// whole. The empty text keeps its type.
#[case(
    clause = "OTLP-SIZE-007",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["otlp-empty-resource-attribute-lost", "otlp-log-text-cut-short"],
)]
fn long_log_texts_are_whole_or_refused(dut: &Dut) -> Outcome {
    let dut = &dut.with_embedded_listeners();
    let mut run = OtlpHttp.logs().open(dut)?;
    run.expect_long_log_texts_intact()?;
    run.expect_delivery()
}

/// Zero and false arrive as attributes of a resource, and any number of attributes, resources or
/// scopes is refused, or arrives.
#[case(
    clause = "OTLP-SIZE-008",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["otlp-scope-ids-wrap"],
)]
fn large_log_counts_are_whole_or_refused(dut: &Dut) -> Outcome {
    let dut = &dut.with_embedded_listeners();
    let mut run = OtlpHttp.logs().open(dut)?;
    run.expect_large_log_counts_intact()?;
    run.expect_delivery()
}

/// Thousands of log records arrive over gRPC, and nothing leaks.
#[case(
    clause = "OTLP-SIZE-009",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["otlp-log-leaks", "otlp-drops-rare-log"],
)]
fn logs_last(dut: &Dut) -> Outcome {
    sizes::expect_to_last(dut, OtlpGrpc.logs(), Soak::short(dut))
}

/// Through a long soak, each log record arrives over gRPC, and nothing leaks.
#[case(
    clause = "OTLP-SIZE-010",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    catches = ["otlp-drops-rare-log"],
)]
fn logs_last_a_soak(dut: &Dut) -> Outcome {
    sizes::expect_to_last(dut, OtlpGrpc.logs(), Soak::long(dut))
}
