//! How fast the library takes records.

use doca_hil_harness::prelude::*;
use doca_hil_harness::throughput;

/// The rate of batched reports and the latency of a single one, with file write on.
#[case(
    clause = "FILE-RATE-001",
    standing = Unspecified,
    source = Source::Silent,
    profile = Qualification,
    needs = [Need::Alone],
)]
fn report_rate_and_latency(dut: &Dut) -> Outcome {
    throughput::measure_rate_to_files(dut)
}
