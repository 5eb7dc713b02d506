//! Struct layouts, enums and prototypes of one DOCA release.
//!
//! Layouts change under unchanged function names, so wrappers read structs by field name, through the
//! [`Layouts`] that [`Layouts::choose`] puts together for the loaded library. A struct outside them is not decoded.

mod built_in;
mod capture;
mod choice;
mod compare;
pub(crate) mod dwarf;
mod error;
mod probe;
pub mod program;
mod record;
mod shape;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

pub use choice::Basis;
pub(crate) use compare::UNCONFIRMED;
pub use compare::{Difference, Subject};
pub use error::LayoutError;
pub use probe::c_compiler;
pub use record::{Record, RecordView};
use serde::{Deserialize, Serialize};
pub use shape::{Field, FieldKind, Place, RecordLayout};

use crate::release::version_numbers;

/// Our tags, and those that 3.1 and 3.2.0 have in their place.
const FORMER_TAGS: [(&str, &str); 2] = [
    (
        "doca_telemetry_phy_module_info",
        "doca_telemetry_phy_pddr_module_info",
    ),
    (
        "doca_telemetry_phy_operation_info",
        "doca_telemetry_phy_pddr_operation_info",
    ),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layouts {
    /// The version string of the headers that these came from.
    pub version: String,
    pub origin: Origin,
    records: BTreeMap<String, RecordLayout>,
    /// Typedef names, without `_t`, of the records whose tag is another.
    aliases: BTreeMap<String, String>,
    enums: BTreeMap<String, BTreeMap<String, i64>>,
    prototypes: BTreeMap<String, Prototype>,
    /// Whether the headers were the simulator's, which borrow layouts that no source gives.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) simulated: bool,
    /// The records and enums that `origin` lacked, and what was taken in their place.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    added: BTreeMap<String, Basis>,
    /// Why a struct is missing, if nothing at all describes this very release.
    #[serde(skip)]
    unknown_release: Option<LayoutError>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Headers(PathBuf),
    Capture(PathBuf),
    /// Taken from public sources, and never compared with that release's library.
    BuiltIn,
    /// Our own headers, which the simulator implements.
    Simulator,
}

/// A function's types as the ABI sees them: `void`, `int32`, `float64`, `function` or `struct NAME`, and their stars.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Prototype {
    result: String,
    parameters: Vec<String>,
    /// The enums among those integers.
    enums: BTreeSet<String>,
}

impl Layouts {
    fn none() -> Self {
        Self {
            version: String::new(),
            origin: Origin::BuiltIn,
            records: BTreeMap::new(),
            aliases: BTreeMap::new(),
            enums: BTreeMap::new(),
            prototypes: BTreeMap::new(),
            simulated: false,
            added: BTreeMap::new(),
            unknown_release: None,
        }
    }

    /// Whether these are of the same version, build number included.
    pub fn describes(&self, runtime_version: &str) -> bool {
        version_numbers(&self.version)
            .is_some_and(|own| Some(own) == version_numbers(runtime_version))
    }

    /// The layout of a struct or union, by its tag or its typedef name.
    pub fn layout(&self, name: &str) -> Result<&RecordLayout, LayoutError> {
        self.records
            .get(name)
            .or_else(|| {
                self.records
                    .get(self.tag_of(name.strip_suffix("_t").unwrap_or(name)))
            })
            .ok_or_else(|| {
                self.unknown_release
                    .clone()
                    .unwrap_or_else(|| LayoutError::NoRecord {
                        record: name.to_owned(),
                        origin: self.origin.clone(),
                    })
            })
    }

    /// A guarded buffer for one struct.
    pub fn record(&self, name: &str) -> Result<Record<'_>, LayoutError> {
        let layout = self.layout(name)?;
        Ok(Record::new(
            layout,
            self.basis(&layout.name) != Basis::Declared,
        ))
    }

    /// The value of an enumerator, by its full name.
    pub fn enum_value(&self, enumerator: &str) -> Result<i64, LayoutError> {
        let value = self
            .enums
            .values()
            .find_map(|values| values.get(enumerator).copied());
        value.ok_or_else(|| LayoutError::NoEnumerator {
            name: enumerator.to_owned(),
            origin: self.origin.clone(),
        })
    }

    pub fn has_enum(&self, enum_name: &str) -> bool {
        self.enums.contains_key(enum_name)
    }

    /// The full name that `enum_name` gives to `value`.
    pub fn enumerator(&self, enum_name: &str, value: i64) -> Option<&str> {
        let (name, _) = self
            .enums
            .get(enum_name)?
            .iter()
            .find(|(_, known)| **known == value)?;
        Some(name)
    }

    /// Whether the headers declare a function that we also declare.
    pub fn declares(&self, function: &str) -> bool {
        self.prototypes.contains_key(function)
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn all_records(&self) -> impl Iterator<Item = &RecordLayout> {
        self.records.values()
    }

    fn tag_of<'a>(&'a self, name: &'a str) -> &'a str {
        let former = FORMER_TAGS.iter().find(|(current, former)| {
            *current == name
                && !self.records.contains_key(name)
                && self.records.contains_key(*former)
        });
        let alias = self.aliases.get(name).map(String::as_str);
        alias.or(former.map(|(_, former)| *former)).unwrap_or(name)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Headers(folder) => write!(f, "the headers in {}", folder.display()),
            Self::Capture(file) => write!(f, "the capture {}", file.display()),
            Self::BuiltIn => f.write_str("the built-in layouts"),
            Self::Simulator => f.write_str("the simulator's headers"),
        }
    }
}
