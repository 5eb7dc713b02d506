//! What `libdoca_common` offers, and the argument parser.

mod argp;
pub mod device;
pub mod errors;
pub mod log;
pub mod representor;
mod version;

use crate::abi::Export;
use crate::catalogue::faults::common as faults;
use crate::catalogue::quirks::common as quirks;

pub static EXPORTS: &[&[Export]] = &[
    argp::EXPORTS,
    device::EXPORTS,
    errors::EXPORTS,
    log::EXPORTS,
    representor::EXPORTS,
    version::EXPORTS,
];
