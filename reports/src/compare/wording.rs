//! A change in words.

use std::collections::HashSet;

use super::Change;
use crate::text::some_of;

const LONG_VALUE: usize = 120;
const MAX_WORDS: usize = 12;

/// As in `max samples: 8 → 4`.
pub fn what(change: &Change) -> String {
    let Change {
        subject,
        before,
        after,
        ..
    } = change;
    let colon = if subject.is_empty() { "" } else { ": " };
    format!("{subject}{colon}{}", step(before, after))
}

/// Of a long value, such as a list of symbols, only the words that came and went are shown.
fn step(before: &str, after: &str) -> String {
    let only_in = |text: &str, other: &str, verb: &str| {
        let other: HashSet<_> = other.split_whitespace().collect();
        let words = text.split_whitespace().filter(|word| !other.contains(word));
        Some(some_of(words.map(String::from), MAX_WORDS))
            .filter(|words| !words.is_empty())
            .map(|words| format!("{verb} {words}"))
    };
    let parts = Vec::from_iter(
        only_in(before, after, "lost")
            .into_iter()
            .chain(only_in(after, before, "gained")),
    );
    if before.len().min(after.len()) < LONG_VALUE || parts.is_empty() {
        format!("{before} → {after}")
    } else {
        parts.join("; ")
    }
}
