//! Runs, merged and judged. Every output is a view of a [`Report`].

mod comparison;
mod golden;
mod merge;
mod outcome;
mod scope;
mod waivers;

use chrono::NaiveDate;

pub use comparison::RunComparison;
pub use golden::Stored;
pub use outcome::{Decision, Reason, Weight};
pub use waivers::{WaiverState, WaiverUse};

use crate::results::{CaseResult, Site, Unit};
use crate::snapshot::Snapshot;
use crate::{Change, Comparison, Outlier, Plan, Policy, RecordError, Run, Verdict, compare};

#[derive(Debug)]
pub struct Report {
    pub sites: Vec<Site>,
    pub simulated: bool,
    /// What stands between these runs and an acceptance, gravest first.
    pub reasons: Vec<Reason>,
    /// Empty when no baseline was given.
    pub comparisons: Vec<Comparison>,
    pub outliers: Vec<Outlier>,
    pub waivers: Vec<WaiverUse>,
    /// The day on which the waivers were judged.
    pub judged_on: NaiveDate,
    /// Damage to the records, each naming its file.
    pub warnings: Vec<String>,
    pub(crate) damaged: bool,
}

/// What else is known of the runs that should be in a report.
#[derive(Debug, Default)]
pub struct Awaited {
    /// Made before the runners started. Some run must answer each.
    pub plans: Vec<Plan>,
    /// Runs that were named and could not be loaded.
    pub unreadable: Vec<RecordError>,
}

impl Report {
    pub fn new(runs: Vec<Run>, policy: &Policy) -> Result<Self, RecordError> {
        Self::merge(runs, Awaited::default(), policy)
    }

    pub fn merge(runs: Vec<Run>, awaited: Awaited, policy: &Policy) -> Result<Self, RecordError> {
        let machines = merge::by_machine(runs, awaited.plans)?;
        let runs = || machines.iter().flatten();
        let simulated = runs().any(|run| run.plan.simulated);
        let damaged = !awaited.unreadable.is_empty() || runs().any(|run| run.damaged);
        let unreadable = awaited.unreadable.iter().map(RecordError::to_string);
        let warnings = unreadable
            .chain(runs().flat_map(|run| run.warnings.clone()))
            .collect();
        let sites: Vec<_> = machines
            .into_iter()
            .map(|runs| Site::judge(runs, policy))
            .collect();
        let units = Unit::all(&sites);
        let mut report = Self {
            comparisons: compare::with_baselines(&units),
            outliers: compare::outliers(&units),
            reasons: Vec::new(),
            waivers: Vec::new(),
            judged_on: policy.today,
            sites,
            simulated,
            warnings,
            damaged,
        };
        report.reasons = outcome::reasons(&report);
        report.waivers = waivers::uses(&report);
        Ok(report)
    }

    pub fn cases(&self) -> impl Iterator<Item = (&Site, &CaseResult)> {
        self.sites
            .iter()
            .flat_map(|site| site.cases.iter().map(move |case| (site, case)))
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.comparisons
            .iter()
            .flat_map(|comparison| &comparison.changes)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases()
            .filter(|(_, case)| case.verdict == verdict)
            .count()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(&self.sites)
    }
}
