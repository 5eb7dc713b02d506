//! The telemetry exporter.

use crate::abi::Export;
use crate::{Fault, Quirk};

pub static EXPORTS: &[&[Export]] = &[];
pub static FAULTS: &[&[&Fault]] = &[];
pub static QUIRKS: &[&[&Quirk]] = &[];
