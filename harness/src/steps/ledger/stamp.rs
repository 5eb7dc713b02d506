//! What identifies a record, and the values that follow from it.

use std::fmt;
use std::str::FromStr;

/// A record carries these two numbers. All else in it is computed from them, so nothing that was
/// sent needs to be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub marker: u64,
    pub sequence: u64,
}

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// The finaliser of SplitMix64. It is a bijection, so different inputs never collide.
const fn mix(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ (word >> 31)
}

/// Gives words for one multiplication each, where [`Stamp::word`] would set the pace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lane(u64);

impl Lane {
    pub const LETTER_BITS: u64 = u64::from_ne_bytes([0x0f; 8]);
    pub const FIRST_LETTERS: u64 = u64::from_ne_bytes([b'a'; 8]);

    pub const fn new(number: u64) -> Self {
        Self(mix(number.wrapping_add(GOLDEN_RATIO)) | 1)
    }

    /// The factor is odd, so different seeds never give one word.
    #[inline]
    pub fn word(self, seed: u64) -> u64 {
        let product = (seed ^ self.0).wrapping_mul(self.0);
        product ^ (product >> 32)
    }

    /// Eight letters from `a` to `p`.
    #[inline]
    pub fn letters(self, seed: u64) -> u64 {
        (self.word(seed) & Self::LETTER_BITS) + Self::FIRST_LETTERS
    }
}

impl Stamp {
    /// 64 bits that differ for each record and each `lane`. Give every field a lane of its own,
    /// so that two swapped fields show.
    #[inline]
    pub fn word(self, lane: u64) -> u64 {
        mix(self
            .seed()
            .wrapping_add(lane.wrapping_add(1).wrapping_mul(GOLDEN_RATIO)))
    }

    /// What the record adds to each of its words.
    #[inline]
    pub(crate) fn seed(self) -> u64 {
        mix(self.marker.rotate_left(32) ^ self.sequence)
    }

    /// Another marker, for a case that starts its account afresh.
    pub(crate) fn marker_after(marker: u64) -> u64 {
        mix(marker.wrapping_add(1))
    }

    /// Fills `bytes` with the words of the lanes from `first_lane` on.
    #[inline]
    pub fn fill(self, first_lane: u64, bytes: &mut [u8]) {
        let (words, rest) = bytes.as_chunks_mut();
        for (word, lane) in words.iter_mut().zip(first_lane..) {
            *word = self.word(lane).to_le_bytes();
        }
        if !rest.is_empty() {
            let last = self.word(first_lane + words.len() as u64).to_le_bytes();
            rest.copy_from_slice(&last[..rest.len()]);
        }
    }

    /// One of `edges` in every other record, else `None`. Any run of twice as many records as
    /// there are edges holds them all.
    pub fn edge<T: Copy>(self, lane: u64, edges: &[T]) -> Option<T> {
        let turn = self.sequence.wrapping_add(lane);
        let index = (turn / 2).checked_rem(edges.len() as u64)?;
        turn.is_multiple_of(2).then(|| edges[index as usize])
    }
}

/// As text, for a label or a log attribute: the marker in hex, a dash and the sequence number.
impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}-{}", self.marker, self.sequence)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is not a marker and a sequence number")]
pub struct NotAStamp;

impl FromStr for Stamp {
    type Err = NotAStamp;

    /// Takes only what `Display` gives, so that no altered text reads as the original.
    fn from_str(text: &str) -> Result<Self, NotAStamp> {
        let (marker, rest) = text.as_bytes().split_first_chunk::<16>().ok_or(NotAStamp)?;
        let (b"-0" | [b'-', b'1'..=b'9', ..]) = rest else {
            return Err(NotAStamp);
        };
        // With no branch for each digit, since a receiver does this for every record.
        let (mut value, mut is_hex) = (0, true);
        for &digit in marker {
            is_hex &= digit.is_ascii_digit() | (b'a'..=b'f').contains(&digit);
            value = value << 4 | u64::from((digit & 0xf) + 9 * (digit >> 6));
        }
        let sequence = text.get(17..).and_then(|digits| digits.parse().ok());
        Ok(Self {
            marker: value,
            sequence: sequence.filter(|_| is_hex).ok_or(NotAStamp)?,
        })
    }
}
