//! NetFlow version 9: straight to a collector, through DTS, and into files.

mod delivery;
mod dts;
mod files;
mod outages;
mod packets;
mod settings;
mod sizes;
mod templates;
mod throughput;
