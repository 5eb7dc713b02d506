//! `SHA256SUMS`: the files of a record as the run wrote them, in the format of `sha256sum`.
//!
//! It shows an edit or a loss. It is no defence against someone who rewrites it too.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use crate::{RecordError, files};

pub const NAME: &str = "SHA256SUMS";

/// By file name, relative to the run's folder.
pub type Checksums = BTreeMap<String, String>;

pub fn of_file(path: &Path) -> io::Result<String> {
    // Opening a pipe could block for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    doca_hil_base::sha256(File::open(path)?)
}

pub fn read(dir: &Path) -> Result<Checksums, RecordError> {
    let path = dir.join(NAME);
    if !path.exists() {
        return Ok(Checksums::new());
    }
    let text = files::read_text(&path, 1)?;
    let lines = text.lines().filter_map(|line| line.split_once("  "));
    Ok(lines.map(|(sum, name)| (name.into(), sum.into())).collect())
}

/// Notes what this file now holds. The sums of the others stay, so that an edit of theirs still shows.
pub fn renew(dir: &Path, name: &str) -> Result<(), RecordError> {
    let mut sums = read(dir)?;
    let path = dir.join(name);
    let sum = of_file(&path).map_err(RecordError::unreadable(&path))?;
    sums.insert(name.into(), sum);
    let lines = sums.iter().map(|(name, sum)| format!("{sum}  {name}\n"));
    files::write_atomically(&dir.join(NAME), lines.collect::<String>())
}
