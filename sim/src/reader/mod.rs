//! What `libdoca_telemetry` offers: the six reader domains.

mod diag;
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

pub static EXPORTS: &[&[Export]] = &[diag::EXPORTS, diag::settings::EXPORTS];
pub static FAULTS: &[&[&Fault]] = &[diag::faults::FAULTS];
pub static QUIRKS: &[&[&Quirk]] = &[diag::quirks::QUIRKS];
pub static STIMULI: &[&[Stimulus]] = &[diag::owner::STIMULI];
pub static WITNESSES: &[&[Witness]] = &[diag::owner::WITNESSES];
static RECODES: &[&[Recode]] = &[diag::faults::RECODES];

/// The code that `function` gives for a refusal, once faults have had their say.
pub fn recode(function: &str, code: doca_error_t) -> doca_error_t {
    RECODES
        .iter()
        .copied()
        .flatten()
        .find_map(|row| row.apply(function, code))
        .unwrap_or(code)
}
