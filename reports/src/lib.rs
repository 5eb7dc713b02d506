//! The run record, and every report derived from it.
//!
//! A [`RunDir`] stores what happened. A [`Report`] merges such runs and judges them by a [`Policy`].

mod error;
mod files;
mod policy;
pub mod record;
mod render;
mod report;
mod snapshot;
mod store;
mod text;

pub use error::RecordError;
pub use policy::{Policy, PolicyFiles, VersionRange, Waiver};
pub use record::*;
pub use report::{CaseResult, Origin, Report, Site};
pub use snapshot::Snapshot;
pub use store::{Run, RunDir, read_plans};
pub use text::printable;
