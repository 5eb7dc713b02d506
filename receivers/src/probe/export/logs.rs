//! `export_otlp_logs`.

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::common::v1::{AnyValue, any_value};
use opentelemetry_proto::tonic::logs::v1::{LogRecord, ResourceLogs, ScopeLogs, SeverityNumber};
use prost::Message;

use super::fields::{Field, Object, Parsed, SPAN_ID_BYTES, TRACE_ID_BYTES};
use super::{Encoded, MAX_ITEMS, MAX_NAME_BYTES, Origin};

const MAX_BODY_BYTES: usize = 4096;
const MAX_SEVERITY: u64 = SeverityNumber::Fatal4 as u64;

pub fn encode(root: &mut Object, origin: Origin) -> Parsed<Encoded> {
    let log_records = root.required("logs")?.list(1..=MAX_ITEMS, record)?;
    let items = log_records.len();
    let resource_logs = vec![ResourceLogs {
        resource: origin.resource,
        scope_logs: vec![ScopeLogs {
            scope: origin.scope,
            log_records,
            ..ScopeLogs::default()
        }],
        ..ResourceLogs::default()
    }];
    let protobuf = ExportLogsServiceRequest { resource_logs }.encode_to_vec();
    Ok(Encoded { protobuf, items })
}

fn record(field: &Field) -> Parsed<LogRecord> {
    let mut fields = field.object()?;
    let body = fields.required("body")?.text(1..=MAX_BODY_BYTES)?;
    let time_unix_nano = fields.required("time_unix_nano")?.timestamp()?;
    let trace_id = fields.read("trace_id", |id| id.id(TRACE_ID_BYTES))?;
    let span_id = fields.read("span_id", |id| id.id(SPAN_ID_BYTES))?;
    match (&trace_id, &span_id) {
        (Some(_), None) => return Err(fields.wrong("span_id", "is required with trace_id")),
        (None, Some(_)) => return Err(fields.wrong("trace_id", "is required with span_id")),
        _ => {}
    }
    let record = LogRecord {
        body: Some(AnyValue {
            value: Some(any_value::Value::StringValue(body)),
        }),
        time_unix_nano,
        // OTLP wants this set; the file gives only one time.
        observed_time_unix_nano: time_unix_nano,
        severity_number: fields
            .read("severity_number", |number| {
                number.unsigned(0..=MAX_SEVERITY)
            })?
            .map_or(SeverityNumber::Info.into(), |number| number as i32),
        severity_text: fields.text("severity_text", MAX_NAME_BYTES)?,
        trace_id: trace_id.unwrap_or_default(),
        span_id: span_id.unwrap_or_default(),
        attributes: fields.attributes("attributes")?,
        ..LogRecord::default()
    };
    fields.finish().map(|()| record)
}
