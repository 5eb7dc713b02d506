use bytes::Bytes;
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use prost::Message;

use super::item::{self, Item, Signal};
use super::log_stream;
use crate::Encoding;
use crate::script::Payload;

/// The body of a request, for each signal and in each encoding.
pub fn otlp(data: &[u8]) {
    let _ = super::http::inflate(data);
    stream_agrees_with_the_whole_decoder(data);
    for signal in [Signal::Logs, Signal::Metrics, Signal::Traces] {
        for encoding in [Encoding::HttpProtobuf, Encoding::HttpJson] {
            let payload = Payload {
                bytes: Bytes::copy_from_slice(data),
                encoding,
                compressed: false,
            };
            let Ok(mut items) = item::decode(signal, &payload) else {
                continue;
            };
            let points = |items: &[Item]| items.iter().map(Item::points).sum::<usize>();
            let all = points(&items);
            item::reject_last(&mut items, all / 2);
            assert_eq!(points(&items), all - all / 2);
        }
    }
}

fn stream_agrees_with_the_whole_decoder(data: &[u8]) {
    let payload = Payload {
        bytes: Bytes::copy_from_slice(data),
        encoding: Encoding::Grpc,
        compressed: false,
    };
    let mut items = Vec::new();
    let streamed =
        log_stream::for_each(payload.bytes.clone(), |some| items.extend_from_slice(some));
    match item::decode(Signal::Logs, &payload) {
        // As text, since a NaN differs from itself.
        Ok(whole) => assert_eq!(
            streamed.map(|()| format!("{items:?}")),
            Ok(format!("{whole:?}"))
        ),
        // A record that is decoded alone may nest a little deeper.
        Err(finding) => assert!(streamed.is_err() || is_too_deep(data), "{finding}"),
    }
}

fn is_too_deep(data: &[u8]) -> bool {
    ExportLogsServiceRequest::decode(data)
        .is_err_and(|error| error.to_string().contains("recursion limit"))
}
