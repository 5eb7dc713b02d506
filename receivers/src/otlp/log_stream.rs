//! Decodes log records a few at a time into the same room, for a reader that keeps none.

use std::mem::take;
use std::sync::Arc;

use bytes::Bytes;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{InstrumentationScope, KeyValue};
use opentelemetry_proto::tonic::logs::v1::{LogRecord, ScopeLogs};
use opentelemetry_proto::tonic::resource::v1::Resource;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, message};
use prost::{DecodeError, Message};

use super::{Item, Record};

const AT_A_TIME: usize = 16;
/// The tags of a scope's records, and of a record's attributes.
const RECORDS: u32 = 2;
const ATTRIBUTES: u32 = 6;
/// The keys of the fields 1 and 2 of a message, if each has a length.
const FIRST_FIELD: u8 = 0x0a;
const SECOND_FIELD: u8 = 0x12;

/// `ExportLogsServiceRequest`, with each scope left as bytes.
#[derive(Message)]
struct Request {
    #[prost(message, repeated, tag = "1")]
    resources: Vec<ResourceLogs>,
}

#[derive(Message)]
struct ResourceLogs {
    #[prost(message, optional, tag = "1")]
    resource: Option<Resource>,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    scopes: Vec<Bytes>,
    #[prost(string, tag = "3")]
    schema_url: String,
}

/// The scope of a `ScopeLogs`, and the bytes of each of its records.
fn split_scope(mut bytes: &[u8]) -> Result<(InstrumentationScope, Vec<&[u8]>), DecodeError> {
    let (mut rest, mut records) = (ScopeLogs::default(), Vec::new());
    while !bytes.is_empty() {
        let (tag, kind) = decode_key(&mut bytes)?;
        match delimited(bytes).filter(|_| (tag, kind) == (RECORDS, WireType::LengthDelimited)) {
            Some((record, after)) => {
                records.push(record);
                bytes = after;
            }
            None => rest.merge_field(tag, kind, &mut bytes, DecodeContext::default())?,
        }
    }
    Ok((rest.scope.unwrap_or_default(), records))
}

/// Shows the records of a request in protobuf, a few at a time, up to the first that is malformed.
pub(super) fn for_each(request: Bytes, mut show: impl FnMut(&[Item])) -> Result<(), DecodeError> {
    for group in Request::decode(request)?.resources {
        let resource = Arc::new(group.resource.unwrap_or_default());
        for group in group.scopes {
            let (scope, records) = split_scope(&group)?;
            let empty = Item {
                resource: Arc::clone(&resource),
                scope: Arc::new(scope),
                record: Record::Log(LogRecord::default()),
            };
            let mut items = vec![empty; records.len().min(AT_A_TIME)];
            for records in records.chunks(AT_A_TIME) {
                for (number, bytes) in records.iter().enumerate() {
                    if let Record::Log(log) = &mut items[number].record
                        && let Err(error) = decode_into(log, bytes)
                    {
                        show(&items[..number]);
                        return Err(error);
                    }
                }
                show(&items[..records.len()]);
            }
        }
    }
    Ok(())
}

/// As `LogRecord::decode`, but an attribute of text takes over the room of the one that it replaces.
fn decode_into(log: &mut LogRecord, mut bytes: &[u8]) -> Result<(), DecodeError> {
    let (mut attributes, mut count) = (take(&mut log.attributes), 0);
    log.clear();
    while !bytes.is_empty() {
        let (tag, kind) = decode_key(&mut bytes)?;
        if (tag, kind) != (ATTRIBUTES, WireType::LengthDelimited) {
            log.merge_field(tag, kind, &mut bytes, DecodeContext::default())?;
            continue;
        }
        if attributes
            .get_mut(count)
            .and_then(|it| replace_text(it, &mut bytes))
            .is_none()
        {
            attributes.truncate(count);
            message::merge_repeated(kind, &mut attributes, &mut bytes, DecodeContext::default())?;
        }
        count += 1;
    }
    attributes.truncate(count);
    log.attributes = attributes;
    Ok(())
}

/// Takes the next attribute if it is no more than a text under the key of this one.
fn replace_text(pair: &mut KeyValue, bytes: &mut &[u8]) -> Option<()> {
    let Some(Value::StringValue(old)) = &mut pair.value.as_mut()?.value else {
        return None;
    };
    let (new, rest) = delimited(bytes)?;
    let (key, new) = delimited(new.strip_prefix(&[FIRST_FIELD])?)?;
    let (value, []) = delimited(new.strip_prefix(&[SECOND_FIELD])?)? else {
        return None;
    };
    let (text, []) = delimited(value.strip_prefix(&[FIRST_FIELD])?)? else {
        return None;
    };
    let text = str::from_utf8(text)
        .ok()
        .filter(|_| key == pair.key.as_bytes() && pair.key_strindex == 0)?;
    text.clone_into(old);
    *bytes = rest;
    Some(())
}

/// The bytes that a length announces, and those after them.
#[inline]
fn delimited(mut bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = decode_varint(&mut bytes).ok()?.try_into().ok()?;
    bytes.split_at_checked(length)
}

#[cfg(test)]
mod tests {
    use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
    use opentelemetry_proto::tonic::common::v1::AnyValue;
    use opentelemetry_proto::tonic::logs::v1 as logs;
    use proptest::prelude::*;

    use super::super::item::{Signal, decode};
    use super::*;
    use crate::Encoding;
    use crate::script::Payload;

    fn request() -> Vec<u8> {
        let pair = |key: &str, value| KeyValue {
            key: key.into(),
            value: Some(AnyValue { value }),
            ..KeyValue::default()
        };
        let text = |text: &str| Some(Value::StringValue(text.into()));
        let attributes = vec![
            pair("a", text("one")),
            pair("b", text("two")),
            pair("c", None),
        ];
        let full = LogRecord {
            severity_text: "INFO".into(),
            attributes: attributes.clone(),
            ..LogRecord::default()
        };
        let scope = logs::ScopeLogs {
            // Records meet the rooms of like ones and of unlike ones.
            log_records: (0..AT_A_TIME + 6)
                .map(|number| LogRecord {
                    attributes: match number % 5 {
                        0 => Vec::new(),
                        1 => vec![pair("a", text(&number.to_string()))],
                        2 => vec![pair("b", text("")), pair("a", Some(Value::IntValue(1)))],
                        _ => attributes.clone(),
                    },
                    ..full.clone()
                })
                .collect(),
            schema_url: "url".into(),
            scope: Some(InstrumentationScope {
                name: "scope".into(),
                ..Default::default()
            }),
        };
        let resource_logs = vec![logs::ResourceLogs {
            resource: Some(Resource {
                attributes,
                ..Resource::default()
            }),
            scope_logs: vec![scope, logs::ScopeLogs::default()],
            schema_url: "url".into(),
        }];
        ExportLogsServiceRequest { resource_logs }.encode_to_vec()
    }

    proptest! {
        #![proptest_config(crate::seeded(1024))]

        #[test]
        fn it_agrees_with_the_whole_decoder(damage in prop::collection::vec(any::<(usize, u8)>(), 0..3)) {
            let mut bytes = request();
            let length = bytes.len();
            damage.into_iter().for_each(|(place, byte)| bytes[place % length] = byte);
            let payload = Payload { bytes: bytes.into(), encoding: Encoding::Grpc, compressed: false };
            let mut items = Vec::new();
            let streamed = for_each(payload.bytes.clone(), |some| items.extend_from_slice(some));
            prop_assert_eq!(streamed.ok().map(|()| items), decode(Signal::Logs, &payload).ok());
        }
    }
}
