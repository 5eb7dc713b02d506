//! How fast log records can be delivered.

use doca_hil_harness::delivery::signals::Route::{OtlpGrpc, OtlpHttp};
use doca_hil_harness::prelude::*;
use doca_hil_harness::throughput;

/// The highest rate at which every log record arrives over HTTP.
#[case(
    clause = "OTLP-RATE-001",
    standing = Unspecified,
    source = Source::Silent,
    profile = Qualification,
    needs = [Need::Alone],
)]
fn highest_loss_free_rate_over_http(dut: &Dut) -> Outcome {
    throughput::measure_rate_to_otlp(dut, OtlpHttp)
}

/// The highest rate at which every log record arrives over gRPC.
#[case(
    clause = "OTLP-RATE-002",
    standing = Unspecified,
    source = Source::Silent,
    profile = Qualification,
    needs = [Need::Alone],
)]
fn highest_loss_free_rate_over_grpc(dut: &Dut) -> Outcome {
    throughput::measure_rate_to_otlp(dut, OtlpGrpc)
}
