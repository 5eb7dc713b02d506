//! The body of a remote write, protocol 1.0: protobuf inside a snappy block.

use bytes::Bytes;
use prost::Message;

use super::{MOST_PARTS, Sample, Value, too_many_parts};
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

/// Reads any message, and keeps nothing of it. A list of these takes no memory.
#[derive(Message)]
struct Unread {}

#[derive(Message)]
struct SeriesOnly {
    #[prost(message, repeated, tag = "1")]
    series: Vec<Unread>,
}

#[derive(Message)]
struct Parts {
    #[prost(message, repeated, tag = "1")]
    labels: Vec<Unread>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Unread>,
}

/// Protobuf merges the repeats of a single field, so this holds the labels and samples of all series.
#[derive(Message)]
struct Merged {
    #[prost(message, required, tag = "1")]
    series: Parts,
}

/// Counts before anything is decoded. What cannot be counted is left to the decoder's own error.
fn has_too_many_parts(bytes: &[u8]) -> bool {
    // Each takes two bytes at least.
    if bytes.len() <= 2 * MOST_PARTS {
        return false;
    }
    let (mut request, mut merged) = (SeriesOnly::default(), Merged::default());
    let _ = (request.merge(bytes), merged.merge(bytes));
    let parts = merged.series.labels.len() + merged.series.samples.len();
    request.series.len().max(parts) > MOST_PARTS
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
    if has_too_many_parts(bytes) {
        return Err(too_many_parts());
    }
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
    let parts = |series: &TimeSeries| (series.labels.len() + 1) * series.samples.len();
    if request.timeseries.iter().map(parts).sum::<usize>() > MOST_PARTS {
        return Err(too_many_parts());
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

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn one_series(labels: usize, samples: usize) -> Vec<u8> {
        let series = [[0x0a, 0].repeat(labels), [0x12, 0].repeat(samples)].concat();
        let mut request = vec![0x0a];
        prost::encode_length_delimiter(series.len(), &mut request).unwrap();
        [request, series].concat()
    }

    #[rstest]
    #[case::series([0x0a, 0].repeat(MOST_PARTS + 1))]
    #[case::labels(one_series(MOST_PARTS + 1, 0))]
    #[case::samples(one_series(0, MOST_PARTS + 1))]
    #[case::samples_of_many_series(one_series(0, 1000).repeat(MOST_PARTS / 1000 + 1))]
    #[case::labels_of_each_sample(one_series(2000, 2000))]
    fn a_request_that_would_swell_in_memory_is_refused(#[case] request: Vec<u8>) {
        let refusal = decode(&request, &Findings::default()).unwrap_err();
        assert_eq!(refusal, too_many_parts());
    }
}
