//! NetFlow records whose every byte follows from their stamp.

use std::sync::Arc;

use doca_hil_receivers::netflow::{Field, Flow};

use crate::exporter::{Netflow, Template};
use crate::ledger::{Stamp, put_low_bytes};
use crate::{Outcome, legal};

/// The two IPv6 addresses hold the stamp, since every collector keeps them whole.
const STAMP: u16 = 27;
const SEAL: u16 = 28;
const PROTOCOL: u16 = 4;
const SOURCE_MASK: u16 = 9;
const DESTINATION_MASK: u16 = 13;

/// The fields of a template, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout(Arc<[Field]>);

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
        let start = bytes.len();
        let length: usize = self.0.iter().map(|field| usize::from(field.length)).sum();
        bytes.resize(start + length, 0);
        let mut room = &mut bytes[start..];
        for (field, lane) in self.0.iter().zip(0..) {
            let (value, rest) = room.split_at_mut(field.length.into());
            write_value(field.id, lane, stamp, value);
            room = rest;
        }
    }

    /// Where the stamp lies in a record.
    pub(crate) fn stamp_offset(&self) -> usize {
        let before = self.0.iter().take_while(|field| field.id != STAMP);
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
        self.0.iter().find_map(|&Field { id, length }| {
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

fn write_value(id: u16, lane: u64, stamp: Stamp, bytes: &mut [u8]) {
    // The first byte and the others: zero, the top bit alone, all bits but that, and all bits.
    let edge = stamp.edge(lane, &[(0, 0), (0x80, 0), (0x7f, 0xff), (0xff, 0xff)]);
    match (id, edge) {
        (STAMP, _) => bytes.copy_from_slice(&seals(stamp)[0]),
        (SEAL, _) => bytes.copy_from_slice(&seals(stamp)[1]),
        // A collector reads ICMP's ports as a type and a code, and may apply a mask.
        (PROTOCOL, _) => repeat([6, 17][stamp.word(lane) as usize % 2], bytes),
        (SOURCE_MASK | DESTINATION_MASK, _) => repeat((stamp.word(lane) % 33) as u8, bytes),
        (_, Some((first, rest))) => {
            repeat(rest, bytes);
            if let Some(byte) = bytes.first_mut() {
                *byte = first;
            }
        }
        (_, None) => stamp.fill(lane << 16, bytes),
    }
}

/// Most fields are so short that a call to fill them would cost more than the filling.
#[inline]
fn repeat(byte: u8, bytes: &mut [u8]) {
    match bytes.len() {
        ..=8 => put_low_bytes(u64::from_ne_bytes([byte; 8]), bytes),
        _ => bytes.fill(byte),
    }
}
