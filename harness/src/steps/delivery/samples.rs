//! Keeps the start and the end of what a receiver got, as evidence.

use fs_err as fs;
use std::fmt::Debug;
use std::io;
use std::path::PathBuf;

use doca_hil_receivers::Receiver;
use doca_hil_receivers::netflow::Arrival;
use doca_hil_reports::abridged;

const MOST_FILES: usize = 40;
const MOST_ITEMS_IN_A_FILE: usize = 50;
const LONGEST_ITEM: usize = 64 << 10;
/// Both parts together fit the archive of a survey.
const SCRAPE_PART: usize = 120 << 10;

/// Stores what one `take` of a receiver gave.
pub(super) type Keep<R> = fn(&mut Samples, &R, &[<R as Receiver>::Item]) -> io::Result<()>;

pub(super) struct Samples {
    dir: PathBuf,
    files: usize,
    /// Datagrams or items that came, and are in none of those files.
    passed_over: usize,
    /// The name and the contents for the latest of those. A file at each `take` would slow the case.
    last: Option<(&'static str, Vec<u8>)>,
}

impl Samples {
    pub fn new(dir: PathBuf) -> Self {
        Self {
            dir,
            files: 0,
            passed_over: 0,
            last: None,
        }
    }

    /// Datagrams as they were on the wire.
    pub fn datagrams(&mut self, arrivals: &[Arrival]) -> io::Result<()> {
        let mut datagrams = arrivals.iter().filter_map(|arrival| match arrival {
            Arrival::Datagram(datagram) => Some(&datagram.bytes),
            Arrival::Flow(_) => None,
        });
        for bytes in datagrams.by_ref().take(MOST_FILES - self.files) {
            self.next("datagram", "bin", bytes)?;
        }
        if let Some((index, bytes)) = datagrams.enumerate().last() {
            self.passed_over += index + 1;
            self.last = Some(("datagram-last.bin", bytes.to_vec()));
        }
        Ok(())
    }

    /// Items as the receiver decoded them.
    pub fn decoded(&mut self, items: &[impl Debug]) -> io::Result<()> {
        let room = if self.files < MOST_FILES {
            MOST_ITEMS_IN_A_FILE
        } else {
            0
        };
        let (first, rest) = items.split_at(items.len().min(room));
        let line = |item| abridged(&format!("{item:?}\n"), LONGEST_ITEM).into_owned();
        if !first.is_empty() {
            self.next(
                "decoded",
                "txt",
                first.iter().map(line).collect::<String>().as_bytes(),
            )?;
        }
        if let Some(last) = rest.last() {
            self.passed_over += rest.len();
            self.last = Some(("decoded-last.txt", line(last).into()));
        }
        Ok(())
    }

    /// The latest scrape that was answered.
    pub fn scrape(&mut self, scrape: Result<&[u8], &str>) -> io::Result<()> {
        let Ok(text) = scrape else { return Ok(()) };
        let path = self.dir.join("scrape.txt");
        if text.len() <= 2 * SCRAPE_PART {
            return fs::write(path, text);
        }
        let notice = format!("\n[{} bytes dropped]\n", text.len() - 2 * SCRAPE_PART);
        let (start, end) = (&text[..SCRAPE_PART], &text[text.len() - SCRAPE_PART..]);
        fs::write(path, [start, notice.as_bytes(), end].concat())
    }

    fn next(&mut self, stem: &str, ending: &str, bytes: &[u8]) -> io::Result<()> {
        self.files += 1;
        let name = format!("{stem}-{:02}.{ending}", self.files);
        fs::write(self.dir.join(name), bytes)
    }
}

impl Drop for Samples {
    fn drop(&mut self) {
        if let Some((name, bytes)) = self.last.take() {
            let notice = format!(
                "{} more came; {name} holds the last of them\n",
                self.passed_over
            );
            // No verdict rests on these.
            let _ = fs::write(self.dir.join(name), bytes);
            let _ = fs::write(self.dir.join("dropped.txt"), notice);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_leaves_its_start_its_end_and_its_count() {
        let folder = tempfile::tempdir().unwrap();
        let mut samples = Samples::new(folder.path().into());
        for items in Vec::from_iter(0..10_000).chunks(100) {
            samples.decoded(items).unwrap();
        }
        samples
            .scrape(Ok(format!("a{}z", "m".repeat(1 << 20)).as_bytes()))
            .unwrap();
        drop(samples);
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), MOST_FILES + 3);
        assert!(read("decoded-01.txt").starts_with("0\n1\n"));
        assert_eq!(read("decoded-last.txt"), "9999\n");
        assert!(read("dropped.txt").starts_with("8000 more came"));
        let scrape = read("scrape.txt");
        assert!(scrape.starts_with('a') && scrape.ends_with('z'));
        assert!(scrape.contains("[802818 bytes dropped]"));
    }
}
