//! The DOCA functions that the harness can call.

use std::fmt;

use libc::FILE;
use serde::{Deserialize, Serialize};

use crate::sys::*;
use crate::trace::{Kind, Word};

/// The type of each function in our headers, under its own name.
#[expect(non_camel_case_types, reason = "the names are DOCA's")]
pub mod signatures {
    use super::*;
    include!(concat!(env!("OUT_DIR"), "/signatures.rs"));
}

/// Every function that the loader looks up.
pub static FUNCTIONS: &[Function] = include!(concat!(env!("OUT_DIR"), "/functions.rs"));

include!(concat!(env!("OUT_DIR"), "/telemetry.rs"));

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub library: Library,
    pub(crate) parameters: &'static [Parameter],
    /// The parameters.
    pub declared: &'static [Declared],
    /// Whether its result is a `doca_error_t`.
    pub gives_code: bool,
}

/// A parameter, as our headers declare it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Declared {
    pub name: &'static str,
    /// The type behind all pointers, as the bindings name it.
    pub base: &'static str,
    /// Of that type. It is 0 for a handle's.
    pub size: usize,
    pub pointers: usize,
    /// The outermost pointer is to something constant.
    pub is_const: bool,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: &'static str,
    /// For an output, the kind of what it points to.
    pub kind: Kind,
    pub is_output: bool,
}

pub(crate) fn index_of(function: &str) -> Option<usize> {
    FUNCTIONS.iter().position(|known| known.name == function)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Library {
    Common,
    /// The six reader domains.
    Telemetry,
    Exporter,
}

impl Library {
    /// In the order in which they are loaded.
    pub const ALL: [Self; 3] = [Self::Common, Self::Telemetry, Self::Exporter];

    /// The library of a function that we declare.
    pub fn of(function: &str) -> Option<Self> {
        index_of(function).map(|index| FUNCTIONS[index].library)
    }

    /// The file name without `.so` and the version.
    pub const fn stem(self) -> &'static str {
        match self {
            Self::Common => "libdoca_common",
            Self::Telemetry => "libdoca_telemetry",
            Self::Exporter => "libdoca_telemetry_exporter",
        }
    }

    pub const fn pkg_config_module(self) -> &'static str {
        match self {
            Self::Common => "doca-common",
            Self::Telemetry => "doca-telemetry",
            Self::Exporter => "doca-telemetry-exporter",
        }
    }
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.stem())
    }
}
