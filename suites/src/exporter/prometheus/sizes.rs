//! Metrics of every size, and for a long time.

use doca_hil_harness::delivery::signals::Route::{Endpoint, RemoteWrite};
use doca_hil_harness::prelude::*;
use doca_hil_harness::soak::Soak;

use crate::exporter::scenarios::sizes;

/// A label, a label name or a metric name of any length is refused, or arrives whole in a scrape.
#[case(
    clause = "PROM-SIZE-001",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-label-cut-at-127", "prometheus-name-cut-at-63"],
)]
fn long_texts_are_whole_or_refused_in_a_scrape(dut: &Dut) -> Outcome {
    sizes::expect_long_texts_intact(dut, Endpoint)
}

/// Any number of labels, of bounds on both sides of zero, or of series is refused, or arrives in a
/// scrape.
#[case(
    clause = "PROM-SIZE-002",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-series-past-2000-lost", "prometheus-negative-value-counted-as-positive"],
)]
fn large_counts_are_whole_or_refused_in_a_scrape(dut: &Dut) -> Outcome {
    sizes::expect_large_counts_intact(dut, Endpoint)
}

/// Series whose label values differ only in where one ends and the next begins stay apart in a
/// scrape.
#[case(
    clause = "PROM-SIZE-003",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-label-values-run-together"],
)]
fn similar_series_stay_apart_in_a_scrape(dut: &Dut) -> Outcome {
    sizes::expect_similar_series_apart(dut, Endpoint)
}

/// Over thousands of updates, each metric keeps moving in a scrape, and nothing leaks.
#[case(
    clause = "PROM-SIZE-004",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-gauge-freezes", "prometheus-point-leaks"],
)]
fn metrics_last_in_a_scrape(dut: &Dut) -> Outcome {
    sizes::expect_to_last(dut, Endpoint.metrics(), Soak::short(dut))
}

/// Through a long soak, each metric keeps moving in a scrape, and nothing leaks.
#[case(
    clause = "PROM-SIZE-005",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    catches = ["prometheus-gauge-freezes"],
)]
fn metrics_last_a_soak_in_a_scrape(dut: &Dut) -> Outcome {
    sizes::expect_to_last(dut, Endpoint.metrics(), Soak::long(dut))
}

/// A label, a label name or a metric name of any length is refused, or arrives whole by remote
/// write.
#[case(
    clause = "PROM-SIZE-006",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-label-cut-at-127", "prometheus-name-cut-at-63"],
)]
fn long_texts_are_whole_or_refused_in_writes(dut: &Dut) -> Outcome {
    sizes::expect_long_texts_intact(dut, RemoteWrite)
}

/// Any number of labels, of bounds on both sides of zero, or of series is refused, or arrives by
/// remote write.
#[case(
    clause = "PROM-SIZE-007",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-series-past-2000-lost", "prometheus-negative-value-counted-as-positive"],
)]
fn large_counts_are_whole_or_refused_in_writes(dut: &Dut) -> Outcome {
    sizes::expect_large_counts_intact(dut, RemoteWrite)
}

/// Series whose label values differ only in where one ends and the next begins stay apart by remote
/// write.
#[case(
    clause = "PROM-SIZE-008",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-label-values-run-together"],
)]
fn similar_series_stay_apart_in_writes(dut: &Dut) -> Outcome {
    sizes::expect_similar_series_apart(dut, RemoteWrite)
}

/// Over thousands of updates, each metric keeps moving by remote write, and nothing leaks.
#[case(
    clause = "PROM-SIZE-009",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["prometheus-gauge-freezes", "prometheus-point-leaks"],
)]
fn metrics_last_in_writes(dut: &Dut) -> Outcome {
    sizes::expect_to_last(dut, RemoteWrite.metrics(), Soak::short(dut))
}

/// Through a long soak, each metric keeps moving by remote write, and nothing leaks.
#[case(
    clause = "PROM-SIZE-010",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    catches = ["prometheus-gauge-freezes"],
)]
fn metrics_last_a_soak_in_writes(dut: &Dut) -> Outcome {
    sizes::expect_to_last(dut, RemoteWrite.metrics(), Soak::long(dut))
}
