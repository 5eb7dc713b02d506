//! A name for the way in which a case failed, which stays the same from run to run.

use sha2::{Digest, Sha256};

use crate::{Attempt, Finding};

const UNITS: [&str; 15] = [
    "ns", "us", "µs", "ms", "s", "b", "kb", "mb", "gb", "kib", "mib", "gib", "hz", "khz", "mhz",
];

impl Finding {
    /// Covers the layer, the call and the wording, but no number, address or path.
    pub fn signature(&self) -> String {
        let wording = [
            Some(&self.message),
            self.expected.as_ref(),
            self.observed.as_ref(),
        ]
        .map(|text| stable_words(text.map_or("", String::as_str)));
        let call = self.call.as_deref().unwrap_or_default();
        sign(
            self.layer.map_or("case", |layer| layer.name()),
            &format!("{call}\n{}", wording.join("\n")),
        )
    }
}

impl Attempt {
    /// Covers the layer, the call, the code and the symptom's title, and so not which records or steps it hit.
    pub(crate) fn symptom_signature(&self) -> Option<String> {
        let (finding, symptom) = (self.finding.as_ref()?, self.symptom()?);
        let code = finding
            .observed
            .as_deref()
            .filter(|it| it.starts_with("DOCA_"));
        let parts = [
            finding.layer.map(|it| it.name()),
            finding.call.as_deref(),
            code,
        ];
        let text = parts.map(Option::unwrap_or_default).join("\n");
        Some(sign(
            "symptom",
            &format!("{text}\n{}", stable_words(&symptom.title)),
        ))
    }
}

pub fn sign(kind: &str, text: &str) -> String {
    format!("{kind}-{}", hex::encode(&Sha256::digest(text)[..6]))
}

/// A failure that is now put down to the card was once the library's or the driver's, and its waivers hold.
pub fn matches(written: &str, signature: &str) -> bool {
    let was_of = |layer| written.strip_prefix(layer) == signature.strip_prefix("device");
    written == signature
        || (signature.starts_with("device-") && (was_of("library") || was_of("driver")))
}

pub fn stable_words(text: &str) -> String {
    let words = text
        .split_whitespace()
        .filter(|chunk| !is_path(chunk))
        .flat_map(|chunk| chunk.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty() && !is_measured(word))
        // One record, two records.
        .map(|word| word.strip_suffix('s').unwrap_or(word));
    words.collect::<Vec<_>>().join(" ")
}

fn is_path(chunk: &str) -> bool {
    let chunk = chunk.trim_start_matches(['(', '"', '\'', '`']);
    chunk.starts_with('/') || chunk.matches('/').count() > 1
}

/// Numbers, their units, and bytes or markers in hex. A name such as `fec_bin_3` is none of these.
fn is_measured(word: &str) -> bool {
    let is_hex = |part: &str| part.chars().all(|c| c.is_ascii_hexdigit());
    let longest_hex = word
        .split(|c: char| !c.is_ascii_hexdigit())
        .map(str::len)
        .max()
        .unwrap_or(0);
    word.starts_with(|c: char| c.is_ascii_digit())
        || longest_hex >= 8
        || (is_hex(word) && (word.len() == 2 || word.contains(|c: char| c.is_ascii_digit())))
        || UNITS.contains(&word.to_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn of(message: &str) -> String {
        Finding {
            message: message.into(),
            ..Finding::default()
        }
        .signature()
    }

    #[rstest]
    #[case("1 record missing: 7", "3 records missing: 5, 9..10")]
    #[case("late by 950 µs on 0000:03:00.0", "late by 1.25ms on 0000:af:00.1")]
    #[case("nothing in /tmp/.tmpXk/data", "nothing in /tmp/.tmpqZ/data")]
    #[case(
        "marker run_9f3ab2c4d1 altered: [0a, ff]",
        "marker run_abcdefabcd altered: [c3]"
    )]
    fn measured_values_do_not_count(#[case] one: &str, #[case] other: &str) {
        assert_eq!(of(one), of(other));
    }

    #[rstest]
    #[case("3 records missing", "3 records repeated")]
    #[case("got DOCA_ERROR_BAD_STATE", "got DOCA_ERROR_DRIVER")]
    #[case("fec_bin_3 fell", "fec_bin_4 fell")]
    fn another_failure_has_another_signature(#[case] one: &str, #[case] other: &str) {
        assert_ne!(of(one), of(other));
    }
}
