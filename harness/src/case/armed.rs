//! A record of what a case is about to arm on a card, so that it is undone even after a kill.

use fs_err::File;
use fs_err::os::unix::fs::FileExt;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use doca_hil_reports::Layer;
use serde::{Deserialize, Serialize};

use super::{Dut, Helper, Outcome, Stop};
use crate::lab::lease::open_shared;
use crate::lab::rig::{CardAddress, PciAddress};

const RECORD_LIMIT: u64 = 1 << 20;
/// Replaces the first byte of a record that is no longer in force.
const UNDONE: &str = "#";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ArmedRecord {
    pub port: PciAddress,
    /// The helper that undoes it.
    pub undo: String,
    pub argument: String,
}

/// The card's records lie beside its lock, and only the holder of that lock touches them.
impl ArmedRecord {
    pub fn open(lock_dir: &Path, card: CardAddress) -> io::Result<File> {
        open_shared(lock_dir, &format!("{card}.armed"))
    }

    pub fn read(file: &File) -> io::Result<Vec<Self>> {
        let records = Self::with_offsets(file)?.into_iter();
        Ok(records.map(|(_, record)| record).collect())
    }

    fn with_offsets(mut file: &File) -> io::Result<Vec<(u64, Self)>> {
        let mut text = String::new();
        file.rewind()?;
        file.take(RECORD_LIMIT).read_to_string(&mut text)?;
        let (mut records, mut offset) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            if !line.starts_with(UNDONE) {
                records.push((offset, serde_json::from_str(line)?));
            }
            offset += line.len() as u64;
        }
        Ok(records)
    }

    fn add_to(&self, mut file: &File) -> io::Result<()> {
        file.seek(io::SeekFrom::End(0))?;
        file.write_all((serde_json::to_string(self)? + "\n").as_bytes())?;
        file.sync_data()
    }

    /// Each step is atomic and touches no other record. A rename cannot serve, since the folder is
    /// sticky and the file may be another user's.
    pub fn remove_from(&self, file: &File) -> io::Result<()> {
        let records = Self::with_offsets(file)?;
        if records.iter().all(|(_, record)| record == self) {
            file.set_len(0)?;
        } else {
            for (offset, _) in records.iter().filter(|(_, record)| record == self) {
                file.write_all_at(UNDONE.as_bytes(), *offset)?;
            }
        }
        file.sync_data()
    }
}

/// Unless `undone` is called, the supervisor runs the undo helper once the case has ended.
#[must_use = "call `undone` once the case has put the card back"]
pub struct Armed {
    record: ArmedRecord,
    file: File,
}

impl Dut {
    /// Call this before changing state that outlives the process. The case needs `Need::Reserved`.
    pub fn about_to_arm(&self, undo: &Helper, argument: &str) -> Outcome<Armed> {
        self.lab().allows_destruction().map_err(|reason| {
            Stop::blocked(Layer::Rig, reason, "reserve the card, and allow it")
        })?;
        self.record_undo(undo, argument)
    }

    /// For a change whose permission the caller has checked.
    pub(crate) fn record_undo(&self, undo: &Helper, argument: &str) -> Outcome<Armed> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undoing_one_record_leaves_the_bytes_of_the_others_in_place() {
        let dir = tempfile::tempdir().unwrap();
        let port: PciAddress = "03:00.0".parse().unwrap();
        let file = ArmedRecord::open(dir.path(), port.card()).unwrap();
        let records = ["a", "b", "c"].map(|argument| ArmedRecord {
            port,
            undo: "UNDO".into(),
            argument: argument.into(),
        });
        records.iter().for_each(|it| it.add_to(&file).unwrap());
        let bytes = || fs_err::read(file.path()).unwrap();
        let before = bytes();

        let [first, middle, last] = records;
        middle.remove_from(&file).unwrap();
        let changed = before.iter().zip(bytes()).filter(|(old, new)| *old != new);
        assert_eq!((changed.count(), bytes().len()), (1, before.len()));
        assert_eq!(
            ArmedRecord::read(&file).unwrap(),
            [first.clone(), last.clone()]
        );

        first.remove_from(&file).unwrap();
        last.remove_from(&file).unwrap();
        assert!(bytes().is_empty());
    }
}
