//! The body of a remote write, protocol 1.0: protobuf inside a snappy block.

use bytes::Bytes;
use prost::Message;

use super::{Sample, Value};
use crate::Finding;
use crate::FindingKind::Malformed;
use crate::findings::Findings;
use crate::net::http::{BODY_LIMIT, too_large};

pub(super) const HEADERS: [(&str, &str); 3] = [
    ("content-type", "application/x-protobuf"),
    ("content-encoding", "snappy"),
    ("x-prometheus-remote-write-version", "0.1.0"),
];

#[derive(Message)]
struct WriteRequest {
    #[prost(message, repeated, tag = "1")]
    timeseries: Vec<TimeSeries>,
}

#[derive(Message)]
struct TimeSeries {
    #[prost(message, repeated, tag = "1")]
    labels: Vec<Label>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Point>,
}

#[derive(Message)]
struct Label {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    value: String,
}

#[derive(Message)]
struct Point {
    /// Optional only so that a negative zero is written out.
    #[prost(double, optional, tag = "1")]
    value: Option<f64>,
    #[prost(int64, tag = "2")]
    timestamp: i64,
}

pub(super) fn inflate(body: &[u8]) -> Result<Bytes, Finding> {
    let malformed = |error| Malformed.because(format!("remote write: {error}"));
    if snap::raw::decompress_len(body).map_err(malformed)? > BODY_LIMIT {
        return Err(too_large());
    }
    snap::raw::Decoder::new()
        .decompress_vec(body)
        .map(Bytes::from)
        .map_err(malformed)
}

/// Gives the samples, and their size. A series whose labels break a rule is a finding, and is kept.
pub(super) fn decode(bytes: &[u8], findings: &Findings) -> Result<(Vec<Sample>, usize), Finding> {
    let request = WriteRequest::decode(bytes)
        .map_err(|error| Malformed.because(format!("remote write: {error}")))?;
    // Each sample gets a copy of its series' labels.
    let label_bytes = |series: &TimeSeries| {
        series
            .labels
            .iter()
            .map(|label| label.encoded_len() + 2)
            .sum::<usize>()
    };
    let size = request
        .timeseries
        .iter()
        .map(|series| label_bytes(series) * series.samples.len())
        .sum();
    if size > BODY_LIMIT {
        return Err(too_large());
    }
    let mut samples = Vec::new();
    for series in request.timeseries {
        let problem = if !series.labels.is_sorted_by(|a, b| a.name < b.name) {
            Some("unsorted or repeated label names")
        } else if series
            .labels
            .iter()
            .any(|label| label.name.is_empty() || label.value.is_empty())
        {
            Some("an empty label name or value")
        } else {
            None
        };
        let mut labels: super::Labels = series
            .labels
            .into_iter()
            .map(|label| (label.name, label.value))
            .collect();
        let name = labels.remove("__name__").unwrap_or_default();
        if let Some(problem) = problem {
            findings.add(
                Malformed.because(format!("remote write: a series of {name:?} has {problem}")),
            );
        }
        samples.extend(series.samples.iter().map(|point| Sample {
            name: name.clone(),
            labels: labels.clone(),
            value: Value::Float(point.value.unwrap_or_default()),
            timestamp_ms: Some(point.timestamp),
            declared_type: None,
        }));
    }
    Ok((samples, size))
}

pub(super) fn encode(samples: &[Sample]) -> Result<Bytes, snap::Error> {
    let series = |sample: &Sample| {
        let mut labels = sample.labels.clone();
        labels.insert("__name__".into(), sample.name.clone());
        TimeSeries {
            labels: labels
                .into_iter()
                .map(|(name, value)| Label { name, value })
                .collect(),
            samples: vec![Point {
                value: Some(sample.value.as_f64()),
                timestamp: sample.timestamp_ms.unwrap_or_default(),
            }],
        }
    };
    let request = WriteRequest {
        timeseries: samples.iter().map(series).collect(),
    };
    snap::raw::Encoder::new()
        .compress_vec(&request.encode_to_vec())
        .map(Bytes::from)
}
