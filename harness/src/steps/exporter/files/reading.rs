//! Reconciles the events that CollectX's read API gave with the records that were sent.

use doca_hil_ffi::exporter::collectx::FieldValue;

use super::read_api::Event;
use crate::steps::exporter::record::{End, SEAL};
use crate::steps::exporter::{Column, RecordType, Records, Value};
use crate::steps::ledger::{Ledger, Stamp};

pub(super) struct Reading {
    pub ledger: Ledger,
    /// Records that were given otherwise than they were sent.
    pub changed: Vec<u64>,
    /// Records that count as intact, though the reader showed only some of their bytes.
    pub partly_shown: Vec<u64>,
}

enum Likeness {
    Same,
    NotShown,
    /// Completes a sentence about the record.
    Differs(String),
}

impl Reading {
    pub fn of(events: &[Event], sent: &Ledger, records: &dyn Records) -> Self {
        let mut reading = Self {
            ledger: sent.unseen(),
            changed: Vec::new(),
            partly_shown: Vec::new(),
        };
        for event in events {
            let Some(stamp) = stamp_of(event, sent.marker()).filter(|it| it.sequence < sent.sent())
            else {
                continue;
            };
            let likeness = match (event, records.record_type(stamp)) {
                (Event::Opaque(data), None) => compare_data(data, &records.bytes(stamp)),
                (Event::Typed(fields), Some(kind)) => compare_record(fields, kind, stamp),
                _ => continue,
            };
            match likeness {
                Likeness::Same => reading.ledger.see_intact(stamp),
                Likeness::NotShown => {
                    reading.partly_shown.push(stamp.sequence);
                    reading.ledger.see_intact(stamp);
                }
                Likeness::Differs(how) => {
                    reading.changed.push(stamp.sequence);
                    reading.ledger.see_altered(stamp, how);
                }
            }
        }
        reading
    }
}

/// By either seal, since the other may be damaged.
pub(super) fn stamp_of(event: &Event, marker: u64) -> Option<Stamp> {
    [End::Head, End::Tail].into_iter().find_map(|end| {
        let words: [u64; 2] = match event {
            Event::Opaque(data) => {
                let seal: &[u8; SEAL] = match end {
                    End::Head => data.first_chunk()?,
                    End::Tail => data.last_chunk()?,
                };
                let words = seal.as_chunks().0;
                [words[0], words[1]].map(u64::from_le_bytes)
            }
            Event::Typed(fields) => {
                let word = |name| match field(fields, name) {
                    Some(&FieldValue::Unsigned(word)) => Some(word),
                    _ => None,
                };
                [word(end.fields()[0])?, word(end.fields()[1])?]
            }
        };
        let [found, sequence] = words;
        (found.to_le_bytes() == end.marker(marker)).then_some(Stamp { marker, sequence })
    })
}

fn field<'a>(fields: &'a [(String, FieldValue)], name: &str) -> Option<&'a FieldValue> {
    let found = fields.iter().find(|(given, _)| given == name);
    found.map(|(_, value)| value)
}

fn compare_data(given: &[u8], sent: &[u8]) -> Likeness {
    let size = sent.len();
    Likeness::Differs(match given.iter().zip(sent).position(|(a, b)| a != b) {
        Some(byte) => format!(
            "has {:#04x} for {:#04x} at byte {byte} of {size}",
            given[byte], sent[byte]
        ),
        None if given.len() == size => return Likeness::Same,
        None => format!("has {} bytes for {size}", given.len()),
    })
}

fn compare_record(fields: &[(String, FieldValue)], kind: &RecordType, stamp: Stamp) -> Likeness {
    let mut likeness = Likeness::Same;
    for (column, sent) in kind.values(stamp) {
        match compare_field(field(fields, &column.name), column, &sent) {
            Likeness::Same => {}
            Likeness::NotShown => likeness = Likeness::NotShown,
            differs => return differs,
        }
    }
    likeness
}

/// No source says how the reader widens a small field, so only one of 64 bits can differ.
fn compare_field(given: Option<&FieldValue>, column: &Column, sent: &[Value]) -> Likeness {
    let (Some(given), [sent]) = (given, sent) else {
        return Likeness::NotShown;
    };
    let is_same = match (given, sent) {
        (FieldValue::Unsigned(given), Value::Unsigned(sent)) => given == sent,
        (FieldValue::Unsigned(given), Value::Bool(sent)) => *given == u64::from(*sent),
        (FieldValue::Signed(given), Value::Signed(sent)) => given == sent,
        (FieldValue::Double(given), Value::Float(sent)) => *given == sent.to_bits(),
        // What follows the end of a shorter text is not shown.
        (FieldValue::Text(given), Value::Text(sent)) => {
            given == sent && sent.len() + 1 == column.size()
        }
        _ => return Likeness::NotShown,
    };
    match (is_same, column.kind.size()) {
        (true, _) => Likeness::Same,
        (false, 8) => Likeness::Differs(format!("has another value in field {}", column.name)),
        (false, _) => Likeness::NotShown,
    }
}
