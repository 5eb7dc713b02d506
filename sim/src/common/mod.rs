//! What `libdoca_common` offers, and the argument parser.

pub mod device;
pub mod errors;
pub mod faults;
mod program;
pub mod quirks;
pub mod representor;

use crate::abi::Export;
use crate::{Fault, Quirk};

pub static EXPORTS: &[&[Export]] = &[
    device::EXPORTS,
    errors::EXPORTS,
    crate::log::EXPORTS,
    program::EXPORTS,
    representor::EXPORTS,
];
pub static FAULTS: &[&[&Fault]] = &[faults::FAULTS];
pub static QUIRKS: &[&[&Quirk]] = &[quirks::QUIRKS];
