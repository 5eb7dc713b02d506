//! The probe against scripted servers on loopback, and against the real Collector.

mod collector;
mod deadlines;
mod encoding;
mod limits;
mod options;
mod parser_properties;
mod pki;
mod replies;
mod server;
mod tls;

use serde_json::Value;

use super::Export;

const EXAMPLES: [(&str, &str); 5] = [
    (
        "traces",
        include_str!("../../../../examples/otlp/traces.json"),
    ),
    ("logs", include_str!("../../../../examples/otlp/logs.json")),
    (
        "gauge",
        include_str!("../../../../examples/otlp/gauge.json"),
    ),
    ("sum", include_str!("../../../../examples/otlp/sum.json")),
    (
        "histogram",
        include_str!("../../../../examples/otlp/histogram.json"),
    ),
];

fn example_text(name: &str) -> &'static str {
    EXAMPLES.iter().find(|example| example.0 == name).unwrap().1
}

fn document(name: &str) -> Value {
    serde_json::from_str(example_text(name)).unwrap()
}

fn example(name: &str) -> Export {
    Export::read(example_text(name).as_bytes()).unwrap()
}

/// An example with the field at a JSON pointer set to `value`.
fn edited(name: &str, pointer: &str, value: Value) -> Value {
    let mut document = document(name);
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    document.pointer_mut(parent).unwrap()[key] = value;
    document
}
