//! DTS, OTLP, Prometheus and NetFlow receivers, and their control probes.

pub mod probe;
