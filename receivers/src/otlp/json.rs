//! Reads OTLP/JSON into the generated types, which lack some of protobuf's legal spellings.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_json::{Error, Value, json};

/// A double may be a string, and must be one if it is `NaN`, `Infinity` or `-Infinity`.
const DOUBLES: [&str; 7] = [
    "asDouble",
    "doubleValue",
    "explicitBounds",
    "max",
    "min",
    "sum",
    "zeroThreshold",
];
/// So may the integers of 32 bits. The generated types see to those of 64.
const INTEGERS: [&str; 7] = [
    "droppedAttributesCount",
    "droppedEventsCount",
    "droppedLinksCount",
    "flags",
    "offset",
    "scale",
    "severityNumber",
];

pub(super) fn decode<M: DeserializeOwned>(mut request: Value) -> Result<M, Error> {
    let signals = ["resourceLogs", "resourceMetrics", "resourceSpans"];
    complete(&mut request, &signals.map(|name| (name, json!([]))));
    M::deserialize(Field(String::new(), request))
}

/// A field that has its default value may be absent or null, but the generated types want these.
fn required_in(message: &str) -> Vec<(&'static str, Value)> {
    match message {
        "arrayValue" | "kvlistValue" => vec![("values", json!([]))],
        "attributes" | "filteredAttributes" | "metadata" => vec![("key", json!(""))],
        _ => Vec::new(),
    }
}

fn complete(message: &mut Value, defaults: &[(&str, Value)]) {
    let Some(fields) = message.as_object_mut() else {
        return;
    };
    fields.retain(|_, value| !value.is_null());
    for (name, default) in defaults {
        fields.entry(*name).or_insert_with(|| default.clone());
    }
}

/// A value, with the name of the field that holds it. A `Value` alone cannot give a NaN.
struct Field(String, Value);

impl IntoDeserializer<'_, Error> for Field {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Field {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let Self(name, mut value) = self;
        complete(&mut value, &required_in(&name));
        match value {
            Value::String(text) if DOUBLES.contains(&name.as_str()) => {
                visitor.visit_f64(text.parse().map_err(Error::custom)?)
            }
            Value::String(text) if INTEGERS.contains(&name.as_str()) => {
                visitor.visit_i64(text.parse().map_err(Error::custom)?)
            }
            Value::Array(items) => {
                let items = items.into_iter().map(|item| Self(name.clone(), item));
                SeqDeserializer::new(items).deserialize_any(visitor)
            }
            Value::Object(fields) => {
                let fields = fields.into_iter();
                MapDeserializer::new(fields.map(|(name, value)| (name.clone(), Self(name, value))))
                    .deserialize_any(visitor)
            }
            scalar => scalar.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::super::item::{self, Signal};
    use crate::script::Payload;
    use crate::{Encoding, FindingKind};

    /// The one record of a request, as `Debug` shows it.
    fn decoded(signal: Signal, record: &str) -> Result<String, FindingKind> {
        let request = match signal {
            Signal::Logs => r#"{"resourceLogs":[{"scopeLogs":[{"logRecords":[@]}]}]}"#,
            _ => r#"{"resourceMetrics":[{"scopeMetrics":[{"metrics":[@]}]}]}"#,
        };
        let payload = Payload {
            bytes: request.replace('@', record).into(),
            encoding: Encoding::HttpJson,
            compressed: false,
        };
        let items = item::decode(signal, &payload).map_err(|finding| finding.kind)?;
        Ok(format!("{:?}", items[0].record))
    }

    #[rstest]
    #[case(r#"{"gauge":{"dataPoints":[{"asDouble":"NaN"}]}}"#, "AsDouble(NaN)")]
    #[case(r#"{"sum":{"dataPoints":[{"asDouble":"Infinity"}]}}"#, "AsDouble(inf)")]
    #[case(
        r#"{"gauge":{"dataPoints":[{"asDouble":"-Infinity"}]}}"#,
        "AsDouble(-inf)"
    )]
    #[case(r#"{"gauge":{"dataPoints":[{"asDouble":"0.1"}]}}"#, "AsDouble(0.1)")]
    #[case(
        r#"{"gauge":{"dataPoints":[{"asInt":7,"attributes":null}]}}"#,
        "AsInt(7)"
    )]
    #[case(r#"{"gauge":{"dataPoints":[{"flags":1}]}}"#, "value: None")]
    #[case(r#"{"gauge":{"dataPoints":[]}}"#, "data_points: []")]
    #[case(r#"{"gauge":{}}"#, "data_points: []")]
    #[case(
        r#"{"histogram":{"dataPoints":[{"sum":"NaN","explicitBounds":[1,"Infinity"]}]}}"#,
        "sum: Some(NaN), bucket_counts: [], explicit_bounds: [1.0, inf]"
    )]
    fn a_legal_metric_keeps_its_values(#[case] metric: &str, #[case] part: &str) {
        let record = decoded(Signal::Metrics, metric).unwrap();
        assert!(record.contains(part), "{record}");
    }

    #[rstest]
    #[case(r#"{"doubleValue":"NaN"}"#, "Some(DoubleValue(NaN))")]
    #[case(r#"{"stringValue":"NaN"}"#, r#"Some(StringValue("NaN"))"#)]
    #[case(r#"{"arrayValue":{}}"#, "ArrayValue { values: [] }")]
    #[case(r#"{"arrayValue":{"values":[]}}"#, "ArrayValue { values: [] }")]
    #[case(
        r#"{"arrayValue":{"values":[{}]}}"#,
        "values: [AnyValue { value: None }]"
    )]
    #[case(r#"{"kvlistValue":{"values":null}}"#, "KeyValueList { values: [] }")]
    #[case("{}", "value: Some(AnyValue { value: None })")]
    fn a_legal_attribute_keeps_its_value(#[case] value: &str, #[case] part: &str) {
        let log =
            format!(r#"{{"severityNumber":"9","attributes":[{{"key":"k","value":{value}}}]}}"#);
        let record = decoded(Signal::Logs, &log).unwrap();
        assert!(record.contains(part), "{record}");
    }

    #[test]
    fn an_empty_request_has_no_records() {
        type Request = opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
        let request: Request = super::decode(serde_json::json!({})).unwrap();
        assert_eq!(request.resource_logs, []);
    }

    #[test]
    fn a_value_that_we_cannot_read_is_not_dropped_in_silence() {
        let metric = r#"{"gauge":{"dataPoints":[{"asInt":"1e3"}]}}"#;
        assert_eq!(
            decoded(Signal::Metrics, metric),
            Err(FindingKind::Unreadable)
        );
    }
}
