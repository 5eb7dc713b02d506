//! What to simulate, and how that reaches a process through its environment.

mod address;
mod cards;
mod identity;
mod model;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use address::Address;
pub use cards::{BUSES, ChosenCard};
pub(crate) use identity::Firmware;
pub use identity::{Identity, IdentityError};
pub use model::{Feature, MODELS, Model};

use crate::release::{self, SimulatedRelease};

const RELEASE: &str = "DOCA_SIM_RELEASE";
const CARDS: &str = "DOCA_SIM_CARDS";
const FAULTS: &str = "DOCA_SIM_FAULTS";
const QUIRKS: &str = "DOCA_SIM_QUIRKS";
const CONDITIONS: &str = "DOCA_SIM_CONDITIONS";
const INTERFACES: &str = "DOCA_SIM_INTERFACES";
const STATE: &str = "DOCA_SIM_STATE";

/// The default is the newest release on a healthy two-port BlueField-3.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub release: Option<String>,
    pub cards: Vec<String>,
    pub faults: Vec<String>,
    pub quirks: Vec<String>,
    pub conditions: Vec<String>,
    /// `PCI=IFACE`: the port at that address counts the traffic of that Linux interface.
    pub interfaces: Vec<String>,
    /// Where processes share card state. Without it, each process has cards of its own.
    pub state_dir: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum ConfigError {
    #[error(
        "the simulator has no {kind} `{name}`; the nearest is `{nearest}`, and `doca-hil sim list` shows all"
    )]
    Unknown {
        kind: &'static str,
        name: String,
        nearest: String,
    },
    #[error("the simulator has room for {most} cards, not {0}", most = BUSES.len())]
    TooManyCards(usize),
    #[error("`{0}` does not bind a port to an interface; write it like `03:00.0=veth0`")]
    BadInterface(String),
    #[error("port {0} is bound to two interfaces; keep one")]
    PortBoundTwice(String),
}

impl Config {
    /// Every variable that the simulator reads.
    pub const VARIABLES: [&str; 7] = [
        RELEASE, CARDS, FAULTS, QUIRKS, CONDITIONS, INTERFACES, STATE,
    ];

    /// Reads the `DOCA_SIM_*` variables. Lists are separated by commas; empty means unset.
    pub fn from_env() -> Self {
        let text = |name| {
            std::env::var_os(name)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        Self {
            release: Some(text(RELEASE).trim().to_owned()).filter(|name| !name.is_empty()),
            cards: split(&text(CARDS)),
            faults: split(&text(FAULTS)),
            quirks: split(&text(QUIRKS)),
            conditions: split(&text(CONDITIONS)),
            interfaces: split(&text(INTERFACES)),
            state_dir: std::env::var_os(STATE)
                .filter(|dir| !dir.is_empty())
                .map(PathBuf::from),
        }
    }

    /// The variables that give another process this configuration; only those that are set.
    pub fn to_env(&self) -> Vec<(&'static str, String)> {
        let state_dir = self
            .state_dir
            .as_ref()
            .map(|dir| dir.to_string_lossy().into_owned());
        [
            (RELEASE, self.release.clone().unwrap_or_default()),
            (CARDS, self.cards.join(",")),
            (FAULTS, self.faults.join(",")),
            (QUIRKS, self.quirks.join(",")),
            (CONDITIONS, self.conditions.join(",")),
            (INTERFACES, self.interfaces.join(",")),
            (STATE, state_dir.unwrap_or_default()),
        ]
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .collect()
    }

    pub(crate) fn chosen_release(&self) -> Result<&'static SimulatedRelease, ConfigError> {
        let Some(name) = &self.release else {
            return Ok(release::NEWEST);
        };
        let names = release::RELEASES.iter().map(|release| release.name);
        SimulatedRelease::named(name).ok_or_else(|| unknown("release", name, names))
    }
}

fn split(list: &str) -> Vec<String> {
    list.split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

pub(crate) fn unknown<'a>(
    kind: &'static str,
    name: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> ConfigError {
    let lower = name.to_lowercase();
    let nearest = valid.into_iter().min_by_key(|choice| {
        (
            !choice.contains(&lower),
            !lower.starts_with(choice),
            strsim::damerau_levenshtein(&lower, choice),
        )
    });
    ConfigError::Unknown {
        kind,
        name: name.to_owned(),
        nearest: nearest.unwrap_or_default().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(Config { release: Some("3.4.1".into()), ..Config::default() }, "nearest is `3.4`")]
    #[case(Config { release: Some("3.2".into()), ..Config::default() }, "nearest is `3.2.1`")]
    #[case(Config { cards: split("BlueField-3"), ..Config::default() }, "nearest is `bluefield3`")]
    #[case(Config { conditions: split("quiet"), ..Config::default() }, "nearest is `quiet-card`")]
    #[case(Config { faults: split("instal-runtime-older"), ..Config::default() }, "nearest is `install-runtime-older`")]
    #[case(Config { cards: vec!["partial".into(); 9], ..Config::default() }, "room for 8 cards")]
    #[case(Config { interfaces: split("veth0"), ..Config::default() }, "write it like")]
    #[case(Config { interfaces: split("03:00.0="), ..Config::default() }, "write it like")]
    #[case(Config { interfaces: split("04:00.1=a"), ..Config::default() }, "nearest is `0000:03:00.1`")]
    #[case(Config { interfaces: split("03:00.0=a,0000:03:00.0=b"), ..Config::default() }, "two interfaces")]
    fn a_bad_name_is_explained(#[case] config: Config, #[case] expected: &str) {
        let message = config.validate().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }

    #[test]
    fn only_what_is_set_becomes_a_variable() {
        let config = Config {
            cards: split(" partial, bluefield3,"),
            ..Config::default()
        };
        assert_eq!(config.validate(), Ok(()));
        assert_eq!(config.to_env(), [(CARDS, "partial,bluefield3".to_owned())]);
    }
}
