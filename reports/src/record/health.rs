//! What was read of a port's health.

use std::collections::BTreeMap;
use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::text::number;

/// One look at one port. A run looks before and after the cases of its card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PortHealth {
    pub port: String,
    pub at: DateTime<Utc>,
    pub readings: BTreeMap<Gauge, Reading>,
}

impl PortHealth {
    pub fn new(port: String, readings: BTreeMap<Gauge, Reading>) -> Self {
        let at = Utc::now();
        Self { port, at, readings }
    }
}

/// Something that tells of a port's health. The rig's limits use the names that these serialise to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Gauge {
    Link,
    SpeedMbps,
    Fec,
    RawBer,
    EffectiveBer,
    ModuleCelsius,
    RxPowerDbm,
    TxPowerDbm,
    PcieWidth,
    PcieGeneration,
    FirmwareState,
    /// The median of each cadence case, which records it as [`Measurement::READ_LATENCY`](super::Measurement::READ_LATENCY).
    ReadLatencyUs,
}

impl Gauge {
    /// All but the latency, which the cases measure.
    pub const OF_A_LOOK: [Self; 11] = [
        Self::Link,
        Self::SpeedMbps,
        Self::Fec,
        Self::RawBer,
        Self::EffectiveBer,
        Self::ModuleCelsius,
        Self::RxPowerDbm,
        Self::TxPowerDbm,
        Self::PcieWidth,
        Self::PcieGeneration,
        Self::FirmwareState,
    ];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::SpeedMbps => "speed",
            Self::Fec => "FEC",
            Self::RawBer => "raw bit error rate",
            Self::EffectiveBer => "effective bit error rate",
            Self::ModuleCelsius => "module temperature",
            Self::RxPowerDbm => "received optical power",
            Self::TxPowerDbm => "sent optical power",
            Self::PcieWidth => "PCIe width",
            Self::PcieGeneration => "PCIe generation",
            Self::FirmwareState => "firmware state",
            Self::ReadLatencyUs => "read latency",
        }
    }

    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Link | Self::Fec | Self::FirmwareState)
    }

    pub(crate) fn higher_is_worse(self) -> bool {
        matches!(
            self,
            Self::RawBer | Self::EffectiveBer | Self::ModuleCelsius | Self::ReadLatencyUs
        )
    }

    pub(crate) fn show(self, value: f64) -> String {
        let plain = number(value);
        match self {
            Self::RawBer | Self::EffectiveBer if value != 0.0 => format!("{value:.1e}"),
            Self::SpeedMbps => format!("{} Gb/s", number(value / 1000.0)),
            Self::ModuleCelsius => format!("{plain} °C"),
            Self::RxPowerDbm | Self::TxPowerDbm => format!("{plain} dBm"),
            Self::PcieWidth => format!("x{plain}"),
            Self::ReadLatencyUs => format!("{plain} µs"),
            _ => plain,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reading {
    /// One value, or one for each lane, and what the card or its module says that it should be.
    Numbers {
        values: Vec<f64>,
        rated: Limit,
    },
    Text(String),
    /// The port has nothing of the kind, as a copper cable has no light.
    Absent(String),
    /// Why it could not be read.
    Unread(String),
}

impl Reading {
    pub const UP: &str = "up";
    pub const DOWN: &str = "down";
    pub const HEALTHY: &str = "healthy";

    pub fn number(value: f64) -> Self {
        Self::rated(vec![value], None, None)
    }

    pub fn rated(values: Vec<f64>, at_least: Option<f64>, at_most: Option<f64>) -> Self {
        let numbers = values.iter().chain(&at_least).chain(&at_most);
        if values.is_empty() || numbers.into_iter().any(|it| !it.is_finite()) {
            return Self::Unread("the value is no number".into());
        }
        let rated = Limit {
            at_least,
            at_most,
            is: None,
        };
        Self::Numbers { values, rated }
    }

    /// From a port's entry in [`CardFacts::links`](super::CardFacts::links).
    pub fn of_link(fact: &str) -> Self {
        let is_up = fact.starts_with(Self::UP) || fact.contains("ACTIVE");
        Self::Text(if is_up { Self::UP } else { Self::DOWN }.into())
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Of the worst lane.
    pub(crate) fn worst(&self, gauge: Gauge) -> Option<f64> {
        let Self::Numbers { values, .. } = self else {
            return None;
        };
        let worse = match gauge.higher_is_worse() {
            true => f64::max,
            false => f64::min,
        };
        values.iter().copied().reduce(worse)
    }

    pub(crate) fn show(&self, gauge: Gauge) -> String {
        match self {
            Self::Numbers { .. } => gauge.show(self.worst(gauge).unwrap_or_default()),
            Self::Text(text) => text.clone(),
            Self::Absent(_) => "none".into(),
            Self::Unread(_) => "not read".into(),
        }
    }
}

/// Bounds on a number, or the one text that is right.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limit {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_least: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_most: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is: Option<String>,
}

impl Limit {
    pub fn admits(&self, value: f64) -> bool {
        self.at_least.is_none_or(|least| value >= least)
            && self.at_most.is_none_or(|most| value <= most)
    }

    /// What to write instead, unless this can bound a number.
    pub fn check_for_number(&self) -> Result<(), String> {
        let bounds = Vec::from_iter(self.at_least.into_iter().chain(self.at_most));
        if self.is.is_some() || bounds.is_empty() || bounds.iter().any(|it| !it.is_finite()) {
            return Err("this is a number; give it `at_least`, `at_most` or both".into());
        }
        match bounds.is_sorted() {
            true => Ok(()),
            false => Err("`at_least` is above `at_most`, so nothing fits; swap them".into()),
        }
    }

    /// The part of a reading that breaks this limit.
    pub(crate) fn broken_by(&self, gauge: Gauge, reading: &Reading) -> Option<String> {
        match reading {
            Reading::Numbers { values, .. } => {
                let outside = values.iter().find(|value| !self.admits(**value));
                outside.map(|value| gauge.show(*value))
            }
            Reading::Text(text) => {
                let differs = !self.is.as_ref()?.eq_ignore_ascii_case(text);
                differs.then(|| text.clone())
            }
            Reading::Absent(_) | Reading::Unread(_) => None,
        }
    }

    pub(crate) fn show(&self, show: impl Fn(f64) -> String) -> String {
        match (self.at_least.map(&show), self.at_most.map(&show)) {
            (Some(least), Some(most)) => format!("{least} to {most}"),
            (Some(least), None) => format!("at least {least}"),
            (None, Some(most)) => format!("at most {most}"),
            (None, None) => self.is.clone().unwrap_or_default(),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.show(number))
    }
}
