//! What the program has published, in memory that does not grow with the length of its run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::{Duration, Instant};

use doca_hil_watch::event::{
    Api, Attribute, Event, Number, Place, RecordKind, RecordType, ValueState,
};

use super::Map;

/// Further sources are added up once they are destroyed.
const MOST_SOURCES: usize = 1024;
const MOST_SERIES: usize = 200_000;
/// For the first records of all sources together.
const ROOM_FOR_RECORDS: usize = 16 << 20;
const MOST_FIRST_RECORDS: usize = 20_000;
const MOST_LATER_BYTES: usize = 32 << 10;
/// What a kept record costs beside its bytes.
const RECORD_OVERHEAD: usize = 48;
const SHOWN_RECORDS: usize = 32;
const MOST_WORDS: usize = 32;
/// A shorter text turns up in a file by chance.
const SHORTEST_WORD: usize = 4;
/// A library may still be sending what was flushed this shortly before its process was cut short.
const TIME_TO_LEAVE: Duration = Duration::from_secs(1);

/// The five ways to publish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Surface {
    Typed,
    Opaque,
    Metrics,
    Logs,
    Flows,
}

impl Surface {
    pub const ALL: [Self; 5] = [
        Self::Typed,
        Self::Opaque,
        Self::Metrics,
        Self::Logs,
        Self::Flows,
    ];

    pub fn of(kind: RecordKind) -> Self {
        match kind {
            RecordKind::Typed(_) => Self::Typed,
            RecordKind::Opaque => Self::Opaque,
            RecordKind::Flow => Self::Flows,
        }
    }

    pub fn noun(self) -> &'static str {
        [
            "typed events",
            "opaque events",
            "metric samples",
            "log records",
            "flows",
        ][self as usize]
    }

    pub fn flush(self) -> &'static str {
        [
            "source_flush",
            "source_flush",
            "metrics_flush",
            "otlp_logs_flush",
            "netflow_flush",
        ][self as usize]
    }

    fn api(self) -> Api {
        [
            Api::Events,
            Api::Events,
            Api::Metrics,
            Api::Logs,
            Api::Netflow,
        ][self as usize]
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.noun())
    }
}

/// Which of the records that were published must have arrived.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owed {
    /// Those that the library was told to deliver. Waiting brings no others.
    Flushed,
    /// All, but for the last ones of a process that was cut short.
    AtTheEnd,
}

pub(super) struct Published {
    /// The time of the events that are being taken, and then that of the program's end.
    pub now: Instant,
    pub sources: Map<u64, Source>,
    pub types: BTreeMap<u64, Type>,
    pub series: Map<u64, Series>,
    /// The name and the keys of each.
    pub scopes: BTreeMap<u64, (String, Vec<String>)>,
    pub has_gaps: bool,
    room: usize,
}

#[derive(Default)]
pub(super) struct Source {
    pub set_up: u64,
    /// `None` for the sum of many.
    pub id: Option<String>,
    pub buffers: [Buffer; Surface::ALL.len()],
    pub samples: BTreeMap<RecordKind, Sample>,
    /// Texts that its first log records hold.
    pub log_words: BTreeSet<String>,
    /// It is destroyed or its process has called `exit`, so all that it published is known.
    pub is_complete: bool,
    pub is_cut_short: bool,
    process: u32,
}

/// The records of one surface. Each count is of records from the first on.
#[derive(Default)]
pub(super) struct Buffer {
    pub published: u64,
    /// By a flush, or by a destroy.
    pub flushed: u64,
    /// Of the last record.
    pub place: Place,
    /// The last record's place and the number of records, where a destroy came in place of a flush.
    pub left_to_destroy: Option<(Place, u64)>,
    /// Flushes that may be under way, and what is known to have had its time.
    recent: [Option<(Instant, u64)>; 2],
    has_left: u64,
}

/// Some records of one kind, in order, each with its number in its buffer.
#[derive(Default)]
pub(super) struct Sample {
    /// With none left out between them.
    pub first: Vec<(u64, Box<[u8]>)>,
    /// Spread evenly over the rest.
    later: Vec<(u64, Box<[u8]>)>,
    pub last: Option<(u64, Vec<u8>)>,
    offered: u64,
    /// Of the records that are offered, one in two to this power joins `later`.
    thinning: u32,
}

pub(super) struct Type {
    pub declared: RecordType,
    /// Of its first report.
    pub place: Option<Place>,
    pub is_batched: bool,
    pub first_records: Vec<Vec<u8>>,
}

pub(super) struct Series {
    pub name: String,
    pub labels: Vec<(String, String)>,
    pub latest: Option<Latest>,
}

pub(super) struct Latest {
    pub value: Number,
    pub state: ValueState,
    pub place: Place,
    pub set_up: u64,
    pub source: u64,
    /// The numbers in their buffer of its first and its latest sample, and their times.
    pub samples: [(u64, Instant); 2],
    /// Several sources publish it, and no source says which one a receiver shows.
    pub is_shared: bool,
}

impl Default for Published {
    fn default() -> Self {
        Self {
            now: Instant::now(),
            sources: Map::default(),
            types: BTreeMap::new(),
            series: Map::default(),
            scopes: BTreeMap::new(),
            has_gaps: false,
            room: ROOM_FOR_RECORDS,
        }
    }
}

impl Published {
    pub fn take(&mut self, process: u32, event: &Event) {
        match *event {
            Event::Started {
                source,
                set_up,
                ref id,
                ..
            } => {
                self.sources.insert(
                    source,
                    Source {
                        set_up,
                        id: Some(id.clone()),
                        process,
                        ..Source::default()
                    },
                );
            }
            Event::Type { id, ref declared } => {
                let new = || Type {
                    declared: declared.clone(),
                    place: None,
                    is_batched: false,
                    first_records: Vec::new(),
                };
                self.types.entry(id).or_insert_with(new);
            }
            Event::Records {
                source,
                place,
                kind,
                skipped,
                count,
                bytes,
            } => {
                self.add_records(source, place, kind, skipped, records(bytes, count));
            }
            Event::Series {
                id,
                ref name,
                ref labels,
            } if self.series.len() < MOST_SERIES => {
                self.series.entry(id).or_insert_with(|| Series {
                    name: name.clone(),
                    labels: labels.clone(),
                    latest: None,
                });
            }
            Event::Value {
                source,
                place,
                series,
                value,
                state,
            } => {
                self.has_gaps |= self
                    .set_value(source, place, series, value, state)
                    .is_none();
            }
            Event::Scope {
                id,
                ref name,
                ref keys,
            } => _ = self.scopes.insert(id, (name.clone(), keys.clone())),
            Event::Log {
                source,
                place,
                scope,
                ref values,
            } => self.add_log(source, place, scope, values),
            Event::Flushed { source, api } => self.flush(source, Some(api), false),
            Event::Destroyed { source, api } => {
                self.flush(source, api, true);
                if api.is_none() {
                    self.retire(source);
                }
            }
            Event::Exit => {
                let own = self.sources.values_mut().filter(|it| it.process == process);
                own.for_each(|source| source.is_complete = true);
            }
            _ => {}
        }
    }

    fn add_records<'a>(
        &mut self,
        source: u64,
        place: Place,
        kind: RecordKind,
        skipped: u64,
        records: impl ExactSizeIterator<Item = &'a [u8]> + Clone,
    ) {
        let Some(source) = self.sources.get_mut(&source) else {
            return;
        };
        if let RecordKind::Typed(id) = kind
            && let Some(of_type) = self.types.get_mut(&id)
        {
            of_type.place.get_or_insert(place);
            of_type.is_batched |= records.len() > 1;
            let room = SHOWN_RECORDS - of_type.first_records.len();
            of_type
                .first_records
                .extend(records.clone().take(room).map(Vec::from));
        }
        let (buffer, sample) = (
            &mut source.buffers[Surface::of(kind) as usize],
            source.samples.entry(kind).or_default(),
        );
        buffer.add(place, skipped);
        sample.offered += u64::from(skipped > 0);
        for record in records {
            sample.add(buffer.add(place, 1), record, &mut self.room);
        }
    }

    fn set_value(
        &mut self,
        key: u64,
        place: Place,
        series: u64,
        value: Number,
        state: ValueState,
    ) -> Option<()> {
        let (source, series) = (self.sources.get_mut(&key)?, self.series.get_mut(&series)?);
        let number = match state {
            ValueState::Withheld => u64::MAX,
            _ => source.buffers[Surface::Metrics as usize].add(place, 1),
        };
        let (sample, before) = ((number, self.now), series.latest.as_ref());
        let own = before.filter(|it| it.source == key);
        series.latest = Some(Latest {
            samples: [own.map_or(sample, |it| it.samples[0]), sample],
            is_shared: own.map_or(before.is_some(), |it| it.is_shared),
            set_up: source.set_up,
            source: key,
            value,
            state,
            place,
        });
        Some(())
    }

    fn add_log(&mut self, source: u64, place: Place, scope: u64, values: &[Attribute]) {
        let Some(source) = self.sources.get_mut(&source) else {
            return;
        };
        if source.buffers[Surface::Logs as usize].add(place, 1) < MOST_WORDS as u64 {
            let mut texts = values.iter().filter_map(|value| match value {
                Attribute::Text(text) if text.len() >= SHORTEST_WORD => Some(text.to_string()),
                _ => None,
            });
            source.log_words.extend(
                texts
                    .next()
                    .or_else(|| Some(self.scopes.get(&scope)?.0.clone())),
            );
        }
    }

    fn flush(&mut self, source: u64, api: Option<Api>, is_destroy: bool) {
        let buffers = self
            .sources
            .get_mut(&source)
            .into_iter()
            .flat_map(|it| it.buffers.iter_mut().zip(Surface::ALL));
        for (buffer, _) in buffers.filter(|(_, surface)| api.is_none_or(|api| api == surface.api()))
        {
            if is_destroy && buffer.unflushed() > 0 {
                buffer.left_to_destroy = Some((buffer.place, buffer.unflushed()));
            }
            buffer.flush(self.now);
        }
    }

    fn retire(&mut self, key: u64) {
        self.sources
            .entry(key)
            .and_modify(|source| source.is_complete = true);
        if self.sources.len() > MOST_SOURCES
            && let Some(source) = self.sources.remove(&key)
        {
            let sum = self.sources.entry(source.set_up).or_default();
            (sum.set_up, sum.is_complete) = (source.set_up, true);
            for (sum, buffer) in sum.buffers.iter_mut().zip(source.buffers) {
                sum.add(buffer.place, buffer.published);
                sum.flushed = sum.published;
                sum.left_to_destroy = sum.left_to_destroy.or(buffer.left_to_destroy);
            }
        }
    }

    pub fn end(&mut self, is_cut_short: bool) {
        self.now = Instant::now();
        for source in self.sources.values_mut() {
            source.is_cut_short = is_cut_short && !source.is_complete;
        }
    }

    /// How many of its first records on that surface must have arrived.
    pub fn owed(&self, source: &Source, surface: Surface, owed: Owed) -> u64 {
        let buffer = source.buffer(surface);
        match owed {
            _ if source.is_cut_short => buffer.has_left(self.now),
            Owed::Flushed => buffer.flushed,
            Owed::AtTheEnd => buffer.published,
        }
    }

    pub fn has(&self, surface: Surface) -> bool {
        self.sources
            .values()
            .any(|it| it.buffer(surface).published > 0)
    }
}

/// The records of an event, which all have one size.
pub(super) fn records(bytes: &[u8], count: u32) -> std::slice::ChunksExact<'_, u8> {
    bytes.chunks_exact((bytes.len() / count.max(1) as usize).max(1))
}

impl Source {
    pub fn buffer(&self, surface: Surface) -> &Buffer {
        &self.buffers[surface as usize]
    }
}

impl Buffer {
    /// Gives the number of the first, counted from 0.
    fn add(&mut self, place: Place, count: u64) -> u64 {
        let first = self.published;
        (self.place, self.published) = (place, first.saturating_add(count));
        first
    }

    pub fn unflushed(&self) -> u64 {
        self.published - self.flushed
    }

    fn flush(&mut self, now: Instant) {
        self.flushed = self.published;
        self.has_left = self.has_left(now);
        let oldest = self.recent[0].filter(|(_, count)| *count > self.has_left);
        let this = Some((now, self.flushed));
        self.recent = [oldest.or(this), this];
    }

    fn has_left(&self, now: Instant) -> u64 {
        let old = self
            .recent
            .iter()
            .flatten()
            .filter(|(time, _)| now - *time >= TIME_TO_LEAVE);
        old.fold(self.has_left, |most, (_, count)| most.max(*count))
    }
}

impl Sample {
    fn add(&mut self, number: u64, record: &[u8], room: &mut usize) {
        let cost = record.len() + RECORD_OVERHEAD;
        if self.offered == 0 && self.first.len() < MOST_FIRST_RECORDS && cost <= *room {
            *room -= cost;
            self.first.push((number, record.into()));
        } else {
            self.offered += 1;
            if self.offered.trailing_zeros() >= self.thinning {
                self.later.push((number, record.into()));
                if self.later.len() * cost > MOST_LATER_BYTES {
                    let mut is_kept = true;
                    self.later.retain(|_| {
                        is_kept = !is_kept;
                        is_kept
                    });
                    self.thinning += 1;
                }
            }
        }
        let last = self.last.get_or_insert_default();
        last.0 = number;
        record.clone_into(&mut last.1);
    }

    pub fn records(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let kept = self
            .first
            .iter()
            .chain(&self.later)
            .map(|(number, bytes)| (*number, &**bytes));
        let newest = kept.clone().next_back().map(|it| it.0);
        let last = self.last.iter().filter(move |it| Some(it.0) != newest);
        kept.chain(last.map(|(number, bytes)| (*number, &**bytes)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_stays_small_and_spans_the_whole_run() {
        let (mut sample, mut room) = (Sample::default(), ROOM_FOR_RECORDS);
        (0..1_000_000_u64).for_each(|it| sample.add(it, &it.to_le_bytes(), &mut room));
        let numbers = Vec::from_iter(sample.records().map(|it| it.0));
        assert!(numbers.is_sorted_by(|a, b| a < b));
        assert!(numbers.len() < MOST_FIRST_RECORDS + 1000);
        assert_eq!(numbers.last(), Some(&999_999));
        assert!(numbers.windows(2).all(|pair| pair[1] - pair[0] < 10_000));
    }

    #[test]
    fn a_flush_is_owed_a_second_later_however_often_others_follow() {
        let (mut buffer, start) = (Buffer::default(), Instant::now());
        let at = |tenths: u64| start + Duration::from_millis(100 * tenths);
        for tenths in 0..50 {
            buffer.add(Place::default(), 1);
            buffer.flush(at(tenths));
        }
        assert!((30..=40).contains(&buffer.has_left(at(49))));
        assert_eq!(buffer.has_left(at(59)), 50);
    }
}
