//! The folder of a rack's run on the controller. It outlasts Ansible, so that the run can be resumed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use doca_hil_reports::{FORMAT, PolicyFiles, RunDir, abridged};
use fs_err as fs;
use serde::{Deserialize, Serialize};

use super::messages::{JOURNAL, Purpose, RECORD};
use super::{read_json, write_json};

const SETTINGS: &str = "rack.json";
const LONGEST_TROUBLE: usize = 600;

/// Paths are absolute.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub format: u32,
    pub id: String,
    pub purpose: Purpose,
    /// Of `doca-hil run`, for every machine.
    pub arguments: Vec<String>,
    pub rigs: Option<PathBuf>,
    pub bundles: Option<PathBuf>,
    pub policy: PolicyFiles,
    pub require_acceptance: bool,
    /// All that must answer.
    pub machines: BTreeSet<String>,
}

pub struct Rack {
    pub dir: PathBuf,
    pub settings: Settings,
}

impl Rack {
    pub fn is_at(dir: &Path) -> bool {
        dir.join(SETTINGS).exists()
    }

    pub fn open(dir: &Path) -> anyhow::Result<Self> {
        ensure!(
            Self::is_at(dir),
            "{} holds no rack's run; name the folder that `doca-hil rack run` wrote",
            dir.display()
        );
        let path = dir.join(SETTINGS);
        let stored: serde_json::Value = read_json(&path)?;
        if let Some(format) = stored["format"].as_u64().filter(|it| *it > FORMAT.into()) {
            bail!(
                "{} has format {format}, and this build reads up to format {FORMAT}; use a newer doca-hil",
                path.display()
            );
        }
        Ok(Self {
            dir: dir.canonicalize()?,
            settings: read_json(&path)?,
        })
    }

    pub fn create(dir: &Path, settings: Settings) -> anyhow::Result<Self> {
        fs::create_dir_all(dir).context("choose a folder that you can write to")?;
        ensure!(
            !Self::is_at(dir),
            "{} already holds a rack's run; choose another folder with --out, or finish that run with --resume",
            dir.display()
        );
        ensure!(
            fs::read_dir(dir)?.next().is_none(),
            "{} is not empty; choose another folder with --out",
            dir.display()
        );
        let rack = Self {
            dir: dir.canonicalize()?,
            settings,
        };
        rack.save()?;
        Ok(rack)
    }

    /// The cases stay as they were. The rest is replaced where it is given.
    pub fn resume(dir: &Path, given: Settings) -> anyhow::Result<Self> {
        let mut rack = Self::open(dir)?;
        let had = &mut rack.settings;
        ensure!(
            given.arguments.is_empty() || given.arguments == had.arguments,
            "cannot resume the run in {}: its arguments were `{}`; leave them out, or start a new run in another folder",
            dir.display(),
            had.arguments.join(" ")
        );
        had.rigs = given.rigs.or(had.rigs.take());
        had.bundles = given.bundles.or(had.bundles.take());
        had.policy.waivers = given.policy.waivers.or(had.policy.waivers.take());
        had.policy.baseline = given.policy.baseline.or(had.policy.baseline.take());
        had.require_acceptance |= given.require_acceptance;
        had.policy.load()?;
        Ok(rack)
    }

    pub fn save(&self) -> anyhow::Result<()> {
        write_json(&self.dir.join(SETTINGS), &self.settings)
    }

    pub fn machine(&self, name: &str) -> Machine {
        Machine {
            name: name.into(),
            dir: self.dir.join("machines").join(file_name(name)),
        }
    }

    pub fn machines(&self) -> impl Iterator<Item = Machine> {
        self.settings.machines.iter().map(|name| self.machine(name))
    }
}

/// An inventory's name as a plain file name. No two names share one.
pub fn file_name(name: &str) -> String {
    let part = |(at, byte): (usize, u8)| match byte {
        b'.' | b'-' if at > 0 => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() || byte == b'_' => char::from(byte).to_string(),
        _ => format!("+{byte:02x}"),
    };
    name.bytes().enumerate().map(part).collect()
}

/// What has come back from one machine.
pub struct Machine {
    pub name: String,
    pub dir: PathBuf,
}

impl Machine {
    pub fn record(&self) -> PathBuf {
        self.dir.join(RECORD)
    }

    pub fn plan(&self) -> PathBuf {
        self.dir.join("planned.json")
    }

    pub fn doctor(&self) -> PathBuf {
        self.dir.join("doctor.txt")
    }

    /// How much of its journal is here.
    pub fn received(&self) -> u64 {
        self.record()
            .join(JOURNAL)
            .metadata()
            .map_or(0, |it| it.len())
    }

    pub fn is_finished(&self) -> bool {
        let Ok(record) = RunDir::open(self.record()) else {
            return false;
        };
        let (Ok(run), Ok(repeats)) = (record.load(), crate::commands::repeats(&record, None))
        else {
            return false;
        };
        run.plan
            .cases
            .iter()
            .all(|case| run.times_finished(&case.key) >= repeats)
    }

    fn trouble_file(&self) -> PathBuf {
        self.dir.join("trouble.txt")
    }

    pub fn trouble(&self) -> Option<String> {
        fs::read_to_string(self.trouble_file()).ok()
    }

    /// Keeps the first, of which the others follow.
    pub fn note_trouble(&self, text: &str) -> anyhow::Result<()> {
        if self.trouble().is_none() {
            let line = Vec::from_iter(text.split_whitespace()).join(" ");
            fs::create_dir_all(&self.dir)?;
            fs::write(
                self.trouble_file(),
                abridged(&line, LONGEST_TROUBLE).as_bytes(),
            )?;
        }
        Ok(())
    }

    pub fn begin_anew(&self) -> anyhow::Result<()> {
        fs::create_dir_all(&self.dir)?;
        Ok(self
            .trouble()
            .map_or(Ok(()), |_| fs::remove_file(self.trouble_file()))?)
    }
}

#[cfg(test)]
mod tests {
    #[rstest::rstest]
    #[case("dpu-3.lab_a", "dpu-3.lab_a")]
    #[case("../x", "+2e.+2fx")]
    #[case("-a b+", "+2da+20b+2b")]
    #[case("fe80::1", "fe80+3a+3a1")]
    fn a_name_stays_one_plain_file(#[case] name: &str, #[case] file: &str) {
        assert_eq!(super::file_name(name), file);
    }
}
