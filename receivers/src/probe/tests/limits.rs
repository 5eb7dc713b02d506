//! Every limit of the export file: the last value that passes, and the first that does not.

use rstest::rstest;
use serde_json::{Value, json};

use super::{document, edited, example, example_text};
use crate::probe::{Export, MIB};

/// How errors spell a JSON pointer.
fn path(pointer: &str) -> String {
    pointer[1..]
        .replace("/0", "[0]")
        .replace("/1", "[1]")
        .replace('/', ".")
}

#[track_caller]
fn assert_limit(name: &str, pointer: &str, limit: usize, sized: impl Fn(usize) -> Value) {
    Export::from_value(edited(name, pointer, sized(limit))).unwrap();
    let error = Export::from_value(edited(name, pointer, sized(limit + 1))).unwrap_err();
    assert!(error.field.starts_with(&path(pointer)), "{error}");
    assert!(error.problem.ends_with(&format!(" {limit}")), "{error}");
}

/// Has fewer characters than bytes.
fn text(bytes: usize) -> String {
    "é".repeat(bytes / 2) + &"x".repeat(bytes % 2)
}

#[rstest]
#[case("logs", "/service_name", 256)]
#[case("logs", "/scope_name", 256)]
#[case("logs", "/logs/0/body", 4096)]
#[case("logs", "/logs/0/severity_text", 256)]
#[case("traces", "/spans/1/name", 256)]
#[case("traces", "/spans/1/status_message", 1024)]
#[case("gauge", "/name", 256)]
#[case("gauge", "/description", 256)]
#[case("gauge", "/unit", 64)]
fn text_is_limited_in_bytes(#[case] name: &str, #[case] pointer: &str, #[case] limit: usize) {
    assert_limit(name, pointer, limit, |bytes| text(bytes).into());
}

#[rstest]
#[case("traces", "/spans")]
#[case("logs", "/logs")]
#[case("gauge", "/data_points")]
#[case("sum", "/data_points")]
#[case("histogram", "/data_points")]
fn an_export_has_1_to_128_items(#[case] name: &str, #[case] pointer: &str) {
    let item = document(name).pointer(pointer).unwrap()[0].clone();
    assert_limit(name, pointer, 128, |count| vec![item.clone(); count].into());
    let error = Export::from_value(edited(name, pointer, json!([]))).unwrap_err();
    assert_eq!(error.problem, "has 0 items; the limit is 1 to 128");
}

#[rstest]
#[case("logs", "/resource_attributes")]
#[case("logs", "/logs/0/attributes")]
#[case("traces", "/spans/0/attributes")]
#[case("gauge", "/data_points/0/attributes")]
#[case("histogram", "/data_points/0/attributes")]
fn attributes_are_limited(#[case] name: &str, #[case] pointer: &str) {
    assert_limit(name, pointer, 32, |count| {
        (0..count).map(|n| (n.to_string(), n)).collect()
    });
    assert_limit(name, pointer, 256, |bytes| json!({ text(bytes): 1 }));
    assert_limit(name, pointer, 1024, |bytes| json!({ "key": text(bytes) }));
}

#[test]
fn severity_ends_at_24() {
    assert_limit("logs", "/logs/0/severity_number", 24, Value::from);
}

#[test]
fn a_histogram_has_up_to_256_bounds() {
    let with_bounds = |count: usize| {
        let point = json!({
            "time_unix_nano": 1,
            "explicit_bounds": (0..count).collect::<Vec<_>>(),
            "bucket_counts": vec![1; count + 1],
        });
        Export::from_value(edited("histogram", "/data_points", json!([point])))
    };
    with_bounds(256).unwrap();
    let error = with_bounds(257).unwrap_err().to_string();
    assert_eq!(
        error,
        "data_points[0].explicit_bounds: has 257 items; the limit is 256"
    );
}

#[test]
fn a_request_has_up_to_1_mib() {
    let attributes: Value = (0..4).map(|n| (n.to_string(), text(1000))).collect();
    let record =
        |body| json!({ "body": text(body), "time_unix_nano": 1, "attributes": attributes });
    let with_last_body = |bytes| {
        let mut logs = vec![record(4096); 127];
        logs.push(record(bytes));
        let mut document = edited("logs", "/logs", logs.into());
        document["resource_attributes"] = attributes.clone();
        Export::from_value(document)
    };
    let fitting = 200 + MIB - with_last_body(200).unwrap().protobuf().len();
    assert_eq!(with_last_body(fitting).unwrap().protobuf().len(), MIB);
    let error = with_last_body(fitting + 1).unwrap_err().to_string();
    assert!(
        error.contains("1048577 bytes; the limit is 1048576"),
        "{error}"
    );
}

#[test]
fn an_endless_file_is_refused() {
    let error = Export::read(std::io::repeat(b' ')).unwrap_err();
    assert_eq!(error.problem, "is over the limit of 16 MiB of JSON");
}

#[rstest]
#[case("logs", "/type", json!("export_otlp_profiles"), "one of export_otlp_traces, ")]
#[case("logs", "/service_name", json!(""), "1 to 256")]
#[case("logs", "/service_name", json!(null), "is required")]
#[case("logs", "/service_name", json!(7), "a string")]
#[case("logs", "/spans", json!([]), "is unknown")]
#[case("logs", "/resource_attributes", json!({"service.name": "x"}), "set by service_name")]
#[case("logs", "/logs", json!({}), "an array")]
#[case("logs", "/logs/0/body", json!(""), "1 to 4096")]
#[case("logs", "/logs/0/severity", json!(9), "severity_number")]
#[case("logs", "/logs/0/severity_number", json!(-1), "0 to 24")]
#[case("logs", "/logs/0/time_unix_nano", json!(0), "from 1 to")]
#[case("logs", "/logs/0/time_unix_nano", json!(1.79e18), "an integer")]
#[case("logs", "/logs/0/attributes", json!({"a": [1]}), "a string, a number")]
#[case("logs", "/logs/0/attributes", json!({"a": {"b": 1}}), "a string, a number")]
#[case("logs", "/logs/0/attributes", json!({"a": null}), "a string, a number")]
#[case("logs", "/logs/0/attributes", json!({"": 1}), "1 to 256")]
#[case("logs", "/logs/1/span_id", json!(null), "required with trace_id")]
#[case("logs", "/logs/1/trace_id", json!(null), "required with span_id")]
#[case("traces", "/spans/0/trace_id", json!("0".repeat(32)), "32 hex digits, not all zero")]
#[case("traces", "/spans/0/trace_id", json!("1".repeat(30)), "32 hex digits")]
#[case("traces", "/spans/0/span_id", json!("g".repeat(16)), "16 hex digits")]
#[case("traces", "/spans/0/parent_span_id", json!("0".repeat(16)), "not all zero")]
#[case("traces", "/spans/0/start_time_unix_nano", json!(0), "from 1 to")]
#[case("traces", "/spans/0/end_time_unix_nano", json!(5), "before start_time")]
#[case("traces", "/spans/0/kind", json!("peer"), "internal, server, client, producer, consumer")]
#[case("traces", "/spans/0/status", json!(1), "unset, ok, error")]
#[case("gauge", "/data_points/0/value", json!("NaN"), "a number")]
#[case("gauge", "/data_points/0/value", json!(1_u64 << 63), "at most 9223372036854775807")]
#[case("gauge", "/is_monotonic", json!(true), "is unknown")]
#[case("sum", "/data_points/0/value", json!(-1), "unless is_monotonic is false")]
#[case("sum", "/data_points/0/start_time_unix_nano", json!(u64::MAX), "after time_unix_nano")]
#[case("sum", "/aggregation_temporality", json!("both"), "cumulative, delta")]
#[case("histogram", "/data_points/0/explicit_bounds", json!([1, 1, 2]), "strictly increasing")]
#[case("histogram", "/data_points/0/bucket_counts", json!([1, 2]), "must have 4")]
#[case("histogram", "/data_points/0/bucket_counts", json!([u64::MAX, 1, 0, 0]), "add up to more")]
#[case("histogram", "/data_points/0/count", json!(17), "add up to 18")]
#[case("histogram", "/data_points/0/min", json!(15), "above max")]
fn a_wrong_field_is_named(
    #[case] name: &str,
    #[case] pointer: &str,
    #[case] value: Value,
    #[case] problem: &str,
) {
    let error = Export::from_value(edited(name, pointer, value)).unwrap_err();
    assert!(error.field.starts_with(&path(pointer)), "{error}");
    assert!(error.problem.contains(problem), "{error}");
}

#[rstest]
#[case(b"", "is empty")]
#[case(b"[]", "must be an object")]
#[case(b"{\n\"logs\": [,]}", "line 2 column")]
#[case(b"{\"value\": 1e999}", "out of range")]
#[case(b"{} {}", "trailing characters")]
#[case(b"{\"a\": {\"port\": 1, \"port\": 2}}", "repeats the key \"port\"")]
#[case(b"{\"a\": \"\xe9\"}", "save it as UTF-8")]
#[case(&[b'['; 5000], "recursion limit")]
fn a_wrong_file_is_explained(#[case] bytes: &[u8], #[case] problem: &str) {
    let error = Export::read(bytes).unwrap_err();
    assert!(error.problem.contains(problem), "{error}");
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let text = format!("\u{feff}{}", example_text("logs").replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for file in [
        text.clone().into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(Export::read(&file[..]), Ok(example("logs")));
    }
}

#[rstest]
fn the_type_is_inferred(#[values("traces", "logs", "gauge", "sum", "histogram")] name: &str) {
    assert_eq!(
        Export::from_value(edited(name, "/type", json!(null))),
        Ok(example(name))
    );
}

#[rstest]
#[case(json!({}))]
#[case(json!({"spans": [], "logs": []}))]
#[case(json!({"data_points": [{"value": 1, "start_time_unix_nano": 1}]}))]
#[case(json!({"data_points": [{"value": 1}, {"count": 1}]}))]
fn an_ambiguous_type_is_not_guessed(#[case] document: Value) {
    assert_eq!(Export::from_value(document).unwrap_err().field, "type");
}
