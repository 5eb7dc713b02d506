//! One published log record. No source says where OTLP gets each of its parts, so they are looked
//! for everywhere.

use doca_hil_receivers::otlp::proto::common::v1::any_value::Value;
use doca_hil_receivers::otlp::proto::common::v1::{AnyValue, KeyValue};
use doca_hil_receivers::otlp::{Item, Record};

use super::super::point::has_a_key_twice;
use super::{Sighting, is_same_double, quoted};
use crate::steps::ledger::{Alteration, Change};

/// In the order of OTLP's severity numbers, of which each has four.
pub const SEVERITIES: [&str; 6] = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"];

#[derive(Clone)]
pub struct LogEntry {
    /// Its own attributes, then its resource's.
    pub pairs: Vec<(&'static str, Value)>,
    pub scope_name: &'static str,
    /// The scope's version and event name, which may have no place at all.
    pub optional: [&'static str; 2],
    /// Those of the other scopes.
    pub strangers: Vec<&'static str>,
    pub severity: &'static str,
    pub first: Option<Item>,
}

/// Every value in a log record, with the place and the key that it has.
pub struct Places(Vec<(&'static str, String, Value)>);

impl Places {
    pub fn of(item: &Item) -> Self {
        let mut places = Self(Vec::new());
        let Record::Log(log) = &item.record else {
            return places;
        };
        places.add_pairs("record attribute", &log.attributes);
        places.add_pairs("scope attribute", &item.scope.attributes);
        places.add_pairs("resource attribute", &item.resource.attributes);
        for (place, text) in [
            ("scope name", &item.scope.name),
            ("scope version", &item.scope.version),
            ("event name", &log.event_name),
            ("severity text", &log.severity_text),
        ] {
            places
                .0
                .push((place, String::new(), Value::StringValue(text.clone())));
        }
        match log.body.as_ref().and_then(|body| body.value.as_ref()) {
            Some(Value::KvlistValue(list)) => places.add_pairs("body", &list.values),
            Some(other) => places.0.push(("body", String::new(), other.clone())),
            None => {}
        }
        let level = usize::try_from(log.severity_number.saturating_sub(1)).ok();
        if let Some(name) = level.and_then(|level| SEVERITIES.get(level / 4)) {
            places.0.push((
                "severity number",
                String::new(),
                Value::StringValue((*name).into()),
            ));
        }
        places
    }

    fn add_pairs(&mut self, place: &'static str, pairs: &[KeyValue]) {
        for pair in pairs {
            if let Some(AnyValue { value: Some(value) }) = &pair.value {
                self.0.push((place, pair.key.clone(), value.clone()));
            }
        }
    }

    fn placed_texts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().filter_map(|(place, _, value)| match value {
            Value::StringValue(text) => Some((*place, text.as_str())),
            _ => None,
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.placed_texts().map(|(_, text)| text)
    }

    fn of_text(&self, wanted: &str) -> Vec<&'static str> {
        let found = self
            .placed_texts()
            .filter(|(_, text)| text.eq_ignore_ascii_case(wanted));
        found.map(|(place, _)| place).collect()
    }

    pub fn of_key(&self, wanted: &str) -> impl Iterator<Item = (&'static str, &Value)> {
        let found = self.0.iter().filter(move |(_, key, _)| key == wanted);
        found.map(|(place, _, value)| (*place, value))
    }
}

/// How a record disagrees with itself.
pub fn inconsistency(item: &Item) -> Option<&'static str> {
    let Record::Log(log) = &item.record else {
        return None;
    };
    let lists = [
        &log.attributes,
        &item.scope.attributes,
        &item.resource.attributes,
    ];
    let is_repeated = lists.into_iter().any(|list| has_a_key_twice(list));
    is_repeated.then_some("has two attributes with one key")
}

impl LogEntry {
    /// Whether each of its optional parts has a place, once it has arrived.
    pub fn has_optional_parts(&self) -> Option<[bool; 2]> {
        let places = Places::of(self.first.as_ref()?);
        Some(self.optional.map(|text| !places.of_text(text).is_empty()))
    }

    pub(super) fn see(&mut self, item: &Item, places: &Places) -> Result<Sighting, Alteration> {
        for (key, published) in &self.pairs {
            match (places.of_key(key).next(), published) {
                (Some((_, Value::DoubleValue(a))), Value::DoubleValue(b))
                    if is_same_double(*a, *b) => {}
                (Some((_, seen)), _) if seen == published => {}
                (Some((_, seen)), _) => {
                    let change = match published {
                        Value::StringValue(_) => Change::AttributeText,
                        _ => Change::AttributeNumber,
                    };
                    let [seen, published] = [seen, published].map(|value| match value {
                        Value::StringValue(text) => quoted(value, Some(text)),
                        _ => quoted(value, None),
                    });
                    let altered = change.as_in(format!("has {seen} for {published} in {key}"));
                    return Err(altered
                        .with_example(format!("{key} = {published}"), format!("{key} = {seen}")));
                }
                (None, _) => {
                    return Err(
                        Change::AttributeMissing.as_in(format!("lacks the attribute {key}"))
                    );
                }
            }
        }
        let has = |text: &&str| !places.of_text(text).is_empty();
        let other_severities = SEVERITIES.into_iter().filter(|it| *it != self.severity);
        if let Some(wrong) = self
            .strangers
            .iter()
            .copied()
            .chain(other_severities)
            .find(has)
        {
            let (scope, severity) = (self.scope_name, self.severity);
            return Err(Change::ScopeOrSeverity.as_in(format!(
                "has {wrong}, and was written as {severity} under {scope}"
            )));
        }
        if let Some(lacking) = [self.scope_name, self.severity].iter().find(|it| !has(it)) {
            return Err(Change::ScopeOrSeverity.as_in(format!("says {lacking} nowhere")));
        }
        Ok(match self.first.replace(item.clone()) {
            None => Sighting::New,
            Some(_) => Sighting::Repeat,
        })
    }

    /// For each part of the record, the places where it was found.
    pub fn placement(&self) -> Vec<(String, String)> {
        let Some(places) = self.first.as_ref().map(Places::of) else {
            return Vec::new();
        };
        let [version, event_name] = self.optional;
        let texts = [
            ("scope name", self.scope_name),
            ("scope version", version),
            ("event name", event_name),
            ("severity", self.severity),
        ];
        let texts = texts.map(|(part, text)| (part, places.of_text(text)));
        let pairs = self
            .pairs
            .iter()
            .map(|(key, _)| (*key, places.of_key(key).map(|it| it.0).collect()));
        let words = |(part, found): (&str, Vec<&str>)| match found.join(", ") {
            none if none.is_empty() => (part.to_owned(), "nowhere".to_owned()),
            found => (part.to_owned(), found),
        };
        texts.into_iter().chain(pairs).map(words).collect()
    }

    /// The record's own time and the time when it was observed.
    pub fn times_ns(&self) -> Option<[u64; 2]> {
        match &self.first.as_ref()?.record {
            Record::Log(log) => Some([log.time_unix_nano, log.observed_time_unix_nano]),
            _ => None,
        }
    }
}
