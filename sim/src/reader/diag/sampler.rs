//! A running context. No thread samples: a query works out what the device would have recorded.

use std::ops::Range;

use doca_hil_ffi::sys::{
    self, DOCA_TELEMETRY_DIAG_SAMPLE_MODE_ON_DEMAND as ON_DEMAND,
    DOCA_TELEMETRY_DIAG_SAMPLE_MODE_REPETITIVE as REPETITIVE,
    DOCA_TELEMETRY_DIAG_SAMPLE_MODE_SINGLE as SINGLE,
};

use super::counter::Counter;
use super::format::Format;
use super::ring::Ring;
use super::settings::{Settings, real_period};
use super::{faults, owner, pace, quirks};
use crate::abi::{Answer, require};
use crate::card::clock::MILLISECOND;
use crate::card::traffic::{History, Watch};
use crate::card::{Port, clock};
use crate::catalogue::conditions;

/// The query at which another program takes over, if the lab has one that does.
const TAKEOVER_QUERY: u64 = 3;

pub struct Sampler {
    port: &'static Port,
    queries: u64,
    settings: Settings,
    counters: Vec<Counter>,
    /// What to add to each counter's count since power-on.
    offsets: Vec<u64>,
    watches: Vec<Watch>,
    format: Format,
    ring: Ring,
    /// The sample that has the first ID.
    first_numbered: u64,
    /// When the last on-demand sample was taken, or sampling began.
    last_demand: u64,
    started: u64,
}

/// The result of a query.
#[derive(Default)]
pub struct Batch {
    pub bytes: Vec<u8>,
    pub samples: u32,
    pub follows_a_loss: bool,
}

impl Sampler {
    pub fn start(port: &'static Port, settings: Settings, counters: Vec<Counter>) -> Answer<Self> {
        let watches = port
            .card()
            .ports
            .iter()
            .map(Watch::new)
            .collect::<Answer<Vec<_>>>()?;
        let (ports, now) = histories(&watches)?;
        let offsets = counters
            .iter()
            .map(|counter| offset(counter, counter.at(&ports, now)))
            .collect();
        let capacity = 1_u64
            << settings
                .log_samples
                .saturating_sub(faults::RING_HALVED.active().into());
        let halts = settings.sample_mode == SINGLE && !faults::SINGLE_RUNS_ON.active();
        Ok(Self {
            port,
            queries: 0,
            ring: Ring::new(capacity, halts, period(&settings, counters.len()), now),
            format: Format::new(&settings),
            settings,
            counters,
            offsets,
            watches,
            first_numbered: 0,
            last_demand: now,
            started: now,
        })
    }

    pub fn query(&mut self, most: u32) -> Answer<Batch> {
        require(
            u64::from(most) <= 1 << self.settings.log_samples
                || !quirks::QUERY_WITHIN_RING.active(),
            sys::DOCA_ERROR_INVALID_VALUE,
            "more samples are asked for than the ring holds",
        )?;
        crate::reader::context::fail_under_load(self.port)?;
        pace::query(self.settings.sample_mode);
        self.queries += 1;
        if self.queries == TAKEOVER_QUERY && conditions::FOREIGN_DIAG_TAKEOVER.active() {
            owner::lose_to_rival(self.port)?;
            self.ring.change_period(
                period(&self.settings, self.counters.len()) / 2,
                clock::now(),
            );
        }
        let (ports, now) = histories(&self.watches)?;
        let mut batch = Batch::default();
        let is_withheld = quirks::SINGLE_READ_WHEN_FULL.active() && !self.ring.is_cycle_over(now);
        if most == 0 || is_withheld {
            return Ok(batch);
        }
        if self.settings.sample_mode == ON_DEMAND {
            self.append(&mut batch, &ports, self.ring.next, self.last_demand..now);
            self.ring.next += 1;
            self.last_demand = now;
        } else if !quirks::EMPTY_READS.one_in(3) {
            let samples;
            (samples, batch.follows_a_loss) = self.fetch(now, most.into());
            for sample in samples.clone() {
                let inside = sample > samples.start && sample + 1 < samples.end;
                if !(inside && faults::SAMPLE_DROPPED.rarely()) {
                    self.append(&mut batch, &ports, sample, self.ring.window(sample));
                }
            }
        }
        batch.follows_a_loss |=
            self.settings.sample_mode == REPETITIVE && faults::SKIPPED_ALWAYS.active();
        if batch.samples > 0 && faults::LAST_VALUE_UNWRITTEN.active() {
            let last_sample = batch.bytes.len() - self.format.sample_bytes(self.counters.len());
            batch
                .bytes
                .truncate(last_sample + self.format.last_value_offset(self.counters.len()));
        }
        Ok(batch)
    }

    fn fetch(&mut self, now: u64, most: u64) -> (Range<u64>, bool) {
        if self.ring.next > 0 && faults::SAMPLE_REPEATED.one_in(20) {
            self.ring.next -= 1;
        }
        let readable = if quirks::LATE_SAMPLES.active() {
            now.saturating_sub(5 * MILLISECOND)
        } else {
            now
        };
        let most = if quirks::SHORT_READS.active() {
            most.div_ceil(2)
        } else {
            most
        };
        self.ring
            .fetch(readable, most + u64::from(faults::QUERY_OVERRUNS.active()))
    }

    fn append(&self, batch: &mut Batch, ports: &[History], sample: u64, window: Range<u64>) {
        let taken = match self.settings.sample_mode {
            ON_DEMAND if faults::ON_DEMAND_STALE.active() => self.started,
            ON_DEMAND if faults::ON_DEMAND_LAGS.active() => window
                .end
                .saturating_sub(1500 * MILLISECOND)
                .max(self.started),
            _ => window.end,
        };
        let missed = if faults::CLEAR_LOSES_COUNTS.active() {
            (window.end - window.start) / 4
        } else {
            0
        };
        let clears = self.settings.clear && !faults::CLEAR_IGNORED.active();
        let value = |(counter, &offset): (&Counter, &u64)| {
            let count = counter.at(ports, taken);
            let value = if clears {
                count.wrapping_sub(counter.at(ports, taken.min(window.start + missed)))
            } else {
                count.wrapping_add(offset)
            };
            value ^ u64::from(faults::BIT_FLIPPED.rarely()) << 30
        };
        let mut values: Vec<_> = self.counters.iter().zip(&self.offsets).map(value).collect();
        let id = sample_id(sample.wrapping_sub(self.first_numbered));
        self.format.encode(
            &mut batch.bytes,
            id,
            window.end,
            &self.counters,
            &mut values,
        );
        batch.samples += 1;
    }

    pub fn restart(&mut self) -> Answer {
        require(
            self.settings.sample_mode == SINGLE,
            sys::DOCA_ERROR_NOT_SUPPORTED,
            "the mode is not single",
        )?;
        require(
            self.ring.is_cycle_over(clock::now()),
            sys::DOCA_ERROR_AGAIN,
            "the cycle is not over",
        )?;
        if !faults::RESTART_IGNORED.active() {
            self.begin_cycle();
        }
        Ok(())
    }

    fn begin_cycle(&mut self) {
        self.ring
            .restart(period(&self.settings, self.counters.len()), clock::now());
        if quirks::IDS_START_OVER.active() {
            self.first_numbered = self.ring.next;
        }
    }

    pub fn change_period(&mut self, requested: u64) -> Answer {
        require(
            (requested == 0) == (self.settings.sample_mode == ON_DEMAND),
            sys::DOCA_ERROR_INVALID_VALUE,
            "the period must be zero on demand, and only then",
        )?;
        if faults::RECONFIG_IGNORED.active() {
            return Ok(());
        }
        self.settings.period = requested;
        match self.settings.sample_mode {
            SINGLE => self.begin_cycle(),
            REPETITIVE => self
                .ring
                .change_period(period(&self.settings, self.counters.len()), clock::now()),
            _ => {}
        }
        Ok(())
    }
}

/// Each port's history, and the time up to which all of them are final.
fn histories(watches: &[Watch]) -> Answer<(Vec<History>, u64)> {
    let ports = watches
        .iter()
        .map(Watch::history)
        .collect::<Answer<Vec<_>>>()?;
    let until = ports
        .iter()
        .map(|history| history.until)
        .min()
        .unwrap_or_default();
    Ok((ports, until))
}

fn period(settings: &Settings, counters: usize) -> u64 {
    let period = real_period(settings.period, counters);
    if faults::PERIOD_MISREPORTED.active() {
        period.saturating_mul(2)
    } else {
        period
    }
}

/// The zero point is not documented, so each start puts the counter just below 2^64. That is just
/// below 2^32 in format 2, and every measurement under load has to cross a wrap.
fn offset(counter: &Counter, count: u64) -> u64 {
    let below_wrap = counter.headroom().unwrap_or_default().wrapping_neg();
    if quirks::COUNTERS_FROM_ZERO.active() {
        count.wrapping_neg()
    } else if quirks::COUNTERS_RUN_ON.active() {
        below_wrap
    } else {
        below_wrap.wrapping_sub(count)
    }
}

fn sample_id(number: u64) -> u32 {
    const BEFORE_WRAP: u32 = 20;
    let number = number as u32;
    if quirks::IDS_WRAP_AT_16_BITS.active() {
        number.wrapping_sub(BEFORE_WRAP) & 0xffff
    } else if quirks::IDS_WRAP_AT_32_BITS.active() {
        number.wrapping_sub(BEFORE_WRAP)
    } else {
        number
    }
}
