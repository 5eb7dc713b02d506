//! DOCA's version strings and the releases that they name.

use std::fmt;

use doca_hil_base::version;
use serde::{Deserialize, Serialize};

/// A release such as 3.2.1, whatever its build number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Release {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl Release {
    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self {
            major,
            minor,
            patch,
        }
    }

    /// Reads the first version in `text`: `3.2.1025` and `3.2.1` both name 3.2.1, and `3.4` names 3.4.0.
    pub fn parse(text: &str) -> Option<Self> {
        let [major, minor, patch] = first_three(&version::release_and_build(first_version(text)?)?);
        Some(Self::new(major, minor, patch))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

/// The three numbers of the first version in `text`, build number included.
pub(crate) fn version_numbers(text: &str) -> Option<[u32; 3]> {
    Some(first_three(&version::numbers(first_version(text)?)?))
}

/// The first dotted triple in `text`, or else its first dotted pair.
fn first_version(text: &str) -> Option<&str> {
    let triple = version::all_in(text).find(|it| it.matches('.').count() >= 2);
    triple.or_else(|| version::all_in(text).next())
}

fn first_three(numbers: &[u32]) -> [u32; 3] {
    std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("3.2.1025", Some((3, 2, 1)))]
    #[case("3.0.0058\r\n", Some((3, 0, 0)))]
    #[case("2.10.0087-1", Some((2, 10, 0)))]
    #[case("3.2.2", Some((3, 2, 2)))]
    #[case("3.4", Some((3, 4, 0)))]
    #[case("DOCA Version: 3.3.0109.", Some((3, 3, 0)))]
    #[case("ubuntu-22.04 bf-bundle-2.9.1-40", Some((2, 9, 1)))]
    #[case("3", None)]
    #[case("3..1", None)]
    #[case("99999999999.1.0", None)]
    #[case("", None)]
    fn reads_a_release(#[case] text: &str, #[case] expected: Option<(u32, u32, u32)>) {
        assert_eq!(
            Release::parse(text),
            expected.map(|(a, b, c)| Release::new(a, b, c))
        );
    }
}
