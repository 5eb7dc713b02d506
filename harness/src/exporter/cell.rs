//! Up to eight bytes of a record's body, with all that is known before the stamp worked out once.

use super::FieldType;
use crate::ledger::{Lane, Stamp};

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
pub(super) enum Content {
    /// The two commonest elements, which need no look at their type.
    Integer,
    Double,
    Element {
        kind: FieldType,
        has_edges: bool,
    },
    /// `mask` clears the NUL at the end. With edges, this is the start of a text that may be short.
    Text {
        mask: u64,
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

    /// Writes eight bytes into each record, which comes with its stamp and that one's seed. Bytes
    /// beyond the cell's own are for the next cell or the seal to replace.
    #[inline]
    pub fn write<'a>(&self, records: impl Iterator<Item = (&'a (Stamp, u64), &'a mut [u8])>) {
        let (lane, number) = (self.lane, self.lane_number);
        match self.content {
            Content::Integer => self.put(records, |_, seed| lane.word(seed)),
            Content::Double => self.put(records, |_, seed| fraction(lane.word(seed)).to_bits()),
            Content::Text { mask, has_edges } => self.put(records, |stamp, seed| {
                // A short text has letters after its NUL too, as in a buffer that was used before.
                let nul = has_edges.then(|| stamp.edge(number, &[0xff, 0xff00]));
                lane.letters(seed) & mask & !nul.flatten().unwrap_or(0)
            }),
            Content::Element { kind, has_edges } => self.put(records, |stamp, seed| {
                let edge = has_edges.then(|| edge(kind, stamp, number)).flatten();
                edge.unwrap_or_else(|| ordinary(kind, lane.word(seed)))
            }),
        }
    }

    /// DOCA's hosts and Arm cores are all little-endian.
    #[inline]
    fn put<'a>(
        &self,
        records: impl Iterator<Item = (&'a (Stamp, u64), &'a mut [u8])>,
        bits: impl Fn(Stamp, u64) -> u64,
    ) {
        let offset = self.offset;
        for (&(stamp, seed), record) in records {
            record[offset..][..8].copy_from_slice(&bits(stamp, seed).to_le_bytes());
        }
    }
}

impl Content {
    pub fn of_element(kind: FieldType, has_edges: bool) -> Self {
        use FieldType::{Bool, Char, Double, Float};
        match (kind, has_edges) {
            (_, true) | (Bool | Char | Float, _) => Self::Element { kind, has_edges },
            (Double, _) => Self::Double,
            _ => Self::Integer,
        }
    }
}

fn fraction(word: u64) -> f64 {
    word as i64 as f64 / (1u64 << 44) as f64
}

#[inline(never)]
fn ordinary(kind: FieldType, word: u64) -> u64 {
    match kind {
        FieldType::Bool => word & 1,
        FieldType::Char => LETTERS[word as usize % LETTERS.len()].into(),
        FieldType::Float => (fraction(word) as f32).to_bits().into(),
        FieldType::Double => fraction(word).to_bits(),
        _ => word,
    }
}

#[inline(never)]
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
