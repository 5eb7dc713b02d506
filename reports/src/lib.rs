//! The run record, and every report derived from it.

pub mod record;

pub use record::*;
