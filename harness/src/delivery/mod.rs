//! Following published records to a receiver.

pub mod netflow;
pub mod signals;
pub mod stage;

pub use stage::{Hop, Stage};
