//! Each field against other fields, other tools and the snapshot.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::fields::expect_tools_to_agree;
use doca_hil_harness::reader::phy::{self, COUNTERS, Counters, NO_LINK, OPERATION, PHY};

/// An active link has the link-up state of its own protocol, one speed and some lanes.
#[case(
    clause = "PHY-READ-011",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, OPERATION],
    catches = ["phy-link-state-zero"],
)]
fn an_active_link_is_up(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    let judge = || {
        let operation = expect(phy.get_operation_info()).succeeds()?;
        dut.only_if(phy::is_up(dut, &operation)?, NO_LINK)?;
        phy::expect_link_up(dut, &operation)
    };
    // A link may be caught between two states, but hardly twice.
    judge().or_else(|_| judge())
}

/// No count is more than a card can have reached, and the effective BER is not far above the raw one.
#[case(
    clause = "PHY-READ-012",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, COUNTERS],
    catches = ["phy-count-near-2-to-the-63", "phy-raw-and-effective-ber-swapped"],
)]
fn counts_and_rates_can_be_true(dut: &Dut) -> Outcome {
    let counters = expect(phy::started(dut)?.get_counter_and_ber_info()).succeeds()?;
    Counters::default()
        .reading(dut, &counters)?
        .expect_reachable()?;
    phy::expect_rates_in_order(&counters)
}

/// The raw errors of the lanes are those that `mlxlink` shows, in any order.
#[case(
    clause = "PHY-READ-013",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, COUNTERS],
    catches = ["phy-every-lane-is-lane-0"],
)]
fn each_lane_has_its_own_errors(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    expect_tools_to_agree(dut, &phy::link_structs(dut, &phy)?, "raw_errors_per_lane")
}

/// What the fields about the link hold, and whether they fit each other and the port.
#[case(
    clause = "PHY-READ-014",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PHY],
)]
fn link_fields(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    phy::link_structs(dut, &phy)?
        .iter()
        .try_for_each(|it| it.observe_fields(dut))?;
    phy::observe_link_relations(dut, &phy)
}

/// What the fields about the module and the cable hold, and whether they fit each other.
#[case(
    clause = "PHY-READ-015",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PHY, Need::Reserved],
)]
fn module_fields(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    phy::module_structs(dut, &phy)?
        .iter()
        .try_for_each(|it| it.observe_fields(dut))?;
    phy::observe_module_relations(dut, &phy)
}

/// Each field about the link is as `mlxlink` or `ethtool` shows it.
#[case(
    clause = "PHY-READ-016",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [PHY],
    catches = ["phy-effective-errors-in-bits", "phy-corrected-bits-byte-swapped"],
)]
fn fields_agree_with_other_tools(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    expect_tools_to_agree(dut, &phy::link_structs(dut, &phy)?, "")
}

/// Whether each field about the module is as `mlxlink` shows it.
#[case(
    clause = "PHY-READ-017",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PHY, Need::Reserved],
)]
fn module_fields_agree_with_mlxlink(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    expect_tools_to_agree(dut, &phy::module_structs(dut, &phy)?, "")
}
