//! Event types: as the caller builds them, and as a schema holds them.

use serde::{Deserialize, Serialize};

use super::faults::{file, lifecycle};
use super::settings::Text;
use super::{crash_before_3_6, known, valid};
use crate::abi::Answer;
use crate::settings::at_least;

pub struct Field {
    pub name: Text,
    pub description: Text,
    pub type_name: Text,
    pub array_len: u16,
}

impl Default for Field {
    fn default() -> Self {
        Self {
            name: Text::default(),
            description: Text::default(),
            type_name: Text::default(),
            array_len: 1,
        }
    }
}

/// A type that no schema has checked yet.
#[derive(Default)]
pub struct Draft {
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    Char,
    Signed,
    Unsigned,
    Float,
    /// A record of an earlier type.
    Nested,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub description: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub class: Class,
    pub offset: usize,
    pub size: usize,
    /// The size of one element.
    pub width: usize,
    pub elements: usize,
    pub is_index: bool,
}

impl Column {
    pub fn span(&self) -> std::ops::Range<usize> {
        self.offset..self.offset.saturating_add(self.size)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EventType {
    pub name: String,
    pub size: usize,
    pub fields: Vec<Column>,
}

impl EventType {
    /// Checks a draft against the types that are `registered` already, and packs its fields.
    pub fn new(name: &str, draft: &Draft, registered: &[Self]) -> Answer<Self> {
        let taken = registered.iter().any(|other| other.name == name);
        valid(
            !taken || lifecycle::DUPLICATE_TYPE_ACCEPTED.active(),
            "the type name is taken",
        )?;
        valid(
            !draft.fields.is_empty() || lifecycle::EMPTY_TYPE_ACCEPTED.active(),
            "the type has no fields",
        )
        .inspect_err(|_| crash_before_3_6())?;
        let mut packed = Self {
            name: name.to_owned(),
            size: 0,
            fields: Vec::new(),
        };
        for field in &draft.fields {
            let column = packed.next_column(field, registered)?;
            packed.size = column.span().end;
            packed.fields.push(column);
        }
        valid(
            u32::try_from(packed.size).is_ok(),
            "a record would exceed 4 GiB",
        )?;
        Ok(packed)
    }

    fn next_column(&self, field: &Field, registered: &[Self]) -> Answer<Column> {
        let (name, type_name) = (field.name.lossy(), field.type_name.lossy());
        valid(
            !name.is_empty() && field.array_len > 0,
            "a field has no name or no length",
        )?;
        let repeated = self.fields.iter().any(|other| other.name == name);
        valid(
            !repeated || !at_least(3, 6) || lifecycle::DUPLICATE_FIELD_ACCEPTED.active(),
            "a field name is repeated",
        )?;
        let nested = registered.iter().find(|other| other.name == type_name);
        let element = scalar(&type_name)
            .or(nested.map(|other| (Class::Nested, other.size)))
            .or(lifecycle::BAD_FIELD_TYPE_ACCEPTED
                .active()
                .then_some((Class::Unsigned, 1)));
        let (class, width) = known(element, "a field has an unknown type")?;
        let mut elements = usize::from(field.array_len);
        if file::ARRAY_LENGTH_WRAPS.active() {
            elements = (elements % 256).max(1);
        }
        let description = field.description.lossy();
        Ok(Column {
            name,
            description,
            type_name,
            class,
            offset: self.size,
            size: width.saturating_mul(elements),
            width,
            elements,
            is_index: false,
        })
    }

    /// Does to a stored record what the active faults do.
    pub fn damage(&self, record: &mut [u8]) {
        if let Some(last) = record.last_mut().filter(|_| file::FLIPS_RARE_BIT.rarely()) {
            *last ^= 0x10;
        }
        if !file::DOUBLE_LOSES_PRECISION.active() && !file::TEXT_ENDS_AT_NUL.active() {
            return;
        }
        for column in &self.fields {
            let Some(bytes) = record.get_mut(column.span()) else {
                continue;
            };
            if column.type_name == "double" && file::DOUBLE_LOSES_PRECISION.active() {
                for element in bytes.as_chunks_mut().0 {
                    *element = f64::from(f64::from_ne_bytes(*element) as f32).to_ne_bytes();
                }
            } else if column.class == Class::Char && file::TEXT_ENDS_AT_NUL.active() {
                bytes
                    .iter_mut()
                    .skip_while(|byte| **byte != 0)
                    .for_each(|byte| *byte = 0);
            }
        }
    }
}

fn scalar(type_name: &str) -> Option<(Class, usize)> {
    Some(match type_name {
        "long" if file::LONG_IS_FOUR_BYTES.active() => (Class::Signed, 4),
        "char" => (Class::Char, 1),
        "int8_t" => (Class::Signed, 1),
        "short" | "int16_t" => (Class::Signed, 2),
        "int" | "int32_t" => (Class::Signed, 4),
        "long" | "long long" | "int64_t" => (Class::Signed, 8),
        "bool" | "unsigned char" | "uint8_t" => (Class::Unsigned, 1),
        "unsigned short" | "uint16_t" => (Class::Unsigned, 2),
        "unsigned int" | "uint32_t" => (Class::Unsigned, 4),
        "unsigned long" | "unsigned long long" | "uint64_t" | "timestamp" => (Class::Unsigned, 8),
        "float" => (Class::Float, 4),
        "double" => (Class::Float, 8),
        _ => return None,
    })
}

#[cfg(test)]
pub mod tests {
    use doca_hil_ffi::sys;
    use rstest::rstest;

    use super::*;

    pub fn draft(fields: &[(&str, &str, u16)]) -> Draft {
        let field = |&(name, type_name, array_len): &(&str, &str, u16)| Field {
            name: name.into(),
            type_name: type_name.into(),
            array_len,
            ..Field::default()
        };
        Draft {
            fields: fields.iter().map(field).collect(),
        }
    }

    #[test]
    fn fields_are_packed_and_types_nest() {
        let inner = EventType::new(
            "inner",
            &draft(&[("a", "bool", 1), ("b", "double", 2)]),
            &[],
        )
        .unwrap();
        let outer = EventType::new(
            "outer",
            &draft(&[("c", "char", 3), ("d", "inner", 2)]),
            &[inner],
        )
        .unwrap();
        assert_eq!((outer.size, outer.fields[1].span()), (37, 3..37));
    }

    #[rstest]
    #[case::no_fields("new", &[])]
    #[case::taken("old", &[("a", "int", 1)])]
    #[case::repeated("new", &[("a", "int", 1), ("a", "int", 1)])]
    #[case::unknown("new", &[("a", "int128_t", 1)])]
    #[case::no_elements("new", &[("a", "int", 0)])]
    fn a_bad_type_is_refused(#[case] name: &str, #[case] fields: &[(&str, &str, u16)]) {
        let old = EventType::new("old", &draft(&[("a", "int", 1)]), &[]).unwrap();
        let refusal = EventType::new(name, &draft(fields), &[old]).unwrap_err();
        assert_eq!(refusal.code, sys::DOCA_ERROR_INVALID_VALUE);
    }
}
