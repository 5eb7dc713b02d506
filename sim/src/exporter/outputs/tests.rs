use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread::JoinHandle;

use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use opentelemetry_proto::tonic::metrics::v1::number_data_point::Value;
use rstest::rstest;

use super::destinations::OtlpReceiver;
use super::*;
use crate::exporter::points::{Buckets, Reading};

fn publish(outputs: &Outputs, readings: impl IntoIterator<Item = Reading>) {
    let mut page = Vec::new();
    for reading in readings {
        let point = Point {
            name: "n".into(),
            labels: Vec::new(),
            time_us: 2000,
            start_us: 1000,
            reading: Some(reading),
            ..Point::default()
        };
        page::append(&mut page, Kind::Point, &[&point.encode_to_vec()]);
    }
    outputs.publish(&Description::default(), &Origin::default(), &page);
}

fn otlp_outputs(address: SocketAddr) -> Outputs {
    let otlp = OtlpReceiver {
        url: format!("http://{address}/v1/logs"),
        grpc: false,
        service_name: "s".into(),
    };
    Outputs::open(&Destinations {
        otlp: Some(otlp),
        ..Destinations::default()
    })
    .0
}

/// Answers with `statuses` in turn, then with 200, until a connection sends nothing.
fn receiver(
    statuses: &'static [u16],
) -> (SocketAddr, JoinHandle<Vec<ExportMetricsServiceRequest>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let serve = move || {
        let mut requests = Vec::new();
        loop {
            let mut connection = BufReader::new(listener.accept().unwrap().0);
            let head: Vec<_> = connection
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let Some(length) = head
                .iter()
                .find_map(|line| line.strip_prefix("content-length: "))
            else {
                return requests;
            };
            assert_eq!(head[0], "POST /v1/metrics HTTP/1.1");
            let mut body = vec![0; length.parse().unwrap()];
            connection.read_exact(&mut body).unwrap();
            let status = statuses.get(requests.len()).unwrap_or(&200);
            requests.push(ExportMetricsServiceRequest::decode(&body[..]).unwrap());
            write!(
                connection.get_mut(),
                "HTTP/1.1 {status} X\r\ncontent-length: 0\r\n\r\n"
            )
            .unwrap();
        }
    };
    (address, std::thread::spawn(serve))
}

fn pushed(statuses: &'static [u16], readings: Vec<Reading>) -> Vec<ExportMetricsServiceRequest> {
    let (address, server) = receiver(statuses);
    publish(&otlp_outputs(address), readings);
    drop(TcpStream::connect(address));
    server.join().unwrap()
}

#[rstest]
#[case::temporary(&[503], 2)]
#[case::permanent(&[403], 1)]
#[case::teardown_gives_up(&[503; 40], 3)]
fn only_a_temporary_error_is_retried(#[case] statuses: &'static [u16], #[case] attempts: usize) {
    let made = pushed(statuses, vec![Reading::Counter(1)]).len();
    // Attempts that fail before the teardown has begun do not count against it.
    assert!(
        made == attempts
            || (statuses.len() > attempts && (attempts..statuses.len()).contains(&made)),
        "{made}"
    );
}

#[test]
fn integers_stay_exact_and_buckets_disjoint() {
    let buckets = Buckets {
        bounds: vec![1.0],
        counts: vec![2, 3],
        sum: 9.0,
    };
    let requests = pushed(
        &[],
        vec![
            Reading::Counter((1 << 53) + 1),
            Reading::Histogram(buckets),
            Reading::Counter(u64::MAX),
        ],
    );
    let metrics = &requests[0].resource_metrics[0].scope_metrics[0].metrics;
    let [Some(Data::Sum(sum)), Some(Data::Histogram(histogram))] =
        [&metrics[0].data, &metrics[1].data]
    else {
        panic!("{metrics:?}")
    };
    let values: Vec<_> = sum
        .data_points
        .iter()
        .filter_map(|point| point.value)
        .collect();
    assert_eq!(
        values,
        [
            Value::AsInt((1 << 53) + 1),
            Value::AsDouble(u64::MAX as f64)
        ]
    );
    let point = &histogram.data_points[0];
    assert_eq!(
        (&point.bucket_counts[..], point.count, point.time_unix_nano),
        (&[2, 3][..], 5, 2_000_000)
    );
}

#[test]
fn a_busy_port_is_reported_and_a_free_one_is_served() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let destinations = Destinations {
        prometheus: Some(format!("http://{address}")),
        ..Destinations::default()
    };
    assert_eq!(Outputs::open(&destinations).1.len(), 1);
    drop(taken);
    let (outputs, problems) = Outputs::open(&destinations);
    assert_eq!(problems, [""; 0]);
    publish(&outputs, [Reading::Gauge(0.25)]);
    let mut connection = TcpStream::connect(address).unwrap();
    connection
        .write_all(b"GET /metrics HTTP/1.0\r\n\r\n")
        .unwrap();
    assert!(
        io::read_to_string(connection)
            .unwrap()
            .ends_with("\nn 0.25 2\n")
    );
}
