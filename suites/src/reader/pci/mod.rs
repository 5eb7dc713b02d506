//! The PCI domain: link state, error counters and read latency.

mod cadence;
mod cap;
mod lifecycle;
mod load;
mod read;
