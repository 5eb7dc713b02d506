//! Typed reads from a JSON document, whose errors name the field and its limit.

use std::ops::RangeInclusive;

use opentelemetry_proto::tonic::common::v1::any_value::Value as Scalar;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use serde_json::{Map, Value};

use super::ROOT;
use crate::probe::{InputError, shorten};

const MAX_ATTRIBUTES: usize = 32;
const MAX_KEY_BYTES: usize = 256;
const MAX_STRING_BYTES: usize = 1024;
/// How much of a wrong value or key an error repeats.
const QUOTED_BYTES: usize = 60;

pub const TRACE_ID_BYTES: usize = 16;
pub const SPAN_ID_BYTES: usize = 8;

pub type Parsed<T> = Result<T, InputError>;

pub enum Number {
    Int(i64),
    Double(f64),
}

/// A value and the path that leads to it.
pub struct Field<'a> {
    path: String,
    value: &'a Value,
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value) -> Self {
        let path = String::new();
        Self { path, value }
    }

    pub fn wrong(&self, problem: impl Into<String>) -> InputError {
        let path = if self.path.is_empty() {
            ROOT
        } else {
            &self.path
        };
        InputError::new(path, problem)
    }

    pub fn must_be(&self, expected: &str) -> InputError {
        let found = shorten(&self.value.to_string(), QUOTED_BYTES);
        self.wrong(format!("is {found}; it must be {expected}"))
    }

    fn within(&self, size: usize, limit: RangeInclusive<usize>, unit: &str) -> Parsed<()> {
        match limit.into_inner() {
            (least, most) if (least..=most).contains(&size) => Ok(()),
            (0, most) => Err(self.wrong(format!("has {size} {unit}; the limit is {most}"))),
            (least, most) => {
                Err(self.wrong(format!("has {size} {unit}; the limit is {least} to {most}")))
            }
        }
    }

    pub fn object(&self) -> Parsed<Object<'a>> {
        let map = self.value.as_object();
        Ok(Object {
            path: self.path.clone(),
            map: map.ok_or_else(|| self.must_be("an object"))?,
            known: Vec::new(),
        })
    }

    pub fn list<T>(
        &self,
        length: RangeInclusive<usize>,
        mut read: impl FnMut(&Field) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let items = self
            .value
            .as_array()
            .ok_or_else(|| self.must_be("an array"))?;
        self.within(items.len(), length, "items")?;
        let read_item = |(index, value)| {
            let path = format!("{}[{index}]", self.path);
            read(&Field { path, value })
        };
        items.iter().enumerate().map(read_item).collect()
    }

    pub fn text(&self, bytes: RangeInclusive<usize>) -> Parsed<String> {
        let text = self
            .value
            .as_str()
            .ok_or_else(|| self.must_be("a string"))?;
        self.within(text.len(), bytes, "bytes")?;
        Ok(text.to_owned())
    }

    pub fn boolean(&self) -> Parsed<bool> {
        self.value
            .as_bool()
            .ok_or_else(|| self.must_be("true or false"))
    }

    /// Also takes digits in a string, which is how tools without 64-bit integers keep them exact.
    pub fn unsigned(&self, range: RangeInclusive<u64>) -> Parsed<u64> {
        let number = (self.value.as_u64()).or_else(|| self.value.as_str()?.parse().ok());
        number
            .filter(|number| range.contains(number))
            .ok_or_else(|| {
                self.must_be(&format!(
                    "an integer from {} to {}",
                    range.start(),
                    range.end()
                ))
            })
    }

    pub fn timestamp(&self) -> Parsed<u64> {
        self.unsigned(1..=u64::MAX)
    }

    /// JSON has no infinity or NaN, so the result is finite.
    pub fn double(&self) -> Parsed<f64> {
        self.value.as_f64().ok_or_else(|| self.must_be("a number"))
    }

    pub fn number(&self) -> Parsed<Number> {
        match self.value.as_i64() {
            Some(integer) => Ok(Number::Int(integer)),
            None if self.value.is_u64() => Err(self.must_be(&format!(
                "at most {}, or have a decimal point to be sent as a double",
                i64::MAX
            ))),
            None => self.double().map(Number::Double),
        }
    }

    pub fn id(&self, bytes: usize) -> Parsed<Vec<u8>> {
        let id = self.value.as_str().and_then(|text| hex::decode(text).ok());
        id.filter(|id| id.len() == bytes && id.iter().any(|&byte| byte != 0))
            .ok_or_else(|| self.must_be(&format!("{} hex digits, not all zero", 2 * bytes)))
    }

    pub fn one_of<T: Copy>(&self, choices: &[(&str, T)]) -> Parsed<T> {
        let text = self.value.as_str().unwrap_or_default();
        match choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text))
        {
            Some(&(_, choice)) => Ok(choice),
            None => {
                let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
                Err(self.must_be(&format!("one of {}", names.join(", "))))
            }
        }
    }

    fn attributes(&self) -> Parsed<Vec<KeyValue>> {
        let map = self.object()?.map;
        self.within(map.len(), 0..=MAX_ATTRIBUTES, "attributes")?;
        let attribute = |(key, value): (&String, _)| {
            let path = format!("{}[{:?}]", self.path, shorten(key, QUOTED_BYTES));
            let field = Field { path, value };
            field.within(key.len(), 1..=MAX_KEY_BYTES, "bytes in its key")?;
            Ok(key_value(key, field.scalar()?))
        };
        map.iter().map(attribute).collect()
    }

    fn scalar(&self) -> Parsed<Scalar> {
        Ok(match self.value {
            Value::Bool(flag) => Scalar::BoolValue(*flag),
            Value::String(_) => Scalar::StringValue(self.text(0..=MAX_STRING_BYTES)?),
            Value::Number(_) => match self.number()? {
                Number::Int(integer) => Scalar::IntValue(integer),
                Number::Double(double) => Scalar::DoubleValue(double),
            },
            _ => return Err(self.must_be("a string, a number, true or false")),
        })
    }
}

/// An object that remembers which fields were asked for, so that it can refuse the rest.
pub struct Object<'a> {
    path: String,
    map: &'a Map<String, Value>,
    known: Vec<&'static str>,
}

impl<'a> Object<'a> {
    fn path_to(&self, name: &str) -> String {
        match self.path.as_str() {
            "" => name.to_owned(),
            path => format!("{path}.{name}"),
        }
    }

    pub fn wrong(&self, name: &str, problem: impl Into<String>) -> InputError {
        InputError::new(self.path_to(name), problem)
    }

    /// `null` counts as absent.
    pub fn optional(&mut self, name: &'static str) -> Option<Field<'a>> {
        self.known.push(name);
        let value = self.map.get(name).filter(|value| !value.is_null())?;
        let path = self.path_to(name);
        Some(Field { path, value })
    }

    pub fn required(&mut self, name: &'static str) -> Parsed<Field<'a>> {
        self.optional(name)
            .ok_or_else(|| self.wrong(name, "is required"))
    }

    /// Reads an optional field.
    pub fn read<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&Field) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.optional(name).as_ref().map(read).transpose()
    }

    /// Reads an optional string, which is empty when absent.
    pub fn text(&mut self, name: &'static str, most_bytes: usize) -> Parsed<String> {
        let text = self.read(name, |field| field.text(0..=most_bytes))?;
        Ok(text.unwrap_or_default())
    }

    pub fn attributes(&mut self, name: &'static str) -> Parsed<Vec<KeyValue>> {
        Ok(self
            .read(name, |field| field.attributes())?
            .unwrap_or_default())
    }

    /// Refuses a field that nobody asked for: a misspelt name must not drop its value silently.
    pub fn finish(self) -> Parsed<()> {
        match self
            .map
            .keys()
            .find(|key| !self.known.contains(&key.as_str()))
        {
            None => Ok(()),
            Some(key) => Err(self.wrong(
                &shorten(&key.escape_debug().to_string(), QUOTED_BYTES),
                format!("is unknown; the fields here are {}", self.known.join(", ")),
            )),
        }
    }
}

pub fn key_value(key: &str, value: Scalar) -> KeyValue {
    KeyValue {
        key: key.to_owned(),
        value: Some(AnyValue { value: Some(value) }),
        ..KeyValue::default()
    }
}
