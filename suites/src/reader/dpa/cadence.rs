//! How the values evolve over many reads.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::Cadence;
use doca_hil_harness::reader::dpa::{CUMULATIVE, DPA, DpaReader, profile};
use doca_hil_harness::soak::Soak;

const CADENCE: Cadence = Cadence {
    reads: 100,
    ..Cadence::of("dpa")
};

/// Every read of the process and thread lists succeeds, or says that there is nothing to report.
#[case(
    clause = "DPA-CADENCE-001",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_read_processes_list"),
    needs = [DPA, Need::Alone],
    catches = ["dpa-read-driver-error"],
)]
fn every_read_succeeds(dut: &Dut) -> Outcome {
    let reader = DpaReader::start(dut)?;
    reader.steadily(|_| {
        CADENCE
            .expect_consistent_reads(dut, |_| reader.reading_of_lists())
            .map(drop)
    })
}

/// No cumulative counter falls while it is active.
#[case(
    clause = "DPA-CADENCE-002",
    standing = Required,
    source = Source::Struct("doca_telemetry_dpa_cumul_info"),
    needs = [DPA, Need::Reserved, Need::Alone],
    catches = ["dpa-counters-step-back"],
)]
fn counters_never_fall(dut: &Dut) -> Outcome {
    profile(dut, CUMULATIVE, 1, |profile| {
        profile.counter_start()?;
        profile.let_work()?;
        CADENCE
            .expect_consistent_reads(dut, |_| profile.reading())
            .map(drop)
    })
}

/// Over thousands of reads of the lists and the totals, nothing leaks, and the values that moved before
/// still do.
#[case(
    clause = "DPA-CADENCE-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DPA, Need::Reserved],
    catches = ["dpa-read-leaks-descriptor", "dpa-values-freeze"],
)]
fn reads_last(dut: &Dut) -> Outcome {
    profile(dut, CUMULATIVE, 1, |profile| {
        profile.counter_start()?;
        profile.expect_to_last(Soak::short(dut))
    })
}

/// Through a long soak of reads of the lists and the totals, nothing leaks, and the values that moved
/// before still do.
#[case(
    clause = "DPA-CADENCE-004",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    needs = [DPA, Need::Reserved],
    catches = ["dpa-read-leaks-descriptor"],
)]
fn reads_last_a_soak(dut: &Dut) -> Outcome {
    profile(dut, CUMULATIVE, 1, |profile| {
        profile.counter_start()?;
        profile.expect_to_last(Soak::long_in_turns(dut))
    })
}
