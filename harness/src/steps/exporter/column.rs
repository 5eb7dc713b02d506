//! One field of a record type, and the values that it takes.

use super::FieldType;
use super::cell::{Cell, Content, DOUBLE_EDGES};

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub kind: FieldType,
    /// 1 for a scalar. An array of `char` holds a NUL-terminated text.
    pub elements: u16,
    has_edges: bool,
    /// After so many records, its values come again.
    period: Option<u64>,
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
            period: None,
        }
    }

    /// Every other value is then at an edge of the type, infinities and NaN included.
    pub fn with_edges(self) -> Self {
        Self {
            has_edges: true,
            ..self
        }
    }

    /// For a text.
    pub(crate) fn repeating_after(self, records: u64) -> Self {
        Self {
            period: Some(records),
            ..self
        }
    }

    pub fn size(&self) -> usize {
        self.kind.size() * usize::from(self.elements)
    }

    fn is_text(&self) -> bool {
        self.kind == FieldType::Char && self.elements > 1
    }

    /// The cells of a field at that offset. It uses at most one lane for each element.
    pub(super) fn cells(&self, offset: usize, first_lane: u64) -> impl Iterator<Item = Cell> {
        let width = if self.is_text() { 8 } else { self.kind.size() };
        let starts = (0..self.size()).step_by(width);
        let content = move |start: usize| match self.is_text() {
            true => Content::of_text(
                self.size() - start,
                self.has_edges && start == 0,
                self.period,
            ),
            false => Content::of_element(self.kind, self.has_edges),
        };
        starts
            .zip(first_lane..)
            .map(move |(start, lane)| Cell::new(offset + start, lane, content(start)))
    }

    /// What the field's `bytes` mean.
    pub(crate) fn read(&self, bytes: &[u8]) -> Vec<Value> {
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
    use crate::steps::ledger::Stamp;
    use rstest::rstest;

    fn cycle(column: &Column) -> Vec<Value> {
        let values = |sequence| {
            let (mut bytes, stamp) = (
                vec![0xFF; column.size() + 8],
                Stamp {
                    marker: 7,
                    sequence,
                },
            );
            for cell in column.cells(0, 3) {
                cell.write(stamp, stamp.seed(), &mut bytes);
            }
            column.read(&bytes[..column.size()])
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
