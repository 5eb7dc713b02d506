//! Each field against other fields, other tools and the snapshot.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::fields::expect_tools_to_agree;
use doca_hil_harness::reader::pci::{PCI, PciReader};

/// Each field is as `mlxlink`, `ethtool` or sysfs shows it for the same link.
#[case(
    clause = "PCI-READ-008",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [PCI],
    catches = ["pci-crc-errors-swapped"],
)]
fn fields_agree_with_other_tools(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    reader.if_link_is_the_ports(dut, expect_tools_to_agree(dut, &reader.structs(dut), ""))
}

/// What the fields hold, and whether the port's address reads as a depth, index and node do.
#[case(
    clause = "PCI-READ-009",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCI],
)]
fn link_fields(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    let structs = reader.structs(dut);
    // A link that seems to be down is not read, and its lines would only vanish.
    dut.observe_amount("structs of links that are up", structs.len() as u64);
    structs.iter().try_for_each(|it| it.observe_fields(dut))?;
    reader.observe_relations(dut)
}
