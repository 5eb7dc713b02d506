//! Seeded property tests of the export parser.

use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value::{DoubleValue, StringValue};
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use opentelemetry_proto::tonic::metrics::v1::number_data_point::Value::AsInt;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use prost::Message;
use serde_json::{Value, json};

use super::{EXAMPLES, document};
use crate::probe::{Export, InputError, MIB};

fn finite() -> impl Strategy<Value = f64> {
    any::<f64>().prop_filter("JSON has only finite numbers", |number| number.is_finite())
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        select(vec![
            json!(null),
            json!(true),
            json!(0),
            json!(u64::MAX),
            json!("é".repeat(3000))
        ]),
        any::<i64>().prop_map(Value::from),
        finite().prop_map(Value::from),
        ".{0,40}".prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 12, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((".{0,8}", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// The JSON pointer of every node.
fn pointers(value: &Value, here: &str) -> Vec<String> {
    let fields = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, child)| (key.clone(), child));
    let items = value.as_array().into_iter().flatten().enumerate();
    fields
        .chain(items.map(|(index, child)| (index.to_string(), child)))
        .flat_map(|(step, child)| pointers(child, &format!("{here}/{step}")))
        .chain([here.to_owned()])
        .collect()
}

fn assert_sendable_or_explained(parsed: Result<Export, InputError>) {
    match parsed {
        Ok(export) => {
            assert!((1..=128).contains(&export.items()) && export.protobuf().len() <= MIB)
        }
        Err(error) => {
            let text = error.to_string();
            assert!(
                !error.problem.is_empty() && text.len() < 500 && !text.contains('\n'),
                "{text}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(4317),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_bytes_never_panic(
        (_, text) in select(&EXAMPLES[..]),
        edits in prop::collection::vec(any::<(Index, u8)>(), 0..4),
        cut in any::<Option<Index>>(),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        assert_sendable_or_explained(Export::read(&bytes[..]));
    }

    #[test]
    fn any_value_anywhere_never_panics(
        (name, _) in select(&EXAMPLES[..]),
        place in any::<Index>(),
        value in any_json(),
        typed in any::<bool>(),
    ) {
        let mut document = document(name);
        if !typed {
            document["type"] = Value::Null;
        }
        let pointer = place.get(&pointers(&document, "")).clone();
        *document.pointer_mut(&pointer).unwrap() = value;
        assert_sendable_or_explained(Export::read(document.to_string().as_bytes()));
    }

    #[test]
    fn values_survive_exactly(
        integer in any::<i64>(),
        double in finite(),
        time in 1..=u64::MAX,
        text in "(?s).{0,200}",
    ) {
        let point = json!({ "value": integer, "time_unix_nano": time, "attributes": { "a": double, "b": text } });
        let file = json!({ "service_name": "s", "name": "m", "data_points": [point] }).to_string();
        let export = Export::read(file.as_bytes()).unwrap();
        let request = ExportMetricsServiceRequest::decode(export.protobuf().clone()).unwrap();
        let Some(Data::Gauge(gauge)) = &request.resource_metrics[0].scope_metrics[0].metrics[0].data else {
            panic!("not a gauge");
        };
        let point = &gauge.data_points[0];
        prop_assert_eq!((point.value, point.time_unix_nano), (Some(AsInt(integer)), time));
        let values: Vec<_> = point.attributes.iter().filter_map(|pair| pair.value.clone()?.value).collect();
        prop_assert_eq!(values, [DoubleValue(double), StringValue(text)]);
    }
}
