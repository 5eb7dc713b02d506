//! What must hold of the timestamps in a stream.

use std::time::{Duration, Instant, SystemTime};

use doca_hil_ffi::reader::diag::Stamp;

use super::stream::{OUT_OF_ORDER, Stream, Taken};
use super::{Clock, Mode};
use crate::{Outcome, Stop, expect_that};

const SECOND: u32 = 1_000_000_000;
/// How far the usual spacing may lie from the period.
pub(super) const SPACING_TOLERANCE: f64 = 0.05;
/// How far the card's clock may run from the host's, which NTP or PTP may be slewing.
const RATE_TOLERANCE: f64 = 0.02;
const STAMP_LAG: Duration = Duration::from_millis(2);
/// Leap seconds and time zones lie within this; a clock that was never set does not.
const SAME_EPOCH: Duration = Duration::from_secs(24 * 3600);

impl Taken {
    fn earliest(&self) -> Stamp {
        self.sample
            .stamps
            .iter()
            .copied()
            .min()
            .unwrap_or(Stamp { high: 0, low: 0 })
    }

    fn latest(&self) -> Stamp {
        self.sample
            .stamps
            .iter()
            .copied()
            .max()
            .unwrap_or(self.earliest())
    }
}

impl Stream {
    fn time(&self, stamp: Stamp) -> Duration {
        Duration::from_nanos(stamp.nanoseconds(self.config.clock))
    }

    pub(super) fn time_of(&self, taken: &Taken) -> Duration {
        self.time(taken.earliest())
    }

    /// Zero if the later sample has the earlier stamp.
    pub(super) fn between(&self, old: &Taken, new: &Taken) -> Duration {
        self.time_of(new).saturating_sub(self.time_of(old))
    }

    /// Whether the stream goes on past a carry into the high word of its stamps.
    pub fn has_carried(&self) -> bool {
        let high = |taken: &Taken| taken.earliest().high;
        self.taken.first().map(high) != self.taken.last().map(high)
    }

    /// Expects well-formed stamps that rise, and never faster than the host's clock.
    pub fn expect_rising_stamps(&self) -> Outcome {
        for (number, taken) in (1..).zip(&self.taken) {
            let overflowing = taken
                .sample
                .stamps
                .iter()
                .find(|stamp| self.config.clock == Clock::RealTime && stamp.low >= SECOND);
            expect_that(overflowing.is_none(), || {
                Stop::broken(format!(
                    "sample {number}: a real-time stamp has over a second in its low word"
                ))
                .values(
                    format!("less than {SECOND}"),
                    overflowing.map_or(0, |stamp| stamp.low),
                )
            })?;
            let (span, most) = (
                self.time(taken.latest()) - self.time_of(taken),
                self.time_to_take(taken),
            );
            expect_that(span <= most, || {
                Stop::broken(format!(
                    "sample {number}: its values are stamped too far apart"
                ))
                .values(format!("at most {most:?}"), format!("{span:?}"))
            })?;
        }
        self.pairs().try_for_each(|(number, old, new)| {
            let (from, to) = (self.time_of(old), self.time_of(new));
            expect_that(to > from, || {
                Stop::broken(format!(
                    "sample {number} is stamped no later than the one before"
                ))
                .titled(OUT_OF_ORDER)
                .values(format!("after {from:?}"), format!("{to:?}"))
            })?;
            let (passed, most) = (
                self.between(&self.taken[0], new),
                loosely_above(new.query.end - self.began),
            );
            expect_that(passed <= most, || {
                Stop::broken(format!(
                    "sample {number} is stamped ahead of the time that has passed"
                ))
                .values(format!("at most {most:?}"), format!("{passed:?}"))
            })
        })
    }

    fn time_to_take(&self, taken: &Taken) -> Duration {
        let on_demand = self.config.mode == Mode::OnDemand;
        loosely_above(if on_demand {
            taken.query.end - taken.query.start
        } else {
            10 * self.period
        })
    }

    /// Expects that no sample of this stream is as old as the last of an `earlier` one.
    pub fn expect_newer_than(&self, earlier: &Self) -> Outcome {
        let (old, new) = (
            earlier.taken.last().map(|it| earlier.time_of(it)),
            self.taken.first().map(|it| self.time_of(it)),
        );
        expect_that(new > old, || {
            Stop::broken("the samples are not newer than those read before").values(
                format!("after {:?}", old.unwrap_or_default()),
                format!("{:?}", new.unwrap_or_default()),
            )
        })
    }

    /// Expects the median distance between stamps to be the period that was read back.
    pub fn expect_spacing(&self) -> Outcome<Duration> {
        let unbroken = self.pairs().filter(|(_, _, new)| !new.after_skip);
        let mut distances: Vec<Duration> = unbroken
            .map(|(_, old, new)| self.between(old, new))
            .collect();
        distances.sort_unstable();
        let median = *distances
            .get(distances.len() / 2)
            .ok_or_else(|| Stop::inconclusive("no two samples were consecutive"))?;
        expect_that(
            median.abs_diff(self.period) <= self.period.mul_f64(SPACING_TOLERANCE),
            || {
                Stop::broken("samples are not a period apart").values(
                    format!("{:?}, as read back", self.period),
                    format!("{median:?}"),
                )
            },
        )?;
        Ok(median)
    }

    /// Expects each stamp of on-demand mode to advance as the host's clock did between the queries.
    pub fn expect_stamped_at_each_query(&self) -> Outcome {
        let Some(first) = self.taken.first() else {
            return Ok(());
        };
        (1..)
            .zip(&self.taken)
            .skip(1)
            .try_for_each(|(number, taken)| {
                let least =
                    loosely_below(taken.query.start.saturating_duration_since(first.query.end));
                let (passed, most) = (
                    self.between(first, taken),
                    loosely_above(taken.query.end - first.query.start),
                );
                expect_that((least..=most).contains(&passed), || {
                    Stop::broken(format!(
                        "sample {number} is not stamped with the time of its query"
                    ))
                    .values(
                        format!("{least:?} to {most:?} after the first"),
                        format!("{passed:?}"),
                    )
                })
            })
    }

    /// The first stamp, as the clock would have shown it at `moment`, to within how late it was read.
    fn clock_at(&self, clock: Clock, moment: Instant) -> Option<Duration> {
        let first = self.taken.first()?;
        Some(
            Duration::from_nanos(first.earliest().nanoseconds(clock))
                + moment.saturating_duration_since(first.query.end),
        )
    }

    /// Whether the stamps, read as seconds and nanoseconds, give today's date.
    pub fn tells_the_date(&self) -> bool {
        let today = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        self.clock_at(Clock::RealTime, Instant::now())
            .is_some_and(|time| time.abs_diff(today) < SAME_EPOCH)
    }

    /// Expects that an `earlier` stream with the same clock source was stamped by the same clock.
    pub fn expect_same_clock_as(&self, earlier: &Self) -> Outcome {
        let now = Instant::now();
        let [one, other] = [earlier, self].map(|stream| {
            stream
                .clock_at(stream.config.clock, now)
                .unwrap_or_default()
        });
        let allowed = loosely_above(now - earlier.began);
        expect_that(one.abs_diff(other) <= allowed, || {
            Stop::broken(format!(
                "the {} tells another time than in {}",
                self.config.clock, earlier.config
            ))
            .values(
                format!("{one:?}, to within {allowed:?}"),
                format!("{other:?}"),
            )
        })
    }
}

fn loosely_above(time: Duration) -> Duration {
    time.mul_f64(1.0 + RATE_TOLERANCE) + STAMP_LAG
}

fn loosely_below(time: Duration) -> Duration {
    time.mul_f64(1.0 - RATE_TOLERANCE).saturating_sub(STAMP_LAG)
}

#[cfg(test)]
mod tests {
    use doca_hil_ffi::reader::diag::{Batch, Sample};
    use rstest::rstest;

    use super::super::stream::tests::{PERIOD, stream};
    use super::*;

    fn stamped(stamps: &[(u32, u32)]) -> Stream {
        let sample = |&(high, low)| Sample {
            stamps: vec![Stamp { high, low }],
            ..Sample::default()
        };
        stream(
            64,
            10 * PERIOD,
            vec![Batch {
                samples: stamps.iter().map(sample).collect(),
                skipped: false,
            }],
        )
    }

    #[rstest]
    #[case::carries(&[(7, 999_900_042), (8, 42)], None)]
    #[case::overflows(&[(7, 999_900_042), (7, 1_000_000_042)], Some("low word"))]
    #[case::forgets_to_carry(&[(7, 999_900_042), (7, 42)], Some("no later"))]
    #[case::stands_still(&[(7, 1), (7, 1)], Some("no later"))]
    #[case::leaps(&[(7, 1), (8, 1)], Some("ahead"))]
    fn real_time_stamps_rise_through_a_second_boundary(
        #[case] stamps: &[(u32, u32)],
        #[case] complaint: Option<&str>,
    ) {
        match (stamped(stamps).expect_rising_stamps(), complaint) {
            (Err(stop), Some(complaint)) => {
                assert!(stop.finding().message.contains(complaint), "{stop:?}")
            }
            (outcome, complaint) => assert_eq!((outcome, complaint), (Ok(()), None)),
        }
    }

    #[rstest]
    #[case::one_hiccup([0, 100, 200, 900], true)]
    #[case::twice_the_period([0, 200, 400, 600], false)]
    #[case::a_tenth_short([0, 90, 180, 270], false)]
    fn the_usual_spacing_is_the_period(#[case] microseconds: [u32; 4], #[case] holds: bool) {
        assert_eq!(
            stamped(&microseconds.map(|time| (1, time * 1000)))
                .expect_spacing()
                .is_ok(),
            holds
        );
    }

    #[test]
    fn two_streams_of_one_clock_agree() {
        let earlier = stamped(&[(1000, 0)]);
        assert!(
            stamped(&[(1000, 500)])
                .expect_same_clock_as(&earlier)
                .is_ok()
        );
        assert!(
            stamped(&[(1_700_000_000, 0)])
                .expect_same_clock_as(&earlier)
                .is_err()
        );
        assert!(!earlier.tells_the_date());
    }
}
