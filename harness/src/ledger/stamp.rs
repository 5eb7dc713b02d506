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

/// The finaliser of SplitMix64. It is a bijection, so different inputs never collide.
fn mix(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ (word >> 31)
}

impl Stamp {
    /// 64 bits that differ for each record and each `lane`. Give every field a lane of its own,
    /// so that two swapped fields show.
    pub fn word(self, lane: u64) -> u64 {
        let record = mix(self.marker.rotate_left(32) ^ self.sequence);
        mix(record.wrapping_add(lane.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15)))
    }

    /// Fills `bytes` with the words of the lanes from `first_lane` on.
    pub fn fill(self, first_lane: u64, bytes: &mut [u8]) {
        for (chunk, lane) in bytes.chunks_mut(8).zip(first_lane..) {
            chunk.copy_from_slice(&self.word(lane).to_le_bytes()[..chunk.len()]);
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
        let (marker, sequence) = text.split_once('-').ok_or(NotAStamp)?;
        let is_hex = |digit: u8| matches!(digit, b'0'..=b'9' | b'a'..=b'f');
        let is_plain = sequence == "0" || sequence.starts_with(|first| matches!(first, '1'..='9'));
        if marker.len() != 16 || !marker.bytes().all(is_hex) || !is_plain {
            return Err(NotAStamp);
        }
        Ok(Self {
            marker: u64::from_str_radix(marker, 16).map_err(|_| NotAStamp)?,
            sequence: sequence.parse().map_err(|_| NotAStamp)?,
        })
    }
}
