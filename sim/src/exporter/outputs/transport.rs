//! One request over HTTP or gRPC, and what its reply means. There is no TLS.

use std::error::Error;
use std::io;
use std::time::Duration;

use bytes::Bytes;
use http::{StatusCode, Uri, header};
use http_body_util::{BodyExt, Full, Limited};
use hyper_util::rt::TokioIo;
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::collector::logs::v1::logs_service_client::LogsServiceClient;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::collector::metrics::v1::metrics_service_client::MetricsServiceClient;
use prost::Message;
use tonic::Code;
use tonic::codec::CompressionEncoding;
use tonic::transport::Endpoint;

use crate::exporter::quirks;

const MAX_REPLY: usize = 4 << 20;

type Failure = Box<dyn Error + Send + Sync>;

#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    Accepted,
    Partial {
        why: String,
    },
    Refused {
        why: String,
    },
    Temporary {
        why: String,
        retry_after: Option<Duration>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Otlp,
    RemoteWrite,
}

pub enum Request {
    Http {
        url: Uri,
        protocol: Protocol,
        headers: Vec<(&'static str, &'static str)>,
        body: Bytes,
    },
    GrpcMetrics(Uri, ExportMetricsServiceRequest),
    GrpcLogs(Uri, ExportLogsServiceRequest),
}

/// Takes `[http://]host[:port][/path]`.
pub fn parse_url(text: &str) -> io::Result<Uri> {
    let full = if text.contains("://") {
        text.to_owned()
    } else {
        format!("http://{text}")
    };
    let url: Uri = full.parse().map_err(io::Error::other)?;
    if url.scheme_str() == Some("http") {
        Ok(url)
    } else {
        Err(io::Error::other("the simulator speaks only http://"))
    }
}

impl Request {
    pub fn url(&self) -> &Uri {
        let (Self::Http { url, .. } | Self::GrpcMetrics(url, _) | Self::GrpcLogs(url, _)) = self;
        url
    }

    /// Each attempt has a connection of its own, so a restarted receiver costs nothing.
    pub async fn send(&self) -> Reply {
        self.exchange()
            .await
            .unwrap_or_else(|error| Reply::Temporary {
                why: error.to_string(),
                retry_after: None,
            })
    }

    async fn exchange(&self) -> Result<Reply, Failure> {
        macro_rules! export {
            ($client:ident, $url:expr, $request:expr, $rejected:ident) => {{
                let mut client = $client::new(Endpoint::from($url.clone()).connect().await?);
                if quirks::OTLP_GZIP.active() {
                    client = client
                        .send_compressed(CompressionEncoding::Gzip)
                        .accept_compressed(CompressionEncoding::Gzip);
                }
                Ok(match client.export($request.clone()).await {
                    Ok(reply) => {
                        let partial = reply.into_inner().partial_success.unwrap_or_default();
                        success(partial.$rejected, &partial.error_message)
                    }
                    Err(status) => grpc_failure(&status),
                })
            }};
        }
        match self {
            Self::Http {
                url,
                protocol,
                headers,
                body,
            } => post(url, *protocol, headers, body.clone()).await,
            Self::GrpcMetrics(url, request) => {
                export!(MetricsServiceClient, url, request, rejected_data_points)
            }
            Self::GrpcLogs(url, request) => {
                export!(LogsServiceClient, url, request, rejected_log_records)
            }
        }
    }
}

async fn post(
    url: &Uri,
    protocol: Protocol,
    headers: &[(&str, &str)],
    body: Bytes,
) -> Result<Reply, Failure> {
    let authority = url.authority().ok_or("the URL has no host")?;
    let host = authority.host().trim_matches(['[', ']']);
    let socket = tokio::net::TcpStream::connect((host, authority.port_u16().unwrap_or(80))).await?;
    socket.set_nodelay(true)?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(socket)).await?;
    tokio::spawn(connection);
    let mut request = http::Request::post(url.path_and_query().map_or("/", |path| path.as_str()))
        .header(header::HOST, authority.as_str())
        .header(header::USER_AGENT, "doca-hil-sim")
        .header(header::CONNECTION, "close");
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let (head, body) = sender
        .send_request(request.body(Full::new(body))?)
        .await?
        .into_parts();
    if !head.status.is_success() {
        let seconds = head
            .headers
            .get(header::RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok());
        return Ok(http_failure(
            protocol,
            head.status,
            seconds.map(Duration::from_secs),
        ));
    }
    // The status has said that the data is in: a body that cannot be read changes nothing.
    let body = Limited::new(body, MAX_REPLY)
        .collect()
        .await
        .map(|body| body.to_bytes())
        .unwrap_or_default();
    Ok(if protocol == Protocol::Otlp {
        otlp_success(&body)
    } else {
        Reply::Accepted
    })
}

fn http_failure(protocol: Protocol, status: StatusCode, retry_after: Option<Duration>) -> Reply {
    let why = format!("HTTP {status}");
    match (protocol, status.as_u16()) {
        (_, 429 | 502..=504) | (Protocol::RemoteWrite, 500..) => {
            Reply::Temporary { why, retry_after }
        }
        _ => Reply::Refused { why },
    }
}

fn otlp_success(body: &[u8]) -> Reply {
    if let Ok(json) = serde_json::from_slice::<serde_json::Value>(body) {
        let partial = &json["partialSuccess"];
        let count = |key| {
            partial[key]
                .as_i64()
                .or_else(|| partial[key].as_str()?.parse().ok())
        };
        let rejected = count("rejectedDataPoints").or(count("rejectedLogRecords"));
        return success(
            rejected.unwrap_or(0),
            partial["errorMessage"].as_str().unwrap_or_default(),
        );
    }
    // The replies of both signals have the same field numbers.
    let reply =
        opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceResponse::decode(body);
    let partial = reply
        .unwrap_or_default()
        .partial_success
        .unwrap_or_default();
    success(partial.rejected_log_records, &partial.error_message)
}

fn success(rejected: i64, message: &str) -> Reply {
    if rejected == 0 {
        Reply::Accepted
    } else {
        Reply::Partial {
            why: format!("{rejected} rejected: {message}"),
        }
    }
}

/// The part of `google.rpc.Status` that leads to a `RetryInfo`.
#[derive(Message)]
struct StatusDetails {
    #[prost(message, repeated, tag = "3")]
    details: Vec<Detail>,
}

#[derive(Message)]
struct Detail {
    #[prost(string, tag = "1")]
    type_url: String,
    #[prost(bytes = "vec", tag = "2")]
    value: Vec<u8>,
}

#[derive(Message)]
struct RetryInfo {
    #[prost(message, optional, tag = "1")]
    delay: Option<Delay>,
}

#[derive(Message)]
struct Delay {
    #[prost(uint64, tag = "1")]
    seconds: u64,
    #[prost(uint32, tag = "2")]
    nanos: u32,
}

fn grpc_failure(status: &tonic::Status) -> Reply {
    let details = StatusDetails::decode(status.details())
        .unwrap_or_default()
        .details;
    let info = details
        .iter()
        .find(|detail| detail.type_url.ends_with("/google.rpc.RetryInfo"));
    let delay = info.and_then(|info| RetryInfo::decode(&info.value[..]).ok()?.delay);
    let retry_after = delay.map(|delay| {
        Duration::from_secs(delay.seconds).saturating_add(Duration::from_nanos(delay.nanos.into()))
    });
    let temporary = match status.code() {
        Code::Cancelled
        | Code::DeadlineExceeded
        | Code::Aborted
        | Code::OutOfRange
        | Code::Unavailable
        | Code::DataLoss => true,
        Code::ResourceExhausted => retry_after.is_some(),
        // A status with a cause was made here, from a broken connection.
        _ => status.source().is_some(),
    };
    let why = format!("gRPC {:?}: {}", status.code(), status.message());
    if temporary {
        Reply::Temporary { why, retry_after }
    } else {
        Reply::Refused { why }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(Protocol::Otlp, 503, true)]
    #[case(Protocol::Otlp, 429, true)]
    #[case(Protocol::Otlp, 500, false)]
    #[case(Protocol::Otlp, 401, false)]
    #[case(Protocol::RemoteWrite, 500, true)]
    #[case(Protocol::RemoteWrite, 400, false)]
    fn http_statuses_follow_their_specification(
        #[case] protocol: Protocol,
        #[case] status: u16,
        #[case] temporary: bool,
    ) {
        let reply = http_failure(protocol, StatusCode::from_u16(status).unwrap(), None);
        assert_eq!(matches!(reply, Reply::Temporary { .. }), temporary);
    }

    #[test]
    fn exhaustion_is_temporary_only_with_a_delay() {
        assert!(matches!(
            grpc_failure(&tonic::Status::resource_exhausted("")),
            Reply::Refused { .. }
        ));
        let value = RetryInfo {
            delay: Some(Delay {
                seconds: 2,
                nanos: 0,
            }),
        }
        .encode_to_vec();
        let details = StatusDetails {
            details: vec![Detail {
                type_url: "type.googleapis.com/google.rpc.RetryInfo".into(),
                value,
            }],
        };
        let status = tonic::Status::with_details(
            Code::ResourceExhausted,
            "",
            details.encode_to_vec().into(),
        );
        assert!(
            matches!(grpc_failure(&status), Reply::Temporary { retry_after: Some(delay), .. } if delay.as_secs() == 2)
        );
    }

    #[test]
    fn partial_success_is_read_in_both_encodings() {
        let partial = Reply::Partial {
            why: "3 rejected: ".into(),
        };
        assert_eq!(
            otlp_success(br#"{"partialSuccess":{"rejectedDataPoints":"3"}}"#),
            partial
        );
        assert_eq!(otlp_success(&[0x0a, 2, 0x08, 3]), partial);
        assert_eq!(otlp_success(&[]), Reply::Accepted);
    }
}
