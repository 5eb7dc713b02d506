//! One machine with one DOCA release, and all that its runs found.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::case::{CaseResult, Origin, Tried};
use super::packed::Packed;
use crate::store::checksums::Checksums;
use crate::{
    Allowance, CardFacts, CaseKey, Clause, Environment, Exclusion, GapName, Policy, PortHealth,
    Profile, Record, Run, Standing, Terms, Untested,
};

#[derive(Debug)]
pub struct Site {
    /// Several when the runs are shards.
    pub hosts: Vec<String>,
    /// With the cards of every run.
    pub environment: Environment,
    pub runs: Vec<Arc<Origin>>,
    /// In order of id, then device. After [`Report::of_folders`](crate::Report::of_folders), some are packed instead.
    pub cases: Vec<CaseResult>,
    pub untested: Vec<Untested>,
    pub receivers: BTreeMap<String, BTreeSet<String>>,
    /// Whether an unfiltered qualification run planned every case.
    pub(crate) wholly_qualification: bool,
    pub(crate) policy: Policy,
    pub(super) packed: Packed,
    /// The cases of `untested` that ran, and found nothing to check.
    pub(crate) found_nothing: Vec<CaseResult>,
    /// The policy of the newest run, and what any of the runs had to test or left out.
    pub(crate) terms: Terms,
    pub(crate) health: Vec<PortHealth>,
    /// In the order of `runs`.
    pub(crate) files: Vec<Files>,
    /// Tells it from another target of the same machine.
    pub(crate) label: Option<String>,
    /// The report has no other.
    pub(crate) is_alone: bool,
    /// The place in `environment.cards` of each port's card.
    card_numbers: HashMap<String, usize>,
}

/// The state of one run's files.
#[derive(Debug)]
pub(crate) struct Files {
    pub checksums: Checksums,
    pub altered: bool,
    pub has_terms: bool,
}

impl Site {
    /// Says so if a sample of the vendor's does on this machine what the case failed at.
    pub(crate) fn contradicting_sample(&self, case: &CaseResult) -> Option<String> {
        let is_suspect =
            case.unwaived_verdict().fails(true) && !case.key.id.starts_with("install::");
        let finding = case.finding().filter(|_| is_suspect)?;
        let here = self
            .cases_under("install::")
            .iter()
            .filter(|it| it.key.device.is_none() || it.key.device == case.key.device);
        let mut samples = here
            .filter_map(CaseResult::evidence)
            .flat_map(|it| it.passing_samples());
        samples.find_map(|sample| {
            let (name, how) = (&sample.name, sample.contradicts(&case.key, finding)?);
            Some(format!("DOCA's sample {name} passes here, and {how}; suspect what this case assumes or does otherwise, before you file a ticket"))
        })
    }

    /// `records` are oldest first.
    pub(crate) fn judge(records: Vec<Record>, policy: &Policy) -> Self {
        let terms = joined_terms(&records);
        let (mut runs, mut health, mut files) = (Vec::new(), Vec::new(), Vec::new());
        for record in records {
            files.push(Files {
                checksums: record.checksums,
                altered: record.altered,
                has_terms: record.terms.is_some(),
            });
            health.extend(record.health);
            runs.push(record.run);
        }
        let policy = policy.or_kept(runs.iter().map(|run| &run.policy));
        let hosts: BTreeSet<_> = runs
            .iter()
            .map(|run| run.plan.environment.host.clone())
            .collect();
        let mut environment = runs
            .first()
            .map(|run| run.plan.environment.clone())
            .unwrap_or_default();
        let mut addresses: HashSet<_> = environment
            .cards
            .iter()
            .map(|card| card.address.clone())
            .collect();
        let mut tried: BTreeMap<CaseKey, Tried> = BTreeMap::new();
        let mut untested = BTreeMap::new();
        let mut receivers: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        let mut qualifying = HashSet::new();
        let mut origins = Vec::new();
        for Run {
            dir,
            mut plan,
            attempts,
            starts,
            ..
        } in runs
        {
            let cards = plan.environment.cards.iter();
            let new = cards.filter(|card| addresses.insert(card.address.clone()));
            environment.cards.extend(new.cloned());
            untested.extend(plan.untested.drain(..).map(|case| (case.key.clone(), case)));
            let planned = std::mem::take(&mut plan.cases);
            let origin = Arc::new(Origin { dir, plan });
            let strict = origin.plan.strict;
            let untried = |clause| Tried {
                clause,
                planned_by: Arc::clone(&origin),
                strict,
                started: false,
                // Nearly every case has one, and a first `push` would make room for four.
                attempts: Vec::with_capacity(1),
            };
            if origin.plan.profile == Profile::Qualification && origin.plan.filters.is_empty() {
                qualifying.extend(planned.iter().map(|case| case.key.clone()));
            }
            for case in planned {
                tried
                    .entry(case.key)
                    .or_insert_with(|| untried(case.clause))
                    .strict |= strict;
            }
            for key in starts {
                tried.entry(key).and_modify(|case| case.started = true);
            }
            for attempt in attempts {
                for (name, version) in &attempt.evidence.receivers {
                    receivers
                        .entry(name.clone())
                        .or_default()
                        .insert(version.clone());
                }
                let case = tried
                    .entry(attempt.key.clone())
                    .or_insert_with(|| untried(unplanned()));
                case.attempts.push((attempt, Arc::clone(&origin)));
            }
            origins.push(origin);
        }
        untested.retain(|key, _| !tried.contains_key(key));
        add_unlisted_ports(&mut environment.cards, tried.keys().chain(untested.keys()));
        join_socket_direct(&mut environment.cards);
        let wholly_qualification = qualifying.len() == tried.len();
        let mut cases = Vec::with_capacity(tried.len());
        let mut found_nothing = Vec::new();
        for (key, case) in tried {
            let case = CaseResult::judge(key, case, &policy);
            match case.attempt().and_then(|it| it.untested_because()) {
                Some(reason) => {
                    let (key, reason) = (case.key.clone(), reason.to_owned());
                    untested.insert(key.clone(), Untested { key, reason });
                    found_nothing.push(case);
                }
                None => cases.push(case),
            }
        }
        withdraw_waivers(&mut cases);
        let numbered = environment.cards.iter().enumerate().rev();
        Self {
            card_numbers: numbered
                .flat_map(|(number, card)| {
                    card.ports.iter().map(move |port| (port.clone(), number))
                })
                .collect(),
            hosts: hosts.into_iter().collect(),
            environment,
            runs: origins,
            wholly_qualification,
            cases,
            packed: Packed::default(),
            found_nothing,
            terms,
            health,
            files,
            label: None,
            is_alone: true,
            untested: untested.into_values().collect(),
            receivers,
            policy,
        }
    }

    /// As in `lab-3 (host side)`.
    pub fn name(&self) -> String {
        let (hosts, side) = (self.hosts.join(", "), self.environment.side);
        match &self.label {
            _ if self.is_unreached() => format!("{hosts} (not examined)"),
            Some(label) => format!("{hosts} ({side} side, {label})"),
            None => format!("{hosts} ({side} side)"),
        }
    }

    /// Nothing is known of it, not even its side.
    pub(crate) fn is_unreached(&self) -> bool {
        self.runs.iter().any(|run| run.plan.is_unreached())
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.runs.iter().any(|run| run.plan.strict)
    }

    /// Those of the rig that have not expired, its exclusions among them.
    pub(crate) fn allowances(&self) -> impl Iterator<Item = Allowance> {
        let excluded = self
            .terms
            .exclusions
            .iter()
            .filter_map(Exclusion::allowance);
        let all = self.terms.acceptance.allow.iter().cloned().chain(excluded);
        all.filter(|allowance| self.policy.today <= allowance.expires)
    }

    pub(crate) fn allowance_for(
        &self,
        gap: GapName,
        device: Option<&str>,
        cause: &str,
    ) -> Option<Allowance> {
        self.allowances()
            .find(|allowance| allowance.gap == Some(gap) && allowance.fits(device, cause))
    }

    pub fn simulated(&self) -> bool {
        self.runs.iter().any(|run| run.plan.simulated)
    }

    pub fn profile(&self) -> Profile {
        self.runs
            .iter()
            .map(|run| run.plan.profile)
            .max()
            .unwrap_or_default()
    }

    pub fn filtered(&self) -> bool {
        self.runs.iter().all(|run| !run.plan.filters.is_empty())
    }

    pub fn case(&self, key: &CaseKey) -> Option<&CaseResult> {
        self.cases
            .get(self.cases.binary_search_by(|case| case.key.cmp(key)).ok()?)
    }

    /// The cases whose ids start with `prefix`.
    pub(crate) fn cases_under(&self, prefix: &str) -> &[CaseResult] {
        let rest = &self.cases[self
            .cases
            .partition_point(|case| case.key.id.as_str() < prefix)..];
        &rest[..rest.partition_point(|case| case.key.id.starts_with(prefix))]
    }

    pub fn card_of(&self, key: &CaseKey) -> Option<&CardFacts> {
        let number = self.card_numbers.get(key.device.as_ref()?)?;
        self.environment.cards.get(*number)
    }

    /// The environment as named facts that can be compared with another run's. It names no host or card.
    pub fn facts(&self, card: Option<&CardFacts>) -> BTreeMap<String, String> {
        self.environment.facts(&self.receivers, card)
    }
}

/// A wait that was cut short may have missed another failure, so its waiver holds only beside the smoke's.
fn withdraw_waivers(cases: &mut [CaseResult]) {
    let waived = cases.iter().filter(|it| it.waiver.is_some());
    let waived = HashSet::<_>::from_iter(waived.map(|it| it.key.id.clone()));
    for case in cases {
        let smoke = case.symptom.as_ref().and_then(|it| it.rests_on.as_ref());
        if smoke.is_some_and(|smoke| !waived.contains(smoke)) {
            (case.verdict, case.waiver) = (case.unwaived_verdict(), None);
        }
    }
}

fn joined_terms(records: &[Record]) -> Terms {
    let mut newest_first = records.iter().rev().filter_map(|it| it.terms.as_ref());
    let mut joined = newest_first.next().cloned().unwrap_or_default();
    for older in newest_first {
        joined.required.extend(older.required.iter().cloned());
        for exclusion in &older.exclusions {
            let is_same =
                |it: &Exclusion| (&it.case, &it.device) == (&exclusion.case, &exclusion.device);
            if !joined.exclusions.iter().any(is_same) {
                joined.exclusions.push(exclusion.clone());
            }
        }
    }
    joined
}

/// A result that the plan does not list still counts.
fn unplanned() -> Clause {
    Clause {
        id: "UNPLANNED".into(),
        statement: "The journal holds this case, and the plan does not.".into(),
        source: String::new(),
        standing: Standing::Required,
    }
}

/// Gives every device a card, even one of which nothing could be read.
fn add_unlisted_ports<'a>(cards: &mut Vec<CardFacts>, keys: impl Iterator<Item = &'a CaseKey>) {
    let mut devices: BTreeSet<&String> = keys.filter_map(|key| key.device.as_ref()).collect();
    for port in cards.iter().flat_map(|card| &card.ports) {
        devices.remove(port);
    }
    for device in devices {
        let address = device
            .rsplit_once('.')
            .map_or(device.as_str(), |(card, _)| card);
        match cards.iter_mut().find(|card| card.address == address) {
            Some(card) => card.ports.push(device.clone()),
            None => cards.push(CardFacts {
                address: address.into(),
                ports: vec![device.clone()],
                ..CardFacts::default()
            }),
        }
    }
    cards.sort_by(|a, b| a.address.cmp(&b.address));
}

/// One serial at several addresses is one card, which goes by the first.
fn join_socket_direct(cards: &mut Vec<CardFacts>) {
    let mut places: HashMap<String, usize> = HashMap::new();
    for card in std::mem::take(cards) {
        let place = card
            .identity()
            .map(|serial| *places.entry(serial).or_insert(cards.len()));
        match place.and_then(|place| cards.get_mut(place)) {
            Some(first) => {
                first.ports.extend(card.ports);
                first.links.extend(card.links);
            }
            None => cards.push(card),
        }
    }
}
