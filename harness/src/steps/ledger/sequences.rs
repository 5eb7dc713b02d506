//! A set of sequence numbers that stays small.

use std::collections::VecDeque;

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
        while self.window.front() == Some(&u64::MAX) {
            self.window.pop_front();
            self.full_words += 1;
        }
        is_new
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
    fn scattered_numbers_take_a_bit_each() {
        let mut sequences = Sequences::default();
        assert!(sequences.insert(9_999_999));
        assert_eq!(sequences.window.len() * 8, 1_250_000);
    }
}
