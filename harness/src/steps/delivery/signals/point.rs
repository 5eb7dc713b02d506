//! What receivers hand over, in one shape. A histogram becomes the flat series of Prometheus.

use doca_hil_receivers::otlp::proto::common::v1::{KeyValue, any_value};
use doca_hil_receivers::otlp::proto::metrics::v1::{
    AggregationTemporality, HistogramDataPoint, Metric, NumberDataPoint, metric::Data,
    number_data_point,
};
use doca_hil_receivers::otlp::{Item, Record};
use doca_hil_receivers::prometheus::{Labels, MetricType, Sample, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Point {
    pub name: String,
    /// Over OTLP, the attributes of its resource and scope too.
    pub labels: Labels,
    pub value: Value,
    pub time_ns: Option<i128>,
    pub start_ns: Option<i128>,
    /// A monotonic sum counts as a counter, and any other as a gauge.
    pub declared: Option<MetricType>,
    /// The value is a change since the point before.
    pub is_delta: bool,
    /// How it breaks OTLP's data model.
    pub defect: Option<&'static str>,
    /// How it disagrees with itself, in parts that say nothing of its value.
    pub inconsistency: Option<&'static str>,
}

/// One scrape, or what was pushed since the last look.
#[derive(Default)]
pub(crate) struct Arrivals {
    pub points: Vec<Point>,
    pub logs: Vec<Item>,
}

impl Point {
    pub fn new(name: impl Into<String>, labels: Labels, value: Value) -> Self {
        Self {
            name: name.into(),
            labels,
            value,
            time_ns: None,
            start_ns: None,
            declared: None,
            is_delta: false,
            defect: None,
            inconsistency: None,
        }
    }
}

impl From<Vec<Sample>> for Arrivals {
    fn from(samples: Vec<Sample>) -> Self {
        let point = |sample: Sample| Point {
            time_ns: sample.timestamp_ms.map(|ms| i128::from(ms) * 1_000_000),
            declared: sample.declared_type,
            ..Point::new(sample.name, sample.labels, sample.value)
        };
        Self {
            points: samples.into_iter().map(point).collect(),
            logs: Vec::new(),
        }
    }
}

impl From<Vec<Item>> for Arrivals {
    fn from(items: Vec<Item>) -> Self {
        let mut arrivals = Self::default();
        for item in items {
            match &item.record {
                Record::Metric(metric) => arrivals.points.extend(flatten(&item, metric)),
                Record::Log(_) => arrivals.logs.push(item),
                Record::Span(_) => {}
            }
        }
        arrivals
    }
}

fn flatten(item: &Item, metric: &Metric) -> Vec<Point> {
    let outline = |attributes: &[KeyValue], time: u64, start: u64, declared, temporality: i32| {
        let all = [
            &item.resource.attributes,
            &item.scope.attributes,
            attributes,
        ];
        let labels = all.into_iter().flatten().filter_map(label).collect();
        let is_timeless = temporality == 0 && !matches!(metric.data, Some(Data::Gauge(_)));
        let inconsistency = match all.into_iter().any(has_a_key_twice) {
            true => Some("has two attributes with one key"),
            false => is_timeless.then_some("is neither cumulative nor a delta"),
        };
        Point {
            inconsistency,
            time_ns: Some(time.into()),
            start_ns: (start != 0).then_some(start.into()),
            declared: Some(declared),
            is_delta: temporality == AggregationTemporality::Delta as i32,
            ..Point::new(&metric.name, labels, Value::Float(f64::NAN))
        }
    };
    let numbers = |points: &[NumberDataPoint], declared, temporality| {
        let number = |data: &NumberDataPoint| {
            let (time, start) = (data.time_unix_nano, data.start_time_unix_nano);
            let mut point = outline(&data.attributes, time, start, declared, temporality);
            match data.value {
                Some(number_data_point::Value::AsInt(it)) => {
                    point.value = Value::Integer(it.into())
                }
                Some(number_data_point::Value::AsDouble(it)) => point.value = Value::Float(it),
                None => point.defect = Some("has no value"),
            }
            point
        };
        points.iter().map(number).collect()
    };
    match &metric.data {
        Some(Data::Gauge(gauge)) => numbers(&gauge.data_points, MetricType::Gauge, 0),
        Some(Data::Sum(sum)) => {
            let declared = match sum.is_monotonic {
                true => MetricType::Counter,
                false => MetricType::Gauge,
            };
            numbers(&sum.data_points, declared, sum.aggregation_temporality)
        }
        Some(Data::Histogram(histogram)) => {
            let (declared, temporality) =
                (MetricType::Histogram, histogram.aggregation_temporality);
            let lines = |data: &HistogramDataPoint| {
                let (time, start) = (data.time_unix_nano, data.start_time_unix_nano);
                histogram_lines(
                    outline(&data.attributes, time, start, declared, temporality),
                    data,
                )
            };
            histogram.data_points.iter().flat_map(lines).collect()
        }
        Some(Data::ExponentialHistogram(_) | Data::Summary(_)) | None => Vec::new(),
    }
}

fn label(pair: &KeyValue) -> Option<(String, String)> {
    let text = match pair.value.as_ref()?.value.as_ref()? {
        any_value::Value::StringValue(text) => text.clone(),
        other => format!("{other:?}"),
    };
    Some((pair.key.clone(), text))
}

fn histogram_lines(outline: Point, data: &HistogramDataPoint) -> Vec<Point> {
    let line = |suffix: &str, value| Point {
        name: format!("{}{suffix}", outline.name),
        value,
        defect: histogram_defect(data),
        inconsistency: outline.inconsistency.or(histogram_inconsistency(data)),
        ..outline.clone()
    };
    let mut lines = vec![line("_count", Value::Integer(data.count.into()))];
    lines.extend(data.sum.map(|sum| line("_sum", Value::Float(sum))));
    let bounds = data.explicit_bounds.iter().chain(&[f64::INFINITY]);
    let mut total = 0;
    for (bound, &count) in bounds.zip(&data.bucket_counts) {
        total += i128::from(count);
        let mut bucket = line("_bucket", Value::Integer(total));
        bucket.labels.insert("le".into(), bound.to_string());
        lines.push(bucket);
    }
    lines
}

pub(super) fn has_a_key_twice(pairs: &[KeyValue]) -> bool {
    let is_repeated = |at: usize| pairs[..at].iter().any(|it| it.key == pairs[at].key);
    (0..pairs.len()).any(is_repeated)
}

fn histogram_inconsistency(data: &HistogramDataPoint) -> Option<&'static str> {
    let filled = || {
        (0..)
            .zip(&data.bucket_counts)
            .filter(|(_, count)| **count > 0)
    };
    let (lowest, highest) = (filled().next()?.0, filled().last()?.0);
    let bucket_of = |value| data.explicit_bounds.partition_point(|bound| *bound < value);
    if data.min.is_some_and(|min| bucket_of(min) != lowest) {
        return Some("has a minimum outside its lowest bucket with a count");
    }
    if data.max.is_some_and(|max| bucket_of(max) != highest) {
        return Some("has a maximum outside its highest bucket with a count");
    }
    let (min, max, mean) = (data.min?, data.max?, data.sum? / data.count as f64);
    let rounding = 1e-9 * min.abs().max(max.abs());
    let is_between = (min - rounding..=max + rounding).contains(&mean);
    (!is_between).then_some("has a mean that is not between its minimum and its maximum")
}

fn histogram_defect(data: &HistogramDataPoint) -> Option<&'static str> {
    let (bounds, counts) = (&data.explicit_bounds, &data.bucket_counts);
    if !bounds.iter().all(|bound| bound.is_finite()) || !bounds.is_sorted_by(|a, b| a < b) {
        Some("has bounds that are not finite and rising")
    } else if counts.len() != bounds.len() + 1 {
        Some("does not have one more bucket than it has bounds")
    } else if counts.iter().copied().map(u128::from).sum::<u128>() != data.count.into() {
        Some("has buckets that do not add up to its count")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(None, None, None)]
    #[case(Some(0.5), Some(3.0), None)]
    #[case(Some(1.5), Some(3.0), Some("minimum outside"))]
    #[case(Some(1.0), Some(2.0), Some("maximum outside"))]
    #[case(Some(1.0), Some(2.25), Some("mean"))]
    fn the_extremes_of_a_histogram_must_fit_its_buckets(
        #[case] min: Option<f64>,
        #[case] max: Option<f64>,
        #[case] words: Option<&str>,
    ) {
        let data = HistogramDataPoint {
            count: 3,
            sum: Some(7.0),
            explicit_bounds: vec![1.0, 2.0],
            bucket_counts: vec![1, 0, 2],
            min,
            max,
            ..HistogramDataPoint::default()
        };
        let found = histogram_inconsistency(&data);
        assert_eq!(found.is_some(), words.is_some());
        assert!(
            found
                .unwrap_or_default()
                .contains(words.unwrap_or_default())
        );
    }

    #[rstest]
    #[case(&[1.0, 2.0], &[2, 0, 1], None)]
    #[case(&[1.0, 2.0], &[2, 2, 3], Some("add up"))]
    #[case(&[1.0, 2.0], &[2, 1], Some("one more bucket"))]
    #[case(&[1.0, f64::INFINITY], &[2, 1, 0], Some("finite"))]
    #[case(&[2.0, 1.0], &[2, 1, 0], Some("rising"))]
    fn a_histogram_must_follow_the_data_model(
        #[case] bounds: &[f64],
        #[case] counts: &[u64],
        #[case] defect: Option<&str>,
    ) {
        let data = HistogramDataPoint {
            count: 3,
            explicit_bounds: bounds.into(),
            bucket_counts: counts.into(),
            ..HistogramDataPoint::default()
        };
        let lines = histogram_lines(Point::new("h", Labels::new(), Value::Integer(0)), &data);
        match defect {
            Some(words) => assert!(lines[0].defect.unwrap().contains(words)),
            None => {
                let values: Vec<f64> = lines.iter().map(|line| line.value.as_f64()).collect();
                assert_eq!((lines[0].defect, values), (None, vec![3.0, 2.0, 2.0, 3.0]));
            }
        }
    }
}
