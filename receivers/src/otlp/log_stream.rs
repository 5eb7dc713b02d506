//! Decodes log records one at a time into the same room, for a reader that keeps none.

use std::sync::Arc;

use bytes::Bytes;
use opentelemetry_proto::tonic::common::v1::InstrumentationScope;
use opentelemetry_proto::tonic::logs::v1::LogRecord;
use opentelemetry_proto::tonic::resource::v1::Resource;
use prost::{DecodeError, Message};

use super::{Item, Record};

/// `ExportLogsServiceRequest`, with each record left as bytes.
#[derive(Message)]
struct Request {
    #[prost(message, repeated, tag = "1")]
    resources: Vec<ResourceLogs>,
}

#[derive(Message)]
struct ResourceLogs {
    #[prost(message, optional, tag = "1")]
    resource: Option<Resource>,
    #[prost(message, repeated, tag = "2")]
    scopes: Vec<ScopeLogs>,
    #[prost(string, tag = "3")]
    schema_url: String,
}

#[derive(Message)]
struct ScopeLogs {
    #[prost(message, optional, tag = "1")]
    scope: Option<InstrumentationScope>,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    records: Vec<Bytes>,
    #[prost(string, tag = "3")]
    schema_url: String,
}

/// Shows each record of a request in protobuf, up to the first that is malformed.
pub(super) fn for_each(request: Bytes, mut show: impl FnMut(&Item)) -> Result<(), DecodeError> {
    for group in Request::decode(request)?.resources {
        let resource = Arc::new(group.resource.unwrap_or_default());
        for group in group.scopes {
            let mut item = Item {
                resource: Arc::clone(&resource),
                scope: Arc::new(group.scope.unwrap_or_default()),
                record: Record::Log(LogRecord::default()),
            };
            for bytes in &group.records {
                if let Record::Log(log) = &mut item.record {
                    log.clear();
                    log.merge(&bytes[..])?;
                }
                show(&item);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
    use opentelemetry_proto::tonic::common::v1::KeyValue;
    use opentelemetry_proto::tonic::logs::v1 as logs;
    use proptest::prelude::*;

    use super::super::item::{Signal, decode};
    use super::*;
    use crate::Encoding;
    use crate::script::Payload;

    fn request() -> Vec<u8> {
        let attributes = vec![KeyValue {
            key: "key".into(),
            ..KeyValue::default()
        }];
        let full = LogRecord {
            severity_text: "INFO".into(),
            attributes: attributes.clone(),
            ..LogRecord::default()
        };
        let scope = logs::ScopeLogs {
            log_records: vec![full.clone(), LogRecord::default(), full],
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
            let streamed = for_each(payload.bytes.clone(), |item| items.push(item.clone()));
            prop_assert_eq!(streamed.ok().map(|()| items), decode(Signal::Logs, &payload).ok());
        }
    }
}
