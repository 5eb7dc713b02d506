//! Every bug that the simulator can have, by the suite that must catch it.

pub mod adp_retx;
pub mod common;
pub mod diag;
pub mod dpa;
pub mod exporter;
pub mod pcc;
pub mod pci;
pub mod phy;

use super::Fault;

static LISTS: &[&[&Fault]] = &[
    common::FAULTS,
    adp_retx::FAULTS,
    diag::FAULTS,
    dpa::FAULTS,
    pcc::FAULTS,
    pci::FAULTS,
    phy::FAULTS,
    exporter::file::FAULTS,
    exporter::lifecycle::FAULTS,
    exporter::netflow::FAULTS,
    exporter::prometheus::FAULTS,
    exporter::otlp::FAULTS,
    exporter::dts::FAULTS,
];

/// Every bug that the simulator can have.
pub fn faults() -> impl Iterator<Item = &'static Fault> {
    LISTS.iter().copied().flatten().copied()
}
