//! The PCC domain: the algorithms of programmable congestion control, and their counters.

mod cadence;
mod cap;
mod lifecycle;
mod load;
mod read;
