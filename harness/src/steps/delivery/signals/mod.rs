//! Following metrics, events and logs to OTLP, Prometheus and DTS.
//!
//! A [`Surface`] publishes marked series whose values follow from their stamps, a [`Route`] carries
//! them, and a book reconciles what comes out, in whatever shape the route gave it.
//! On a release without the metrics API, typed events play the series.
//!
//! ```text
//! let mut run = Route::OtlpHttp.open(dut)?;    // the receiver, a schema and a source
//! run.publish(Surface::Gauge, 3)?;
//! run.finish()                                 // flushes, waits, reconciles and places the blame
//! ```

mod blame;
mod book;
mod delivery;
mod dts;
mod events;
mod form;
mod logs;
mod outage;
mod point;
mod publisher;
mod route;
mod sink;
mod smoke;
mod surface;
mod typed;

pub use delivery::Delivery;
pub use dts::{DtsFiles, expect_ipc_status};
pub(crate) use dts::{NEWER_DTS, allow_time_to_attach, takes_metrics};
pub use events::{expect_bytes_as_numbers, follow_events};
pub use outage::{Outage, expect_no_resend, observe_replies};
pub use publisher::{Publisher, Series};
pub use route::{OTLP_RECEIVER, PROMETHEUS_ENDPOINT, Plan, Route};
pub(crate) use sink::Sink;
pub use surface::Surface;
