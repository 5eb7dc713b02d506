//! How fast samples can be written. A scrape shows only the latest value, so it has no such rate.

use doca_hil_harness::prelude::*;
use doca_hil_harness::throughput;

/// The highest rate at which every sample reaches a remote-write receiver.
#[case(
    clause = "PROM-RATE-001",
    standing = Unspecified,
    source = Source::Silent,
    profile = Qualification,
    needs = [Need::Alone],
)]
fn highest_loss_free_write_rate(dut: &Dut) -> Outcome {
    throughput::measure_rate_to_remote_write(dut)
}
