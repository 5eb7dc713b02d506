//! The Prometheus receivers: a [`Scraper`] of the exporter's endpoint, and [`RemoteWrite`].

mod api;
mod endpoint;
mod exposition;
mod remote_write;
mod sample;
mod scraper;
mod server;
mod write_request;

pub(crate) use api::Api;
pub(crate) use endpoint::Endpoint;
pub use exposition::parse;
pub use remote_write::RemoteWrite;
pub use sample::{Labels, MetricType, Sample, Value};
pub use scraper::Scraper;
pub use server::Lint;

/// The name of the control series.
const CONTROL: &str = "doca_hil_control";
