//! The samples of one context, and what must hold of their order and their values.

use std::ops::Range;
use std::time::{Duration, Instant};

use doca_hil_ffi::reader::diag::{Batch, Sample};

use doca_hil_reports::Family;

use super::ids::Id;
use super::{Config, Format};
use crate::steps::load::Quantity;
use crate::steps::reader::advance;
use crate::{Dut, Outcome, Stop, expect_eq, expect_that};

pub(super) const OUT_OF_ORDER: &str = "samples repeat or go back in time";
/// Twice the fastest port there is, 800 Gb/s.
const MOST_BYTES_PER_SECOND: f64 = 200e9;
const SHORTEST_FRAME_BYTES: f64 = 64.0;
/// A counter may be brought up to date this much later than its sample is stamped.
const UPDATE_LAG: Duration = Duration::from_millis(1);

/// No source says how often a counter is brought up to date. This allows for once a second.
pub(super) const REFRESH: Duration = Duration::from_millis(1100);

/// A sample, and how it arrived.
pub(super) struct Taken {
    pub sample: Sample,
    /// When the query that gave it began and ended.
    pub query: Range<Instant>,
    /// A query said `SKIPPED` since the sample before.
    pub after_skip: bool,
}

pub struct Stream {
    pub config: Config,
    /// As it was read back.
    pub period: Duration,
    /// No sample was taken before this.
    pub(super) began: Instant,
    pub(super) taken: Vec<Taken>,
    /// Single mode filled its buffer before the measurement was over.
    pub(super) ran_out: bool,
    pub(super) value_bits: u32,
    skips: usize,
    skip_pending: bool,
}

impl Stream {
    pub(super) fn new(config: Config, period: Duration, value_bits: u32, began: Instant) -> Self {
        Self {
            config,
            period,
            began,
            taken: Vec::new(),
            ran_out: false,
            value_bits,
            skips: 0,
            skip_pending: false,
        }
    }

    pub(super) fn add(&mut self, batch: Batch, query: Range<Instant>) -> Outcome {
        self.skips += usize::from(batch.skipped);
        self.skip_pending |= batch.skipped;
        for mut sample in batch.samples {
            if self.config.format == Format::Labelled {
                sample.values = in_applied_order(&sample, &self.config.ids)?;
            }
            let after_skip = std::mem::take(&mut self.skip_pending);
            self.taken.push(Taken {
                sample,
                query: query.clone(),
                after_skip,
            });
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.taken.len()
    }

    pub fn is_empty(&self) -> bool {
        self.taken.is_empty()
    }

    /// Keeps only the last sample, which the next one is judged against.
    pub(super) fn forget(&mut self) {
        self.taken.drain(..self.taken.len().saturating_sub(1));
        self.taken
            .iter_mut()
            .for_each(|taken| taken.after_skip = false);
    }

    /// How many queries said `SKIPPED`.
    pub fn skips(&self) -> usize {
        self.skips
    }

    pub(super) fn has_gap(&self) -> bool {
        self.skips > 0 || self.ran_out
    }

    /// Each sample with the one before it, and its number from 1.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, &Taken, &Taken)> {
        self.taken
            .windows(2)
            .enumerate()
            .map(|(index, pair)| (index + 2, &pair[0], &pair[1]))
    }

    /// No source says where sample IDs wrap, but it cannot be within the ring.
    fn is_next_id(&self, old: u32, new: u32) -> bool {
        let next = u64::from(old) + 1;
        u64::from(new) == next
            || (new == 0 && next.is_power_of_two() && next >= self.config.capacity() as u64)
    }

    /// Expects each sample once and in order, with a gap only where a query said `SKIPPED`.
    pub fn expect_sequence(&self) -> Outcome {
        self.pairs().try_for_each(|(number, old, new)| {
            let (from, to) = (old.sample.id, new.sample.id);
            let is_later = self.time_of(new) > self.time_of(old);
            expect_that(
                self.is_next_id(from, to) || (new.after_skip && is_later),
                || {
                    let happened = if is_later {
                        "follows a gap, with no SKIPPED"
                    } else {
                        "repeats an earlier one"
                    };
                    Stop::broken(format!("sample {number} {happened}"))
                        .titled(if is_later {
                            "samples are missing, with no SKIPPED"
                        } else {
                            OUT_OF_ORDER
                        })
                        .in_call(QUERY)
                        .values(format!("sample ID {}", from.wrapping_add(1)), to)
                },
            )
        })
    }

    /// Expects `SKIPPED` only with a gap, and no sooner than the ring can have filled.
    pub fn expect_skips_justified(&self) -> Outcome {
        for (number, old, new) in self.pairs().filter(|(_, _, new)| new.after_skip) {
            let is_gap = !self.is_next_id(old.sample.id, new.sample.id)
                || self.between(old, new) > 2 * self.period;
            expect_that(is_gap, || {
                Stop::broken(format!(
                    "SKIPPED came with sample {number}, though none was lost"
                ))
                .in_call(QUERY)
            })?;
        }
        let Some(first) = self.taken.iter().position(|taken| taken.after_skip) else {
            return Ok(());
        };
        // The period is not exact, and firmware may keep a part of the ring free.
        let soonest = self
            .period
            .mul_f64(0.9 * first as f64 + 0.75 * self.config.capacity() as f64);
        let elapsed = self.taken[first].query.end - self.began;
        expect_that(elapsed >= soonest, || {
            Stop::broken("samples were dropped before the ring can have filled")
                .of_family(Family::Loss)
                .in_call(QUERY)
                .values(
                    format!("no loss for {soonest:?}"),
                    format!("SKIPPED after {elapsed:?}"),
                )
        })
    }

    /// Expects that no traffic counter falls, modulo its width, or outruns the fastest port.
    pub fn expect_lawful_counters(&self) -> Outcome {
        let counters = self.config.ids.iter().enumerate();
        let mut counters = counters.filter_map(|(column, id)| Some((column, id, id.quantity()?)));
        counters.try_for_each(|(column, id, quantity)| {
            // A counter that stood still may have been waiting for its update, before the stream too.
            let mut still = REFRESH;
            self.pairs().try_for_each(|(number, old, new)| {
                still += self
                    .between(old, new)
                    .max(self.period)
                    .max(self.host_window(old, new));
                let (from, to) = (old.sample.values[column], new.sample.values[column]);
                let (rise, most) = (
                    self.rise(from, to),
                    most_per_second(quantity) * (still + UPDATE_LAG).as_secs_f64(),
                );
                if rise > 0 {
                    still = Duration::ZERO;
                }
                expect_that(rise as f64 <= most, || {
                    let happened = if to < from && !self.config.clear {
                        "went backwards"
                    } else {
                        "rose faster than any port"
                    };
                    Stop::broken(format!("sample {number}: {id} {happened}"))
                        .values(format!("a rise of at most {most:.0} from {from}"), to)
                })
            })
        })
    }

    /// Records each counter that never moved as unexercised.
    pub fn list_still_counters(&self, dut: &Dut) {
        let is_still = |id: &&Id| {
            self.moved(**id, 0, self.len().saturating_sub(1))
                .unwrap_or(0)
                == 0
        };
        self.config
            .ids
            .iter()
            .filter(is_still)
            .for_each(|id| dut.unexercised(id));
    }

    /// On demand, only our own calls say how far apart two samples may be.
    fn host_window(&self, old: &Taken, new: &Taken) -> Duration {
        match self.config.mode {
            super::Mode::OnDemand => new.query.end - old.query.start,
            _ => Duration::ZERO,
        }
    }

    fn rise(&self, from: u64, to: u64) -> u64 {
        if self.config.clear {
            to
        } else {
            advance(from, to, self.value_bits)
        }
    }

    /// How far `id` rose from one sample to a later one. Added up sample by sample, it may wrap many times.
    pub(super) fn moved(&self, id: Id, from: usize, to: usize) -> Option<u64> {
        let column = self.config.ids.iter().position(|applied| *applied == id)?;
        let pairs = self.taken.get(from..=to)?.windows(2);
        let rises = pairs
            .map(|pair| self.rise(pair[0].sample.values[column], pair[1].sample.values[column]));
        Some(rises.fold(0, u64::saturating_add))
    }

    pub(crate) fn values_of(&self, id: Id) -> impl Iterator<Item = u64> {
        let column = self.config.ids.iter().position(|applied| *applied == id);
        self.taken
            .iter()
            .filter_map(move |taken| taken.sample.values.get(column?).copied())
    }

    /// By the card's clock. A value that falls, as a temperature may, gives less than zero.
    pub(crate) fn rise_per_second(&self, id: Id) -> Option<f64> {
        let time = self.between(self.taken.first()?, self.taken.last()?);
        let values = Vec::from_iter(self.values_of(id));
        let steps = values.windows(2).map(|pair| {
            let (up, down) = (self.rise(pair[0], pair[1]), self.rise(pair[1], pair[0]));
            if up <= down {
                up as f64
            } else {
                -(down as f64)
            }
        });
        (!time.is_zero()).then(|| steps.sum::<f64>() / time.as_secs_f64())
    }

    /// Whether two samples may lie so far apart that a 32-bit counter wrapped twice between them.
    pub(super) fn may_hide_a_wrap(&self) -> bool {
        let wrap = 2_f64.powi(self.value_bits as i32) / MOST_BYTES_PER_SECOND * 2.0;
        self.pairs()
            .any(|(_, old, new)| self.host_window(old, new).max(self.period).as_secs_f64() > wrap)
    }
}

const QUERY: &str = "doca_telemetry_diag_query_counters";

fn most_per_second(quantity: Quantity) -> f64 {
    MOST_BYTES_PER_SECOND
        / if quantity.is_bytes() {
            1.0
        } else {
            SHORTEST_FRAME_BYTES
        }
}

/// Format 0 promises no order, since it labels each value.
fn in_applied_order(sample: &Sample, ids: &[Id]) -> Outcome<Vec<u64>> {
    let value_of =
        |id: &Id| Some(sample.values[sample.labels.iter().position(|label| *label == id.0)?]);
    let values: Vec<u64> = ids.iter().filter_map(value_of).collect();
    expect_eq(
        "the number of applied IDs that a sample's labels name",
        values.len(),
        ids.len(),
    )
    .map_err(|stop| stop.in_call(QUERY))?;
    Ok(values)
}

#[cfg(test)]
pub(super) mod tests {
    use doca_hil_ffi::reader::diag::Stamp;
    use rstest::rstest;

    use super::super::{Clock, Mode};
    use super::*;

    pub const PERIOD: Duration = Duration::from_micros(100);

    /// A stream of one byte counter in a ring of 16, with each query made `elapsed` after the start.
    pub fn stream(bits: u32, elapsed: Duration, batches: Vec<Batch>) -> Stream {
        let config = Config {
            format: Format::Wide,
            mode: Mode::Repetitive,
            clock: Clock::RealTime,
            period: PERIOD,
            log_samples: 4,
            synchronised: false,
            clear: false,
            ids: vec![Id::traffic(Quantity::RxBytes, 0)],
        };
        let began = Instant::now();
        let mut stream = Stream::new(config, PERIOD, bits, began);
        batches
            .into_iter()
            .for_each(|batch| stream.add(batch, began + elapsed..began + elapsed).unwrap());
        stream
    }

    /// The sample that is taken in period number `tick`.
    fn sample(id: u32, tick: u32, value: u64) -> Sample {
        let stamp = Stamp {
            high: 1,
            low: tick * 100_000,
        };
        Sample {
            id,
            stamps: vec![stamp; 2],
            labels: Vec::new(),
            values: vec![value],
        }
    }

    fn batch(samples: &[(u32, u32)], skipped: bool) -> Batch {
        Batch {
            samples: samples
                .iter()
                .map(|&(id, tick)| sample(id, tick, 0))
                .collect(),
            skipped,
        }
    }

    fn finding(outcome: Outcome) -> String {
        outcome
            .err()
            .map(|stop| stop.finding().message.clone())
            .unwrap_or_default()
    }

    #[rstest]
    #[case::next((5, 5), (6, 6), false, "")]
    #[case::wraps_at_32_bits((u32::MAX, 5), (0, 6), false, "")]
    #[case::wraps_at_16_bits((0xffff, 5), (0, 6), false, "")]
    #[case::wraps_within_the_ring((7, 5), (0, 6), false, "sample 2 follows a gap, with no SKIPPED")]
    #[case::hidden_loss((5, 5), (7, 7), false, "sample 2 follows a gap, with no SKIPPED")]
    #[case::announced_loss((5, 5), (70, 70), true, "")]
    #[case::repeat((5, 5), (5, 5), false, "sample 2 repeats an earlier one")]
    #[case::repeat_after_a_skip((5, 5), (4, 4), true, "sample 2 repeats an earlier one")]
    fn samples_come_once_and_in_order(
        #[case] old: (u32, u32),
        #[case] new: (u32, u32),
        #[case] skipped: bool,
        #[case] expected: &str,
    ) {
        let batches = vec![
            batch(&[old], false),
            batch(&[], skipped),
            batch(&[new], false),
        ];
        assert_eq!(
            finding(stream(64, PERIOD, batches).expect_sequence()),
            expected
        );
    }

    #[rstest]
    #[case(40, 60, "")]
    #[case(1, 60, "SKIPPED came with sample 2, though none was lost")]
    #[case(4, 12, "samples were dropped before the ring can have filled")]
    fn a_skip_needs_a_loss_and_a_full_ring(
        #[case] next: u32,
        #[case] periods: u32,
        #[case] expected: &str,
    ) {
        let batches = vec![batch(&[(0, 0)], false), batch(&[(next, next)], true)];
        assert_eq!(
            finding(stream(64, PERIOD * periods, batches).expect_skips_justified()),
            expected
        );
    }

    fn counting(bits: u32, values: &[u64]) -> Stream {
        let samples = (0..)
            .zip(values)
            .map(|(tick, value)| sample(tick, tick, *value))
            .collect();
        stream(
            bits,
            PERIOD,
            vec![Batch {
                samples,
                skipped: false,
            }],
        )
    }

    #[rstest]
    #[case(32, &[0xffff_ff00, 0x100], true)]
    #[case(64, &[0xffff_ff00, 0x100], false)]
    #[case(64, &[u64::MAX, 0x100], true)]
    #[case(32, &[0, 9, 8], false)]
    #[case(64, &[9, 8], false)]
    #[case(64, &[0, 1, 1 << 30], false)]
    #[case::first_update_covers_a_second(64, &[0, 1 << 37], true)]
    #[case(64, &[0, 1 << 38], false)]
    fn counters_rise_modulo_their_width(
        #[case] bits: u32,
        #[case] values: &[u64],
        #[case] lawful: bool,
    ) {
        assert_eq!(
            counting(bits, values).expect_lawful_counters().is_ok(),
            lawful
        );
    }

    #[test]
    fn narrow_values_add_up_across_wraps_and_cleared_ones_as_pieces() {
        let id = Id::traffic(Quantity::RxBytes, 0);
        let mut stream = counting(32, &[0, 3 << 30, 2 << 30, 1 << 30]);
        assert_eq!(stream.moved(id, 0, 3), Some(9 << 30));
        stream.config.clear = true;
        assert_eq!(stream.moved(id, 1, 3), Some(3 << 30));
    }

    #[test]
    fn labelled_values_are_put_in_the_order_of_the_ids() {
        let sample = Sample {
            labels: vec![2, 1],
            values: vec![20, 10],
            ..Sample::default()
        };
        assert_eq!(in_applied_order(&sample, &[Id(1), Id(2)]), Ok(vec![10, 20]));
        assert!(in_applied_order(&sample, &[Id(1), Id(3)]).is_err());
    }
}
