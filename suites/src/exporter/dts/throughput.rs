//! How fast records can be handed to DTS.

use doca_hil_harness::delivery::receiver::PRIVATE_DTS;
use doca_hil_harness::prelude::*;
use doca_hil_harness::throughput;

/// The highest rate at which every record reaches DTS's files.
#[case(
    clause = "DTS-RATE-001",
    standing = Unspecified,
    source = Source::Silent,
    profile = Qualification,
    needs = [PRIVATE_DTS, Need::Alone],
)]
fn highest_loss_free_rate(dut: &Dut) -> Outcome {
    throughput::measure_rate_to_dts(dut)
}
