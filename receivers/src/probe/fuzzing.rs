use std::sync::LazyLock;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};

use super::reply::Reply;
use super::{Export, grpc, http_protobuf};

const HEADERS: [&str; 9] = [
    "grpc-status",
    "content-type",
    "grpc-encoding",
    "content-encoding",
    "grpc-message",
    "grpc-status-details-bin",
    "retry-after",
    "date",
    "location",
];

/// An export file; and a reply, as a line each for its status and its headers, and then its body.
pub fn probe(data: &[u8]) {
    static EXPORT: LazyLock<Export> = LazyLock::new(|| Export::log("fuzz", "fuzz").unwrap());
    let _ = Export::read(data);

    let mut lines = data.splitn(HEADERS.len() + 2, |&byte| byte == b'\n');
    let Ok(status) = StatusCode::from_bytes(lines.next().unwrap_or_default()) else {
        return;
    };
    let given = HEADERS
        .into_iter()
        .zip(&mut lines)
        .filter(|(_, value)| !value.is_empty());
    let headers: HeaderMap = given
        .filter_map(|(name, value)| {
            Some((
                HeaderName::from_static(name),
                HeaderValue::from_bytes(value).ok()?,
            ))
        })
        .collect();
    let reply = Reply {
        status,
        headers,
        body: Bytes::copy_from_slice(lines.next().unwrap_or_default()),
        trailers: HeaderMap::new(),
    };
    let _ = (
        grpc::judge(&EXPORT, &reply),
        http_protobuf::judge(&EXPORT, &reply),
    );
}
