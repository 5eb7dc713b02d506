//! Generated orders of calls.

use doca_hil_harness::prelude::*;
use doca_hil_harness::sequences::{EXPORTER_WALK, NETFLOW_WALK, expect_the_model_to_hold};

/// In any order of calls, a schema, its source and its logs context answer as their states say.
#[case(
    clause = "EXPORTER-LIFECYCLE-100",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_report"),
    catches = ["exporter-opaque-before-start-crashes", "exporter-logs-second-context-accepted"],
)]
fn generated_sequences(dut: &Dut) -> Outcome {
    expect_the_model_to_hold(dut, &EXPORTER_WALK)
}

/// In any order of calls, the NetFlow exporter answers as its state says.
#[case(
    clause = "EXPORTER-LIFECYCLE-101",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_start"),
    catches = ["exporter-netflow-init-after-destroy-refused"],
)]
fn generated_netflow_sequences(dut: &Dut) -> Outcome {
    expect_the_model_to_hold(dut, &NETFLOW_WALK)
}
