//! Judges one machine after another, and then all of them together.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ptr;
use std::sync::Arc;

use super::acceptance::{self, OfASite};
use super::{Awaited, Reason, Report, causes, merge, outcome, waivers};
use crate::compare::{self, Collector, Neighbours};
use crate::results::{DistinctSections, Packer, Unit};
use crate::snapshot::Section;
use crate::{CaseKey, Measurement, Policy, Record, RecordError, Site, Terms};

#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Whole,
    Forecast,
    /// Routine results are packed, and these terms replace the runs' acceptance policy.
    Large(Option<&'a Terms>),
}

/// What the machines so far have left for the report as a whole.
#[derive(Default)]
struct Gathered {
    sites: Vec<Site>,
    of_sites: Vec<OfASite>,
    /// For each unit.
    baselines: Vec<Option<Arc<Section>>>,
    /// Each run keeps a copy of the baseline, and one is enough.
    known_baselines: Vec<Arc<Section>>,
    figures: HashMap<(String, CaseKey), Vec<Measurement>>,
    changes: Collector,
    neighbours: Neighbours,
    sections: DistinctSections,
    packer: Packer,
}

impl Report {
    pub(super) fn build(
        records: Vec<Record>,
        awaited: Awaited,
        policy: &Policy,
        purpose: Purpose,
    ) -> Result<Self, RecordError> {
        let machines = merge::by_machine(records, awaited.plans)?;
        let mut damaged = !awaited.unreadable.is_empty();
        let mut warnings = Vec::from_iter(awaited.unreadable.iter().map(RecordError::to_string));
        let (labels, is_alone) = (labels(&machines), machines.len() == 1);
        let mut all = Gathered::default();
        for (records, label) in machines.into_iter().zip(labels) {
            let mut records: Vec<_> = records
                .into_iter()
                .map(merge::take_up)
                .collect::<Result<_, _>>()?;
            for Record { run, terms, .. } in &mut records {
                damaged |= run.damaged;
                warnings.extend(run.warnings.iter().cloned());
                if let (Purpose::Large(Some(newer)), Some(terms)) = (purpose, terms) {
                    terms.take_policy_of(newer);
                }
            }
            let mut site = Site::judge(records, policy);
            (site.label, site.is_alone) = (label, is_alone);
            all.add(site, purpose)?;
        }
        let units = Vec::from_iter(all.sites.iter().flat_map(Unit::bare));
        let baselines = Vec::from_iter(all.baselines.iter().map(Option::as_deref));
        let mut report = Self {
            comparisons: all.changes.finish(),
            outliers: all.neighbours.outliers(),
            ailments: compare::ailments(&units, &baselines),
            baseline_figures: all.figures,
            snapshot: matches!(purpose, Purpose::Large(_)).then(|| all.sections.finish()),
            causes: Vec::new(),
            reasons: Vec::new(),
            waivers: Vec::new(),
            items: Vec::new(),
            shares: Vec::new(),
            judged_on: policy.today,
            acceptance_required: false,
            is_forecast: matches!(purpose, Purpose::Forecast),
            simulated: all.sites.iter().any(Site::simulated),
            sites: all.sites,
            warnings,
            damaged,
        };
        let of_results = outcome::of_results(&report);
        (report.items, report.shares) = acceptance::judge(&report, all.of_sites, of_results);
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
}

impl Gathered {
    fn add(&mut self, mut site: Site, purpose: Purpose) -> Result<(), RecordError> {
        self.share_baseline(&mut site);
        let units = Unit::of_site(&site);
        let baselines = compare::baselines(&units);
        let mut changed = HashSet::new();
        for (unit, &old) in units.iter().zip(&baselines) {
            let changes = self.changes.with_baseline(old, unit).iter();
            changed.extend(changes.filter(|it| it.regression).map(|it| it.key.clone()));
            if !site.is_alone || units.len() > 1 {
                self.neighbours.add(unit);
            }
            let mut known = self.known_baselines.iter();
            let shared = old.and_then(|old| known.find(|it| ptr::eq(&***it, old)));
            self.baselines.push(shared.cloned());
        }
        let (unguarded, is_forecast) = (
            compare::unguarded(&units, &baselines),
            matches!(purpose, Purpose::Forecast),
        );
        self.of_sites
            .push(OfASite::judge(&site, &unguarded, is_forecast));
        let mut figures = compare::figures(&units, &baselines);
        if let Purpose::Large(_) = purpose {
            let needed = ids_needed_later(&site, &baselines);
            self.sections.add(units);
            let is_needed = |key: &CaseKey| needed.contains(&key.id) || changed.contains(key);
            let packed = self.packer.pack(&mut site, is_needed);
            packed.map_err(|error| {
                RecordError::Refused(format!("cannot pack the results: {error}"))
            })?;
            figures.retain(|(_, key), _| site.case(key).is_some());
            site.terms.required = Default::default();
        }
        self.figures.extend(figures);
        self.sites.push(site);
        Ok(())
    }

    fn share_baseline(&mut self, site: &mut Site) {
        for section in site
            .policy
            .baseline
            .iter_mut()
            .flat_map(|it| &mut it.sections)
        {
            let mut known = self.known_baselines.iter();
            match known.find(|it| Arc::ptr_eq(it, section) || *it == section) {
                Some(known) => *section = Arc::clone(known),
                None => self.known_baselines.push(Arc::clone(section)),
            }
        }
    }
}

/// The cases that are read in full once all machines are in: for the cards' health, for the fate of a
/// waiver, and for a vendor's sample that contradicts a failure.
fn ids_needed_later(site: &Site, baselines: &[Option<&Section>]) -> HashSet<String> {
    let timed = site.latencies().into_values().flatten().map(|(id, _)| id);
    let entries = baselines.iter().flatten().flat_map(|it| &it.entries);
    let timed_before = entries.filter(|(_, it)| it.timings.contains_key(Measurement::READ_LATENCY));
    let waivers = site.policy.waivers.iter().flatten();
    let with_samples = site.cases_under("install::").iter().filter(|case| {
        case.evidence()
            .is_some_and(|it| it.passing_samples().next().is_some())
    });
    timed
        .chain(timed_before.map(|(slot, _)| slot.id.as_str()))
        .chain(waivers.filter_map(|it| it.case.split('@').next()))
        .chain(with_samples.map(|it| it.key.id.as_str()))
        .map(String::from)
        .collect()
}

/// One machine before and after an upgrade is two sites, and every output goes by a site's name.
fn labels(machines: &[Vec<Record>]) -> Vec<Option<String>> {
    let place = |records: &Vec<Record>| {
        let plans = || records.iter().map(|it| &it.run.plan);
        let hosts = BTreeSet::from_iter(plans().map(|it| it.environment.host.clone()));
        let side = plans().next().map(|it| it.environment.side);
        (hosts, side.filter(|_| !plans().any(|it| it.is_unreached())))
    };
    let mut namesakes: HashMap<_, usize> = HashMap::new();
    for records in machines {
        *namesakes.entry(place(records)).or_default() += 1;
    }
    let label = |records: &Vec<Record>| {
        let first = records.first().filter(|_| namesakes[&place(records)] > 1)?;
        Some(format!("run {}", first.run.plan.run_id))
    };
    machines.iter().map(label).collect()
}
