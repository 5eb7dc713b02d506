//! Other legal readings of what the exporter's sources leave open.

pub mod delivery;
pub mod library;

pub use delivery::*;
pub use library::*;

/// Named here, since each of the two has a list of its own.
pub static QUIRKS: &[&[&crate::Quirk]] = &[library::QUIRKS, delivery::QUIRKS];
