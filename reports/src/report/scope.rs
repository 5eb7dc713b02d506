//! Holds what was tested against what the rig expects. A failed upgrade agrees with itself, so only this can catch it.

use std::collections::HashSet;

use super::{Reason, Site, Weight};
use crate::policy::version::is_release;
use crate::render::group_by;
use crate::{CardFacts, Expectations, ExpectedCard, Profile, Side, Verdict};

pub fn reasons(sites: &[Site]) -> Vec<Reason> {
    let found = sites.iter().flat_map(|site| {
        let mut check = Check {
            site,
            sites,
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

struct Check<'a> {
    site: &'a Site,
    sites: &'a [Site],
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
        let theirs = || {
            self.sites
                .iter()
                .filter(|site| site.environment.side == side)
                .flat_map(|site| &site.environment.cards)
        };
        let may_be_same = |a: &CardFacts, b: &CardFacts| {
            a.serial.is_none() || b.serial.is_none() || a.serial == b.serial
        };
        self.site
            .environment
            .cards
            .iter()
            .all(|ours| theirs().any(|card| may_be_same(ours, card)))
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
        let on_card = |device: &Option<String>| {
            device
                .as_ref()
                .is_some_and(|device| card.ports.contains(device))
        };
        let reads = self.site.cases_under(&format!("reader::{domain}::read::"));
        let verdicts: Vec<_> = reads
            .iter()
            .filter(|case| on_card(&case.key.device))
            .map(|case| case.verdict)
            .collect();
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
