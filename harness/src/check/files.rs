//! Reconciles the program's records with data files, whose format is closed.
//!
//! The records that were kept are looked for by their bytes, in order. CollectX's read API counts all of them.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use doca_hil_watch::event::RecordKind;
use fs_err as fs;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::Scene;
use super::fate::{Fate, Share};
use super::published::{Sample, Surface};
use super::series::series_of;
use crate::lab::worker::{self, Job, Task, WorkDir, Worker};
use crate::steps::exporter::DataFiles;
use crate::steps::exporter::files::{fit, read_api};
use crate::steps::ledger::Balance;
use crate::{Dut, Outcome, Stop, helper};

const PIECE: usize = 1 << 20;
/// Each costs a search through all the files, so a sample is left after this many.
const MOST_MISSES: usize = 20;
const MOST_WORDS: usize = 64;
/// Both parts of a record that a page boundary splits lie this near the record before.
const NEAR: usize = 256 << 10;

pub(super) fn fate(scene: &Scene, root: &Path, began: SystemTime, share: &Share) -> Outcome<Fate> {
    let (surface, is_new) = (share.surface, |path: &PathBuf| {
        path.metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|it| it >= began)
    });
    let mut files = Vec::from_iter(DataFiles::at(root).data()?.into_iter().filter(is_new));
    // Other programs may write under the same root. A source's files have been seen in a folder of its name.
    let ids: Option<BTreeSet<&str>> = share.sources().map(|it| it.id.as_deref()).collect();
    let is_in = |file: &PathBuf, id: &str| file.parent().is_some_and(|it| it.ends_with(id));
    if let Some(ids) = ids
        .filter(|ids| !ids.is_empty() && ids.iter().all(|id| files.iter().any(|it| is_in(it, id))))
    {
        files.retain(|file| ids.iter().any(|id| is_in(file, id)));
    }
    if files.is_empty() {
        return Ok(match share.owed() {
            0 if share.sources().any(|it| it.is_cut_short) => Fate::not_yet_flushed(surface),
            _ => Fate::Nothing(Stop::broken(format!(
                "{} {surface} were published, and no data file was written",
                share.count()
            ))),
        });
    }
    match surface {
        Surface::Metrics | Surface::Logs => {
            // A name may be stored in a schema alone.
            files.extend(DataFiles::at(&root.join("schema")).all()?);
            Ok(fate_of_words(&files, share)?)
        }
        _ => Ok(fate_of_records(
            &search(&files, share)?,
            count(scene, root, &files, share),
            share,
        )),
    }
}

/// Metrics and logs are stored in a form of CollectX's own, in which only their texts can be recognised.
fn fate_of_words(files: &[PathBuf], share: &Share) -> io::Result<Fate> {
    let family = |name: &str| {
        ["_sum", "_count", "_bucket"]
            .iter()
            .find_map(|it| name.strip_suffix(it))
            .unwrap_or(name)
            .to_owned()
    };
    let (what, words) = match share.surface {
        Surface::Metrics => (
            "metric names",
            BTreeSet::from_iter(series_of(share).map(|it| family(&it.0.name))),
        ),
        _ => (
            "texts of log records",
            share
                .sources()
                .flat_map(|it| it.log_words.clone())
                .collect(),
        ),
    };
    let mut balance = Balance::new(what, words.len().min(MOST_WORDS) as u64);
    for word in words.iter().take(MOST_WORDS) {
        match Cursor::at_start(files).find(word.as_bytes())? {
            true => balance.intact += 1,
            false => balance.missing.add(format_args!("{word:?}")),
        }
    }
    Ok(match balance.intact {
        0 => Fate::Unknown(Stop::untested(format!(
            "the files show none of the {what}, and their format is closed"
        ))),
        _ if !balance.is_even() && share.owed() == share.count() => Fate::Partly(balance.finding()),
        found => Fate::Sampled(format!(
            "{found} {what} were found; the files' format is closed, so the {} were not counted",
            share.surface
        )),
    })
}

#[derive(Default)]
struct Found {
    whole: u64,
    /// Those among them that had to arrive.
    owed: u64,
    /// The numbers of records that are surely not there as they were published.
    absent: Vec<u64>,
    /// Records that are there in two parts.
    split: u64,
    /// Repeated or later records, which may be split where that cannot be seen.
    doubtful: u64,
}

fn search(files: &[PathBuf], share: &Share) -> io::Result<Found> {
    let mut found = Found::default();
    for source in share.sources() {
        for (_, sample) in source
            .samples
            .iter()
            .filter(|(kind, _)| Surface::of(**kind) == share.surface)
        {
            found.search(files, sample, share.owed_by(source))?;
        }
    }
    found.absent.sort_unstable();
    Ok(found)
}

impl Found {
    fn search(&mut self, files: &[PathBuf], sample: &Sample, owed: u64) -> io::Result<()> {
        let (mut cursor, mut seen, mut misses) = (Cursor::at_start(files), HashSet::new(), 0);
        // Zeros fill the unused part of every page.
        let records = sample
            .records()
            .enumerate()
            .filter(|(_, (_, bytes))| bytes.iter().any(|it| *it != 0));
        for (at, (number, record)) in records {
            if cursor.find(record)? {
                seen.insert(record);
                (self.whole, self.owed) = (self.whole + 1, self.owed + u64::from(number < owed));
                continue;
            }
            misses += 1;
            match () {
                () if number >= owed || misses > MOST_MISSES => break,
                // An earlier record may have been lost, and its later copies taken in its place.
                () if seen.contains(record) => self.doubtful += 1,
                () if fit::holds(record, &cursor.ahead(NEAR + record.len())?) => self.split += 1,
                () if at < sample.first.len() => self.absent.push(number),
                () => self.doubtful += 1,
            }
        }
        Ok(())
    }
}

/// `counted` is what CollectX's read API says that the files hold.
fn fate_of_records(found: &Found, counted: Option<u64>, share: &Share) -> Fate {
    let (surface, sent, owed) = (share.surface, share.count(), share.owed());
    let not_whole = found.absent.len() as u64 + found.split + found.doubtful;
    // A reader that gives fewer than are plainly there does not read these files as we assume.
    let counted = counted.filter(|it| *it >= found.whole || not_whole > 0 || *it > 0);
    let mut balance = Balance::new(surface.noun(), sent);
    let is_short = counted.is_none_or(|it| it < owed);
    let wrong = if is_short {
        &mut balance.missing
    } else {
        &mut balance.altered
    };
    found
        .absent
        .iter()
        .for_each(|number| wrong.add(format_args!("#{number}")));
    balance.missing.count = counted.map_or(balance.missing.count, |it| owed.saturating_sub(it));
    balance.intact = counted.map_or(found.whole, |it| it.saturating_sub(balance.altered.count));
    let is_all_known = share.sources().all(|it| it.is_complete);
    match counted {
        _ if found.whole + counted.unwrap_or(0) == 0 && owed == 0 => Fate::not_yet_flushed(surface),
        Some(0) => Fate::Nothing(balance.finding()),
        Some(counted) if counted < owed => Fate::Partly(balance.finding()),
        _ if found.whole == 0 && (not_whole > 0 || counted.is_none()) => {
            let reason = format!(
                "files were written, and show none of the {surface} as they were published; they were changed, or this CollectX stores them in another form"
            );
            Fate::Unknown(Stop::inconclusive(reason).next_step(
                "read the files with clx_read, and run `doca-hil run exporter::file_write`",
            ))
        }
        _ if !balance.is_even() => Fate::Partly(balance.finding()),
        _ if found.doubtful > 0 || (found.split > 0 && counted.is_none()) => {
            let reason = format!(
                "{not_whole} {surface} are not in the files in their order and in one piece; some were changed, or lie across a page boundary"
            );
            Fate::Partly(Stop::inconclusive(reason).next_step("read the files with clx_read"))
        }
        Some(counted) if counted > sent && is_all_known => Fate::surplus(counted - sent, surface),
        Some(counted) => Fate::Whole(format!(
            "CollectX reads {counted} of {sent} {surface} there, and {} were compared byte for byte",
            found.whole
        )),
        None if found.owed >= owed => Fate::Whole(format!(
            "{} of {sent} {surface} are there byte for byte",
            found.whole
        )),
        None => Fate::Sampled(format!(
            "a sample of {} of the {sent} {surface} is there byte for byte, and the others could not be counted",
            found.whole
        )),
    }
}

/// A place in a list of files, of which one piece is in memory.
struct Cursor<'a> {
    files: &'a [PathBuf],
    file: usize,
    offset: u64,
    /// The file and the offset of `bytes`.
    held: Option<(usize, u64)>,
    bytes: Vec<u8>,
}

impl<'a> Cursor<'a> {
    fn at_start(files: &'a [PathBuf]) -> Self {
        Self {
            files,
            file: 0,
            offset: 0,
            held: None,
            bytes: Vec::new(),
        }
    }

    /// Moves behind the next occurrence. If there is none, it stays.
    fn find(&mut self, wanted: &[u8]) -> io::Result<bool> {
        let (mut file, mut offset) = (self.file, self.offset);
        while file < self.files.len() {
            let piece = self.piece(file, offset, wanted.len().max(1))?;
            if let Some(at) = memmem::find(piece, wanted) {
                (self.file, self.offset) = (file, offset + (at + wanted.len()) as u64);
                return Ok(true);
            }
            (file, offset) = match piece.len().checked_sub(wanted.len()) {
                Some(searched) => (file, offset + searched as u64 + 1),
                None => (file + 1, 0),
            };
        }
        Ok(false)
    }

    /// What follows `offset`. It is shorter than `least` only at the end of the file.
    fn piece(&mut self, file: usize, offset: u64, least: usize) -> io::Result<&[u8]> {
        let start = self
            .held
            .filter(|it| it.0 == file)
            .and_then(|it| offset.checked_sub(it.1));
        if let Some(start) = start
            .map(|it| it as usize)
            .filter(|it| it + least <= self.bytes.len())
        {
            return Ok(&self.bytes[start..]);
        }
        self.bytes.clear();
        read_part(&self.files[file], offset, PIECE + least, &mut self.bytes)?;
        self.held = Some((file, offset));
        Ok(&self.bytes)
    }

    /// What follows in this file, and the start of the next.
    fn ahead(&self, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for (file, offset) in self.files[self.file..].iter().zip([self.offset, 0]) {
            read_part(file, offset, length - bytes.len(), &mut bytes)?;
        }
        Ok(bytes)
    }
}

fn read_part(path: &Path, offset: u64, length: usize, into: &mut Vec<u8>) -> io::Result<()> {
    let mut file = fs::File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    file.take(length as u64).read_to_end(into).map(drop)
}

#[derive(Serialize, Deserialize)]
struct Counting {
    schemas: PathBuf,
    files: Vec<PathBuf>,
    /// The name and one field of each type. With none, opaque events are counted.
    fields: Vec<(String, String)>,
}

/// `None` if CollectX cannot say. It runs in a worker, since its read API may crash.
fn count(scene: &Scene, root: &Path, files: &[PathBuf], share: &Share) -> Option<u64> {
    let types = share
        .sources()
        .flat_map(|it| it.samples.keys())
        .filter_map(|kind| match kind {
            RecordKind::Typed(id) => share.published.types.get(id),
            _ => None,
        });
    let fields = BTreeSet::from_iter(types.filter_map(|it| {
        let fields = &it.declared.fields;
        let field = fields
            .iter()
            .find(|it| it.elements == 1)
            .or(fields.first())?;
        Some((it.declared.name.clone(), field.name.clone()))
    }));
    // Flows and logs are stored as opaque events too, and not one for one.
    let has_others = share.published.has(Surface::Flows) || share.published.has(Surface::Logs);
    let fields = match share.surface {
        Surface::Typed if !fields.is_empty() => fields.into_iter().collect(),
        Surface::Opaque if !has_others => Vec::new(),
        _ => return None,
    };
    let dir = WorkDir::create(scene.folder, "count").ok()?;
    let request = dir.path().join("request.json");
    let counting = Counting {
        schemas: root.join("schema"),
        files: files.into(),
        fields,
    };
    let ask = || {
        fs::write(&request, serde_json::to_vec(&counting).ok()?).ok()?;
        let task = Task::Helper(COUNT_EVENTS.name.into(), request.to_str()?.into());
        let job = Job {
            task,
            port: None,
            marker: 0,
            setup_file: scene.setup_file.into(),
            dir: dir.clone(),
        };
        let worker = Worker::start(scene.setup, job).ok()?;
        worker::outcome(
            &worker
                .finish_regardless(scene.setup.options.case_timeout())
                .ok()?,
        )
        .ok()?
        .parse()
        .ok()
    };
    let counted = ask();
    dir.discard();
    counted
}

helper!(COUNT_EVENTS = count_events);

fn count_events(dut: &Dut, request: &str) -> Outcome<String> {
    let Counting {
        schemas,
        files,
        fields,
    } = serde_json::from_slice(&fs::read(request)?).map_err(Stop::inconclusive)?;
    let (reader, mut count) = (read_api::open(dut)?, 0_u64);
    let mut one_more = || {
        count += 1;
        Ok(())
    };
    for file in &files {
        match fields.is_empty() {
            true => reader.opaque_events(file, &schemas, |_| one_more())?,
            false => reader.typed_events(file, &schemas, &fields, |_| one_more())?,
        }
    }
    Ok(count.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_finds_each_copy_once_across_pieces_and_files() {
        let folder = tempfile::tempdir().unwrap();
        let files = ["a", "b"].map(|name| folder.path().join(name));
        fs::write(&files[0], [&vec![0; PIECE + 3][..], b"record"].concat()).unwrap();
        fs::write(&files[1], b"recordrecord last").unwrap();
        let mut cursor = Cursor::at_start(&files);
        let found = [b"record"; 4].map(|it| cursor.find(it).unwrap());
        assert_eq!(found, [true, true, true, false]);
        assert!(cursor.find(b"last").unwrap());
    }
}
