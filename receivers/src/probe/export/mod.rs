//! An export: a JSON description, checked against every limit and encoded as an OTLP request.

mod fields;
mod json;
mod logs;
mod metrics;
mod spans;

use std::io::Read;

use bytes::Bytes;
use opentelemetry_proto::tonic::common::v1::InstrumentationScope;
use opentelemetry_proto::tonic::common::v1::any_value::Value as Scalar;
use opentelemetry_proto::tonic::resource::v1::Resource;
use serde::Serialize;
use serde_json::{Value, json};

use super::{InputError, MIB, read_at_most};
use fields::{Field, Object, key_value};

/// Leaves room for indentation and escapes around the largest request.
const MAX_FILE_BYTES: usize = 16 * MIB;
/// The encoded request, before compression.
const MAX_REQUEST_BYTES: usize = MIB;
const MAX_ITEMS: usize = 128;
const MAX_NAME_BYTES: usize = 256;
const SERVICE_NAME: &str = "service.name";
/// What errors call the document as a whole.
const ROOT: &str = "export";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Traces,
    Logs,
    Metrics,
}

#[derive(Clone, Copy)]
enum Kind {
    Traces,
    Logs,
    Metric(metrics::Kind),
}

const KINDS: [(&str, Kind); 5] = [
    ("export_otlp_traces", Kind::Traces),
    ("export_otlp_logs", Kind::Logs),
    ("export_otlp_gauge", Kind::Metric(metrics::Kind::Gauge)),
    ("export_otlp_sum", Kind::Metric(metrics::Kind::Sum)),
    (
        "export_otlp_histogram",
        Kind::Metric(metrics::Kind::Histogram),
    ),
];

/// Who an export comes from.
struct Origin {
    resource: Option<Resource>,
    scope: Option<InstrumentationScope>,
}

/// A request's protobuf, and the number of spans, records or points in it.
struct Encoded {
    protobuf: Vec<u8>,
    items: usize,
}

/// A valid export of one signal, ready to send.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Export {
    signal: Signal,
    service_name: String,
    items: usize,
    protobuf: Bytes,
}

impl Export {
    /// Reads a JSON document in UTF-8, or in UTF-16 with a byte order mark.
    pub fn read(source: impl Read) -> Result<Self, InputError> {
        let bytes = read_at_most(source, MAX_FILE_BYTES)
            .map_err(|error| InputError::new(ROOT, format!("cannot be read: {error}")))?
            .ok_or_else(|| {
                let limit = MAX_FILE_BYTES / MIB;
                InputError::new(ROOT, format!("is over the limit of {limit} MiB of JSON"))
            })?;
        Self::from_value(json::parse(&bytes)?)
    }

    pub fn from_value(document: Value) -> Result<Self, InputError> {
        let mut root = Field::root(&document).object()?;
        let kind = match root.optional("type") {
            Some(field) => field.one_of(&KINDS)?,
            None => infer_kind(&document)?,
        };
        let service_name = root.required("service_name")?.text(1..=MAX_NAME_BYTES)?;
        let origin = origin(&mut root, &service_name)?;
        let (signal, encoded) = match kind {
            Kind::Traces => (Signal::Traces, spans::encode(&mut root, origin)?),
            Kind::Logs => (Signal::Logs, logs::encode(&mut root, origin)?),
            Kind::Metric(kind) => (Signal::Metrics, metrics::encode(&mut root, origin, kind)?),
        };
        root.finish()?;
        let size = encoded.protobuf.len();
        if size > MAX_REQUEST_BYTES {
            let problem = format!(
                "encodes to {size} bytes; the limit is {MAX_REQUEST_BYTES} bytes ({} MiB), so split it",
                MAX_REQUEST_BYTES / MIB
            );
            return Err(InputError::new(ROOT, problem));
        }
        Ok(Self {
            signal,
            service_name,
            items: encoded.items,
            protobuf: encoded.protobuf.into(),
        })
    }

    /// One log record, stamped now: the least that shows whether a receiver works.
    pub fn log(service_name: &str, body: &str) -> Result<Self, InputError> {
        let now = chrono::Utc::now().timestamp_nanos_opt();
        Self::from_value(json!({
            "service_name": service_name,
            "logs": [{ "body": body, "time_unix_nano": now }],
        }))
    }

    pub fn signal(&self) -> Signal {
        self.signal
    }

    pub fn service_name(&self) -> &str {
        &self.service_name
    }

    /// How many spans, log records or data points it holds.
    pub fn items(&self) -> usize {
        self.items
    }

    /// The signal's `Export…ServiceRequest`.
    pub fn protobuf(&self) -> &Bytes {
        &self.protobuf
    }
}

fn infer_kind(document: &Value) -> Result<Kind, InputError> {
    let has = |name| !document[name].is_null();
    let kind = match (has("spans"), has("logs"), has("data_points")) {
        (true, false, false) => Ok(Kind::Traces),
        (false, true, false) => Ok(Kind::Logs),
        (false, false, true) => metrics::Kind::infer(document)
            .map(Kind::Metric)
            .ok_or("the data points fit more than one kind of metric"),
        _ => Err("the export does not have exactly one of spans, logs and data_points"),
    };
    kind.map_err(|reason| {
        let names = KINDS.map(|(name, _)| name).join(", ");
        InputError::new(
            "type",
            format!("is missing, and {reason}; set it to one of {names}"),
        )
    })
}

fn origin(root: &mut Object, service_name: &str) -> Result<Origin, InputError> {
    let mut attributes = root.attributes("resource_attributes")?;
    if attributes.iter().any(|pair| pair.key == SERVICE_NAME) {
        let field = format!("resource_attributes[{SERVICE_NAME:?}]");
        return Err(InputError::new(field, "is set by service_name; remove it"));
    }
    let service_name = Scalar::StringValue(service_name.to_owned());
    attributes.insert(0, key_value(SERVICE_NAME, service_name));
    let scope_name = root.read("scope_name", |field| field.text(0..=MAX_NAME_BYTES))?;
    Ok(Origin {
        resource: Some(Resource {
            attributes,
            ..Resource::default()
        }),
        scope: Some(InstrumentationScope {
            name: scope_name.unwrap_or_else(|| "doca-hil".to_owned()),
            ..InstrumentationScope::default()
        }),
    })
}
