//! Following metrics, events and logs to OTLP, Prometheus and DTS.
//!
//! A [`Surface`] publishes marked series whose values follow from their stamps, a [`Route`] carries
//! them, and the account reconciles what comes out, in whatever shape the route gave it.
//! On a release without the metrics API, typed events play the series.
//!
//! ```
//! # use doca_hil_harness::prelude::*;
//! # use doca_hil_harness::delivery::signals::{Route, Surface};
//! # fn case(dut: &Dut) -> Outcome {
//! let mut run = Route::OtlpHttp.open(dut)?;   // the receiver, a schema and a source
//! run.publish(Surface::Gauge, 3)?;
//! run.expect_delivery()                       // flushes, waits, compares and places the blame
//! # }
//! ```

mod blame;
mod delivery;
mod dts;
mod events;
mod family;
mod form;
mod logs;
mod outage;
mod point;
mod published;
mod publisher;
mod route;
mod series;
mod sink;
mod sizes;
mod soak;
mod surface;
mod typed;

#[allow(deprecated)]
pub use crate::compat::delivery::{Outage, expect_no_resend, follow_events, observe_replies};
pub use delivery::Delivery;
pub use dts::{DtsFiles, expect_ipc_status};
pub(crate) use dts::{NEWER_DTS, allow_time_to_attach, takes_metrics};
pub use form::Arrival;
pub(crate) use point::{Arrivals, Point};
pub(crate) use published::{Format, Places};
pub use publisher::{Batch, Publisher, Series};
pub(crate) use route::REMOTE_WRITE_RECEIVER;
pub use route::{OTLP_RECEIVER, PROMETHEUS_ENDPOINT, Plan, Route};
pub use series::blocks;
pub(crate) use sink::Sink;
pub use surface::{AWKWARD_TEXTS, Surface};
