//! Up to eight bytes of a record's body, with all that is known before the stamp worked out once.

use super::FieldType;
use crate::steps::ledger::{Lane, Stamp};

const FLOAT_EDGES: [f32; 9] = [
    0.0,
    -0.0,
    f32::MAX,
    f32::MIN,
    f32::MIN_POSITIVE,
    f32::from_bits(1),
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];
pub(super) const DOUBLE_EDGES: [f64; 9] = [
    0.0,
    -0.0,
    f64::MAX,
    f64::MIN,
    f64::MIN_POSITIVE,
    f64::from_bits(1),
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];
const LETTERS: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyzABCDEF";

#[derive(Clone, Debug)]
pub(super) struct Cell {
    offset: usize,
    lane_number: u64,
    lane: Lane,
    content: Content,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(super) enum Content {
    /// An integer or letters: the lane's word, masked and raised.
    Bits {
        keep: u64,
        add: u64,
    },
    Double,
    /// With a fourth variant, each cell would cost an indirect jump.
    Rare(Rare),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Rare {
    /// The start of a text that may be short.
    ShortText {
        mask: u64,
    },
    /// A part of a text that comes again after `period` records.
    RepeatedText {
        mask: u64,
        period: u64,
    },
    Element {
        kind: FieldType,
        has_edges: bool,
    },
}

impl Cell {
    pub fn new(offset: usize, lane_number: u64, content: Content) -> Self {
        Self {
            offset,
            lane_number,
            lane: Lane::new(lane_number),
            content,
        }
    }

    /// Writes eight bytes. Those beyond its own are for the next cell or the seal to replace.
    /// DOCA's hosts and Arm cores are all little-endian.
    #[inline]
    pub fn write(&self, stamp: Stamp, seed: u64, record: &mut [u8]) {
        let word = self.lane.word(seed);
        let bits = match &self.content {
            Content::Bits { keep, add } => (word & keep) + add,
            Content::Double => fraction(word).to_bits(),
            Content::Rare(rare) => self.rare(rare, stamp),
        };
        record[self.offset..][..8].copy_from_slice(&bits.to_le_bytes());
    }

    /// The same for each of many records, which asks for the cell's content only once.
    #[inline]
    pub fn write_all<'a>(&self, records: impl Iterator<Item = (&'a (Stamp, u64), &'a mut [u8])>) {
        let (lane, place) = (self.lane, self.offset..self.offset + 8);
        match self.content {
            Content::Bits { keep, add } => records.for_each(|((_, seed), record)| {
                record[place.clone()]
                    .copy_from_slice(&((lane.word(*seed) & keep) + add).to_le_bytes());
            }),
            Content::Double => records.for_each(|((_, seed), record)| {
                record[place.clone()].copy_from_slice(&fraction(lane.word(*seed)).to_le_bytes());
            }),
            Content::Rare(_) => {
                records.for_each(|(&(stamp, seed), record)| self.write(stamp, seed, record))
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn rare(&self, rare: &Rare, stamp: Stamp) -> u64 {
        let (seed, number) = (stamp.seed(), self.lane_number);
        match *rare {
            // It has letters after its NUL too, as in a buffer that was used before.
            Rare::ShortText { mask } => {
                self.lane.letters(seed) & mask & !stamp.edge(number, &[0xff, 0xff00]).unwrap_or(0)
            }
            Rare::RepeatedText { mask, period } => {
                let sequence = stamp.sequence % period;
                self.lane.letters(Stamp { sequence, ..stamp }.seed()) & mask
            }
            Rare::Element { kind, has_edges } => {
                let edge = has_edges.then(|| edge(kind, stamp, number)).flatten();
                edge.unwrap_or_else(|| ordinary(kind, self.lane.word(seed)))
            }
        }
    }
}

impl Content {
    pub fn of_element(kind: FieldType, has_edges: bool) -> Self {
        use FieldType::{Bool, Char, Double, Float};
        match (kind, has_edges) {
            (_, true) | (Bool | Char | Float, _) => Self::Rare(Rare::Element { kind, has_edges }),
            (Double, _) => Self::Double,
            _ => Self::Bits {
                keep: u64::MAX,
                add: 0,
            },
        }
    }

    /// The next part of a text that has `left` bytes to go, the last of them a NUL.
    pub fn of_text(left: usize, may_be_short: bool, period: Option<u64>) -> Self {
        let mask = if left > 8 {
            u64::MAX
        } else {
            !(0xff << (8 * (left - 1)))
        };
        if let Some(period) = period {
            return Self::Rare(Rare::RepeatedText { mask, period });
        }
        if may_be_short {
            return Self::Rare(Rare::ShortText { mask });
        }
        Self::Bits {
            keep: Lane::LETTER_BITS & mask,
            add: Lane::FIRST_LETTERS & mask,
        }
    }
}

fn fraction(word: u64) -> f64 {
    word as i64 as f64 / (1u64 << 44) as f64
}

fn ordinary(kind: FieldType, word: u64) -> u64 {
    match kind {
        FieldType::Bool => word & 1,
        FieldType::Char => LETTERS[word as usize % LETTERS.len()].into(),
        FieldType::Float => (fraction(word) as f32).to_bits().into(),
        FieldType::Double => fraction(word).to_bits(),
        _ => word,
    }
}

fn edge(kind: FieldType, stamp: Stamp, lane: u64) -> Option<u64> {
    let sign = 1 << (8 * kind.size() - 1);
    // The last two are the first integers that a float and a double cannot hold.
    let integers = [0, 1, u64::MAX, sign, sign - 1, (1 << 24) + 1, (1 << 53) + 1];
    match kind {
        FieldType::Bool => stamp.edge(lane, &[0, 1]),
        // Above 127 its value would depend on the platform's `char`.
        FieldType::Char => stamp.edge(lane, &[0, 1, 127]),
        FieldType::Float => stamp
            .edge(lane, &FLOAT_EDGES)
            .map(|edge| edge.to_bits().into()),
        FieldType::Double => stamp.edge(lane, &DOUBLE_EDGES).map(f64::to_bits),
        _ => stamp.edge(lane, &integers),
    }
}
