//! NetFlow records whose every byte follows from their stamp.

use std::rc::Rc;

use doca_hil_receivers::netflow::{Field, Flow};

use crate::exporter::{Netflow, Template};
use crate::ledger::Stamp;
use crate::{Outcome, legal};

/// The two IPv6 addresses hold the stamp, since every collector keeps them whole.
const STAMP: u16 = 27;
const SEAL: u16 = 28;
const PROTOCOL: u16 = 4;
const MASKS: [u16; 2] = [9, 13];

/// The fields of a template, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout(Rc<[Field]>);

impl Layout {
    /// These ids and lengths, between the two fields that hold the stamp.
    pub fn around(fields: impl IntoIterator<Item = (u16, u16)>) -> Self {
        Self::of([(STAMP, 16)].into_iter().chain(fields).chain([(SEAL, 16)]))
    }

    fn of(fields: impl IntoIterator<Item = (u16, u16)>) -> Self {
        Self(
            fields
                .into_iter()
                .map(|(id, length)| Field { id, length })
                .collect(),
        )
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
        &self.0
    }

    pub(super) fn template(&self, library: Netflow) -> Outcome<Template> {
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
        self.values(stamp).flat_map(|(_, bytes)| bytes).collect()
    }

    fn values(&self, stamp: Stamp) -> impl Iterator<Item = (u16, Vec<u8>)> {
        self.0
            .iter()
            .zip(0..)
            .map(move |(field, lane)| (field.id, value(*field, lane, stamp)))
    }

    /// Where the stamp lies in a record.
    pub(super) fn stamp_offset(&self) -> usize {
        let before = self.0.iter().take_while(|field| field.id != STAMP);
        before.map(|field| usize::from(field.length)).sum()
    }

    /// The first of the `kept` fields that is not as it was sent. A collector may change widths.
    pub(super) fn difference(
        &self,
        stamp: Stamp,
        flow: &Flow,
        kept: impl Fn(u16) -> bool,
    ) -> Option<String> {
        let significant = |bytes: &[u8]| {
            bytes
                .iter()
                .copied()
                .skip_while(|&byte| byte == 0)
                .collect::<Vec<_>>()
        };
        self.values(stamp)
            .filter(|&(id, _)| kept(id))
            .find_map(|(id, sent)| match flow.field(id) {
                None => Some(format!("lacks field {id}")),
                Some(seen) if significant(seen) == significant(&sent) => None,
                Some(seen) => Some(format!(
                    "has {} for {} in field {id}",
                    hex::encode(seen),
                    hex::encode(sent)
                )),
            })
    }
}

/// The bytes near the start and the end of a record that identify it.
pub(super) fn seals(stamp: Stamp) -> [[u8; 16]; 2] {
    [stamp.marker, !stamp.marker]
        .map(|marker| (u128::from(marker) << 64 | u128::from(stamp.sequence)).to_be_bytes())
}

pub(super) fn read_stamp(bytes: &[u8]) -> Option<Stamp> {
    let both = u128::from_be_bytes(*bytes.first_chunk()?);
    Some(Stamp {
        marker: (both >> 64) as u64,
        sequence: both as u64,
    })
}

pub(super) fn stamp_of(flow: &Flow) -> Option<Stamp> {
    read_stamp(flow.field(STAMP)?)
}

fn value(field: Field, lane: u64, stamp: Stamp) -> Vec<u8> {
    let mut bytes = vec![0; field.length.into()];
    // The first byte and the others: zero, the top bit alone, all bits but that, and all bits.
    let edge = stamp.edge(lane, &[(0, 0), (0x80, 0), (0x7f, 0xff), (0xff, 0xff)]);
    match (field.id, edge) {
        (STAMP, _) => return seals(stamp)[0].into(),
        (SEAL, _) => return seals(stamp)[1].into(),
        // A collector reads ICMP's ports as a type and a code, and may apply a mask.
        (PROTOCOL, _) => bytes.fill([6, 17][stamp.word(lane) as usize % 2]),
        (id, _) if MASKS.contains(&id) => bytes.fill((stamp.word(lane) % 33) as u8),
        (_, Some((first, rest))) => {
            bytes.fill(rest);
            bytes.iter_mut().take(1).for_each(|byte| *byte = first);
        }
        (_, None) => stamp.fill(lane << 16, &mut bytes),
    }
    bytes
}
