//! What went wrong, as a person would say it.
//!
//! A finding's wording is signed by waivers, so it cannot change. The symptom stands beside it,
//! in a note, and is what the reports show and what failures are grouped by.

use serde::{Deserialize, Serialize};

use super::{Attempt, Evidence};

const PREFIX: &str = "symptom: ";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Symptom {
    /// As in "label values are swapped". It names no step of the case and no port.
    pub title: String,
    pub family: Option<Family>,
    /// What to show in place of the finding's message.
    pub message: Option<String>,
    /// Labelled examples, such as what was sent and what arrived.
    pub values: Vec<(String, String)>,
}

/// A kind of symptom that one bug shows in several ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Family {
    Loss,
    Repetition,
    Labels,
    Values,
    /// A loss would leave it so, and so would a change, as with a series that stays at an earlier value.
    LossOrChange,
    /// The bytes arrived, in a form that does not decode to what was sent.
    Format,
    Leak,
}

impl Symptom {
    pub fn titled(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }

    /// The note that stores it.
    pub fn note(&self) -> String {
        format!("{PREFIX}{}", serde_json::json!(self))
    }
}

impl Evidence {
    /// The notes that are meant for people.
    pub(crate) fn remarks(&self) -> impl Iterator<Item = &String> {
        let is_data =
            |note: &str| note.starts_with(PREFIX) || note.starts_with(super::sample::PREFIX);
        self.notes.iter().filter(move |note| !is_data(note))
    }
}

impl Attempt {
    /// A record of an earlier doca-hil has none.
    pub(crate) fn symptom(&self) -> Option<Symptom> {
        let note = self.evidence.notes.last()?.strip_prefix(PREFIX)?;
        serde_json::from_str(note).ok()
    }

    /// The reason for the verdict, in the words that the reports use.
    pub fn message(&self) -> Option<String> {
        let signed = || Some(self.finding.as_ref()?.message.clone());
        self.symptom().and_then(|it| it.message).or_else(signed)
    }
}
