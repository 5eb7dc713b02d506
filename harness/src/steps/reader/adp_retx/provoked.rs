//! The bins against retransmissions that the lab provokes. Neither their number nor their timeouts can be chosen.

use std::ops::RangeInclusive;

use super::{Histogram, Recording, Shape};
use crate::steps::load::{Rise, Stimulus};
use crate::steps::reader::{Refresh, advance, allowing_for_refresh};
use crate::{Outcome, Stop, expect_that};

/// The kernel's `roce_adp_retrans`, and its bits.
const WITNESS: (&str, u32) = ("retransmissions", 32);
/// By how much the usual timeout may differ between two runs of a stimulus.
const SPREAD: f64 = 4.0;
/// Of fewer, the usual timeout is chance.
const ENOUGH: u64 = 5;

type Bins = Vec<u64>;

/// What one run of the stimulus did.
#[non_exhaustive]
pub struct Gain {
    pub bins: Vec<u64>,
    /// How many retransmissions the kernel counted meanwhile, if it can tell.
    pub witnessed: Option<RangeInclusive<u64>>,
}

impl Gain {
    pub fn total(&self) -> u64 {
        self.bins.iter().copied().fold(0, u64::saturating_add)
    }

    /// The bin by which this share of the retransmissions has been counted.
    fn bin_at(&self, share: f64) -> usize {
        let (wanted, mut sum) = (share * self.total() as f64, 0.0);
        let has_enough = |count: &u64| {
            sum += *count as f64;
            sum >= wanted
        };
        self.bins.iter().position(has_enough).unwrap_or(0)
    }
}

/// In nanoseconds: nine in ten timeouts were at least the first, and half were below the second.
fn timeouts(shape: &Shape, gain: &Gain) -> (f64, f64) {
    let above_the_median = gain.bin_at(0.5) + 1;
    let is_open = above_the_median >= gain.bins.len();
    let most = if is_open {
        f64::INFINITY
    } else {
        shape.lower_edge(above_the_median)
    };
    (shape.lower_edge(gain.bin_at(0.1)), most)
}

fn wrong_gain(shape: &Shape, timeouts: &str, gain: &Gain, expected: &str) -> Stop {
    let settings = shape.settings();
    let what = format!("what the bins gain from timeouts of {timeouts} ns under {settings:?}");
    Stop::broken(format!("{what} is wrong")).values(expected, format!("{:?}", gain.bins))
}

impl Recording<'_> {
    /// Provokes retransmissions if the lab can, so that the bins hold something.
    pub fn fill_if_possible(&self) -> Outcome {
        match Stimulus::Retransmissions.is_offered(self.dut) {
            true => Stimulus::Retransmissions.provoke(self.dut),
            false => Ok(()),
        }
    }

    /// The case needs `load::RETRANSMISSIONS`.
    pub fn gain(&self, refresh: Refresh) -> Outcome<Gain> {
        let (before, after, witnessed) = self.across(1, refresh)?;
        let pairs = before.into_iter().zip(after.concat());
        let bins = pairs.map(|(old, new)| advance(old, new, 64)).collect();
        Ok(Gain { bins, witnessed })
    }

    /// The bins before so many runs of the stimulus, and after each.
    fn across(
        &self,
        runs: usize,
        refresh: Refresh,
    ) -> Outcome<(Bins, Vec<Bins>, Option<RangeInclusive<u64>>)> {
        let (stimulus, mut after) = (Stimulus::Retransmissions, Vec::new());
        let read = || refresh.wait().and_then(|()| self.expect_bins());
        let rise = Rise::across(self.dut, WITNESS, read, || {
            for _ in 1..runs {
                stimulus.provoke(self.dut)?;
                after.push(self.expect_bins()?);
            }
            stimulus.provoke(self.dut)
        })?;
        after.push(rise.after);
        match rise.witnessed {
            Ok(count) if *count.start() == 0 => {
                Err(stimulus.failed("the kernel's roce_adp_retrans counted no retransmission"))
            }
            witnessed => Ok((rise.before, after, witnessed.ok())),
        }
    }
}

impl Histogram<'_> {
    /// Expects each shape to count, and all to agree on how long the timeouts were.
    ///
    /// The case needs `load::RETRANSMISSIONS`.
    pub fn expect_shapes_to_agree(&self, shapes: &[Shape]) -> Outcome {
        allowing_for_refresh(self.dut, |refresh| {
            let mut gains = Vec::new();
            for shape in shapes {
                let gain = self.record(*shape)?.gain(refresh)?;
                let can_tell = gain.total() > 0 || gain.witnessed.is_some();
                self.dut.only_if(
                    can_tell,
                    "no bin moved, and no other tool counts retransmissions",
                )?;
                expect_that(gain.total() > 0, || {
                    wrong_gain(shape, "0–∞", &gain, "> 0").next_step(
                        "the kernel counted retransmissions, and no bin did; file the evidence bundle",
                    )
                })?;
                self.dut.counters_moved();
                gains.push((shape, gain));
            }
            gains.retain(|(_, gain)| gain.total() >= ENOUGH);
            self.dut.only_if(
                gains.len() > 1,
                "the stimulus causes too few retransmissions to compare two shapes",
            )?;
            let medians = gains.iter().map(|(shape, gain)| timeouts(shape, gain).1);
            let median = medians.fold(f64::INFINITY, f64::min);
            gains.iter().try_for_each(|(shape, gain)| {
                let least = timeouts(shape, gain).0;
                expect_that(least <= SPREAD * median, || {
                    wrong_gain(shape, &format!("0–{median}"), gain, "").next_step(format!(
                        "by these bins most timeouts were over {least} ns, and by another shape's half were under {median}"
                    ))
                })
            })
        })
    }

    /// Expects the pieces that clear-on-read gives to add up. The case needs `load::RETRANSMISSIONS`.
    pub fn expect_cleared_pieces_to_add_up(&self) -> Outcome {
        let usual = self.limits.usual();
        let clearing = Shape {
            clear_on_read: true,
            ..usual
        };
        let wrong = |expected: String, sum: u64| {
            Stop::broken("the sum of the cleared pieces is wrong").values(expected, sum)
        };
        let total = |bins: Vec<u64>| bins.into_iter().fold(0, u64::saturating_add);
        allowing_for_refresh(self.dut, |refresh| {
            // No source says that the kernel counts just what the bins do, so that is tried first.
            let plain = self.record(usual)?.gain(refresh)?;
            self.dut
                .only_if(plain.total() > 0, "retransmissions moved no bin")?;
            self.dut.counters_moved();
            let agrees = plain
                .witnessed
                .as_ref()
                .is_some_and(|it| it.contains(&plain.total()));
            let far_more = |count: &RangeInclusive<u64>| {
                count.end().saturating_add(ENOUGH) < plain.total() / 4
            };
            if plain.witnessed.as_ref().is_some_and(far_more) {
                self.dut.observe_loss(
                    "the bins count at most four times what the kernel does",
                    "no",
                );
            }
            let recording = self.record(clearing)?;
            let (_, pieces, witnessed) = recording.across(2, refresh)?;
            let last = total(pieces.last().cloned().unwrap_or_default());
            let sum = total(pieces.concat());
            if let Some(count) = witnessed.filter(|_| agrees) {
                let expected = format!("{}–{}", count.start(), count.end());
                return expect_that(count.contains(&sum), || wrong(expected, sum));
            }
            self.dut
                .note("the kernel's count is not the histogram's, so only the clearing is judged");
            let left = total(recording.expect_bins()?);
            expect_that(last > 0, || wrong("> 0".into(), last))?;
            expect_that(left < last, || wrong(format!("< {last}"), left))
        })
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::super::{DOUBLE, FIXED, Limits, UNITS};
    use super::*;

    #[rstest]
    #[case(FIXED, [0, 9, 1, 0], (10.0, 30.0))]
    #[case(FIXED, [1, 0, 9, 0], (0.0, 50.0))]
    #[case(DOUBLE, [0, 0, 9, 1], (30.0, 70.0))]
    #[case(DOUBLE, [0, 0, 0, 9], (70.0, f64::INFINITY))]
    fn the_bins_bound_the_timeouts(
        #[case] mode: u32,
        #[case] bins: [u64; 4],
        #[case] expected: (f64, f64),
    ) {
        let limits = Limits {
            bins: 4,
            units: vec![UNITS[3]],
        };
        let gain = Gain {
            bins: bins.into(),
            witnessed: None,
        };
        assert_eq!(
            timeouts(
                &Shape {
                    mode,
                    ..limits.usual()
                },
                &gain
            ),
            expected
        );
    }
}
