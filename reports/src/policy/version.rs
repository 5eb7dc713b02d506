//! DOCA versions, which are not semver: `3.6.0071` is release 3.6, update 0, build 071.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

fn parts(version: &str) -> Option<Vec<u32>> {
    doca_hil_base::version::release_and_build(version.trim())
}

/// Compares only as many numbers as the bound gives, so that 3.6.0071 equals 3.6.
fn compare(version: &[u32], bound: &[u32]) -> Ordering {
    version
        .iter()
        .chain(std::iter::repeat(&0))
        .take(bound.len())
        .cmp(bound)
}

/// Whether `version` is `release`, or a build of it.
pub fn is_release(version: &str, release: &str) -> bool {
    version == release
        || parts(version)
            .zip(parts(release))
            .is_some_and(|(v, r)| compare(&v, &r).is_eq())
}

/// Bounds that must all hold, as in `>=3.4, <3.7`. A bare version means that release.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct VersionRange {
    text: String,
    bounds: Vec<(&'static [Ordering], Vec<u32>)>,
}

impl VersionRange {
    pub(crate) fn is_one_release(&self) -> bool {
        matches!(&self.bounds[..], [([Ordering::Equal], numbers)] if numbers.len() > 1)
    }

    pub fn contains(&self, version: &str) -> bool {
        parts(version).is_some_and(|version| {
            self.bounds
                .iter()
                .all(|(allowed, bound)| allowed.contains(&compare(&version, bound)))
        })
    }
}

impl TryFrom<String> for VersionRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        use Ordering::{Equal, Greater, Less};
        const OPERATORS: [(&str, &[Ordering]); 6] = [
            (">=", &[Greater, Equal]),
            ("<=", &[Less, Equal]),
            (">", &[Greater]),
            ("<", &[Less]),
            ("=", &[Equal]),
            ("", &[Equal]),
        ];
        let bound = |bound: &str| {
            OPERATORS.iter().find_map(|(sign, allowed)| {
                Some((*allowed, parts(bound.trim().strip_prefix(sign)?)?))
            })
        };
        let bounds: Option<Vec<_>> = text.split(',').map(bound).collect();
        match bounds {
            Some(bounds)
                if bounds.len() == 1 || bounds.iter().all(|(allowed, _)| *allowed != [Equal]) =>
            {
                Ok(Self { text, bounds })
            }
            _ => Err(format!(
                r#"{text:?} is not a version range; write one such as "3.6" or ">=3.4, <3.7""#
            )),
        }
    }
}

impl From<VersionRange> for String {
    fn from(range: VersionRange) -> Self {
        range.text
    }
}

impl fmt::Display for VersionRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("3.6", "3.6.0071", true)]
    #[case("3.6.0", "3.6.0071", true)]
    #[case("3.6.0", "3.6.1008", false)]
    #[case("3.6.0071", "3.6.0072", false)]
    #[case("3.1", "3.10.0001", false)]
    #[case(">=3.4, <3.7", "3.6.1008", true)]
    #[case(">=3.4, <3.6", "3.6.0071", false)]
    #[case("<=3.6", "3.6.1008", true)]
    #[case(">3.6", "3.6.1008", false)]
    #[case(">= 2.9", "2.10.0087", true)]
    #[case(">=2.9", "nightly", false)]
    fn ranges(#[case] range: &str, #[case] version: &str, #[case] inside: bool) {
        assert_eq!(
            VersionRange::try_from(range.to_owned())
                .unwrap()
                .contains(version),
            inside
        );
    }

    #[rstest]
    fn what_is_no_range_is_refused(
        #[values("", "*", "3.x", "~3.6", "3.4, 3.6", "3,6")] range: &str,
    ) {
        assert!(VersionRange::try_from(range.to_owned()).is_err());
    }
}
