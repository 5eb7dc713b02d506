//! The counters while traffic flows.

use doca_hil_harness::load::{STIMULI, TRAFFIC, Traffic};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::Cadence;
use doca_hil_harness::reader::pcc::{PCC, expect_events_counted, on_steady_image};

/// Under load every read of a slot that counts succeeds.
#[case(
    clause = "PCC-LOAD-001",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_counters"),
    needs = [PCC, TRAFFIC, Need::Alone],
    catches = ["pcc-read-driver-error"],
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

/// While traffic causes congestion events, clearing reads lose none of them.
#[case(
    clause = "PCC-LOAD-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC, TRAFFIC, STIMULI, Need::Reserved],
    catches = ["pcc-clears-before-reading"],
)]
fn cleared_pieces_add_up(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        let traffic = Traffic::start(dut)?;
        for bank in reader.counting_banks()? {
            expect_events_counted(reader, bank, true)?;
        }
        traffic.stop().map(drop)
    })
}
