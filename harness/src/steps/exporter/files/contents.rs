//! Reads data files within a bound, while the library may still be at work on them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use fs_err::File;

use super::MOST_BYTES;
use crate::{Outcome, Stop};

/// From so many files on, a second thread pays for itself.
const MANY_FILES: usize = 64;

/// Lends the bytes of each file in turn. Of many files, the next is read meanwhile.
pub(super) fn for_each(
    paths: &[PathBuf],
    mut take: impl FnMut(&Path, &mut [u8]) -> Outcome,
) -> Outcome {
    if paths.len() < MANY_FILES {
        let mut bytes = Vec::new();
        return paths.iter().try_for_each(|path| {
            read_into(path, &mut bytes)?;
            take(path, &mut bytes)
        });
    }
    thread::scope(|scope| {
        let ((give, read), (give_back, free)) = (mpsc::channel(), mpsc::channel());
        // Three buffers go round.
        (0..3).for_each(|_| _ = give_back.send(Vec::new()));
        thread::Builder::new().spawn_scoped(scope, move || {
            for (path, mut bytes) in paths.iter().zip(free) {
                let _ = give.send(read_into(path, &mut bytes).map(|()| bytes));
            }
        })?;
        paths.iter().zip(read).try_for_each(|(path, bytes)| {
            let mut bytes = bytes?;
            take(path, &mut bytes)?;
            let _ = give_back.send(bytes);
            Ok(())
        })
    })
}

/// The library may rename or remove a file while we look.
pub(super) fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub(super) fn read_bounded(path: &Path) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    read_into(path, &mut bytes).map(|()| bytes)
}

pub(super) fn read_into(path: &Path, bytes: &mut Vec<u8>) -> Outcome {
    bytes.clear();
    let Some(file) = unless_gone(File::open(path))? else {
        return Ok(());
    };
    let size = file.metadata()?.len();
    if size > MOST_BYTES {
        let message = format!(
            "{} has over {MOST_BYTES} bytes, which is more than is read",
            path.display()
        );
        return Err(Stop::inconclusive(message));
    }
    bytes.reserve(size as usize);
    file.take(size).read_to_end(bytes)?;
    Ok(())
}
