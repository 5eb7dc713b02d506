//! What a run really ran on, and what its rig expected. `None` is "could not be read".

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::text::or_unknown;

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

impl Environment {
    /// Named facts that can be compared with another run's. They name no host or card.
    pub(crate) fn facts(
        &self,
        receivers: &BTreeMap<String, BTreeSet<String>>,
        card: Option<&CardFacts>,
    ) -> BTreeMap<String, String> {
        let mut facts = BTreeMap::new();
        let mut add = |name: &str, value: &str| facts.insert(name.to_owned(), value.to_owned());
        add("kernel", or_unknown(&self.kernel));
        add("architecture", &self.architecture);
        add("harness revision", &self.harness_revision);
        add(
            "rig SHA-256",
            self.rig_sha256.as_deref().unwrap_or("no rig"),
        );
        if let Some(simulator) = &self.simulator {
            add("simulator", simulator);
        }
        for (source, version) in &self.version_sources {
            add(&format!("version by {source}"), or_unknown(version));
        }
        for library in &self.libraries {
            let file = library.path.rsplit('/').next().unwrap_or_default();
            let name = file.split(".so").next().unwrap_or(file);
            add(&format!("{name} SHA-256"), or_unknown(&library.sha256));
        }
        for (name, versions) in receivers {
            add(
                &format!("receiver {name}"),
                &Vec::from_iter(versions.iter().cloned()).join(", "),
            );
        }
        if let Some(card) = card {
            add("mode", or_unknown(&card.mode));
            add("driver", or_unknown(&card.driver));
            for (number, port) in card.ports.iter().enumerate() {
                add(
                    &format!("link of port {number}"),
                    card.links.get(port).map_or("unknown", or_unknown),
                );
            }
        }
        facts
    }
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

impl CardFacts {
    /// The serial in the form by which a card is known on both its sides. A blank one tells nothing.
    pub fn identity(&self) -> Option<String> {
        let serial = self.serial.as_ref()?.trim().to_ascii_uppercase();
        let is_blank = serial == "N/A" || serial.bytes().all(|it| it == b'0');
        (!is_blank).then_some(serial)
    }

    /// A socket-direct card has several.
    pub(crate) fn has_address(&self, address: &str) -> bool {
        let of_ports = self
            .ports
            .iter()
            .filter_map(|port| Some(port.rsplit_once('.')?.0));
        of_ports
            .chain([self.address.as_str()])
            .any(|it| it.eq_ignore_ascii_case(address))
    }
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
