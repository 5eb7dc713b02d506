//! Typed and opaque records whose every byte follows from their stamp.
//!
//! A record begins and ends with a seal of three words: a marker, the sequence number and a check.
//! Either seal identifies it, so it is still recognised when it is cut or split at the other.

use std::cell::RefCell;

use super::cell::Cell;
use super::{Column, EventSource, EventType, FieldType, Opaque, Value};
use crate::steps::ledger::{Lane, Ledger, Stamp};
use crate::{Call, Outcome, legal};

pub(super) const SEAL: usize = 24;
const HEAD_FIELDS: [&str; 3] = ["marker", "sequence", "check"];
const TAIL_FIELDS: [&str; 3] = ["end_marker", "end_sequence", "end_check"];
const APP_ID_LANES: [u64; 2] = [2, 3];
const USER_LANES: [u64; 2] = [4, 5];
const FIRST_BODY_LANE: u64 = 8;
/// Records are quicker to compute together, for as long as they fit the first cache.
const RUN_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Head,
    Tail,
}

impl End {
    pub fn fields(self) -> [&'static str; 3] {
        match self {
            Self::Head => HEAD_FIELDS,
            Self::Tail => TAIL_FIELDS,
        }
    }

    pub fn marker(self, marker: u64) -> [u8; 8] {
        match self {
            Self::Head => marker.to_le_bytes(),
            Self::Tail => (!marker).to_le_bytes(),
        }
    }

    pub fn check(self, stamp: Stamp) -> u64 {
        Lane::new(self as u64).word(stamp.seed())
    }

    pub fn seal(self, stamp: Stamp) -> [u8; SEAL] {
        self.seal_with(stamp, stamp.seed())
    }

    #[inline]
    fn seal_with(self, stamp: Stamp, seed: u64) -> [u8; SEAL] {
        let words = [
            self.marker(stamp.marker),
            stamp.sequence.to_le_bytes(),
            Lane::new(self as u64).word(seed).to_le_bytes(),
        ];
        let mut seal = [0; SEAL];
        seal.copy_from_slice(words.as_flattened());
        seal
    }
}

/// Whatever can say which bytes a stamp was sent as.
pub trait Records {
    /// Appends the record to `bytes`.
    fn write(&self, stamp: Stamp, bytes: &mut Vec<u8>);

    fn bytes(&self, stamp: Stamp) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(stamp, &mut bytes);
        bytes
    }

    /// Fills `room` with that record and any that follow it at the same size, and gives that size.
    fn run_from(&self, first: Stamp, room: &mut Vec<u8>) -> usize {
        room.clear();
        self.write(first, room);
        room.len()
    }

    /// Its scalar `uint64_t` fields, which a decoder would print.
    fn words(&self, _stamp: Stamp) -> Vec<u64> {
        Vec::new()
    }

    /// `None` for an opaque event.
    fn record_type(&self, _stamp: Stamp) -> Option<&RecordType> {
        None
    }

    /// Whether one of those that were sent is an opaque event.
    fn has_opaque_events(&self, sent: &Ledger) -> bool {
        (0..sent.sent()).any(|sequence| self.record_type(sent.stamp(sequence)).is_none())
    }
}

/// Several kinds that were published in turns, one record of each.
impl Records for Vec<&dyn Records> {
    fn write(&self, stamp: Stamp, bytes: &mut Vec<u8>) {
        self[(stamp.sequence % self.len() as u64) as usize].write(stamp, bytes);
    }

    fn words(&self, stamp: Stamp) -> Vec<u64> {
        self[(stamp.sequence % self.len() as u64) as usize].words(stamp)
    }

    fn record_type(&self, stamp: Stamp) -> Option<&RecordType> {
        self[(stamp.sequence % self.len() as u64) as usize].record_type(stamp)
    }
}

#[inline]
fn put_seals(stamp: Stamp, seed: u64, record: &mut [u8]) {
    let tail = record.len() - SEAL;
    record[..SEAL].copy_from_slice(&End::Head.seal_with(stamp, seed));
    record[tail..].copy_from_slice(&End::Tail.seal_with(stamp, seed));
}

fn append(size: usize, bytes: &mut Vec<u8>) -> &mut [u8] {
    let start = bytes.len();
    bytes.resize(start + size, 0);
    &mut bytes[start..]
}

/// An event type. Its first fields are `marker`, `sequence` and `check`, and its last ones
/// `end_marker`, `end_sequence` and `end_check`.
#[derive(Clone, Debug)]
pub struct RecordType {
    name: String,
    columns: Vec<Column>,
    body: Vec<Cell>,
    size: usize,
}

impl RecordType {
    pub fn new(name: impl Into<String>, body: impl IntoIterator<Item = Column>) -> Self {
        let seal = |names: [&str; 3]| names.map(|name| Column::new(name, FieldType::UInt64, 1));
        let columns = seal(HEAD_FIELDS)
            .into_iter()
            .chain(body)
            .chain(seal(TAIL_FIELDS));
        let columns: Vec<Column> = columns.collect();
        let (mut body, mut offset, mut lane) = (Vec::new(), SEAL, FIRST_BODY_LANE);
        for column in &columns[HEAD_FIELDS.len()..columns.len() - TAIL_FIELDS.len()] {
            body.extend(column.cells(offset, lane));
            (offset, lane) = (offset + column.size(), lane + u64::from(column.elements));
        }
        Self {
            name: name.into(),
            body,
            size: columns.iter().map(Column::size).sum(),
            columns,
        }
    }

    /// An everyday type: an integer `total`, a double `level` and a text `label`.
    pub fn plain(name: impl Into<String>) -> Self {
        let body = [
            Column::new("total", FieldType::UInt64, 1),
            Column::new("level", FieldType::Double, 1),
            Column::new("label", FieldType::Char, 16),
        ];
        Self::new(name, body)
    }

    /// A field of each documented type, with that many elements and values at the edges.
    pub fn of_every_field_type(name: impl Into<String>, elements: u16) -> Self {
        let column = |&kind: &FieldType| {
            Column::new(format!("field_{kind:?}").to_lowercase(), kind, elements).with_edges()
        };
        Self::new(name, FieldType::ALL.iter().map(column))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Puts these records back to back at the start of `room`, which grows as needed.
    /// It is quicker to fill them cell by cell than record by record.
    pub(crate) fn batch<'a>(
        &self,
        stamps: impl IntoIterator<Item = Stamp>,
        room: &'a mut Vec<u8>,
    ) -> &'a mut [u8] {
        thread_local!(static SEEDS: RefCell<Vec<(Stamp, u64)>> = const { RefCell::new(Vec::new()) });
        SEEDS.with_borrow_mut(|seeds| {
            seeds.clear();
            seeds.extend(stamps.into_iter().map(|stamp| (stamp, stamp.seed())));
            let end = seeds.len() * self.size;
            room.resize(room.len().max(end), 0);
            let records = &mut room[..end];
            for cell in &self.body {
                cell.write_all(seeds.iter().zip(records.chunks_exact_mut(self.size)));
            }
            for (&(stamp, seed), record) in seeds.iter().zip(records.chunks_exact_mut(self.size)) {
                put_seals(stamp, seed, record);
            }
            records
        })
    }

    /// The seals come last, since a cell may be written a little past its end.
    #[inline(always)]
    fn fill(&self, stamp: Stamp, record: &mut [u8]) {
        let seed = stamp.seed();
        for cell in &self.body {
            cell.write(stamp, seed, record);
        }
        put_seals(stamp, seed, record);
    }

    /// What each field of that record holds.
    pub fn values(&self, stamp: Stamp) -> Vec<(&Column, Vec<Value>)> {
        let (bytes, mut end) = (self.bytes(stamp), 0);
        let columns = self.columns.iter().map(|column| {
            end += column.size();
            (column, column.read(&bytes[end - column.size()..end]))
        });
        columns.collect()
    }
}

impl Records for RecordType {
    fn write(&self, stamp: Stamp, bytes: &mut Vec<u8>) {
        self.fill(stamp, append(self.size, bytes));
    }

    fn run_from(&self, first: Stamp, room: &mut Vec<u8>) -> usize {
        let count = (RUN_BYTES / self.size).max(1) as u64;
        let sequences = first.sequence..first.sequence.saturating_add(count);
        let length = self
            .batch(sequences.map(|sequence| Stamp { sequence, ..first }), room)
            .len();
        room.truncate(length);
        self.size
    }

    fn words(&self, stamp: Stamp) -> Vec<u64> {
        let word = |(column, values): (&Column, Vec<Value>)| match values[..] {
            [Value::Unsigned(word)] if column.kind == FieldType::UInt64 => Some(word),
            _ => None,
        };
        self.values(stamp).into_iter().filter_map(word).collect()
    }

    fn record_type(&self, _: Stamp) -> Option<&RecordType> {
        Some(self)
    }
}

/// A record type that a schema has accepted.
#[derive(Clone, Debug)]
pub struct Typed {
    pub event_type: EventType,
    pub layout: RecordType,
}

impl Typed {
    /// Reports these records in one call.
    pub fn report(
        &self,
        source: &EventSource,
        stamps: impl IntoIterator<Item = Stamp>,
    ) -> Call<()> {
        self.lend(stamps, |records| source.report(self.event_type, records))
    }

    /// All that a report does around the library's call.
    pub(crate) fn lend<T>(
        &self,
        stamps: impl IntoIterator<Item = Stamp>,
        call: impl FnOnce(&[u8]) -> T,
    ) -> T {
        thread_local!(static ROOM: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
        ROOM.with_borrow_mut(|room| {
            let records = self.layout.batch(stamps, room);
            let result = call(records);
            reuse(records);
            result
        })
    }

    /// Reports `count` records, one in each call.
    pub fn publish(&self, source: &EventSource, ledger: &mut Ledger, count: u64) -> Outcome {
        ledger
            .issue_many(count)
            .try_for_each(|stamp| legal(self.report(source, [stamp])))
    }

    /// Reports `count` records in one call.
    pub fn publish_batch(&self, source: &EventSource, ledger: &mut Ledger, count: u64) -> Outcome {
        legal(self.report(source, ledger.issue_many(count)))
    }
}

impl Records for Typed {
    fn write(&self, stamp: Stamp, bytes: &mut Vec<u8>) {
        self.layout.write(stamp, bytes);
    }

    fn run_from(&self, first: Stamp, room: &mut Vec<u8>) -> usize {
        self.layout.run_from(first, room)
    }

    fn words(&self, stamp: Stamp) -> Vec<u64> {
        self.layout.words(stamp)
    }

    fn record_type(&self, _: Stamp) -> Option<&RecordType> {
        Some(&self.layout)
    }
}

/// Applications reuse their buffer at once, which shows a library that has not copied it.
fn reuse(bytes: &mut [u8]) {
    bytes.fill(0);
    std::hint::black_box(bytes);
}

/// Opaque events, whose sizes go round a list.
#[derive(Clone, Debug)]
pub struct OpaqueType {
    sizes: Vec<usize>,
}

impl OpaqueType {
    /// The room that the two seals take.
    pub const SMALLEST: usize = 2 * SEAL;

    /// # Panics
    /// If there is no size, or one below [`Self::SMALLEST`].
    pub fn new(sizes: impl IntoIterator<Item = usize>) -> Self {
        let sizes: Vec<usize> = sizes.into_iter().collect();
        assert!(
            sizes.iter().min() >= Some(&Self::SMALLEST),
            "an opaque record needs room for its seals"
        );
        Self { sizes }
    }

    /// The same for all the records of a run.
    pub fn app_id(marker: u64) -> [u8; 16] {
        let [low, high] = APP_ID_LANES.map(|lane| {
            Stamp {
                marker,
                sequence: 0,
            }
            .word(lane)
        });
        (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
    }

    pub fn user_values(stamp: Stamp) -> [u64; 2] {
        USER_LANES.map(|lane| stamp.word(lane))
    }

    pub fn report(&self, source: &EventSource, stamp: Stamp) -> Call<()> {
        let ([user1, user2], mut data) = (Self::user_values(stamp), self.bytes(stamp));
        let app_id = Self::app_id(stamp.marker);
        let call = source.opaque_report(Opaque {
            app_id,
            user1,
            user2,
            data: &data,
        });
        reuse(&mut data);
        call
    }

    pub fn publish(&self, source: &EventSource, ledger: &mut Ledger, count: u64) -> Outcome {
        ledger
            .issue_many(count)
            .try_for_each(|stamp| legal(self.report(source, stamp)))
    }
}

impl Records for OpaqueType {
    fn write(&self, stamp: Stamp, bytes: &mut Vec<u8>) {
        let size = self.sizes[(stamp.sequence % self.sizes.len() as u64) as usize];
        let record = append(size, bytes);
        stamp.fill(FIRST_BODY_LANE, &mut record[SEAL..size - SEAL]);
        put_seals(stamp, stamp.seed(), record);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STAMP: Stamp = Stamp {
        marker: 0xFEED,
        sequence: 41,
    };

    #[test]
    fn a_record_is_its_fields_without_padding() {
        let every = RecordType::of_every_field_type("every", 3);
        assert_eq!(every.size(), 2 * SEAL + 3 * 89);
        assert_eq!(every.bytes(STAMP).len(), every.size());
    }

    #[test]
    fn the_fields_of_both_seals_carry_the_stamp() {
        let plain = RecordType::plain("plain");
        let values = plain.values(STAMP);
        let value = |name: &str| {
            &values
                .iter()
                .find(|(column, _)| column.name == name)
                .unwrap()
                .1
        };
        assert_eq!(value("marker"), &[Value::Unsigned(0xFEED)]);
        assert_eq!(value("sequence"), &[Value::Unsigned(41)]);
        assert_eq!(value("end_sequence"), &[Value::Unsigned(41)]);
    }

    #[test]
    fn a_batch_holds_the_same_bytes_as_its_records_one_by_one() {
        let stamps = [3, 4, 5, 900].map(|sequence| Stamp { sequence, ..STAMP });
        let mut used_before = vec![0xff; 100];
        for layout in [
            RecordType::of_every_field_type("every", 3),
            RecordType::plain("plain"),
        ] {
            let each = stamps.map(|stamp| layout.bytes(stamp));
            assert_eq!(layout.batch(stamps, &mut used_before), each.concat());
        }
    }

    #[test]
    fn opaque_sizes_go_round() {
        let opaque = OpaqueType::new([48, 51]);
        let size = |sequence| opaque.bytes(Stamp { sequence, ..STAMP }).len();
        assert_eq!([0, 1, 2].map(size), [48, 51, 48]);
    }
}
