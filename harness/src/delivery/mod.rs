//! Following published records to a receiver.

pub mod signals;
pub mod stage;

pub use stage::{Hop, Stage};
