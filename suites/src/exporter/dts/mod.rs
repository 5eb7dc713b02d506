//! The link to the DOCA Telemetry Service, seen through that service's outputs.
//!
//! A case that needs only `DTS` also runs against the resident one, so it publishes a few plain
//! series and nothing else.

mod files;
mod link;
mod outputs;
mod sizes;
mod throughput;
