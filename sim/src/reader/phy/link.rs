//! The physical link of a port, as it truly is.

use doca_hil_ffi::sys::{
    DOCA_TELEMETRY_PHY_NO_FEC as NO_FEC, DOCA_TELEMETRY_PHY_STANDARD_RS_FEC_544_514 as REED_SOLOMON,
};
use serde::{Deserialize, Serialize};

use super::quirks;
use crate::abi::Answer;
use crate::card::clock::MILLISECOND;
use crate::card::{Port, Shared, clock};
use crate::catalogue::conditions;
use crate::reader::{Stimulus, Witness};
use crate::settings;

pub const LANES: usize = 4;
/// Of lane 0. Each later lane has that many more.
const RAW_ERRORS_PER_SECOND: u64 = 40;
const FOREIGN_CLEAR_INTERVAL: u64 = 250 * MILLISECOND;
const UNLISTED_FEC_MODE: u32 = 13;

pub static STIMULI: &[Stimulus] = &[
    ("phy_errors", |port, amount| {
        with(port, |link, _| {
            link.stimulated = link.stimulated.wrapping_add(amount)
        })
    }),
    ("phy_clear", |port, _| with(port, Link::clear)),
];

pub static WITNESSES: &[Witness] = &[
    ("link_lanes", |port| Ok(width(port).into())),
    ("fec_mode", |port| Ok(fec_mode(port).into())),
    ("phy_raw_errors", |port| Ok(errors(port)?.corrected())),
    ("phy_effective_errors", |port| Ok(errors(port)?.effective)),
    ("phy_link_down", |port| Ok(errors(port)?.link_downs.into())),
    ("phy_ms_since_clear", |port| {
        Ok(errors(port)?.age / MILLISECOND)
    }),
];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Link {
    cleared_at: Option<u64>,
    stimulated: u64,
}

impl Shared for Link {
    const NAME: &str = "phy";
}

impl Link {
    fn clear(&mut self, now: u64) {
        *self = Self {
            cleared_at: Some(now),
            stimulated: 0,
        };
    }
}

fn with<R>(port: &Port, change: impl FnOnce(&mut Link, u64) -> R) -> Answer<R> {
    port.shared(|link: &mut Link, now| {
        let due = now - now % FOREIGN_CLEAR_INTERVAL;
        if conditions::FOREIGN_PHY_CLEARER.active() && link.cleared_at < Some(due) {
            link.clear(due);
        }
        Ok(change(link, now))
    })
}

pub fn width(port: &Port) -> u8 {
    if port.has_cable() { LANES as u8 } else { 0 }
}

pub fn fec_mode(port: &Port) -> u32 {
    if !port.has_cable() || quirks::NO_FEC.active() {
        NO_FEC
    } else if settings::at_least(3, 6) && quirks::NEWER_FEC_MODE.active() {
        UNLISTED_FEC_MODE
    } else {
        REED_SOLOMON
    }
}

/// The raw and the effective bit error rate, each as a coefficient and a magnitude.
pub fn error_rates(port: &Port) -> [[u8; 2]; 2] {
    match port.suffers(&conditions::NOISY_LINK) {
        true => [[3, 4], [2, 9]],
        false => [[2, 9], [1, 15]],
    }
}

/// What has been counted since the last clear.
pub struct Errors {
    /// Nanoseconds since then.
    pub age: u64,
    pub raw: [u64; LANES],
    pub effective: u64,
    pub link_downs: u32,
}

impl Errors {
    pub fn corrected(&self) -> u64 {
        self.raw.into_iter().fold(0, u64::wrapping_add)
    }
}

pub fn errors(port: &Port) -> Answer<Errors> {
    let noisy = !conditions::QUIET_CARD.active();
    with(port, |link, now| {
        let age = now - link.cleared_at.unwrap_or_default();
        let steady = if noisy {
            clock::events(RAW_ERRORS_PER_SECOND + u64::from(port.index), age)
        } else {
            0
        };
        let mut raw: [u64; LANES] = std::array::from_fn(|lane| steady * (lane as u64 + 1));
        raw[0] = raw[0].wrapping_add(link.stimulated);
        let old = u32::from(noisy && link.cleared_at.is_none()) * (2 + u32::from(port.index));
        Errors {
            age,
            raw,
            effective: (3 * old).into(),
            link_downs: old,
        }
    })
}
