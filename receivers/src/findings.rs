use std::fmt;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::inbox::lock;

const MAX_FINDINGS: usize = 256;
const MAX_DETAIL_CHARS: usize = 400;

/// Input that a receiver could not take as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub detail: String,
    /// How often it was seen.
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FindingKind {
    /// It breaks its format.
    Malformed,
    /// It ends before its own lengths say.
    Truncated,
    /// It is past one of our limits, and may be legal.
    Oversized,
    /// We cannot decode it, and it may be legal.
    Unreadable,
}

impl FindingKind {
    /// Whether the sender broke a rule, rather than met a limit of ours.
    pub fn blames_sender(self) -> bool {
        matches!(self, Self::Malformed | Self::Truncated)
    }

    pub(crate) fn because(self, detail: impl fmt::Display) -> Finding {
        let detail = detail.to_string().chars().take(MAX_DETAIL_CHARS).collect();
        Finding {
            kind: self,
            detail,
            count: 1,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)?;
        if self.count > 1 {
            write!(f, " ({} times)", self.count)?;
        }
        Ok(())
    }
}

/// A bounded, shared list. Once it is full, a new finding is only counted, under its kind.
#[derive(Clone, Default)]
pub(crate) struct Findings(Arc<Mutex<Vec<Finding>>>);

impl Findings {
    pub(crate) fn add(&self, mut finding: Finding) {
        let mut all = lock(&self.0);
        let same = |a: &Finding, b: &Finding| a.kind == b.kind && a.detail == b.detail;
        if all.len() >= MAX_FINDINGS && !all.iter().any(|known| same(known, &finding)) {
            finding.detail = "further findings, not listed".into();
        }
        match all.iter_mut().find(|known| same(known, &finding)) {
            Some(known) => known.count += finding.count,
            None => all.push(finding),
        }
    }

    pub(crate) fn all(&self) -> Vec<Finding> {
        lock(&self.0).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_counted_and_hides_no_kind() {
        let findings = Findings::default();
        for n in 0..1000 {
            findings.add(FindingKind::Oversized.because(n));
        }
        findings.add(FindingKind::Malformed.because("late"));
        let all = findings.all();
        assert_eq!(all.len(), MAX_FINDINGS + 2);
        assert_eq!(all.iter().map(|finding| finding.count).sum::<u64>(), 1001);
        assert!(all.iter().any(|finding| finding.kind.blames_sender()));
    }
}
