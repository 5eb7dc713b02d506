//! What a run really ran on, and what its rig expected. `None` is "could not be read".

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Environment {
    pub host: String,
    pub side: Side,
    pub kernel: Option<String>,
    pub architecture: String,
    /// What the loaded library says of itself.
    pub doca_version: Option<String>,
    /// The simulator's description of its configuration.
    pub simulator: Option<String>,
    pub libraries: Vec<LoadedLibrary>,
    pub version_sources: BTreeMap<String, Option<String>>,
    pub cards: Vec<CardFacts>,
    pub harness_revision: String,
    pub rig_sha256: Option<String>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    #[default]
    Host,
    Arm,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Arm => "arm",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadedLibrary {
    pub path: String,
    pub sha256: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CardFacts {
    /// The PCI address without its function, as in `0000:03:00`.
    pub address: String,
    pub ports: Vec<String>,
    pub part: Option<String>,
    pub serial: Option<String>,
    pub mode: Option<String>,
    pub firmware: Option<String>,
    pub driver: Option<String>,
    /// By port.
    pub links: BTreeMap<String, Option<String>>,
}

/// What the rig says must be there for a release to be accepted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Expectations {
    /// A release (`3.6`, `3.6.0`) or a full version (`3.6.0071`).
    pub doca_release: Option<String>,
    pub sides: Vec<Side>,
    pub cards: Vec<ExpectedCard>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExpectedCard {
    pub address: String,
    pub serial: Option<String>,
    pub firmware: Option<String>,
    pub domains: Vec<String>,
}
