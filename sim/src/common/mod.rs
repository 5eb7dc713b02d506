//! What `libdoca_common` offers, and the argument parser.

mod argp;
pub mod device;
pub mod errors;
pub mod faults;
pub mod quirks;
pub mod representor;
mod version;

use crate::abi::Export;
use crate::{Fault, Quirk};

pub static EXPORTS: &[&[Export]] = &[
    argp::EXPORTS,
    device::EXPORTS,
    errors::EXPORTS,
    crate::log::EXPORTS,
    representor::EXPORTS,
    version::EXPORTS,
];
pub static FAULTS: &[&[&Fault]] = &[faults::FAULTS];
pub static QUIRKS: &[&[&Quirk]] = &[quirks::QUIRKS];
