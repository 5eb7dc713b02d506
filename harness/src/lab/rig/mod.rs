//! The rig file: what a lab has, what it expects, and what a run may touch.

pub(crate) mod check;
pub(crate) mod file;
mod load;
mod pci;
mod rules;
pub(crate) mod stimulus;
mod template;

use std::fmt;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::time::Duration;

use doca_hil_reports::{Expectations, ExpectedCard, Side};
use serde::{Deserialize, Serialize};

pub use file::{RigError, RigFile, nearest};
pub use load::*;
pub use pci::{BadAddress, CardAddress, PciAddress};
pub use stimulus::Stimulus;
pub use template::template;
pub(crate) use template::template_with;

/// The version of the rig file that this build writes.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rig {
    pub format: Option<u32>,
    /// Struct layouts captured on a machine that has headers and a compiler.
    pub layouts: Option<PathBuf>,
    /// How many records a multi-event smoke publishes.
    pub events: Option<NonZeroU16>,
    pub soak_seconds: Option<NonZeroU32>,
    pub expect: Expect,
    pub deadlines: Deadlines,
    pub receivers: doca_hil_receivers::Settings,
    #[serde(rename = "card")]
    pub cards: Vec<Card>,
    #[serde(rename = "exclude")]
    pub exclusions: Vec<Exclusion>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    pub doca_release: Option<String>,
    pub sides: Vec<Side>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Deadlines {
    pub case_seconds: Option<NonZeroU32>,
    pub delivery_seconds: Option<NonZeroU32>,
    pub lease_seconds: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Card {
    pub pci: CardAddress,
    pub serial: Option<String>,
    pub firmware: Option<String>,
    /// Nobody else uses it, so a run with `--allow-destructive` may change its state.
    pub reserved: Option<bool>,
    /// What it must support, so that a lost capability fails.
    #[serde(default)]
    pub domains: Vec<Domain>,
    #[serde(default, rename = "pcie_link")]
    pub pcie_links: Vec<PcieLink>,
    /// With none, every port that DOCA lists.
    #[serde(default, rename = "port")]
    pub ports: Vec<Port>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Domain {
    Pcc,
    Dpa,
    Diag,
    AdpRetx,
    Phy,
    Pci,
}

/// One row of `mlxlink --port_type PCIE --show_links`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PcieLink {
    pub depth: u8,
    pub index: u8,
    pub node: u8,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exclusion {
    /// A part of a case id.
    pub case: String,
    /// With none, on every port.
    pub device: Option<PciAddress>,
    pub reason: String,
}

impl Rig {
    pub fn card(&self, address: CardAddress) -> Option<&Card> {
        self.cards.iter().find(|card| card.pci == address)
    }

    /// A rig that names no card lets a run use them all.
    pub fn includes(&self, port: PciAddress) -> bool {
        let names = |card: &Card| card.ports.iter().any(|named| named.pci == port);
        let card = self.card(port.card());
        self.cards.is_empty() || card.is_some_and(|card| card.ports.is_empty() || names(card))
    }

    pub fn exclusion(&self, id: &str, port: Option<PciAddress>) -> Option<&Exclusion> {
        self.exclusions.iter().find(|exclusion| {
            id.contains(&exclusion.case) && (exclusion.device.is_none() || exclusion.device == port)
        })
    }

    pub fn expectations(&self) -> Expectations {
        let expected = |card: &Card| ExpectedCard {
            address: card.pci.to_string(),
            serial: card.serial.clone(),
            firmware: card.firmware.clone(),
            domains: card.domains.iter().map(ToString::to_string).collect(),
        };
        Expectations {
            doca_release: self.expect.doca_release.clone(),
            sides: self.expect.sides.clone(),
            cards: self.cards.iter().map(expected).collect(),
        }
    }
}

impl Deadlines {
    pub fn case(&self) -> Duration {
        Duration::from_secs(self.case_seconds.map_or(60, NonZeroU32::get).into())
    }

    /// NVIDIA's own tests of the exporter wait up to 15 seconds.
    pub fn delivery(&self) -> Duration {
        Duration::from_secs(self.delivery_seconds.map_or(15, NonZeroU32::get).into())
    }

    pub fn lease(&self) -> Duration {
        Duration::from_secs(self.lease_seconds.unwrap_or(600).into())
    }
}

impl Domain {
    pub const ALL: [Self; 6] = [
        Self::Pcc,
        Self::Dpa,
        Self::Diag,
        Self::AdpRetx,
        Self::Phy,
        Self::Pci,
    ];
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pcc => "pcc",
            Self::Dpa => "dpa",
            Self::Diag => "diag",
            Self::AdpRetx => "adp_retx",
            Self::Phy => "phy",
            Self::Pci => "pci",
        })
    }
}
