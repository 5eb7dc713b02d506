//! OTLP/gRPC. tonic frames and inflates; messages are decoded later, so a bad one is a finding.

use std::sync::atomic::{AtomicBool, Ordering};

use bytes::{Buf, BufMut, Bytes};
use http::HeaderName;
use tonic::codec::{Codec, CompressionEncoding, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::server::Grpc;
use tonic::{Code, Status};

use super::intake::{Intake, acknowledgement, refusal};
use super::item::Signal;
use crate::net::http::{BODY_LIMIT, Request, Response, header};
use crate::script::{Payload, REFUSAL};
use crate::{Encoding, FindingKind, Reply};

pub(super) async fn handle(intake: Intake, request: Request) -> Response {
    let signal = match request.uri().path() {
        "/opentelemetry.proto.collector.logs.v1.LogsService/Export" => Signal::Logs,
        "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export" => Signal::Metrics,
        "/opentelemetry.proto.collector.trace.v1.TraceService/Export" => Signal::Traces,
        other => {
            let detail = format!("{other:?} is not an OTLP/gRPC export");
            intake
                .findings
                .add(FindingKind::Unreadable.because(&detail));
            return Status::unimplemented(detail).into_http();
        }
    };
    let compressed = header(request.headers(), HeaderName::from_static("grpc-encoding")) == "gzip";
    let (intake, was_framed) = (&intake, &AtomicBool::new(false));
    let export = tower::service_fn(|request: tonic::Request<Bytes>| async move {
        was_framed.store(true, Ordering::Relaxed);
        let payload = Payload {
            bytes: request.into_inner(),
            encoding: Encoding::Grpc,
            compressed,
        };
        match intake.accept(signal, &payload).await {
            Ok((
                Reply::Refuse {
                    grpc, retry_after, ..
                },
                _,
            )) => Err(Status::with_details(
                grpc,
                REFUSAL,
                refusal(grpc, retry_after).into(),
            )),
            Ok((_, rejected)) => Ok(tonic::Response::new(acknowledgement(rejected))),
            Err(finding) => {
                let status = Status::invalid_argument(&finding.detail);
                intake.findings.add(finding);
                Err(status)
            }
        }
    });
    let response = Grpc::new(Undecoded)
        .accept_compressed(CompressionEncoding::Gzip)
        .max_decoding_message_size(BODY_LIMIT)
        .unary(export, request)
        .await;
    if !was_framed.load(Ordering::Relaxed)
        && let Some(status) = Status::from_header_map(response.headers())
    {
        let kind = match status.code() {
            Code::OutOfRange | Code::ResourceExhausted => FindingKind::Oversized,
            Code::Unimplemented => FindingKind::Unreadable,
            Code::Internal if !status.message().contains("EOF") => FindingKind::Malformed,
            _ => FindingKind::Truncated,
        };
        intake
            .findings
            .add(kind.because(format!("gRPC: {}", status.message())));
    }
    response
}

struct Undecoded;

impl Codec for Undecoded {
    type Encode = Vec<u8>;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Undecoded {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, message: Vec<u8>, out: &mut EncodeBuf<'_>) -> Result<(), Status> {
        out.put_slice(&message);
        Ok(())
    }
}

impl Decoder for Undecoded {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, message: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(message.copy_to_bytes(message.remaining())))
    }
}
