//! The Prometheus receivers: a [`Scraper`] of the exporter's endpoint, and [`RemoteWrite`].

mod api;
mod endpoint;
mod exposition;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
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

/// The most samples and labels in one scrape or request. Each takes far more memory than it does bytes.
const MOST_PARTS: usize = 2_000_000;

fn too_many_parts() -> crate::Finding {
    let detail = format!("a body has more than {MOST_PARTS} samples and labels");
    crate::FindingKind::Oversized.because(detail)
}

/// The name of the control series.
const CONTROL: &str = "doca_hil_control";
