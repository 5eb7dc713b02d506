//! How long a case waits for its records. `docs/running.md` gives the rules in words.

use std::fmt::Display;
use std::time::{Duration, Instant};

use super::Dut;
use crate::lab::losses::Losses;
use crate::lab::worker::{Event, Waits, emit};

/// After this part of its wait, a smoke is tried a second time.
const OVERDUE: u32 = 5;
/// What a smoke has lost twice still gets this part of the deadline, and at least so long.
const BRIEF: (u32, Duration) = (60, Duration::from_millis(100));

/// A kind of record on one route, of which some are still awaited.
pub(crate) struct Lack {
    kind: String,
    is_total: bool,
}

impl Lack {
    /// `is_total` says that not one of them has come in this case.
    pub fn of(records: impl Display, route: impl Display, is_total: bool) -> Self {
        Self {
            kind: format!("{records} by {route}"),
            is_total,
        }
    }
}

/// One wait for records. Make it just before the wait begins.
pub(crate) struct Patience<'d> {
    dut: &'d Dut,
    began: Instant,
    limit: Duration,
    brief: Duration,
    is_overdue: bool,
    is_spent: bool,
}

impl Dut {
    /// For a wait of `limit`, of which the receiver itself may take `lag`.
    pub(crate) fn patience(&self, limit: Duration, lag: Duration) -> Patience<'_> {
        Patience {
            dut: self,
            began: Instant::now(),
            limit,
            brief: (self.delivery_deadline() / BRIEF.0).max(BRIEF.1) + lag,
            is_overdue: false,
            is_spent: false,
        }
    }

    /// Says that all which a shortened wait lacked has come after all, so nothing rests on that wait.
    pub(crate) fn caught_up(&self) {
        emit(&Event::RestsOn(None));
    }
}

impl Patience<'_> {
    /// Whether to give up early. Ask after each look that left something to wait for.
    pub fn is_spent(&mut self, lacks: impl FnOnce() -> Vec<Lack>) -> bool {
        let waited = self.began.elapsed();
        match self.dut.waits {
            Waits::AsASmoke => self.tell_of_losses(waited, lacks),
            Waits::UnlessLost if waited >= self.brief && waited < self.limit => {
                let losses = Losses::in_run(self.dut.shared_dir());
                if let Some(smoke) = lacks()
                    .iter()
                    .find_map(|it| losses.smoke_that_lost(&it.kind))
                {
                    emit(&Event::RestsOn(Some(smoke)));
                    self.is_spent = true;
                }
            }
            Waits::UnlessLost | Waits::InFull => {}
        }
        self.is_spent
    }

    pub fn was_cut_short(&self) -> bool {
        self.is_spent
    }

    fn tell_of_losses(&mut self, waited: Duration, lacks: impl FnOnce() -> Vec<Lack>) {
        let has_run_out = waited >= self.limit;
        if !has_run_out && (self.is_overdue || waited < self.brief.max(self.limit / OVERDUE)) {
            return;
        }
        for lack in lacks().into_iter().filter(|it| it.is_total) {
            self.is_overdue = true;
            emit(&Event::Overdue);
            if has_run_out {
                emit(&Event::Lost(lack.kind));
            }
        }
    }
}
