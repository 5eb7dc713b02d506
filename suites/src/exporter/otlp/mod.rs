//! Metrics and logs that the library pushes to an OTLP receiver, over HTTP and gRPC.

mod logs;
mod metrics;
mod sizes;
mod throughput;
mod trouble;
