//! The exporter library, one folder per suite.

mod dts;
mod file_write;
mod lifecycle;
mod netflow;
mod otlp;
mod prometheus;
mod scenarios;
