//! Holds what was tested against what the rig expects. A failed upgrade agrees with itself, so only this can catch it.

use std::collections::{HashMap, HashSet};

use super::{CaseResult, Reason, Site, Weight};
use crate::group::group_by;
use crate::policy::version::is_release;
use crate::{CardFacts, Expectations, ExpectedCard, Profile, Side, Verdict};

pub fn reasons(sites: &[Site]) -> Vec<Reason> {
    let mut serials = Serials::new();
    for Site { environment, .. } in sites {
        for card in &environment.cards {
            let on_side = serials.entry(environment.side).or_default();
            on_side.insert(card.serial.as_deref());
        }
    }
    let found = sites.iter().flat_map(|site| {
        let mut check = Check {
            site,
            serials: &serials,
            found: Vec::new(),
        };
        check.all();
        let mut seen = HashSet::new();
        check
            .found
            .retain(|reason| seen.insert(reason.text.clone()));
        check.found.into_iter().map(move |reason| (site, reason))
    });
    let name_places = |group: Vec<(&Site, Reason)>| {
        let (site, Reason { weight, text }) = &group[0];
        let text = match group.len() {
            n if n == sites.len() => text.clone(),
            1 => format!("on {}, {text}", site.name()),
            n => format!("on {} and {} more, {text}", site.name(), n - 1),
        };
        Reason {
            weight: *weight,
            text,
        }
    };
    group_by(found, |(_, reason)| reason.text.clone())
        .into_iter()
        .map(name_places)
        .collect()
}

/// Of the cards that were tested from each side.
type Serials<'a> = HashMap<Side, HashSet<Option<&'a str>>>;

struct Check<'a> {
    site: &'a Site,
    serials: &'a Serials<'a>,
    found: Vec<Reason>,
}

impl Check<'_> {
    fn add(&mut self, weight: Weight, text: impl Into<String>) {
        self.found.push(Reason {
            weight,
            text: text.into(),
        });
    }

    fn all(&mut self) {
        let site = self.site;
        if site.cases.iter().all(|case| case.verdict != Verdict::Pass) {
            self.add(Weight::Unanswered, "no case passed");
        }
        if site.profile() < Profile::Qualification {
            self.add(
                Weight::Scope,
                format!("the profile is {}, not qualification", site.profile()),
            );
        } else if !site.wholly_qualification && !site.filtered() {
            self.add(
                Weight::Scope,
                "some cases come from a run that was filtered or had a lesser profile",
            );
        }
        if site.filtered() {
            self.add(Weight::Scope, "the run is filtered");
        }
        let expectations = || site.runs.iter().map(|run| &run.plan.expected);
        match (
            expectations().any(|e| e.doca_release.is_some()),
            expectations().any(|e| !e.cards.is_empty()),
        ) {
            (false, false) => self.add(
                Weight::Scope,
                "no rig names the DOCA release and the cards to expect",
            ),
            (false, true) => self.add(Weight::Scope, "the rig names no DOCA release to expect"),
            (true, false) => self.add(Weight::Scope, "the rig names no card to expect"),
            (true, true) => {}
        }
        expectations().for_each(|expected| self.expectations(expected));
    }

    fn expectations(&mut self, expected: &Expectations) {
        let environment = &self.site.environment;
        if let Some(release) = &expected.doca_release {
            self.fact(
                "the DOCA release",
                release,
                &environment.doca_version,
                is_release,
            );
        }
        for &side in &expected.sides {
            if side != environment.side && !self.reached_from(side) {
                self.add(
                    Weight::Scope,
                    format!("the rig expects a run on the {side} side too"),
                );
            }
        }
        for wanted in &expected.cards {
            match environment
                .cards
                .iter()
                .find(|card| card.address.eq_ignore_ascii_case(&wanted.address))
            {
                Some(card) => self.card(wanted, card),
                None => {
                    let weight = if self.site.filtered() {
                        Weight::Scope
                    } else {
                        Weight::Unanswered
                    };
                    self.add(
                        weight,
                        format!(
                            "the rig expects a card at {}, and none was tested",
                            wanted.address
                        ),
                    );
                }
            }
        }
    }

    /// Whether runs on that side cover this site's cards. Addresses differ between sides, so serials tell.
    fn reached_from(&self, side: Side) -> bool {
        let may_be_among = |ours: &CardFacts, theirs: &HashSet<Option<&str>>| {
            ours.serial.is_none()
                || theirs.contains(&None)
                || theirs.contains(&ours.serial.as_deref())
        };
        let theirs = self.serials.get(&side);
        let mut ours = self.site.environment.cards.iter();
        ours.all(|ours| theirs.is_some_and(|theirs| may_be_among(ours, theirs)))
    }

    fn card(&mut self, wanted: &ExpectedCard, card: &CardFacts) {
        let of_card = |what: &str| format!("the {what} of card {}", card.address);
        if let Some(serial) = &wanted.serial {
            self.fact(
                &of_card("serial"),
                serial,
                &card.serial,
                str::eq_ignore_ascii_case,
            );
        }
        match &wanted.firmware {
            Some(firmware) => self.fact(
                &of_card("running firmware"),
                firmware,
                &card.firmware,
                |a, b| a == b,
            ),
            None => self.add(
                Weight::Scope,
                format!(
                    "the rig names no firmware to expect on card {}",
                    card.address
                ),
            ),
        }
        if !self.site.filtered() {
            wanted
                .domains
                .iter()
                .for_each(|domain| self.domain(domain, card));
        }
    }

    fn fact(
        &mut self,
        what: &str,
        expected: &str,
        found: &Option<String>,
        agrees: fn(&str, &str) -> bool,
    ) {
        match found {
            Some(found) if agrees(found, expected) => {}
            Some(found) => self.add(
                Weight::Rejects,
                format!("{what} is {found}, and the rig expects {expected}"),
            ),
            None => self.add(
                Weight::Scope,
                format!("{what} could not be read, and the rig expects {expected}"),
            ),
        }
    }

    /// Only a read shows that a domain works: a capability query passes by saying no.
    fn domain(&mut self, domain: &str, card: &CardFacts) {
        let reads = self.site.cases_under(&format!("reader::{domain}::read::"));
        let verdicts = verdicts_on(card, reads);
        let expects = format!(
            "the rig expects the {domain} domain on card {}",
            card.address
        );
        let all_unsupported = !verdicts.is_empty()
            && verdicts
                .iter()
                .all(|&verdict| verdict == Verdict::Unsupported);
        // The smoke profile has too few reads to speak for a domain.
        if all_unsupported && self.site.profile() > Profile::Smoke {
            self.add(
                Weight::Rejects,
                format!("{expects}, and it is not supported"),
            );
        } else if !verdicts
            .iter()
            .any(|verdict| matches!(verdict, Verdict::Pass | Verdict::Fail | Verdict::Waived))
        {
            self.add(
                Weight::Scope,
                format!("{expects}, and no read of it was checked"),
            );
        }
    }
}

/// `cases` are in order of id and device, so the cases of other cards need not be looked at.
fn verdicts_on(card: &CardFacts, mut cases: &[CaseResult]) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    while let [first, ..] = cases {
        let same;
        (same, cases) = cases.split_at(cases.partition_point(|case| case.key.id == first.key.id));
        for port in &card.ports {
            let found = same.binary_search_by(|case| case.key.device.as_ref().cmp(&Some(port)));
            verdicts.extend(found.map(|index| same[index].verdict));
        }
    }
    verdicts
}
