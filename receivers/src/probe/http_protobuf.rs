//! OTLP/HTTP with binary protobuf.

use std::time::SystemTime;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, StatusCode, header};
use httpdate::parse_http_date;
use prost::Message;

use super::outcome::{Answer, Fault};
use super::reply::{self, Reply};
use super::{Export, Failure};

const PROTOBUF: &str = "application/x-protobuf";

pub fn add_headers(headers: &mut HeaderMap, authority: HeaderValue, gzip: bool) {
    headers.insert(header::HOST, authority);
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(PROTOBUF));
    headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
    if gzip {
        headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
}

pub fn judge(export: &Export, reply: &Reply) -> Result<Answer, Fault> {
    let body = reply::inflate(reply.header("content-encoding"), reply.body.clone());
    if !reply.status.is_success() {
        return match body {
            Err(fault) if fault.failure == Failure::ResponseTooLarge => Err(fault),
            // The status stands even if a proxy's error page cannot be read.
            body => Ok(refusal(reply, &body.unwrap_or_default())),
        };
    }
    if reply.status == StatusCode::NO_CONTENT {
        return Err(Failure::BadResponse.because(
            "the receiver answered 204 No Content, but OTLP acknowledges with 200 OK. Some receivers answer so \
             when they have taken the data, and so does an address that is no OTLP receiver. \
             Look for the data at the receiver before you send it again",
        ));
    }
    // Any web server can say "OK"; only an OTLP answer shows that the data was understood.
    if reply.status != StatusCode::OK {
        return Err(Failure::BadResponse.because(format!(
            "the receiver answered {}, but OTLP acknowledges with 200 OK; the data may have arrived",
            reply.status
        )));
    }
    match reply.media_type().as_str() {
        PROTOBUF | "" => reply::acknowledgement(export, &body?),
        other => Err(Failure::BadResponse.because(format!(
            "the response is {other:?}, not {PROTOBUF}; check that the endpoint is an OTLP receiver"
        ))),
    }
}

fn refusal(reply: &Reply, body: &Bytes) -> Answer {
    let retryable = matches!(reply.status.as_u16(), 429 | 502 | 503 | 504);
    let status = match reply.media_type().as_str() {
        PROTOBUF | "" => tonic_types::Status::decode(&body[..]).ok(),
        _ => None,
    };
    let delay = retry_after_secs(reply).or_else(|| reply::retry_delay_secs(status.as_ref()?));
    let message = match status {
        Some(status) if !status.message.is_empty() => status.message,
        Some(_) => describe(reply, ""),
        None => describe(reply, str::from_utf8(body).unwrap_or_default().trim()),
    };
    Answer {
        retryable,
        retry_after_secs: delay.filter(|_| retryable),
        message,
        ..Answer::default()
    }
}

fn describe(reply: &Reply, text: &str) -> String {
    let status = reply.status;
    match reply.header("location") {
        "" if text.is_empty() => format!("HTTP {status}"),
        "" => format!("HTTP {status}: {text}"),
        location => format!("HTTP {status}: the probe follows no redirect; try {location}"),
    }
}

fn retry_after_secs(reply: &Reply) -> Option<u64> {
    let value = reply.header("retry-after");
    value.parse().ok().or_else(|| {
        // Counting from the receiver's own clock keeps the delay right when ours differs.
        let now = parse_http_date(reply.header("date")).unwrap_or_else(|_| SystemTime::now());
        let delay = parse_http_date(value).ok()?.duration_since(now);
        Some(delay.map_or(0, |delay| delay.as_secs_f64().ceil() as u64))
    })
}
