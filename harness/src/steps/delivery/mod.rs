//! Following published records to a receiver.

pub mod netflow;
pub mod receiver;
mod samples;
pub mod signals;

pub use receiver::{CaseReceiver, Hop};

/// The released name of [`CaseReceiver`].
pub use self::CaseReceiver as Stage;
/// The released name of [`receiver`].
pub use self::receiver as stage;
