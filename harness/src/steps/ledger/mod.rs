//! Reconciles what was sent against what was seen.
//!
//! The sender takes a [`Stamp`] for each record, flow or log event, and computes its values from
//! that. Whoever reads the receiver recomputes them from the stamp that a sighting carries.

mod alteration;
mod balance;
mod sequences;
mod stamp;
#[cfg(test)]
mod tests;

use std::fmt::{Debug, Display};
use std::ops::Range;

pub(crate) use alteration::{Alteration, Change};
pub use balance::{Balance, Tally};
use sequences::Sequences;
pub(crate) use stamp::Lane;
pub use stamp::{NotAStamp, Stamp};

use crate::Outcome;

#[derive(Clone, Debug)]
pub struct Ledger {
    marker: u64,
    seen: Sequences,
    distinct: u64,
    allowed_losses: Vec<Range<u64>>,
    /// All but what is missing, which is worked out on demand.
    running: Balance,
}

impl Ledger {
    /// `noun` is plural, as in "flows".
    pub fn new(marker: u64, noun: &'static str) -> Self {
        Self {
            marker,
            seen: Sequences::default(),
            distinct: 0,
            allowed_losses: Vec::new(),
            running: Balance::new(noun, 0),
        }
    }

    /// For a receiver that others use too: foreign sightings are counted, but are no fault.
    pub fn at_shared_receiver(mut self) -> Self {
        self.running.is_shared = true;
        self
    }

    /// The same sendings with nothing seen, for another look or another receiver.
    pub fn unseen(&self) -> Self {
        let mut fresh = Self::new(self.marker, self.running.noun);
        fresh.allowed_losses.clone_from(&self.allowed_losses);
        fresh.running.sent = self.running.sent;
        fresh.running.is_shared = self.running.is_shared;
        fresh
    }

    pub fn marker(&self) -> u64 {
        self.marker
    }

    pub fn sent(&self) -> u64 {
        self.running.sent
    }

    pub fn stamp(&self, sequence: u64) -> Stamp {
        Stamp {
            marker: self.marker,
            sequence,
        }
    }

    /// Counts one more as sent. Sequence numbers start at 0.
    pub fn issue(&mut self) -> Stamp {
        self.running.sent += 1;
        self.stamp(self.running.sent - 1)
    }

    /// Counts `count` more as sent, at once.
    pub fn issue_many(&mut self, count: u64) -> impl Iterator<Item = Stamp> + Clone + use<> {
        let (marker, first) = (self.marker, self.running.sent);
        self.running.sent += count;
        (first..first + count).map(move |sequence| Stamp { marker, sequence })
    }

    /// These may be lost, as while the receiver was down. They still may not repeat or change.
    pub fn allow_loss(&mut self, sequences: Range<u64>) {
        self.allowed_losses.push(sequences);
    }

    /// Records a sighting of `stamp`, with the values that it has and those that it should have.
    pub fn see<T: PartialEq + Debug>(&mut self, stamp: Stamp, observed: T, expected: T) {
        if observed == expected {
            self.see_intact(stamp);
        } else {
            self.see_altered(stamp, format_args!("has {observed:?} for {expected:?}"));
        }
    }

    /// Records a sighting whose values the caller has found right.
    pub fn see_intact(&mut self, stamp: Stamp) {
        match self.admit(stamp) {
            Some(true) => self.running.intact += 1,
            Some(false) => self
                .running
                .repeated
                .add(format_args!("#{}", stamp.sequence)),
            None => {}
        }
    }

    /// Records the first sightings of these, if that is what they all are, and says whether it has.
    pub(crate) fn see_new_and_intact(&mut self, run: Range<u64>) -> bool {
        let (count, are_new) = (
            run.end - run.start,
            run.end <= self.sent() && self.seen.insert_if_new(run),
        );
        if are_new {
            self.distinct += count;
            self.running.intact += count;
        }
        are_new
    }

    /// `how` completes a sentence about it, as in "has 7 for 9 in field count".
    pub fn see_altered(&mut self, stamp: Stamp, how: impl Display) {
        if self.admit(stamp).is_some() {
            self.running.first_altered.get_or_insert(stamp.sequence);
            self.running
                .altered
                .add(format_args!("#{} {how}", stamp.sequence));
        }
    }

    /// As [`Self::see_altered`], where the kind of change is known. `name` says what was sent.
    pub(crate) fn see_alteration(&mut self, stamp: Stamp, name: &str, alteration: &Alteration) {
        self.see_altered(stamp, format_args!("{name}{}", alteration.how));
        self.running
            .alteration
            .get_or_insert_with(|| alteration.clone());
    }

    /// The first that was altered, or else the first that is missing.
    ///
    /// None where a loss was allowed: the receiver was then disturbed, which no reproducer repeats.
    pub(crate) fn first_to_reproduce(&self) -> Option<Stamp> {
        let sequence = self
            .running
            .first_altered
            .or_else(|| self.missing().next())?;
        self.allowed_losses.is_empty().then(|| self.stamp(sequence))
    }

    /// Records a sighting that carries no stamp.
    pub fn see_foreign(&mut self, what: impl Display) {
        self.running.foreign.add(format_args!("{what}"));
    }

    /// Whether this is the first sighting, or `None` if it was never sent.
    #[inline]
    fn admit(&mut self, stamp: Stamp) -> Option<bool> {
        if stamp.marker != self.marker {
            self.see_foreign(stamp);
            return None;
        }
        if stamp.sequence >= self.running.sent {
            self.running
                .altered
                .add(format_args!("#{} was never sent", stamp.sequence));
            return None;
        }
        let is_first = self.seen.insert(stamp.sequence);
        self.distinct += u64::from(is_first);
        Some(is_first)
    }

    /// Intact or not.
    pub fn has_seen(&self, sequence: u64) -> bool {
        self.seen.contains(sequence)
    }

    /// How many of those sent were seen, intact or not.
    pub fn seen(&self) -> u64 {
        self.distinct
    }

    /// The last one sent has been seen. On an ordered path, nothing more is then on its way.
    pub fn has_seen_last(&self) -> bool {
        self.sent()
            .checked_sub(1)
            .is_some_and(|last| self.has_seen(last))
    }

    /// Nothing is missing, so there is nothing left to wait for.
    pub fn is_complete(&self) -> bool {
        self.missing().next().is_none()
    }

    /// In ascending order.
    pub fn missing(&self) -> impl Iterator<Item = u64> {
        let may_be_lost =
            |sequence: &u64| self.allowed_losses.iter().any(|run| run.contains(sequence));
        self.seen
            .gaps(self.sent())
            .filter(move |sequence| !may_be_lost(sequence))
    }

    pub fn balance(&self) -> Balance {
        let mut count = 0;
        let mut runs: Vec<Range<u64>> = Vec::new();
        for sequence in self.missing() {
            count += 1;
            let has_room = runs.len() < balance::EXAMPLES;
            match runs.last_mut().filter(|run| run.end == sequence) {
                Some(run) => run.end += 1,
                None if has_room => runs.push(sequence..sequence + 1),
                None => {}
            }
        }
        let describe = |run: Range<u64>| match run.end - 1 {
            last if last == run.start => format!("#{last}"),
            last => format!("#{} to #{last}", run.start),
        };
        let examples = runs.into_iter().map(describe).collect();
        Balance {
            missing: Tally { count, examples },
            ..self.running.clone()
        }
    }

    /// Judges the clause that all which was sent arrived once and unchanged.
    pub fn expect_even(&self) -> Outcome {
        self.balance().expect_even()
    }
}
