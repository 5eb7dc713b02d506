use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use doca_hil_receivers::dts::{Dts, Outputs};
use doca_hil_receivers::netflow::{Arrival, Datagram, Netflow as Collector};
use doca_hil_receivers::{Receiver, Settings};

use doca_hil_reports::Family;

use super::layout::{seals, stamp_of};
use super::seen::Seen;
use super::{Layout, nothing_to_judge};
use crate::case::Lack;
use crate::lab::Cause;
use crate::lab::reproducer::{self, Demand};
use crate::steps::climb;
use crate::steps::delivery::{CaseReceiver, Hop, receiver};
use crate::steps::exporter::{DataFiles, Netflow, Plugin, Template, new_data_root, path_text};
use crate::steps::ledger::{Ledger, Stamp};
use crate::{DocaError, Dut, Layer, Outcome, Stop, expect, expect_that, legal, wait_until};

/// A send may take only part of a batch. This many in a row that take nothing are a refusal.
const EMPTY_SENDS: usize = 3;
const RETRY_INTERVAL: Duration = Duration::from_millis(250);

/// The library's one NetFlow exporter, a collector, and the account between them.
pub struct FlowRun<'d> {
    pub(super) dut: &'d Dut,
    pub library: Netflow,
    pub collector: CaseReceiver<'d, Collector>,
    relay: Option<Relay<'d>>,
    root: PathBuf,
    templates: Vec<(Layout, Template)>,
    seen: Seen,
    /// Something is overdue already, so later flushes need not wait for their turn.
    is_behind: bool,
    /// A wait was cut short, and its flows have not come since.
    rests_on_a_smoke: bool,
}

struct Relay<'d> {
    dts: CaseReceiver<'d, Dts>,
    /// Takes the library's own output, whose default address no source gives.
    sink: Collector,
}

impl<'d> FlowRun<'d> {
    /// As in NVIDIA's sample.
    pub const SOURCE_ID: u16 = 111;

    pub fn direct(dut: &'d Dut) -> Outcome<Self> {
        let mut run = Self::without_collector(dut)?;
        run.collector.start()?;
        Ok(run)
    }

    /// The collector has its port, and is not started.
    pub fn without_collector(dut: &'d Dut) -> Outcome<Self> {
        Self::new(dut, receiver::netflow(dut)?, None)
    }

    /// Only DTS knows the collector.
    pub fn through_dts(dut: &'d Dut) -> Outcome<Self> {
        let (mut collector, mut sink) = (
            receiver::netflow(dut)?,
            Collector::bind(&Settings::default())?,
        );
        let outputs = Outputs {
            netflow: Some(collector.address()),
            files: true,
            ..Outputs::default()
        };
        let mut dts = receiver::dts(dut, outputs)?;
        collector.start()?;
        sink.start()?;
        dts.start()?;
        Self::new(dut, collector, Some(Relay { dts, sink }))
    }

    fn new(
        dut: &'d Dut,
        collector: CaseReceiver<'d, Collector>,
        relay: Option<Relay<'d>>,
    ) -> Outcome<Self> {
        let run = Self {
            dut,
            library: dut.exporter()?.netflow(),
            collector,
            relay,
            root: new_data_root(dut)?,
            templates: Vec::new(),
            seen: Seen::new(dut.marker()),
            is_behind: false,
            rests_on_a_smoke: false,
        };
        run.init(Self::SOURCE_ID)?;
        Ok(run)
    }

    /// Initialises NetFlow for this run's collector. A case calls it only after [`Self::destroy`].
    pub fn init(&self, source_id: u16) -> Outcome {
        let library = self.library;
        let to = self
            .relay
            .as_ref()
            .map_or(self.collector.address(), |relay| relay.sink.address());
        legal(library.init(source_id))?;
        legal(library.set_buf_data_root(path_text(&self.root)?))?;
        legal(library.source_set_id(&format!("hil-{:016x}", self.dut.marker())))?;
        legal(library.source_set_tag("flows"))?;
        legal(library.set_collector_addr(&to.ip().to_string()))?;
        legal(library.set_collector_port(to.port()))?;
        if let Some(relay) = &self.relay {
            legal(library.set_ipc_sockets_dir(path_text(&relay.dts.sockets_dir())?))?;
            legal(library.set_ipc_enabled())?;
        }
        Ok(())
    }

    pub fn start(&mut self) -> Outcome {
        legal(self.library.start())?;
        // NetFlow has no call that says when its link to DTS is up.
        if self.relay.is_some() {
            self.send_until_one_arrives()
        } else {
            Ok(())
        }
    }

    pub fn files(&self) -> DataFiles {
        DataFiles::at(&self.root)
    }

    /// What has been found in datagrams by its bytes.
    pub fn carried(&self) -> &Ledger {
        &self.seen.carried
    }

    /// Offers `count` new flows to `send`, once, and gives its call. They count as sent.
    pub fn offer<T>(
        &mut self,
        layout: &Layout,
        count: u64,
        send: impl FnOnce(Netflow, &Template, &[Vec<u8>]) -> T,
    ) -> Outcome<T> {
        let known = self.templates.iter().position(|(known, _)| known == layout);
        let slot = known.unwrap_or(self.templates.len());
        if known.is_none() {
            self.templates
                .push((layout.clone(), layout.template(self.library)?));
        }
        Ok(send(
            self.library,
            &self.templates[slot].1,
            &self.seen.issue(layout, count),
        ))
    }

    /// Sends one whole batch.
    pub fn send(&mut self, layout: &Layout, count: u64) -> Outcome {
        self.offer(layout, count, send_all)?
    }

    /// Sends and flushes flows that may be lost, and gives the two codes without judging them.
    pub fn send_flows_that_may_be_lost(&mut self, count: u64) -> Outcome<[DocaError; 2]> {
        let first = self.carried().sent();
        let sent = self.offer(&Layout::sample(), count, |library, template, flows| {
            library.send(template, flows)
        })?;
        self.allow_loss_from(first);
        Ok([expect(sent).code()?, expect(self.library.flush()).code()?])
    }

    /// The flows from this sequence number on may be missing.
    pub fn allow_loss_from(&mut self, first: u64) {
        let sent = self.carried().sent();
        self.seen.carried.allow_loss(first..sent);
    }

    /// Sends single flows until one arrives, which shows that the path is open. Those before may be lost.
    pub fn send_until_one_arrives(&mut self) -> Outcome {
        let (first, deadline) = (self.carried().sent(), self.collector.deadline());
        self.dut.extend_deadline(deadline);
        let mut patience = self.collector.patience();
        let answered = wait_until(deadline, || {
            self.send_flows_that_may_be_lost(1)?;
            let arrived = wait_until(RETRY_INTERVAL, || {
                self.seen.note(self.collector.take()?);
                Ok((first..self.carried().sent()).find(|&flow| self.carried().has_seen(flow)))
            })?;
            let lacks = || lacks(self.carried(), self.relay.is_none());
            Ok((arrived.is_some() || patience.is_spent(lacks)).then_some(arrived))
        })?
        .flatten();
        let unanswered = || {
            Err(Stop::broken(format!(
                "no flow arrived in {} s of trying",
                deadline.as_secs()
            ))
            .titled("flows are lost")
            .of_family(Family::Loss))
        };
        answered.map_or_else(|| self.judge(unanswered()), |_| Ok(()))
    }

    /// Flushes, and lets the collector catch up, so that our own socket is never overrun.
    pub fn flush(&mut self) -> Outcome {
        legal(self.library.flush())?;
        if self.is_behind {
            Ok(())
        } else {
            self.await_last()
        }
    }

    /// Destroys NetFlow and its templates, which must work. It judges no delivery.
    pub fn destroy(&mut self) -> Outcome {
        legal(self.library.destroy())?;
        self.templates
            .drain(..)
            .try_for_each(|(_, template)| legal(template.destroy()))
    }

    fn await_last(&mut self) -> Outcome {
        // Only the direct path is known to keep its order.
        let (seen, is_ordered) = (&mut self.seen, self.relay.is_none());
        let mut patience = self.collector.patience();
        let has_ended = self.collector.gather(|arrivals| {
            seen.note(arrivals);
            let has_come = seen.carried.is_complete() || is_ordered && seen.carried.has_seen_last();
            Ok(has_come || patience.is_spent(|| lacks(&seen.carried, is_ordered)))
        })?;
        self.rests_on_a_smoke |= patience.was_cut_short();
        self.is_behind = !has_ended || patience.was_cut_short();
        if self.is_behind {
            self.explain_silence()?;
        } else if self.carried().is_complete() && std::mem::take(&mut self.rests_on_a_smoke) {
            // The wait after a flush only sets the pace, and destroy has delivered what it lacked.
            self.dut.caught_up();
        }
        Ok(())
    }

    /// Blocks the case if no datagram has come, and the library has no plug-in to send one with.
    fn explain_silence(&self) -> Outcome {
        if self.relay.is_none() && self.seen.datagrams.is_empty() {
            Plugin::Netflow.require(self.dut)?;
        }
        Ok(())
    }

    /// Waits for the last flow, then for a control record behind it, so that a repeat is seen too.
    fn settle(&mut self) -> Outcome {
        self.await_last()?;
        self.collector.control()?;
        self.seen.note(self.collector.take()?);
        Ok(())
    }

    /// Judges the flows so far, which have been flushed, and forgets them. Gives their datagrams.
    pub(super) fn start_over(&mut self) -> Outcome<Vec<Datagram>> {
        self.judge(self.seen.expect_delivery())?;
        let next = Seen::new(Stamp::marker_after(self.carried().marker()));
        Ok(std::mem::replace(&mut self.seen, next).datagrams)
    }

    /// Climbs a size with `send`, and expects the flows of each to arrive or to be refused.
    pub fn expect_intact_or_refused(
        &mut self,
        limit: &str,
        range: RangeInclusive<u64>,
        mut send: impl FnMut(&mut Self, u64) -> Outcome,
    ) -> Outcome {
        climb::expect_intact_or_refused(self.dut, limit, range, |size| {
            let first = self.carried().sent();
            send(self, size).inspect_err(|_| self.allow_loss_from(first))?;
            self.flush()?;
            self.start_over().map(drop)
        })
    }

    pub fn latest_datagram(&self) -> Option<&Datagram> {
        self.seen.datagrams.last()
    }

    /// Every datagram so far. There is at least one, and our side has lost none.
    pub fn datagrams(&mut self) -> Outcome<&[Datagram]> {
        self.await_last()?;
        self.collector.require_healthy()?;
        self.seen.note(self.collector.take()?);
        match &self.seen.datagrams[..] {
            [] => Err(nothing_to_judge()),
            all => Ok(all),
        }
    }

    /// Judges the clause that each flow's bytes arrived once, whether or not its template did.
    pub fn expect_carried(&mut self) -> Outcome {
        self.settle()?;
        self.judge(self.carried().expect_even())
    }

    /// As [`Self::expect_carried`] after an outage. A changed flow fails a clause of any standing.
    pub fn expect_carried_again(&mut self) -> Outcome {
        self.expect_carried().map_err(|mut stop| {
            if stop.blames_product() && self.carried().balance().altered.count > 0 {
                stop.cause = Cause::Malfunction;
            }
            stop
        })
    }

    /// Judges the clause that each flow arrived once, and decodes to what was sent.
    pub fn expect_delivery(&mut self) -> Outcome {
        self.settle()?;
        self.judge(self.seen.expect_delivery())?;
        let second_opinion = self
            .seen
            .at_the_collector(|field| self.collector.preserves(field))
            .balance();
        if second_opinion.is_even() {
            return Ok(());
        }
        self.collector.require_healthy()?;
        self.collector.expect_well_formed()?;
        Err(Stop::blocked(
            Layer::Receiver,
            format!("the datagrams hold every flow, yet the collector says: {second_opinion}"),
            "try the embedded receiver, and another version of nfdump",
        ))
    }

    /// Judges the clause that the first flow arrives, whatever is still buffered.
    pub fn expect_first(&mut self) -> Outcome {
        let seen = &mut self.seen;
        let arrived = self.collector.gather(|arrivals| {
            seen.note(arrivals);
            Ok(seen.carried.has_seen(0))
        })?;
        self.judge(expect_that(arrived, || {
            Stop::broken("the first flow has not arrived")
        }))
    }

    /// Judges the clause that the collector and the data files both hold each flow.
    /// All must have this layout, made by [`Layout::around`].
    pub fn expect_in_files(&mut self, layout: &Layout) -> Outcome {
        self.expect_carried()?;
        super::files::expect_all(self.dut, &self.files(), self.carried(), layout)
            .map_err(|stop| stop.during("in the data files"))
    }

    /// Lets a loss stand only if DTS and the collector are healthy, and says how far the flows got.
    fn judge(&mut self, outcome: Outcome) -> Outcome {
        if outcome.is_err() {
            self.explain_silence()?;
        }
        let carried = &self.seen.carried;
        let last_seen = match &mut self.relay {
            Some(relay) if outcome.is_err() => {
                // The first single flows may be lost, so when none arrived nothing counts as missing.
                let lost = carried
                    .missing()
                    .next()
                    .or((carried.seen() == 0).then_some(0));
                relay.trace(lost.map(|flow| carried.stamp(flow)))?
            }
            _ => Hop::Call,
        };
        let outcome = outcome.map_err(|stop| {
            let flow = self
                .seen
                .flow_to_reproduce()
                .filter(|_| self.relay.is_none());
            let address = self.collector.address().ip().to_string();
            stop.demanding(
                flow.map(|flow| Demand::arrival(reproducer::Arrival::Flow(flow), address)),
            )
        });
        self.collector.judge(outcome, last_seen)
    }
}

fn lacks(carried: &Ledger, is_direct: bool) -> Vec<Lack> {
    let route = if is_direct { "UDP" } else { "DTS" };
    vec![Lack::of("flows", route, carried.seen() == 0)]
}

/// Sends a batch, and again whatever part of it the library did not take.
pub(crate) fn send_all(
    library: Netflow,
    template: &Template,
    mut rest: &[impl AsRef<[u8]>],
) -> Outcome {
    let mut empty_sends = 0;
    while !rest.is_empty() {
        let call = library.send(template, rest);
        let function = call.function;
        let taken = legal(call)?;
        empty_sends = if taken == 0 { empty_sends + 1 } else { 0 };
        if taken > rest.len() || empty_sends == EMPTY_SENDS {
            let claim = format!(
                "{function} says that it took {taken} of {} flows",
                rest.len()
            );
            return Err(Stop::malfunction(claim).in_call(function));
        }
        rest = &rest[taken..];
    }
    Ok(())
}

impl Relay<'_> {
    /// Where a flow that never reached the collector was last seen.
    fn trace(&mut self, lost: Option<Stamp>) -> Outcome<Hop> {
        self.dts.require_healthy()?;
        let Some([seal, _]) = lost.map(seals) else {
            return Ok(Hop::Call);
        };
        let stored = self
            .dts
            .data_dir()
            .map(|root| DataFiles::at(&root).count(&seal));
        let holds_it =
            |arrival: &Arrival| matches!(arrival, Arrival::Flow(flow) if stamp_of(flow) == lost);
        Ok(if stored.transpose()?.is_some_and(|copies| copies > 0) {
            Hop::Dts
        } else if self.sink.take()?.iter().any(holds_it) {
            Hop::OtherOutput
        } else {
            Hop::Call
        })
    }
}
