//! The retransmission histogram of a port. Nobody owns it, and it records until somebody stops it.

use doca_hil_ffi::sys::{
    DOCA_ERROR_INVALID_VALUE, DOCA_TELEMETRY_ADP_RETX_HIST_BIN_WIDTH_MODE_DOUBLE as DOUBLE,
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_MSEC as MSEC,
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_USEC as USEC,
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_USEC_100 as USEC_100,
};
use serde::{Deserialize, Serialize};

use super::{faults, quirks};
use crate::abi::{Answer, require};
use crate::card::clock::{MICROSECOND, MILLISECOND};
use crate::card::{Port, Shared};
use crate::reader::{Stimulus, Witness};

/// Unless one is set, timeouts take turns: the shortest, doubled up to ten times.
const SHORTEST_TIMEOUT: u64 = 50 * MICROSECOND;
const TIMEOUTS: u64 = 11;

pub static STIMULI: &[Stimulus] = &[
    ("retransmissions", |port, amount| {
        with(port, |histogram| {
            histogram.retransmit(amount, port.vhca_id())
        })
    }),
    ("retransmission_timeout_ns", |port, amount| {
        with(port, |histogram| {
            histogram.timeout = (amount > 0).then_some(amount)
        })
    }),
    ("foreign_retx_config", |port, amount| {
        require(
            (1..=max_bins().into()).contains(&amount),
            DOCA_ERROR_INVALID_VALUE,
            "the device has no such number of bins",
        )?;
        with(port, |histogram| {
            histogram.configure(Settings {
                bins: amount as u32,
                ..FOREIGN
            })
        })
    }),
];

pub static WITNESSES: &[Witness] = &[
    ("retransmissions", |port| {
        with(port, |histogram| histogram.total)
    }),
    ("retx_recording", |port| {
        with(port, |histogram| histogram.recording.into())
    }),
];

pub fn max_bins() -> u32 {
    if quirks::FEW_BINS.active() { 4 } else { 16 }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub bins: u32,
    pub bin0_width: u16,
    pub bin1_width: u16,
    pub width_mode: u32,
    pub time_unit: u32,
    pub vhca_id: Option<u16>,
    pub clear_on_read: bool,
    pub counting: bool,
}

/// What another program sets; no test is likely to choose the same.
pub const FOREIGN: Settings = Settings {
    bins: 3,
    bin0_width: 37,
    bin1_width: 41,
    width_mode: DOUBLE,
    time_unit: USEC_100,
    vhca_id: None,
    clear_on_read: false,
    counting: true,
};

impl Settings {
    pub fn is_complete(&self) -> bool {
        self.bins > 0 && self.bin0_width > 0 && self.time_unit > 0
    }

    /// `None` for a timeout beyond the last edge, which belongs to the last bin.
    fn bin_of(&self, timeout: u64) -> Option<usize> {
        let unit = match self.time_unit {
            USEC => MICROSECOND,
            USEC_100 => 100 * MICROSECOND,
            MSEC => MILLISECOND,
            _ => 1,
        };
        let doubles = self.width_mode == DOUBLE && !faults::WIDTH_MODE_IGNORED.active();
        let mut edge = 0;
        (0..self.bins).position(|bin| {
            edge += match bin {
                0 => u64::from(self.bin0_width),
                _ => u64::from(self.bin1_width) << if doubles { bin - 1 } else { 0 },
            };
            timeout < edge * unit
        })
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    pub settings: Settings,
    pub recording: bool,
    bins: Vec<u64>,
    /// Every retransmission, recorded or not.
    total: u64,
    timeout: Option<u64>,
}

impl Shared for Histogram {
    const NAME: &str = "retx";
}

pub fn with<R>(port: &Port, change: impl FnOnce(&mut Histogram) -> R) -> Answer<R> {
    port.shared(|histogram: &mut Histogram, _| Ok(change(histogram)))
}

impl Histogram {
    pub fn configure(&mut self, settings: Settings) {
        if !quirks::START_KEEPS_BINS.active() {
            self.bins.clear();
        }
        let fresh = if quirks::START_KEEPS_BINS.active() {
            u64::from(u32::MAX) - 2
        } else {
            0
        };
        self.bins.resize(settings.bins as usize, fresh);
        self.settings = settings;
        self.recording = settings.counting || faults::COUNTS_WHEN_DISABLED.active();
    }

    fn retransmit(&mut self, amount: u64, vhca_id: u16) {
        let chosen = self.settings.vhca_id.is_none_or(|only| only == vhca_id);
        let seen = self.recording && (chosen || faults::VHCA_IGNORED.active());
        if seen && !faults::FROZEN_BINS.active() {
            for turn in 0..TIMEOUTS {
                let timeout = SHORTEST_TIMEOUT << (self.total.wrapping_add(turn) % TIMEOUTS);
                self.count(
                    self.timeout.unwrap_or(timeout),
                    amount.saturating_sub(turn).div_ceil(TIMEOUTS),
                );
            }
        }
        self.total = self.total.wrapping_add(amount);
    }

    fn count(&mut self, timeout: u64, amount: u64) {
        let bin = match self.settings.bin_of(timeout) {
            Some(index) => self.bins.get_mut(index),
            None => self
                .bins
                .last_mut()
                .filter(|_| !faults::OVERFLOW_LOST.active()),
        };
        if let Some(bin) = bin {
            *bin = bin.wrapping_add(amount);
        }
    }

    pub fn read(&mut self) -> Vec<u64> {
        let mut bins = self.bins.clone();
        if (self.settings.clear_on_read && !faults::CLEAR_IGNORED.active())
            || faults::ALWAYS_CLEARS.active()
        {
            self.bins.fill(0);
            if faults::CLEAR_LOSES_COUNTS.active() {
                bins.iter_mut().for_each(|bin| *bin = bin.saturating_sub(1));
            }
        }
        bins
    }
}

#[cfg(test)]
mod tests {
    use doca_hil_ffi::sys::DOCA_TELEMETRY_ADP_RETX_HIST_BIN_WIDTH_MODE_FIXED as FIXED;
    use rstest::rstest;

    use super::*;

    const SETTINGS: Settings = Settings {
        bins: 4,
        bin0_width: 10,
        bin1_width: 20,
        time_unit: USEC,
        ..FOREIGN
    };

    #[rstest]
    #[case(FIXED, [9, 10, 29, 30, 49, 50], [0, 1, 1, 2, 2, 3])]
    #[case(DOUBLE, [9, 10, 29, 30, 69, 70], [0, 1, 1, 2, 2, 3])]
    fn an_edge_belongs_to_the_bin_above(
        #[case] width_mode: u32,
        #[case] microseconds: [u64; 6],
        #[case] bins: [usize; 6],
    ) {
        let settings = Settings {
            width_mode,
            ..SETTINGS
        };
        assert_eq!(
            microseconds.map(|time| settings.bin_of(time * MICROSECOND)),
            bins.map(Some)
        );
    }

    #[test]
    fn cleared_pieces_add_up_to_what_the_chosen_function_sent() {
        let mut histogram = Histogram::default();
        histogram.retransmit(5, 1);
        histogram.configure(Settings {
            clear_on_read: true,
            vhca_id: Some(1),
            ..SETTINGS
        });
        for amount in [0, 1, 10, 11, 1000] {
            histogram.retransmit(amount, 1);
            histogram.retransmit(7, 0);
            assert_eq!(histogram.read().iter().sum::<u64>(), amount);
        }
    }
}
