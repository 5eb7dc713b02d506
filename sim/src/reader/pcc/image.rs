//! The PCC image that runs on a port: its algorithms, and what they have counted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{faults, quirks};
use crate::abi::Answer;
use crate::card::clock::MILLISECOND;
use crate::card::{Port, Shared, clock, traffic};
use crate::catalogue::conditions;
use crate::reader::{Stimulus, Witness};

pub const SLOTS: u32 = 8;
pub const MAX_COUNTERS: u32 = 16;
pub const DEFAULT_GROUP: u32 = 0;
const PACKETS_PER_EVENT: u64 = 1000;
/// How long an image lasts while another program keeps replacing it.
const SHORT_LIFE: u64 = 50 * MILLISECOND;
/// Counters that were never cleared start this close to their wrap.
const HEADROOM: u32 = 100;

pub static STIMULI: &[Stimulus] = &[
    ("pcc_events", |port, amount| {
        with(port, |image, _| {
            image.stimulated = image.stimulated.wrapping_add(amount)
        })
    }),
    ("pcc_new_image", |port, _| with(port, Image::replace)),
];

pub static WITNESSES: &[Witness] = &[("pcc_events", |port| with(port, |_, events| events))];

pub struct Algorithm {
    pub slot: u8,
    pub id: u32,
    pub name: &'static str,
    pub enabled: bool,
    pub counting: bool,
    /// The id and size of each counter group. The first is the default.
    pub groups: &'static [(u32, u32)],
    /// The id of each histogram, and whether it is enabled.
    pub histograms: &'static [(u32, bool)],
}

static ALGORITHMS: [Algorithm; 4] = [
    Algorithm {
        slot: 0,
        id: 0xbffe,
        name: "Round-trip time",
        enabled: true,
        counting: true,
        groups: &[(DEFAULT_GROUP, 5), (7, 3)],
        histograms: &[(3, true), (5, false)],
    },
    Algorithm {
        slot: 1,
        id: 0x1001,
        name: "Notification driven",
        enabled: true,
        counting: false,
        groups: &[(DEFAULT_GROUP, 2)],
        histograms: &[],
    },
    Algorithm {
        slot: 3,
        id: 0x1002,
        name: "Standby",
        enabled: false,
        counting: false,
        groups: &[(DEFAULT_GROUP, 4)],
        histograms: &[],
    },
    Algorithm {
        slot: 7,
        id: 0x1003,
        name: "Diagnostic",
        enabled: true,
        counting: true,
        groups: &[(DEFAULT_GROUP, MAX_COUNTERS)],
        histograms: &[],
    },
];

pub fn algorithms() -> &'static [Algorithm] {
    if conditions::QUIET_CARD.active() {
        &[]
    } else {
        &ALGORITHMS
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// How often it has been replaced.
    pub generation: u32,
    stimulated: u64,
    /// The events there had been when this image replaced another.
    loaded_at: Option<u64>,
    short_life: u64,
    /// The slot, the group, and the events there had been when it was last cleared.
    cleared: Vec<(u8, u32, u64)>,
    /// By a histogram's id, the events there had been when it was last cleared.
    pub cleared_histograms: BTreeMap<u32, u64>,
}

impl Shared for Image {
    const NAME: &str = "pcc";
}

/// `change` also gets the number of congestion events so far.
pub fn with<R>(port: &Port, change: impl FnOnce(&mut Image, u64) -> R) -> Answer<R> {
    let from_traffic = traffic::totals(port)?.tx.packets / PACKETS_PER_EVENT;
    port.shared(|image: &mut Image, now| {
        let events = image.stimulated.wrapping_add(from_traffic);
        if conditions::PCC_IMAGE_CHANGES.active() && image.short_life != now / SHORT_LIFE {
            image.short_life = now / SHORT_LIFE;
            image.replace(events);
        }
        Ok(change(image, events))
    })
}

impl Image {
    fn replace(&mut self, events: u64) {
        self.generation += 1;
        self.loaded_at = Some(events);
        self.cleared.clear();
        self.cleared_histograms.clear();
    }

    pub fn clear(&mut self, slot: u8, group: u32, events: u64) {
        self.cleared.retain(|row| (row.0, row.1) != (slot, group));
        self.cleared.push((slot, group, events));
    }

    pub fn events_in_histogram(&self, id: u32, events: u64) -> u64 {
        let since = self.cleared_histograms.get(&id).copied().or(self.loaded_at);
        events.saturating_sub(since.unwrap_or_default())
    }

    pub fn counters(&self, slot: u8, group: u32, size: u32, events: u64) -> Vec<u32> {
        let cleared = self
            .cleared
            .iter()
            .find(|row| (row.0, row.1) == (slot, group));
        let (start, since) = match cleared.map(|row| row.2).or(self.loaded_at) {
            Some(since) => (0, since),
            None => (HEADROOM.wrapping_neg(), 0),
        };
        let counted = if faults::FROZEN_COUNTERS.active() {
            0
        } else {
            events.saturating_sub(since) as u32
        };
        let mut counters: Vec<_> = (1..=size)
            .map(|weight| start.wrapping_add(counted.wrapping_mul(weight)))
            .collect();
        if let Some(last) = counters.last_mut().filter(|_| quirks::GAUGE.active()) {
            *last = 4000 + (clock::now() % 997) as u32;
        }
        counters
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_wrap_and_each_group_clears_alone() {
        let mut image = Image::default();
        assert_eq!(image.counters(0, 0, 2, 60), [u32::MAX - 39, 20]);
        image.clear(0, 0, 60);
        assert_eq!(image.counters(0, 0, 2, 65), [5, 10]);
        assert_eq!(image.counters(0, 7, 2, 65), [u32::MAX - 34, 30]);
        image.replace(65);
        assert_eq!(image.counters(0, 7, 2, 66), [1, 2]);
    }
}
