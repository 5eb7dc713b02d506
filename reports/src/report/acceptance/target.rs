//! Holds what was tested against what the rig expects. A failed upgrade agrees with itself, so only this can catch it.

use super::{Check, Topic};
use crate::policy::version::is_release;
use crate::results::Sides;
use crate::text::or_unknown;
use crate::{
    CardFacts, CaseResult, Expectations, ExpectedCard, GapName, Profile, Side, Site, Verdict,
    Weight,
};

impl Check<'_> {
    /// What takes the other sites to tell.
    pub(super) fn sides(&mut self, sites: &[Site], sides: &Sides) {
        self.firmware_of_both_sides(sides);
        let site = self.site;
        let expected = site.runs.iter().flat_map(|run| &run.plan.expected.sides);
        for &side in expected.filter(|it| **it != site.environment.side) {
            self.other_side(side, sites, sides);
        }
    }

    pub(super) fn target(&mut self) {
        self.profile();
        let site = self.site;
        let expectations = || site.runs.iter().map(|run| &run.plan.expected);
        let names_cards = expectations().any(|it| !it.cards.is_empty());
        if expectations().all(|it| it.doca_release.is_none()) {
            self.lacks(match names_cards {
                true => "the rig names no DOCA release to expect",
                false => "no rig names the DOCA release and the cards to expect",
            });
        } else if !names_cards {
            let text = "the rig names no card to expect";
            self.add_named(Topic::Target, GapName::Cards, None, text);
        }
        expectations().for_each(|expected| self.expectations(expected));
        for card in site
            .environment
            .cards
            .iter()
            .filter(|it| it.serial.is_none())
        {
            let text = format!(
                "the serial of card {} could not be read, which takes root",
                card.address
            );
            self.add_named(Topic::Target, GapName::Serial, None, text);
        }
    }

    fn lacks(&mut self, text: impl Into<String>) {
        self.add(Topic::Target, Weight::Scope, text);
    }

    fn profile(&mut self) {
        let site = self.site;
        if site.profile() < Profile::Qualification {
            let text = format!("the profile is {}, not qualification", site.profile());
            self.add_named(Topic::Profile, GapName::Profile, None, text);
        } else if !site.wholly_qualification && !site.filtered() {
            let text = "some cases come from a run that was filtered or had a lesser profile";
            self.add_named(Topic::Profile, GapName::Filter, None, text);
        }
        if site.filtered() {
            self.add_named(Topic::Profile, GapName::Filter, None, "the run is filtered");
        }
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

        for wanted in &expected.cards {
            match environment
                .cards
                .iter()
                .find(|card| card.has_address(&wanted.address))
            {
                Some(card) => self.card(wanted, card),
                None => {
                    let weight = if self.site.filtered() {
                        Weight::Scope
                    } else {
                        Weight::Unanswered
                    };
                    self.add(
                        Topic::Target,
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

    /// Names each card that no run on that side has tested with this DOCA.
    fn other_side(&mut self, side: Side, sites: &[Site], sides: &Sides) {
        let (environment, hosts) = (&self.site.environment, self.site.hosts.join(", "));
        let expects = format!(
            "the rig expects a run on the {side} side too, with this DOCA and these serials"
        );
        let fits = |site: &Site| {
            (site.environment.side, &site.environment.doca_version)
                == (side, &environment.doca_version)
        };
        if environment.cards.is_empty() && !sites.iter().any(fits) {
            self.add_named(Topic::Target, GapName::Side, None, &expects);
        }
        for card in &environment.cards {
            let address = &card.address;
            let text = match card.identity() {
                _ if sides.seen_from(side, card).any(|(site, _)| fits(site)) => continue,
                Some(serial) => {
                    format!("{expects}: card {address} of {hosts}, serial {serial}, has none")
                }
                None => format!(
                    "{expects}: card {address} of {hosts} has no known serial, so no run can be its other side"
                ),
            };
            self.add_named(Topic::Target, GapName::Side, None, text);
        }
    }

    /// A card runs one firmware, so one side has not been restarted, or the runs are from different times.
    fn firmware_of_both_sides(&mut self, sides: &Sides) {
        let site = self.site;
        for card in &site.environment.cards {
            let Some(other) = sides.other_firmware((site, card)) else {
                continue;
            };
            // The host side tells of it, unless it has found its match.
            if site.environment.side == Side::Arm && sides.other_firmware(other).is_some() {
                continue;
            }
            let (ours, theirs) = (or_unknown(&card.firmware), or_unknown(&other.1.firmware));
            let text = format!(
                "card {} of {} runs firmware {ours}, and its other side on {} says {theirs}",
                card.address,
                site.hosts.join(", "),
                other.0.hosts.join(", ")
            );
            self.add(Topic::Target, Weight::Rejects, text);
        }
    }

    fn card(&mut self, wanted: &ExpectedCard, card: &CardFacts) {
        let of_card = |what: &str| format!("the {what} of card {}", card.address);
        if let (Some(serial), Some(_)) = (&wanted.serial, &card.serial) {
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
            None => self.lacks(format!(
                "the rig names no firmware to expect on card {}",
                card.address
            )),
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
                Topic::Target,
                Weight::Rejects,
                format!("{what} is {found}, and the rig expects {expected}"),
            ),
            None => self.lacks(format!(
                "{what} could not be read, and the rig expects {expected}"
            )),
        }
    }

    /// Only a read shows that a domain works: a capability query passes by saying no.
    fn domain(&mut self, domain: &str, card: &CardFacts) {
        let reads = self.site.cases_under(&format!("reader::{domain}::read::"));
        let reads = cases_on(card, reads);
        let expects = format!(
            "the rig expects the {domain} domain on card {}",
            card.address
        );
        let suite = format!("reader::{domain}::");
        let mut required = self.site.terms.required.iter();
        let is_required = required.any(|key| key.id.starts_with(&suite));
        let all_unsupported = !reads.is_empty()
            && reads
                .iter()
                .all(|case| case.verdict == Verdict::Unsupported);
        // The smoke profile has too few reads to speak for a domain.
        if all_unsupported && self.site.profile() > Profile::Smoke {
            self.add(
                Topic::Target,
                Weight::Rejects,
                format!("{expects}, and it is not supported"),
            );
        } else if !is_required && !reads.iter().any(|case| self.was_checked(case)) {
            // Of required cases the coverage tells, and a rig can allow it there.
            self.lacks(format!("{expects}, and no read of it was checked"));
        }
    }
}

/// `cases` are in order of id and device, so the cases of other cards need not be looked at.
fn cases_on<'a>(card: &CardFacts, mut cases: &'a [CaseResult]) -> Vec<&'a CaseResult> {
    let mut on_card = Vec::new();
    while let [first, ..] = cases {
        let same;
        (same, cases) = cases.split_at(cases.partition_point(|case| case.key.id == first.key.id));
        for port in &card.ports {
            let found = same.binary_search_by(|case| case.key.device.as_ref().cmp(&Some(port)));
            on_card.extend(found.map(|index| &same[index]));
        }
    }
    on_card
}
