//! Marked records as they go on the wire, made in advance so that sending them costs little.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream, UdpSocket};
use std::ops::Range;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use doca_hil_harness::delivery::netflow::{FLOWS_PER_PACKET, Layout};
use doca_hil_harness::ledger::Stamp;
use doca_hil_harness::receivers::otlp::proto::collector::logs::v1::ExportLogsServiceRequest;
use doca_hil_harness::receivers::otlp::proto::common::v1::{AnyValue, KeyValue, any_value};
use doca_hil_harness::receivers::otlp::proto::logs::v1::{LogRecord, ResourceLogs, ScopeLogs};
use doca_hil_harness::receivers::prometheus::{RemoteWrite, Sample, Value};
use doca_hil_harness::throughput::{LogCheck, SampleCheck};
use prost::Message;

use crate::process::{number_after, own_processor_time};

pub const MARKER: u64 = 0x8f3c_51d7_e2b4_6a19;
const TEMPLATE_ID: u16 = 256;
const RECORDS_PER_REQUEST: u64 = 500;
const SOME_TIME_NS: u64 = 1_800_000_000_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    Netflow,
    Otlp,
    RemoteWrite,
}

/// What sending took, in seconds.
#[derive(Clone, Copy)]
pub struct Sent {
    pub time: f64,
    pub processor_time: f64,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Netflow => "netflow",
            Self::Otlp => "otlp",
            Self::RemoteWrite => "remote-write",
        }
    }

    /// Datagrams, or whole HTTP requests.
    pub fn messages(self, sequences: Range<u64>) -> Result<Vec<Vec<u8>>> {
        let size = match self {
            Self::Netflow => FLOWS_PER_PACKET as u64,
            _ => RECORDS_PER_REQUEST,
        };
        let message = |first: u64| {
            let stamps = (first..sequences.end.min(first + size)).map(|sequence| Stamp {
                marker: MARKER,
                sequence,
            });
            Ok(match self {
                Self::Netflow => datagram((first / size) as u32, stamps),
                Self::Otlp => post("/v1/logs", "", &logs(stamps)),
                Self::RemoteWrite => post(
                    "/api/v1/write",
                    "content-encoding: snappy\r\n",
                    &samples(stamps)?,
                ),
            })
        };
        sequences
            .clone()
            .step_by(size as usize)
            .map(message)
            .collect()
    }
}

/// The first one brings the template.
fn datagram(number: u32, stamps: impl Iterator<Item = Stamp>) -> Vec<u8> {
    let (layout, mut flows, mut count) = (Layout::sample(), Vec::new(), u16::from(number == 0));
    for stamp in stamps {
        layout.write(stamp, &mut flows);
        count += 1;
    }
    flows.resize(flows.len().next_multiple_of(4), 0);
    let mut bytes = [9, count].map(u16::to_be_bytes).concat();
    bytes.extend(
        [0, (SOME_TIME_NS / 1_000_000_000) as u32, number, 1]
            .map(u32::to_be_bytes)
            .concat(),
    );
    let mut words = Vec::new();
    if number == 0 {
        let fields = layout.fields().len() as u16;
        words.extend([0, 8 + 4 * fields, TEMPLATE_ID, fields]);
        words.extend(
            layout
                .fields()
                .iter()
                .flat_map(|field| [field.id, field.length]),
        );
    }
    words.extend([TEMPLATE_ID, 4 + flows.len() as u16]);
    bytes.extend(words.into_iter().flat_map(u16::to_be_bytes));
    [bytes, flows].concat()
}

/// Records such as the throughput cases write.
fn logs(stamps: impl Iterator<Item = Stamp>) -> Vec<u8> {
    let record = |stamp| {
        let mut text = String::new();
        LogCheck::write(stamp, &mut text);
        let value = Some(any_value::Value::StringValue(text));
        LogRecord {
            time_unix_nano: SOME_TIME_NS,
            observed_time_unix_nano: SOME_TIME_NS,
            severity_number: 9,
            severity_text: "INFO".into(),
            event_name: "hil.record_written".into(),
            attributes: vec![KeyValue {
                key: LogCheck::KEY.into(),
                value: Some(AnyValue { value }),
                ..KeyValue::default()
            }],
            ..LogRecord::default()
        }
    };
    let scope_logs = vec![ScopeLogs {
        log_records: stamps.map(record).collect(),
        ..ScopeLogs::default()
    }];
    let resource_logs = vec![ResourceLogs {
        scope_logs,
        ..ResourceLogs::default()
    }];
    ExportLogsServiceRequest { resource_logs }.encode_to_vec()
}

fn samples(stamps: impl Iterator<Item = Stamp>) -> Result<Vec<u8>> {
    let sample = |(label, value)| Sample {
        name: "hil_throughput".into(),
        labels: [(SampleCheck::LABEL.into(), label)].into(),
        value: Value::Float(value),
        timestamp_ms: Some((SOME_TIME_NS / 1_000_000) as i64),
        declared_type: None,
    };
    let samples = Vec::from_iter(stamps.map(SampleCheck::label_and_value).map(sample));
    Ok(RemoteWrite::encode(&samples)?)
}

fn post(path: &str, more_headers: &str, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "POST {path} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/x-protobuf\r\n\
         {more_headers}content-length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

pub fn send_datagrams(
    datagrams: &[Vec<u8>],
    to: SocketAddr,
    flows_per_second: f64,
) -> Result<Sent> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket.connect(to)?;
    let (began, processor_time) = (Instant::now(), own_processor_time()?);
    for (number, datagram) in datagrams.iter().enumerate() {
        let due = Duration::from_secs_f64((number * FLOWS_PER_PACKET) as f64 / flows_per_second);
        thread::sleep(due.saturating_sub(began.elapsed()));
        socket.send(datagram)?;
    }
    Ok(Sent {
        time: began.elapsed().as_secs_f64(),
        processor_time: own_processor_time()? - processor_time,
    })
}

/// Each connection waits for an answer before its next request, and each answer must be a success.
pub fn send_requests(requests: &[Vec<u8>], to: SocketAddr, connections: usize) -> Result<Sent> {
    let send_share = |first: usize| -> Result<f64> {
        let mut stream = BufReader::new(TcpStream::connect(to)?);
        stream.get_ref().set_nodelay(true)?;
        for request in requests.iter().skip(first).step_by(connections) {
            stream.get_mut().write_all(request)?;
            let mut head = String::new();
            while stream.read_line(&mut head)? > 2 {}
            ensure!(
                head.starts_with("HTTP/1.1 20"),
                "the receiver answered {head:?}"
            );
            let length = number_after("content-length:", &head.to_lowercase()).unwrap_or(0.0);
            stream.read_exact(&mut vec![0; length as usize])?;
        }
        own_processor_time()
    };
    let began = Instant::now();
    let processor_time = thread::scope(|scope| {
        let threads =
            Vec::from_iter((0..connections).map(|first| scope.spawn(move || send_share(first))));
        let ends = threads
            .into_iter()
            .map(|it| it.join().map_err(|_| anyhow!("a sender panicked"))?);
        ends.sum::<Result<f64>>()
    })?;
    Ok(Sent {
        time: began.elapsed().as_secs_f64(),
        processor_time,
    })
}
