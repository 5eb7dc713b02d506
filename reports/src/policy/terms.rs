//! What an acceptance needs, and the gaps that a rig allows.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::VersionRange;
use super::field::{date, filled, some_date, some_filled};
use crate::{CaseKey, FORMAT, Gauge, Limit};

/// What a run is held to. It keeps these beside its plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Terms {
    format: u32,
    /// The rig file that the policy comes from.
    pub source: Option<String>,
    pub acceptance: Acceptance,
    pub exclusions: Vec<Exclusion>,
    /// Each case of a required clause that an unfiltered qualification would have, planned or not.
    pub required: Vec<CaseKey>,
    pub soak_seconds: u64,
}

impl Default for Terms {
    fn default() -> Self {
        Self {
            format: FORMAT,
            source: None,
            acceptance: Acceptance::default(),
            exclusions: Vec::new(),
            required: Vec::new(),
            soak_seconds: 0,
        }
    }
}

impl Terms {
    /// Takes the policy of `newer`. What the run left out stays left out, with the tickets that it has now.
    pub fn take_policy_of(&mut self, newer: &Self) {
        self.source.clone_from(&newer.source);
        self.acceptance.clone_from(&newer.acceptance);
        for old in &mut self.exclusions {
            let is_same = |new: &&Exclusion| (&new.case, &new.device) == (&old.case, &old.device);
            let new = newer.exclusions.iter().find(is_same);
            old.ticket = new.and_then(|new| new.ticket.clone());
            old.expires = new.and_then(|new| new.expires);
        }
    }
}

/// The `[acceptance]` table of a rig.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Acceptance {
    /// Of the required clauses of each suite, card and side, in percent.
    pub least_share: f64,
    pub least_soak_seconds: u32,
    /// The release that may be accepted with nothing to compare it with.
    pub first_baseline: Option<VersionRange>,
    pub allow: Vec<Allowance>,
    pub limits: Vec<Limits>,
}

impl Default for Acceptance {
    fn default() -> Self {
        Self {
            least_share: 100.0,
            least_soak_seconds: 600,
            first_baseline: None,
            allow: Vec::new(),
            limits: Vec::new(),
        }
    }
}

impl Acceptance {
    /// The dotted key at fault, and what to write there.
    pub fn check(&self) -> Result<(), (String, String)> {
        let refuse = |key: String, problem: &str| Err((key, problem.to_owned()));
        if !(1.0..=100.0).contains(&self.least_share) {
            let problem = "this is a percentage; write a number from 1 to 100";
            return refuse("least_share".into(), problem);
        }
        if self.least_soak_seconds == 0 {
            let problem = "write at least 1, or allow the gap \"soak\"";
            return refuse("least_soak_seconds".into(), problem);
        }
        if self
            .first_baseline
            .as_ref()
            .is_some_and(|it| !it.is_one_release())
        {
            let problem = "a range would excuse later releases too; name one, as in \"3.6\"";
            return refuse("first_baseline".into(), problem);
        }
        for (index, allowance) in self.allow.iter().enumerate() {
            if allowance.gap.is_some() == allowance.case.is_some() {
                let problem = "say what is allowed with either `gap` or `case`";
                return refuse(format!("allow.{index}"), problem);
            }
        }
        for (index, limits) in self.limits.iter().enumerate() {
            if self.limits[..index]
                .iter()
                .any(|it| it.model == limits.model)
            {
                let problem = "an earlier table is for the same cards; join the two";
                return refuse(format!("limits.{index}"), problem);
            }
            for (gauge, limit) in &limits.gauges {
                let key = || format!("limits.{index}.port.{}", key_of(*gauge));
                check_limit(*gauge, limit).map_err(|problem| (key(), problem))?;
            }
        }
        Ok(())
    }

    /// That of the card's own model, or else the one for every model.
    pub(crate) fn limit(&self, model: Option<&str>, gauge: Gauge) -> Option<&Limit> {
        let of = |model: Option<&str>| {
            let limits = self.limits.iter().find(|it| it.model.as_deref() == model)?;
            limits.gauges.get(&gauge)
        };
        of(model).or_else(|| of(None))
    }
}

fn check_limit(gauge: Gauge, limit: &Limit) -> Result<(), String> {
    let text = limit.is.as_deref();
    match (text, limit.at_least.or(limit.at_most)) {
        _ if !gauge.is_text() => limit.check_for_number(),
        (Some("up" | "down"), None) if gauge == Gauge::Link => Ok(()),
        _ if gauge == Gauge::Link => Err(r#"write { is = "up" }"#.into()),
        (Some(_), None) => Ok(()),
        _ => Err(r#"this is a text; write { is = "…" } as the report shows it"#.into()),
    }
}

/// How a rig spells a gauge or a gap.
pub(crate) fn key_of(word: impl Serialize) -> String {
    let key = serde_json::to_value(word).unwrap_or_default();
    key.as_str().unwrap_or_default().to_owned()
}

/// Limits on the health of each port of one card model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// The card's part, as the report shows it. With none, every model.
    #[serde(default, deserialize_with = "some_filled")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, rename = "port")]
    pub gauges: BTreeMap<Gauge, Limit>,
}

/// A way in which a run can fall short that a rig may allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GapName {
    Profile,
    Filter,
    Cards,
    Serial,
    Side,
    Traffic,
    Soak,
    Baseline,
    Health,
}

/// A gap that someone has agreed to live with, for a while.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Allowance {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap: Option<GapName>,
    /// A part of the ids of cases that may go unchecked.
    #[serde(default, deserialize_with = "some_filled")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// With none, on every port.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// Only where the report gives a cause with these words.
    #[serde(default, deserialize_with = "some_filled")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub because: Option<String>,
    #[serde(deserialize_with = "filled")]
    pub reason: String,
    #[serde(deserialize_with = "filled")]
    pub ticket: String,
    /// The last day, in UTC, on which it holds.
    #[serde(deserialize_with = "date")]
    pub expires: NaiveDate,
}

impl Allowance {
    pub(crate) fn fits(&self, device: Option<&str>, cause: &str) -> bool {
        let is_named = |words: &String| cause.to_lowercase().contains(&words.to_lowercase());
        (self.device.is_none() || self.device.as_deref() == device)
            && self.because.as_ref().is_none_or(is_named)
    }

    pub(crate) fn fits_case(&self, key: &CaseKey, cause: &str) -> bool {
        self.case.as_ref().is_some_and(|part| key.id.contains(part))
            && self.fits(key.device.as_deref(), cause)
    }
}

/// An `[[exclude]]` table of a rig. With a ticket and an end date, it allows the gap that it makes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Exclusion {
    pub case: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    pub reason: String,
    #[serde(default, deserialize_with = "some_filled")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    #[serde(default, deserialize_with = "some_date")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<NaiveDate>,
}

impl Exclusion {
    pub(crate) fn allowance(&self) -> Option<Allowance> {
        Some(Allowance {
            gap: None,
            case: Some(self.case.clone()),
            device: self.device.clone(),
            because: None,
            reason: self.reason.clone(),
            ticket: self.ticket.clone()?,
            expires: self.expires?,
        })
    }
}
