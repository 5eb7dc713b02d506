//! OTLP requests, decoded and flattened.

use std::sync::Arc;

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{InstrumentationScope, KeyValue, any_value};
use opentelemetry_proto::tonic::logs::v1::LogRecord;
use opentelemetry_proto::tonic::metrics::v1::{DataPointFlags, Gauge, Metric, Sum, metric::Data};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::Span;
use serde::de::DeserializeOwned;
use serde_json::error::Category;

use super::json;
use crate::FindingKind::{Malformed, Truncated, Unreadable};
use crate::script::Payload;
use crate::{Encoding, Finding};

/// A record, with the resource and scope that it came under. Absent ones are empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub resource: Arc<Resource>,
    pub scope: Arc<InstrumentationScope>,
    pub record: Record,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    Log(LogRecord),
    /// With all the data points that one request had for it.
    Metric(Metric),
    Span(Span),
}

/// The value of the first attribute with this key.
pub fn attribute<'a>(attributes: &'a [KeyValue], key: &str) -> Option<&'a any_value::Value> {
    attributes
        .iter()
        .find(|pair| pair.key == key)?
        .value
        .as_ref()?
        .value
        .as_ref()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signal {
    Logs,
    Metrics,
    Traces,
}

/// The three signals nest alike, under different field names.
macro_rules! flatten {
    ($resources:expr, $scopes:ident, $records:ident, $variant:path) => {{
        let mut items = Vec::new();
        for group in $resources {
            let resource = Arc::new(group.resource.unwrap_or_default());
            for group in group.$scopes {
                let scope = Arc::new(group.scope.unwrap_or_default());
                items.extend(group.$records.into_iter().map(|record| Item {
                    resource: Arc::clone(&resource),
                    scope: Arc::clone(&scope),
                    record: $variant(record),
                }));
            }
        }
        items
    }};
}

pub(super) fn decode(signal: Signal, payload: &Payload) -> Result<Vec<Item>, Finding> {
    let items = match signal {
        Signal::Logs => {
            let request: ExportLogsServiceRequest = message(payload)?;
            flatten!(request.resource_logs, scope_logs, log_records, Record::Log)
        }
        Signal::Metrics => {
            let request: ExportMetricsServiceRequest = message(payload)?;
            flatten!(
                request.resource_metrics,
                scope_metrics,
                metrics,
                Record::Metric
            )
        }
        Signal::Traces => {
            let request: ExportTraceServiceRequest = message(payload)?;
            flatten!(request.resource_spans, scope_spans, spans, Record::Span)
        }
    };
    if payload.encoding == Encoding::HttpJson && items.iter().any(lost_its_data) {
        return Err(Unreadable.because("a JSON metric has no data that we can decode"));
    }
    Ok(items)
}

pub(super) fn malformed(error: prost::DecodeError) -> Finding {
    Malformed.because(format!("OTLP: {error}"))
}

fn message<M: prost::Message + DeserializeOwned + Default>(
    payload: &Payload,
) -> Result<M, Finding> {
    if payload.encoding != Encoding::HttpJson {
        return M::decode(&payload.bytes[..]).map_err(malformed);
    }
    let request = serde_json::from_slice(&payload.bytes).map_err(|error| {
        // Depth is a limit of ours, and skipping has none.
        let syntax = serde_json::from_slice::<serde::de::IgnoredAny>(&payload.bytes).err();
        let kind = match syntax.as_ref().map(serde_json::Error::classify) {
            None => Unreadable,
            Some(Category::Eof) => Truncated,
            Some(_) => Malformed,
        };
        kind.because(format!("OTLP JSON: {}", syntax.unwrap_or(error)))
    })?;
    // OTLP may allow more spellings than we know, so only broken JSON blames the sender.
    json::decode(request).map_err(|error| Unreadable.because(format!("OTLP JSON: {error}")))
}

/// The JSON decoder drops a metric's data, or a point's value, in silence when it cannot read them.
fn lost_its_data(item: &Item) -> bool {
    const NO_VALUE: u32 = DataPointFlags::NoRecordedValueMask as u32;
    let Record::Metric(metric) = &item.record else {
        return false;
    };
    match &metric.data {
        Some(Data::Gauge(Gauge { data_points }) | Data::Sum(Sum { data_points, .. })) => {
            data_points
                .iter()
                .any(|point| point.value.is_none() && point.flags & NO_VALUE == 0)
        }
        data => data.is_none(),
    }
}

impl Item {
    /// How many things OTLP counts in it: a metric's data points, else one.
    pub fn points(&self) -> usize {
        let Record::Metric(metric) = &self.record else {
            return 1;
        };
        match &metric.data {
            Some(Data::Gauge(data)) => data.data_points.len(),
            Some(Data::Sum(data)) => data.data_points.len(),
            Some(Data::Histogram(data)) => data.data_points.len(),
            Some(Data::ExponentialHistogram(data)) => data.data_points.len(),
            Some(Data::Summary(data)) => data.data_points.len(),
            None => 0,
        }
    }
}

/// Removes the last `points` log records, spans or data points.
pub(super) fn reject_last(items: &mut Vec<Item>, mut points: usize) {
    while points > 0
        && let Some(whole) = items.pop_if(|last| last.points() <= points)
    {
        points -= whole.points();
    }
    let Some(last) = items.last_mut() else { return };
    let keep = last.points() - points;
    if let Record::Metric(Metric {
        data: Some(data), ..
    }) = &mut last.record
    {
        match data {
            Data::Gauge(data) => data.data_points.truncate(keep),
            Data::Sum(data) => data.data_points.truncate(keep),
            Data::Histogram(data) => data.data_points.truncate(keep),
            Data::ExponentialHistogram(data) => data.data_points.truncate(keep),
            Data::Summary(data) => data.data_points.truncate(keep),
        }
    }
}
