//! The three layouts of a sample.

use doca_hil_ffi::sys::{
    DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_0 as FORMAT_0,
    DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_1 as FORMAT_1,
};

use super::counter::Counter;
use super::settings::Settings;
use super::{faults, quirks};
use crate::card::clock::{self, MICROSECOND, SECOND};

/// Without a synchronised start, each value of a sample is taken this long after the one before.
const STAGGER_NS: u64 = 40;

pub struct Format {
    format: u32,
    stagger: u64,
    /// `Some` holds what the real-time clock is ahead of the free-running one.
    real_time: Option<u64>,
}

impl Format {
    pub fn new(settings: &Settings) -> Self {
        let ignored = settings.format == FORMAT_0 && faults::CLOCK_IGNORED.active();
        let offset = || {
            if quirks::CLOCK_UNSET.active() {
                0
            } else {
                clock::epoch_offset()
            }
        };
        Self {
            format: settings.format,
            stagger: if settings.is_synchronised() {
                0
            } else {
                STAGGER_NS
            },
            real_time: (settings.is_real_time() && !ignored).then(offset),
        }
    }

    pub fn header_bytes(&self) -> usize {
        if self.format == FORMAT_0 { 8 } else { 16 }
    }

    fn entry_bytes(&self) -> usize {
        match self.format {
            FORMAT_0 => 24,
            FORMAT_1 => 8,
            _ => 4,
        }
    }

    pub fn sample_bytes(&self, counters: usize) -> usize {
        let least = self.header_bytes() + counters * self.entry_bytes();
        if quirks::PADDED_SAMPLES.active() {
            least.next_multiple_of(64)
        } else {
            least
        }
    }

    /// Where in a sample its last value begins.
    pub fn last_value_offset(&self, counters: usize) -> usize {
        self.header_bytes() + counters * self.entry_bytes() - self.entry_bytes().min(8)
    }

    /// The high and the low word.
    fn stamp(&self, time: u64) -> [u32; 2] {
        let Some(offset) = self.real_time else {
            let ticks = if faults::STAMPS_IN_MICROSECONDS.active() {
                time / MICROSECOND
            } else {
                time
            };
            return [(ticks >> 32) as u32, ticks as u32];
        };
        let time = time + offset;
        let low = time
            % if faults::REAL_TIME_UNCARRIED.active() {
                4 * SECOND
            } else {
                SECOND
            };
        [((time - low) / SECOND) as u32, low as u32]
    }

    /// Appends the sample whose last value was taken at `time`.
    pub fn encode(
        &self,
        out: &mut Vec<u8>,
        id: u32,
        time: u64,
        counters: &[Counter],
        values: &mut [u64],
    ) {
        let end = out.len() + self.sample_bytes(counters.len());
        let time = if faults::STAMP_STEPS_BACK.rarely() {
            time.saturating_sub(SECOND)
        } else {
            time
        };
        let earliest = time.saturating_sub(self.stagger * (counters.len() as u64 - 1));
        if self.format == FORMAT_0 {
            put_words(out, &[id, 0]);
            for (index, &value) in values.iter().enumerate() {
                let label = counters[if faults::FORMAT_0_WRONG_ID.active() {
                    0
                } else if faults::IDS_PAST_32_MISLABELLED.active() {
                    index % 32
                } else {
                    index
                }]
                .id;
                out.extend_from_slice(&label.to_ne_bytes());
                put_words(out, &self.stamp(earliest + self.stagger * index as u64));
                put_wide(out, value);
            }
        } else {
            let [high, low] = self.stamp(earliest);
            put_words(out, &[id, high, low, self.stamp(time)[1]]);
            if self.format == FORMAT_1 && faults::VALUES_REVERSED.active() {
                values.reverse();
            }
            let put = if self.format == FORMAT_1 {
                put_wide
            } else {
                put_narrow
            };
            values.iter().for_each(|&value| put(out, value));
        }
        out.resize(end, 0);
    }
}

fn put_words(out: &mut Vec<u8>, words: &[u32]) {
    words
        .iter()
        .for_each(|word| out.extend_from_slice(&word.to_ne_bytes()));
}

fn put_wide(out: &mut Vec<u8>, value: u64) {
    let value = if faults::WRAPS_AT_32_BITS.active() {
        value & u64::from(u32::MAX)
    } else {
        value
    };
    out.extend_from_slice(&value.to_ne_bytes());
}

fn put_narrow(out: &mut Vec<u8>, value: u64) {
    // Counters start just below 2^64, so one that is not negative as a signed number has wrapped.
    let word = if faults::FORMAT_2_SATURATES.active() && value.cast_signed() > 0 {
        u32::MAX
    } else if faults::FORMAT_2_HIGH_WORD.active() {
        (value >> 32) as u32
    } else {
        value as u32
    };
    put_words(out, &[word]);
}
