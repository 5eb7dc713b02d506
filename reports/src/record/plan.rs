//! What a run set out to do. Results are always checked against it.

use std::collections::BTreeMap;
use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Environment, Expectations, Standing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub format: u32,
    /// Unique to this run directory.
    pub run_id: String,
    pub started: DateTime<Utc>,
    pub simulated: bool,
    pub profile: Profile,
    pub filters: Vec<String>,
    pub strict: bool,
    pub seed: u64,
    /// The arguments that select this run's target and rig, for a command that reruns a case.
    pub target_args: Vec<String>,
    pub environment: Environment,
    pub expected: Expectations,
    /// Shards of one plan all list the whole of it.
    pub cases: Vec<PlannedCase>,
    pub untested: Vec<Untested>,
}

const OF_A_RACK: &str = "rack-";
const UNREACHED: &str = "rack-unreached-";

impl Plan {
    /// The id of a machine's run in a rack. Such a run is never taken for a shard of another machine's.
    pub fn rack_run_id(rack: &str, machine: &str) -> String {
        format!("{OF_A_RACK}{rack}-{machine}")
    }

    /// This plan's cases, on no port, for a machine of the rack that could make no plan of its own.
    pub fn for_unreached(&self, host: &str) -> Self {
        let ids = self.cases.iter().map(|case| (&case.key.id, &case.clause));
        let cases = BTreeMap::from_iter(ids)
            .into_iter()
            .map(|(id, clause)| PlannedCase {
                key: CaseKey {
                    id: id.clone(),
                    device: None,
                },
                clause: clause.clone(),
            });
        Self {
            run_id: format!("{UNREACHED}{host}"),
            target_args: Vec::new(),
            environment: Environment {
                host: host.into(),
                ..Environment::default()
            },
            expected: Expectations::default(),
            cases: cases.collect(),
            untested: Vec::new(),
            filters: self.filters.clone(),
            ..*self
        }
    }

    pub(crate) fn is_of_a_rack(&self) -> bool {
        self.run_id.starts_with(OF_A_RACK)
    }

    pub(crate) fn is_unreached(&self) -> bool {
        self.run_id.starts_with(UNREACHED)
    }
}

/// Each profile holds the cases of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    Smoke,
    #[default]
    Full,
    Qualification,
}

impl Profile {
    pub const ALL: [Self; 3] = [Self::Smoke, Self::Full, Self::Qualification];

    pub fn name(self) -> &'static str {
        match self {
            Self::Smoke => "smoke",
            Self::Full => "full",
            Self::Qualification => "qualification",
        }
    }
}

/// Displays as `ID@DEVICE`, the name under nextest and in JUnit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CaseKey {
    pub id: String,
    /// The port's PCI address.
    pub device: Option<String>,
}

impl CaseKey {
    /// Whether it is a rule that `doca-hil check` holds a user's program to.
    pub(crate) fn is_of_a_program(&self) -> bool {
        self.id.starts_with("app::")
    }
}

impl fmt::Display for CaseKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.device {
            Some(device) => write!(f, "{}@{device}", self.id),
            None => f.write_str(&self.id),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clause {
    pub id: String,
    pub statement: String,
    pub source: String,
    /// The standing on the release under test.
    pub standing: Standing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlannedCase {
    #[serde(flatten)]
    pub key: CaseKey,
    pub clause: Clause,
}

/// A case that was left out of the plan, or that found nothing to check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Untested {
    #[serde(flatten)]
    pub key: CaseKey,
    pub reason: String,
}
