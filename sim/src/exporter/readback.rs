//! The events of a data file, for CollectX's read API.

use std::fs;
use std::path::Path;

use super::files::schema_name;
use super::frame::unframe;
use super::page::{self, Kind};
use super::schema::Description;
use super::types::{Class, Column};
use crate::catalogue::conditions::collectx as condition;
use crate::catalogue::{crash, hang};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Unsigned(u64),
    Signed(i64),
    Double(f64),
    Text(Vec<u8>),
}

pub struct Event {
    pub type_name: String,
    /// Without arrays of numbers, since no source says how CollectX names their elements.
    pub fields: Vec<(String, Value)>,
}

/// The payload of each opaque event.
pub fn opaque_events(file: &Path) -> Option<Vec<Vec<u8>>> {
    let (_, content) = read(file)?;
    let opaque = page::entries(&content).filter(|(kind, _)| *kind == Kind::Opaque);
    Some(opaque.map(|(_, payload)| payload.to_vec()).collect())
}

pub fn typed_events(file: &Path, schemas: &Path) -> Option<Vec<Event>> {
    let (digest, content) = read(file)?;
    let json = fs::read(schemas.join(schema_name(digest))).ok()?;
    let description: Description = serde_json::from_slice(&json).ok()?;
    let event = |(kind, record): (Kind, &[u8])| {
        let Kind::Event(index) = kind else {
            return None;
        };
        let event_type = description.types.get(usize::from(index))?;
        let field = |column: &Column| Some((column.name.clone(), value(column, record)?));
        Some(Event {
            type_name: event_type.name.clone(),
            fields: event_type.fields.iter().filter_map(field).collect(),
        })
    };
    Some(page::entries(&content).filter_map(event).collect())
}

fn read(file: &Path) -> Option<(md5::Digest, Vec<u8>)> {
    if condition::READER_CRASHES.active() {
        crash();
    }
    if condition::READER_HANGS.active() {
        hang();
    }
    unframe(&fs::read(file).ok()?).filter(|_| !condition::READER_FAILS.active())
}

fn value(column: &Column, record: &[u8]) -> Option<Value> {
    let bytes = record.get(column.span())?;
    if column.class == Class::Char && column.elements > 1 {
        return Some(Value::Text(bytes.split(|byte| *byte == 0).next()?.to_vec()));
    }
    if column.elements > 1 || !(1..=8).contains(&bytes.len()) {
        return None;
    }
    let bits = (bytes.iter()).rfold(0, |bits, byte| bits << 8 | u64::from(*byte));
    let unused = 64 - 8 * bytes.len();
    Some(match column.class {
        Class::Unsigned => Value::Unsigned(bits),
        Class::Signed | Class::Char => Value::Signed((bits << unused) as i64 >> unused),
        Class::Float if unused == 0 => Value::Double(f64::from_bits(bits)),
        Class::Float => Value::Double(f32::from_bits(bits as u32).into()),
        Class::Nested => return None,
    })
}
