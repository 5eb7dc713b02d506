//! Following published records to a receiver.

pub mod netflow;
mod samples;
pub mod signals;
pub mod stage;

pub use stage::{Hop, Stage};
