//! What the responses of both transports share: the size limit, gzip and the protobuf messages.

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use http::{HeaderMap, StatusCode};
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceResponse;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceResponse;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceResponse;
use prost::Message;
use tonic_types::pb::RetryInfo;

use super::outcome::{Answer, Fault};
use super::{Acknowledgement, Export, Failure, MIB, Signal, read_at_most};

/// Holds on the wire, and again after inflation.
pub const MAX_RESPONSE_BYTES: usize = 4 * MIB;

/// A complete HTTP response.
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub trailers: HeaderMap,
}

impl Reply {
    /// A header's value, or nothing if it is absent or not text.
    pub fn header(&self, name: &str) -> &str {
        let value = self.headers.get(name).and_then(|value| value.to_str().ok());
        value.unwrap_or_default().trim()
    }

    /// The content type in lower case, without its parameters.
    pub fn media_type(&self) -> String {
        let media_type = self.header("content-type").split(';').next();
        media_type.unwrap_or_default().trim().to_ascii_lowercase()
    }
}

pub fn too_large(when: &str) -> Fault {
    let limit = MAX_RESPONSE_BYTES / MIB;
    Failure::ResponseTooLarge.because(format!(
        "the response is over the limit of {limit} MiB {when}"
    ))
}

/// Undoes a content or message encoding.
pub fn inflate(encoding: &str, body: Bytes) -> Result<Bytes, Fault> {
    match encoding.to_ascii_lowercase().as_str() {
        "" | "identity" => Ok(body),
        "gzip" if body.is_empty() => Ok(body),
        "gzip" => read_at_most(MultiGzDecoder::new(&body[..]), MAX_RESPONSE_BYTES)
            .map_err(|error| {
                Failure::BadResponse.because(format!("the response is not valid gzip: {error}"))
            })?
            .map(Bytes::from)
            .ok_or_else(|| too_large("after inflation")),
        other => Err(Failure::BadResponse.because(format!(
            "the response has the encoding {other:?}; the probe offered only gzip"
        ))),
    }
}

/// Reads the body of a successful response. A partial success is never retryable.
pub fn acknowledgement(export: &Export, body: &[u8]) -> Result<Answer, Fault> {
    let (rejected, message) = partial_success(export.signal(), body)
        .map_err(|error| {
            Failure::BadResponse.because(format!("the response is not an OTLP response: {error}"))
        })?
        .unwrap_or_default();
    let partly_rejected = u64::try_from(rejected).map_err(|_| {
        Failure::BadResponse.because(format!("the response counts {rejected} rejected items"))
    })?;
    Ok(Answer {
        // With a count of zero, the message is only a warning.
        result: match partly_rejected {
            0 => Acknowledgement::Accepted,
            _ => Acknowledgement::PartialSuccess,
        },
        partly_rejected,
        message,
        ..Answer::default()
    })
}

fn partial_success(
    signal: Signal,
    body: &[u8],
) -> Result<Option<(i64, String)>, prost::DecodeError> {
    Ok(match signal {
        Signal::Traces => ExportTraceServiceResponse::decode(body)?
            .partial_success
            .map(|partial| (partial.rejected_spans, partial.error_message)),
        Signal::Logs => ExportLogsServiceResponse::decode(body)?
            .partial_success
            .map(|partial| (partial.rejected_log_records, partial.error_message)),
        Signal::Metrics => ExportMetricsServiceResponse::decode(body)?
            .partial_success
            .map(|partial| (partial.rejected_data_points, partial.error_message)),
    })
}

/// The delay in the status's `RetryInfo`, if it has one. Rounding up keeps a retry from coming early.
pub fn retry_delay_secs(status: &tonic_types::Status) -> Option<u64> {
    let mut details = status.details.iter();
    let detail = details.find(|it| it.type_url.ends_with("/google.rpc.RetryInfo"))?;
    let delay = RetryInfo::decode(&detail.value[..]).ok()?.retry_delay;
    let delay = delay.unwrap_or_default();
    Some(u64::try_from(delay.seconds).map_or(0, |whole| whole + u64::from(delay.nanos > 0)))
}
