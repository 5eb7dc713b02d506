//! One play of a rack's run. Its steps are separate processes, which meet in a folder that goes when the play ends.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use fs_err as fs;
use serde::{Deserialize, Serialize};

use super::folder::{Rack, file_name};
use super::{read_json, write_json};

const PREFIX: &str = "playing-";
const GLANCE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Begun,
    Examined,
    Holding,
    Running,
    /// Or never will.
    HasRun,
    Left,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub phase: Phase,
    /// For the user.
    pub text: String,
    /// Why a card of this machine could not be leased.
    pub refused: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Cast {
    /// The machines of this play.
    pub playing: Vec<String>,
}

pub struct Session {
    pub dir: PathBuf,
}

impl Session {
    /// Any earlier play in this folder loses its own, and so ends.
    pub fn begin(rack: &Rack) -> anyhow::Result<Self> {
        for entry in fs::read_dir(&rack.dir)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(PREFIX) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Ok(Self {
            dir: tempfile::Builder::new()
                .prefix(PREFIX)
                .tempdir_in(&rack.dir)?
                .keep(),
        })
    }

    pub fn rack(&self) -> anyhow::Result<Rack> {
        self.check_alive()?;
        Rack::open(self.dir.parent().context("this is not a play's folder")?)
    }

    fn check_alive(&self) -> anyhow::Result<()> {
        ensure!(
            self.dir.exists(),
            "another play has taken over this run's folder; a playbook with this role needs the linear strategy"
        );
        Ok(())
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    pub fn file_of(&self, machine: &str, name: &str) -> PathBuf {
        self.dir.join(format!("{}@{name}", file_name(machine)))
    }

    /// Until it is dropped, no other step of the play holds it.
    pub fn lock(&self) -> anyhow::Result<File> {
        let folder = File::open(&self.dir)?;
        folder.lock()?;
        Ok(folder)
    }

    pub fn playing(&self) -> Vec<String> {
        read_json(&self.file("cast")).map_or(Vec::new(), |cast: Cast| cast.playing)
    }

    pub fn status(&self, machine: &str) -> Status {
        read_json(&self.file_of(machine, "status")).unwrap_or_default()
    }

    /// Only the machine's own steps write it, one after another.
    pub fn update(
        &self,
        machine: &str,
        phase: Phase,
        text: impl Into<String>,
    ) -> anyhow::Result<()> {
        let old = self.status(machine);
        self.set(
            machine,
            &Status {
                phase: phase.max(old.phase),
                text: text.into(),
                ..old
            },
        )
    }

    pub fn set(&self, machine: &str, status: &Status) -> anyhow::Result<()> {
        write_json(&self.file_of(machine, "status"), status)
    }

    pub fn stop(&self) -> anyhow::Result<()> {
        Ok(fs::write(self.file("stop"), "")?)
    }

    pub fn is_stopped(&self) -> bool {
        self.file("stop").exists()
    }

    /// Whether each machine reached its phase, or the play was stopped, within `patience`.
    pub fn wait_for<'a>(
        &self,
        awaited: impl IntoIterator<Item = (&'a String, Phase)>,
        patience: Duration,
    ) -> anyhow::Result<bool> {
        let began = Instant::now();
        for (machine, phase) in awaited {
            while self.status(machine).phase < phase && !self.is_stopped() {
                self.check_alive()?;
                if began.elapsed() > patience {
                    return Ok(false);
                }
                std::thread::sleep(GLANCE);
            }
        }
        Ok(true)
    }

    pub fn end(self) -> anyhow::Result<()> {
        Ok(fs::remove_dir_all(self.dir)?)
    }

    pub fn at(dir: &Path) -> Self {
        Self { dir: dir.into() }
    }
}
