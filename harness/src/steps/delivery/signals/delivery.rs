//! An open route: waiting for what was published.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use super::dts::CaseDts;
use super::point::Arrivals;
use super::published::FATES;
use super::publisher::{Batch, Publisher, Series};
use super::route::{Plan, Route};
use super::sink::Sink;
use super::typed::EventTypes;
use crate::steps::exporter::{EventSource, PrivateSchema};
use crate::{Call, Dut, Outcome, legal};

/// The observation of what a route does to typed events that play series.
pub(super) const TYPED_EVENTS: &str = "typed events";
/// Time for a busy machine to publish, read and reconcile one event on every surface.
pub(super) const TIME_PER_EVENT: Duration = Duration::from_millis(200);

/// A started source, the receiver that it publishes to, and the account of both. All the calls that
/// publish are available on it.
pub struct Delivery<'d> {
    // The library is torn down before its receivers are.
    pub(super) publisher: Publisher,
    pub(super) schema: PrivateSchema,
    /// The schema has them if they play the series, or if the route passes DTS.
    pub(super) event_types: Option<EventTypes>,
    /// The DTS on the way to another receiver.
    pub(super) relay: Option<CaseDts<'d>>,
    pub(super) sink: Sink<'d>,
    pub(super) dut: &'d Dut,
    pub(super) plan: Plan,
    /// A wait was cut short, since the route's smoke had failed.
    pub(super) rests_on_a_smoke: bool,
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
    pub(crate) fn dut(&self) -> &'d Dut {
        self.dut
    }

    pub(crate) fn route(&self) -> Route {
        self.plan.route
    }

    /// For a caller that keeps its own account.
    pub(crate) fn ends(&mut self) -> (&EventSource, &mut Sink<'d>) {
        (self.publisher.source(), &mut self.sink)
    }

    /// Starts another source on the schema.
    pub fn add_source(&mut self, tag: &str) -> Outcome {
        let source = self.schema.started_source(tag)?;
        self.publisher.adopt_source(source);
        Ok(())
    }

    /// Publishes log records or counters of one value, whichever the route was opened for.
    pub fn publish_plain(&mut self, count: u64) -> Outcome<Batch> {
        self.publisher.plain(self.plan.carries_logs(), count)
    }

    /// Flushes, waits, and judges the clause that all so far has arrived once and unchanged.
    pub fn expect_arrival(&mut self) -> Outcome {
        self.flush()?;
        self.await_flushed(|_| true)?;
        self.reconcile()
    }

    /// Waits until all that was published has come, and `has_the_rest` agrees. It sees each arrival.
    pub(super) fn await_flushed(
        &mut self,
        mut has_the_rest: impl FnMut(&Arrivals) -> bool,
    ) -> Outcome {
        let (published, mut patience) = (&mut self.publisher.published, self.sink.patience());
        self.sink.gather(|arrivals| {
            published.note(&arrivals);
            let is_settled = has_the_rest(&arrivals) && published.is_settled();
            Ok(is_settled || patience.is_spent(|| published.lacks(self.plan.route, false)))
        })?;
        self.rests_on_a_smoke |= patience.was_cut_short();
        Ok(())
    }

    /// Publishes one more and awaits it. What was sent before it has then come out, repeats too.
    pub fn expect_one_more_to_arrive(&mut self) -> Outcome {
        self.publish_plain(1)?;
        self.expect_arrival()
    }

    /// Waits, with no flush, for a series that need not come.
    pub fn await_unflushed(&mut self, series: &Series) -> Outcome {
        self.allow_loss(series);
        let published = &mut self.publisher.published;
        let came = self.sink.gather(|arrivals| {
            published.note(&arrivals);
            Ok(published.has_any(Batch::from(series).places()))
        })?;
        if came {
            Ok(())
        } else {
            self.sink.require_healthy()
        }
    }

    /// Takes in what arrives for this long, with no flush.
    pub fn watch_unflushed(&mut self, time: Duration) -> Outcome {
        crate::case::pause(time)?;
        let arrivals = self.sink.reader()()?;
        self.published.note(&arrivals);
        Ok(())
    }

    pub fn has_arrived(&self, series: &Series) -> bool {
        self.published.has_any(Batch::from(series).places())
    }

    /// `delivered once`, `lost` and so on.
    pub fn what_became_of(&self, batch: impl Into<Batch>) -> &'static str {
        self.published.what_became_of(batch.into().places())
    }

    /// Records that under `name`, for records whose arrival is desirable.
    pub fn observe_what_became_of(&self, name: impl Display, batch: impl Into<Batch>) {
        self.dut
            .observe_ranked(name, self.what_became_of(batch), &FATES);
    }

    /// Ends a case: flushes, expects all to arrive once and unchanged, watches for late repeats,
    /// and destroys the sources and the schema.
    pub fn expect_delivery(mut self) -> Outcome {
        self.expect_arrival()?;
        if !self.plan.route.is_scraped() {
            self.expect_one_more_to_arrive()?;
        }
        if self.published.has_replaced_events() {
            self.dut.leave_sources();
            self.dut
                .observe(TYPED_EVENTS, "a later record replaces an earlier one");
        }
        self.expect_clean_destroy()
    }

    /// Destroys the sources and the schema, which must work, and expects that to have changed or
    /// repeated nothing at a receiver of pushes.
    pub fn expect_clean_destroy(&mut self) -> Outcome {
        self.destroy_calls().into_iter().try_for_each(legal)?;
        if !self.plan.route.is_scraped() {
            let arrivals = self.sink.reader()()?;
            self.published.note(&arrivals);
        }
        self.reconcile()
    }

    /// Destroys each context, each source and the schema. The caller judges the results.
    pub fn destroy_calls(&mut self) -> Vec<Call<()>> {
        let mut calls = self.publisher.destroy_calls();
        calls.push(self.schema.destroy());
        calls
    }
}
