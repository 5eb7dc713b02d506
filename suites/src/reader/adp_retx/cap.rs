//! What the device says that it supports, and whether it then does.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::adp_retx::{
    self, HAS_HISTOGRAM, Limits, QUESTIONS, RETX, Setting, UNITS,
};
use doca_hil_harness::reader::cap;

/// The device says whether it supports adp_retx, and it does if the rig lists adp_retx for its card.
#[case(
    clause = "ADP-RETX-CAP-001",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_cap_is_supported"),
    profile = Smoke,
    catches = ["adp-retx-cap-support-flickers"],
)]
fn domain_is_supported(dut: &Dut) -> Outcome {
    cap::expect_domain(dut, &QUESTIONS)
}

/// Each adp_retx capability query gives the same answer every time.
#[case(
    clause = "ADP-RETX-CAP-002",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_cap_is_supported"),
    needs = [RETX],
    catches = ["adp-retx-cap-flickers"],
)]
fn answers_are_stable(dut: &Dut) -> Outcome {
    cap::expect_stable_answers(dut, &QUESTIONS)
}

/// What the capability snapshot and the version matrix say of adp_retx, where they exist.
#[case(
    clause = "ADP-RETX-CAP-003",
    standing = Unspecified,
    source = Source::Silent,
    needs = [RETX],
)]
fn structured_sources(dut: &Dut) -> Outcome {
    cap::observe_structured_sources(dut, &QUESTIONS)
}

/// A device with the histogram has bins, and takes exactly the time units that it claims. One without states no limits.
#[case(
    clause = "ADP-RETX-CAP-004",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_cap_get_hist_time_units"),
    needs = [RETX],
    catches = ["adp-retx-cap-claims-unit"],
)]
fn settings_agree_with_the_answers(dut: &Dut) -> Outcome {
    if !HAS_HISTOGRAM.is_supported(dut)? {
        return QUESTIONS.limits.iter().try_for_each(|limit| {
            expect(dut.with_device_info(limit.ask)?)
                .called("without the histogram")
                .fails_with(DocaError::NOT_SUPPORTED)
        });
    }
    let (limits, retx) = (Limits::of(dut)?, adp_retx::create(dut)?);
    UNITS.into_iter().try_for_each(|unit| {
        let set = expect(retx.set(Setting::Unit(unit.0)));
        match limits.units.contains(&unit) {
            true => set
                .called(format!("with unit {}, which the device claims,", unit.0))
                .succeeds(),
            false => set
                .called(format!("with unit {}, which the device lacks,", unit.0))
                .fails_with(DocaError::INVALID_VALUE),
        }
    })
}
