//! OTLP logs.

use std::ffi::CString;

use super::Source;
use super::arguments::{Null, c_string, kept, kept_list, scalar};
use crate::{AttributeValue, Call, Content, sys};

type RawValue = sys::doca_telemetry_exporter_otlp_attribute_value_t;

/// Zeroed values after the last, in case the library's are larger than ours.
const SPARE_VALUES: usize = 8;

/// The log calls of a source, whether or not it has a context.
#[derive(Clone, Copy)]
pub struct Logs<'a>(&'a Source);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum AttributeType {
    String = sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_STRING,
    Int = sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_INT,
    Double = sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_DOUBLE,
    Bool = sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_BOOL,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Attribute<'a> {
    String(&'a str),
    Int(i64),
    Double(f64),
    Bool(bool),
}

/// The layout of an attribute value is only inferred, and a wrong size misreads every value after
/// the first. Confirm it from the installed headers before giving a scope several keys.
#[derive(Clone, Copy, Debug)]
pub struct ScopeSpec<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub event_name: &'a str,
    pub default_severity: &'a str,
    pub keys: &'a [(&'a str, AttributeType)],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    id: usize,
    types: Vec<AttributeType>,
}

impl Resource {
    pub const INVALID: Self = Self(sys::DOCA_TELEMETRY_EXPORTER_OTLP_LOGS_INVALID_ID);
}

impl Attribute<'_> {
    pub fn kind(self) -> AttributeType {
        match self {
            Self::String(_) => AttributeType::String,
            Self::Int(_) => AttributeType::Int,
            Self::Double(_) => AttributeType::Double,
            Self::Bool(_) => AttributeType::Bool,
        }
    }
}

impl Scope {
    /// One that no call gave. It takes one integer.
    pub fn invalid() -> Self {
        Self {
            id: sys::DOCA_TELEMETRY_EXPORTER_OTLP_LOGS_INVALID_ID,
            types: vec![AttributeType::Int],
        }
    }

    pub fn id(&self) -> usize {
        self.id
    }

    /// The library gets no count or types, and reads what the scope declared.
    fn with_values(
        &self,
        values: &[Attribute],
        call: impl FnOnce(*const RawValue) -> Call<()>,
    ) -> Call<()> {
        let types = values.iter().map(|value| value.kind());
        assert!(
            types.eq(self.types.iter().copied()),
            "the values must match the scope's keys"
        );
        let mut texts: Vec<CString> = Vec::new();
        let mut raw = vec![RawValue::default(); values.len() + SPARE_VALUES];
        for (raw, value) in raw.iter_mut().zip(values) {
            match *value {
                Attribute::String(text) => {
                    texts.push(c_string(text));
                    raw.string_value = texts[texts.len() - 1].as_ptr();
                }
                Attribute::Int(number) => raw.int_value = number,
                Attribute::Double(number) => raw.double_value = number,
                Attribute::Bool(flag) => raw.bool_value = flag,
            }
        }
        call(Null::List.or(raw.as_ptr()))
    }
}

impl Source {
    pub fn logs(&self) -> Logs<'_> {
        Logs(self)
    }
}

impl Logs<'_> {
    fn keep(self, values: &[Attribute]) {
        let copies = values.iter().map(|value| match *value {
            Attribute::String(text) => AttributeValue::Text(text.into()),
            Attribute::Int(number) => AttributeValue::Integer(number),
            Attribute::Double(number) => AttributeValue::Double(number.to_bits()),
            Attribute::Bool(flag) => AttributeValue::Flag(flag),
        });
        self.0
            .raw
            .trace()
            .keep("values", || Some(Content::Attributes(copies.collect())));
    }

    pub fn create_context(self) -> Call<()> {
        // SAFETY: the handle is live, or NULL by request.
        let call = unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_otlp_logs_create_context(self.0.handle.or_null())
        };
        self.0.has_logs.update(|had| had || call.succeeded());
        call
    }

    pub fn destroy_context(self) -> Call<()> {
        let source = self.0.handle.or_null();
        self.0.has_logs.update(|had| had && source.is_null());
        // SAFETY: the handle is live, or NULL by request.
        unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_otlp_logs_destroy_context(source)
        }
    }

    pub fn add_resource(self) -> Call<Resource> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_otlp_logs_add_resource(self.0.handle.or_null(), out)
        })
        .map(Resource)
    }

    /// Makes the one of the four calls that takes this kind of value.
    pub fn add_resource_attribute(
        self,
        Resource(id): Resource,
        key: &str,
        value: Attribute,
    ) -> Call<()> {
        let (raw, source, key) = (
            self.0.raw,
            self.0.handle.or_null(),
            Null::Name.or(kept(key)),
        );
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            match value {
                Attribute::String(text) => raw
                    .doca_telemetry_exporter_otlp_logs_add_resource_attribute_string(
                        source,
                        id,
                        key,
                        Null::Value.or(kept(text)),
                    ),
                Attribute::Int(number) => raw
                    .doca_telemetry_exporter_otlp_logs_add_resource_attribute_int(
                        source, id, key, number,
                    ),
                Attribute::Double(number) => raw
                    .doca_telemetry_exporter_otlp_logs_add_resource_attribute_double(
                        source, id, key, number,
                    ),
                Attribute::Bool(flag) => raw
                    .doca_telemetry_exporter_otlp_logs_add_resource_attribute_bool(
                        source, id, key, flag,
                    ),
            }
        }
    }

    pub fn add_scope(self, spec: ScopeSpec) -> Call<Scope> {
        let (keys, types): (Vec<&str>, Vec<AttributeType>) = spec.keys.iter().copied().unzip();
        let (trace, numbers) = (self.0.raw.trace(), types.iter().map(|it| *it as u32));
        trace.keep("keys", || Content::texts(&keys));
        trace.keep("types", || Some(Content::AttributeTypes(numbers.collect())));
        let keys = kept_list(&keys);
        // SAFETY: each pointer is valid, or NULL by request. Both lists are as long as claimed, and
        // an `AttributeType` is laid out as the C enum.
        let call = scalar(|out| unsafe {
            self.0.raw.doca_telemetry_exporter_otlp_logs_add_scope(
                self.0.handle.or_null(),
                Null::Name.or(kept(spec.name)),
                kept(spec.version),
                kept(spec.event_name),
                kept(spec.default_severity),
                Null::List.or(keys.as_ptr()),
                Null::Types.or(types.as_ptr()).cast(),
                types.len(),
                out,
            )
        });
        call.map(|id| Scope { id, types })
    }

    pub fn write_event(self, resource: Resource, scope: &Scope, values: &[Attribute]) -> Call<()> {
        let source = self.0.handle.or_null();
        self.keep(values);
        // SAFETY: each pointer is valid, or NULL by request. The values match the scope.
        scope.with_values(values, |values| unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_otlp_logs_write_event(source, resource.0, scope.id, values)
        })
    }

    pub fn write_event_with_severity(
        self,
        resource: Resource,
        scope: &Scope,
        values: &[Attribute],
        severity: &str,
    ) -> Call<()> {
        let (source, severity) = (self.0.handle.or_null(), Null::Value.or(kept(severity)));
        self.keep(values);
        // SAFETY: each pointer is valid, or NULL by request. The values match the scope.
        scope.with_values(values, |values| unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_otlp_logs_write_event_with_severity(
                    source, resource.0, scope.id, values, severity,
                )
        })
    }

    pub fn flush(self) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_otlp_logs_flush(self.0.handle.or_null())
        }
    }
}
