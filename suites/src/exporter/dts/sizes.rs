//! Metrics of every size through DTS, and for a long time.

use doca_hil_harness::delivery::receiver::PRIVATE_DTS;
use doca_hil_harness::delivery::signals::Route::DtsScrape;
use doca_hil_harness::prelude::*;
use doca_hil_harness::soak::Soak;

use crate::exporter::scenarios::sizes;

/// A label, a label name or a metric name of any length is refused, or arrives whole in a scrape of
/// DTS.
#[case(
    clause = "DTS-SIZE-001",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS],
    catches = ["prometheus-label-cut-at-127"],
)]
fn long_texts_are_whole_or_refused(dut: &Dut) -> Outcome {
    sizes::expect_long_texts_intact(dut, DtsScrape)
}

/// Any number of labels, of bounds on both sides of zero, or of series is refused, or arrives in a
/// scrape of DTS.
#[case(
    clause = "DTS-SIZE-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS],
    catches = ["prometheus-series-past-2000-lost", "prometheus-negative-value-counted-as-positive"],
)]
fn large_counts_are_whole_or_refused(dut: &Dut) -> Outcome {
    sizes::expect_large_counts_intact(dut, DtsScrape)
}

/// Series whose label values differ only in where one ends and the next begins stay apart in a
/// scrape of DTS.
#[case(
    clause = "DTS-SIZE-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS],
    catches = ["prometheus-label-values-run-together"],
)]
fn similar_series_stay_apart(dut: &Dut) -> Outcome {
    sizes::expect_similar_series_apart(dut, DtsScrape)
}

/// Over thousands of updates, each metric keeps moving in a scrape of DTS, and nothing leaks.
#[case(
    clause = "DTS-SIZE-004",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS],
    catches = ["prometheus-gauge-freezes", "prometheus-point-leaks"],
)]
fn metrics_last(dut: &Dut) -> Outcome {
    sizes::expect_to_last(dut, DtsScrape.metrics(), Soak::short(dut))
}

/// Through a long soak, each metric keeps moving in a scrape of DTS, and nothing leaks.
#[case(
    clause = "DTS-SIZE-005",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    needs = [PRIVATE_DTS],
    catches = ["prometheus-gauge-freezes"],
)]
fn metrics_last_a_soak(dut: &Dut) -> Outcome {
    sizes::expect_to_last(dut, DtsScrape.metrics(), Soak::long(dut))
}
