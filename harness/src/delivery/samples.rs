//! Keeps a little of what a receiver got, as evidence.

use std::fmt::Debug;
use std::fs;
use std::io;
use std::path::PathBuf;

use doca_hil_receivers::Receiver;
use doca_hil_receivers::netflow::Arrival;

const MOST_FILES: usize = 40;
const MOST_ITEMS_IN_A_FILE: usize = 50;
const MOST_SCRAPE_BYTES: usize = 256 << 10;

/// Stores what one `take` of a receiver gave.
pub(super) type Keep<R> = fn(&mut Samples, &R, &[<R as Receiver>::Item]) -> io::Result<()>;

pub(super) struct Samples {
    dir: PathBuf,
    files: usize,
}

impl Samples {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, files: 0 }
    }

    /// The first datagrams, as they were on the wire.
    pub fn datagrams(&mut self, arrivals: &[Arrival]) -> io::Result<()> {
        arrivals.iter().try_for_each(|arrival| match arrival {
            Arrival::Datagram(datagram) => self.next("datagram", "bin", || datagram.bytes.to_vec()),
            Arrival::Flow(_) => Ok(()),
        })
    }

    /// The first items, as the receiver decoded them.
    pub fn decoded(&mut self, items: &[impl Debug]) -> io::Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let lines = items
            .iter()
            .take(MOST_ITEMS_IN_A_FILE)
            .map(|item| format!("{item:?}\n"));
        self.next("decoded", "txt", || lines.collect::<String>().into_bytes())
    }

    /// The start of the latest scrape that was answered.
    pub fn scrape(&mut self, scrape: Result<&[u8], &str>) -> io::Result<()> {
        scrape.map_or(Ok(()), |text| {
            fs::write(
                self.dir.join("scrape.txt"),
                &text[..text.len().min(MOST_SCRAPE_BYTES)],
            )
        })
    }

    fn next(
        &mut self,
        stem: &str,
        ending: &str,
        bytes: impl FnOnce() -> Vec<u8>,
    ) -> io::Result<()> {
        if self.files == MOST_FILES {
            return Ok(());
        }
        self.files += 1;
        fs::write(
            self.dir.join(format!("{stem}-{:02}.{ending}", self.files)),
            bytes(),
        )
    }
}
