//! Runs, merged and judged. Every output is a view of a [`Report`].

pub(crate) mod acceptance;
mod build;
pub(crate) mod causes;
mod comparison;
mod golden;
mod merge;
mod outcome;
mod waivers;

use std::collections::HashMap;
use std::path::PathBuf;

use chrono::NaiveDate;

pub use comparison::RunComparison;
pub use golden::Stored;
pub use outcome::{Decision, Reason, Weight};
pub use waivers::{WaiverState, WaiverUse};

use crate::compare::Ailment;
use crate::compare::ChangeKind;
use crate::results::{CaseResult, DistinctSections, Outline, Site, Unit};
use crate::snapshot::Snapshot;
use crate::{
    CaseKey, Change, Comparison, Measurement, Outlier, Plan, Policy, Record, RecordError, Run,
    RunDir, Terms, Verdict,
};
use build::Purpose;
use causes::Cause;

/// So many records are held in memory at once.
const FEW_RUNS: usize = 4;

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
    pub(crate) causes: Vec<Cause>,
    /// The figures that the baseline has for each case with plots, by the site's name.
    pub(crate) baseline_figures: HashMap<(String, CaseKey), Vec<Measurement>>,
    pub(crate) damaged: bool,
    pub(crate) items: Vec<acceptance::Item>,
    pub(crate) shares: Vec<acceptance::Share>,
    pub(crate) ailments: Vec<Ailment>,
    /// Taken before any result was packed.
    snapshot: Option<Snapshot>,
    pub(crate) acceptance_required: bool,
    /// The cases that have not run are taken to pass.
    is_forecast: bool,
}

/// What else is known of the runs that should be in a report.
#[derive(Debug, Default)]
pub struct Awaited {
    /// Made before the runners started. Some run must answer each.
    pub plans: Vec<Plan>,
    /// Runs that were named and could not be loaded.
    pub unreadable: Vec<RecordError>,
}

impl Awaited {
    /// Gives the record in each folder, and notes those that cannot be read. That none can is an error.
    pub fn read(
        &mut self,
        folders: &[PathBuf],
        keep: impl Fn(Record) -> Record,
    ) -> Result<Vec<Record>, RecordError> {
        let (mut records, mut ruined) = (Vec::new(), Vec::new());
        for folder in folders {
            // One runner's ruined record must not cost the others' results.
            match RunDir::open(folder)?.load() {
                Ok(run) => records.push(keep(Record::of(run)?)),
                Err(newer @ RecordError::NewerFormat { .. }) => return Err(newer),
                Err(error) => ruined.push(error),
            }
        }
        if records.is_empty() && self.plans.is_empty() && !ruined.is_empty() {
            return Err(ruined.remove(0));
        }
        self.unreadable.splice(..0, ruined);
        Ok(records)
    }
}

impl Report {
    pub fn new(runs: Vec<Run>, policy: &Policy) -> Result<Self, RecordError> {
        Self::merge(runs, Awaited::default(), policy)
    }

    /// Each run's folder supplies the rest of its [`Record`].
    pub fn merge(runs: Vec<Run>, awaited: Awaited, policy: &Policy) -> Result<Self, RecordError> {
        let records = runs.into_iter().map(Record::of).collect::<Result<_, _>>()?;
        Self::judge(records, awaited, policy)
    }

    pub fn judge(
        records: Vec<Record>,
        awaited: Awaited,
        policy: &Policy,
    ) -> Result<Self, RecordError> {
        Self::build(records, awaited, policy, Purpose::Whole)
    }

    /// Judges many runs in little memory, to [`write`](Self::write) their reports. It reads one machine at a
    /// time, and leaves out of [`Site::cases`] the routine results that the page only counts.
    ///
    /// A ruined record makes the report incomplete. With `terms`, their acceptance policy replaces the runs' own.
    pub fn of_folders(
        folders: &[PathBuf],
        mut awaited: Awaited,
        policy: &Policy,
        terms: Option<&Terms>,
    ) -> Result<Self, RecordError> {
        let is_large = folders.len() > FEW_RUNS;
        let keep = |record| {
            if is_large {
                merge::put_off(record)
            } else {
                record
            }
        };
        let records = awaited.read(folders, keep)?;
        Self::build(records, awaited, policy, Purpose::Large(terms))
    }

    /// The best that an unfinished run can still come to. Its reasons will stand whatever the other cases find.
    pub fn forecast(record: Record, policy: &Policy) -> Result<Self, RecordError> {
        Self::build(vec![record], Awaited::default(), policy, Purpose::Forecast)
    }

    pub fn cases(&self) -> impl Iterator<Item = (&Site, &CaseResult)> {
        self.sites
            .iter()
            .flat_map(|site| site.cases.iter().map(move |case| (site, case)))
    }

    /// Whether it is of a user's program, and so of no release.
    pub(crate) fn is_a_check(&self) -> bool {
        self.cases().next().is_some() && self.cases().all(|(_, case)| case.key.is_of_a_program())
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.comparisons
            .iter()
            .flat_map(|comparison| &comparison.changes)
    }

    /// Whether it is a regression that rejects a run which its case's verdict would not.
    pub(crate) fn is_rejected_for(&self, change: &Change) -> bool {
        let is_strict = |site: &Site| site.name() == change.site && site.is_strict();
        change.regression
            && match change.kind {
                ChangeKind::NewFailure => false,
                ChangeKind::NewDeviation => !self.sites.iter().any(is_strict),
                _ => true,
            }
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.outlines().filter(|it| it.verdict == verdict).count()
    }

    /// Every result, packed or not.
    pub(crate) fn outlines(&self) -> impl Iterator<Item = Outline<'_>> {
        self.sites.iter().flat_map(Site::outlines)
    }

    pub fn snapshot(&self) -> Snapshot {
        self.snapshot.clone().unwrap_or_else(|| {
            let mut sections = DistinctSections::default();
            self.sites
                .iter()
                .for_each(|site| sections.add(Unit::of_site(site)));
            sections.finish()
        })
    }
}
