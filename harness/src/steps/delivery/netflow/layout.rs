//! NetFlow records whose every byte follows from their stamp.

use std::ops::Range;
use std::sync::Arc;

use doca_hil_receivers::netflow::{Field, Flow};

use crate::steps::exporter::{Netflow, Template};
use crate::steps::ledger::{Lane, Stamp};
use crate::{Outcome, legal};

/// The two IPv6 addresses hold the stamp, since every collector keeps them whole.
const STAMP: u16 = 27;
const SEAL: u16 = 28;
const PROTOCOL: u16 = 4;
const SOURCE_MASK: u16 = 9;
const DESTINATION_MASK: u16 = 13;

/// The first byte and the others: zero, the top bit alone, all bits but that, and all bits.
const EDGES: [(u8, u8); 4] = [(0, 0), (0x80, 0), (0x7f, 0xff), (0xff, 0xff)];
/// The edges recur after this many records.
const CYCLE: usize = 2 * EDGES.len();

/// The fields of a template, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout(Arc<Parts>);

/// A record starts as random bytes. Some fields are then set to an edge, and a few to a legal value.
#[derive(Debug, PartialEq, Eq)]
struct Parts {
    fields: Vec<Field>,
    length: usize,
    /// For each turn of the cycle and each word: its lane, the bits to keep, and those to set.
    masks: [Vec<(Lane, u64, u64)>; CYCLE],
    constrained: Vec<(u16, Range<usize>)>,
}

impl Layout {
    /// These ids and lengths, between the two fields that hold the stamp.
    pub fn around(fields: impl IntoIterator<Item = (u16, u16)>) -> Self {
        Self::of([(STAMP, 16)].into_iter().chain(fields).chain([(SEAL, 16)]))
    }

    fn of(fields: impl IntoIterator<Item = (u16, u16)>) -> Self {
        let fields = Vec::from_iter(fields.into_iter().map(|(id, length)| Field { id, length }));
        let (mut constrained, mut length) = (Vec::new(), 0);
        for field in &fields {
            let place = length..length + usize::from(field.length);
            length = place.end;
            if [STAMP, SEAL, PROTOCOL, SOURCE_MASK, DESTINATION_MASK].contains(&field.id) {
                constrained.push((field.id, place));
            }
        }
        Self(Arc::new(Parts {
            masks: std::array::from_fn(|turn| edge_masks(&fields, turn as u64)),
            fields,
            length,
            constrained,
        }))
    }

    /// The 165-byte record of NVIDIA's NetFlow sample.
    pub fn sample() -> Self {
        let ids = [
            8, 12, 27, 28, 15, 62, 10, 14, 7, 11, 6, 4, 5, 16, 17, 9, 13, 2, 1, 22, 21, 280, 96,
        ];
        let lengths = [
            4, 4, 16, 16, 4, 16, 2, 2, 2, 2, 1, 1, 1, 2, 2, 1, 1, 4, 4, 4, 4, 8, 64,
        ];
        Self::of(ids.into_iter().zip(lengths))
    }

    /// Layouts of each length modulo four. Two differ only in order, and two only in widths.
    pub fn assortment() -> [Self; 6] {
        [
            Self::sample(),
            Self::around([(7, 2), (11, 2)]),
            Self::around([(11, 2), (7, 2)]),
            Self::around([(1, 8), (2, 4), (10, 2)]),
            Self::around([(1, 4), (2, 8), (10, 2)]),
            Self::around([(56, 6), (5, 1)]),
        ]
    }

    pub fn fields(&self) -> &[Field] {
        &self.0.fields
    }

    pub(crate) fn template(&self, library: Netflow) -> Outcome<Template> {
        let template = legal(library.template_create())?;
        for &Field { id, length } in self.fields() {
            let field = legal(library.field_create())?;
            legal(field.set_type(id))?;
            legal(field.set_len(length))?;
            legal(template.add_field(&field))?;
        }
        Ok(template)
    }

    pub(super) fn record(&self, stamp: Stamp) -> Vec<u8> {
        let mut record = Vec::new();
        self.write(stamp, &mut record);
        record
    }

    /// Appends the record to `bytes`.
    pub fn write(&self, stamp: Stamp, bytes: &mut Vec<u8>) {
        let (start, masks) = (bytes.len(), &self.0.masks[stamp.sequence as usize % CYCLE]);
        bytes.resize(start + 8 * masks.len(), 0);
        let (record, seed) = (&mut bytes[start..], stamp.seed());
        for (word, (lane, keep, set)) in record.as_chunks_mut().0.iter_mut().zip(masks) {
            *word = (lane.word(seed) & keep | set).to_le_bytes();
        }
        for (id, place) in &self.0.constrained {
            constrain(*id, stamp, &mut record[place.clone()]);
        }
        bytes.truncate(start + self.0.length);
    }

    /// Where the stamp lies in a record.
    pub(crate) fn stamp_offset(&self) -> usize {
        let before = self.fields().iter().take_while(|field| field.id != STAMP);
        before.map(|field| usize::from(field.length)).sum()
    }

    /// The first of the `kept` fields that is not as it was sent. A collector may change widths.
    pub(crate) fn difference(
        &self,
        stamp: Stamp,
        flow: &Flow,
        kept: impl Fn(u16) -> bool,
    ) -> Option<String> {
        let record = self.record(stamp);
        if flow.bytes == record && flow.template.fields == self.fields() {
            return None;
        }
        let significant = |bytes: &[u8]| {
            bytes
                .iter()
                .copied()
                .skip_while(|&byte| byte == 0)
                .collect::<Vec<_>>()
        };
        let mut rest = &record[..];
        self.fields().iter().find_map(|&Field { id, length }| {
            let sent = rest.split_off(..length.into()).filter(|_| kept(id))?;
            match flow.field(id) {
                None => Some(format!("lacks field {id}")),
                Some(seen) if significant(seen) == significant(sent) => None,
                Some(seen) => Some(format!(
                    "has {} for {} in field {id}",
                    hex::encode(seen),
                    hex::encode(sent)
                )),
            }
        })
    }
}

/// The bytes near the start and the end of a record that identify it.
pub(super) fn seals(stamp: Stamp) -> [[u8; 16]; 2] {
    [stamp.marker, !stamp.marker]
        .map(|marker| (u128::from(marker) << 64 | u128::from(stamp.sequence)).to_be_bytes())
}

pub(crate) fn read_stamp(bytes: &[u8]) -> Option<Stamp> {
    let both = u128::from_be_bytes(*bytes.first_chunk()?);
    Some(Stamp {
        marker: (both >> 64) as u64,
        sequence: both as u64,
    })
}

pub(super) fn stamp_of(flow: &Flow) -> Option<Stamp> {
    read_stamp(flow.field(STAMP)?)
}

fn edge_masks(fields: &[Field], sequence: u64) -> Vec<(Lane, u64, u64)> {
    let (turn, mut bytes) = (
        Stamp {
            marker: 0,
            sequence,
        },
        Vec::new(),
    );
    for (field, lane) in fields.iter().zip(0..) {
        bytes.extend(
            (0..field.length).map(|place| match turn.edge(lane, &EDGES) {
                Some((first, rest)) => (0, if place == 0 { first } else { rest }),
                None => (0xff, 0),
            }),
        );
    }
    let word = |(bytes, lane): (&[(u8, u8)], u64)| {
        bytes
            .iter()
            .rfold((Lane::new(lane), 0, 0), |(lane, keep, set), byte| {
                (
                    lane,
                    keep << 8 | u64::from(byte.0),
                    set << 8 | u64::from(byte.1),
                )
            })
    };
    bytes.chunks(8).zip(0..).map(word).collect()
}

#[inline]
fn constrain(id: u16, stamp: Stamp, bytes: &mut [u8]) {
    const CHOICES: Lane = Lane::new(u64::MAX);
    let choices = CHOICES.word(stamp.seed()).to_le_bytes();
    // A collector reads ICMP's ports as a type and a code, and may apply a mask.
    let byte = match id {
        STAMP => return bytes.copy_from_slice(&seals(stamp)[0]),
        SEAL => return bytes.copy_from_slice(&seals(stamp)[1]),
        PROTOCOL => [6, 17][usize::from(choices[0] % 2)],
        SOURCE_MASK => choices[1] % 33,
        _ => choices[2] % 33,
    };
    match bytes {
        [only] => *only = byte,
        wider => wider.fill(byte),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_field_takes_each_edge_and_a_fresh_value_in_between() {
        let layout = Layout::around([(5, 1), (8, 4), (4, 1)]);
        let records = (0..CYCLE as u64).map(|sequence| {
            layout.record(Stamp {
                marker: 7,
                sequence,
            })
        });
        let records = Vec::from_iter(records);
        let values = BTreeSet::from_iter(records.iter().map(|record| hex::encode(&record[17..21])));
        assert_eq!(values.len(), CYCLE);
        for edge in ["00000000", "80000000", "7fffffff", "ffffffff"] {
            assert!(values.contains(edge), "{edge}");
        }
        assert!(
            records
                .iter()
                .all(|it| it.len() == 38 && [6, 17].contains(&it[21]))
        );
    }
}
