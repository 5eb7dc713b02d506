//! A NetFlow 9 datagram as it was on the wire (RFC 3954).

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use netflow_parser::variable_versions::v9::{Header, TemplateField};
use netflow_parser::{FieldValue, V9Field};

#[derive(Clone, Debug)]
pub struct Datagram {
    pub bytes: Bytes,
    pub sender: SocketAddr,
    pub received: SystemTime,
    /// Absent when the datagram is too short for one. Only version 9 has its flowsets decoded.
    pub header: Option<Header>,
    pub flowsets: Vec<Flowset>,
    /// What follows the last whole flowset. A correct datagram has nothing here.
    pub trailing: Bytes,
}

#[derive(Clone, Debug)]
pub struct Flowset {
    pub id: u16,
    /// As declared: with its own four bytes and its padding.
    pub length: u16,
    pub content: Content,
    /// What follows the last whole record, however long.
    pub padding: Bytes,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// Templates or options templates.
    Templates(Vec<Arc<Template>>),
    /// Flow or options records. Records under four bytes long cannot be told from padding.
    Records(Vec<Flow>),
    /// Data whose template had not arrived.
    NoTemplate(Bytes),
    /// A flowset with an id from 2 to 255.
    Reserved(Bytes),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    pub id: u16,
    pub fields: Vec<Field>,
    /// For an options template, how many of its first fields are scopes.
    pub scope_fields: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub id: u16,
    pub length: u16,
}

/// One record: its bytes, and the template that divides them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flow {
    /// nfdump does not report it.
    pub source_id: Option<u32>,
    /// For a flow read from nfdump, one of our making with id 0.
    pub template: Arc<Template>,
    pub bytes: Bytes,
}

/// The whole records of one flowset, back to back. To look at them costs far less than to make a [`Flow`] of each.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Block {
    pub(super) source_id: u32,
    pub(super) template: Arc<Template>,
    pub(super) record_length: usize,
    pub(super) bytes: Bytes,
}

impl Block {
    pub fn template(&self) -> &Arc<Template> {
        &self.template
    }

    pub fn records(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.chunks_exact(self.record_length)
    }

    pub(super) fn flows(&self) -> Vec<Flow> {
        let flow = |record| Flow {
            source_id: Some(self.source_id),
            template: Arc::clone(&self.template),
            bytes: self.bytes.slice_ref(record),
        };
        self.records().map(flow).collect()
    }
}

impl Datagram {
    pub fn templates(&self) -> impl Iterator<Item = &Arc<Template>> {
        self.flowsets
            .iter()
            .flat_map(|flowset| match &flowset.content {
                Content::Templates(templates) => templates.as_slice(),
                _ => &[],
            })
    }

    /// The flows that our own decoder found in it, whichever backend is in use.
    pub fn flows(&self) -> impl Iterator<Item = &Flow> {
        let is_flow = |record: &Flow| record.template.scope_fields.is_none();
        self.flowsets
            .iter()
            .flat_map(move |flowset| match &flowset.content {
                Content::Records(records) if records.first().is_some_and(is_flow) => &records[..],
                _ => &[],
            })
    }

    /// What the header's count should be; unknown while a flowset cannot be decoded.
    pub fn record_count(&self) -> Option<usize> {
        self.flowsets
            .iter()
            .map(|flowset| match &flowset.content {
                Content::Templates(templates) => Some(templates.len()),
                Content::Records(records) => Some(records.len()),
                Content::NoTemplate(_) | Content::Reserved(_) => None,
            })
            .sum()
    }
}

impl Template {
    pub fn record_length(&self) -> usize {
        self.fields
            .iter()
            .map(|field| usize::from(field.length))
            .sum()
    }
}

impl Flow {
    /// Each field's id and bytes, in the template's order.
    pub fn fields(&self) -> impl Iterator<Item = (u16, &[u8])> {
        self.template
            .fields
            .iter()
            .scan(&self.bytes[..], |rest, field| {
                Some((field.id, rest.split_off(..usize::from(field.length))?))
            })
    }

    pub fn field(&self, id: u16) -> Option<&[u8]> {
        self.fields()
            .find_map(|(found, bytes)| (found == id).then_some(bytes))
    }

    /// A field as a big-endian number. nfdump forgets widths, so compare these across backends.
    pub fn number(&self, id: u16) -> Option<u128> {
        let bytes = self.field(id).filter(|bytes| bytes.len() <= 16)?;
        Some(
            bytes
                .iter()
                .fold(0, |number, &byte| number << 8 | u128::from(byte)),
        )
    }

    /// A field as netflow_parser understands its id: an address, a duration, a protocol and so on.
    pub fn value(&self, id: u16) -> Option<FieldValue> {
        let bytes = self.field(id)?;
        let field = TemplateField {
            field_type_number: id,
            field_type: V9Field::from(id),
            field_length: bytes.len().try_into().ok()?,
        };
        field
            .parse_as_field_value(bytes)
            .ok()
            .map(|(_, value)| value)
    }
}
