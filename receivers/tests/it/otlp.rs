use std::cell::RefCell;
use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use doca_hil_receivers::otlp::proto::metrics::v1::{metric::Data, number_data_point::Value};
use doca_hil_receivers::otlp::{Item, Otlp, Record};
use doca_hil_receivers::probe::{self, Acknowledgement, Export, Options, SendReport, Transport};
use doca_hil_receivers::{Encoding, ErrorKind, FindingKind, Receiver, Reply, Scripted, Settings};
use flate2::{Compression, write::GzEncoder};
use http_body_util::Full;
use hyper_util::rt::{TokioExecutor, TokioIo};
use proptest::prelude::*;
use rstest::rstest;

use crate::support::*;

const JSON: &str = "content-type: application/json\r\n";
const PROTOBUF: &str = "content-type: application/x-protobuf\r\n";
const GZIP_JSON: &str =
    "content-type: application/json; charset=utf-8\r\ncontent-encoding: gzip\r\n";
const LOG: &str = r#"{"resourceLogs":[{"scopeLogs":[{"scope":{"name":"s"},"logRecords":[{"severityText":"WARN"}]}]}]}"#;
const SPAN: &str = r#"{"resourceSpans":[{"scopeSpans":[{"spans":[{"name":"n",
    "traceId":"0102030405060708090a0b0c0d0e0f10","spanId":"0102030405060708"}]}]}]}"#;
const GAUGE: &str = r#"{"resourceMetrics":[{"scopeMetrics":[{"metrics":[{"name":"g",
    "gauge":{"dataPoints":[{"asInt":"9007199254740993"},{"asDouble":0.5},{"asInt":"3"}]}}]}]}]}"#;

fn embedded() -> Otlp {
    started(Otlp::bind(&Settings::default()))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn post(receiver: &Otlp, path: &str, headers: &str, body: &[u8]) -> String {
    answer(open(
        receiver.address(Transport::Http),
        &request(path, headers, body),
    ))
}

fn send_log(receiver: &Otlp, transport: Transport, gzip: bool) -> SendReport {
    let mut options = Options::new(format!("http://{}", receiver.address(transport)), transport);
    (options.gzip, options.export_timeout) = (gzip, Duration::from_secs(60));
    probe::send(&options, &Export::log("test", "hello").unwrap()).unwrap()
}

/// Sends these bytes as the whole body of a gRPC call.
fn call(receiver: &Otlp, frames: Vec<u8>) {
    let url = receiver
        .url(Transport::Grpc)
        .join("opentelemetry.proto.collector.logs.v1.LogsService/Export")
        .unwrap();
    let request = http::Request::post(url.as_str())
        .header("content-type", "application/grpc")
        .header("grpc-encoding", "gzip");
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
        .block_on(async {
            let stream = tokio::net::TcpStream::connect(receiver.address(Transport::Grpc))
                .await
                .unwrap();
            let (mut sender, connection) =
                hyper::client::conn::http2::handshake(TokioExecutor::new(), TokioIo::new(stream))
                    .await
                    .unwrap();
            tokio::spawn(connection);
            sender
                .send_request(request.body(Full::new(bytes::Bytes::from(frames))).unwrap())
                .await
                .unwrap();
        });
}

fn gauge_values(item: &Item) -> Vec<Value> {
    let Record::Metric(metric) = &item.record else {
        panic!("{item:?}")
    };
    let Some(Data::Gauge(gauge)) = &metric.data else {
        panic!("{item:?}")
    };
    gauge
        .data_points
        .iter()
        .filter_map(|point| point.value)
        .collect()
}

fn every_signal_and_encoding_arrives(settings: &Settings) {
    let mut receiver = started(Otlp::bind(settings));
    assert_eq!(
        status(&post(&receiver, "/v1/logs", JSON, LOG.as_bytes())),
        200
    );
    assert_eq!(
        status(&post(&receiver, "/v1/traces", JSON, SPAN.as_bytes())),
        200
    );
    assert_eq!(
        status(&post(
            &receiver,
            "/v1/metrics",
            GZIP_JSON,
            &gzip(GAUGE.as_bytes())
        )),
        200
    );
    for transport in [Transport::Grpc, Transport::Http] {
        for gzip in [false, true] {
            assert!(send_log(&receiver, transport, gzip).is_accepted());
        }
    }
    let items = take_after_a_control(&mut receiver);
    assert_eq!((items.len(), items[0].scope.name.as_str()), (7, "s"));
    assert!(matches!(&items[0].record, Record::Log(log) if log.severity_text == "WARN"));
    assert!(
        matches!(&items[1].record, Record::Span(span) if span.span_id == [1, 2, 3, 4, 5, 6, 7, 8])
    );
    assert_eq!(gauge_values(&items[2])[0], Value::AsInt((1 << 53) + 1));
    assert_eq!(receiver.findings(), []);
    receiver.stop().unwrap();
    assert!(TcpStream::connect(receiver.address(Transport::Http)).is_err());
}

#[test]
fn every_signal_arrives() {
    every_signal_and_encoding_arrives(&Settings::default());
}

#[test]
#[ignore = "needs Docker and ci/images"]
fn docker_collector_forwards_every_signal() {
    every_signal_and_encoding_arrives(&local_containers());
}

#[test]
fn the_control_follows_the_state() {
    control_follows_the_state(Otlp::bind(&Settings::default()).unwrap());
}

#[test]
#[ignore = "needs Docker and ci/images"]
fn docker_collector_control_follows_the_state() {
    control_follows_the_state(Otlp::bind(&local_containers()).unwrap());
}

#[test]
fn a_collector_cannot_be_scripted() {
    let refusal = Otlp::bind(&local_containers())
        .unwrap()
        .script(&[], Reply::Accept)
        .unwrap_err();
    assert!(refusal.kind == ErrorKind::Unsupported && refusal.remedy.contains("embedded"));
}

#[rstest]
#[case(Transport::Grpc, Encoding::Grpc)]
#[case(Transport::Http, Encoding::HttpProtobuf)]
fn replies_follow_the_script(#[case] transport: Transport, #[case] encoding: Encoding) {
    let mut receiver = embedded();
    let script = [
        Reply::TEMPORARY,
        Reply::throttled(Duration::from_secs(3)),
        Reply::FORBIDDEN,
        Reply::Partial { rejected: 1 },
    ];
    receiver.script(&script, Reply::Accept).unwrap();
    receiver.control().unwrap();

    let [temporary, throttled, forbidden, partial, accepted] =
        std::array::from_fn(|_| send_log(&receiver, transport, true));
    assert!(
        temporary.retryable
            && throttled.retryable
            && !forbidden.retryable
            && accepted.is_accepted()
    );
    assert_eq!(
        serde_json::to_value(&throttled).unwrap()["retry_after_secs"].as_f64(),
        Some(3.0)
    );
    assert_eq!(
        (partial.result, partial.rejected),
        (Acknowledgement::PartialSuccess, 1)
    );
    assert_eq!(receiver.take().unwrap().len(), 1);
    let attempts = receiver.take_attempts().unwrap();
    assert_eq!(
        attempts
            .iter()
            .map(|attempt| attempt.reply)
            .collect::<Vec<_>>(),
        [&script[..], &[Reply::Accept]].concat()
    );
    assert!(
        attempts
            .iter()
            .all(|attempt| attempt.encoding == encoding && attempt.compressed)
    );
}

#[test]
fn a_partial_success_counts_data_points() {
    let mut receiver = embedded();
    receiver
        .script(&[], Reply::Partial { rejected: 2 })
        .unwrap();
    assert!(
        post(&receiver, "/v1/metrics", JSON, GAUGE.as_bytes())
            .contains(r#""rejectedDataPoints":"2""#)
    );
    assert_eq!(gauge_values(&receiver.take().unwrap()[0]).len(), 1);
}

#[test]
fn a_withheld_reply_keeps_the_data_and_a_retry_is_recognised() {
    let mut receiver = embedded();
    receiver.script(&[Reply::Withhold], Reply::Accept).unwrap();
    let waiting = open(
        receiver.address(Transport::Http),
        &request("/v1/logs", JSON, LOG.as_bytes()),
    );
    eventually(|| receiver.take().unwrap().pop());
    post(&receiver, "/v1/logs", JSON, LOG.as_bytes());
    let attempts = receiver.take_attempts().unwrap();
    assert_eq!(attempts[0].digest, attempts[1].digest);
    receiver.stop().unwrap();
    assert_eq!(answer(waiting), "");
}

#[test]
fn a_paused_receiver_answers_when_resumed() {
    let mut receiver = embedded();
    receiver.pause().unwrap();
    let waiting = open(
        receiver.address(Transport::Http),
        &request("/v1/logs", JSON, LOG.as_bytes()),
    );
    assert!(receiver.take().unwrap().is_empty());
    receiver.resume().unwrap();
    assert_eq!(
        (status(&answer(waiting)), receiver.take().unwrap().len()),
        (200, 1)
    );
}

#[rstest]
#[case::bad_protobuf("/v1/logs", PROTOBUF, vec![0xff; 9], 400, FindingKind::Malformed)]
#[case::cut_json("/v1/logs", JSON, LOG[..20].into(), 400, FindingKind::Truncated)]
#[case::cut_gzip("/v1/logs", GZIP_JSON, gzip(LOG.as_bytes())[..30].into(), 400, FindingKind::Truncated)]
#[case::no_content_type("/v1/logs", "", vec![], 400, FindingKind::Malformed)]
#[case::wrong_path("/v2/logs", JSON, vec![], 404, FindingKind::Unreadable)]
#[case::lost_data("/v1/metrics", JSON, GAUGE.replace("[{\"asInt", "[7,{\"asInt").into(), 415, FindingKind::Unreadable)]
#[case::inflates_too_far("/v1/logs", GZIP_JSON, gzip(&[b' '; 1 << 20]).repeat(65), 413, FindingKind::Oversized)]
#[case::swells_when_decoded("/v1/logs", PROTOBUF, [0x0a, 0].repeat(2 << 20), 413, FindingKind::Oversized)]
fn a_bad_request_is_a_finding(
    #[case] path: &str,
    #[case] headers: &str,
    #[case] body: Vec<u8>,
    #[case] code: u16,
    #[case] kind: FindingKind,
) {
    let mut receiver = embedded();
    assert_eq!(status(&post(&receiver, path, headers, &body)), code);
    assert_eq!(
        (
            take_after_a_control(&mut receiver),
            finding_kinds(&receiver)
        ),
        (vec![], vec![kind])
    );
}

#[rstest]
#[case::bad_protobuf(vec![0, 0, 0, 0, 2, 0xff, 0xff], FindingKind::Malformed)]
#[case::bad_flag(vec![7, 0, 0, 0, 0], FindingKind::Malformed)]
#[case::cut(vec![0, 0, 0, 0, 9, 1], FindingKind::Truncated)]
#[case::huge(vec![0, 0x7f, 0, 0, 0], FindingKind::Oversized)]
fn a_bad_call_is_a_finding(#[case] frames: Vec<u8>, #[case] kind: FindingKind) {
    let receiver = embedded();
    call(&receiver, frames);
    assert_eq!(
        finding_kinds(&receiver),
        [kind],
        "{:?}",
        receiver.findings()
    );
}

#[test]
fn a_body_that_ends_early_is_a_finding() {
    let receiver = embedded();
    let whole = request("/v1/logs", JSON, LOG.as_bytes());
    send_and_hang_up(receiver.address(Transport::Http), &whole[..whole.len() - 5]);
    assert_eq!(
        eventually(|| finding_kinds(&receiver).pop()),
        FindingKind::Truncated
    );
}

#[test]
fn no_request_stops_it() {
    let receiver = RefCell::new(embedded());
    let damage = prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4);
    let check = |(damage, noise): (Vec<(prop::sample::Index, u8)>, Vec<u8>)| {
        let receiver = &mut *receiver.borrow_mut();
        let (mut body, mut whole) = (
            GAUGE.as_bytes().to_vec(),
            request("/v1/traces", JSON, SPAN.as_bytes()),
        );
        for (place, byte) in damage {
            (*place.get_mut(&mut body), *place.get_mut(&mut whole)) = (byte, byte);
        }
        // A handler that panicked would give no status.
        for (headers, body) in [(JSON, &body), (PROTOBUF, &noise), (GZIP_JSON, &noise)] {
            prop_assert!([200, 400, 415].contains(&status(&post(
                receiver,
                "/v1/metrics",
                headers,
                body
            ))));
        }
        send_and_hang_up(receiver.address(Transport::Http), &whole);
        send_and_hang_up(receiver.address(Transport::Grpc), &noise);
        call(
            receiver,
            [
                &[noise.len() as u8 % 2, 0, 0, 0, noise.len() as u8],
                &noise[..],
            ]
            .concat(),
        );
        Ok(())
    };
    seeded(64).run(&(damage, any::<Vec<u8>>()), check).unwrap();
    receiver.into_inner().control().unwrap();
}
