//! Runs many cases at once: cards side by side, each under one lease, and timing cases last.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::Scope;

use doca_hil_reports::{Attempt, CaseKey, PlannedCase};

use super::{RunError, Supervisor, interrupt};
use crate::Stop;
use crate::lab::rig::CardAddress;
use crate::lab::worker::Waits;

pub trait Progress: Sync {
    fn started(&self, key: &CaseKey);
    fn finished(&self, attempt: &Attempt);
}

/// Cases that one thread runs in order: all of a card's, or a single one that needs no card.
struct Lane<'a> {
    card: Option<CardAddress>,
    cases: Vec<&'a PlannedCase>,
}

/// Lanes that threads take one after another.
struct Queue<'a> {
    lanes: &'a [Lane<'a>],
    next: AtomicUsize,
    error: OnceLock<RunError>,
}

struct Schedule<'a> {
    supervisor: &'a Supervisor,
    progress: &'a dyn Progress,
    /// A card that another run would not give up is not waited for twice.
    refused: Mutex<BTreeMap<CardAddress, Stop>>,
}

pub fn run_all(
    supervisor: &Supervisor,
    cases: &[PlannedCase],
    jobs: NonZeroUsize,
    progress: &dyn Progress,
) -> Result<(), RunError> {
    supervisor.sweep();
    // The lab may have been mended since an interruption.
    supervisor.losses().forget()?;
    let (alone, together) = cases.iter().partition(|planned| {
        let case = supervisor.catalogue.get(&planned.key.id);
        case.is_some_and(|case| case.runs_alone())
    });
    let schedule = Schedule {
        supervisor,
        progress,
        refused: Mutex::default(),
    };
    schedule.run(&lanes(supervisor, together), jobs.get())?;
    schedule.run(&lanes(supervisor, alone), 1)
}

/// Cards come first, since their lanes are the long ones, and then the smokes that others rest on.
fn lanes<'a>(supervisor: &Supervisor, cases: Vec<&'a PlannedCase>) -> Vec<Lane<'a>> {
    let card_of = |planned: &PlannedCase| {
        supervisor
            .addresses_of(Supervisor::card_of(planned)?)
            .first()
            .copied()
    };
    let on = |card| {
        let cases = cases.iter().copied();
        cases.filter(move |planned| card_of(planned) == card)
    };
    let cards: BTreeSet<_> = cases.iter().filter_map(|it| card_of(it)).collect();
    let per_card = cards.into_iter().map(|card| Lane {
        card: Some(card),
        cases: on(Some(card)).collect(),
    });
    let mut single = Vec::from_iter(on(None));
    single.sort_by_cached_key(|planned| supervisor.waits_of(planned) != Waits::AsASmoke);
    let single = single.into_iter().map(|planned| Lane {
        card: None,
        cases: vec![planned],
    });
    per_card.chain(single).collect()
}

impl Schedule<'_> {
    fn run(&self, lanes: &[Lane], jobs: usize) -> Result<(), RunError> {
        let queue = Queue {
            lanes,
            next: AtomicUsize::new(0),
            error: OnceLock::new(),
        };
        std::thread::scope(|scope| {
            (0..jobs.min(lanes.len())).for_each(|_| self.add_thread(scope, &queue));
        });
        queue.error.into_inner().map_or(Ok(()), Err)
    }

    fn add_thread<'s>(&'s self, scope: &'s Scope<'s, '_>, queue: &'s Queue) {
        scope.spawn(move || {
            // An overdue smoke only waits, so another thread takes this one's place.
            let is_replaced = Cell::new(false);
            let hand_over = || {
                if !is_replaced.replace(true) {
                    self.add_thread(scope, queue);
                }
            };
            let next = || queue.lanes.get(queue.next.fetch_add(1, Ordering::Relaxed));
            let mut lanes = std::iter::from_fn(|| (!is_replaced.get()).then(next)?);
            let worked = lanes.try_for_each(|lane| self.run_lane(lane, &hand_over));
            if let Err(error) = worked.and_then(|()| self.supervisor.sync()) {
                interrupt::request();
                let _ = queue.error.set(error);
            }
        });
    }

    fn run_lane(&self, lane: &Lane, when_overdue: &dyn Fn()) -> Result<(), RunError> {
        if interrupt::requested() {
            return Ok(());
        }
        if lane.card.is_some() {
            // The wait for a card can be long, and the last verdict should not wait with it.
            self.supervisor.sync()?;
        }
        let refused = || self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = lane.card.and_then(|card| refused().get(&card).cloned());
        let lease = earlier.map_or_else(|| self.supervisor.lease(lane.card), Err);
        if let (Some(card), Err(stop)) = (lane.card, &lease) {
            refused().insert(card, stop.clone());
        }
        for planned in lane.cases.iter().take_while(|_| !interrupt::requested()) {
            self.progress.started(&planned.key);
            self.progress.finished(&self.supervisor.execute_one_of_many(
                planned,
                &lease,
                when_overdue,
            )?);
        }
        Ok(())
    }
}
