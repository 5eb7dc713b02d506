//! An open route: waiting for what was published.

use std::ops::{Deref, DerefMut, Range};
use std::time::Duration;

use super::book::Format;
use super::dts::DtsStage;
use super::publisher::{Publisher, Series};
use super::route::Plan;
use super::sink::Sink;
use super::typed::EventTypes;
use crate::steps::exporter::{EventSource, PrivateSchema};
use crate::{Call, Dut, Outcome, legal};

/// The observation of what a route does to typed events that play series.
pub(super) const TYPED_EVENTS: &str = "typed events";
/// Time for a busy machine to publish, read and reconcile one event on every surface.
pub(super) const TIME_PER_EVENT: Duration = Duration::from_millis(200);

/// A started source, the receiver that it publishes to, and the book of both. All the calls that
/// publish are available on it.
pub struct Delivery<'d> {
    // The library is torn down before its receivers are.
    pub(super) publisher: Publisher,
    pub(super) schema: PrivateSchema,
    /// The schema has them if they play the series, or if the route passes DTS.
    pub(super) event_types: Option<EventTypes>,
    /// The DTS on the way to another receiver.
    pub(super) relay: Option<DtsStage<'d>>,
    pub(super) sink: Sink<'d>,
    pub(super) dut: &'d Dut,
    pub(super) plan: Plan,
}

impl Deref for Delivery<'_> {
    type Target = Publisher;

    fn deref(&self) -> &Publisher {
        &self.publisher
    }
}

impl DerefMut for Delivery<'_> {
    fn deref_mut(&mut self) -> &mut Publisher {
        &mut self.publisher
    }
}

impl<'d> Delivery<'d> {
    /// For a caller that keeps its own account.
    pub(crate) fn ends(&mut self) -> (&EventSource, &mut Sink<'d>) {
        (self.publisher.source(), &mut self.sink)
    }

    /// Starts another source on the schema.
    pub fn add_source(&mut self, tag: &str) -> Outcome {
        let source = self.schema.started_source(tag)?;
        self.publisher.add_outlet(source);
        Ok(())
    }

    /// Publishes log records or counters of one value, whichever the route was opened for.
    pub(super) fn publish_plain(&mut self, count: u64) -> Outcome<Range<usize>> {
        self.publisher.plain(self.plan.carries_logs(), count)
    }

    /// Flushes, waits, and judges the clause that all so far has arrived once and unchanged.
    pub fn expect_arrival(&mut self) -> Outcome {
        self.flush()?;
        let book = &mut self.publisher.book;
        self.sink.gather(|arrivals| {
            book.note(&arrivals);
            Ok(book.is_settled())
        })?;
        self.reconcile()
    }

    /// Publishes one more and awaits it. What was sent before it has then come out, repeats too.
    pub fn fence(&mut self) -> Outcome {
        self.publish_plain(1)?;
        self.expect_arrival()
    }

    /// Waits, with no flush, for a series that need not come.
    pub fn await_unflushed(&mut self, series: &Series) -> Outcome {
        self.excuse(series);
        let book = &mut self.publisher.book;
        let came = self.sink.gather(|arrivals| {
            book.note(&arrivals);
            Ok(book.has_any(series.index()..series.index() + 1))
        })?;
        if came { Ok(()) } else { self.sink.vouch() }
    }

    pub fn has_arrived(&self, series: &Series) -> bool {
        self.book.has_any(series.index()..series.index() + 1)
    }

    /// `delivered once`, `lost` and so on.
    pub fn fate(&self, series: &Series) -> &'static str {
        self.book.fate(series.index()..series.index() + 1)
    }

    /// Expects all to arrive, watches for late repeats, and tears the library down.
    pub fn finish(mut self) -> Outcome {
        self.expect_arrival()?;
        if self.plan.route.format() != Format::Scrape {
            self.fence()?;
        }
        if self.book.has_replaced_events() {
            self.dut.leave_sources();
            self.dut
                .observe(TYPED_EVENTS, "a later record replaces an earlier one");
        }
        self.close()
    }

    /// Tears the library down, which must work, and takes a last look at a receiver of pushes.
    pub fn close(&mut self) -> Outcome {
        self.teardown_calls().into_iter().try_for_each(legal)?;
        if self.plan.route.format() != Format::Scrape {
            let arrivals = self.sink.reader()()?;
            self.book.note(&arrivals);
        }
        self.reconcile()
    }

    pub(super) fn teardown_calls(&mut self) -> Vec<Call<()>> {
        let mut calls = self.publisher.destroy_calls();
        calls.push(self.schema.destroy());
        calls
    }
}
