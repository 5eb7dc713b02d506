//! Recording calls.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;
use std::slice;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use memmap2::MmapRaw;

use super::contents::Appendix;
use super::format::{
    self, CALLED_BIT, CODE_MASKS, FILE_BYTES, RARE_CODES, SLOT_WORDS, SLOTS, slot,
};
use super::{Content, TraceLog};
use crate::{DocaError, Status};

/// Where the calls of one process are recorded. Any thread may record.
pub struct Trace(Storage);

enum Storage {
    File(MmapRaw, Appendix),
    Memory(Box<[AtomicU64]>),
}

impl Trace {
    /// Starts an empty trace in the file at `path`.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let mut file = OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .truncate(true)
            .open(path)?;
        // Writing claims the blocks now. In a sparse file, a full disk would later be a SIGBUS inside some call.
        file.write_all(&vec![0; FILE_BYTES])?;
        let ring = MmapRaw::map_raw(&file)?;
        Ok(Self::signed(Storage::File(ring, Appendix::new(file))))
    }

    pub fn in_memory() -> Self {
        Self::signed(Storage::Memory(
            (0..SLOTS.end).map(|_| AtomicU64::new(0)).collect(),
        ))
    }

    fn signed(storage: Storage) -> Self {
        let trace = Self(storage);
        trace.words()[format::SIGNATURE].store(format::signature(), Release);
        trace
    }

    fn words(&self) -> &[AtomicU64] {
        match &self.0 {
            // SAFETY: the mapping is page-aligned, lives as long as `self`, and is only accessed atomically.
            Storage::File(map, _) => unsafe {
                slice::from_raw_parts(map.as_ptr().cast(), map.len() / 8)
            },
            Storage::Memory(words) => words,
        }
    }

    pub(crate) fn log(&self) -> TraceLog {
        let words: Vec<u64> = self.words().iter().map(|word| word.load(Acquire)).collect();
        TraceLog::decode(&words)
    }

    /// Keeps an argument of the next call, for as long as the trace holds every call.
    #[inline]
    pub(crate) fn keep(&self, argument: &str, content: impl FnOnce() -> Option<Content>) {
        let begun = self.words()[format::CALLS_BEGUN].load(Relaxed);
        if let (Storage::File(_, appendix), ..format::WHOLE_CALLS) = (&self.0, begun) {
            appendix.add(begun + 1, argument, content);
        }
    }

    pub(crate) fn begin<'t>(
        &self,
        function: usize,
        arguments: &[u64],
        texts: impl ExactSizeIterator<Item = &'t [u8]>,
    ) -> InFlight<'_> {
        let words = self.words();
        let sequence = words[format::CALLS_BEGUN]
            .fetch_add(1, Relaxed)
            .saturating_add(1);
        let slot = &words[format::slot_start(sequence)..][..SLOT_WORDS];
        slot[slot::SEQUENCE].store(0, Relaxed);
        slot[slot::RESULT].store(0, Release);
        slot[slot::FUNCTION].store(function as u64, Relaxed);
        for (word, &argument) in slot[slot::ARGUMENTS].iter().zip(arguments) {
            word.store(argument, Relaxed);
        }
        store_texts(&slot[slot::TEXT], texts);
        slot[slot::SEQUENCE].store(sequence, Release);
        InFlight {
            trace: self,
            slot,
            sequence,
            function,
        }
    }

    pub(crate) fn note_called(&self, function: usize) {
        self.set_mask_bit(function, CALLED_BIT);
    }

    fn note_returned(&self, function: usize, DocaError(code): DocaError) {
        if code < CALLED_BIT {
            return self.set_mask_bit(function, code);
        }
        let entry = (function as u64 + 1) << 32 | u64::from(code);
        for word in &self.words()[RARE_CODES] {
            if word
                .compare_exchange(0, entry, Relaxed, Relaxed)
                .err()
                .is_none_or(|held| held == entry)
            {
                break;
            }
        }
    }

    fn set_mask_bit(&self, function: usize, bit: u32) {
        let mask = &self.words()[CODE_MASKS.start + function];
        // Nearly every call repeats an earlier one, and a load is far cheaper than a locked write.
        if mask.load(Relaxed) & 1 << bit == 0 {
            mask.fetch_or(1 << bit, Relaxed);
        }
    }
}

fn store_texts<'t>(mut room: &[AtomicU64], mut texts: impl ExactSizeIterator<Item = &'t [u8]>) {
    while let Some(text) = texts.next() {
        let length = format::text_share(room.len(), texts.len() + 1).min(text.len() / 8 + 1);
        let (used, rest) = room.split_at(length);
        let mut chunks = text.chunks(8);
        for word in used {
            let chunk = chunks.next().unwrap_or_default();
            let mut bytes = [0; 8];
            bytes[..chunk.len()].copy_from_slice(chunk);
            word.store(u64::from_ne_bytes(bytes), Relaxed);
        }
        room = rest;
    }
}

pub(crate) struct InFlight<'a> {
    trace: &'a Trace,
    slot: &'a [AtomicU64],
    sequence: u64,
    function: usize,
}

impl InFlight<'_> {
    /// Keeps the start of a list in the room for texts. No function has both.
    pub fn keep_list(&self, list: &[u64]) {
        for (word, &number) in self.slot[slot::TEXT].iter().zip(list) {
            word.store(number, Relaxed);
        }
    }

    /// Records the result, and what the out-parameters held before and after the call.
    pub fn end(self, status: Status, before: &[u64], after: &[u64]) {
        let mut has_output = false;
        if let Status::Returned(code) = status {
            self.trace.note_returned(self.function, code);
            has_output = code.has_output();
        }
        // Other threads may have gone all round the ring during a long call.
        if self.slot[slot::SEQUENCE].load(Relaxed) != self.sequence {
            return;
        }
        let mut result = format::encode_status(status);
        for (index, (word, &value)) in self.slot[slot::OUTPUTS].iter().zip(after).enumerate() {
            word.store(value, Relaxed);
            result |= u64::from(has_output || value != before[index])
                << (format::FIRST_OUTPUT_BIT + index);
        }
        self.slot[slot::RESULT].store(result, Release);
    }
}
