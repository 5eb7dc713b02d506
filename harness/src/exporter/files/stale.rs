//! Tells old records in the padding of a page from repeated ones.

use std::mem;

use crate::exporter::record::End;

/// A writer that stores whole pages from a reused buffer leaves old records behind the new ones.
pub(super) struct StalePadding {
    page_size: usize,
    markers: [[u8; 8]; 2],
    previous: Vec<u8>,
}

impl StalePadding {
    pub fn new(page_size: usize, marker: u64) -> Self {
        Self {
            page_size,
            markers: [End::Head.marker(marker), End::Tail.marker(marker)],
            previous: Vec::new(),
        }
    }

    /// In a file of whole pages, clears the end that a page shares with the one before. A page
    /// with nothing new of ours before that end is a repeat, and stays.
    pub fn clear(&mut self, file: &mut [u8]) {
        /// The last bytes of a new record can equal the old ones by chance, but not its whole check.
        const MARGIN: usize = 8;
        if self.page_size == 0 || !file.len().is_multiple_of(self.page_size) {
            return;
        }
        for page in file.chunks_exact_mut(self.page_size) {
            let previous = mem::replace(&mut self.previous, page.to_vec());
            let Some(last_new) = page
                .iter()
                .zip(&previous)
                .rposition(|(new, old)| new != old)
            else {
                continue;
            };
            let new = &page[..last_new];
            if self
                .markers
                .iter()
                .any(|marker| memchr::memmem::find(new, marker).is_some())
            {
                page.get_mut(last_new + MARGIN..)
                    .unwrap_or_default()
                    .fill(0);
            }
        }
    }
}
