//! A lab's own check in the rig file: a command, or a diag data ID with limits.

use std::io;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use doca_hil_reports::{Layer, Limit, Profile};
use serde::{Deserialize, Serialize};

use super::{PciAddress, RigFile};

const FILE: &str = "checks.json";
const LONGEST_NAME: usize = 64;
/// Every sample of that time is kept.
const LONGEST_WATCH: u16 = 600;
pub(crate) const PORT_PLACEHOLDERS: [&str; 4] = ["{pci}", "{interface}", "{rdma_device}", "{peer}"];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SiteCheck {
    pub name: String,
    /// What must hold, in one sentence.
    pub clause: String,
    #[serde(default)]
    pub profile: Profile,
    pub lease: Option<Lease>,
    /// With none, every port.
    pub device: Option<PciAddress>,
    #[serde(default)]
    pub alone: bool,
    #[serde(default)]
    pub destructive: bool,
    /// Traffic flows meanwhile.
    #[serde(default)]
    pub load: bool,
    pub layer: Option<Layer>,

    pub command: Option<Vec<String>>,
    pub deadline_seconds: Option<NonZeroU16>,

    pub diag_id: Option<u64>,
    pub value: Option<Limit>,
    pub per_second: Option<Limit>,
    pub seconds: Option<NonZeroU16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lease {
    None,
    /// It runs once for each port, and nothing else of any run uses the card meanwhile.
    Card,
}

impl SiteCheck {
    pub fn id(&self) -> String {
        format!("site::{}", self.name)
    }

    pub fn runs_per_port(&self) -> bool {
        self.diag_id.is_some() || self.lease == Some(Lease::Card)
    }

    /// The key at fault and the reason, if the check cannot run as it is written.
    pub(super) fn check(&self) -> Result<(), (&'static str, String)> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        let words = self.command.iter().flatten();
        let names_a_port = words
            .clone()
            .any(|word| PORT_PLACEHOLDERS.iter().any(|it| word.contains(it)));
        let needs_a_port = names_a_port || self.device.is_some() || self.load || self.destructive;
        let has_limit = self.value.is_some() || self.per_second.is_some();
        let (key, problem) = match (&self.command, self.diag_id) {
            _ if !(1..=LONGEST_NAME).contains(&self.name.len())
                || !self.name.chars().all(is_plain) =>
            {
                (
                    "name",
                    "this becomes a case id; use up to 64 of a to z, 0 to 9 and _",
                )
            }
            _ if self.clause.trim().is_empty() => (
                "clause",
                "say in a sentence what must hold: every report shows it",
            ),
            (Some(_), Some(_)) | (None, None) => {
                ("name", "give the check either a `command` or a `diag_id`")
            }
            (Some(words), _) if words.first().is_none_or(String::is_empty) => (
                "command",
                "name the program first, as in [\"./check.sh\", \"{pci}\"]",
            ),
            (Some(_), _) if has_limit || self.seconds.is_some() => (
                "command",
                "`value`, `per_second` and `seconds` are for a `diag_id`; remove them",
            ),
            (Some(_), _) if needs_a_port && !self.runs_per_port() => (
                "command",
                "this check is about a port; add lease = \"card\"",
            ),
            (None, _) if !has_limit => (
                "diag_id",
                "bound the counter, as in per_second = { at_most = 0 }",
            ),
            (None, _) if self.deadline_seconds.is_some() || self.lease == Some(Lease::None) => (
                "diag_id",
                "a data ID is watched for `seconds` under the card's lease; remove `deadline_seconds` and `lease`",
            ),
            (None, _) if self.seconds.is_some_and(|it| it.get() > LONGEST_WATCH) => {
                ("seconds", "write at most 600")
            }
            _ => {
                let limits = [("value", &self.value), ("per_second", &self.per_second)];
                let mut limits = limits
                    .into_iter()
                    .filter_map(|(key, it)| Some((key, it.as_ref()?)));
                return limits.try_for_each(|(key, it)| {
                    it.check_for_number().map_err(|problem| (key, problem))
                });
            }
        };
        Err((key, problem.into()))
    }
}

/// The checks of a run, which its supervisors and workers read from a file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct SiteChecks {
    /// The rig's folder, in which commands run.
    pub folder: PathBuf,
    pub checks: Vec<SiteCheck>,
}

impl SiteChecks {
    pub fn of(rig: &RigFile) -> Self {
        Self {
            folder: rig.folder(),
            checks: rig.rules.check.clone(),
        }
    }

    pub fn write(&self, dir: &Path) -> io::Result<()> {
        fs_err::create_dir_all(dir)?;
        fs_err::write(dir.join(FILE), serde_json::to_vec(self)?)
    }

    pub fn read(dir: &Path) -> io::Result<Self> {
        match doca_hil_ffi::tool::read(&dir.join(FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            bytes => Ok(serde_json::from_slice(&bytes?)?),
        }
    }
}
