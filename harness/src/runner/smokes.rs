//! Tries a route's smoke a second time when its record is overdue, and notes what both tries lost.

use std::collections::BTreeSet;
use std::panic::resume_unwind;

use doca_hil_reports::{Attempt, PlannedCase};

use super::{RunError, Supervisor};
use crate::Outcome;
use crate::lab::lease::Lease;
use crate::lab::worker::Waits;

/// An attempt, with the kinds of record of which it got none.
pub(super) struct Tried {
    pub attempt: Attempt,
    pub lost: BTreeSet<String>,
}

impl From<Attempt> for Tried {
    fn from(attempt: Attempt) -> Self {
        Self {
            attempt,
            lost: BTreeSet::new(),
        }
    }
}

impl Supervisor {
    pub(super) fn waits_of(&self, planned: &PlannedCase) -> Waits {
        let case = self.catalogue.get(&planned.key.id);
        match case {
            _ if self.waits_in_full || !planned.key.id.starts_with("exporter::") => Waits::InFull,
            Some(case) if case.is_route_smoke() => Waits::AsASmoke,
            // A waiver names what the whole wait finds.
            _ if self.has_a_waiver(planned) => Waits::InFull,
            _ => Waits::UnlessLost,
        }
    }

    fn has_a_waiver(&self, planned: &PlannedCase) -> bool {
        let waivers = self.waivers.get_or_init(|| self.run_dir.waivers().ok());
        // A file that cannot be read may hold one.
        waivers
            .as_ref()
            .is_none_or(|all| all.iter().any(|it| it.names(&planned.key)))
    }

    /// Gives one attempt, or two. The second begins while the first still waits, so that the two
    /// cost little more than one deadline.
    pub(super) fn try_smoke(
        &self,
        planned: &PlannedCase,
        lease: &Outcome<Option<Lease>>,
        when_overdue: &dyn Fn(),
    ) -> Result<Vec<Attempt>, RunError> {
        let tries = std::thread::scope(|scope| {
            let mut second = None;
            let first = self.attempt(planned, lease, &mut || {
                if self.may_spare_a_wait() {
                    second = Some(scope.spawn(|| self.attempt(planned, lease, &mut || ())));
                    when_overdue();
                }
            });
            let second = second.map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
            [first]
                .into_iter()
                .chain(second)
                .collect::<Result<Vec<_>, _>>()
        })?;
        if let [first, second] = &tries[..]
            && tries.iter().all(|it| it.attempt.verdict.fails(true))
        {
            for kind in first.lost.intersection(&second.lost) {
                self.losses().record(kind, &planned.key.id)?;
            }
        }
        Ok(tries.into_iter().map(|it| it.attempt).collect())
    }

    fn may_spare_a_wait(&self) -> bool {
        let may_rest = |planned: &PlannedCase| self.waits_of(planned) == Waits::UnlessLost;
        let plan = self.run_dir.read_plan();
        plan.is_ok_and(|plan| plan.cases.iter().any(may_rest))
    }
}
