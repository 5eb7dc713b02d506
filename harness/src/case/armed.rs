//! A record of what a case is about to arm on a card, so that it is undone even after a kill.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use doca_hil_reports::Layer;
use serde::{Deserialize, Serialize};

use super::{Dut, Outcome, Role, Stop};
use crate::lab::lease::open_shared;
use crate::lab::rig::{CardAddress, PciAddress};

const RECORD_LIMIT: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ArmedRecord {
    pub port: PciAddress,
    /// The role that undoes it.
    pub undo: String,
    pub argument: String,
}

/// The card's records lie beside its lock, and only the holder of that lock touches them.
impl ArmedRecord {
    pub fn open(lock_dir: &Path, card: CardAddress) -> io::Result<File> {
        open_shared(lock_dir, &format!("{card}.armed"))
    }

    pub fn read(mut file: &File) -> io::Result<Vec<Self>> {
        let mut text = String::new();
        file.rewind()?;
        file.take(RECORD_LIMIT).read_to_string(&mut text)?;
        let records = text.lines().map(serde_json::from_str);
        Ok(records.collect::<Result<_, _>>()?)
    }

    fn add_to(&self, mut file: &File) -> io::Result<()> {
        file.seek(io::SeekFrom::End(0))?;
        file.write_all((serde_json::to_string(self)? + "\n").as_bytes())?;
        file.sync_data()
    }

    pub fn remove_from(&self, file: &File) -> io::Result<()> {
        let records = Self::read(file)?;
        file.set_len(0)?;
        let mut others = records.iter().filter(|record| *record != self);
        others.try_for_each(|record| record.add_to(file))
    }
}

/// Unless `undone` is called, the supervisor runs the undo role once the case has ended.
#[must_use = "call `undone` once the case has put the card back"]
pub struct Armed {
    record: ArmedRecord,
    file: File,
}

impl Dut {
    /// Call this before changing state that outlives the process. The case needs `Need::Reserved`.
    pub fn about_to_arm(&self, undo: &Role, argument: &str) -> Outcome<Armed> {
        self.lab().allows_destruction().map_err(|reason| {
            Stop::blocked(Layer::Rig, reason, "reserve the card, and allow it")
        })?;
        let record = ArmedRecord {
            port: self.port()?,
            undo: undo.name.into(),
            argument: argument.into(),
        };
        let file = ArmedRecord::open(&self.setup.lock_dir(), record.port.card())?;
        record.add_to(&file)?;
        Ok(Armed { record, file })
    }
}

impl Armed {
    pub fn undone(self) -> Outcome {
        Ok(self.record.remove_from(&self.file)?)
    }
}
