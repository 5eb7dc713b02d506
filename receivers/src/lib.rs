//! DTS, OTLP, Prometheus and NetFlow receivers, and their control probes.

pub mod containers;
mod error;
pub mod probe;
mod runtime;
mod settings;

pub use error::{Error, ErrorKind, Result};
pub use settings::{
    Ability, DtsSettings, IMAGES_VARIABLE, Kind, ListenerSettings, Mode, PrometheusSettings,
    Settings,
};
