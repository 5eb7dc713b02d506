//! An open route: waiting for what was published, and deciding who lost it.

use std::ops::{Deref, DerefMut, Range};
use std::path::Path;
use std::time::Duration;

use super::book::{Format, token};
use super::dts::DtsStage;
use super::publisher::{Publisher, Series};
use super::route::Plan;
use super::sink::Sink;
use crate::case::Cause;
use crate::delivery::Hop;
use crate::exporter::{DataFiles, EventSource, PrivateSchema};
use crate::{Call, Dut, Layer, Outcome, Stop, legal};

/// How many of the missing are looked for in data files.
const MISSING_SAMPLE: usize = 16;
/// Time for a busy machine to publish, read and reconcile one event on every surface.
pub(super) const TIME_PER_EVENT: Duration = Duration::from_millis(200);

/// A started source, the receiver that it publishes to, and the book of both. All the calls that
/// publish are available on it.
pub struct Delivery<'d> {
    // The library is torn down before its receivers are.
    pub(super) publisher: Publisher,
    pub(super) schema: PrivateSchema,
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
        self.publisher.plain(self.plan.carries_logs, count)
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

    pub(super) fn reconcile(&mut self) -> Outcome {
        let Err(mut stop) = self.book.ledger().expect_even() else {
            return Ok(());
        };
        if self.book.has_wrong_values() {
            // However a route maps our data, no reading of any source lets it change them.
            stop.cause = Cause::Malfunction;
        } else if self.book.met_unknown_form && !self.book.has_any(0..self.book.len()) {
            return Err(Stop::inconclusive(
                "log records arrived, with their attributes in a form that no source describes",
            )
            .next_step("report this to the maintainers of doca-hil"));
        }
        self.dut.extend_deadline(self.dut.delivery_deadline());
        let hop = self.last_hop()?;
        self.blame(stop, hop)
    }

    /// Lets a finding stand only if every receiver on the route passes its control.
    pub(super) fn blame(&mut self, mut stop: Stop, last_seen: Hop) -> Outcome {
        if !stop.blames_product() {
            return Err(stop);
        }
        self.relay.iter_mut().try_for_each(DtsStage::vouch)?;
        if let Some(outlet) = self
            .outlets
            .first()
            .filter(|_| self.plan.route.passes_dts())
            && let Some(status) = outlet.source.ipc_status().value
        {
            stop.finding.message += &format!("; the IPC status is {status}");
        }
        if let Sink::Scraper(scraper) = &self.sink
            && let Err(why) = scraper.last_scrape()
        {
            stop.finding.message += &format!("; the endpoint gave no scrape ({why})");
        }
        self.sink.judge(Err(stop), last_seen)
    }

    /// For a finding about the form of what arrived, which DTS gave it if DTS is on the route.
    pub(super) fn blame_last_sender(&self, stop: Stop) -> Stop {
        match self.plan.route.passes_dts() {
            true => stop.during("out of DTS").at(Layer::Receiver),
            false => stop,
        }
    }

    /// Asks each output on the way whether it has what the receiver lacks.
    fn last_hop(&mut self) -> Outcome<Hop> {
        let Some(dts) = self.relay.as_ref().or(self.sink.as_dts()) else {
            return Ok(Hop::Call);
        };
        let in_dts_files = dts
            .data_dir()
            .is_some_and(|dir| self.files_have_the_missing(&dir));
        Ok(if in_dts_files || self.relay_shows_all()? {
            Hop::Dts
        } else if self.files_have_the_missing(self.schema.root()) {
            Hop::OtherOutput
        } else {
            Hop::Call
        })
    }

    /// A stamp in a file says nothing of the value beside it, so this speaks only of plain losses.
    fn files_have_the_missing(&self, root: &Path) -> bool {
        let (ledger, files) = (self.book.ledger(), DataFiles::at(root));
        let has = |sequence| {
            files
                .count(token(ledger.stamp(sequence)).as_bytes())
                .is_ok_and(|count| count > 0)
        };
        !ledger.is_complete()
            && ledger.balance().altered.count == 0
            && ledger.missing().take(MISSING_SAMPLE).all(has)
    }

    /// A scrape cannot show a repeat, so it clears the library only of losses and changes.
    fn relay_shows_all(&mut self) -> Outcome<bool> {
        let balance = self.publisher.book.ledger().balance();
        let Some(dts) = self.relay.as_mut().filter(|_| balance.repeated.count == 0) else {
            return Ok(false);
        };
        let mut at_dts = self.publisher.book.unseen(Format::Scrape);
        // A wrong value ended the wait early, so DTS may not show the rest yet.
        let has_waited = !self.publisher.book.has_wrong_values();
        dts.gather(|samples| {
            at_dts.note(&samples.into());
            Ok(has_waited || at_dts.is_settled())
        })?;
        Ok(at_dts.ledger().balance().is_even())
    }
}
