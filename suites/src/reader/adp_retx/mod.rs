//! The adaptive-retransmission domain: a histogram of timeouts, which a shared card never starts.

mod cadence;
mod cap;
mod lifecycle;
mod load;
mod read;
