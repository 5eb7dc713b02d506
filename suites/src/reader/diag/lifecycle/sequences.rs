//! Generated orders of calls.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::DIAG;
use doca_hil_harness::sequences::{DIAG_WALK, expect_the_model_to_hold};

/// In any order of calls, a diag context answers as its state says.
#[case(
    clause = "DIAG-LIFECYCLE-090",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_start"),
    needs = [DIAG],
    catches = ["diag-destroy-accepted-while-running"],
)]
fn generated_sequences(dut: &Dut) -> Outcome {
    expect_the_model_to_hold(dut, &DIAG_WALK)
}
