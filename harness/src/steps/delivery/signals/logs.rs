//! Makes the OTLP logs calls, and enters each record in the account.

use doca_hil_receivers::otlp::proto::common::v1::any_value::Value;

use super::published::{Content, LogEntry, SEVERITIES, token};
use super::publisher::Publisher;
use super::surface::{AWKWARD_TEXTS, DOUBLE_EDGES};
use crate::steps::exporter::{
    Attribute, AttributeType, Logs, Resource, Scope, ScopeSpec, require_attribute_layout,
};
use crate::{Dut, Outcome, Stop, legal};

pub(super) type Pairs = Vec<(&'static str, Value)>;

const RESOURCES: i64 = 3;
pub(super) const INTEGER_EDGES: [i64; 9] = [
    0,
    -1,
    1 << 31,
    -(1 << 31) - 1,
    1 << 32,
    (1 << 53) + 1,
    -(1 << 53) - 1,
    i64::MAX,
    i64::MIN,
];

/// With one key, no layout of an attribute's value is needed.
const STAMP_KEY: (&str, AttributeType) = ("hil.record", AttributeType::String);
const SCOPES: [ScopeSpec; 3] = [
    ScopeSpec {
        name: "hil.links",
        version: "1.2.3",
        event_name: "hil.link_changed",
        default_severity: "INFO",
        keys: &[STAMP_KEY],
    },
    ScopeSpec {
        name: "hil.queues",
        version: "4.5.6",
        event_name: "hil.queue_full",
        default_severity: "WARN",
        keys: &[STAMP_KEY],
    },
    ScopeSpec {
        name: "hil.values",
        version: "7.8.9",
        event_name: "hil.value_read",
        default_severity: "DEBUG",
        keys: &[
            STAMP_KEY,
            ("hil.integer", AttributeType::Int),
            ("hil.double", AttributeType::Double),
            ("hil.flag", AttributeType::Bool),
            ("hil.text", AttributeType::String),
        ],
    },
];
const SCOPE_OF_EVERY_TYPE: usize = 2;

pub(super) struct LogContext {
    resources: Vec<(Resource, Pairs)>,
    /// Each is added when it is first used.
    scopes: [Option<Scope>; SCOPES.len()],
}

/// A record under a resource and a scope of its own.
#[derive(Default)]
pub(super) struct UnusualLog {
    /// Its attributes after the stamp.
    pub own: Pairs,
    pub resource: Pairs,
    /// The scope's name, version and event name.
    pub scope: Option<[&'static str; 3]>,
}

/// Gives the resource, and those of the attributes that this release can add.
fn add_resource(logs: Logs, pairs: Pairs) -> Outcome<(Resource, Pairs)> {
    let (id, mut added) = (legal(logs.add_resource())?, Pairs::new());
    for (key, value) in pairs {
        match legal(logs.add_resource_attribute(id, key, attribute(&value)?)) {
            Ok(()) => added.push((key, value)),
            // Doubles and flags came in a later release.
            Err(stop) if stop.is_unsupported() => {}
            Err(stop) => return Err(stop),
        }
    }
    Ok((id, added))
}

fn attribute(value: &Value) -> Outcome<Attribute<'_>> {
    match value {
        Value::StringValue(text) => Ok(Attribute::String(text)),
        Value::IntValue(integer) => Ok(Attribute::Int(*integer)),
        Value::DoubleValue(double) => Ok(Attribute::Double(*double)),
        Value::BoolValue(flag) => Ok(Attribute::Bool(*flag)),
        other => Err(Stop::inconclusive(format!(
            "the logs calls cannot take {other:?}"
        ))),
    }
}

impl LogContext {
    fn new(logs: Logs) -> Outcome<Self> {
        legal(logs.create_context())?;
        let resource = |number: i64| {
            let pairs = vec![
                (
                    "hil.host",
                    Value::StringValue(format!("host \"{number}\" größe")),
                ),
                ("hil.card", Value::IntValue(number - (1 << 53) - 3)),
                ("hil.share", Value::DoubleValue(number as f64 + 0.1)),
                ("hil.reserved", Value::BoolValue(number % 2 == 0)),
            ];
            add_resource(logs, pairs)
        };
        Ok(Self {
            resources: (0..RESOURCES).map(resource).collect::<Outcome<_>>()?,
            scopes: Default::default(),
        })
    }
}

impl Publisher {
    /// Writes that many records, going round the resources, scopes and severities.
    pub fn write_logs(&mut self, count: u64) -> Outcome {
        (0..count).try_for_each(|_| self.write_log(self.published.len() % 2, Vec::new()))
    }

    /// Writes attributes of every type: numbers at their edges, and awkward text.
    pub fn write_edge_logs(&mut self, dut: &Dut) -> Outcome {
        self.write_logs(1)?;
        require_attribute_layout(dut)?;
        // Whether the calls take an infinity or a NaN is not documented.
        let doubles: Vec<f64> = DOUBLE_EDGES
            .into_iter()
            .filter(|it| it.is_finite())
            .collect();
        for (turn, text) in AWKWARD_TEXTS.into_iter().enumerate() {
            let values = vec![
                Value::IntValue(INTEGER_EDGES[turn % INTEGER_EDGES.len()]),
                Value::DoubleValue(doubles[turn % doubles.len()]),
                Value::BoolValue(turn % 2 == 0),
                Value::StringValue(text.into()),
            ];
            self.write_log(SCOPE_OF_EVERY_TYPE, values)?;
        }
        Ok(())
    }

    pub(super) fn write_unusual_log(&mut self, mut log: UnusualLog) -> Outcome {
        let logs = self.sources[0].source.logs();
        if self.log_context.is_none() {
            self.log_context = Some(LogContext::new(logs)?);
        }
        let [name, version, event_name] = log.scope.unwrap_or(["hil.sizes", "1.0.0", "hil.tried"]);
        let (resource, resource_pairs) = add_resource(logs, log.resource)?;
        let stamp = Value::StringValue(token(self.published.next_stamp()));
        log.own.insert(0, (STAMP_KEY.0, stamp));
        let values: Vec<_> = log
            .own
            .iter()
            .map(|it| attribute(&it.1))
            .collect::<Outcome<_>>()?;
        let keys = Vec::from_iter(
            log.own
                .iter()
                .zip(&values)
                .map(|(pair, it)| (pair.0, it.kind())),
        );
        let spec = ScopeSpec {
            name,
            version,
            event_name,
            keys: &keys,
            ..SCOPES[0]
        };
        legal(logs.write_event(resource, &legal(logs.add_scope(spec))?, &values))?;
        self.published.add(Content::Log(LogEntry {
            pairs: log.own.into_iter().chain(resource_pairs).collect(),
            scope_name: name,
            optional: [version, event_name],
            strangers: Vec::new(),
            severity: SCOPES[0].default_severity,
            first: None,
        }));
        Ok(())
    }

    /// `values` are those after the stamp.
    fn write_log(&mut self, scope_index: usize, mut values: Vec<Value>) -> Outcome {
        let (logs, turn) = (self.sources[0].source.logs(), self.published.len());
        let context = match &mut self.log_context {
            Some(context) => context,
            none => none.insert(LogContext::new(logs)?),
        };
        let spec = SCOPES[scope_index];
        let scope = match &mut context.scopes[scope_index] {
            Some(scope) => scope,
            none => none.insert(legal(logs.add_scope(spec))?),
        };
        // Neighbours share a resource, so that a request has several scopes under one.
        let (resource, resource_pairs) = &context.resources[turn / 4 % context.resources.len()];
        let own_severity = (turn % 7).checked_sub(1).map(|level| SEVERITIES[level]);

        values.insert(0, Value::StringValue(token(self.published.next_stamp())));
        let attributes: Vec<_> = values.iter().map(attribute).collect::<Outcome<_>>()?;
        legal(match own_severity {
            Some(severity) => {
                logs.write_event_with_severity(*resource, scope, &attributes, severity)
            }
            None => logs.write_event(*resource, scope, &attributes),
        })?;

        let others = SCOPES.iter().filter(|other| other.name != spec.name);
        let own_pairs = spec.keys.iter().map(|(key, _)| *key).zip(values);
        self.published.add(Content::Log(LogEntry {
            pairs: own_pairs.chain(resource_pairs.iter().cloned()).collect(),
            scope_name: spec.name,
            optional: [spec.version, spec.event_name],
            strangers: others
                .flat_map(|it| [it.name, it.version, it.event_name])
                .collect(),
            severity: own_severity.unwrap_or(spec.default_severity),
            first: None,
        }));
        Ok(())
    }
}
