//! The checks that every route gets.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use doca_hil_receivers::prometheus::Value;

use super::book::SeriesEntry;
use super::delivery::{TIME_PER_EVENT, TYPED_EVENTS};
use super::point::Point;
use super::publisher::{Publisher, Series};
use super::surface::AWKWARD_TEXTS;
use super::{Delivery, Surface};
use crate::steps::exporter::events;
use crate::{Outcome, Stop, expect, legal, wait_until};

/// How many flushes a multi-event smoke is spread over.
const ROUNDS: u64 = 4;
/// A histogram takes at least this many observations.
const EVENTS_PER_HISTOGRAM: u64 = 15;

fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Delivery<'_> {
    /// Those of the surfaces that this release has. With none, the case is unsupported. Typed
    /// events play the two gauges.
    pub fn available(&self, surfaces: &[Surface]) -> Outcome<Vec<Surface>> {
        let doca = self.dut.doca()?;
        let (present, absent): (Vec<Surface>, Vec<_>) =
            surfaces.iter().partition(|it| match self.events {
                Some(_) => matches!(it, Surface::Gauge | Surface::UnsignedGauge),
                None => doca.has(it.function()),
            });
        for surface in absent.iter().filter(|it| !doca.has(it.function())) {
            self.dut.observe(surface, "not in this release");
        }
        match absent.first() {
            Some(surface) if present.is_empty() => Err(Stop::lacking(surface.function())),
            _ => Ok(present),
        }
    }

    /// Publishes that many series of each surface that this release has.
    pub fn publish_each(&mut self, surfaces: &[Surface], count: u64) -> Outcome {
        self.available(surfaces)?
            .into_iter()
            .try_for_each(|surface| self.publish(surface, count))
    }

    /// One call on each surface, which must arrive before the next is made.
    pub fn one_of_each(mut self) -> Outcome {
        for surface in self.available(&Surface::ALL)? {
            let mut series = self.series(surface)?;
            self.add(&mut series, 1)?;
            self.flush_histogram(&series)?;
            self.expect_arrival()
                .map_err(|stop| stop.during(format_args!("one {surface}")))?;
        }
        self.finish()
    }

    /// The run's number of events on each surface, while the receiver is being read.
    pub fn many_of_each(mut self) -> Outcome {
        let surfaces = self.available(&Surface::ALL)?;
        self.publish_while_read(|publisher, count| {
            surfaces
                .iter()
                .try_for_each(|&surface| match surface.is_histogram() {
                    true => publisher.publish(surface, count.div_ceil(EVENTS_PER_HISTOGRAM)),
                    false => publisher.publish(surface, count),
                })
        })?;
        self.finish()
    }

    /// The run's number of log records, while the receiver is being read.
    pub fn many_logs(mut self) -> Outcome {
        self.publish_while_read(Publisher::write_logs)?;
        self.finish()
    }

    /// Has `publish` make the run's events in a few flushes, while another thread reads.
    pub(super) fn publish_while_read(
        &mut self,
        mut publish: impl FnMut(&mut Publisher, u64) -> Outcome,
    ) -> Outcome {
        let (total, is_over) = (events(self.dut), &AtomicBool::new(false));
        self.dut
            .extend_deadline(TIME_PER_EVENT.mul_f64(total as f64));
        let (publisher, mut read) = (&mut self.publisher, self.sink.reader());
        let (sender, looks) = mpsc::channel();
        thread::scope(|scope| {
            let reader = scope.spawn(move || {
                wait_until(Duration::MAX, || {
                    let is_unheard = sender.send(read()?).is_err();
                    Ok((is_unheard || is_over.load(Ordering::Relaxed)).then_some(()))
                })
            });
            // Owned here, so that even a panic ends the reader.
            let looks = looks;
            let published = (0..ROUNDS).try_for_each(|round| {
                publish(publisher, (total + round) / ROUNDS)?;
                publisher.flush()?;
                looks.try_iter().for_each(|look| publisher.book.note(&look));
                Ok(())
            });
            is_over.store(true, Ordering::Relaxed);
            looks.iter().for_each(|look| publisher.book.note(&look));
            join(reader).and(published)
        })
    }

    /// Values at the edges of each surface's type.
    pub fn edge_values(mut self) -> Outcome {
        for surface in self.available(&Surface::ALL)? {
            for calls in surface.edges() {
                let mut series = self.series(surface)?;
                for value in calls {
                    if value.as_f64().is_finite() {
                        legal(self.offer(&mut series, value)?)?;
                    } else {
                        // No source says that these are taken or passed on.
                        self.excuse(&series);
                        self.offer_if_taken(&mut series, value, &format!("a gauge of {value}"))?;
                    }
                }
                self.flush_histogram(&series)?;
            }
        }
        self.finish()
    }

    /// Awkward text in a label of each surface. The library may refuse a text, but not change it.
    pub fn awkward_labels(mut self) -> Outcome {
        self.publish_plain(1)?;
        if self.events.is_some() && !self.shows_text_of_events()? {
            return self.close();
        }
        for surface in self.available(&Surface::ALL)? {
            for text in AWKWARD_TEXTS {
                let mut series = self.special_series(surface, surface.name(), Some(text))?;
                let value = Publisher::next_value(&series);
                self.offer_if_taken(&mut series, value, &format!("the label {text:?}"))?;
                self.flush_histogram(&series)?;
            }
        }
        self.finish()
    }

    /// No source says that it must, so a route that does not has nothing to be judged on.
    fn shows_text_of_events(&mut self) -> Outcome<bool> {
        self.expect_arrival()?;
        let has_text = |(series, point): (&SeriesEntry, &Point)| {
            let is_shown = |(_, text): &(_, String)| point.labels.values().any(|seen| seen == text);
            series.labels.iter().all(is_shown)
        };
        let is_shown = self.arrived().all(has_text);
        if !is_shown {
            self.dut.leave_sources();
            self.dut.observe(TYPED_EVENTS, "their text is no label");
        }
        Ok(is_shown)
    }

    /// Makes one call that the library may refuse, and records it if it does.
    pub(super) fn offer_if_taken(
        &mut self,
        series: &mut Series,
        value: Value,
        what: &str,
    ) -> Outcome {
        let call = self.offer(series, value)?;
        if call.succeeded() {
            return legal(call);
        }
        self.excuse(series);
        self.dut.observe(what, expect(call).code()?);
        Ok(())
    }

    /// Each of several threads makes that many calls on one series, under one lock.
    pub fn add_from_threads(&mut self, series: &mut Series, threads: usize, calls: u64) -> Outcome {
        let shared = Mutex::new((&mut self.publisher, series));
        let add_one = |_| {
            let (publisher, series) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            publisher.add(series, 1)
        };
        thread::scope(|scope| {
            let spawn = |_| scope.spawn(|| (0..calls).try_for_each(add_one));
            let threads: Vec<_> = (0..threads).map(spawn).collect();
            threads.into_iter().try_for_each(join)
        })
    }
}
