//! Finds our records in files of an unknown format, one file after another.

use std::collections::BTreeSet;
use std::mem;
use std::ops::Range;

use memchr::memmem::Finder;

use super::fit::{Fit, follow};
use crate::steps::exporter::Records;
use crate::steps::exporter::record::{End, SEAL};
use crate::steps::ledger::{Ledger, Stamp};

/// Stands for the boundary between two files, which may split a record as a page does.
const BETWEEN_FILES: [u8; 8] = [0; 8];
const MOST_SPACINGS: usize = 1024;

pub(super) struct Scan<'a> {
    records: &'a dyn Records,
    ledger: Ledger,
    heads: Finder<'static>,
    tails: Finder<'static>,
    expected: Expected,
    /// What has followed the last whole record, in this file and in earlier ones.
    gap: Vec<u8>,
    follows_a_record: bool,
    /// The distances that this format has left between two undamaged records.
    spacings: BTreeSet<usize>,
    /// Nearly every distance is the one before it.
    last_spacing: Option<usize>,
    slivers: Vec<Sliver>,
    /// Records that CollectX has shown to be changed, which no split can explain.
    known_changed: &'a [u64],
    damaged: BTreeSet<u64>,
    has_partial_copy: bool,
    /// The record that was the latest to be seen whole for the first time.
    newest: Option<u64>,
    has_sure_repeat: bool,
    has_last: bool,
}

pub(super) struct Scanned {
    pub ledger: Ledger,
    /// Counted as intact, though a split and damage explain them equally well.
    pub doubtful: Vec<u64>,
    /// Records whose first or last few bytes were out of place, whatever was made of that.
    pub slivers: Vec<u64>,
    /// Altered where they were first seen.
    pub damaged: BTreeSet<u64>,
    /// A record came again, and not whole. The ledger leaves that out, since old bytes look the same.
    pub has_partial_copy: bool,
    /// A record came again with no new one between. Old bytes lie only behind a newer record.
    pub has_sure_repeat: bool,
    /// The last record sent is there in full.
    pub has_last: bool,
}

impl Scanned {
    pub fn is_clean(&self) -> bool {
        self.ledger.balance().is_even() && self.doubtful.is_empty() && !self.has_partial_copy
    }

    pub fn shows_whole(&self, sequence: u64) -> bool {
        self.ledger.has_seen(sequence)
            && !self.damaged.contains(&sequence)
            && !self.slivers.contains(&sequence)
    }
}

#[derive(Clone, Copy)]
struct Seal {
    start: usize,
    end: End,
    stamp: Stamp,
}

/// A record whose first or last few bytes are not in their place, but occur nearby.
struct Sliver {
    stamp: Stamp,
    length: usize,
    /// From the part that is certain to the neighbouring record.
    room: Option<usize>,
    /// From each occurrence to the neighbouring record.
    distances: Vec<usize>,
    /// An occurrence is the last thing in the files.
    ends_the_data: bool,
}

/// A run of records as they were sent, since files mostly hold them in order.
#[derive(Default)]
struct Expected {
    sequences: Range<u64>,
    bytes: Vec<u8>,
    size: usize,
}

impl Expected {
    fn record(&mut self, stamp: Stamp, records: &dyn Records) -> &[u8] {
        if !self.sequences.contains(&stamp.sequence) {
            self.size = records.run_from(stamp, &mut self.bytes);
            self.sequences = stamp.sequence..stamp.sequence + (self.bytes.len() / self.size) as u64;
        }
        &self.bytes[(stamp.sequence - self.sequences.start) as usize * self.size..][..self.size]
    }
}

impl<'a> Scan<'a> {
    pub fn new(sent: &Ledger, records: &'a dyn Records) -> Self {
        let finder = |end: End| Finder::new(&end.marker(sent.marker())).into_owned();
        Self {
            records,
            ledger: sent.unseen(),
            heads: finder(End::Head),
            tails: finder(End::Tail),
            expected: Expected::default(),
            gap: Vec::new(),
            follows_a_record: false,
            spacings: BTreeSet::new(),
            last_spacing: None,
            slivers: Vec::new(),
            known_changed: &[],
            damaged: BTreeSet::new(),
            has_partial_copy: false,
            newest: None,
            has_sure_repeat: false,
            has_last: false,
        }
    }

    pub fn knowing_changed(self, known_changed: &'a [u64]) -> Self {
        Self {
            known_changed,
            ..self
        }
    }

    /// How many bytes it holds for want of a whole record among them.
    pub fn backlog(&self) -> usize {
        self.gap.len()
    }

    /// Takes the next file, and gives the runs of records that lie unsplit in it.
    pub fn feed(&mut self, file: &[u8]) -> Vec<Range<u64>> {
        let mut runs: Vec<Range<u64>> = Vec::new();
        let (mut claimed, mut searched) = (0, 0);
        while let Some(found) = self.next_head(&file[searched..]) {
            let start = searched + found;
            searched = start + 1;
            let Some(stamp) = self.stamp_at(&file[start..]) else {
                continue;
            };
            let expected = self.expected.record(stamp, self.records);
            if !file[start..].starts_with(expected) {
                continue;
            }
            searched = start + expected.len();
            self.close_gap(&file[claimed..start], true);
            self.follows_a_record = true;
            self.see_intact(stamp);
            let (followers, length) = self.see_followers(stamp, &file[searched..]);
            searched += length;
            claimed = searched;
            let end = stamp.sequence + 1 + followers;
            match runs.last_mut().filter(|run| run.end == stamp.sequence) {
                Some(run) => run.end = end,
                None => runs.push(stamp.sequence..end),
            }
        }
        self.gap.extend_from_slice(&file[claimed..]);
        self.gap.extend_from_slice(&BETWEEN_FILES);
        runs
    }

    /// Takes at once the new records that follow a whole one in order, at the usual distance. Gives
    /// their number and their length.
    fn see_followers(&mut self, whole: Stamp, rest: &[u8]) -> (u64, usize) {
        let Some(gap) = self.last_spacing.filter(|gap| *gap < SEAL) else {
            return (0, 0);
        };
        let Expected {
            sequences,
            bytes,
            size,
        } = &self.expected;
        let first = whole.sequence + 1;
        let expected = bytes[(first - sequences.start) as usize * size..].chunks_exact(*size);
        let pairs = expected
            .zip(rest.chunks_exact(gap + size))
            .take((self.ledger.sent() - first) as usize);
        let count = pairs
            .take_while(|(expected, found)| found[gap..] == **expected)
            .count();
        let end = first + count as u64;
        if count == 0 || !self.ledger.see_new_and_intact(first..end) {
            return (0, 0);
        }
        self.has_last |= end == self.ledger.sent();
        self.newest = Some(end - 1);
        (count as u64, count * (gap + size))
    }

    fn next_head(&self, rest: &[u8]) -> Option<usize> {
        // A gap too short for a seal hides no record, so the usual place can be tried first.
        let marker = End::Head.marker(self.ledger.marker());
        let has_marker =
            |at: &usize| rest.get(*at..).and_then(<[u8]>::first_chunk) == Some(&marker);
        let usual = self
            .last_spacing
            .filter(|gap| *gap < SEAL)
            .filter(has_marker);
        usual.or_else(|| self.heads.find(rest))
    }

    pub fn finish(mut self) -> Scanned {
        self.close_gap(&[], false);
        let mut doubtful = Vec::new();
        let slivers = self.slivers.iter().map(|it| it.stamp.sequence).collect();
        for sliver in mem::take(&mut self.slivers) {
            let is_usual = |distance: usize| self.spacings.contains(&distance);
            // After a split the neighbour follows the sliver as it would follow any record.
            let is_split = sliver.ends_the_data || sliver.distances.iter().copied().any(is_usual);
            // After damage it follows where the record should have ended, or sooner by the cut.
            let is_damaged = sliver
                .room
                .is_some_and(|room| (room.saturating_sub(sliver.length)..=room).any(is_usual));
            if is_damaged && !is_split {
                self.see_altered(sliver.stamp, "is cut or changed at one end");
                continue;
            }
            doubtful.extend((!is_split).then_some(sliver.stamp.sequence));
            // Slivers come last, so their order says nothing of a repeat.
            self.newest = None;
            self.see_intact(sliver.stamp);
        }
        Scanned {
            ledger: self.ledger,
            doubtful,
            slivers,
            damaged: self.damaged,
            has_partial_copy: self.has_partial_copy,
            has_sure_repeat: self.has_sure_repeat,
            has_last: self.has_last,
        }
    }

    fn see_intact(&mut self, stamp: Stamp) {
        self.has_last |= stamp.sequence + 1 == self.ledger.sent();
        self.has_sure_repeat |= self.newest == Some(stamp.sequence);
        let known = self.ledger.seen();
        self.ledger.see_intact(stamp);
        if self.ledger.seen() > known {
            self.newest = Some(stamp.sequence);
        }
    }

    fn see_altered(&mut self, stamp: Stamp, how: &str) {
        if self.ledger.has_seen(stamp.sequence) {
            self.has_partial_copy = true;
        } else {
            self.damaged.insert(stamp.sequence);
            self.ledger.see_altered(stamp, how);
        }
    }

    fn learn_spacing(&mut self, distance: usize) {
        if self.last_spacing != Some(distance) && self.spacings.len() < MOST_SPACINGS {
            self.spacings.insert(distance);
            self.last_spacing = Some(distance);
        }
    }

    /// The sent record that the word after a marker names.
    fn stamp_at(&self, seal: &[u8]) -> Option<Stamp> {
        let sequence = u64::from_le_bytes(*seal.get(8..)?.first_chunk()?);
        (sequence < self.ledger.sent()).then(|| self.ledger.stamp(sequence))
    }

    fn seals(&self, gap: &[u8]) -> Vec<Seal> {
        let mut seals = Vec::new();
        if gap.len() < SEAL {
            return seals;
        }
        for (end, finder) in [(End::Head, &self.heads), (End::Tail, &self.tails)] {
            seals.extend(finder.find_iter(gap).filter_map(|start| {
                let stamp = self.stamp_at(&gap[start..])?;
                gap[start..]
                    .starts_with(&end.seal(stamp))
                    .then_some(Seal { start, end, stamp })
            }));
        }
        seals.sort_by_key(|seal| seal.start);
        seals
    }

    /// Accounts for the split and the damaged records between two whole ones.
    #[inline]
    fn close_gap(&mut self, its_end: &[u8], precedes_a_record: bool) {
        let is_usual = its_end.len() < SEAL && self.last_spacing == Some(its_end.len());
        if self.gap.is_empty() && is_usual {
            return;
        }
        if self.gap.is_empty() {
            return self.account_for(its_end, precedes_a_record);
        }
        let mut gap = mem::take(&mut self.gap);
        gap.extend_from_slice(its_end);
        self.account_for(&gap, precedes_a_record);
    }

    fn account_for(&mut self, gap: &[u8], precedes_a_record: bool) {
        let seals = self.seals(gap);
        if seals.is_empty() && self.follows_a_record && precedes_a_record {
            self.learn_spacing(gap.len());
        }
        let mut claimed = 0;
        let mut unclaimed = seals.iter().peekable();
        while let Some(seal) = unclaimed.next() {
            if seal.start < claimed {
                continue;
            }
            if seal.end == End::Tail {
                let has_neighbour = self.follows_a_record || claimed > 0;
                self.trace(seal, &gap[claimed..seal.start + SEAL], has_neighbour);
                claimed = seal.start + SEAL;
                continue;
            }
            let own_tail =
                unclaimed.next_if(|next| next.end == End::Tail && next.stamp == seal.stamp);
            let next = unclaimed.peek();
            let limit = next.map_or(gap.len(), |next| next.start);
            let has_neighbour = next.is_some() || precedes_a_record;
            let length = self.trace(seal, &gap[seal.start..limit], has_neighbour);
            claimed = own_tail.map_or(seal.start + length, |tail| tail.start + SEAL);
        }
    }

    /// Follows a record from its seal, which is at one end of `region`. Gives how far it got.
    fn trace(&mut self, seal: &Seal, region: &[u8], has_neighbour: bool) -> usize {
        let (mut record, mut region) = (self.records.bytes(seal.stamp), region.to_vec());
        if seal.end == End::Tail {
            record.reverse();
            region.reverse();
        }
        let fit = match follow(&record, &region) {
            Fit::Sliver {
                reached, length, ..
            } if self.known_changed.contains(&seal.stamp.sequence) => Fit::Broken {
                offset: record.len() - length,
                place: reached,
            },
            fit => fit,
        };
        match fit {
            Fit::Whole { end } => {
                if has_neighbour {
                    self.learn_spacing(region.len() - end);
                }
                self.see_intact(seal.stamp);
                end
            }
            Fit::Sliver {
                reached,
                length,
                ends,
            } => {
                let to_neighbour = |place: usize| has_neighbour.then(|| region.len() - place);
                let data_end = region
                    .iter()
                    .rposition(|&byte| byte != 0)
                    .map_or(0, |last| last + 1);
                let is_last = !has_neighbour && seal.end == End::Head;
                self.slivers.push(Sliver {
                    stamp: seal.stamp,
                    length,
                    room: to_neighbour(reached),
                    ends_the_data: is_last && ends.iter().any(|&end| end >= data_end),
                    distances: ends.into_iter().filter_map(to_neighbour).collect(),
                });
                reached
            }
            Fit::Broken { offset, place } => {
                let (sent, size) = (record[offset], record.len());
                let byte = match seal.end {
                    End::Head => offset,
                    End::Tail => size - 1 - offset,
                };
                let stored = region
                    .get(place)
                    .map_or("nothing".into(), |byte| format!("{byte:#04x}"));
                let how = format!("has {stored} for {sent:#04x} at byte {byte} of {size}");
                self.see_altered(seal.stamp, &how);
                place
            }
        }
    }
}
