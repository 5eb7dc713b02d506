//! How fast flows can be delivered.

use doca_hil_harness::prelude::*;
use doca_hil_harness::throughput;

/// The highest rate at which every flow reaches a collector.
#[case(
    clause = "NETFLOW-RATE-001",
    standing = Unspecified,
    source = Source::Silent,
    profile = Qualification,
    needs = [Need::Alone],
)]
fn highest_loss_free_rate(dut: &Dut) -> Outcome {
    throughput::measure_rate_to_netflow(dut)
}
