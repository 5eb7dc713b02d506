//! DTS, OTLP, Prometheus and NetFlow receivers, and their control probes.
//!
//! Each is a [`Receiver`]. [`Settings`] decides whether it is embedded, a container or a lab's
//! service, and a case need not know which.
//!
//! ```
//! use doca_hil_receivers::{Receiver, Settings, netflow::Netflow};
//!
//! let mut collector = Netflow::bind(&Settings::default())?;
//! // No thread exists yet: this is the moment to set the exporter's variables.
//! assert!(collector.address().ip().is_loopback());
//! collector.start()?;
//! if collector.take()?.is_empty() {
//!     // The exporter is to blame only if our own record gets through.
//!     collector.control()?;
//! }
//! # Ok::<(), doca_hil_receivers::Error>(())
//! ```

pub mod containers;
pub mod dts;
mod error;
mod findings;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod inbox;
mod input;
mod net;
pub mod netflow;
pub mod otlp;
mod owner;
pub mod probe;
pub mod prometheus;
mod receiver;
mod runtime;
pub mod scratch;
mod script;
mod settings;

pub use error::{Error, ErrorKind, Result};
pub use findings::{Finding, FindingKind};
pub use input::open_input;
pub use net::UDP_BUFFER;
pub use receiver::{Identity, Inspector, Receiver, Streaming};
pub use script::{Attempt, Encoding, REFUSAL, Reply, Scripted};
pub use settings::{
    Ability, DtsSettings, IMAGES_VARIABLE, Kind, ListenerSettings, Mode, PrometheusSettings,
    Settings,
};
pub use url::Url;

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
