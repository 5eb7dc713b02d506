//! `export_otlp_gauge`, `export_otlp_sum` and `export_otlp_histogram`: one metric each.

use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use opentelemetry_proto::tonic::metrics::v1::number_data_point::Value as PointValue;
use opentelemetry_proto::tonic::metrics::v1::{
    AggregationTemporality, Gauge, Histogram, HistogramDataPoint, Metric, NumberDataPoint,
    ResourceMetrics, ScopeMetrics, Sum,
};
use prost::Message;
use serde_json::Value;

use super::fields::{Field, Number, Object, Parsed};
use super::{Encoded, MAX_ITEMS, MAX_NAME_BYTES, Origin};

const MAX_DESCRIPTION_BYTES: usize = 256;
const MAX_UNIT_BYTES: usize = 64;
const MAX_BOUNDS: usize = 256;

const TEMPORALITIES: [(&str, AggregationTemporality); 2] = [
    ("cumulative", AggregationTemporality::Cumulative),
    ("delta", AggregationTemporality::Delta),
];

#[derive(Clone, Copy)]
pub enum Kind {
    Gauge,
    Sum,
    Histogram,
}

impl Kind {
    /// The kind that a document's fields show, unless they could belong to two.
    pub fn infer(document: &Value) -> Option<Self> {
        let points = document["data_points"].as_array();
        let a_point_has = |name| (points.into_iter().flatten()).any(|point| !point[name].is_null());
        let has = |name| !document[name].is_null();
        if a_point_has("count") || a_point_has("bucket_counts") {
            (!a_point_has("value")).then_some(Self::Histogram)
        } else if has("is_monotonic") || has("aggregation_temporality") {
            Some(Self::Sum)
        } else {
            // A start time is usual for a sum, yet legal for a gauge.
            (!a_point_has("start_time_unix_nano")).then_some(Self::Gauge)
        }
    }
}

pub fn encode(root: &mut Object, origin: Origin, kind: Kind) -> Parsed<Encoded> {
    let name = root.required("name")?.text(1..=MAX_NAME_BYTES)?;
    let description = root.text("description", MAX_DESCRIPTION_BYTES)?;
    let unit = root.text("unit", MAX_UNIT_BYTES)?;
    let (items, data) = data(root, kind)?;
    let resource_metrics = vec![ResourceMetrics {
        resource: origin.resource,
        scope_metrics: vec![ScopeMetrics {
            scope: origin.scope,
            metrics: vec![Metric {
                name,
                description,
                unit,
                data: Some(data),
                ..Metric::default()
            }],
            ..ScopeMetrics::default()
        }],
        ..ResourceMetrics::default()
    }];
    let protobuf = ExportMetricsServiceRequest { resource_metrics }.encode_to_vec();
    Ok(Encoded { protobuf, items })
}

/// The number of points, and the points.
fn data(root: &mut Object, kind: Kind) -> Parsed<(usize, Data)> {
    let points = root.required("data_points")?;
    Ok(match kind {
        Kind::Gauge => {
            let data_points = points.list(1..=MAX_ITEMS, |point| number_point(point, false))?;
            (data_points.len(), Data::Gauge(Gauge { data_points }))
        }
        Kind::Sum => {
            let is_monotonic = root
                .read("is_monotonic", |flag| flag.boolean())?
                .unwrap_or(true);
            let sum = Sum {
                data_points: points
                    .list(1..=MAX_ITEMS, |point| number_point(point, is_monotonic))?,
                aggregation_temporality: temporality(root)?,
                is_monotonic,
            };
            (sum.data_points.len(), Data::Sum(sum))
        }
        Kind::Histogram => {
            let histogram = Histogram {
                data_points: points.list(1..=MAX_ITEMS, histogram_point)?,
                aggregation_temporality: temporality(root)?,
            };
            (histogram.data_points.len(), Data::Histogram(histogram))
        }
    })
}

fn temporality(root: &mut Object) -> Parsed<i32> {
    let chosen = root.read("aggregation_temporality", |name| {
        name.one_of(&TEMPORALITIES)
    })?;
    Ok(chosen.unwrap_or(AggregationTemporality::Cumulative).into())
}

/// A point's start, which is zero when unknown, and its time.
fn interval(fields: &mut Object) -> Parsed<(u64, u64)> {
    let time = fields.required("time_unix_nano")?.timestamp()?;
    match fields.read("start_time_unix_nano", |start| start.timestamp())? {
        Some(start) if start > time => {
            Err(fields.wrong("start_time_unix_nano", "is after time_unix_nano"))
        }
        start => Ok((start.unwrap_or(0), time)),
    }
}

fn number_point(field: &Field, is_monotonic: bool) -> Parsed<NumberDataPoint> {
    let mut fields = field.object()?;
    let value = fields.required("value")?;
    if is_monotonic && value.double()? < 0.0 {
        return Err(value.must_be("at least 0, unless is_monotonic is false"));
    }
    let (start_time_unix_nano, time_unix_nano) = interval(&mut fields)?;
    let point = NumberDataPoint {
        value: Some(match value.number()? {
            Number::Int(integer) => PointValue::AsInt(integer),
            Number::Double(double) => PointValue::AsDouble(double),
        }),
        start_time_unix_nano,
        time_unix_nano,
        attributes: fields.attributes("attributes")?,
        ..NumberDataPoint::default()
    };
    fields.finish().map(|()| point)
}

fn histogram_point(field: &Field) -> Parsed<HistogramDataPoint> {
    let mut fields = field.object()?;
    let (start_time_unix_nano, time_unix_nano) = interval(&mut fields)?;
    let (explicit_bounds, bucket_counts) = buckets(&mut fields)?;
    let point = HistogramDataPoint {
        start_time_unix_nano,
        time_unix_nano,
        count: count(&mut fields, &bucket_counts)?,
        explicit_bounds,
        bucket_counts,
        sum: fields.read("sum", |sum| sum.double())?,
        min: fields.read("min", |min| min.double())?,
        max: fields.read("max", |max| max.double())?,
        attributes: fields.attributes("attributes")?,
        ..HistogramDataPoint::default()
    };
    if point.min.zip(point.max).is_some_and(|(min, max)| min > max) {
        return Err(fields.wrong("min", "is above max"));
    }
    if point.count == 0 && point.sum.is_some_and(|sum| sum != 0.0) {
        return Err(fields.wrong("sum", "must be 0 when the count is 0"));
    }
    fields.finish().map(|()| point)
}

fn buckets(fields: &mut Object) -> Parsed<(Vec<f64>, Vec<u64>)> {
    let bounds = fields
        .read("explicit_bounds", |list| {
            list.list(0..=MAX_BOUNDS, |bound| bound.double())
        })?
        .unwrap_or_default();
    if !bounds.is_sorted_by(|lower, upper| lower < upper) {
        return Err(fields.wrong("explicit_bounds", "must be strictly increasing"));
    }
    let counts = fields
        .read("bucket_counts", |list| {
            list.list(0..=MAX_BOUNDS + 1, |count| count.unsigned(0..=u64::MAX))
        })?
        .unwrap_or_default();
    let (found, needed) = (counts.len(), bounds.len() + 1);
    if found != needed && !(counts.is_empty() && bounds.is_empty()) {
        let problem =
            format!("has {found} items; it must have {needed}, one more than explicit_bounds");
        return Err(fields.wrong("bucket_counts", problem));
    }
    Ok((bounds, counts))
}

/// The stated count, which the buckets must bear out, or else their total.
fn count(fields: &mut Object, buckets: &[u64]) -> Parsed<u64> {
    let stated = fields.read("count", |count| count.unsigned(0..=u64::MAX))?;
    if buckets.is_empty() {
        return stated.ok_or_else(|| fields.wrong("count", "is required without bucket_counts"));
    }
    let total = buckets.iter().copied().try_fold(0, u64::checked_add);
    match (stated, total) {
        (_, None) => {
            Err(fields.wrong("bucket_counts", format!("add up to more than {}", u64::MAX)))
        }
        (Some(stated), Some(total)) if stated != total => Err(fields.wrong(
            "count",
            format!("is {stated}, but bucket_counts add up to {total}"),
        )),
        (_, Some(total)) => Ok(total),
    }
}
