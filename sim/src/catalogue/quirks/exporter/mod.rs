//! Other legal readings of what the exporter's sources leave open.

pub mod delivery;
pub mod library;

pub use delivery::*;
pub use library::*;
