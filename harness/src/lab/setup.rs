//! All that is the same for every case of a run. Workers read it from a file.

use fs_err as fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use doca_hil_ffi::{Install, LayoutError, Layouts};
use serde::{Deserialize, Serialize};

use super::Platform;
use crate::lab::rig::{PciAddress, Rig};

/// The one folder that every user can write on every distribution, and that outlasts a logout.
const MACHINE_LOCKS: &str = "/var/tmp/doca-hil-locks";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub run_id: String,
    pub options: Options,
    pub platform: Platform,
}

/// The DOCA under test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub install: Install,
    /// The functions come from the linked simulator, and the install has no libraries.
    pub linked: bool,
    /// Given to each worker.
    pub variables: Vec<(String, String)>,
    /// Where simulated cards keep their state, and so where they are locked.
    pub simulated_cards: PathBuf,
}

/// What the user chose.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    pub target: Target,
    pub rig: Rig,
    /// From the installed headers and the rig's capture. A worker takes those that fit its library.
    pub layouts: Vec<Layouts>,
    pub seed: u64,
    pub allow_destructive: bool,
    /// Keep traces and logs of passing cases too.
    pub keep_evidence: bool,
}

impl Options {
    /// The cautious defaults. Having no headers or no compiler is fine; a bad capture is not.
    pub fn new(target: Target, rig: Rig) -> Result<Self, LayoutError> {
        let captured = rig.layouts.as_ref().map(Layouts::load).transpose()?;
        let installed = (!target.linked).then(|| Layouts::from_headers(&target.install).ok());
        Ok(Self {
            layouts: installed.flatten().into_iter().chain(captured).collect(),
            target,
            rig,
            seed: 0,
            allow_destructive: false,
            keep_evidence: false,
        })
    }

    pub fn case_timeout(&self) -> Duration {
        self.rig.deadlines.case()
    }

    /// How many records a multi-event smoke publishes.
    pub fn events(&self) -> usize {
        self.rig.events.map_or(100, |events| events.get().into())
    }

    pub fn soak(&self) -> Duration {
        Duration::from_secs(self.rig.soak_seconds.map_or(600, |it| it.get().into()))
    }
}

impl Setup {
    /// The ports that the run uses. If DOCA could not list any, those that the rig names.
    pub fn ports(&self) -> Vec<PciAddress> {
        let rig = &self.options.rig;
        if self.platform.listed {
            let found = self.platform.ports.keys().copied();
            found.filter(|port| rig.includes(*port)).collect()
        } else {
            let named = rig.cards.iter().flat_map(|card| &card.ports);
            named.map(|port| port.pci).collect()
        }
    }

    pub fn lock_dir(&self) -> PathBuf {
        match std::env::var_os("DOCA_HIL_LOCK_DIR") {
            Some(dir) if !dir.is_empty() => dir.into(),
            _ if self.platform.is_simulated() => self.options.target.simulated_cards.clone(),
            _ => MACHINE_LOCKS.into(),
        }
    }

    pub(crate) fn write(&self, dir: &Path) -> io::Result<PathBuf> {
        fs::create_dir_all(dir)?;
        let file = Self::file_in(dir);
        let draft = file.with_extension("new");
        fs::write(&draft, serde_json::to_vec(self)?)?;
        fs::rename(draft, &file)?;
        Ok(file)
    }

    pub(crate) fn file_in(dir: &Path) -> PathBuf {
        dir.join("setup.json")
    }

    pub(crate) fn read(file: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&doca_hil_ffi::tool::read(file)?)?)
    }
}
