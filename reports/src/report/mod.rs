//! Runs, merged and judged. Every output is a view of a [`Report`].

pub(crate) mod acceptance;
pub(crate) mod causes;
mod comparison;
mod golden;
mod merge;
mod outcome;
mod waivers;

use std::collections::HashMap;

use chrono::NaiveDate;

pub use comparison::RunComparison;
pub use golden::Stored;
pub use outcome::{Decision, Reason, Weight};
pub use waivers::{WaiverState, WaiverUse};

use crate::compare::Ailment;
use crate::compare::ChangeKind;
use crate::results::{CaseResult, Site, Unit};
use crate::snapshot::Snapshot;
use crate::{
    CaseKey, Change, Comparison, Measurement, Outlier, Plan, Policy, Record, RecordError, Run,
    Verdict, compare,
};
use causes::Cause;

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
    /// Each site's name, with how its baseline fails to guard one of its cards.
    unguarded: Vec<(String, String)>,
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
        Self::build(records, awaited, policy, false)
    }

    /// The best that an unfinished run can still come to. Its reasons will stand whatever the other cases find.
    pub fn forecast(record: Record, policy: &Policy) -> Result<Self, RecordError> {
        Self::build(vec![record], Awaited::default(), policy, true)
    }

    fn build(
        records: Vec<Record>,
        awaited: Awaited,
        policy: &Policy,
        is_forecast: bool,
    ) -> Result<Self, RecordError> {
        let machines = merge::by_machine(records, awaited.plans)?;
        let runs = || machines.iter().flatten().map(|record| &record.run);
        let simulated = runs().any(|run| run.plan.simulated);
        let damaged = !awaited.unreadable.is_empty() || runs().any(|run| run.damaged);
        let unreadable = awaited.unreadable.iter().map(RecordError::to_string);
        let warnings = unreadable
            .chain(runs().flat_map(|run| run.warnings.clone()))
            .collect();
        let mut sites: Vec<_> = machines
            .into_iter()
            .map(|records| Site::judge(records, policy))
            .collect();
        tell_apart(&mut sites);
        let units = Unit::all(&sites);
        let baselines = compare::baselines(&units);
        let mut report = Self {
            comparisons: compare::with_baselines(&units, &baselines),
            outliers: compare::outliers(&units),
            ailments: compare::ailments(&units, &baselines),
            unguarded: compare::unguarded(&units, &baselines),
            baseline_figures: compare::figures(&units, &baselines),
            causes: Vec::new(),
            reasons: Vec::new(),
            waivers: Vec::new(),
            items: Vec::new(),
            shares: Vec::new(),
            judged_on: policy.today,
            acceptance_required: false,
            is_forecast,
            sites,
            simulated,
            warnings,
            damaged,
        };
        (report.items, report.shares) = acceptance::judge(&report, outcome::of_results(&report));
        let gaps = report.items.iter().flat_map(acceptance::Item::open_gaps);
        let reasons = gaps.map(|gap| Reason {
            weight: gap.weight,
            text: gap.text.clone(),
        });
        report.reasons = reasons.collect();
        report.reasons.sort_by_key(|reason| reason.weight);
        report.waivers = waivers::uses(&report);
        report.causes = causes::find(&report.sites, &report.comparisons, causes::needs_a_cause);
        Ok(report)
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
        self.cases()
            .filter(|(_, case)| case.verdict == verdict)
            .count()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(&self.sites)
    }
}

/// One machine before and after an upgrade is two sites, and every output goes by a site's name.
fn tell_apart(sites: &mut [Site]) {
    let mut namesakes: HashMap<String, usize> = HashMap::new();
    for site in &*sites {
        *namesakes.entry(site.name()).or_default() += 1;
    }
    let is_alone = sites.len() == 1;
    sites.iter_mut().for_each(|site| site.is_alone = is_alone);
    for site in sites.iter_mut().filter(|site| namesakes[&site.name()] > 1) {
        site.label = site
            .runs
            .first()
            .map(|run| format!("run {}", run.plan.run_id));
    }
}
