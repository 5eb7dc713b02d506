//! What the device says that it supports, and whether it then does.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::cap;
use doca_hil_harness::reader::dpa::{DPA, DpaReader, QUESTIONS};

/// The device says whether it supports dpa, and it does if the rig lists dpa for its card.
#[case(
    clause = "DPA-CAP-001",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_cap_is_supported"),
    profile = Smoke,
    catches = ["dpa-cap-support-flickers"],
)]
fn domain_is_supported(dut: &Dut) -> Outcome {
    cap::expect_domain(dut, &QUESTIONS)
}

/// Each dpa capability query gives the same answer every time.
#[case(
    clause = "DPA-CAP-002",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_cap_is_supported"),
    needs = [DPA],
    catches = ["dpa-wildcard-flickers"],
)]
fn answers_are_stable(dut: &Dut) -> Outcome {
    cap::expect_stable_answers(dut, &QUESTIONS)
}

/// What the capability snapshot and the version matrix say of dpa, where they exist.
#[case(
    clause = "DPA-CAP-003",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DPA],
)]
fn structured_sources(dut: &Dut) -> Outcome {
    cap::observe_structured_sources(dut, &QUESTIONS)
}

/// The DPA's timer has a frequency, which is the same every time.
#[case(
    clause = "DPA-CAP-004",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_get_dpa_timer_freq"),
    needs = [DPA],
    catches = ["dpa-timer-frequency-zero"],
)]
fn the_timer_has_a_frequency(dut: &Dut) -> Outcome {
    let reader = DpaReader::start(dut)?;
    let khz = expect(reader.dpa.get_dpa_timer_freq()).succeeds()?;
    expect_that(khz > 0, || {
        Stop::broken("the timer has no frequency").values("above 0", khz)
    })?;
    cap::expect_stable(dut, "dpa.timer_khz", || reader.dpa.get_dpa_timer_freq()).map(drop)
}
