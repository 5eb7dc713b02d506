//! Points and log records as OTLP requests.

use std::collections::HashMap;
use std::io::{self, Write};

use http::Uri;
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::common::v1::{InstrumentationScope, KeyValue};
use opentelemetry_proto::tonic::logs::v1::ResourceLogs;
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use opentelemetry_proto::tonic::metrics::v1::number_data_point::Value;
use opentelemetry_proto::tonic::metrics::v1::{
    AggregationTemporality, Gauge, Histogram, HistogramDataPoint, Metric, NumberDataPoint,
    ResourceMetrics, ScopeMetrics, Sum,
};
use opentelemetry_proto::tonic::resource::v1::Resource;

use super::Batch;
use super::destinations::OtlpReceiver;
use super::push::Encoder;
use super::transport::{Protocol, Request, parse_url};
use crate::exporter::faults::otlp as fault;
use crate::exporter::logs::text_attribute;
use crate::exporter::points::{Buckets, Label, Point, Reading};
use crate::exporter::{quirks, warn};

const METRICS_PATH: &str = "/v1/metrics";
const LOGS_PATH: &str = "/v1/logs";
/// Well under the 4 MiB that a gRPC server takes by default.
const MAX_REQUEST_BYTES: usize = 1 << 20;

pub struct Exporter {
    metrics_url: Option<Uri>,
    logs_url: Option<Uri>,
    grpc: bool,
    service_name: String,
    /// The last total and time of each counter, for delta temporality.
    totals: HashMap<(String, Vec<Label>), (u64, u64)>,
}

impl Exporter {
    /// A URL that names one signal serves the other at its sibling path.
    pub fn new(receiver: &OtlpReceiver) -> io::Result<Self> {
        let given = receiver.url.trim_end_matches('/');
        let base = given
            .strip_suffix(METRICS_PATH)
            .or(given.strip_suffix(LOGS_PATH));
        let url = |path| {
            let idle = quirks::OTLP_ONE_SIGNAL.active() && base.is_some() && !given.ends_with(path);
            let path = if receiver.grpc { "" } else { path };
            (!idle)
                .then(|| parse_url(&format!("{}{path}", base.unwrap_or(given))))
                .transpose()
        };
        Ok(Self {
            metrics_url: url(METRICS_PATH)?,
            logs_url: url(LOGS_PATH)?,
            grpc: receiver.grpc,
            service_name: receiver.service_name.clone(),
            totals: HashMap::new(),
        })
    }

    fn metrics(&mut self, points: &[Point]) -> ExportMetricsServiceRequest {
        let mut metrics: Vec<Metric> = Vec::new();
        for point in points.iter().filter(|_| !fault::DROPS_RARE_POINT.rarely()) {
            let Some(data) = self.data(point) else {
                continue;
            };
            let same_name = metrics
                .iter_mut()
                .filter(|metric| metric.name == point.name);
            let unmerged = same_name
                .filter_map(|metric| metric.data.as_mut())
                .try_fold(data, merge);
            metrics.extend(unmerged.map(|data| Metric {
                name: point.name.clone(),
                data: Some(data),
                ..Metric::default()
            }));
        }
        let mut attributes = vec![text_attribute("service.name", &self.service_name)];
        attributes.extend(extra_attribute());
        let scope = InstrumentationScope {
            name: "doca-hil-sim".into(),
            ..InstrumentationScope::default()
        };
        ExportMetricsServiceRequest {
            resource_metrics: vec![ResourceMetrics {
                resource: Some(Resource {
                    attributes,
                    ..Resource::default()
                }),
                scope_metrics: vec![ScopeMetrics {
                    scope: Some(scope),
                    metrics,
                    ..ScopeMetrics::default()
                }],
                ..ResourceMetrics::default()
            }],
        }
    }

    fn data(&mut self, point: &Point) -> Option<Data> {
        let gauge = |value| {
            Data::Gauge(Gauge {
                data_points: vec![number_point(point, value, 0)],
            })
        };
        Some(match point.reading.as_ref()? {
            Reading::Counter(total) if !quirks::OTLP_COUNTERS_AS_GAUGES.active() => {
                Data::Sum(self.sum(point, *total))
            }
            Reading::Counter(value) | Reading::UnsignedGauge(value) => {
                gauge(integer((*value).into()))
            }
            Reading::SignedGauge(value) => gauge(integer((*value).into())),
            Reading::Byte(value) => gauge(integer((*value).into())),
            Reading::Gauge(value) => gauge(Value::AsDouble(*value)),
            Reading::Histogram(buckets) => Data::Histogram(histogram(point, buckets)),
        })
    }

    fn sum(&mut self, point: &Point, total: u64) -> Sum {
        let (mut value, mut start_us, mut temporality) = (
            i128::from(total),
            point.start_us,
            AggregationTemporality::Cumulative,
        );
        if quirks::OTLP_DELTA_SUMS.active() {
            let key = (point.name.clone(), point.labels.clone());
            let (before, then) = self
                .totals
                .insert(key, (total, point.time_us))
                .unwrap_or((0, point.start_us));
            (value, start_us, temporality) = (
                value - i128::from(before),
                then.min(point.time_us),
                AggregationTemporality::Delta,
            );
        }
        let data_points = vec![number_point(
            point,
            integer(value),
            start_time(point, start_us),
        )];
        Sum {
            data_points,
            aggregation_temporality: temporality.into(),
            is_monotonic: value >= 0,
        }
    }

    fn parts<'a, T: prost::Message>(&self, mut rest: &'a [T], items: usize) -> Vec<&'a [T]> {
        let mut parts = Vec::new();
        while !rest.is_empty() {
            let mut bytes = 0;
            let fitting = rest.iter().take(items).take_while(|item| {
                bytes += item.encoded_len();
                bytes <= MAX_REQUEST_BYTES
            });
            let (part, later) = rest.split_at(fitting.count().max(1));
            parts.push(
                &part[..part.len() - usize::from(self.grpc && fault::GRPC_DROPS_LAST.active())],
            );
            rest = later;
        }
        parts
    }
}

impl Encoder for Exporter {
    fn gives_up(&self) -> bool {
        quirks::OTLP_GIVES_UP.active()
    }

    fn encode(&mut self, batch: Batch, items: usize) -> Vec<Request> {
        let mut requests = Vec::new();
        if let Some(url) = self.metrics_url.clone() {
            for points in self.parts(&batch.points, items) {
                let message = self.metrics(points);
                let finite = points.iter().all(is_finite);
                requests.push(if self.grpc {
                    Ok(Request::GrpcMetrics(url.clone(), message))
                } else {
                    over_http(&url, &message, finite)
                });
            }
        }
        if let Some(url) = &self.logs_url {
            for records in self.parts(&batch.logs, items) {
                let message = logs(records);
                let finite = records.iter().all(has_finite_attributes);
                requests.push(if self.grpc {
                    Ok(Request::GrpcLogs(url.clone(), message))
                } else {
                    over_http(url, &message, finite)
                });
            }
        }
        requests
            .into_iter()
            .filter_map(|request| request.map_err(warn).ok())
            .collect()
    }
}

/// Moves `data` into `into` if they are of one kind, and otherwise gives it back.
fn merge(data: Data, into: &mut Data) -> Option<Data> {
    match (into, data) {
        (Data::Gauge(into), Data::Gauge(data)) => into.data_points.extend(data.data_points),
        (Data::Sum(into), Data::Sum(data)) => {
            into.is_monotonic &= data.is_monotonic;
            into.data_points.extend(data.data_points);
        }
        (Data::Histogram(into), Data::Histogram(data)) => into.data_points.extend(data.data_points),
        (_, data) => return Some(data),
    }
    None
}

/// OTLP's integers are signed, so only a larger value becomes a double.
fn integer(value: i128) -> Value {
    match i64::try_from(value) {
        Ok(value) if fault::INTEGER_THROUGH_DOUBLE.active() => Value::AsInt(value as f64 as i64),
        Ok(value) => Value::AsInt(value),
        Err(_) => Value::AsDouble(value as f64),
    }
}

fn nanoseconds(time_us: u64) -> u64 {
    if fault::TIME_MISSING.active() {
        return 0;
    }
    time_us.saturating_mul(if fault::TIME_IN_MICROSECONDS.active() {
        1
    } else {
        1000
    })
}

fn start_time(point: &Point, start_us: u64) -> u64 {
    nanoseconds(if fault::START_AFTER_TIME.active() {
        point.time_us.saturating_add(1_000_000)
    } else {
        start_us
    })
}

fn extra_attribute() -> Option<KeyValue> {
    quirks::OTLP_EXTRA_ATTRIBUTES
        .active()
        .then(|| text_attribute("clx.exporter", "otlp"))
}

fn attributes(point: &Point) -> Vec<KeyValue> {
    let kept = point
        .labels
        .len()
        .saturating_sub(fault::DROPS_LABEL.active().into());
    let labels = point.labels[..kept]
        .iter()
        .map(|label| match label.value.split_once('\n') {
            Some((line, _)) if fault::LABEL_CUT_AT_LINE_BREAK.active() => {
                text_attribute(&label.name, line)
            }
            _ => text_attribute(&label.name, &label.value),
        });
    extra_attribute().into_iter().chain(labels).collect()
}

fn number_point(point: &Point, value: Value, start_time_unix_nano: u64) -> NumberDataPoint {
    NumberDataPoint {
        attributes: attributes(point),
        start_time_unix_nano,
        time_unix_nano: nanoseconds(point.time_us),
        value: Some(value),
        ..NumberDataPoint::default()
    }
}

fn histogram(point: &Point, buckets: &Buckets) -> Histogram {
    let mut data = HistogramDataPoint {
        attributes: attributes(point),
        start_time_unix_nano: start_time(point, point.start_us),
        time_unix_nano: nanoseconds(point.time_us),
        count: buckets.count(),
        sum: Some(buckets.sum),
        bucket_counts: if fault::BUCKETS_CUMULATIVE.active() {
            buckets.cumulative().collect()
        } else {
            buckets.counts.clone()
        },
        explicit_bounds: buckets.bounds.clone(),
        ..HistogramDataPoint::default()
    };
    if fault::COUNT_HOLDS_BUCKETS.active() {
        data.count = buckets.counts.iter().filter(|count| **count > 0).count() as u64;
    }
    if fault::HISTOGRAM_MAXIMUM_WRONG.active() {
        data.max = buckets.bounds.first().copied();
    }
    if fault::NO_OVERFLOW_BUCKET.active() {
        data.bucket_counts.pop();
    }
    if fault::INFINITE_BOUND.active() {
        data.explicit_bounds.push(f64::INFINITY);
        data.bucket_counts.push(0);
    }
    Histogram {
        data_points: vec![data],
        aggregation_temporality: AggregationTemporality::Cumulative.into(),
    }
}

/// Files neighbouring records under one resource and scope where they have the same.
fn logs(records: &[ResourceLogs]) -> ExportLogsServiceRequest {
    let mut resource_logs: Vec<ResourceLogs> = Vec::new();
    for mut record in records.iter().cloned() {
        record
            .resource
            .get_or_insert_default()
            .attributes
            .extend(extra_attribute());
        let Some(last) = resource_logs
            .last_mut()
            .filter(|last| last.resource == record.resource)
        else {
            resource_logs.push(record);
            continue;
        };
        for scoped in record.scope_logs {
            match last.scope_logs.last_mut() {
                Some(last) if last.scope == scoped.scope || fault::SCOPE_MIXED_UP.active() => {
                    last.log_records.extend(scoped.log_records)
                }
                _ => last.scope_logs.push(scoped),
            }
        }
    }
    ExportLogsServiceRequest { resource_logs }
}

fn is_finite(point: &Point) -> bool {
    match &point.reading {
        Some(Reading::Gauge(value) | Reading::Histogram(Buckets { sum: value, .. })) => {
            value.is_finite()
        }
        _ => true,
    }
}

fn has_finite_attributes(logs: &ResourceLogs) -> bool {
    let records = logs
        .scope_logs
        .iter()
        .flat_map(|scoped| &scoped.log_records);
    let all = records.flat_map(|record| &record.attributes).chain(
        logs.resource
            .iter()
            .flat_map(|resource| &resource.attributes),
    );
    all.filter_map(|attribute| attribute.value.as_ref()?.value.as_ref())
        .all(|value| !matches!(value, crate::exporter::logs::Value::DoubleValue(number) if !number.is_finite()))
}

/// serde_json would turn a number that is not `finite` into null, so those stay protobuf.
fn over_http(
    url: &Uri,
    message: &(impl prost::Message + serde::Serialize),
    finite: bool,
) -> io::Result<Request> {
    let (mut body, content_type) = if quirks::OTLP_JSON.active() && finite {
        let mut json = serde_json::to_value(message)?;
        remove_nulls(&mut json);
        (serde_json::to_vec(&json)?, "application/json")
    } else {
        (message.encode_to_vec(), "application/x-protobuf")
    };
    let mut headers = vec![("content-type", content_type)];
    if quirks::OTLP_GZIP.active() {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(&body)?;
        body = gzip.finish()?;
        headers.push(("content-encoding", "gzip"));
    }
    Ok(Request::Http {
        url: url.clone(),
        protocol: Protocol::Otlp,
        headers,
        body: body.into(),
    })
}

/// The OpenTelemetry Collector refuses a null where a field is merely absent.
fn remove_nulls(json: &mut serde_json::Value) {
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
        fields.values_mut().for_each(remove_nulls);
    } else if let Some(elements) = json.as_array_mut() {
        elements.iter_mut().for_each(remove_nulls);
    }
}
