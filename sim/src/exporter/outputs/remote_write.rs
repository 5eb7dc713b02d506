//! Prometheus remote write, version 1.0.

use std::collections::{BTreeMap, HashMap};
use std::io;

use http::Uri;
use prost::Message;

use super::push::Encoder;
use super::transport::{Protocol, Request, parse_url};
use super::{Batch, exposition};
use crate::exporter::faults::prometheus as fault;
use crate::exporter::points::{Label, Point};
use crate::exporter::quirks;

const HEADERS: [(&str, &str); 3] = [
    ("content-type", "application/x-protobuf"),
    ("content-encoding", "snappy"),
    ("x-prometheus-remote-write-version", "0.1.0"),
];

#[derive(Message)]
struct WriteRequest {
    #[prost(message, repeated, tag = "1")]
    series: Vec<Series>,
}

#[derive(Message)]
struct Series {
    #[prost(message, repeated, tag = "1")]
    labels: Vec<Label>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Sample>,
}

#[derive(PartialEq, Message)]
struct Sample {
    /// Optional only so that a negative zero is not left out as a default.
    #[prost(double, optional, tag = "1")]
    value: Option<f64>,
    #[prost(int64, tag = "2")]
    time_ms: i64,
}

pub struct Writer {
    url: Uri,
    /// A receiver refuses a sample that is not later than the one before it.
    latest_ms: HashMap<Vec<Label>, i64>,
}

impl Writer {
    pub fn new(url: &str) -> io::Result<Self> {
        Ok(Self {
            url: parse_url(url)?,
            latest_ms: HashMap::new(),
        })
    }

    fn request(&mut self, points: &[Point]) -> WriteRequest {
        let mut grouped = BTreeMap::<Vec<Label>, Vec<Sample>>::new();
        for sample in points
            .iter()
            .filter_map(|point| exposition::Sample::new(point.clone(), &[]))
        {
            for mut line in sample.lines {
                if fault::REMOTE_WRITE_DROPS_LABEL.active() {
                    line.labels.pop();
                }
                // The protocol forbids an empty value, which to Prometheus is an absent label.
                line.labels.retain(|label| !label.value.is_empty());
                line.labels.push(Label::new("__name__", line.name));
                line.labels.sort();
                let earliest = self
                    .latest_ms
                    .get(&line.labels)
                    .map_or(0, |latest| latest.saturating_add(1));
                let samples = grouped.entry(line.labels).or_default();
                let time_ms = (sample.time_ms as i64).max(earliest);
                let replaced = samples.pop_if(|last| last.time_ms >= time_ms);
                samples.push(Sample {
                    value: Some(line.value.to_f64()),
                    time_ms: replaced.map_or(time_ms, |last| last.time_ms),
                });
            }
        }
        grouped.retain(|_, _| !fault::REMOTE_WRITE_DROPS_RARE_SERIES.rarely());
        if grouped.len() > 1 && fault::REMOTE_WRITE_DROPS_LAST_SERIES.active() {
            grouped.pop_last();
        }
        let series = grouped.into_iter().map(|(mut labels, samples)| {
            self.latest_ms
                .extend(samples.last().map(|last| (labels.clone(), last.time_ms)));
            if fault::REMOTE_WRITE_UNSORTED_LABELS.active() {
                labels.reverse();
            }
            Series { labels, samples }
        });
        WriteRequest {
            series: series.collect(),
        }
    }
}

impl Encoder for Writer {
    fn gives_up(&self) -> bool {
        quirks::REMOTE_WRITE_GIVES_UP.active()
    }

    fn encode(&mut self, batch: Batch, items: usize) -> Vec<Request> {
        let requests = batch.points.chunks(items).filter_map(|points| {
            let body = snap::raw::Encoder::new()
                .compress_vec(&self.request(points).encode_to_vec())
                .ok()?;
            Some(Request::Http {
                url: self.url.clone(),
                protocol: Protocol::RemoteWrite,
                headers: HEADERS.to_vec(),
                body: body.into(),
            })
        });
        requests.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exporter::points::Reading;

    #[test]
    fn labels_are_sorted_and_times_rise() {
        let point = |time_us, value| Point {
            name: "n".into(),
            labels: vec![
                Label::new("z", "1"),
                Label::new("A", "2"),
                Label::new("empty", ""),
            ],
            time_us,
            start_us: 0,
            reading: Some(Reading::Counter(value)),
            ..Point::default()
        };
        let sample = |time_ms, value| Sample {
            value: Some(value),
            time_ms,
        };
        let mut writer = Writer::new("127.0.0.1:1/write").unwrap();
        let first = writer.request(&[point(1000, 1), point(2000, 2), point(2500, 3)]);
        assert_eq!(
            first.series[0].labels,
            [
                Label::new("A", "2"),
                Label::new("__name__", "n"),
                Label::new("z", "1")
            ]
        );
        assert_eq!(first.series[0].samples, [sample(1, 1.0), sample(2, 3.0)]);
        assert_eq!(
            writer.request(&[point(2900, 4)]).series[0].samples,
            [sample(3, 4.0)]
        );
    }
}
