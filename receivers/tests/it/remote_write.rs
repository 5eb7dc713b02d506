use std::time::SystemTime;

use doca_hil_receivers::prometheus::{RemoteWrite, Value};
use doca_hil_receivers::{FindingKind, Receiver, Reply, Scripted, Settings};
use proptest::prelude::*;
use rstest::rstest;

use crate::support::*;

const HEADERS: &str = "content-type: application/x-protobuf\r\ncontent-encoding: snappy\r\n";
const LABELS: [(&str, &str); 2] = [("__name__", "sent"), ("text", "\"a\\b\"\né")];

/// Encodes one series by hand, so that the receiver's own message types are not the judge.
fn series(labels: &[(&str, &str)], points: &[(f64, u64)]) -> Vec<u8> {
    let nested = |tag: u8, bytes: &[u8]| [&[tag << 3 | 2, bytes.len() as u8], bytes].concat();
    let mut body = Vec::new();
    for (name, value) in labels {
        body.extend(nested(
            1,
            &[nested(1, name.as_bytes()), nested(2, value.as_bytes())].concat(),
        ));
    }
    for (value, time) in points {
        let mut point = [&[1 << 3 | 1], &value.to_le_bytes()[..], &[2 << 3]].concat();
        prost::encoding::encode_varint(*time, &mut point);
        body.extend(nested(2, &point));
    }
    snappy(&nested(1, &body))
}

fn snappy(bytes: &[u8]) -> Vec<u8> {
    snap::raw::Encoder::new().compress_vec(bytes).unwrap()
}

fn write(receiver: &RemoteWrite, body: &[u8]) -> u16 {
    let url = receiver.url();
    status(&answer(open(
        url.socket_addrs(|| None).unwrap()[0],
        &request(url.path(), HEADERS, body),
    )))
}

fn accepted_samples_arrive(settings: &Settings) {
    let mut receiver = started(RemoteWrite::bind(settings));
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    receiver
        .script(
            &[
                Reply::TEMPORARY,
                Reply::Accept,
                Reply::Partial { rejected: 1 },
            ],
            Reply::PERMANENT,
        )
        .unwrap();
    let first = series(&LABELS, &[(f64::MAX, now), (0.1, now + 1)]);
    let second = series(&LABELS, &[(f64::NEG_INFINITY, now + 2), (4.0, now + 3)]);
    assert_eq!(
        [&first, &first, &second, &second].map(|body| write(&receiver, body)),
        [503, 204, 400, 400]
    );

    let samples = take_after_a_control(&mut receiver);
    let values: Vec<_> = samples.iter().map(|sample| sample.value).collect();
    assert_eq!(values, [f64::MAX, 0.1, f64::NEG_INFINITY].map(Value::Float));
    assert_eq!(
        (samples[1].label("text"), samples[1].timestamp_ms),
        (Some(LABELS[1].1), Some(now as i64 + 1))
    );
    assert_eq!(
        (receiver.take_attempts().unwrap().len(), receiver.findings()),
        (4, vec![])
    );
    assert!(receiver.take().unwrap().is_empty());
}

#[test]
fn what_is_accepted_arrives() {
    accepted_samples_arrive(&Settings::default());
}

#[test]
#[ignore = "needs Docker and ci/images"]
fn docker_prometheus_stores_what_is_accepted() {
    accepted_samples_arrive(&local_containers());
}

#[test]
fn the_control_follows_the_state() {
    control_follows_the_state(RemoteWrite::bind(&Settings::default()).unwrap());
}

#[test]
fn a_service_that_takes_no_write_is_our_loss() {
    let lab = FakeServer::start(any_port(), |line| {
        if line.starts_with("GET") {
            ok(r#"{"data":{"version":"1"}}"#)
        } else {
            Vec::new()
        }
    });
    let url = format!("http://{}", lab.address);
    let settings =
        serde_json::json!({ "prometheus": { "mode": "service", "url": url, "write_url": url } });
    let mut receiver = started(RemoteWrite::bind(
        &serde_json::from_value(settings).unwrap(),
    ));
    assert_eq!(
        (
            write(&receiver, &series(&LABELS, &[(1.0, 1)])),
            receiver.drops().unwrap()
        ),
        (502, 1)
    );
    assert!(receiver.control().is_err());
}

#[rstest]
#[case::not_snappy(vec![9, 0xff], 400, FindingKind::Malformed)]
#[case::not_protobuf(snappy(&[0xff; 4]), 400, FindingKind::Malformed)]
#[case::inflates_too_far(vec![0xff, 0xff, 0xff, 0x7f], 413, FindingKind::Oversized)]
#[case::unsorted(series(&[LABELS[1], LABELS[0]], &[(1.0, 1)]), 204, FindingKind::Malformed)]
#[case::empty_value(series(&[LABELS[0], ("a", "")], &[(1.0, 1)]), 204, FindingKind::Malformed)]
fn a_bad_write_is_a_finding(#[case] body: Vec<u8>, #[case] code: u16, #[case] kind: FindingKind) {
    let receiver = started(RemoteWrite::bind(&Settings::default()));
    assert_eq!(
        (write(&receiver, &body), finding_kinds(&receiver)),
        (code, vec![kind])
    );
}

#[test]
fn no_write_stops_it() {
    let mut receiver = started(RemoteWrite::bind(&Settings::default()));
    let check = |(place, byte): (prop::sample::Index, u8)| {
        let mut body = series(&LABELS, &[(1.0, 1), (2.0, 2)]);
        *place.get_mut(&mut body) = byte;
        prop_assert!([204, 400].contains(&write(&receiver, &body)));
        Ok(())
    };
    seeded(200)
        .run(&any::<(prop::sample::Index, u8)>(), check)
        .unwrap();
    receiver.control().unwrap();
}
