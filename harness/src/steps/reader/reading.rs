//! What a domain reads, as named values, and how each kind of value may change over time.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::refresh::STALENESS;
use crate::{Outcome, Stop, expect_that};

#[derive(Clone, Debug, PartialEq)]
enum Value {
    Constant(String),
    Premise(String),
    Counter {
        value: u64,
        bits: u32,
        per_second: f64,
    },
    Gauge {
        value: f64,
        range: RangeInclusive<f64>,
    },
}

/// The values of one read. Leave out a value whose capability or mode makes it meaningless.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading(BTreeMap<String, Value>);

impl Reading {
    /// A value that never changes.
    pub fn constant(&mut self, name: impl Display, value: impl Display) -> &mut Self {
        self.with(name, Value::Constant(value.to_string()))
    }

    /// A state that others may change, such as the link's. A change voids the measurement.
    pub fn premise(&mut self, name: impl Display, value: impl Display) -> &mut Self {
        self.with(name, Value::Premise(value.to_string()))
    }

    /// A count that wraps at 2^`bits`, and rises by at most `per_second`.
    pub fn counter(
        &mut self,
        name: impl Display,
        value: u64,
        bits: u32,
        per_second: f64,
    ) -> &mut Self {
        self.with(
            name,
            Value::Counter {
                value,
                bits,
                per_second,
            },
        )
    }

    /// A value that may go up and down within `range`.
    pub fn gauge(
        &mut self,
        name: impl Display,
        value: f64,
        range: RangeInclusive<f64>,
    ) -> &mut Self {
        self.with(name, Value::Gauge { value, range })
    }

    fn with(&mut self, name: impl Display, value: Value) -> &mut Self {
        self.0.insert(name.to_string(), value);
        self
    }

    /// Expects each gauge within its range, and each counter within its width.
    pub fn expect_plausible(&self) -> Outcome {
        self.0.iter().try_for_each(|(name, value)| match value {
            Value::Gauge { value, range } => expect_that(range.contains(value), || {
                Stop::broken(format!("{name} is out of range"))
                    .values(format!("{} to {}", range.start(), range.end()), value)
            }),
            Value::Counter { value, bits, .. } => {
                expect_that(advance(0, *value, *bits) == *value, || {
                    Stop::broken(format!("{name} is wider than its counter"))
                        .values(format!("{bits} bits"), value)
                })
            }
            Value::Constant(_) | Value::Premise(_) => Ok(()),
        })
    }

    /// Expects each counter to be one that its greatest rate can have reached, even if it never moves.
    /// That is for counters which start from 0. A marker for "no data" tends to lie near 2^63 or 2^64.
    pub fn expect_reachable(&self) -> Outcome {
        const LONGEST_LIFE_SECONDS: f64 = 3e8;
        // Four years of the bytes of a 400G port at its full rate.
        const MOST: f64 = (3_u64 << 61) as f64;
        self.0.iter().try_for_each(|(name, value)| match value {
            &Value::Counter {
                value, per_second, ..
            } => {
                let most = MOST.min(per_second * LONGEST_LIFE_SECONDS);
                expect_that(value as f64 <= most, || {
                    Stop::broken(format!("{name} is more than a card can have counted"))
                        .values(format!("at most {most:e}"), value)
                })
            }
            _ => Ok(()),
        })
    }

    /// Takes in the values of another read.
    pub(super) fn add(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Whether any value whose name begins with `family` is another in the `later` reading.
    pub(super) fn has_moved(&self, later: &Self, family: &str) -> bool {
        let mut own = self.0.iter().filter(|(name, _)| name.starts_with(family));
        own.any(|(name, value)| later.0.get(name) != Some(value))
    }

    pub(super) fn has(&self, family: &str) -> bool {
        self.0.keys().any(|name| name.starts_with(family))
    }

    fn premises(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().filter_map(|(name, value)| match value {
            Value::Premise(state) => Some((name, state)),
            _ => None,
        })
    }
}

/// How far a counter of this width has risen, allowing for one wrap.
pub fn advance(from: u64, to: u64, bits: u32) -> u64 {
    to.wrapping_sub(from) & u64::MAX.checked_shr(64 - bits.min(64)).unwrap_or(0)
}

/// A reading, with the moments between which it was taken.
#[derive(Clone, Debug)]
pub(super) struct Timed {
    pub began: Instant,
    pub ended: Instant,
    pub reading: Reading,
}

impl Timed {
    pub fn latency(&self) -> Duration {
        self.ended - self.began
    }
}

/// Readings of one context, oldest first.
#[derive(Clone, Copy)]
pub(super) struct History<'a>(pub &'a [Timed]);

impl<'a> History<'a> {
    /// On a `shared` card, another program may clear a counter once without the device being wrong.
    pub fn expect_evolution(self, shared: bool) -> Outcome {
        let Some(first) = self.0.first() else {
            return Ok(());
        };
        self.0
            .iter()
            .try_for_each(|timed| same_premises(&first.reading, &timed.reading))?;
        for (number, timed) in self.0.iter().enumerate() {
            let checked = timed
                .reading
                .expect_plausible()
                .and_then(|()| same_constants(&first.reading, &timed.reading));
            checked.map_err(|stop| stop.during(format!("read {}", number + 1)))?;
        }
        self.counters()
            .try_for_each(|name| self.expect_rising(name, shared))
    }

    pub fn counters(self) -> impl Iterator<Item = &'a str> {
        let values = self
            .0
            .first()
            .into_iter()
            .flat_map(|first| &first.reading.0);
        let counters = values.filter(|(_, value)| matches!(value, Value::Counter { .. }));
        counters.map(|(name, _)| name.as_str())
    }

    /// Added up read by read, so a counter may wrap many times.
    pub fn moved(self, name: &str) -> u64 {
        self.steps(name)
            .fold(0, |sum, step| sum.saturating_add(step.rise))
    }

    fn steps(self, name: &str) -> impl Iterator<Item = Step> {
        self.0.windows(2).filter_map(move |pair| {
            let (old, new) = (pair[0].reading.0.get(name)?, pair[1].reading.0.get(name)?);
            let (
                &Value::Counter { value: from, .. },
                &Value::Counter {
                    value: to,
                    bits,
                    per_second,
                },
            ) = (old, new)
            else {
                return None;
            };
            let window = pair[1].ended.duration_since(pair[0].began) + STALENESS;
            Some(Step {
                from,
                to,
                rise: advance(from, to, bits),
                most: (per_second * window.as_secs_f64()).ceil(),
            })
        })
    }

    fn expect_rising(self, name: &str, shared: bool) -> Outcome {
        let steps: Vec<Step> = self.steps(name).collect();
        let mut wrong = steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.rise as f64 > step.most);
        let Some((at, step)) = wrong.next() else {
            return expect_that(!steps.is_empty(), || {
                Stop::inconclusive(format!("{name} was read only once"))
            });
        };
        let fell = step.to < step.from;
        let stayed_low = steps[at..].iter().all(|later| later.to < step.from);
        if shared && fell && stayed_low && wrong.next().is_none() {
            let reason = format!(
                "{name} fell once, from {} to {}: another program may have cleared it",
                step.from, step.to
            );
            return Err(Stop::inconclusive(reason).next_step("rerun, or reserve the card"));
        }
        let happened = if fell {
            "went backwards"
        } else {
            "rose faster than it can"
        };
        Err(
            Stop::broken(format!("read {}: {name} {happened}", at + 2)).values(
                format!("a rise of at most {} from {}", step.most, step.from),
                step.to,
            ),
        )
    }
}

struct Step {
    from: u64,
    to: u64,
    rise: u64,
    most: f64,
}

fn same_premises(first: &Reading, later: &Reading) -> Outcome {
    match first
        .premises()
        .zip(later.premises())
        .find(|(old, new)| old != new)
    {
        Some(((name, old), (_, new))) => Err(Stop::inconclusive(format!(
            "{name} changed from {old} to {new} during the measurement"
        ))
        .next_step("rerun when nobody else is changing the card")),
        None => Ok(()),
    }
}

fn same_constants(first: &Reading, later: &Reading) -> Outcome {
    let lone = |one: &Reading, other: &Reading| {
        one.0
            .keys()
            .find(|name| !other.0.contains_key(*name))
            .cloned()
    };
    let changed = lone(first, later).or_else(|| lone(later, first));
    expect_that(changed.is_none(), || {
        Stop::broken(format!(
            "{} is in only some of the readings",
            changed.unwrap_or_default()
        ))
    })?;
    first
        .0
        .iter()
        .zip(later.0.values())
        .try_for_each(|((name, old), new)| match (old, new) {
            (Value::Constant(old), Value::Constant(new)) => expect_that(old == new, || {
                Stop::broken(format!("{name} changed")).values(old, new)
            }),
            _ => Ok(()),
        })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn readings<T>(values: &[T], fill: impl Fn(&mut Reading, &T)) -> Vec<Timed> {
        let now = Instant::now();
        let timed = |value| {
            let mut reading = Reading::default();
            fill(&mut reading, value);
            Timed {
                began: now,
                ended: now,
                reading,
            }
        };
        values.iter().map(timed).collect()
    }

    fn counts(values: &[u64], bits: u32) -> Vec<Timed> {
        readings(values, |reading, value| {
            reading.counter("errors", *value, bits, 50.0);
        })
    }

    fn verdict(readings: &[Timed], shared: bool) -> &'static str {
        match History(readings).expect_evolution(shared) {
            Ok(()) => "holds",
            Err(stop) if stop.blames_product() => "broken",
            Err(_) => "inconclusive",
        }
    }

    #[rstest]
    #[case::steady(&[5, 5, 105], 32, false, "holds")]
    #[case::wraps(&[0xffff_fff0, 4], 32, false, "holds")]
    #[case::wraps_at_64_bits(&[u64::MAX, 4], 64, false, "holds")]
    #[case::wraps_too_early(&[0xffff_fff0, 4], 64, false, "broken")]
    #[case::too_fast(&[5, 106], 32, true, "broken")]
    #[case::too_wide(&[1 << 32, 1 << 32], 32, false, "broken")]
    #[case::falls(&[90, 0, 1], 32, false, "broken")]
    #[case::cleared_by_a_stranger(&[90, 0, 1], 32, true, "inconclusive")]
    #[case::dips(&[90, 0, 91], 32, true, "broken")]
    #[case::falls_twice(&[90, 9, 0], 32, true, "broken")]
    fn a_counter_rises_modulo_its_width(
        #[case] values: &[u64],
        #[case] bits: u32,
        #[case] shared: bool,
        #[case] expected: &str,
    ) {
        assert_eq!(verdict(&counts(values, bits), shared), expected);
    }

    #[test]
    fn movement_adds_up_over_many_wraps() {
        assert_eq!(
            History(&counts(&[0, 200, 144, 88, 32], 8)).moved("errors"),
            800
        );
    }

    #[rstest]
    #[case(100.0, "holds")]
    #[case(100.5, "broken")]
    #[case(f64::NAN, "broken")]
    fn a_gauge_stays_in_range(#[case] value: f64, #[case] expected: &str) {
        let gauges = readings(&[7.0, value], |reading, value| {
            reading.gauge("percent", *value, 0.0..=100.0);
        });
        assert_eq!(verdict(&gauges, false), expected);
    }

    #[rstest]
    #[case(("up", 4), "holds")]
    #[case(("up", 2), "broken")]
    #[case(("down", 0), "inconclusive")]
    fn a_changed_premise_excuses_a_changed_constant(
        #[case] later: (&str, u8),
        #[case] expected: &str,
    ) {
        let links = readings(&[("up", 4), later], |reading, (link, lanes)| {
            reading.premise("link", link).constant("lanes", lanes);
        });
        assert_eq!(verdict(&links, false), expected);
    }

    #[test]
    fn a_value_may_not_come_and_go() {
        let names = readings(&["one", "other"], |reading, name| {
            reading.constant(name, 1);
        });
        assert_eq!(verdict(&names, false), "broken");
    }
}
