//! Cuts a site's results into one section for each card.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::health;
use crate::snapshot::{Entry, NO_CARD, Platform, Section, Slot, Snapshot, Timing};
use crate::text::{or_unknown, printable};
use crate::{CardFacts, CaseKey, CaseResult, Site};

/// A section, with the place that it came from.
pub(crate) struct Unit<'a> {
    pub site: &'a Site,
    pub card: Option<&'a CardFacts>,
    pub section: Section,
}

impl Slot {
    pub fn key_on(&self, card: Option<&CardFacts>) -> CaseKey {
        let named = |port: usize| card.and_then(|card| card.ports.get(port)).cloned();
        let device = self
            .port
            .map(|port| named(port).unwrap_or_else(|| format!("port-{port}")));
        CaseKey {
            id: self.id.clone(),
            device,
        }
    }
}

impl<'a> Unit<'a> {
    /// One unit for each card, and one for each site that has no card.
    pub fn all(sites: &'a [Site]) -> Vec<Self> {
        sites.iter().flat_map(Self::of_site).collect()
    }

    pub fn key(&self, slot: &Slot) -> CaseKey {
        slot.key_on(self.card)
    }

    /// With no entries.
    pub fn bare(site: &'a Site) -> Vec<Self> {
        match &site.environment.cards[..] {
            _ if site.is_unreached() => Vec::new(),
            [] => vec![Self::empty(site, None)],
            cards => cards
                .iter()
                .map(|card| Self::empty(site, Some(card)))
                .collect(),
        }
    }

    pub fn of_site(site: &'a Site) -> Vec<Self> {
        let (mut units, cards) = (Self::bare(site), &site.environment.cards);
        if units.is_empty() {
            return units;
        }
        let mut ports = HashMap::new();
        for (unit, card) in cards.iter().enumerate() {
            ports.extend(
                card.ports
                    .iter()
                    .enumerate()
                    .map(|(port, name)| (name, (unit, port))),
            );
        }
        let results = site.cases.iter().map(|case| (&case.key, entry(case)));
        let untested = site
            .untested
            .iter()
            .map(|case| (&case.key, Entry::default()));
        for (CaseKey { id, device }, entry) in results.chain(untested) {
            let place = device.as_ref().and_then(|device| ports.get(device));
            let slot = Slot {
                id: clean(id).replace(' ', "_"),
                port: place.map(|&(_, port)| port),
            };
            let entry = Arc::new(entry);
            let targets = place.map_or(0..units.len(), |&(unit, _)| unit..unit + 1);
            for unit in &mut units[targets] {
                unit.section
                    .entries
                    .insert(slot.clone(), Arc::clone(&entry));
            }
        }
        units
    }

    fn empty(site: &'a Site, card: Option<&'a CardFacts>) -> Self {
        let platform = Platform {
            simulated: site.simulated(),
            doca: clean(or_unknown(&site.environment.doca_version)),
            card: clean(card.map_or(NO_CARD, |card| or_unknown(&card.part))),
            firmware: clean(card.map_or(NO_CARD, |card| or_unknown(&card.firmware))),
            side: site.environment.side,
        };
        let section = Section {
            platform,
            profile: site.profile(),
            cards: card.map(tag).into_iter().collect(),
            health: card
                .map(|card| health::stored(site, card))
                .unwrap_or_default(),
            environment: site
                .facts(card)
                .iter()
                .map(|(name, value)| (clean_name(name), clean(value)))
                .collect(),
            ..Section::default()
        };
        Self {
            site,
            card,
            section,
        }
    }
}

/// Like cards with equal results share one section of a snapshot.
#[derive(Debug, Default)]
pub(crate) struct DistinctSections(BTreeMap<String, Arc<Section>>);

impl DistinctSections {
    pub fn add(&mut self, units: Vec<Unit>) {
        for unit in units {
            let section = unit.section.without_what_varies();
            self.0
                .entry(section.to_string())
                .or_insert(Arc::new(section));
        }
    }

    pub fn finish(self) -> Snapshot {
        Snapshot {
            sections: self.0.into_values().collect(),
        }
    }
}

/// Finds a card again without naming it.
pub(super) fn tag(card: &CardFacts) -> String {
    hex::encode(&Sha256::digest(card.serial.as_ref().unwrap_or(&card.address))[..4])
}

fn entry(case: &CaseResult) -> Entry {
    let mut entry = Entry {
        verdict: Some(case.unwaived_verdict()),
        ..Entry::default()
    };
    let Some(evidence) = case.evidence() else {
        return entry;
    };
    let portable = |text: &str| match &case.key.device {
        Some(device) => text.replace(device, "<port>"),
        None => text.to_owned(),
    };
    let facts = |facts: &BTreeMap<String, String>| {
        facts
            .iter()
            .map(|(name, value)| (clean_name(&portable(name)), clean(&portable(value))))
            .collect()
    };
    entry.observations = facts(&evidence.observations);
    entry.capabilities = facts(&evidence.capabilities);
    for m in evidence.figures() {
        let timing = Timing {
            value: m.value,
            noise: m.noise,
            unit: clean(&m.unit),
        };
        entry.timings.insert(clean_name(&m.name), timing);
    }
    entry
}

/// Text is held as it is written, so that a file reads back as what was compared.
pub(super) fn clean(text: &str) -> String {
    printable(text).trim().to_owned()
}

/// A name ends at the first ` =` of its line.
fn clean_name(name: &str) -> String {
    format!(" {}", clean(name))
        .replace(" =", r" \=")
        .split_off(1)
}
