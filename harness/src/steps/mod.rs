//! What cases do and check, one action or one check at a time.
//!
//! `exporter`, `install` and `reader` serve the folders of `suites/` that have their names. The
//! others serve several suites.

pub mod climb;
pub mod delivery;
pub mod exporter;
pub(crate) mod health;
pub mod install;
mod leaks;
pub mod ledger;
pub mod load;
pub mod program;
pub mod reader;
pub mod sequences;
pub(crate) mod site;
pub mod soak;
pub mod throughput;
