//! Each field of the examples lands in the right field of the request.

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::common::v1::any_value::Value::{
    self as Scalar, BoolValue, DoubleValue, IntValue, StringValue,
};
use opentelemetry_proto::tonic::metrics::v1::Metric;
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use opentelemetry_proto::tonic::metrics::v1::number_data_point::Value::{AsDouble, AsInt};
use prost::Message;
use serde_json::json;

use super::{edited, example};
use crate::probe::Export;

const START: u64 = 1_790_000_000_000_000_000;
const MINUTE_LATER: u64 = START + 60_000_000_000;

fn decoded<M: Message + Default>(name: &str) -> M {
    M::decode(example(name).protobuf().clone()).unwrap()
}

fn metric(name: &str) -> Metric {
    decoded::<ExportMetricsServiceRequest>(name).resource_metrics[0].scope_metrics[0].metrics[0]
        .clone()
}

fn pairs<'a>(attributes: &'a [KeyValue]) -> Vec<(&'a str, Scalar)> {
    let pair = |pair: &'a KeyValue| (&*pair.key, pair.value.clone().unwrap().value.unwrap());
    attributes.iter().map(pair).collect()
}

#[test]
fn spans() {
    let resource = &decoded::<ExportTraceServiceRequest>("traces").resource_spans[0];
    assert_eq!(
        pairs(&resource.resource.as_ref().unwrap().attributes),
        [
            ("service.name", StringValue("lab-check".into())),
            ("host.name", StringValue("rack4-dpu1".into()))
        ]
    );
    let scope = &resource.scope_spans[0];
    assert_eq!(scope.scope.as_ref().unwrap().name, "bring-up");
    let [parent, child] = &scope.spans[..] else {
        panic!("{scope:?}")
    };
    assert_eq!((&*parent.name, parent.kind), ("restart port", 1));
    assert_eq!(
        hex::encode(&parent.trace_id),
        "7d3f1c9ab2e84056a1c4e7f90b2d6835"
    );
    assert_eq!(hex::encode(&parent.span_id), "51c0de7a9b34f2e8");
    assert_eq!(
        (parent.start_time_unix_nano, parent.end_time_unix_nano),
        (START, START + 2_500_000_000)
    );
    assert_eq!(pairs(&parent.attributes), [("port", IntValue(0))]);
    assert_eq!((&child.parent_span_id, child.kind), (&parent.span_id, 3));
    let status = child.status.as_ref().unwrap();
    assert_eq!((status.code, &*status.message), (2, "no carrier"));
}

#[test]
fn logs() {
    let scope = &decoded::<ExportLogsServiceRequest>("logs").resource_logs[0].scope_logs[0];
    assert_eq!(scope.scope.as_ref().unwrap().name, "doca-hil");
    let [plain, full] = &scope.log_records[..] else {
        panic!("{scope:?}")
    };
    assert_eq!((plain.severity_number, plain.trace_id.len()), (9, 0));
    assert_eq!(
        full.body.clone().unwrap().value,
        Some(StringValue("module at 71 °C".into()))
    );
    assert_eq!(full.time_unix_nano, START + 1_000_000_001);
    assert_eq!((full.severity_number, &*full.severity_text), (13, "WARN"));
    assert_eq!((full.trace_id[0], full.span_id[0]), (0x7d, 0x51));
    assert_eq!(
        pairs(&full.attributes),
        [
            ("device", StringValue("0000:03:00.0".into())),
            ("lane", IntValue(2)),
            ("margin", DoubleValue(0.25)),
            ("optical", BoolValue(true)),
        ]
    );
}

#[test]
fn gauge() {
    let metric = metric("gauge");
    assert_eq!(
        (&*metric.name, &*metric.unit),
        ("module.temperature", "Cel")
    );
    assert_eq!(metric.description, "Temperature of the cable module");
    let Some(Data::Gauge(gauge)) = metric.data else {
        panic!("{metric:?}")
    };
    let values: Vec<_> = gauge
        .data_points
        .iter()
        .map(|point| point.value.unwrap())
        .collect();
    assert_eq!(values, [AsInt(54), AsDouble(71.5)]);
    assert_eq!(
        pairs(&gauge.data_points[1].attributes),
        [("port", IntValue(1))]
    );
}

#[test]
fn sum() {
    let Some(Data::Sum(sum)) = metric("sum").data else {
        panic!("not a sum")
    };
    assert_eq!((sum.is_monotonic, sum.aggregation_temporality), (true, 2));
    let point = &sum.data_points[0];
    assert_eq!(point.value, Some(AsInt((1 << 53) + 1)));
    assert_eq!(
        (point.start_time_unix_nano, point.time_unix_nano),
        (START, MINUTE_LATER)
    );
}

#[test]
fn histogram() {
    let Some(Data::Histogram(histogram)) = metric("histogram").data else {
        panic!("not a histogram")
    };
    assert_eq!(histogram.aggregation_temporality, 1);
    let point = &histogram.data_points[0];
    assert_eq!(point.explicit_bounds, [0.5, 2.0, 10.0]);
    assert_eq!(
        (point.count, &point.bucket_counts[..]),
        (18, &[4, 11, 2, 1][..])
    );
    assert_eq!(
        (point.sum, point.min, point.max),
        (Some(41.75), Some(0.125), Some(14.0))
    );
    assert_eq!(
        (point.start_time_unix_nano, point.time_unix_nano),
        (START, MINUTE_LATER)
    );
}

#[test]
fn other_spellings_encode_the_same() {
    for (pointer, value) in [
        ("/spans/0/start_time_unix_nano", json!(START.to_string())),
        ("/spans/0/span_id", json!("51C0DE7A9B34F2E8")),
        ("/spans/0/parent_span_id", json!(null)),
        ("/spans/1/kind", json!("CLIENT")),
    ] {
        assert_eq!(
            Export::from_value(edited("traces", pointer, value)),
            Ok(example("traces"))
        );
    }
}
