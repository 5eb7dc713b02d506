//! How the values evolve over many reads.

use doca_hil_harness::load::RETRANSMISSIONS;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::Cadence;
use doca_hil_harness::reader::adp_retx::{HISTOGRAM, RETX, with_histogram};
use doca_hil_harness::soak::Soak;

const CADENCE: Cadence = Cadence {
    reads: 100,
    ..Cadence::of("adp_retx.histogram")
};

/// Without clear-on-read every read succeeds, and no bin falls.
#[case(
    clause = "ADP-RETX-CADENCE-001",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [RETX, HISTOGRAM, Need::Reserved, Need::Alone],
    catches = ["adp-retx-always-clears", "adp-retx-read-driver-error"],
)]
fn bins_never_fall(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        let recording = histogram.record(histogram.limits.usual())?;
        recording.fill_if_possible()?;
        CADENCE
            .expect_consistent_reads(dut, |turn| recording.reading(turn))
            .map(drop)
    })
}

/// The pieces that clear-on-read gives add up to the retransmissions.
#[case(
    clause = "ADP-RETX-CADENCE-002",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_set_hist_clear_on_read"),
    needs = [RETX, HISTOGRAM, Need::Reserved, RETRANSMISSIONS],
    catches = ["adp-retx-clear-ignored", "adp-retx-clear-loses-counts"],
)]
fn cleared_pieces_add_up(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| histogram.expect_cleared_pieces_to_add_up())
}

/// Over thousands of reads of the bins, nothing leaks, and the values that moved before still do.
#[case(
    clause = "ADP-RETX-CADENCE-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-read-leaks-descriptor", "adp-retx-values-freeze"],
)]
fn reads_last(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        histogram
            .record(histogram.limits.usual())?
            .expect_to_last(Soak::short(dut))
    })
}

/// Through a long soak of reads of the bins, nothing leaks, and the values that moved before still do.
#[case(
    clause = "ADP-RETX-CADENCE-004",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-read-leaks-descriptor"],
)]
fn reads_last_a_soak(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        histogram
            .record(histogram.limits.usual())?
            .expect_to_last(Soak::long_in_turns(dut))
    })
}
