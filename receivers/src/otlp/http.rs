//! OTLP/HTTP, in protobuf or JSON.

use std::io::{ErrorKind, Read};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use http::{Method, StatusCode};
use serde_json::json;

use super::intake::{Intake, acknowledgement, refusal};
use super::item::Signal;
use crate::FindingKind::{Malformed, Truncated, Unreadable};
use crate::net::http::{
    BODY_LIMIT, Request, Response, header, read_body, refuse, response, too_large, with_retry_after,
};
use crate::script::{Payload, REFUSAL};
use crate::{Encoding, Finding, Reply};

const PROTOBUF: &str = "application/x-protobuf";
const JSON: &str = "application/json";

pub(super) async fn handle(intake: Intake, request: Request) -> Response {
    export(&intake, request)
        .await
        .unwrap_or_else(|finding| refuse(&intake.findings, finding))
}

async fn export(intake: &Intake, request: Request) -> Result<Response, Finding> {
    let (signal, rejected_key) = match (request.method(), request.uri().path()) {
        (&Method::POST, "/v1/logs") => (Signal::Logs, "rejectedLogRecords"),
        (&Method::POST, "/v1/metrics") => (Signal::Metrics, "rejectedDataPoints"),
        (&Method::POST, "/v1/traces") => (Signal::Traces, "rejectedSpans"),
        (method, path) => {
            let detail = format!("{method} {path:?} is not an OTLP/HTTP export");
            intake.findings.add(Unreadable.because(&detail));
            return Ok(response(StatusCode::NOT_FOUND, "text/plain", detail));
        }
    };
    let payload = read_payload(request).await?;
    let (reply, rejected) = intake.accept(signal, &payload).await?;
    let answer = |status, protobuf: Vec<u8>, json: serde_json::Value| match payload.encoding {
        Encoding::HttpJson => response(status, JSON, json.to_string()),
        _ => response(status, PROTOBUF, protobuf),
    };
    Ok(match reply {
        Reply::Refuse {
            http,
            grpc,
            retry_after,
        } => {
            let json = json!({ "code": i32::from(grpc), "message": REFUSAL });
            with_retry_after(answer(http, refusal(grpc, None), json), retry_after)
        }
        _ if rejected == 0 => answer(StatusCode::OK, Vec::new(), json!({})),
        _ => {
            let partial = json!({ rejected_key: rejected.to_string(), "errorMessage": REFUSAL });
            answer(
                StatusCode::OK,
                acknowledgement(rejected),
                json!({ "partialSuccess": partial }),
            )
        }
    })
}

async fn read_payload(request: Request) -> Result<Payload, Finding> {
    let content_type = header(request.headers(), CONTENT_TYPE);
    let compression = header(request.headers(), CONTENT_ENCODING);
    let body = read_body(request.into_body()).await?;
    let encoding = match content_type.split(';').next().map(str::trim) {
        Some(PROTOBUF) => Encoding::HttpProtobuf,
        Some(JSON) => Encoding::HttpJson,
        _ => return Err(Malformed.because(format!("OTLP has no content type {content_type:?}"))),
    };
    let (bytes, compressed) = match compression.as_str() {
        "" | "identity" => (body, false),
        "gzip" => (inflate(&body)?, true),
        other => return Err(Unreadable.because(format!("content encoding {other:?} is not gzip"))),
    };
    Ok(Payload {
        bytes,
        encoding,
        compressed,
    })
}

pub(super) fn inflate(body: &[u8]) -> Result<Bytes, Finding> {
    let mut inflated = Vec::new();
    match MultiGzDecoder::new(body)
        .take(BODY_LIMIT as u64 + 1)
        .read_to_end(&mut inflated)
    {
        Ok(length) if length > BODY_LIMIT => Err(too_large()),
        Ok(_) => Ok(inflated.into()),
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Err(Truncated.because("gzip data end early"))
        }
        Err(error) => Err(Malformed.because(format!("gzip: {error}"))),
    }
}
