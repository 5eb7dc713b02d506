//! What a run stores: its plan, and what each attempt at a case found.

mod attempt;
mod environment;
mod health;
mod plan;
mod ranking;
mod sample;
mod symptom;
mod verdict;

pub use attempt::{Attempt, Evidence, Finding, Measurement, Plot, PlotKind, Series};
pub use environment::{CardFacts, Environment, Expectations, ExpectedCard, LoadedLibrary, Side};
pub use health::{Gauge, Limit, PortHealth, Reading};
pub use plan::{CaseKey, Clause, Plan, PlannedCase, Profile, Untested};
pub use ranking::Better;
pub use sample::PassingSample;
pub use symptom::{Family, Symptom};
pub use verdict::{Layer, Standing, Verdict};

/// The version of the run record that this build writes.
pub const FORMAT: u32 = 1;
