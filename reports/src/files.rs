//! Bounded reads and atomic writes.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::RecordError;

pub fn read(path: &Path, limit_mib: u64) -> Result<Vec<u8>, RecordError> {
    let limit = limit_mib << 20;
    let too_large = || RecordError::TooLarge {
        path: path.into(),
        limit_mib,
    };
    let metadata = fs::metadata(path).map_err(RecordError::unreadable(path))?;
    // Opening a pipe or a device could block for ever.
    if !metadata.is_file() {
        return Err(RecordError::malformed(
            path,
            "this is not a regular file; name a file",
        ));
    }
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(RecordError::unreadable(path))?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

/// Reads a file that people edit, without the byte order mark that some editors add.
pub fn read_text(path: &Path, limit_mib: u64) -> Result<String, RecordError> {
    let text = String::from_utf8(read(path, limit_mib)?)
        .map_err(|_| RecordError::malformed(path, "this is not UTF-8 text; save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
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
    let dir = path
        .parent()
        .filter(|dir| !dir.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let write = || -> io::Result<()> {
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(dir)?;
        file.as_file_mut().write_all(contents.as_ref())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(dir)?.sync_all()
    };
    write().map_err(RecordError::unwritable(path))
}
