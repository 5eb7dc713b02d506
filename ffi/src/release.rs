//! DOCA's version strings and the releases that they name.

use std::fmt;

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
        let fields = version_fields(text)?;
        let [major, minor, third] = numbers(&fields)?;
        // The long form holds the update number in its thousands, and the build number below that.
        let is_long = fields.get(2).is_some_and(|field| field.len() >= 3);
        Some(Self::new(
            major,
            minor,
            if is_long { third / 1000 } else { third },
        ))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

/// The three numbers of the first version in `text`, build number included.
pub(crate) fn version_numbers(text: &str) -> Option<[u32; 3]> {
    numbers(&version_fields(text)?)
}

/// The first dotted triple in `text`, or else its first dotted pair.
fn version_fields(text: &str) -> Option<Vec<&str>> {
    let with_at_least = |count| {
        text.split(|c: char| !c.is_ascii_digit() && c != '.')
            .map(|run| run.trim_matches('.').split('.').collect::<Vec<_>>())
            .find(|fields| fields.len() >= count && fields.iter().all(|field| !field.is_empty()))
    };
    with_at_least(3).or_else(|| with_at_least(2))
}

fn numbers(fields: &[&str]) -> Option<[u32; 3]> {
    let number = |index: usize| {
        fields
            .get(index)
            .map_or(Some(0), |field| field.parse().ok())
    };
    Some([number(0)?, number(1)?, number(2)?])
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
