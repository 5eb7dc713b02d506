//! What went wrong, as a person would say it.
//!
//! A finding's wording is signed by waivers, so it cannot change. The symptom stands beside it,
//! in a note, and is what the reports show and what failures are grouped by.

use serde::{Deserialize, Serialize};

use super::{Attempt, Evidence, Verdict};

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
    /// The smoke that had failed twice, so that this case did not wait its whole deadline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rests_on: Option<String>,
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

    /// Says that a wait was cut short since `smoke` had failed twice. Such an attempt is no pass.
    pub fn rest_on(&mut self, smoke: &str) {
        if self.verdict == Verdict::Pass {
            self.verdict = Verdict::Inconclusive;
        }
        let words = format!(
            "it rests on {smoke}, which failed twice, and so did not wait its whole deadline"
        );
        let message = match self.message() {
            Some(own) => format!("{own}; {words}"),
            None => words,
        };
        match self.symptom() {
            Some(mut symptom) => {
                (symptom.message, symptom.rests_on) = (Some(message), Some(smoke.into()));
                self.evidence.notes.pop();
                self.evidence.notes.push(symptom.note());
            }
            None => self.finding.get_or_insert_default().message = message,
        }
    }

    /// The reason for the verdict, in the words that the reports use.
    pub fn message(&self) -> Option<String> {
        let signed = || Some(self.finding.as_ref()?.message.clone());
        self.symptom().and_then(|it| it.message).or_else(signed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CaseKey;

    #[test]
    fn an_attempt_that_rests_on_a_smoke_is_no_pass() {
        let mut attempt = Attempt {
            key: CaseKey {
                id: "exporter::otlp::many".into(),
                device: None,
            },
            started: Default::default(),
            duration_ms: 0,
            verdict: Verdict::Pass,
            finding: None,
            evidence: Evidence::default(),
        };
        attempt.rest_on("exporter::otlp::one");
        assert_eq!(attempt.verdict, Verdict::Inconclusive);
        assert!(
            attempt
                .message()
                .unwrap()
                .starts_with("it rests on exporter::otlp::one,")
        );
    }
}
