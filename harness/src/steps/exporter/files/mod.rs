//! Judges delivery to data files, whose format is closed. `docs/exporter.md` gives the rules.

mod clx_read;
mod contents;
pub(crate) mod fit;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
pub(crate) mod read_api;
mod reading;
mod scan;
mod stale;
#[cfg(test)]
mod tests;
mod verdict;

use fs_err as fs;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use memchr::memmem;

use super::record::{End, SEAL};
use super::{DEFAULT_BUFFER_SIZE, Records};
use crate::case::Lack;
use crate::lab::reproducer::{Arrival, Demand};
use crate::steps::ledger::{Ledger, Stamp};
use crate::{Dut, Outcome, Stop, expect_that, wait_until};
use contents::{read_bounded, unless_gone};
use scan::{Scan, Scanned};
use stale::UnusedSpace;

/// The most of one file, or of bytes without a whole record, that is held in memory.
const MOST_BYTES: u64 = 1 << 30;
const MOST_FILES: usize = 100_000;

/// The files under a data root.
#[derive(Clone, Debug)]
pub struct DataFiles {
    root: PathBuf,
    buffer_size: u64,
    /// Whose they are.
    writer: &'static str,
}

/// A data file, and the runs of our records that lie unsplit in it.
#[derive(Clone, Debug)]
pub struct DataFile {
    pub path: PathBuf,
    pub size: u64,
    pub records: Vec<Range<u64>>,
}

impl DataFile {
    pub fn name(&self) -> String {
        self.path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }
}

impl DataFiles {
    pub fn at(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            buffer_size: DEFAULT_BUFFER_SIZE,
            writer: "the library",
        }
    }

    pub(crate) fn of_dts(root: &Path) -> Self {
        Self {
            writer: "DTS",
            ..Self::at(root)
        }
    }

    /// For a schema whose buffer does not have the default size.
    pub fn with_buffer_size(self, buffer_size: u64) -> Self {
        Self {
            buffer_size,
            ..self
        }
    }

    /// Every file that is not empty. Those of one source come in the order of their start times.
    pub fn all(&self) -> Outcome<Vec<PathBuf>> {
        let (mut folders, mut files) = (vec![self.root.clone()], Vec::new());
        while let Some(folder) = folders.pop() {
            for entry in unless_gone(fs::read_dir(folder))?.into_iter().flatten() {
                let entry = entry?;
                match unless_gone(entry.metadata())? {
                    Some(about) if about.is_dir() => folders.push(entry.path()),
                    Some(about) if about.is_file() && about.len() > 0 => files.push(entry.path()),
                    _ => {}
                }
            }
            if files.len() > MOST_FILES {
                return Err(self.too_much(format!("over {MOST_FILES} files")));
            }
        }
        files.sort_by_cached_key(|path| {
            (
                path.parent().map(Path::to_owned),
                path.as_os_str().len(),
                path.clone(),
            )
        });
        Ok(files)
    }

    /// Those that are not evidently schemas.
    pub fn data(&self) -> Outcome<Vec<PathBuf>> {
        let is_data = |path: &PathBuf| {
            let within = path
                .strip_prefix(&self.root)
                .unwrap_or(path)
                .to_string_lossy();
            within.ends_with(".bin") || !(within.contains("schema") || within.ends_with(".json"))
        };
        Ok(self.all()?.into_iter().filter(is_data).collect())
    }

    /// The size of the data files together.
    pub fn size(&self) -> Outcome<u64> {
        let sizes = self
            .data()?
            .into_iter()
            .filter_map(|path| path.metadata().ok());
        Ok(sizes.map(|about| about.len()).sum())
    }

    /// How often these bytes occur unsplit in any file.
    pub fn count(&self, bytes: &[u8]) -> Outcome<usize> {
        let in_file = |path: &PathBuf| Ok(memmem::find_iter(&read_bounded(path)?, bytes).count());
        self.all()?.iter().map(in_file).sum()
    }

    /// For each payload, whether it lies between the record with its stamp and the next record.
    /// `None` where a page boundary hides one of those two.
    pub fn hold_after(&self, payloads: &[(Stamp, Vec<u8>)]) -> Outcome<Vec<Option<bool>>> {
        if self.size()? > MOST_BYTES {
            return Err(self.too_much(format!("over {MOST_BYTES} bytes")));
        }
        let contents: Vec<Vec<u8>> = self
            .data()?
            .iter()
            .map(|path| read_bounded(path))
            .collect::<Outcome<_>>()?;
        let contents = contents.concat();
        let is_held = |(before, payload): &(Stamp, Vec<u8>)| {
            let after = Stamp {
                sequence: before.sequence + 1,
                ..*before
            };
            let rest = &contents[memmem::find(&contents, &End::Tail.seal(*before))? + SEAL..];
            Some(fit::holds(
                payload,
                &rest[..memmem::find(rest, &End::Head.seal(after))?],
            ))
        };
        Ok(payloads.iter().map(is_held).collect())
    }

    /// Waits until the files hold all that one source has sent, and judges them.
    pub fn expect_all(
        &self,
        dut: &Dut,
        sent: &Ledger,
        records: &dyn Records,
    ) -> Outcome<Vec<DataFile>> {
        self.expect_within(dut.delivery_deadline(), "flush", dut, sent, records)
    }

    /// The same once the sources are destroyed, when a process may exit and nothing should be left to wait for.
    pub fn expect_all_written(
        &self,
        dut: &Dut,
        sent: &Ledger,
        records: &dyn Records,
    ) -> Outcome<Vec<DataFile>> {
        self.expect_within(dut.delivery_deadline() / 5, "destroy", dut, sent, records)
    }

    /// Waits until the first record is in the files. What follows it may be half written.
    pub fn expect_first(&self, dut: &Dut, sent: &Ledger, records: &dyn Records) -> Outcome {
        let mut patience = dut.patience(dut.delivery_deadline(), Duration::ZERO);
        let arrived = || {
            let ledger = self.tally(sent, records)?;
            // What not even a destroy delivers, a full buffer will not.
            let lacks = || self.lacks("destroy", &ledger, records);
            Ok((ledger.has_seen(0) || patience.is_spent(lacks)).then_some(ledger))
        };
        let ledger = match wait_until(dut.delivery_deadline(), arrived)? {
            Some(ledger) if ledger.has_seen(0) => ledger,
            _ => self.interpret(dut, self.scan(sent, records)?.0, records)?,
        };
        expect_that(ledger.has_seen(0), || {
            self.with_demand(ledger.balance().finding(), &ledger, records)
        })
    }

    /// What the files hold now, without a verdict.
    pub(crate) fn tally(&self, sent: &Ledger, records: &dyn Records) -> Outcome<Ledger> {
        Ok(self.scan(sent, records)?.0.ledger)
    }

    fn expect_within(
        &self,
        limit: Duration,
        after: &str,
        dut: &Dut,
        sent: &Ledger,
        records: &dyn Records,
    ) -> Outcome<Vec<DataFile>> {
        let mut patience = dut.patience(limit, Duration::ZERO);
        // A source's records are written in order, so its last one shows that all are there.
        let with_last = || {
            let (scanned, files) = self.scan(sent, records)?;
            let lacks = || self.lacks(after, &scanned.ledger, records);
            Ok((scanned.has_last || patience.is_spent(lacks)).then_some((scanned, files)))
        };
        let (scanned, files) = match wait_until(limit, with_last)? {
            // A file may have been read before a later one got the last record.
            Some((scanned, files)) if scanned.ledger.balance().is_even() => (scanned, files),
            _ => self.scan(sent, records)?,
        };
        let found = self.interpret(dut, scanned, records)?;
        found
            .expect_even()
            .map_err(|stop| self.with_demand(stop, &found, records))?;
        Ok(files)
    }

    fn lacks(&self, after: &str, found: &Ledger, records: &dyn Records) -> Vec<Lack> {
        let kind = records
            .record_type(found.stamp(0))
            .map_or("opaque events", |_| "typed events");
        let route = format!("the files of {} at a {after}", self.writer);
        vec![Lack::of(kind, route, found.seen() == 0)]
    }

    fn scan(&self, sent: &Ledger, records: &dyn Records) -> Outcome<(Scanned, Vec<DataFile>)> {
        self.scan_knowing(&[], sent, records)
    }

    /// `changed` are the records that CollectX has shown to be changed.
    fn scan_knowing(
        &self,
        changed: &[u64],
        sent: &Ledger,
        records: &dyn Records,
    ) -> Outcome<(Scanned, Vec<DataFile>)> {
        let mut scan = Scan::new(sent, records).knowing_changed(changed);
        let mut unused = UnusedSpace::new(self.buffer_size as usize, sent, records);
        let mut files = Vec::new();
        contents::for_each(&self.data()?, |path, bytes| {
            unused.clear(bytes);
            files.push(DataFile {
                path: path.into(),
                size: bytes.len() as u64,
                records: scan.feed(bytes),
            });
            if scan.backlog() as u64 > MOST_BYTES {
                return Err(
                    self.too_much(format!("over {MOST_BYTES} bytes without a whole record"))
                );
            }
            Ok(())
        })?;
        Ok((scan.finish(), files))
    }

    fn with_demand(&self, stop: Stop, found: &Ledger, records: &dyn Records) -> Stop {
        let record = found.first_to_reproduce().map(|stamp| records.bytes(stamp));
        let root = self.root.to_string_lossy().into_owned();
        stop.demanding(record.map(|record| Demand::arrival(Arrival::Stored(record), root)))
    }

    fn too_much(&self, what: String) -> Stop {
        Stop::inconclusive(format!(
            "{} holds {what}, which is more than is read",
            self.root.display()
        ))
    }
}
