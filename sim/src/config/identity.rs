//! Which machine the simulator plays, so that a rack and a firmware upgrade can be rehearsed.

use std::fmt;

use super::split;

const SIDE: &str = "DOCA_SIM_SIDE";
const FIRMWARE: &str = "DOCA_SIM_FIRMWARE";
const SERIALS: &str = "DOCA_SIM_SERIALS";
const LONGEST_SERIAL: usize = 24;

/// It changes what the cards say of themselves, and nothing of what they do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// `host` or `arm`.
    pub side: Option<String>,
    /// As in `32.47.1026`, for every card.
    pub firmware: Option<String>,
    /// In the order of the cards.
    pub serials: Vec<String>,
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("{wrong:?} is not {what}")]
pub struct IdentityError {
    wrong: String,
    what: &'static str,
}

impl Identity {
    pub const VARIABLES: &[&str] = &[SIDE, FIRMWARE, SERIALS];

    pub fn from_env() -> Self {
        let text = |name| std::env::var(name).ok().filter(|it| !it.is_empty());
        Self {
            side: text(SIDE),
            firmware: text(FIRMWARE),
            serials: split(&text(SERIALS).unwrap_or_default()),
        }
    }

    /// Only the variables that are set.
    pub fn to_env(&self) -> Vec<(&'static str, String)> {
        let serials = Some(self.serials.join(",")).filter(|it| !it.is_empty());
        let all = [
            (SIDE, self.side.clone()),
            (FIRMWARE, self.firmware.clone()),
            (SERIALS, serials),
        ];
        all.into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .collect()
    }

    pub fn validate(&self) -> Result<(), IdentityError> {
        let is_plain = |serial: &str| {
            (1..=LONGEST_SERIAL).contains(&serial.len())
                && serial
                    .bytes()
                    .all(|it| it.is_ascii_alphanumeric() || it == b'-')
        };
        let faults = [
            (
                self.side
                    .as_ref()
                    .filter(|it| *it != "host" && *it != "arm"),
                "a side; write host or arm",
            ),
            (
                self.firmware
                    .as_ref()
                    .filter(|_| self.firmware_numbers().is_none()),
                "a firmware version; write it like 32.47.1026",
            ),
            (
                self.serials.iter().find(|it| !is_plain(it)),
                "a serial; write up to 24 letters, digits and hyphens",
            ),
        ];
        let first = faults.into_iter().find_map(|(wrong, what)| {
            Some(IdentityError {
                wrong: wrong?.clone(),
                what,
            })
        });
        first.map_or(Ok(()), Err)
    }

    pub(crate) fn firmware_numbers(&self) -> Option<Firmware> {
        let numbers = self
            .firmware
            .as_ref()?
            .split('.')
            .map(|it| it.parse::<u16>().ok().map(u32::from));
        numbers
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
            .map(Firmware)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Firmware(pub [u32; 3]);

impl fmt::Display for Firmware {
    /// As mlx5 writes `fw_ver`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, build] = self.0;
        write!(f, "{major}.{minor}.{build:04}")
    }
}
