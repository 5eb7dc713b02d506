//! What `libdoca_telemetry` offers: the six reader domains.

mod adp_retx;
mod context;
mod diag;
mod dpa;
mod pcc;
mod pci;
mod phy;
mod recode;

use doca_hil_ffi::sys::doca_error_t;

use crate::abi::{Answer, Export};
use crate::card::Port;
use crate::{Fault, Quirk};
use recode::Recode;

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
pub static FAULTS: &[&[&Fault]] = &[
    adp_retx::faults::FAULTS,
    diag::faults::FAULTS,
    dpa::faults::FAULTS,
    pcc::faults::FAULTS,
    pci::faults::FAULTS,
    phy::faults::FAULTS,
];
pub static QUIRKS: &[&[&Quirk]] = &[
    context::QUIRKS,
    adp_retx::quirks::QUIRKS,
    diag::quirks::QUIRKS,
    dpa::quirks::QUIRKS,
    pcc::quirks::QUIRKS,
    pci::quirks::QUIRKS,
    phy::quirks::QUIRKS,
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
static RECODES: &[&[Recode]] = &[
    adp_retx::faults::RECODES,
    diag::faults::RECODES,
    dpa::faults::RECODES,
    pcc::faults::RECODES,
    pci::faults::RECODES,
    phy::faults::RECODES,
];

/// The code that `function` gives for a refusal, once faults have had their say.
pub fn recode(function: &str, code: doca_error_t) -> doca_error_t {
    RECODES
        .iter()
        .copied()
        .flatten()
        .find_map(|row| row.apply(function, code))
        .unwrap_or(code)
}
