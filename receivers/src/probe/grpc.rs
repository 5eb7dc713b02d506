//! OTLP/gRPC: one unary call.
//!
//! tonic's client reports its own troubles as if the receiver had sent them: an oversized response
//! becomes `OUT_OF_RANGE`, which OTLP says to retry. The probe must tell the two apart, so it frames
//! the one message itself and uses tonic to read the status.

use std::time::Duration;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use http::{HeaderMap, HeaderValue, header};
use prost::Message;
use tonic::metadata::MetadataMap;
use tonic::{Code, Status};

use super::outcome::{Answer, Fault};
use super::reply::{self, Reply};
use super::{Export, Failure};

/// A compression flag and a 32-bit length.
pub const PREFIX_BYTES: usize = 5;
const CONTENT_TYPE: &str = "application/grpc";
const DETAILS: &str = "grpc-status-details-bin";

pub fn add_headers(headers: &mut HeaderMap, time_left: Duration, gzip: bool) {
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(CONTENT_TYPE));
    headers.insert(header::TE, HeaderValue::from_static("trailers"));
    headers.insert("grpc-accept-encoding", HeaderValue::from_static("gzip"));
    if gzip {
        headers.insert("grpc-encoding", HeaderValue::from_static("gzip"));
    }
    let mut deadline = tonic::Request::new(());
    deadline.set_timeout(time_left);
    headers.extend(deadline.into_parts().0.into_headers());
}

pub fn frame(message: &[u8], gzip: bool) -> Bytes {
    let mut frame = BytesMut::with_capacity(PREFIX_BYTES + message.len());
    frame.put_u8(gzip.into());
    // An export is far below 4 GiB.
    frame.put_u32(message.len() as u32);
    frame.put_slice(message);
    frame.freeze()
}

pub fn judge(export: &Export, reply: &Reply) -> Result<Answer, Fault> {
    let Some(status) = status_in(&reply.trailers).or_else(|| status_in(&reply.headers)) else {
        return without_status(reply);
    };
    if status.code() != Code::Ok {
        return Ok(refusal(&status));
    }
    if !reply.media_type().starts_with(CONTENT_TYPE) || !reply.status.is_success() {
        return Err(not_grpc(reply));
    }
    Ok(Answer {
        grpc_code: Some(Code::Ok),
        ..reply::acknowledgement(export, &only_message(reply)?)?
    })
}

fn status_in(headers: &HeaderMap) -> Option<Status> {
    // tonic panics on details that are not base64.
    let mut metadata = MetadataMap::from_headers(headers.clone());
    if (metadata.get_bin(DETAILS)).is_some_and(|details| details.to_bytes().is_err()) {
        metadata.remove_bin(DETAILS);
    }
    Status::from_header_map(&metadata.into_headers())
}

/// A proxy answers in plain HTTP. gRPC defines the code that each such status stands for.
fn without_status(reply: &Reply) -> Result<Answer, Fault> {
    let code = match reply.status.as_u16() {
        200 => return Err(not_grpc(reply)),
        400 => Code::Internal,
        401 => Code::Unauthenticated,
        403 => Code::PermissionDenied,
        404 => Code::Unimplemented,
        429 | 502 | 503 | 504 => Code::Unavailable,
        _ => Code::Unknown,
    };
    let message = format!("HTTP {} with no gRPC status", reply.status);
    Ok(refusal(&Status::new(code, message)))
}

fn not_grpc(reply: &Reply) -> Fault {
    Failure::BadResponse.because(format!(
        "the response (HTTP {}, {:?}) is not a gRPC answer with a status; \
         check that the endpoint is an OTLP/gRPC receiver",
        reply.status,
        reply.media_type()
    ))
}

fn refusal(status: &Status) -> Answer {
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default();
    let delay = reply::retry_delay_secs(&details);
    let retryable = match status.code() {
        Code::Cancelled
        | Code::DeadlineExceeded
        | Code::Aborted
        | Code::OutOfRange
        | Code::Unavailable
        | Code::DataLoss => true,
        // Sending `RetryInfo` is how a receiver says that it can recover.
        Code::ResourceExhausted => delay.is_some(),
        _ => false,
    };
    let message = [status.message(), &details.message]
        .into_iter()
        .find(|text| !text.is_empty());
    Answer {
        retryable,
        retry_after_secs: delay.filter(|_| retryable),
        grpc_code: Some(status.code()),
        message: message.unwrap_or(status.code().description()).to_owned(),
        ..Answer::default()
    }
}

fn only_message(reply: &Reply) -> Result<Bytes, Fault> {
    let mut body = reply.body.clone();
    let (flag, length) = (body.try_get_u8(), body.try_get_u32());
    if !length.is_ok_and(|length| length as usize == body.len()) {
        return Err(Failure::BadResponse
            .because("the response does not hold exactly one complete gRPC message"));
    }
    match (flag, reply.header("grpc-encoding")) {
        (Ok(0), _) => Ok(body),
        (Ok(1), encoding) if !matches!(encoding, "" | "identity") => reply::inflate(encoding, body),
        _ => Err(Failure::BadResponse
            .because("the response's compression flag does not match its grpc-encoding")),
    }
}
