//! Metrics at the library's own scrape endpoint, and through remote write.

mod endpoint;
mod histograms;
mod metrics;
mod remote_write;
mod sizes;
mod throughput;

pub(super) const EXPOSITION_FORMAT: &str =
    "https://prometheus.io/docs/instrumenting/exposition_formats/";
