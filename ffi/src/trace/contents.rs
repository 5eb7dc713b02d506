//! What the pointers of a call pointed to. A slot has no room for that, so it follows the ring in
//! the trace's file, one JSON line for each argument.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use super::format::FILE_BYTES;

/// A program that spelt out more would be no help to anyone.
const MOST_BYTES: usize = 512 << 10;

/// The elements of an array that a call was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Content {
    Bytes(Vec<u8>),
    Records(Vec<Vec<u8>>),
    Texts(Vec<String>),
    /// As bits, since JSON has no infinity.
    Doubles(Vec<u64>),
    AttributeTypes(Vec<u32>),
    Attributes(Vec<AttributeValue>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AttributeValue {
    Text(String),
    Integer(i64),
    /// As bits.
    Double(u64),
    Flag(bool),
}

impl Content {
    pub(crate) fn texts(texts: &[&str]) -> Option<Self> {
        let to_its_nul = |text: &&str| text.split('\0').next().unwrap_or_default().to_owned();
        Some(Self::Texts(texts.iter().map(to_its_nul).collect()))
    }

    pub(crate) fn bytes(bytes: &[u8]) -> Option<Self> {
        (bytes.len() <= MOST_BYTES).then(|| Self::Bytes(bytes.to_vec()))
    }

    pub(crate) fn doubles(numbers: &[f64]) -> Option<Self> {
        Some(Self::Doubles(
            numbers.iter().map(|it| it.to_bits()).collect(),
        ))
    }
}

/// The contents of a trace, by call and by the name that our headers give the argument.
#[derive(Debug, Default)]
pub struct Contents(BTreeMap<(u64, String), Content>);

impl Contents {
    /// Under this name a call has all its string arguments in full, if its slot may have cut one.
    pub const TEXTS: &str = "";

    /// A line that is damaged is passed over.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Self> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(FILE_BYTES as u64))?;
        let lines = BufReader::new(file.take(MOST_BYTES as u64)).split(b'\n');
        let parsed = lines.filter_map(|line| serde_json::from_slice(&line.ok()?).ok());
        Ok(Self(parsed.collect()))
    }

    pub fn of(&self, sequence: u64, argument: &str) -> Option<&Content> {
        self.0.get(&(sequence, argument.into()))
    }
}

/// Appends to a trace's file. It keeps nothing in memory, which a soak would take for a leak.
pub(super) struct Appendix {
    file: File,
    bytes: AtomicUsize,
}

impl Appendix {
    pub fn new(file: File) -> Self {
        let bytes = AtomicUsize::new(0);
        Self { file, bytes }
    }

    #[cold]
    pub fn add(&self, sequence: u64, argument: &str, content: impl FnOnce() -> Option<Content>) {
        let has_room = self.bytes.load(Ordering::Relaxed) < MOST_BYTES;
        let line = has_room.then(content).flatten();
        let line = line.and_then(|it| serde_json::to_string(&((sequence, argument), it)).ok());
        if let Some(line) = line
            && self.bytes.fetch_add(line.len() + 1, Ordering::Relaxed) + line.len() < MOST_BYTES
        {
            // Without it there is only no reproducer.
            let _ = (&self.file).write_all((line + "\n").as_bytes());
        }
    }
}
