//! Which samples exist at a given time, when each was taken, and which a query hands out.

use std::ops::Range;

/// A stretch of sampling at one period.
struct Phase {
    first: u64,
    /// Sample `first` is taken one period later.
    start: u64,
    period: u64,
}

pub struct Ring {
    capacity: u64,
    /// In single mode, the sample at which this cycle ends.
    end: Option<u64>,
    /// The first sample that no query has returned.
    pub next: u64,
    phases: Vec<Phase>,
}

impl Ring {
    pub fn new(capacity: u64, single: bool, period: u64, now: u64) -> Self {
        Self {
            capacity,
            end: single.then_some(capacity),
            next: 0,
            phases: vec![Phase {
                first: 0,
                start: now,
                period,
            }],
        }
    }

    /// How many samples have been taken in all.
    fn taken(&self, now: u64) -> u64 {
        let phase = self
            .phases
            .iter()
            .rfind(|phase| phase.start <= now)
            .unwrap_or(&self.phases[0]);
        let taken = phase.first + now.saturating_sub(phase.start) / phase.period;
        taken.min(self.end.unwrap_or(u64::MAX))
    }

    /// The time that a sample covers. It is taken at the end.
    pub fn window(&self, sample: u64) -> Range<u64> {
        let at = self
            .phases
            .partition_point(|phase| phase.first <= sample)
            .saturating_sub(1);
        let phase = &self.phases[at];
        let start = phase.start + sample.saturating_sub(phase.first) * phase.period;
        start..start.saturating_add(phase.period)
    }

    /// Hands out up to `most` new samples, and says whether older ones were overwritten.
    pub fn fetch(&mut self, now: u64, most: u64) -> (Range<u64>, bool) {
        let taken = self.taken(now).max(self.next);
        let first = self.next.max(taken.saturating_sub(self.capacity));
        let lost = first > self.next;
        self.next = taken.min(first + most);
        (first..self.next, lost)
    }

    pub fn is_cycle_over(&self, now: u64) -> bool {
        self.end.is_none_or(|end| self.taken(now) == end)
    }

    /// Begins another cycle. What was not read of the last is gone.
    pub fn restart(&mut self, period: u64, now: u64) {
        self.next = self.taken(now);
        self.end = self.end.map(|_| self.next + self.capacity);
        self.phases = vec![Phase {
            first: self.next,
            start: now,
            period,
        }];
    }

    pub fn change_period(&mut self, period: u64, now: u64) {
        let first = self.taken(now);
        let forgotten = self
            .phases
            .partition_point(|phase| phase.first + self.capacity < first);
        self.phases.drain(..forgotten.saturating_sub(1));
        self.phases.push(Phase {
            first,
            start: now,
            period,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_each_sample_once_and_hears_of_a_loss() {
        let mut ring = Ring::new(4, false, 10, 100);
        assert_eq!(ring.fetch(109, 8), (0..0, false));
        assert_eq!(ring.fetch(140, 3), (0..3, false));
        assert_eq!(ring.fetch(170, 8), (3..7, false));
        assert_eq!(ring.fetch(220, 2), (8..10, true));
        assert_eq!(ring.fetch(220, 8), (10..12, false));
        assert_eq!(ring.window(11), 210..220);
    }

    #[test]
    fn single_mode_halts_until_it_is_restarted() {
        let mut ring = Ring::new(4, true, 10, 0);
        assert!(!ring.is_cycle_over(39));
        assert_eq!(ring.fetch(1000, 3), (0..3, false));
        assert!(ring.is_cycle_over(1000));
        ring.restart(10, 1000);
        assert_eq!(ring.fetch(5000, 8), (4..8, false));
        assert_eq!(ring.window(4), 1000..1010);
    }

    #[test]
    fn a_new_period_leaves_unread_samples_as_they_were() {
        let mut ring = Ring::new(8, false, 10, 0);
        ring.change_period(100, 25);
        assert_eq!(ring.fetch(230, 8), (0..4, false));
        assert_eq!(
            [0, 1, 2, 3].map(|sample| ring.window(sample).end),
            [10, 20, 125, 225]
        );
    }
}
