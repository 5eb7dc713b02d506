//! The histogram while traffic flows.

use doca_hil_harness::load::{RETRANSMISSIONS, TRAFFIC, Traffic};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::Cadence;
use doca_hil_harness::reader::adp_retx::{HISTOGRAM, RETX, with_histogram};

const CADENCE: Cadence = Cadence {
    reads: 100,
    ..Cadence::of("adp_retx.histogram")
};

/// Under load every read succeeds, and no bin falls.
#[case(
    clause = "ADP-RETX-LOAD-001",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [RETX, HISTOGRAM, Need::Reserved, TRAFFIC, Need::Alone],
    catches = ["reader-fails-under-load"],
)]
fn cadence_holds(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        let recording = histogram.record(histogram.limits.usual())?;
        recording.fill_if_possible()?;
        CADENCE.expect_consistent_reads_under_load(dut, |turn| recording.reading(turn))
    })
}

/// Under load the cleared pieces add up to the retransmissions, and packets that arrive add nothing.
#[case(
    clause = "ADP-RETX-LOAD-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [RETX, HISTOGRAM, Need::Reserved, RETRANSMISSIONS, TRAFFIC],
    catches = ["adp-retx-clear-loses-counts"],
)]
fn cleared_pieces_add_up(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        let traffic = Traffic::start(dut)?;
        histogram.expect_cleared_pieces_to_add_up()?;
        traffic.stop().map(drop)
    })
}
