//! Clears the old records that a reused buffer leaves in the unused space of a data file.

use memchr::memmem;

use crate::steps::exporter::Records;
use crate::steps::exporter::record::{End, SEAL};
use crate::steps::ledger::Ledger;

/// A buffer of 60000 bytes was seen to give pages of 59536.
const RESERVED: usize = 464;
const MOST_RESERVED: usize = 1024;
/// The sizes that CollectX was seen to round the data of an opaque event up to.
const SLOTS: [usize; 12] = [8, 16, 32, 64, 128, 256, 512, 1024, 4096, 8192, 16384, 32768];
const MARKER: usize = 8;

pub(super) struct UnusedSpace<'a> {
    buffer_size: usize,
    sent: &'a Ledger,
    records: &'a dyn Records,

    has_opaque_events: bool,
    previous_page: Vec<u8>,
}

impl<'a> UnusedSpace<'a> {
    pub fn new(buffer_size: usize, sent: &'a Ledger, records: &'a dyn Records) -> Self {
        Self {
            buffer_size,
            sent,
            records,
            has_opaque_events: records.has_opaque_events(sent),
            previous_page: Vec::new(),
        }
    }

    /// Takes the next file.
    pub fn clear(&mut self, file: &mut [u8]) {
        if let Some(size) = self.page_size(file) {
            for page in file.chunks_exact_mut(size) {
                self.clear_page_end(page);
            }
        }
        if self.has_opaque_events {
            self.clear_slot_ends(file);
        }
    }

    /// If the file consists of pages of about the buffer's size. A size that was never seen counts
    /// only if all the pages begin alike.
    fn page_size(&self, file: &[u8]) -> Option<usize> {
        let start = file.first_chunk::<4>()?;
        let sizes = self.buffer_size.saturating_sub(MOST_RESERVED).max(1)..=self.buffer_size;
        sizes.rev().find(|&size| {
            file.len().is_multiple_of(size)
                && ([0, RESERVED].contains(&(self.buffer_size - size))
                    || file.chunks(size).all(|page| page.starts_with(start)))
        })
    }

    /// Clears the end that a page shares with the one before. A page with nothing new of ours
    /// before that end is a repeat, and stays.
    fn clear_page_end(&mut self, page: &mut [u8]) {
        /// The last bytes of a new record can equal the old ones by chance, but not its whole check.
        const MARGIN: usize = 8;
        let last_new = (page.iter().zip(&self.previous_page)).rposition(|(new, old)| new != old);
        let is_comparable = page.len() == self.previous_page.len();
        page.clone_into(&mut self.previous_page);
        let Some(last_new) = last_new.filter(|_| is_comparable) else {
            return;
        };
        let has_marker =
            |end: End| memmem::find(&page[..last_new], &end.marker(self.sent.marker())).is_some();
        if has_marker(End::Head) || has_marker(End::Tail) {
            page.get_mut(last_new + MARGIN..)
                .unwrap_or_default()
                .fill(0);
        }
    }

    /// Clears the markers of earlier records between the end of an opaque event and that of its
    /// slot. If that event itself or a later one begins there, the format has no such slot.
    fn clear_slot_ends(&self, file: &mut [u8]) {
        let marks = self.marks(file);
        for (number, &(start, end, sequence)) in marks.iter().enumerate() {
            let stamp = self.sent.stamp(sequence);
            let is_cleared = !file[start..].starts_with(&end.marker(self.sent.marker()));
            if end == End::Head || is_cleared || self.records.record_type(stamp).is_some() {
                continue;
            }
            let size = self.records.bytes(stamp).len();
            let slot = SLOTS.into_iter().find(|slot| *slot >= size);
            let slot_end = start + SEAL + slot.map_or(0, |slot| slot - size);
            let within = marks[number + 1..]
                .iter()
                .take_while(|(place, ..)| *place < slot_end);
            let begins_anew = |&(place, end, other): &(usize, End, u64)| {
                other >= sequence && file[place..].starts_with(&end.seal(self.sent.stamp(other)))
            };
            if slot_end <= file.len() && !within.clone().any(begins_anew) {
                for &(place, ..) in within.filter(|(.., other)| *other < sequence) {
                    // The event's last bytes can equal the first of a marker that they overwrote.
                    let beyond = place.max(start + SEAL)..place + MARKER;
                    file.get_mut(beyond).unwrap_or_default().fill(0);
                }
            }
        }
    }

    /// Each place where a marker is followed by the sequence number of a record that was sent.
    fn marks(&self, file: &[u8]) -> Vec<(usize, End, u64)> {
        let mut marks = Vec::new();
        for end in [End::Head, End::Tail] {
            let marker = end.marker(self.sent.marker());
            marks.extend(memmem::find_iter(file, &marker).filter_map(|start| {
                let sequence = u64::from_le_bytes(*file[start + MARKER..].first_chunk()?);
                (sequence < self.sent.sent()).then_some((start, end, sequence))
            }));
        }
        marks.sort_by_key(|(start, ..)| *start);
        marks
    }
}
