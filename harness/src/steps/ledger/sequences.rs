//! A set of sequence numbers that stays small.

use std::collections::VecDeque;
use std::ops::Range;

/// Numbers that arrive about in order take a few words. At worst a number takes one bit.
#[derive(Clone, Debug, Default)]
pub(super) struct Sequences {
    /// How many words before the window are full.
    full_words: u64,
    window: VecDeque<u64>,
}

impl Sequences {
    /// Whether it is new.
    #[inline]
    pub fn insert(&mut self, sequence: u64) -> bool {
        let Some(index) = (sequence / 64).checked_sub(self.full_words) else {
            return false;
        };
        let (index, bit) = (index as usize, 1 << (sequence % 64));
        if index >= self.window.len() {
            self.window.resize(index + 1, 0);
        }
        let is_new = self.window[index] & bit == 0;
        self.window[index] |= bit;
        self.drop_full_words();
        is_new
    }

    /// Whether all of them are new. If one is not, none is added.
    pub fn insert_if_new(&mut self, run: Range<u64>) -> bool {
        let Some(start) = run.start.checked_sub(self.full_words * 64) else {
            return false;
        };
        let end = start + (run.end - run.start);
        let below = |number: u64, word: u64| match number.saturating_sub(word * 64) {
            bits @ ..64 => (1 << bits) - 1,
            _ => u64::MAX,
        };
        let words = (start / 64..end.div_ceil(64))
            .map(|it| (it as usize, below(end, it) & !below(start, it)));
        if words
            .clone()
            .any(|(index, bits)| self.window.get(index).is_some_and(|it| it & bits != 0))
        {
            return false;
        }
        self.window
            .resize(self.window.len().max(end.div_ceil(64) as usize), 0);
        words.for_each(|(index, bits)| self.window[index] |= bits);
        self.drop_full_words();
        true
    }

    #[inline]
    fn drop_full_words(&mut self) {
        while self.window.front() == Some(&u64::MAX) {
            self.window.pop_front();
            self.full_words += 1;
        }
    }

    pub fn contains(&self, sequence: u64) -> bool {
        let Some(index) = (sequence / 64).checked_sub(self.full_words) else {
            return true;
        };
        let word = self.window.get(index as usize);
        word.is_some_and(|word| word >> (sequence % 64) & 1 == 1)
    }

    /// The numbers below `end` that it lacks.
    pub fn gaps(&self, end: u64) -> impl Iterator<Item = u64> {
        (self.full_words * 64..end).filter(|&sequence| !self.contains(sequence))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_that_arrive_nearly_in_order_take_no_room() {
        let mut sequences = Sequences::default();
        assert!((0..1_000_000).all(|number| sequences.insert(number ^ 0x3F)));
        assert!(sequences.window.capacity() <= 8);
        assert_eq!(
            sequences.gaps(1_000_002).collect::<Vec<_>>(),
            [1_000_000, 1_000_001]
        );
    }

    #[test]
    fn a_run_is_added_whole_or_not_at_all() {
        let mut sequences = Sequences::default();
        assert!(
            sequences.insert_if_new(0..70)
                && sequences.insert_if_new(128..192)
                && sequences.insert_if_new(71..127)
        );
        for taken in [3..4, 69..71, 70..72, 127..129, 191..300] {
            assert!(!sequences.insert_if_new(taken));
        }
        assert_eq!(Vec::from_iter(sequences.gaps(193)), [70, 127, 192]);
    }

    #[test]
    fn scattered_numbers_take_a_bit_each() {
        let mut sequences = Sequences::default();
        assert!(sequences.insert(9_999_999));
        assert_eq!(sequences.window.len() * 8, 1_250_000);
    }
}
