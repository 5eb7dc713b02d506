//! What is the same in every run of one platform. A baseline is a snapshot that someone accepted.

pub(crate) mod format;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use chrono::{DateTime, Utc};

use crate::{Profile, RecordError, Side, Verdict, files};

const LIMIT_MIB: u64 = 64;
pub(crate) const NO_CARD: &str = "none";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// Shared, since every site of a report holds the baseline.
    pub(crate) sections: Vec<Arc<Section>>,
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
    /// Only a baseline has this date, the cards, the environment, the health and the entries' timings.
    pub accepted: Option<DateTime<Utc>>,
    /// A tag for each card that gave these results, which finds it again without naming it.
    pub cards: BTreeSet<String>,
    pub environment: BTreeMap<String, String>,
    /// The worst reading of each gauge, by the card's tag, the port's number and the gauge's key.
    pub health: BTreeMap<String, String>,
    /// The cards of a machine share the entries that need no card.
    pub entries: BTreeMap<Slot, Arc<Entry>>,
}

/// A case on a port. Ports go by their number, since a card's address depends on its slot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot {
    pub id: String,
    pub port: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Entry {
    /// As it was before any waiver. `None` is a case that was not tested.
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

impl Snapshot {
    /// Reads a snapshot file, or every `*.txt` in a folder.
    pub fn read(path: &Path) -> Result<Self, RecordError> {
        let mut room = format::Room::default();
        let mut read_one =
            |path: &Path| format::parse(path, &files::read_text(path, LIMIT_MIB)?, &mut room);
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

    pub(crate) fn add(&mut self, sections: impl IntoIterator<Item = Arc<Section>>) {
        for section in sections {
            if !self.sections.contains(&section) {
                self.sections.push(section);
            }
        }
    }
}

impl Section {
    pub fn without_what_varies(mut self) -> Self {
        self.cards.clear();
        self.environment.clear();
        self.health.clear();
        let entries = self.entries.values_mut();
        for entry in entries.filter(|entry| !entry.timings.is_empty()) {
            Arc::make_mut(entry).timings.clear();
        }
        self
    }
}

impl Platform {
    /// Whether one can be the other's baseline.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.simulated, &self.card, self.side) == (other.simulated, &other.card, other.side)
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
