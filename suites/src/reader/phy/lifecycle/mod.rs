//! The order of calls, and NULL arguments.

mod program;

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::phy::{self, Area, OPERATION, PHY};
use doca_hil_harness::sequences::{PHY_WALK, expect_the_model_to_hold};

use crate::reader::lifecycle;

/// A PHY context can be created, started, stopped and destroyed many times, and leaks nothing.
#[case(
    clause = "PHY-LIFECYCLE-001",
    standing = Required,
    source = Source::Function("doca_telemetry_phy_create"),
    profile = Smoke,
    needs = [PHY],
    catches = ["phy-context-leaks"],
)]
fn runs_through(dut: &Dut) -> Outcome {
    lifecycle::expect_to_run_through(|| phy::create(dut))
}

/// A started PHY context refuses a second start.
#[case(
    clause = "PHY-LIFECYCLE-002",
    standing = Required,
    source = Source::Function("doca_telemetry_phy_start"),
    needs = [PHY],
    catches = ["phy-second-start-accepted"],
)]
fn second_start_is_refused(dut: &Dut) -> Outcome {
    lifecycle::expect_second_start_refused(|| phy::create(dut))
}

/// A PHY context that is not started refuses to stop.
#[case(
    clause = "PHY-LIFECYCLE-003",
    standing = Required,
    source = Source::Function("doca_telemetry_phy_stop"),
    needs = [PHY],
    catches = ["phy-stop-wrong-code"],
)]
fn stop_needs_a_start(dut: &Dut) -> Outcome {
    lifecycle::expect_stop_to_need_a_start(|| phy::create(dut))
}

/// A started PHY context refuses to be destroyed.
#[case(
    clause = "PHY-LIFECYCLE-004",
    standing = Required,
    source = Source::Function("doca_telemetry_phy_destroy"),
    needs = [PHY],
    catches = ["phy-destroy-accepted-while-started"],
)]
fn destroy_needs_a_stop(dut: &Dut) -> Outcome {
    lifecycle::expect_destroy_to_need_a_stop(|| phy::create(dut))
}

/// Each PHY function refuses a NULL argument with `INVALID_VALUE`.
#[case(
    clause = "PHY-LIFECYCLE-005",
    standing = Required,
    source = Source::Function("doca_telemetry_phy_create"),
    needs = [PHY],
    catches = ["phy-null-accepted", "phy-cap-null-crashes"],
)]
fn null_arguments_are_refused(dut: &Dut) -> Outcome {
    let mut supported = Vec::new();
    for area in Area::ALL
        .into_iter()
        .filter(|area| phy::may_read(dut, *area))
    {
        supported.extend((phy::claims(dut, area)? == Some(true)).then_some(area));
    }
    lifecycle::expect_null_arguments_refused(
        dut,
        || phy::create(dut),
        |phy| phy.null_calls(&supported),
    )
}

/// A PHY context refuses a read until it has been started.
#[case(
    clause = "PHY-LIFECYCLE-006",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [PHY, OPERATION],
    catches = ["phy-read-allowed-before-start"],
)]
fn read_needs_a_start(dut: &Dut) -> Outcome {
    lifecycle::expect_read_to_need_a_start(dut, || phy::create(dut), |phy| phy.get_operation_info())
}

/// What a read and another start do after stop.
#[case(
    clause = "PHY-LIFECYCLE-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PHY, OPERATION],
)]
fn use_after_stop(dut: &Dut) -> Outcome {
    lifecycle::observe_use_after_stop(dut, || phy::create(dut), |phy| phy.get_operation_info())
}

/// In any order of create, start, stop and destroy, a PHY context answers as its state says.
#[case(
    clause = "PHY-LIFECYCLE-008",
    standing = Required,
    source = Source::Function("doca_telemetry_phy_start"),
    needs = [PHY],
    catches = ["phy-stop-wrong-code"],
)]
fn generated_sequences(dut: &Dut) -> Outcome {
    expect_the_model_to_hold(dut, &PHY_WALK)
}
