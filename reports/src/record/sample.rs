//! A sample of the vendor's that passed `doca-hil check`. It is stored in a note of its case.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{CaseKey, Evidence, Finding};

pub(super) const PREFIX: &str = "passing sample: ";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PassingSample {
    pub name: String,
    /// The exporter's suites at whose destinations all its records arrived.
    pub suites: BTreeSet<String>,
    /// The functions that succeeded for it.
    pub functions: BTreeSet<String>,
}

impl PassingSample {
    /// The note that stores it.
    pub fn note(&self) -> String {
        format!("{PREFIX}{}", serde_json::json!(self))
    }

    /// What the sample managed and this case did not. A sample judges no value that a card gives.
    pub(crate) fn contradicts(&self, key: &CaseKey, finding: &Finding) -> Option<String> {
        match (&finding.call, finding.expected.as_deref()) {
            (Some(call), Some("DOCA_SUCCESS" | "a return")) => self
                .functions
                .contains(call)
                .then(|| format!("{call} succeeds for it")),
            (Some(_), _) => None,
            (None, _) => {
                let (suite, _) = key.id.strip_prefix("exporter::")?.split_once("::")?;
                self.suites
                    .contains(suite)
                    .then(|| "all its records arrive at this kind of destination".into())
            }
        }
    }
}

impl Evidence {
    pub(crate) fn passing_samples(&self) -> impl Iterator<Item = PassingSample> {
        let stored = self
            .notes
            .iter()
            .filter_map(|note| note.strip_prefix(PREFIX));
        stored.filter_map(|json| serde_json::from_str(json).ok())
    }
}
