//! One field of a record type, and the values that it takes.

use super::FieldType;
use crate::ledger::{Stamp, put_low_bytes};

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub kind: FieldType,
    /// 1 for a scalar. An array of `char` holds a NUL-terminated text.
    pub elements: u16,
    has_edges: bool,
}

/// One element of a field, or the whole text of a `char` array.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(String),
}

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
const DOUBLE_EDGES: [f64; 9] = [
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

impl Column {
    /// Any run of this many records holds every edge of every column.
    pub const EDGE_CYCLE: u64 = 2 * DOUBLE_EDGES.len() as u64;

    /// Its values use every bit of an integer, and are finite for a float.
    pub fn new(name: impl Into<String>, kind: FieldType, elements: u16) -> Self {
        Self {
            name: name.into(),
            kind,
            elements,
            has_edges: false,
        }
    }

    /// Every other value is then at an edge of the type, infinities and NaN included.
    pub fn with_edges(self) -> Self {
        Self {
            has_edges: true,
            ..self
        }
    }

    pub fn size(&self) -> usize {
        self.kind.size() * usize::from(self.elements)
    }

    fn is_text(&self) -> bool {
        self.kind == FieldType::Char && self.elements > 1
    }

    /// Fills the field's `bytes`. It uses one lane for each element.
    pub(super) fn write(&self, stamp: Stamp, first_lane: u64, bytes: &mut [u8]) {
        if self.is_text() {
            return self.write_text(stamp, first_lane, bytes);
        }
        for (element, lane) in bytes.chunks_exact_mut(self.kind.size()).zip(first_lane..) {
            let edge = self.has_edges.then(|| self.edge(stamp, lane)).flatten();
            let bits = edge.unwrap_or_else(|| self.ordinary(stamp.word(lane)));
            put_low_bytes(bits, element);
        }
    }

    /// A short text has letters after its NUL too, as in a buffer that was used before.
    fn write_text(&self, stamp: Stamp, lane: u64, bytes: &mut [u8]) {
        let (words, rest) = bytes.as_chunks_mut();
        for (word, lane) in words.iter_mut().zip(lane..) {
            *word = stamp.letters(lane);
        }
        if !rest.is_empty() {
            rest.copy_from_slice(&stamp.letters(lane + words.len() as u64)[..rest.len()]);
        }
        bytes[bytes.len() - 1] = 0;
        if let Some(length) = stamp.edge(lane, &[0, 1]).filter(|_| self.has_edges) {
            bytes[length] = 0;
        }
    }

    fn ordinary(&self, word: u64) -> u64 {
        let fraction = word as i64 as f64 / (1u64 << 44) as f64;
        match self.kind {
            FieldType::Bool => word & 1,
            FieldType::Char => LETTERS[word as usize % LETTERS.len()].into(),
            FieldType::Float => (fraction as f32).to_bits().into(),
            FieldType::Double => fraction.to_bits(),
            _ => word,
        }
    }

    fn edge(&self, stamp: Stamp, lane: u64) -> Option<u64> {
        let sign = 1 << (8 * self.kind.size() - 1);
        // The last two are the first integers that a float and a double cannot hold.
        let integers = [0, 1, u64::MAX, sign, sign - 1, (1 << 24) + 1, (1 << 53) + 1];
        match self.kind {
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

    /// What the field's `bytes` mean.
    pub(super) fn read(&self, bytes: &[u8]) -> Vec<Value> {
        use FieldType::*;
        if self.is_text() {
            let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
            return vec![Value::Text(String::from_utf8_lossy(text).into_owned())];
        }
        let unused = 64 - 8 * self.kind.size();
        let value = |element: &[u8]| {
            let bits = element
                .iter()
                .rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            match self.kind {
                Bool => Value::Bool(bits != 0),
                Float => Value::Float(f32::from_bits(bits as u32).into()),
                Double => Value::Float(f64::from_bits(bits)),
                Char | Short | Int | Long | LongLong | Int8 | Int16 | Int32 | Int64 => {
                    Value::Signed((bits << unused) as i64 >> unused)
                }
                UChar | UShort | UInt | ULong | ULongLong | UInt8 | UInt16 | UInt32 | UInt64 => {
                    Value::Unsigned(bits)
                }
            }
        };
        bytes.chunks_exact(self.kind.size()).map(value).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    fn cycle(column: &Column) -> Vec<Value> {
        let values = |sequence| {
            let mut bytes = vec![0xFF; column.size()];
            column.write(
                Stamp {
                    marker: 7,
                    sequence,
                },
                3,
                &mut bytes,
            );
            column.read(&bytes)
        };
        (0..Column::EDGE_CYCLE).flat_map(values).collect()
    }

    #[rstest]
    #[case(FieldType::Int8, 1, Value::Signed(-128))]
    #[case(FieldType::Short, 1, Value::Signed(32767))]
    #[case(FieldType::Long, 1, Value::Signed(i64::MIN))]
    #[case(FieldType::UInt, 1, Value::Unsigned(u32::MAX.into()))]
    #[case(FieldType::UInt64, 1, Value::Unsigned((1 << 53) + 1))]
    #[case(FieldType::Float, 1, Value::Float(f32::MAX.into()))]
    #[case(FieldType::Double, 1, Value::Float(f64::NEG_INFINITY))]
    #[case(FieldType::Char, 9, Value::Text(String::new()))]
    fn one_cycle_holds_the_edge_only_when_asked(
        #[case] kind: FieldType,
        #[case] elements: u16,
        #[case] edge: Value,
    ) {
        let column = Column::new("x", kind, elements);
        assert!(!cycle(&column).contains(&edge));
        assert!(cycle(&column.with_edges()).contains(&edge));
    }

    #[test]
    fn a_text_leaves_room_for_its_nul() {
        let texts = cycle(&Column::new("x", FieldType::Char, 9));
        assert!(
            texts
                .iter()
                .all(|text| matches!(text, Value::Text(text) if text.len() == 8))
        );
    }
}
