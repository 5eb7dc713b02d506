//! Released names that the simulator has outgrown.

use crate::release::{self, SimulatedRelease};

/// The log that the simulated libraries write to, and the functions that set it up.
pub mod log {
    pub use crate::common::log::EXPORTS;
    pub use crate::logger::{debug, error, refusal, warning};
}

/// Three of the simulated releases, oldest first. [`releases`](crate::releases) gives them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Release {
    V3_0,
    V3_4,
    V3_6,
}

/// The latest [`Release`] that is not after the simulated one, and `V3_0` for 2.9.
pub fn release() -> Release {
    let simulated = crate::settings::simulated_release().number;
    let mut earlier = Release::ALL.into_iter();
    earlier
        .rfind(|release| release.successor().number <= simulated)
        .unwrap_or(Release::V3_0)
}

impl Release {
    pub const ALL: [Self; 3] = [Self::V3_0, Self::V3_4, Self::V3_6];
    pub const NEWEST: Self = Self::V3_6;

    /// The name that a configuration uses.
    pub fn name(self) -> &'static str {
        self.successor().name
    }

    /// What `doca_version_runtime` says.
    pub fn version(self) -> &'static str {
        self.successor().version
    }

    pub fn description(self) -> &'static str {
        self.successor().description
    }

    /// Whether this release is without a function that a later one has.
    pub fn lacks(self, symbol: &str) -> bool {
        self.successor().lacks(symbol)
    }

    fn successor(self) -> &'static SimulatedRelease {
        match self {
            Self::V3_0 => &release::V3_0,
            Self::V3_4 => &release::V3_4,
            Self::V3_6 => &release::V3_6,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_releases_keep_their_names_and_symbols() {
        assert_eq!(Release::ALL.map(Release::name), ["3.0", "3.4", "3.6"]);
        let lacking = Release::ALL.map(|release| release.lacks("doca_telemetry_pci_create"));
        assert_eq!(lacking, [true, false, false]);
    }
}
