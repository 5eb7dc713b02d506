//! The PHY domain: link state, bit errors and the cable.

mod cadence;
mod cap;
mod lifecycle;
mod load;
mod read;
