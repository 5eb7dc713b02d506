//! What `libdoca_telemetry` offers: the six reader domains.

mod adp_retx;
mod context;
mod diag;
mod dpa;
pub(crate) mod drift;
mod pcc;
mod pci;
mod phy;

pub use diag::owner::is_root;
pub use pci::true_counters as pcie_counters;
pub use phy::health;

use crate::abi::{Answer, Export};
use crate::card::Port;

/// Something that the lab can do to a port, by name.
pub type Stimulus = (&'static str, fn(&Port, u64) -> Answer);
/// A second reading of a port, which no fault touches, by name.
pub type Witness = (&'static str, fn(&Port) -> Answer<u64>);

pub static EXPORTS: &[&[Export]] = &[
    adp_retx::EXPORTS,
    diag::EXPORTS,
    diag::settings::EXPORTS,
    dpa::EXPORTS,
    pcc::EXPORTS,
    pcc::groups::EXPORTS,
    pcc::histograms::EXPORTS,
    pci::EXPORTS,
    phy::EXPORTS,
];
pub static STIMULI: &[&[Stimulus]] = &[
    adp_retx::histogram::STIMULI,
    diag::owner::STIMULI,
    dpa::processes::STIMULI,
    pcc::image::STIMULI,
    pci::link::STIMULI,
    phy::link::STIMULI,
];
pub static WITNESSES: &[&[Witness]] = &[
    adp_retx::histogram::WITNESSES,
    diag::owner::WITNESSES,
    dpa::processes::WITNESSES,
    pcc::image::WITNESSES,
    pci::link::WITNESSES,
    phy::link::WITNESSES,
];
