//! Checks each record as it arrives and keeps none, so that memory does not grow with their number.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use doca_hil_receivers::Streaming;
use doca_hil_receivers::netflow::Netflow;

use super::FlowCheck;
use super::rate_search::{Arrived, Destination, await_count};
use crate::steps::ledger::{Balance, Ledger, Stamp};
use crate::{Dut, Outcome, Stop};

/// Recomputes a record from its stamp, and tells the ledger how it arrived.
pub trait Check: Send + 'static {
    type Record;

    fn see(&mut self, record: &Self::Record, ledger: &mut Ledger);
}

/// A ledger that a receiver's thread keeps.
pub struct Audit(Arc<Shared>);

struct Shared {
    ledger: Mutex<Ledger>,
    /// Apart from the ledger, so that the sender never waits for a check.
    sent: AtomicU64,
}

impl Shared {
    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        let mut ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        let unknown = self.sent.load(Ordering::Acquire) - ledger.sent();
        let _ = ledger.issue_many(unknown);
        ledger
    }
}

impl Audit {
    pub fn start<R: Streaming>(
        receiver: &mut R,
        marker: u64,
        mut check: impl Check<Record = R::Record>,
    ) -> Self {
        let (audit, shared) = Self::new(marker);
        receiver.stream(Box::new(move |records| {
            let mut ledger = shared.ledger();
            records.iter().for_each(|it| check.see(it, &mut ledger));
        }));
        audit
    }

    /// Gives the same account as [`Self::start`], at less cost.
    pub fn of_flows(receiver: &mut Netflow, marker: u64, mut check: FlowCheck) -> Self {
        let (audit, shared) = Self::new(marker);
        receiver.stream_blocks(move |block| {
            let mut ledger = shared.ledger();
            for record in block.records() {
                check.see_record(block.template(), record, &mut ledger);
            }
        });
        audit
    }

    fn new(marker: u64) -> (Self, Arc<Shared>) {
        let shared = Arc::new(Shared {
            ledger: Mutex::new(Ledger::new(marker, "records")),
            sent: AtomicU64::new(0),
        });
        (Self(Arc::clone(&shared)), shared)
    }

    /// Counts that many more as sent, and gives the first one's sequence number.
    pub fn issue(&self, count: u64) -> u64 {
        self.0.sent.fetch_add(count, Ordering::Release)
    }

    pub fn seen(&self) -> u64 {
        self.0.ledger().seen()
    }

    pub fn balance(&self) -> Balance {
        self.0.ledger().balance()
    }

    fn start_over(&self, marker: u64) {
        let mut ledger = self.0.ledger();
        self.0.sent.store(0, Ordering::Release);
        *ledger = Ledger::new(marker, "records");
    }
}

/// An embedded receiver at the end of a search for the highest rate.
pub(super) struct Audited<'a, R> {
    dut: &'a Dut,
    receiver: &'a mut R,
    audit: Audit,
    /// Each step has its own, so that a late record of one cannot make up for a loss in the next.
    marker: u64,
    drops_before: u64,
    effort_before: Duration,
}

impl<'a, R: Streaming> Audited<'a, R> {
    pub fn new(dut: &'a Dut, receiver: &'a mut R, check: impl Check<Record = R::Record>) -> Self {
        Self::under(dut, Audit::start(receiver, dut.marker(), check), receiver)
    }

    pub fn under(dut: &'a Dut, audit: Audit, receiver: &'a mut R) -> Self {
        Self {
            dut,
            audit,
            receiver,
            marker: dut.marker(),
            drops_before: 0,
            effort_before: Duration::ZERO,
        }
    }
}

impl<R: Streaming> Destination for Audited<'_, R> {
    fn begin_step(&mut self) -> Outcome {
        self.marker = Stamp::marker_after(self.marker);
        self.audit.start_over(self.marker);
        self.drops_before = self.receiver.drops()?;
        self.effort_before = self.receiver.processor_time();
        Ok(())
    }

    fn issue(&mut self, count: u64) -> Stamp {
        Stamp {
            marker: self.marker,
            sequence: self.audit.issue(count),
        }
    }

    fn end_step(&mut self) -> Outcome<Arrived> {
        let has_dropped = || Outcome::Ok(self.receiver.drops()? > self.drops_before);
        let (all, deadline) = (self.audit.0.ledger().sent(), self.dut.delivery_deadline());
        // What we dropped will not come, so it is enough to let the socket drain.
        let patience = deadline / if has_dropped()? { 150 } else { 5 };
        await_count(self.dut, all, patience, || Ok(self.audit.seen()))?;
        let balance = self.audit.balance();
        if balance.altered.count > 0 {
            // Pressure may excuse a loss, but never a change.
            return Err(Stop::malfunction(format!("under load, {balance}")));
        }
        if balance.repeated.count > 0 {
            self.dut.note(&balance);
        }
        Ok(Arrived {
            intact: balance.intact,
            lost_by_us: has_dropped()?,
            effort: self
                .receiver
                .processor_time()
                .saturating_sub(self.effort_before),
        })
    }

    fn require_healthy(&mut self) -> Outcome {
        self.receiver.end_stream();
        self.receiver.control()?;
        crate::steps::delivery::receiver::expect_all_readable(self.receiver)
    }
}
