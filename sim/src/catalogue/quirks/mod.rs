//! Every other legal behaviour that the simulator can show, by the suite that meets it.

pub mod adp_retx;
pub mod common;
pub mod diag;
pub mod dpa;
pub mod exporter;
pub mod pcc;
pub mod pci;
pub mod phy;
pub mod reader;

use super::Quirk;

static LISTS: &[&[&Quirk]] = &[
    common::QUIRKS,
    reader::QUIRKS,
    adp_retx::QUIRKS,
    diag::QUIRKS,
    dpa::QUIRKS,
    pcc::QUIRKS,
    pci::QUIRKS,
    phy::QUIRKS,
    exporter::library::QUIRKS,
    exporter::delivery::QUIRKS,
];

/// Every other legal behaviour that the simulator can show.
pub fn quirks() -> impl Iterator<Item = &'static Quirk> {
    LISTS.iter().copied().flatten().copied()
}
