//! The run record, and every report derived from it.
//!
//! A [`RunDir`] stores what happened. A [`Report`] merges such runs and judges them by a [`Policy`].

mod bundle;
mod compare;
mod error;
mod files;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod group;
mod history;
mod policy;
pub mod record;
mod render;
mod report;
mod results;
mod snapshot;
mod store;
mod text;

pub use bundle::{Bundle, Redaction};
pub use compare::{Change, ChangeKind, Comparison, FactChange, Outlier};
pub use error::RecordError;
pub use history::History;
pub use policy::version::is_release;
pub use policy::{
    Acceptance, Allowance, Exclusion, GapName, Limits, Policy, PolicyFiles, Terms, VersionRange,
    Waiver,
};
pub use record::*;
pub use render::check_replaceable;
pub use report::causes::WaiverRequest;
pub use report::{
    Awaited, Decision, Reason, Report, RunComparison, Stored, WaiverState, WaiverUse, Weight,
};
pub use results::{CaseResult, Origin, Site};
pub use snapshot::Snapshot;
pub use store::{Merged, Record, Run, RunDir, read_plans};
pub use text::{abridged, printable};

/// The released name of [`Decision`].
pub use report::Decision as Outcome;
