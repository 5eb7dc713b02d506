//! OTLP logs.

use doca_hil_ffi::sys;

use super::{Array, Strings};
use crate::abi::{Answer, FromC, Out, exports, present};
use crate::exporter::faults::lifecycle as fault;
use crate::exporter::known;
use crate::exporter::logs::{Scope, Value, ValueType};
use crate::exporter::source::Source;

type Types = Array<sys::doca_telemetry_exporter_otlp_attribute_type_t>;
type Values = Array<sys::doca_telemetry_exporter_otlp_attribute_value_t>;

fn read_types(types: &Types, count: usize) -> Answer<Vec<ValueType>> {
    let read = |raw: &_| match *raw {
        sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_STRING => Ok(ValueType::Text),
        sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_INT => Ok(ValueType::Integer),
        sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_DOUBLE => Ok(ValueType::Double),
        sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_BOOL => Ok(ValueType::Bool),
        _ => known(None, "an attribute has no known type"),
    };
    types.first(count)?.iter().map(read).collect()
}

fn read_values(values: &Values, types: &[ValueType]) -> Answer<Vec<Value>> {
    let read = |(raw, value_type): (
        &sys::doca_telemetry_exporter_otlp_attribute_value_t,
        &ValueType,
    )| {
        // SAFETY: the caller has set the member that the scope's type names. A bool is read as a
        // byte, since C may have stored any.
        Ok(unsafe {
            match value_type {
                ValueType::Text => Value::StringValue(String::from_c(raw.string_value)?),
                ValueType::Integer => Value::IntValue(raw.int_value),
                ValueType::Double => Value::DoubleValue(raw.double_value),
                ValueType::Bool => {
                    Value::BoolValue(std::ptr::from_ref(raw).cast::<u8>().read() != 0)
                }
            }
        })
    };
    values
        .first(types.len())?
        .iter()
        .zip(types)
        .map(read)
        .collect()
}

fn add_attribute(source: &Source, resource: usize, key: Option<String>, value: Value) -> Answer {
    let key = present(key.or(fault::LOGS_NULL_KEY_ACCEPTED.active().then(String::new)))?;
    source.logs(|logs, _| logs.add_resource_attribute(resource, key, value))
}

exports!(
    fn doca_telemetry_exporter_otlp_logs_create_context(source: &Source) -> Answer {
        source.create_logs()
    }

    fn doca_telemetry_exporter_otlp_logs_destroy_context(source: &Source) -> Answer {
        source.destroy_logs()
    }

    fn doca_telemetry_exporter_otlp_logs_add_resource(source: &Source, out: Out<usize>) -> Answer {
        source.logs(|logs, _| out.set(logs.add_resource()))
    }

    fn doca_telemetry_exporter_otlp_logs_add_resource_attribute_string(
        source: &Source,
        resource: usize,
        key: Option<String>,
        value: String,
    ) -> Answer {
        add_attribute(source, resource, key, Value::StringValue(value))
    }

    fn doca_telemetry_exporter_otlp_logs_add_resource_attribute_int(
        source: &Source,
        resource: usize,
        key: Option<String>,
        value: i64,
    ) -> Answer {
        add_attribute(source, resource, key, Value::IntValue(value))
    }

    fn doca_telemetry_exporter_otlp_logs_add_resource_attribute_double(
        source: &Source,
        resource: usize,
        key: Option<String>,
        value: f64,
    ) -> Answer {
        add_attribute(source, resource, key, Value::DoubleValue(value))
    }

    fn doca_telemetry_exporter_otlp_logs_add_resource_attribute_bool(
        source: &Source,
        resource: usize,
        key: Option<String>,
        value: bool,
    ) -> Answer {
        add_attribute(source, resource, key, Value::BoolValue(value))
    }

    fn doca_telemetry_exporter_otlp_logs_add_scope(
        source: &Source,
        name: String,
        version: String,
        event_name: String,
        default_severity: String,
        keys: Strings,
        types: Types,
        count: usize,
        out: Out<usize>,
    ) -> Answer {
        source.logs(|logs, _| {
            let (keys, types) = (keys.read(count)?, read_types(&types, count)?);
            out.set(logs.add_scope(Scope {
                name,
                version,
                event_name,
                default_severity,
                keys,
                types,
            }))
        })
    }

    fn doca_telemetry_exporter_otlp_logs_write_event(
        source: &Source,
        resource: usize,
        scope: usize,
        values: Values,
    ) -> Answer {
        source.logs(|logs, stream| {
            logs.write(stream, resource, scope, None, |types| {
                read_values(&values, types)
            })
        })
    }

    fn doca_telemetry_exporter_otlp_logs_write_event_with_severity(
        source: &Source,
        resource: usize,
        scope: usize,
        values: Values,
        severity: String,
    ) -> Answer {
        source.logs(|logs, stream| {
            logs.write(stream, resource, scope, Some(severity), |types| {
                read_values(&values, types)
            })
        })
    }

    fn doca_telemetry_exporter_otlp_logs_flush(source: &Source) -> Answer {
        source.flush_logs()
    }
);
