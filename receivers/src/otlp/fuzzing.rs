use bytes::Bytes;

use super::item::{self, Item, Signal};
use crate::Encoding;
use crate::script::Payload;

/// The body of a request, for each signal and in each encoding.
pub fn otlp(data: &[u8]) {
    let _ = super::http::inflate(data);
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
