//! Raises the rate step by step, until records are lost or the library takes them no faster.

use std::thread::sleep;
use std::time::{Duration, Instant};

use super::{Figure, Rate, step_length};
use crate::steps::ledger::Stamp;
use crate::{Dut, Outcome, Plot, PlotKind, Series, Stop, wait_until};

const FIRST_RATE: f64 = 1000.0;
const GROWTH: f64 = 4.0;
/// A step that reaches less of its rate than this ran as fast as it could.
const ON_PACE: f64 = 0.9;
/// One slow step may be a stall of the machine. This many in a row give a median.
const FLAT_OUT_STEPS: usize = 3;
const HALVINGS: usize = 3;
const MOST_STEPS: usize = 24;

/// Records on their way into the library.
pub(super) trait Feed {
    /// Plural, as in "flows".
    const NOUN: &str;
    const BATCH: u64;
    /// The most that one step may send.
    const MOST: u64 = u64::MAX;

    /// Computes a batch. This is the harness's work, and counts against its ceiling.
    fn make(&mut self, stamps: impl Iterator<Item = Stamp>);
    fn send(&mut self) -> Outcome;
    fn flush(&mut self) -> Outcome;
}

/// Where they must come out.
pub(super) trait Destination {
    fn begin_step(&mut self) -> Outcome;
    /// Counts them as sent, and gives the first one's stamp.
    fn issue(&mut self, count: u64) -> Stamp;
    /// Waits for this step's records.
    fn end_step(&mut self) -> Outcome<Arrived>;
    /// Stops the case unless the receiver is healthy.
    fn require_healthy(&mut self) -> Outcome;
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Arrived {
    pub intact: u64,
    pub lost_by_us: bool,
    /// The processor time that receiving and checking took.
    pub effort: Duration,
}

#[derive(Clone, Copy, Debug, Default)]
struct Step {
    asked: f64,
    rate: f64,
    /// Of the records sent, from 0 to 1.
    delivered: f64,
    was_refused: bool,
    lost_by_us: bool,
    ceiling: f64,
}

impl Step {
    fn holds(&self) -> bool {
        self.delivered == 1.0 && !self.was_refused
    }
}

/// Measures the highest loss-free rate, and plots the steps.
pub(super) fn measure<F: Feed>(
    dut: &Dut,
    receiver: &str,
    feed: &mut F,
    destination: &mut impl Destination,
) -> Outcome {
    let steps = climb(|asked| step(dut, asked, feed, destination))?;
    destination.require_healthy()?;
    let mut points = Vec::from_iter(steps.iter().map(|it| (it.rate, it.rate * it.delivered)));
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    dut.plot(Plot {
        title: format!("Delivery to {receiver}"),
        kind: PlotKind::Line,
        x_label: format!("{} sent per second", F::NOUN),
        y_label: format!("{} intact per second", F::NOUN),
        series: vec![Series {
            name: "delivered".into(),
            points,
        }],
    });
    match highest(&steps) {
        Some(rate) => rate.record(dut, "loss-free rate", F::NOUN),
        None => Err(Stop::inconclusive(format!(
            "{} were lost even at {FIRST_RATE} a second",
            F::NOUN
        ))
        .next_step("see this suite's delivery cases")),
    }
}

fn step<F: Feed>(
    dut: &Dut,
    asked: f64,
    feed: &mut F,
    destination: &mut impl Destination,
) -> Outcome<Step> {
    let length = step_length(dut);
    dut.extend_deadline(2 * length);
    destination.begin_step()?;
    let (began, mut sent, mut making) = (Instant::now(), 0, Duration::ZERO);
    let mut calls = Ok(());
    while calls.is_ok() && sent < F::MOST && (sent == 0 || began.elapsed() < length) {
        let started = Instant::now();
        let Stamp { marker, sequence } = destination.issue(F::BATCH);
        feed.make((sequence..sequence + F::BATCH).map(|sequence| Stamp { marker, sequence }));
        making += started.elapsed();
        calls = feed.send();
        sent += F::BATCH;
        sleep(Duration::from_secs_f64(sent as f64 / asked).saturating_sub(began.elapsed()));
    }
    let calls = calls.and(feed.flush());
    let rate = sent as f64 / began.elapsed().as_secs_f64();
    let was_refused = match calls {
        // No source says how a library under pressure pushes back, so an error only ends the climb.
        Err(stop) if stop.blames_product() && asked > FIRST_RATE => {
            dut.note(format!(
                "at {asked:.0} a second: {}",
                stop.finding().message
            ));
            true
        }
        calls => calls.map(|()| false)?,
    };
    let arrived = destination.end_step()?;
    Ok(Step {
        asked,
        rate,
        delivered: arrived.intact as f64 / sent as f64,
        was_refused,
        lost_by_us: arrived.lost_by_us,
        ceiling: sent as f64 / (making + arrived.effort).as_secs_f64(),
    })
}

fn climb(mut step: impl FnMut(f64) -> Outcome<Step>) -> Outcome<Vec<Step>> {
    let (mut steps, mut asked) = (Vec::<Step>::new(), FIRST_RATE);
    let (mut held, mut lost) = (None, None);
    let (mut flat_out, mut halvings) = (0, 0);
    while flat_out < FLAT_OUT_STEPS && halvings <= HALVINGS && steps.len() < MOST_STEPS {
        let taken = step(asked)?;
        steps.push(taken);
        *(if taken.holds() { &mut held } else { &mut lost }) = Some(taken.rate.min(asked));
        asked = match (held, lost) {
            (None, _) => break,
            (Some(held), Some(lost)) => {
                halvings += 1;
                (held * lost).sqrt()
            }
            (Some(_), None) => {
                let is_flat_out = taken.rate < ON_PACE * asked;
                flat_out = if is_flat_out { flat_out + 1 } else { 0 };
                asked * GROWTH
            }
        };
    }
    Ok(steps)
}

fn highest(steps: &[Step]) -> Option<Rate> {
    let last = &steps[steps.len().saturating_sub(FLAT_OUT_STEPS)..];
    let best = steps.iter().rfind(|step| step.holds())?;
    let limit = steps.iter().rfind(|step| !step.holds());
    Some(Rate {
        figure: match limit {
            None => Figure::median_of(last.iter().map(|step| step.rate)),
            Some(limit) => Figure {
                value: best.rate,
                noise: (limit.rate.min(limit.asked) - best.rate).abs(),
            },
        },
        ceiling: Figure::median_of(last.iter().map(|step| step.ceiling)),
        lost_by_us: limit.is_some_and(|step| step.lost_by_us),
    })
}

/// Waits until `count` reaches `all`, for as long as it rises within each `patience`.
pub(super) fn await_count(
    dut: &Dut,
    all: u64,
    patience: Duration,
    mut count: impl FnMut() -> Outcome<u64>,
) -> Outcome {
    let mut known = count()?;
    while known < all {
        let began = Instant::now();
        dut.extend_deadline(patience);
        // Looking again only so often keeps a long drain from filling the event file.
        let enough = |now: &u64| *now >= all || (*now > known && began.elapsed() >= patience / 4);
        match wait_until(patience, || Ok(Some(count()?).filter(enough)))? {
            Some(now) => known = now,
            None => break,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A library that goes up to `fastest`, and loses records above `lossy`.
    fn model(fastest: f64, lossy: f64) -> impl FnMut(f64) -> Outcome<Step> {
        move |asked| {
            let rate = asked.min(fastest);
            Ok(Step {
                asked,
                rate,
                delivered: (lossy / rate).min(1.0),
                ..Step::default()
            })
        }
    }

    fn found(step: impl FnMut(f64) -> Outcome<Step>) -> Option<Rate> {
        highest(&climb(step).unwrap())
    }

    #[test]
    fn a_library_that_loses_nothing_shows_its_top_speed() {
        let figure = found(model(70_000.0, f64::MAX)).unwrap().figure;
        assert_eq!((figure.value, figure.noise), (70_000.0, 0.0));
    }

    #[test]
    fn the_rate_at_which_loss_begins_lies_within_the_noise_above_the_figure() {
        for lossy in [1100.0, 30_000.0, 64_001.0, 900_000.0] {
            let Figure { value, noise } = found(model(1e6, lossy)).unwrap().figure;
            assert!(value <= lossy && lossy <= value + noise, "{lossy}");
            assert!(noise < 0.2 * value, "{lossy}");
        }
    }

    #[test]
    fn one_stall_does_not_end_the_climb() {
        let mut library = model(500_000.0, f64::MAX);
        let stalling = |asked| library(if asked == 4000.0 { 100.0 } else { asked });
        assert_eq!(found(stalling).unwrap().figure.value, 500_000.0);
    }

    #[test]
    fn loss_at_the_first_step_gives_no_figure() {
        assert_eq!(found(model(1e6, 999.0)), None);
    }

    #[test]
    fn only_our_loss_at_the_lowest_lossy_step_is_held_against_us() {
        for (ours_above, is_ours) in [(20_000.0, true), (50_000.0, false)] {
            let mut library = model(1e6, 20_000.0);
            let rate = found(|asked| {
                let lost_by_us = asked > ours_above;
                library(asked).map(|step| Step { lost_by_us, ..step })
            });
            assert_eq!(rate.unwrap().lost_by_us, is_ours);
        }
    }
}
