//! Judging what came out of a route, and deciding who lost the rest.

use std::path::Path;

use doca_hil_receivers::probe::Transport;
use doca_hil_receivers::{Ability, Receiver};

use super::delivery::TYPED_EVENTS;
use super::dts::{CaseDts, NEWER_DTS, takes_metrics};
use super::published::{Format, token};
use super::route::Signal;
use super::sink::Sink;
use super::{Delivery, Route, Surface};
use crate::lab::Cause;
use crate::lab::reproducer::Demand;
use crate::steps::delivery::Hop;
use crate::steps::exporter::{DataFiles, IpcStatus, Plugin, PrivateSchema};
use crate::{Layer, Outcome, Stop};

/// How many of the missing are looked for in data files.
const MISSING_SAMPLE: usize = 16;

impl<'d> Delivery<'d> {
    fn dts(&self) -> Option<&CaseDts<'d>> {
        self.relay.as_ref().or(self.sink.as_dts())
    }

    pub(super) fn reconcile(&mut self) -> Outcome {
        let Err(mut stop) = self.published.ledger().expect_even() else {
            return Ok(());
        };
        if self.published.has_wrong_values() {
            // However a route maps our data, no reading of any source lets it change them.
            stop.cause = Cause::Malfunction;
        } else if self.published.met_unknown_form
            && !self.published.has_any(0..self.published.len())
        {
            return Err(Stop::inconclusive(
                "log records arrived, with their attributes in a form that no source describes",
            )
            .next_step("report this to the maintainers of doca-hil"));
        } else if self.plan.signal == Signal::Events {
            self.weigh_lost_events(&mut stop)?;
        }
        self.dut.extend_deadline(self.dut.delivery_deadline());
        let hop = self.last_hop()?;
        self.blame(stop.demanding(self.demand()), hop)
    }

    /// A reproducer has no DTS, and speaks no gRPC.
    fn demand(&self) -> Option<Demand> {
        let address = match (&self.sink, self.plan.route) {
            (Sink::Scraper(scraper), _) => scraper.address().to_string(),
            (Sink::RemoteWrite(receiver), Route::RemoteWrite) => receiver.url().authority().into(),
            (Sink::Otlp(receiver), Route::OtlpHttp) => {
                receiver.url(Transport::Http).authority().into()
            }
            _ => return None,
        };
        Some(Demand::arrival(
            self.published.arrival_to_reproduce()?,
            address,
        ))
    }

    /// A route need not export typed events, unless it is a scrape and they are all that the release
    /// has. One that does export them may not lose or repeat some.
    fn weigh_lost_events(&self, stop: &mut Stop) -> Outcome {
        let is_promised =
            self.plan.route.format() == Format::Scrape && !Surface::Counter.is_in(self.dut)?;
        if !self.published.has_nothing() {
            // After an outage, the case's own standing decides.
            if !self.published.may_repeat {
                stop.cause = Cause::Malfunction;
            }
        } else if !is_promised && self.sink.expect_well_formed().is_ok() {
            self.dut.leave_sources();
            self.dut.observe(TYPED_EVENTS, "not exported");
        }
        Ok(())
    }

    /// Lets a finding stand only if every receiver on the route passes its control.
    pub(super) fn blame(&mut self, mut stop: Stop, last_seen: Hop) -> Outcome {
        if !stop.blames_product() {
            return Err(stop);
        }
        self.relay
            .iter_mut()
            .try_for_each(CaseDts::require_healthy)?;
        if let Some(state) = self
            .sources
            .first()
            .filter(|_| self.plan.route.passes_dts())
            && let Some(status) = state.source.ipc_status().value
        {
            stop.finding.message += &format!("; the IPC status is {status}");
        }
        if let Sink::Scraper(scraper) = &self.sink
            && let Err(why) = scraper.last_scrape()
        {
            stop.finding.message += &format!("; the endpoint gave no scrape ({why})");
        }
        let judged = self.sink.judge(Err(stop), last_seen);
        let judged = judged.map_err(|stop| self.allow_for_a_guess(stop));
        if judged.as_ref().is_err_and(Stop::blames_product) {
            self.check_the_lab()?;
        }
        judged
    }

    /// A library that ignores a guessed variable may send what our receiver cannot read, such as
    /// HTTP to its gRPC port. That is an answer, and leaves no doubt.
    pub(super) fn allow_for_a_guess(&self, stop: Stop) -> Stop {
        let is_ignored = self.plan.is_guessed() && self.published.has_nothing();
        match stop.cause {
            Cause::Inconclusive if is_ignored => Stop::broken(stop.finding.message),
            _ => stop,
        }
    }

    /// For a caller that keeps its own account. Only a search in which no rate held names no layer.
    pub(crate) fn unless_the_lab_explains(&mut self, measured: Outcome) -> Outcome {
        if matches!(&measured, Err(stop) if stop.finding().layer.is_none()) {
            self.check_the_lab()?;
        }
        measured
    }

    /// When nothing at all has arrived, blocks the case if the lab is a likely reason.
    pub(super) fn check_the_lab(&mut self) -> Outcome {
        let plugin = match self.plan.route {
            _ if !self.published.has_nothing() => return Ok(()),
            Route::OtlpHttp | Route::OtlpGrpc => Plugin::Otlp,
            Route::RemoteWrite => Plugin::RemoteWrite,
            _ => return self.check_dts(),
        };
        // An older release may never have had these plug-ins.
        match Surface::Counter.is_in(self.dut)? {
            true => plugin.require(self.dut),
            false => Ok(()),
        }
    }

    fn check_dts(&mut self) -> Outcome {
        let (Some(dts), Some(state)) = (self.dts(), self.sources.first()) else {
            return Ok(());
        };
        let is_resident = dts.supports(Ability::Configure).is_err();
        let has_failed = state.source.ipc_status().value == Some(IpcStatus::FAILED);
        if is_resident && has_failed && dts.shares_memory().is_none() {
            return Err(Stop::blocked(
                Layer::Receiver,
                "the IPC status is FAILED, and the resident DTS's process cannot be seen from here, so its /dev/shm may not be ours",
                "run on the host itself, or in a container with --ipc=host and --pid=host; then run doctor",
            ));
        }
        let is_known_to = dts.image().as_deref().and_then(takes_metrics) == Some(true);
        // A smoke fails only once it has ruled this out.
        let is_known_to = is_known_to || self.rests_on_a_smoke;
        if self.plan.signal == Signal::Events || is_known_to || !self.dts_takes_only_events()? {
            return Ok(());
        }
        Err(Stop::blocked(
            Layer::Receiver,
            "typed events reach DTS and metrics do not, so it seems too old for metrics and logs over IPC",
            NEWER_DTS,
        ))
    }

    /// Publishes a counter and a typed event, and looks for both in DTS's own scrape.
    fn dts_takes_only_events(&mut self) -> Outcome<bool> {
        let counter = self.publisher.plain(false, 1)?.places();
        // The source's flush too, so that a broken metrics flush is not taken for an old DTS.
        drop((self.flush_calls(), self.source().flush()));
        self.add_source(PrivateSchema::TAG)?;
        self.publisher.events = self.event_types;
        let event = self.publisher.plain(false, 1)?.places();
        self.publisher.events = None;
        drop(self.flush_calls());
        self.published.allow_loss(counter.start..event.end);

        let mut at_dts = self.published.unseen(Format::Scrape);
        if let (Some(dts), _) | (_, Some(dts)) = (self.relay.as_mut(), self.sink.as_dts_mut()) {
            dts.gather(|samples| {
                at_dts.note(&samples.into());
                Ok(at_dts.has_any(counter.clone()))
            })?;
        }
        Ok(at_dts.has_any(event) && !at_dts.has_any(counter))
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
        let Some(dts) = self.dts() else {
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
        let (ledger, files) = (self.published.ledger(), DataFiles::at(root));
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
        let balance = self.publisher.published.ledger().balance();
        let Some(dts) = self.relay.as_mut().filter(|_| balance.repeated.count == 0) else {
            return Ok(false);
        };
        let mut at_dts = self.publisher.published.unseen(Format::Scrape);
        // A wrong value ended the wait early, so DTS may not show the rest yet.
        let has_waited = !self.publisher.published.has_wrong_values();
        dts.gather(|samples| {
            at_dts.note(&samples.into());
            Ok(has_waited || at_dts.is_settled())
        })?;
        Ok(at_dts.ledger().balance().is_even())
    }
}
