//! What is the same in every run of one platform. A baseline is a snapshot that someone accepted.

mod format;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;

use chrono::{DateTime, Utc};

use crate::report::{CaseResult, Site};
use crate::text::{or_unknown, printable};
use crate::{CardFacts, CaseKey, Profile, RecordError, Side, Verdict, files};

const LIMIT_MIB: u64 = 64;
const NO_CARD: &str = "none";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub(crate) sections: Vec<Section>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Platform {
    pub simulated: bool,
    pub doca: String,
    pub card: String,
    pub firmware: String,
    pub side: Side,
}

/// The results of one card, with those of its machine that need no card.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Section {
    pub platform: Platform,
    pub profile: Profile,
    /// Only a baseline has this date, the environment and the entries' timings.
    pub accepted: Option<DateTime<Utc>>,
    pub environment: BTreeMap<String, String>,
    pub entries: BTreeMap<Slot, Entry>,
}

/// A case on a port. Ports go by their number, since a card's address depends on its slot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot {
    pub id: String,
    pub port: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Entry {
    /// As it was before any waiver. `None` is a case that was left out of the plan.
    pub verdict: Option<Verdict>,
    pub observations: BTreeMap<String, String>,
    pub capabilities: BTreeMap<String, String>,
    pub timings: BTreeMap<String, Timing>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Timing {
    pub value: f64,
    pub noise: f64,
    pub unit: String,
}

/// A section, with the place that it came from.
pub(crate) struct Unit {
    pub section: Section,
}

impl Snapshot {
    /// Like cards with equal results share one section.
    pub(crate) fn of(sites: &[Site]) -> Self {
        let mut by_text = BTreeMap::new();
        for unit in sites.iter().flat_map(units) {
            let section = unit.section.without_what_varies();
            by_text.insert(section.to_string(), section);
        }
        Self {
            sections: by_text.into_values().collect(),
        }
    }

    /// Reads a snapshot file, or every `*.txt` in a folder.
    pub fn read(path: &Path) -> Result<Self, RecordError> {
        let read_one = |path: &Path| format::parse(path, &files::read_text(path, LIMIT_MIB)?);
        if !path.is_dir() {
            return read_one(path);
        }
        let mut all = Self::default();
        for file in files::list(path)? {
            if file.extension().is_some_and(|extension| extension == "txt") {
                all.add(read_one(&file)?.sections);
            }
        }
        Ok(all)
    }

    pub(crate) fn add(&mut self, sections: impl IntoIterator<Item = Section>) {
        for section in sections {
            if !self.sections.contains(&section) {
                self.sections.push(section);
            }
        }
    }
}

impl Section {
    pub fn without_what_varies(mut self) -> Self {
        self.environment.clear();
        self.entries
            .values_mut()
            .for_each(|entry| entry.timings.clear());
        self
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let simulated = if self.simulated { "simulated " } else { "" };
        write!(f, "{simulated}DOCA {}, ", self.doca)?;
        match self.card.as_str() {
            NO_CARD => write!(f, "no card, {} side", self.side),
            card => write!(f, "{card}, firmware {}, {} side", self.firmware, self.side),
        }
    }
}

/// One unit for each card of the site, or one in all if it has no card.
pub(crate) fn units(site: &Site) -> Vec<Unit> {
    let cards = &site.environment.cards;
    let mut units: Vec<Unit> = cards
        .iter()
        .map(|card| empty_unit(site, Some(card)))
        .collect();
    if units.is_empty() {
        units.push(empty_unit(site, None));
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
        let targets = place.map_or(0..units.len(), |&(unit, _)| unit..unit + 1);
        for unit in &mut units[targets] {
            unit.section.entries.insert(slot.clone(), entry.clone());
        }
    }
    units
}

fn empty_unit(site: &Site, card: Option<&CardFacts>) -> Unit {
    let platform = Platform {
        simulated: site.simulated(),
        doca: clean(or_unknown(&site.environment.doca_version)),
        card: clean(card.map_or(NO_CARD, |card| or_unknown(&card.part))),
        firmware: clean(card.map_or(NO_CARD, |card| or_unknown(&card.firmware))),
        side: site.environment.side,
    };
    let environment = site
        .facts(card)
        .iter()
        .map(|(name, value)| (clean_name(name), clean(value)))
        .collect();
    Unit {
        section: Section {
            platform,
            profile: site.profile(),
            environment,
            ..Section::default()
        },
    }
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
    for m in &evidence.measurements {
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
fn clean(text: &str) -> String {
    printable(text).trim().to_owned()
}

fn clean_name(name: &str) -> String {
    clean(name).replace(" =", "=")
}
