//! Ways to publish series on an open route.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use doca_hil_receivers::prometheus::Value;

use super::delivery::{TIME_PER_EVENT, TYPED_EVENTS};
use super::point::Point;
use super::published::SeriesEntry;
use super::publisher::{Publisher, Series};
use super::{Delivery, Surface};
use crate::steps::exporter::events;
use crate::{Outcome, Stop, expect, legal, wait_until};

/// More events than this give new values to the same series, since a library holds every series that it has had.
pub(super) const EVENTS_IN_A_BLOCK: u64 = 1000;
/// How many flushes a block of events is spread over.
const ROUNDS: u64 = 4;

/// The sizes of the blocks in which that many events are published.
pub fn blocks(events: u64) -> impl Iterator<Item = u64> {
    let firsts = (0..events).step_by(EVENTS_IN_A_BLOCK as usize);
    firsts.map(move |first| (events - first).min(EVENTS_IN_A_BLOCK))
}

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

    /// Has `publish` make the run's events while another thread reads. Each block of them must arrive before the next.
    pub fn publish_while_read(
        &mut self,
        mut publish: impl FnMut(&mut Publisher, u64) -> Outcome,
    ) -> Outcome {
        for (number, count) in blocks(events(self.dut)).enumerate() {
            if number > 0 {
                self.expect_arrival()?;
                self.publisher.reuse_series();
            }
            self.publish_block_while_read(count, &mut publish)?;
        }
        Ok(())
    }

    /// Has `publish` make that many events in a few flushes, while another thread reads.
    pub fn publish_block_while_read(
        &mut self,
        total: u64,
        mut publish: impl FnMut(&mut Publisher, u64) -> Outcome,
    ) -> Outcome {
        let is_over = &AtomicBool::new(false);
        self.dut
            .extend_deadline(TIME_PER_EVENT.mul_f64(total as f64));
        let (publisher, mut read) = (&mut self.publisher, self.sink.reader());
        // A scrape can be large, so they must not pile up.
        let (sender, looks) = mpsc::sync_channel(1);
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
                looks
                    .try_iter()
                    .for_each(|look| publisher.published.note(&look));
                Ok(())
            });
            is_over.store(true, Ordering::Relaxed);
            looks
                .iter()
                .for_each(|look| publisher.published.note(&look));
            join(reader).and(published)
        })
    }

    /// Whether a text that is published comes out as a label. Where typed events play the series,
    /// no source says that it must, so this waits for those so far and looks.
    pub fn shows_text_as_labels(&mut self) -> Outcome<bool> {
        if self.events.is_none() {
            return Ok(true);
        }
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
    pub fn offer_if_taken(&mut self, series: &mut Series, value: Value, what: &str) -> Outcome {
        let call = self.offer(series, value)?;
        if call.succeeded() {
            return legal(call);
        }
        self.allow_loss(&*series);
        self.dut.observe_loss(what, expect(call).code()?);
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
