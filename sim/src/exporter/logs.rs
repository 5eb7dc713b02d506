//! An OTLP logs context: resources, scopes, and events made from them.

use opentelemetry_proto::tonic::common::v1::{AnyValue, InstrumentationScope, KeyValue, any_value};
use opentelemetry_proto::tonic::logs::v1::{LogRecord, ResourceLogs, ScopeLogs, SeverityNumber};
use opentelemetry_proto::tonic::resource::v1::Resource;
use prost::Message;

use super::faults::{lifecycle, otlp as fault};
use super::page::Kind;
use super::stream::Stream;
use super::{known, now_us, os, quirks, valid};
use crate::abi::Answer;

pub use any_value::Value;

#[derive(Clone, Copy)]
pub enum ValueType {
    Text,
    Integer,
    Double,
    Bool,
}

pub struct Scope {
    pub name: String,
    pub version: String,
    pub event_name: String,
    pub default_severity: String,
    pub keys: Vec<String>,
    pub types: Vec<ValueType>,
}

#[derive(Default)]
pub struct Logs {
    resources: Vec<Vec<KeyValue>>,
    scopes: Vec<Scope>,
}

pub fn attribute(key: impl Into<String>, value: Value) -> KeyValue {
    KeyValue {
        key: key.into(),
        value: Some(AnyValue { value: Some(value) }),
        ..KeyValue::default()
    }
}

pub fn text_attribute(key: impl Into<String>, text: impl Into<String>) -> KeyValue {
    attribute(key, Value::StringValue(text.into()))
}

impl Logs {
    pub fn add_resource(&mut self) -> usize {
        self.resources.push(Vec::new());
        self.resources.len() - 1
    }

    pub fn add_resource_attribute(&mut self, resource: usize, key: String, value: Value) -> Answer {
        let attributes = known(
            self.resources.get_mut(resource),
            "there is no such resource",
        )?;
        attributes.retain(|other| other.key != key);
        let is_lost = fault::EMPTY_RESOURCE_ATTRIBUTE_LOST.active()
            && value == Value::StringValue(String::new());
        let mut pair = attribute(key, value);
        pair.value.take_if(|_| is_lost);
        if attributes.is_empty() && fault::RESOURCE_ATTRIBUTE_REPEATED.active() {
            attributes.push(pair.clone());
        }
        attributes.push(pair);
        Ok(())
    }

    pub fn add_scope(&mut self, scope: Scope) -> usize {
        self.scopes.push(scope);
        self.scopes.len() - 1
    }

    /// `values` reads the caller's values, given their types.
    pub fn write(
        &self,
        stream: &mut Stream,
        resource: usize,
        scope: usize,
        severity: Option<String>,
        values: impl FnOnce(&[ValueType]) -> Answer<Vec<Value>>,
    ) -> Answer {
        if fault::LOG_LEAKS.active() {
            crate::catalogue::leak(64);
        }
        let scope = if fault::SCOPE_IDS_WRAP.active() {
            scope % 256
        } else {
            scope
        };
        let (Some(attributes), Some(scope)) =
            (self.resources.get(resource), self.scopes.get(scope))
        else {
            return valid(
                lifecycle::LOGS_BAD_ID_ACCEPTED.active(),
                "there is no such resource or scope",
            );
        };
        let attributes = if fault::RESOURCE_MIXED_UP.active() {
            &self.resources[0]
        } else {
            attributes
        };
        let logs = ResourceLogs {
            resource: Some(Resource {
                attributes: attributes.clone(),
                ..Resource::default()
            }),
            scope_logs: vec![ScopeLogs {
                scope: Some(InstrumentationScope {
                    name: scope.name.clone(),
                    version: scope.version.clone(),
                    ..InstrumentationScope::default()
                }),
                log_records: vec![scope.record(severity, values(&scope.types)?)],
                ..ScopeLogs::default()
            }],
            ..ResourceLogs::default()
        };
        if !fault::DROPS_RARE_LOG.rarely() {
            stream.push(Kind::Log, &[&logs.encode_to_vec()]);
        }
        Ok(())
    }
}

impl Scope {
    fn record(&self, severity: Option<String>, values: Vec<Value>) -> LogRecord {
        let severity = severity.filter(|_| !fault::SEVERITY_IGNORED.active());
        let time = if fault::LOG_TIME_FROM_BOOT.active() {
            os::since_boot().as_nanos() as u64
        } else {
            now_us() * 1000
        };
        let mut record = LogRecord {
            time_unix_nano: if quirks::OTLP_OBSERVED_TIME_ONLY.active() {
                0
            } else {
                time
            },
            observed_time_unix_nano: time,
            severity_text: severity.unwrap_or_else(|| self.default_severity.clone()),
            attributes: self
                .keys
                .iter()
                .zip(values)
                .map(|(key, value)| attribute(key, damaged(value)))
                .collect(),
            ..LogRecord::default()
        };
        if quirks::OTLP_EVENT_NAME_IN_BODY.active() {
            record.body = Some(AnyValue {
                value: Some(Value::StringValue(self.event_name.clone())),
            });
        } else {
            let level = format!("SEVERITY_NUMBER_{}", record.severity_text.to_uppercase());
            record.severity_number = SeverityNumber::from_str_name(&level)
                .unwrap_or_default()
                .into();
            record.event_name.clone_from(&self.event_name);
        }
        if quirks::OTLP_EXTRA_ATTRIBUTES.active() {
            record
                .attributes
                .insert(0, text_attribute("clx.kind", "log"));
        }
        record
    }
}

fn damaged(value: Value) -> Value {
    match value {
        Value::IntValue(number) if fault::LOG_INTEGER_TRUNCATED.active() => {
            Value::IntValue((number as i32).into())
        }
        Value::StringValue(text) if fault::LOG_TEXT_CUT_SHORT.active() => {
            Value::StringValue(text.chars().take(63).collect())
        }
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_events_severity_beats_the_default() {
        let scope = Scope {
            name: "scope".into(),
            version: "1".into(),
            event_name: "link".into(),
            default_severity: "INFO".into(),
            keys: vec!["port".into()],
            types: vec![ValueType::Integer],
        };
        let plain = scope.record(None, vec![Value::IntValue(i64::MIN)]);
        assert_eq!(
            (plain.severity_text.as_str(), plain.severity_number),
            ("INFO", 9)
        );
        assert_eq!(
            plain.attributes,
            [attribute("port", Value::IntValue(i64::MIN))]
        );
        let warning = scope.record(Some("warn".into()), vec![Value::IntValue(0)]);
        assert_eq!(
            (warning.severity_text.as_str(), warning.severity_number),
            ("warn", 13)
        );
    }
}
