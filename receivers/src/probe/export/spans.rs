//! `export_otlp_traces`.

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, Status};
use prost::Message;

use super::fields::{Field, Object, Parsed, SPAN_ID_BYTES, TRACE_ID_BYTES};
use super::{Encoded, MAX_ITEMS, MAX_NAME_BYTES, Origin};

const MAX_STATUS_MESSAGE_BYTES: usize = 1024;

const KINDS: [(&str, SpanKind); 5] = [
    ("internal", SpanKind::Internal),
    ("server", SpanKind::Server),
    ("client", SpanKind::Client),
    ("producer", SpanKind::Producer),
    ("consumer", SpanKind::Consumer),
];

const STATUSES: [(&str, StatusCode); 3] = [
    ("unset", StatusCode::Unset),
    ("ok", StatusCode::Ok),
    ("error", StatusCode::Error),
];

pub fn encode(root: &mut Object, origin: Origin) -> Parsed<Encoded> {
    let spans = root.required("spans")?.list(1..=MAX_ITEMS, span)?;
    let items = spans.len();
    let resource_spans = vec![ResourceSpans {
        resource: origin.resource,
        scope_spans: vec![ScopeSpans {
            scope: origin.scope,
            spans,
            ..ScopeSpans::default()
        }],
        ..ResourceSpans::default()
    }];
    let protobuf = ExportTraceServiceRequest { resource_spans }.encode_to_vec();
    Ok(Encoded { protobuf, items })
}

fn span(field: &Field) -> Parsed<Span> {
    let mut fields = field.object()?;
    let span = Span {
        name: fields.required("name")?.text(1..=MAX_NAME_BYTES)?,
        trace_id: fields.required("trace_id")?.id(TRACE_ID_BYTES)?,
        span_id: fields.required("span_id")?.id(SPAN_ID_BYTES)?,
        parent_span_id: fields
            .read("parent_span_id", |id| id.id(SPAN_ID_BYTES))?
            .unwrap_or_default(),
        start_time_unix_nano: fields.required("start_time_unix_nano")?.timestamp()?,
        end_time_unix_nano: fields.required("end_time_unix_nano")?.timestamp()?,
        kind: fields
            .read("kind", |kind| kind.one_of(&KINDS))?
            .unwrap_or(SpanKind::Internal)
            .into(),
        status: Some(Status {
            code: fields
                .read("status", |status| status.one_of(&STATUSES))?
                .unwrap_or(StatusCode::Unset)
                .into(),
            message: fields.text("status_message", MAX_STATUS_MESSAGE_BYTES)?,
        }),
        attributes: fields.attributes("attributes")?,
        ..Span::default()
    };
    if span.end_time_unix_nano < span.start_time_unix_nano {
        return Err(fields.wrong("end_time_unix_nano", "is before start_time_unix_nano"));
    }
    fields.finish().map(|()| span)
}
