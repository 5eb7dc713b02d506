//! Following metrics, events and logs to OTLP, Prometheus and DTS.
//!
//! A [`Surface`] publishes marked series whose values follow from their stamps, a [`Route`] carries
//! them, and a book reconciles what comes out, in whatever shape the route gave it.
//!
//! ```text
//! let mut run = Route::OtlpHttp.open(dut)?;    // the receiver, a schema and a source
//! run.publish(Surface::Gauge, 3)?;
//! run.finish()                                 // flushes, waits, reconciles and places the blame
//! ```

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

pub use delivery::Delivery;
pub(crate) use dts::allow_time_to_attach;
pub use dts::{DtsFiles, expect_ipc_status};
pub use events::follow_events;
pub use outage::{Outage, expect_no_resend, observe_replies};
pub use publisher::{Publisher, Series};
pub use route::{OTLP_RECEIVER, PROMETHEUS_ENDPOINT, Plan, Route};
pub(crate) use sink::Sink;
pub use surface::Surface;
