//! Divides datagrams into flowsets and records.
//!
//! netflow_parser gives values their meaning, but not the framing: it keeps no raw field bytes
//! and rejects odd templates whole, and those are what a conformance case must see.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::SystemTime;

use bytes::{Buf, Bytes};
use netflow_parser::variable_versions::v9::Header;

use super::{Block, Content, Datagram, Field, Flow, Flowset, Received, Template};
use crate::Finding;
use crate::FindingKind::{Malformed, Oversized, Truncated, Unreadable};
use crate::findings::Findings;

const HEADER_LENGTH: usize = 20;
const TEMPLATES: u16 = 0;
const OPTIONS_TEMPLATES: u16 = 1;
const FIRST_DATA_ID: u16 = 256;
/// A flowset is padded to a multiple of four bytes.
const MOST_PADDING: usize = 3;
const MAX_TEMPLATES: usize = 4096;
const MAX_HELD_FLOWSETS: usize = 4096;

/// A source id and a template id. Every sender is on loopback, so its address adds nothing.
type Key = (u32, u16);

pub(super) struct Decoder {
    templates: HashMap<Key, Arc<Template>>,
    /// Data that came before its template.
    held: Vec<(Key, Bytes)>,
    /// Flowsets that there was no room to hold.
    pub dropped: u64,
    findings: Findings,
}

/// Gives those of a block's records that are to be kept.
type Keep<'a> = &'a mut dyn FnMut(&Block) -> Vec<Flow>;

impl Decoder {
    pub(super) fn new(findings: Findings) -> Self {
        Self {
            templates: HashMap::new(),
            held: Vec::new(),
            dropped: 0,
            findings,
        }
    }

    pub(super) fn forget(&mut self) {
        self.give_up();
        self.templates.clear();
    }

    /// A finding for each template that data is waiting for.
    pub(super) fn waiting(&self) -> Vec<Finding> {
        let waiting = Findings::default();
        for ((source, id), _) in &self.held {
            waiting.add(Unreadable.because(format!(
                "flowset {id} of source {source} cannot be decoded, since its template has not come"
            )));
        }
        waiting.all()
    }

    fn give_up(&mut self) {
        for finding in self.waiting() {
            self.findings.add(finding);
        }
        self.held.clear();
    }

    /// Gives the datagram, and the flows of earlier ones that its templates unlock.
    pub(super) fn decode(
        &mut self,
        bytes: Bytes,
        sender: SocketAddr,
        received: SystemTime,
    ) -> (Datagram, Vec<Flow>) {
        self.read((bytes, sender, received), &mut Block::flows)
    }

    /// Shows the datagram's flows, and those that it unlocks, and keeps none.
    pub(super) fn show(&mut self, datagram: Received, mut inspect: impl FnMut(&Block)) {
        self.read(datagram, &mut |block| {
            if block.template.scope_fields.is_none() && !block.bytes.is_empty() {
                inspect(block);
            }
            Vec::new()
        });
    }

    fn read(&mut self, (bytes, sender, received): Received, keep: Keep) -> (Datagram, Vec<Flow>) {
        let mut rest = bytes.clone();
        let header = read_header(&mut rest);
        let (mut flowsets, mut unlocked) = (Vec::new(), Vec::new());
        match &header {
            None => self.findings.add(Truncated.because(format!(
                "a datagram of {} bytes has no whole header",
                bytes.len()
            ))),
            Some(header) if header.version != 9 => self.findings.add(
                Malformed.because(format!("a datagram has version {}, not 9", header.version)),
            ),
            Some(header) => {
                while let Some((id, length, body)) = self.next_flowset(&mut rest) {
                    let (content, padding) =
                        self.read_body(header.source_id, id, body, &mut unlocked, keep);
                    flowsets.push(Flowset {
                        id,
                        length,
                        content,
                        padding,
                    });
                }
            }
        }
        (
            Datagram {
                bytes,
                sender,
                received,
                header,
                flowsets,
                trailing: rest,
            },
            unlocked,
        )
    }

    fn next_flowset(&self, rest: &mut Bytes) -> Option<(u16, u16, Bytes)> {
        let left = rest.len();
        let mut head = &rest[..];
        let finding = match (head.try_get_u16(), head.try_get_u16()) {
            _ if left == 0 => return None,
            (Ok(id), Ok(length @ 4..)) if usize::from(length) <= left => {
                return Some((id, length, rest.split_to(length.into()).slice(4..)));
            }
            (Ok(id), Ok(length @ 4..)) => Truncated.because(format!(
                "flowset {id} declares {length} bytes, and {left} are left"
            )),
            _ => Malformed.because(format!(
                "{left} bytes follow the last flowset of a datagram"
            )),
        };
        self.findings.add(finding);
        None
    }

    fn read_body(
        &mut self,
        source: u32,
        id: u16,
        mut body: Bytes,
        unlocked: &mut Vec<Flow>,
        keep: Keep,
    ) -> (Content, Bytes) {
        let content = match (id, self.templates.get(&(source, id))) {
            (TEMPLATES | OPTIONS_TEMPLATES, _) => {
                let mut templates = Vec::new();
                while let Some(template) = self.next_template(id, &mut body) {
                    self.learn(source, &template, unlocked, keep);
                    templates.push(template);
                }
                Content::Templates(templates)
            }
            (..FIRST_DATA_ID, _) => {
                self.findings
                    .add(Malformed.because(format!("flowset id {id} is reserved")));
                Content::Reserved(std::mem::take(&mut body))
            }
            (_, Some(template)) => {
                let block = whole_records(source, template, &mut body, &self.findings);
                Content::Records(keep(&block))
            }
            (_, None) => {
                if self.held.len() < MAX_HELD_FLOWSETS {
                    self.held.push(((source, id), body.clone()));
                } else {
                    self.dropped += 1;
                }
                Content::NoTemplate(std::mem::take(&mut body))
            }
        };
        (content, body)
    }

    fn next_template(&self, flowset: u16, body: &mut Bytes) -> Option<Arc<Template>> {
        if body.len() < 4 || body.iter().all(|&byte| byte == 0) {
            return None;
        }
        let mut rest = &body[..];
        let Some(template) = read_template(flowset, &mut rest) else {
            self.findings
                .add(Truncated.because("a template does not fit its flowset"));
            return None;
        };
        body.advance(body.len() - rest.len());
        Some(Arc::new(template))
    }

    fn learn(
        &mut self,
        source: u32,
        template: &Arc<Template>,
        unlocked: &mut Vec<Flow>,
        keep: Keep,
    ) {
        let (id, key) = (template.id, (source, template.id));
        if id < FIRST_DATA_ID {
            self.findings
                .add(Malformed.because(format!("template id {id} is reserved")));
        } else if template.record_length() == 0 {
            self.findings
                .add(Malformed.because(format!("template {id} describes no bytes")));
        } else if self.templates.len() >= MAX_TEMPLATES && !self.templates.contains_key(&key) {
            self.findings
                .add(Oversized.because(format!("more than {MAX_TEMPLATES} templates")));
        } else {
            self.templates.insert(key, Arc::clone(template));
            for (_, mut body) in self.held.extract_if(.., |(held, _)| *held == key) {
                if template.scope_fields.is_none() {
                    let block = whole_records(source, template, &mut body, &self.findings);
                    unlocked.extend(keep(&block));
                }
            }
        }
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        self.give_up();
    }
}

fn read_header(rest: &mut Bytes) -> Option<Header> {
    (rest.len() >= HEADER_LENGTH).then(|| Header {
        version: rest.get_u16(),
        count: rest.get_u16(),
        sys_up_time: rest.get_u32(),
        unix_secs: rest.get_u32(),
        sequence_number: rest.get_u32(),
        source_id: rest.get_u32(),
    })
}

fn read_template(flowset: u16, rest: &mut &[u8]) -> Option<Template> {
    let mut next = || rest.try_get_u16().ok();
    let id = next()?;
    let (scope_fields, count) = if flowset == TEMPLATES {
        (None, usize::from(next()?))
    } else {
        // An options template gives the lengths of its two lists in bytes.
        let (scopes, options) = (usize::from(next()? / 4), usize::from(next()? / 4));
        (Some(scopes), scopes + options)
    };
    let fields = (0..count)
        .map(|_| {
            Some(Field {
                id: next()?,
                length: next()?,
            })
        })
        .collect::<Option<_>>()?;
    Some(Template {
        id,
        fields,
        scope_fields,
    })
}

fn whole_records(
    source: u32,
    template: &Arc<Template>,
    body: &mut Bytes,
    findings: &Findings,
) -> Block {
    let length = template.record_length();
    let rest = &body[body.len() / length * length..];
    if rest.len() > MOST_PADDING && rest.iter().any(|&byte| byte != 0) {
        findings.add(Unreadable.because(format!(
            "flowset {} ends in {} bytes that are neither padding nor a record of {length}",
            template.id,
            rest.len()
        )));
    }
    Block {
        source_id: source,
        template: Arc::clone(template),
        record_length: length,
        bytes: body.split_to(body.len() - rest.len()),
    }
}

#[cfg(test)]
#[path = "decoder_tests.rs"]
mod tests;
