//! Which way an observation is worse. Only its case knows, and says so in a note.

use serde::{Deserialize, Serialize};

use super::Evidence;

const PREFIX: &str = "better than what was seen: ";

/// What would have been better than the value that a case recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Better {
    OneOf(Vec<String>),
    AHigherNumber,
    AnythingElse,
    /// The value is a constant, so a baseline that has one had the right one.
    AnyOtherValue,
}

impl Better {
    /// The note that says so of the observation or capability `name`.
    pub fn note(&self, name: &str) -> String {
        format!("{PREFIX}{}", serde_json::json!([name, self]))
    }

    /// Whether `before` is better than `after`, the value that this was said of.
    pub(crate) fn prefers(&self, before: Option<&str>, after: &str) -> bool {
        let Some(before) = before else {
            return *self == Self::AnythingElse;
        };
        match self {
            Self::OneOf(values) => values.iter().any(|value| value == before),
            Self::AnythingElse | Self::AnyOtherValue => true,
            Self::AHigherNumber => matches!(
                (before.parse::<f64>(), after.parse::<f64>()),
                (Ok(before), Ok(after)) if before > after
            ),
        }
    }
}

impl Evidence {
    pub(crate) fn better(&self, name: &str) -> Option<Better> {
        let notes = self.notes.iter().rev();
        notes
            .filter_map(|note| serde_json::from_str(note.strip_prefix(PREFIX)?).ok())
            .find_map(|(subject, better): (String, Better)| (subject == name).then_some(better))
    }
}
