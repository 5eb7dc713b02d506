//! The lists and the counters while traffic flows.

use doca_hil_harness::load::TRAFFIC;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::Cadence;
use doca_hil_harness::reader::dpa::{CUMULATIVE, DPA, DpaReader, profile};

const CADENCE: Cadence = Cadence {
    reads: 100,
    ..Cadence::of("dpa")
};

/// Under load every read of the process and thread lists succeeds.
#[case(
    clause = "DPA-LOAD-001",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_read_processes_list"),
    needs = [DPA, TRAFFIC, Need::Alone],
    catches = ["reader-fails-under-load"],
)]
fn cadence_holds(dut: &Dut) -> Outcome {
    let reader = DpaReader::start(dut)?;
    reader.steadily(|_| {
        CADENCE.expect_consistent_reads_under_load(dut, |_| reader.reading_of_lists())
    })
}

/// Under load every read of the cumulative counters succeeds, and none of them falls.
#[case(
    clause = "DPA-LOAD-002",
    standing = Required,
    source = Source::Struct("doca_telemetry_dpa_cumul_info"),
    needs = [DPA, TRAFFIC, Need::Reserved, Need::Alone],
    catches = ["reader-fails-under-load"],
)]
fn counters_hold(dut: &Dut) -> Outcome {
    profile(dut, CUMULATIVE, 1, |profile| {
        profile.counter_start()?;
        profile.let_work()?;
        CADENCE.expect_consistent_reads_under_load(dut, |_| profile.reading())
    })
}
