//! The share of the required clauses that was checked, and the exclusions that lower it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::{Check, Gap, Topic};
use crate::group::group_by;
use crate::text::{count, some_of};
use crate::{Allowance, CaseKey, Evidence, Standing, Verdict, Weight};

const UNSUPPORTED: &str = "unsupported";
/// Frozen counters pass every case that does not move them.
const NEVER_MOVED: &str = "never moved";

/// The required cases of one suite on one card, or on one machine if they need no card.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Share {
    pub site: String,
    pub suite: String,
    pub card: Option<String>,
    pub checked: usize,
    /// Not checked, and the rig allows that.
    pub allowed: usize,
    pub unchecked: usize,
    /// The release or the card lacks the feature. They count neither way.
    pub unsupported: usize,
    pub met: bool,
    /// The commonest reason why a case was not checked.
    pub cause: Option<String>,
}

impl Share {
    fn describe(&self) -> String {
        let place = self.card.as_ref().map(|card| format!(" on {card}"));
        let (checked, all) = (self.checked, self.checked + self.unchecked);
        format!(
            "{}{} ({checked} of {all})",
            self.suite,
            place.unwrap_or_default()
        )
    }
}

enum State<'a> {
    Checked,
    Unsupported,
    Unchecked(&'a str),
}

fn suite_of(id: &str) -> &str {
    let ends = id.match_indices("::").map(|(end, _)| end);
    ends.take(2).last().map_or(id, |end| &id[..end])
}

impl Check<'_> {
    pub(super) fn coverage(&mut self) -> Vec<Share> {
        let site = self.site;
        let allowances = Vec::from_iter(site.allowances());
        let left_out = HashMap::from_iter(site.untested.iter().map(|it| (&it.key, &*it.reason)));
        let mut suites: BTreeMap<_, Vec<&CaseKey>> = BTreeMap::new();
        for key in self.required() {
            let card = site.card_of(key).map(|card| &card.address);
            suites
                .entry((suite_of(&key.id), card))
                .or_default()
                .push(key);
        }
        let mut allowed: Vec<&Allowance> = Vec::new();
        let (mut shares, mut still) = (Vec::new(), Vec::new());
        for ((suite, card), keys) in suites {
            let mut share = Share {
                site: site.name(),
                suite: suite.into(),
                card: card.cloned(),
                ..Share::default()
            };
            let mut causes = Vec::new();
            let states = self.states(&keys, &left_out);
            let is_absent = states
                .iter()
                .any(|it| matches!(it.1, State::Unchecked(UNSUPPORTED)));
            for (key, state) in states {
                match state {
                    State::Checked => share.checked += 1,
                    State::Unsupported => share.unsupported += 1,
                    State::Unchecked(cause) => {
                        match allowances.iter().find(|it| it.fits_case(key, cause)) {
                            Some(allowance) => {
                                share.allowed += 1;
                                allowed.push(allowance);
                            }
                            None => causes.push(cause),
                        }
                    }
                }
            }
            share.unchecked = causes.len();
            let commonest = group_by(causes, |cause| *cause)
                .into_iter()
                .max_by_key(Vec::len);
            share.cause = commonest.map(|same| same[0].into());
            let least =
                site.terms.acceptance.least_share * (share.checked + share.unchecked) as f64;
            share.met = 100.0 * share.checked as f64 >= least;
            still.extend(
                self.stillness(&share, &keys, &allowances)
                    .filter(|_| !is_absent),
            );
            shares.push(share);
        }
        self.add_shortfalls(&shares);
        self.gaps.extend(still);
        for same in group_by(allowed, |allowance| *allowance) {
            let (cases, part) = (count(same.len(), "required case"), same[0].case.as_deref());
            let text = format!("{cases} of \"{}\" went unchecked", part.unwrap_or_default());
            self.gaps.push(Gap {
                allowed: Some(same[0].clone()),
                ..Gap::new(Topic::Coverage, Weight::Scope, text)
            });
        }
        self.exclusions();
        shares
    }

    /// The gap of a reader domain whose counters no case saw move.
    fn stillness(&self, share: &Share, keys: &[&CaseKey], allowances: &[Allowance]) -> Option<Gap> {
        let cases = keys.iter().filter_map(|key| self.site.case(key));
        let attempts = cases.filter_map(|case| case.attempt());
        let mut notes = attempts.flat_map(|attempt| &attempt.evidence.notes);
        // Where nothing was checked or allowed, the share says enough. A record without terms is older than the note.
        let is_judged = share.suite.starts_with("reader::")
            && (share.checked > 0 || share.met)
            && !self.site.terms.required.is_empty();
        if !is_judged || notes.any(|note| note == Evidence::COUNTERS_MOVED) {
            return None;
        }
        let covers_the_domain = |allowance: &&Allowance| {
            keys.iter().any(|key| {
                let (id, device) = (format!("{}::", share.suite), key.device.clone());
                allowance.fits_case(&CaseKey { id, device }, NEVER_MOVED)
            })
        };
        let place = share.card.as_ref().map(|card| format!(" on {card}"));
        let (suite, place) = (&share.suite, place.unwrap_or_default());
        let text = format!("the counters of {suite}{place} {NEVER_MOVED}");
        Some(Gap {
            allowed: allowances.iter().find(covers_the_domain).cloned(),
            ..Gap::new(Topic::Coverage, Weight::Scope, text)
        })
    }

    /// A record without terms does not say which of the cases that it left out are required.
    fn required(&self) -> BTreeSet<&'_ CaseKey> {
        let site = self.site;
        let planned = site.cases.iter().chain(&site.found_nothing);
        let planned = planned.filter(|case| case.clause.standing == Standing::Required);
        let unknown = site
            .untested
            .iter()
            .filter(|_| site.terms.required.is_empty());
        (planned.map(|case| &case.key))
            .chain(unknown.map(|case| &case.key))
            .chain(&site.terms.required)
            .collect()
    }

    /// Single features may be unsupported. A suite that has nothing else, or a domain with no read, is a gap.
    fn states<'k>(
        &self,
        keys: &[&'k CaseKey],
        left_out: &HashMap<&CaseKey, &'k str>,
    ) -> Vec<(&'k CaseKey, State<'k>)> {
        let state = |key: &'k CaseKey| match self.site.case(key) {
            Some(case) if self.was_checked(case) => State::Checked,
            // A case is observed where it came to rest on something that no source describes.
            Some(case) if matches!(case.verdict, Verdict::Unsupported | Verdict::Observed) => {
                State::Unsupported
            }
            Some(case) => State::Unchecked(case.verdict.name()),
            None => State::Unchecked(left_out.get(key).unwrap_or(&"the run did not plan it")),
        };
        let mut states = Vec::from_iter(keys.iter().map(|&key| (key, state(key))));
        let has_reads = keys.iter().any(|key| key.id.contains("::read::"));
        let shows_it_works = |(key, state): &(&CaseKey, State)| {
            matches!(state, State::Checked) && (!has_reads || key.id.contains("::read::"))
        };
        if !states.iter().any(shows_it_works) {
            for (_, state) in &mut states {
                if matches!(state, State::Unsupported) {
                    *state = State::Unchecked(UNSUPPORTED);
                }
            }
        }
        states
    }

    fn add_shortfalls(&mut self, shares: &[Share]) {
        let is_of_the_product = |share: &&Share| share.suite.contains("::");
        if shares
            .iter()
            .filter(is_of_the_product)
            .all(|it| it.checked == 0)
        {
            let text = "no clause of the exporter or of a reader was checked";
            self.add(Topic::Coverage, Weight::Scope, text);
        }
        let short = Vec::from_iter(shares.iter().filter(|share| !share.met));
        if !short.is_empty() {
            let unchecked = count(short.iter().map(|it| it.unchecked).sum(), "required case");
            let suites = some_of(short.iter().map(|share| share.describe()), 3);
            let text = format!("{unchecked} went unchecked, which leaves too few in {suites}");
            self.add(Topic::Coverage, Weight::Scope, text);
        }
    }

    fn exclusions(&mut self) {
        for exclusion in &self.site.terms.exclusions {
            let port = exclusion.device.as_ref().map(|port| format!(" on {port}"));
            let name = format!("\"{}\"{}", exclusion.case, port.unwrap_or_default());
            let (text, allowed) = match exclusion.allowance() {
                None => (
                    format!("the exclusion of {name} lacks a `ticket` or an `expires` date"),
                    None,
                ),
                Some(it) if it.expires < self.site.policy.today => (
                    format!("the exclusion of {name} expired on {}", it.expires),
                    None,
                ),
                live => (format!("the rig excludes {name}"), live),
            };
            self.gaps.push(Gap {
                allowed,
                ..Gap::new(Topic::Exclusions, Weight::Scope, text)
            });
        }
    }
}
