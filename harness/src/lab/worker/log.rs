//! Bounds a log that another process writes. Its start and its end are kept.

use std::fs::{File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use rustix::fs::{FallocateFlags, fallocate};

/// How much of a long log's start, and of its end, is kept.
pub(super) const PART: u64 = 512 << 10;
/// Up to this size a log stays whole while it is written, so that its case can search it.
const LIVE_LIMIT: u64 = 16 << 20;
const BLOCK: u64 = 4096;
const NOTICE_END: &str = " bytes dropped]\n";

/// Frees the middle of a log that has grown too large. Its writer must append, and goes on undisturbed.
pub(super) fn bound(log: &Path) -> io::Result<()> {
    let metadata = log.metadata()?;
    if metadata.len().min(metadata.blocks() * 512) <= LIVE_LIMIT {
        return Ok(());
    }
    let file = open(log)?;
    // A case and its supervisor both watch a helper's logs.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Ok(());
    }
    let (from, length) = (PART + BLOCK, file.metadata()?.len());
    let hole = length.saturating_sub(from + PART) / BLOCK * BLOCK;
    let punch = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
    match fallocate(&file, punch, from, hole) {
        // For whoever finds the file after the whole run was killed.
        Ok(()) => file.write_all_at(b"\n[the middle is dropped, and reads as zeros]\n", PART),
        // Without holes, a line that is written at this very moment is lost too.
        Err(_) => close_up(&file, PART),
    }
}

/// Cuts a file of over three parts down to its first and its last, and says what lay between.
pub(super) fn shorten(path: &Path, part: u64) -> io::Result<()> {
    if path.metadata()?.len() <= 3 * part {
        return Ok(());
    }
    close_up(&open(path)?, part)
}

/// The text of a log that may still grow: all of it, or else its start and its end.
pub(crate) fn read(log: &Path) -> io::Result<String> {
    let file = fs_err::File::open(log)?.into_file();
    let length = file.metadata()?.len();
    let bytes = if length <= LIVE_LIMIT {
        let mut bytes = Vec::new();
        file.take(length).read_to_end(&mut bytes)?;
        bytes
    } else {
        [read_at(&file, 0, PART)?, ending(&file, length, PART)?].concat()
    };
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn open(path: &Path) -> io::Result<File> {
    let file = fs_err::File::options().read(true).write(true).open(path);
    Ok(file?.into_file())
}

fn close_up(file: &File, part: u64) -> io::Result<()> {
    let length = file.metadata()?.len();
    if length <= 3 * part {
        return Ok(());
    }
    let ending = ending(file, length, part)?;
    file.write_all_at(&ending, part)?;
    file.set_len(part + ending.len() as u64)
}

/// What follows the first part: the count of all that was dropped, and the last part.
fn ending(file: &File, length: u64, part: u64) -> io::Result<Vec<u8>> {
    let (earlier, notice) = earlier_notice(&read_at(file, part, 64)?).unwrap_or((0, 0));
    let dropped = earlier.saturating_add(length - 2 * part - notice);
    let notice = format!("\n[{dropped}{NOTICE_END}").into_bytes();
    Ok([notice, read_at(file, length - part, part)?].concat())
}

/// Its count, and its own length.
fn earlier_notice(bytes: &[u8]) -> Option<(u64, u64)> {
    let text = String::from_utf8_lossy(bytes);
    let (notice, _) = text.split_once(NOTICE_END)?;
    let count = notice.strip_prefix("\n[")?.parse().ok()?;
    Some((count, (notice.len() + NOTICE_END.len()) as u64))
}

fn read_at(file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    file.read_exact_at(&mut bytes, offset)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use rstest::rstest;

    use super::*;

    const MIB: u64 = 1 << 20;

    #[rstest]
    #[case::as_the_disk_allows(bound)]
    #[case::without_holes(|log: &Path| close_up(&open(log)?, PART))]
    fn a_growing_log_takes_bounded_room_and_counts_all_that_it_dropped(
        #[case] tend: fn(&Path) -> io::Result<()>,
    ) {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("library.log");
        let open = File::options().create(true).append(true).open(&log);
        let mut writer = open.unwrap();
        writer.write_all(b"first").unwrap();
        for _ in 0..40 {
            writer.write_all(&[b'x'; MIB as usize]).unwrap();
            tend(&log).unwrap();
            assert!(log.metadata().unwrap().blocks() * 512 <= LIVE_LIMIT + MIB);
        }
        writer.write_all(&[b'x'; MIB as usize]).unwrap();
        writer.write_all(b"last").unwrap();

        let live = read(&log).unwrap();
        assert!(live.starts_with("first") && live.ends_with("last") && !live.contains('\0'));
        shorten(&log, PART).unwrap();
        let kept = std::fs::read_to_string(&log).unwrap();
        let (start, end) = kept
            .split_once(&format!("\n[{} bytes dropped]\n", 40 * MIB + 9))
            .unwrap();
        assert_eq!(start, format!("first{}", "x".repeat(PART as usize - 5)));
        assert_eq!(end, format!("{}last", "x".repeat(PART as usize - 4)));
    }
}
