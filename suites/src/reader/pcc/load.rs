//! The counters while traffic flows.

use doca_hil_harness::load::{CONGESTION, TRAFFIC, Traffic};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::Cadence;
use doca_hil_harness::reader::pcc::{PCC, Read, on_steady_image};

/// Under load every read of a slot that counts succeeds.
#[case(
    clause = "PCC-LOAD-001",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_counters"),
    needs = [PCC, TRAFFIC, Need::Alone],
    catches = ["reader-fails-under-load"],
)]
fn cadence_holds(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        dut.note(format!("{} slots count", reader.counting_banks()?.len()));
        let cadence = Cadence {
            reads: 100,
            ..Cadence::of("pcc")
        };
        cadence.expect_consistent_reads_under_load(dut, |turn| reader.reading(turn))
    })
}

/// Under load a clearing read gives what the counters have gained from congestion, and takes it out of them.
#[case(
    clause = "PCC-LOAD-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC, TRAFFIC, CONGESTION, Need::Reserved],
    catches = ["pcc-clears-before-reading"],
)]
fn cleared_pieces_add_up(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        let (banks, traffic) = (reader.counting_banks()?, Traffic::start(dut)?);
        reader.expect_congestion_counted(&banks, Read::Clearing)?;
        traffic.stop().map(drop)
    })
}
