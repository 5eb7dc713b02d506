//! What the probe sends, and how it reads each kind of answer.

use std::io::Read;

use prost::encoding::{bytes, int64};
use rstest::rstest;
use tonic::metadata::BinaryMetadataValue;

use super::example;
use super::server::{Manner, Script, Server, framed, gzip};
use crate::probe::Transport::{Grpc, Http};
use crate::probe::{Acknowledgement, Failure, MIB, SendReport, Transport, send};

/// Responses are spelt out field by field, so that they share no definition with the code that reads them.
fn nested(tag: u32, content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut field = Vec::new();
    bytes::encode(tag, &content.as_ref().to_vec(), &mut field);
    field
}

fn integer(tag: u32, value: i64) -> Vec<u8> {
    let mut field = Vec::new();
    int64::encode(tag, &value, &mut field);
    field
}

fn partial_success(rejected: i64, message: &str) -> Vec<u8> {
    nested(1, [integer(1, rejected), nested(2, message)].concat())
}

fn status_with_retry_info(seconds: i64, nanos: i64) -> Vec<u8> {
    let info = nested(1, [integer(1, seconds), integer(2, nanos)].concat());
    let detail = [
        nested(1, "type.googleapis.com/google.rpc.RetryInfo"),
        nested(2, info),
    ];
    [
        integer(1, 14),
        nested(2, "slow down"),
        nested(3, detail.concat()),
    ]
    .concat()
}

/// A value for `grpc-status-details-bin`, whose status is `UNAVAILABLE`.
pub fn retry_info_header(seconds: i64, nanos: i64) -> String {
    let value = BinaryMetadataValue::from_bytes(&status_with_retry_info(seconds, nanos));
    String::from_utf8(value.as_encoded_bytes().to_vec()).unwrap()
}

/// Sends the two example log records, and checks that there was no second try.
async fn answer(transport: Transport, script: Script) -> SendReport {
    let server = Server::start(transport, script).await;
    let outcome = server.export(&example("logs")).await;
    assert_eq!((server.seen().opened, server.seen().requests.len()), (1, 1));
    outcome
}

#[rstest]
#[case(Http, "traces", "/v1/traces")]
#[case(Http, "logs", "/v1/logs")]
#[case(Http, "sum", "/v1/metrics")]
#[case(
    Grpc,
    "traces",
    "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
)]
#[case(
    Grpc,
    "logs",
    "/opentelemetry.proto.collector.logs.v1.LogsService/Export"
)]
#[case(
    Grpc,
    "sum",
    "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export"
)]
#[tokio::test]
async fn the_request_carries_the_export(
    #[case] transport: Transport,
    #[case] name: &str,
    #[case] path: &str,
    #[values(false, true)] compress: bool,
) {
    let mut server = Server::start(transport, Script::success(transport, b"")).await;
    server.options.gzip = compress;
    server.options.headers = vec![("X-Tenant".into(), "lab".into())];
    let outcome = server.export(&example(name)).await;
    assert!(outcome.is_accepted() && !outcome.retryable, "{outcome:?}");
    assert_eq!(
        (outcome.rejected, outcome.remote_addr),
        (0, Some(server.address))
    );

    let seen = server.seen();
    let (request, body) = (&seen.requests[0], seen.requests[0].body());
    assert_eq!(
        (request.method().as_str(), request.uri().path()),
        ("POST", path)
    );
    assert_eq!(request.headers()["x-tenant"], "lab");
    let (encoding, mut message) = match transport {
        Http => ("content-encoding", body.to_vec()),
        Grpc => {
            assert_eq!(*body, framed(compress.into(), &body[5..]));
            ("grpc-encoding", body[5..].to_vec())
        }
    };
    assert_eq!(request.headers().contains_key(encoding), compress);
    if compress {
        let packed = std::mem::take(&mut message);
        flate2::read::GzDecoder::new(&packed[..])
            .read_to_end(&mut message)
            .unwrap();
    }
    assert_eq!(example(name).protobuf(), &message);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_blocking_call_works_inside_a_runtime() {
    let server = Server::start(Grpc, Script::success(Grpc, b"")).await;
    let outcome = send(&server.options, &example("gauge")).unwrap();
    assert_eq!(
        (outcome.result, outcome.grpc_code),
        (Acknowledgement::Accepted, Some(0))
    );
}

#[rstest]
#[case::some_rejected(1, Acknowledgement::PartialSuccess)]
#[case::only_a_warning(0, Acknowledgement::Accepted)]
#[tokio::test]
async fn a_partial_success_is_never_retryable(
    #[values(Http, Grpc)] transport: Transport,
    #[values("traces", "logs", "gauge")] name: &str,
    #[case] rejected: u8,
    #[case] result: Acknowledgement,
) {
    let script = Script::gzipped_success(transport, &partial_success(rejected.into(), "too old"));
    let server = Server::start(transport, script.header("retry-after", "5")).await;
    let outcome = server.export(&example(name)).await;
    assert_eq!(
        (outcome.result, outcome.rejected),
        (result, rejected.into())
    );
    assert_eq!((outcome.retryable, outcome.retry_after_secs), (false, None));
    assert_eq!(outcome.message, "too old");
}

#[tokio::test]
async fn only_four_http_statuses_are_retryable() {
    for status in [
        307, 400, 401, 404, 408, 413, 415, 429, 500, 501, 502, 503, 504, 505,
    ] {
        let script = Script::protobuf(status, nested(2, "no room")).header("retry-after", "7");
        let outcome = answer(Http, script).await;
        let retryable = [429, 502, 503, 504].contains(&status);
        assert_eq!(
            (outcome.result, outcome.rejected),
            (Acknowledgement::Rejected, 2)
        );
        assert_eq!(
            (outcome.http_status, outcome.grpc_code),
            (Some(status), None)
        );
        assert_eq!(outcome.retryable, retryable, "{status}");
        assert_eq!(outcome.retry_after_secs, retryable.then_some(7), "{status}");
        assert_eq!(
            (outcome.message.as_str(), outcome.failure),
            ("no room", None)
        );
    }
}

#[tokio::test]
async fn grpc_codes_are_retryable_as_otlp_lists_them() {
    let details = retry_info_header(2, 500_000_000);
    for code in 1..=16 {
        let script = Script::grpc_status(code).header("grpc-message", "no%20room");
        let plain = answer(Grpc, script.clone()).await;
        let retryable = [1, 4, 10, 11, 14, 15].contains(&code);
        assert_eq!((plain.grpc_code, plain.http_status), (Some(code), None));
        assert_eq!(
            (plain.retryable, plain.retry_after_secs),
            (retryable, None),
            "{code}"
        );
        assert_eq!(
            (plain.result, plain.message.as_str()),
            (Acknowledgement::Rejected, "no room")
        );

        let throttled = answer(Grpc, script.header("grpc-status-details-bin", &details)).await;
        let retryable = retryable || code == 8;
        assert_eq!(throttled.retryable, retryable, "{code}");
        assert_eq!(throttled.retry_after_secs, retryable.then_some(3), "{code}");
    }
}

#[rstest]
#[case("120", Some(120))]
#[case("0", Some(0))]
#[case("Tue, 03 Mar 2026 10:01:30 GMT", Some(90))]
#[case("Tuesday, 03-Mar-26 10:01:30 GMT", Some(90))]
#[case("Tue Mar  3 10:01:30 2026", Some(90))]
#[case("Tue, 03 Mar 2026 09:00:00 GMT", Some(0))]
#[case("-5", None)]
#[case("soon", None)]
#[tokio::test]
async fn retry_after_is_seconds_or_a_date(#[case] value: &str, #[case] seconds: Option<u64>) {
    let script = Script::http(503).header("date", "Tue, 03 Mar 2026 10:00:00 GMT");
    let outcome = answer(Http, script.header("retry-after", value)).await;
    assert_eq!(
        (outcome.retryable, outcome.retry_after_secs),
        (true, seconds)
    );
}

#[rstest]
#[case::no_body(Http, Script::http(404), "HTTP 404 Not Found", false)]
#[case::proxy_page(Http, Script::http(502).header("content-type", "text/plain").body("no upstream\n"), "HTTP 502 Bad Gateway: no upstream", true)]
#[case::gzipped_status(Http, Script::protobuf(400, gzip(&nested(2, "bad id"))).header("content-encoding", "gzip"), "bad id", false)]
#[case::unreadable_body(Http, Script::protobuf(503, "junk").header("content-encoding", "br"), "HTTP 503", true)]
#[case::redirect(Http, Script::http(308).header("location", "/moved"), "follows no redirect; try /moved", false)]
#[case::proxy_before_grpc(Grpc, Script::http(503), "HTTP 503", true)]
#[case::no_such_service(Grpc, Script::http(404), "HTTP 404", false)]
#[case::details_not_base64(Grpc, Script::grpc_status(8).header("grpc-status-details-bin", "!?"), "exhausted", false)]
#[case::error_after_a_message(Grpc, Script::success(Grpc, b"").trailer("grpc-status", "14"), "unavailable", true)]
#[tokio::test]
async fn a_refusal_keeps_its_reason(
    #[case] transport: Transport,
    #[case] script: Script,
    #[case] reason: &str,
    #[case] retryable: bool,
) {
    let outcome = answer(transport, script).await;
    assert_eq!(
        (outcome.result, outcome.failure),
        (Acknowledgement::Rejected, None)
    );
    assert!(outcome.message.contains(reason), "{outcome:?}");
    assert_eq!(outcome.retryable, retryable);
}

#[tokio::test]
async fn retry_info_in_an_http_body_gives_the_delay() {
    let outcome = answer(Http, Script::protobuf(429, status_with_retry_info(9, 0))).await;
    assert_eq!(
        (outcome.retry_after_secs, outcome.message.as_str()),
        (Some(9), "slow down")
    );
}

#[rstest]
#[case::web_page(Http, Script::http(200).header("content-type", "text/html"))]
#[case::no_content(Http, Script::http(204))]
#[case::cut_protobuf(Http, Script::success(Http, &partial_success(1, "x")[..4]))]
#[case::negative_count(Http, Script::success(Http, &partial_success(-1, "")))]
#[case::broken_gzip(Http, Script::protobuf(200, "junk").header("content-encoding", "gzip"))]
#[case::unoffered_encoding(Http, Script::protobuf(200, "junk").header("content-encoding", "br"))]
#[case::no_status(Grpc, Script::http(200).header("content-type", "application/grpc").body(framed(0, b"")))]
#[case::no_message(Grpc, Script::grpc_status(0))]
#[case::two_messages(Grpc, Script::grpc_body(framed(0, b"").repeat(2)))]
#[case::cut_message(Grpc, Script::grpc_body(framed(0, b"abc")[..6].to_vec()))]
#[case::flag_without_encoding(Grpc, Script::grpc_body(framed(1, b"")))]
#[case::not_protobuf(Grpc, Script::success(Grpc, b"\xff"))]
#[case::wrong_type(Grpc, Script::success(Grpc, b"").header("content-type", "text/html"))]
#[tokio::test]
async fn a_malformed_success_is_no_success(#[case] transport: Transport, #[case] script: Script) {
    let outcome = answer(transport, script).await;
    assert_eq!(outcome.failure, Some(Failure::BadResponse), "{outcome:?}");
    assert_eq!(
        (outcome.result, outcome.retryable),
        (Acknowledgement::Rejected, false)
    );
}

#[rstest]
#[case::on_the_wire(Script::success, "on the wire")]
#[case::after_inflation(Script::gzipped_success, "after inflation")]
#[tokio::test]
async fn a_response_may_have_4_mib(
    #[values(Http, Grpc)] transport: Transport,
    #[case] script: fn(Transport, &[u8]) -> Script,
    #[case] when: &str,
) {
    // An unknown field is legal padding. Its tag and length take five bytes.
    let padded = |size: usize| script(transport, &nested(15, vec![0; size - 5]));
    assert!(answer(transport, padded(4 * MIB)).await.is_accepted());

    let over = answer(transport, padded(4 * MIB + 1)).await;
    assert_eq!(
        (over.failure, over.retryable),
        (Some(Failure::ResponseTooLarge), false)
    );
    assert!(over.message.ends_with(&format!("4 MiB {when}")), "{over:?}");
}

#[tokio::test]
async fn a_long_message_is_cut_between_characters() {
    let outcome = answer(Http, Script::protobuf(400, nested(2, "é".repeat(4000)))).await;
    assert_eq!(outcome.message, "é".repeat(510) + "...");
}

#[rstest]
#[tokio::test]
async fn a_hang_up_is_retryable_but_not_retried(#[values(Http, Grpc)] transport: Transport) {
    let outcome = answer(transport, Script::http(200).manner(Manner::HangUp)).await;
    assert_eq!(
        (outcome.failure, outcome.retryable),
        (Some(Failure::ConnectionLost), true)
    );
}

#[rstest]
#[case(Http, Grpc)]
#[case(Grpc, Http)]
#[tokio::test]
async fn the_wrong_transport_is_suggested(#[case] served: Transport, #[case] used: Transport) {
    let mut server = Server::start(served, Script::success(served, b"")).await;
    server.options.transport = used;
    let outcome = server.export(&example("logs")).await;
    assert_eq!(outcome.result, Acknowledgement::Rejected);
    assert!(outcome.message.contains("transport"), "{outcome:?}");
}
