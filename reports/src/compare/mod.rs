//! What changed since a baseline or an earlier run, with the environment beside the results.

mod diff;
mod health;
mod neighbours;
mod pairing;
pub(crate) mod wording;
mod worse;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ptr;

use serde::Serialize;

pub(crate) use diff::{differing, is_answer};
pub(crate) use health::{Against, Ailment, ailments};
pub(crate) use neighbours::Neighbours;
pub use neighbours::Outlier;
pub(crate) use pairing::baseline_for;

use crate::policy::signature::sign;
use crate::results::Unit;
use crate::snapshot::{Entry, Platform, Section, Slot};
use crate::{CaseKey, Measurement, Site, Waiver};

/// In the order in which a reader wants them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    NewFailure,
    CapabilityLost,
    Missing,
    NewDeviation,
    Unanswered,
    LeftOut,
    Behaviour,
    Limit,
    Timing,
    Fixed,
    CapabilityGained,
    NewCase,
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::NewFailure => "new failure",
            Self::CapabilityLost => "capability lost",
            Self::Missing => "case gone missing",
            Self::NewDeviation => "new deviation",
            Self::Unanswered => "no longer answered",
            Self::LeftOut => "no longer tested",
            Self::Behaviour => "behaviour changed",
            Self::Limit => "limit changed",
            Self::Timing => "timing moved",
            Self::Fixed => "fixed",
            Self::CapabilityGained => "capability gained",
            Self::NewCase => "newly tested",
        }
    }

    /// Whether it has the signature and the waiver of the case's own verdict.
    pub(crate) fn is_a_verdict(self) -> bool {
        matches!(self, Self::NewFailure | Self::NewDeviation)
    }

    /// Whatever the values. What no source requires gates only a strict run, and what the lab causes never does.
    fn is_regression(self, strict: bool) -> bool {
        matches!(
            self,
            Self::NewFailure | Self::CapabilityLost | Self::Missing
        ) || (strict && matches!(self, Self::NewDeviation | Self::Behaviour))
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    #[serde(flatten)]
    pub key: CaseKey,
    pub site: String,
    /// The capabilities, observation or measurement. Empty when the verdict changed.
    pub subject: String,
    pub before: String,
    pub after: String,
    /// It is for the worse, and no waiver covers it.
    pub regression: bool,
    pub signature: Option<String>,
    pub waiver: Option<Waiver>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FactChange {
    pub name: String,
    pub before: String,
    pub after: String,
}

/// All the cards of one platform, against one earlier platform.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    /// `None` when there is nothing to compare with.
    pub before: Option<String>,
    /// `None` when these cards are gone.
    pub after: Option<String>,
    pub environment: Vec<FactChange>,
    pub changes: Vec<Change>,
}

type BeforeAndAfter = (Option<Platform>, Option<Platform>);

#[derive(Default)]
pub(crate) struct Collector {
    by_platforms: BTreeMap<BeforeAndAfter, (BTreeSet<FactChange>, Vec<Change>)>,
    /// Every card of a machine repeats the cases that need no card.
    seen: BTreeSet<(String, CaseKey, ChangeKind, String)>,
}

impl Collector {
    /// Compares a card if its run was given a baseline, and gives what is new of its changes.
    pub fn with_baseline(&mut self, old: Option<&Section>, unit: &Unit) -> &[Change] {
        if unit.site.policy.baseline.is_none() {
            return &[];
        }
        let narrowed =
            unit.site.filtered() || old.is_some_and(|old| unit.section.profile < old.profile);
        self.add(old, unit, narrowed)
    }

    fn add(&mut self, old: Option<&Section>, new: &Unit, narrowed: bool) -> &[Change] {
        let platforms = (
            old.map(|old| old.platform.clone()),
            Some(new.section.platform.clone()),
        );
        let (facts, changes) = self.by_platforms.entry(platforms).or_default();
        let Some(old) = old else { return &[] };
        let known = changes.len();
        facts.extend(diff::environment(old, &new.section));
        for found in diff::results(old, &new.section) {
            let out_of_scope = narrowed && found.kind == ChangeKind::Missing;
            let change = judge(found, new);
            if !out_of_scope
                && self.seen.insert((
                    change.site.clone(),
                    change.key.clone(),
                    change.kind,
                    change.subject.clone(),
                ))
            {
                changes.push(change);
            }
        }
        &changes[known..]
    }

    fn add_lost(&mut self, old: &Unit, machine_is_gone: bool) {
        let (_, changes) = self
            .by_platforms
            .entry((Some(old.section.platform.clone()), None))
            .or_default();
        let nothing = Section::default();
        let found = diff::results(&old.section, &nothing);
        for found in found
            .into_iter()
            .filter(|found| machine_is_gone || found.slot.port.is_some())
        {
            let change = judge(found, old);
            if self.seen.insert((
                change.site.clone(),
                change.key.clone(),
                change.kind,
                String::new(),
            )) {
                changes.push(change);
            }
        }
    }

    pub fn finish(self) -> Vec<Comparison> {
        let comparisons =
            self.by_platforms
                .into_iter()
                .map(|((before, after), (facts, mut changes))| {
                    changes.sort_by(|a, b| (a.kind, &a.key).cmp(&(b.kind, &b.key)));
                    let mut environment = Vec::from_iter(facts);
                    environment
                        .sort_by_key(|fact| !diff::PLATFORM_FACTS.contains(&fact.name.as_str()));
                    Comparison {
                        before: before.map(|p| p.to_string()),
                        after: after.map(|p| p.to_string()),
                        environment,
                        changes,
                    }
                });
        comparisons.collect()
    }
}

fn judge(found: diff::Found, unit: &Unit) -> Change {
    let (site, key) = (unit.site, unit.key(found.slot));
    let evidence = site.case(&key).and_then(|case| case.evidence());
    let worse = found.kind.is_regression(site.is_strict()) || worse::is_worse(&found, evidence);
    let diff::Found {
        kind,
        subject,
        before,
        after,
        ..
    } = found;
    let signature = match kind {
        _ if kind.is_a_verdict() => site.case(&key).and_then(|case| case.signature()),
        _ => worse.then(|| sign("change", &format!("{kind:?}\n{subject}\n{after}"))),
    };
    let version = site.environment.doca_version.as_deref();
    let waiver = match &signature {
        _ if kind.is_a_verdict() => site.case(&key).and_then(|case| case.waiver.as_ref()),
        Some(signature) => site.policy.waiver_for(&key, signature, None, version),
        None => None,
    };
    let waiver = waiver.cloned();
    Change {
        kind,
        key,
        site: site.name(),
        subject,
        before,
        after,
        regression: worse && waiver.is_none(),
        signature,
        waiver,
    }
}

/// What each unit is compared with, if its run was given a baseline and a part of that fits.
pub(crate) fn baselines<'a>(units: &[Unit<'a>]) -> Vec<Option<&'a Section>> {
    let fitting =
        |unit: &Unit<'a>| baseline_for(unit, &unit.site.policy.baseline.as_ref()?.sections);
    units.iter().map(fitting).collect()
}

/// What the baselines measured in each case that has plots now, by the site's name.
pub(crate) fn figures(
    units: &[Unit],
    baselines: &[Option<&Section>],
) -> HashMap<(String, CaseKey), Vec<Measurement>> {
    let mut figures = HashMap::new();
    for (unit, old) in units.iter().zip(baselines) {
        for (slot, entry) in old
            .iter()
            .flat_map(|it| &it.entries)
            .filter(|it| !it.1.timings.is_empty())
        {
            let (key, timings) = (unit.key(slot), entry.timings.iter());
            let evidence = unit.site.case(&key).and_then(|case| case.evidence());
            if evidence.is_some_and(|it| !it.plots.is_empty()) {
                let measured = timings.map(|(name, it)| Measurement {
                    name: name.clone(),
                    value: it.value,
                    unit: it.unit.clone(),
                    noise: it.noise,
                });
                figures.insert((unit.site.name(), key), measured.collect());
            }
        }
    }
    figures
}

/// How a baseline guards a unit too little, for each that it does.
pub(crate) fn unguarded(units: &[Unit], baselines: &[Option<&Section>]) -> Vec<String> {
    let flaw = |(unit, old): (&Unit, &Option<&Section>)| {
        let platform = &unit.section.platform;
        let Some(old) = old else {
            return Some(format!("the baseline has nothing that fits {platform}"));
        };
        let has_answer = |entry: &Entry| entry.verdict.is_some_and(|it| diff::is_answer(&it));
        let ours = unit
            .section
            .entries
            .iter()
            .filter(|(_, entry)| entry.verdict.is_some());
        let (all, known) = ours.fold((0, 0), |(all, known), (slot, _)| {
            let is_known = old.entries.get(slot).is_some_and(|entry| has_answer(entry));
            (all + 1, known + usize::from(is_known))
        });
        let text =
            format!("the baseline for {platform} has an answer for only {known} of {all} cases");
        (2 * known < all).then_some(text)
    };
    units.iter().zip(baselines).filter_map(flaw).collect()
}

/// How a unit differs from a baseline, with the slot of each change.
pub(crate) fn changes<'a>(old: &'a Section, new: &'a Unit) -> Vec<(&'a Slot, Change)> {
    let found = diff::results(old, &new.section).into_iter();
    found.map(|found| (found.slot, judge(found, new))).collect()
}

/// Compares each card of one run with its partner in an earlier one.
pub(crate) fn sites(old: &[Site], new: &[Site]) -> (Vec<Comparison>, Vec<Ailment>) {
    let (mut old_units, new_units) = (Unit::all(old), Unit::all(new));
    // A machine that did not answer has lost no case. It leaves the new run incomplete.
    let unreached: HashSet<_> = new
        .iter()
        .filter(|it| it.is_unreached())
        .map(|it| &it.hosts)
        .collect();
    old_units.retain(|unit| !unreached.contains(&unit.site.hosts));
    let (partners, lost) = pairing::pair(&old_units, &new_units);
    let mut collector = Collector::default();
    for (new, old) in new_units.iter().zip(&partners) {
        collector.add(old.map(|old| &old.section), new, false);
    }
    let kept: HashSet<_> = partners
        .iter()
        .flatten()
        .map(|old| ptr::from_ref(old.site))
        .collect();
    for old in lost {
        collector.add_lost(old, !kept.contains(&ptr::from_ref(old.site)));
    }
    let before = Vec::from_iter(partners.iter().map(|old| old.map(|old| &old.section)));
    (collector.finish(), ailments(&new_units, &before))
}
