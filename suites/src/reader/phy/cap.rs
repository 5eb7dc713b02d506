//! What the device says that it supports, and whether it then does.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::cap;
use doca_hil_harness::reader::phy::{self, Area, PHY, QUESTIONS};

/// The device says whether it supports phy, and it does if the rig lists phy for its card.
#[case(
    clause = "PHY-CAP-001",
    standing = Required,
    source = Source::Function("doca_telemetry_phy_cap_is_supported"),
    profile = Smoke,
    catches = ["phy-cap-support-flickers"],
)]
fn domain_is_supported(dut: &Dut) -> Outcome {
    cap::expect_domain(dut, &QUESTIONS)
}

/// Each PHY capability query gives the same answer every time.
#[case(
    clause = "PHY-CAP-002",
    standing = Required,
    source = Source::Function("doca_telemetry_phy_cap_is_supported"),
    needs = [PHY],
    catches = ["phy-cap-flickers"],
)]
fn answers_are_stable(dut: &Dut) -> Outcome {
    cap::expect_stable_answers(dut, &QUESTIONS)
}

/// What the capability snapshot and the version matrix say of phy, where they exist.
#[case(clause = "PHY-CAP-003", standing = Unspecified, source = Source::Silent, needs = [PHY])]
fn structured_sources(dut: &Dut) -> Outcome {
    cap::observe_structured_sources(dut, &QUESTIONS)
}

/// Each area that the device claims can be read, and each other gives `NOT_SUPPORTED`.
#[case(
    clause = "PHY-CAP-004",
    standing = Required,
    source = Source::Function("doca_telemetry_phy_get_counter_and_ber_info"),
    needs = [PHY],
    catches = ["phy-cap-claims-counters"],
)]
fn reads_agree_with_the_answers(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    Area::ALL
        .into_iter()
        .try_for_each(|area| match phy::claims(dut, area)? {
            Some(true) => phy::read_if_present(dut, &phy, area).map(drop),
            Some(false) => expect(phy.read(area))
                .called("for an area that the device lacks")
                .returns_one_of(&[DocaError::NOT_SUPPORTED, DocaError::NOT_CONNECTED])
                .map(drop),
            None => Ok(()),
        })
}
