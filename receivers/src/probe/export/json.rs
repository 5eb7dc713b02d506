//! From a file's bytes to a JSON value.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::ROOT;
use crate::probe::{InputError, shorten};

/// The largest valid export has under 80,000. Each takes up to 700 bytes once it is parsed.
const MAX_KEYS_AND_VALUES: usize = 100_000;

pub fn parse(bytes: &[u8]) -> Result<Value, InputError> {
    let text = doca_hil_base::text_of(bytes);
    let text = text.ok_or_else(|| InputError::new(ROOT, "is not text; save it as UTF-8"))?;
    if text.trim().is_empty() {
        return Err(InputError::new(ROOT, "is empty; it must be a JSON object"));
    }
    Check(&Cell::new(0))
        .deserialize(&mut serde_json::Deserializer::from_str(&text))
        .and_then(|()| serde_json::from_str(&text))
        .map_err(|error| match error.is_data() {
            true => InputError::new(ROOT, error.to_string()),
            false => InputError::new(ROOT, format!("is not valid JSON: {error}")),
        })
}

/// Reads JSON without keeping it, and counts its keys and values.
///
/// It also refuses a repeated key, of which `Value` would silently keep the last.
#[derive(Clone, Copy)]
struct Check<'a>(&'a Cell<usize>);

impl Check<'_> {
    fn count<E: Error>(self) -> Result<(), E> {
        match self.0.replace(self.0.get() + 1) {
            ..MAX_KEYS_AND_VALUES => Ok(()),
            _ => Err(E::custom(format!(
                "must be split, since it passes the limit of {MAX_KEYS_AND_VALUES} keys and values"
            ))),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Check<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.count()?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Check<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut seen = HashSet::new();
        while let Some(key) = map.next_key::<String>()? {
            self.count()?;
            if let Some(key) = seen.replace(key) {
                let key = shorten(&key, 60);
                return Err(A::Error::custom(format!("repeats the key {key:?}")));
            }
            map.next_value_seed(self)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }
}
