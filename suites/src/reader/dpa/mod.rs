//! The DPA domain: processes, threads and counters of the datapath accelerator.

mod cadence;
mod cap;
mod lifecycle;
mod load;
mod read;
