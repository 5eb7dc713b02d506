//! The exporter's faults, by the suite that must catch them.

pub mod dts;
pub mod file;
pub mod lifecycle;
pub mod netflow;
pub mod otlp;
pub mod prometheus;
