//! Bounded reads and atomic writes.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read, Take, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::RecordError;

/// The reports that a run writes into its folder.
pub const FILE_NAMES: [&str; 6] = [
    "results.json",
    "junit.xml",
    "xunit.xml",
    "snapshot.txt",
    "summary.md",
    "report.html",
];

/// Opens a regular file that is within the limit. If it grows past that, the reader is used up.
pub fn open(path: &Path, limit_mib: u64) -> Result<Take<File>, RecordError> {
    let metadata = fs::metadata(path).map_err(RecordError::unreadable(path))?;
    // Opening a pipe or a device could block for ever.
    if !metadata.is_file() {
        return Err(RecordError::malformed(
            path,
            "this is not a regular file; name a file",
        ));
    }
    if metadata.len() > limit_mib << 20 {
        return Err(too_large(path, limit_mib));
    }
    let file = File::open(path).map_err(RecordError::unreadable(path))?;
    Ok(file.take((limit_mib << 20) + 1))
}

pub fn too_large(path: &Path, limit_mib: u64) -> RecordError {
    RecordError::TooLarge {
        path: path.into(),
        limit_mib,
    }
}

pub fn read(path: &Path, limit_mib: u64) -> Result<Vec<u8>, RecordError> {
    let (mut file, mut bytes) = (open(path, limit_mib)?, Vec::new());
    file.read_to_end(&mut bytes)
        .map_err(RecordError::unreadable(path))?;
    if file.limit() == 0 {
        return Err(too_large(path, limit_mib));
    }
    Ok(bytes)
}

/// Reads a file that people edit.
pub fn read_text(path: &Path, limit_mib: u64) -> Result<String, RecordError> {
    let bytes = read(path, limit_mib)?;
    let text = doca_hil_base::text_of(&bytes).map(String::from);
    text.ok_or_else(|| RecordError::malformed(path, "this is not UTF-8 text; save it as UTF-8"))
}

/// The entries of a folder, in order of name.
pub fn list(dir: &Path) -> Result<Vec<PathBuf>, RecordError> {
    let mut paths: Vec<PathBuf> = fs::read_dir(dir)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .map_err(RecordError::unreadable(dir))?;
    paths.sort();
    Ok(paths)
}

pub fn make_dir(dir: &Path) -> Result<(), RecordError> {
    fs::create_dir_all(dir).map_err(RecordError::unwritable(dir))
}

/// A reader sees the old file or the new one, whatever happens in between.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), RecordError> {
    stream_atomically(path, |out| out.write_all(contents.as_ref()))
}

pub type Output<'a> = BufWriter<&'a File>;

/// As [`write_atomically`], for contents that need not be in memory as a whole.
pub fn stream_atomically(
    path: &Path,
    fill: impl FnOnce(&mut Output) -> io::Result<()>,
) -> Result<(), RecordError> {
    let dir = path
        .parent()
        .filter(|dir| !dir.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let write = || -> io::Result<()> {
        let file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(dir)?;
        let mut out = BufWriter::with_capacity(64 << 10, file.as_file());
        fill(&mut out)?;
        out.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(dir)?.sync_all()
    };
    write().map_err(RecordError::unwritable(path))
}
