//! Every series and log record that was published, and what has been seen of each.

mod demand;
mod events;
mod log;
mod series;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

use doca_hil_receivers::prometheus::Value;

use super::Route;
use super::point::{Arrivals, Point};
use crate::case::Lack;
use crate::steps::ledger::{Alteration, Ledger, Stamp};
pub(crate) use log::Places;
pub(super) use log::{LogEntry, SEVERITIES};
pub(super) use series::SeriesEntry;

/// What the real library prints of a double. No source promises more.
const SCRAPED_DIGITS: i32 = 6;

/// What can become of a batch, from the best to the worst.
pub(super) const FATES: [&str; 5] = [
    "delivered once",
    "delivered, with repeats",
    "partly lost",
    "partly lost, with repeats",
    "lost",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Scrape,
    RemoteWrite,
    Otlp,
}

impl Format {
    /// No source says that a typed event's integers stay integers, so they are held to a double's
    /// precision.
    pub fn for_events(self) -> Self {
        match self {
            Self::Otlp => Self::RemoteWrite,
            other => other,
        }
    }

    /// Whether `seen` is `published`, as exactly as the format allows. Prometheus has only doubles,
    /// a scrape prints six digits of one, and OTLP's integers are signed.
    pub fn carries(self, seen: Value, published: Value) -> bool {
        match published {
            Value::Integer(exact) if self == Self::Otlp && i64::try_from(exact).is_ok() => {
                seen.as_integer() == Some(exact)
            }
            Value::Float(double) if self == Self::Scrape => {
                has_digits(seen.as_f64(), double, SCRAPED_DIGITS)
            }
            _ => is_same_double(seen.as_f64(), published.as_f64()),
        }
    }
}

/// Whether `seen` is no further from `published` than rounding to that many digits would take it.
pub(super) fn has_digits(seen: f64, published: f64, digits: i32) -> bool {
    if is_same_double(seen, published) || !published.is_normal() {
        return is_same_double(seen, published);
    }
    let last_place = 10f64.powf(published.abs().log10().floor() + f64::from(1 - digits));
    // A tie lies half a place away, give or take this arithmetic's own rounding.
    (seen - published).abs() <= last_place * 0.500_001
}

/// As `{:?}` shows it. Of a long text, the start and the length say more than the whole.
fn quoted(value: &impl std::fmt::Debug, text: Option<&str>) -> String {
    match text.filter(|text| text.len() > 120) {
        Some(text) => format!(
            "{:?}… ({} bytes)",
            String::from_iter(text.chars().take(16)),
            text.len()
        ),
        None => format!("{value:?}"),
    }
}

/// As [`quoted`], with a stamp shown as the record's number.
fn shown(text: &str) -> String {
    let stamp = text
        .split_once('_')
        .and_then(|it| it.0.parse::<Stamp>().ok());
    stamp.map_or_else(
        || quoted(&text, Some(text)),
        |it| format!("\"#{}\"", it.sequence),
    )
}

fn is_same_double(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan())
}

/// A stamp as a label or an attribute holds it. None is the start of another, so that it can be
/// searched for in a file.
pub(super) fn token(stamp: Stamp) -> String {
    format!("{stamp}_")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Unseen,
    /// What it still lacks.
    Partial(Alteration),
    Whole,
}

#[derive(Clone)]
pub(super) enum Content {
    Series(SeriesEntry),
    Log(LogEntry),
}

#[derive(Clone)]
pub(super) struct Entry {
    pub content: Content,
    /// It need not arrive.
    may_be_lost: bool,
    /// The first thing that was wrong with a sighting.
    problem: Option<Alteration>,
    repeats: u64,
}

/// What one sighting turned out to be.
enum Sighting {
    New,
    Repeat,
    /// It has our labels, and is some other series.
    Unrelated,
}

pub(super) struct Published {
    marker: u64,
    format: Format,
    entries: Vec<Entry>,
    pub may_repeat: bool,
    merging: events::Merging,
    /// The first point under each name that we did not publish.
    pub unasked: BTreeMap<String, Point>,
    /// A log record held one of our stamps in a form that we cannot take apart.
    pub met_unknown_form: bool,
    /// The places of the series that go by all their labels, since none holds a stamp.
    pub unstamped: Vec<usize>,
    /// The first way in which a point or a record of ours disagreed with itself.
    pub inconsistency: Option<&'static str>,
}

impl Entry {
    fn progress(&self) -> Progress {
        match &self.content {
            Content::Series(series) => series.progress(),
            Content::Log(log) if log.first.is_some() => Progress::Whole,
            Content::Log(_) => Progress::Unseen,
        }
    }

    /// Each kind has a flush of its own.
    fn kind(&self) -> &'static str {
        match &self.content {
            Content::Series(series) if series.is_event => "typed events",
            Content::Series(_) => "metrics",
            Content::Log(_) => "log records",
        }
    }

    fn record(&mut self, sighting: Result<Sighting, Alteration>) {
        match sighting {
            Ok(Sighting::New | Sighting::Unrelated) => {}
            Ok(Sighting::Repeat) => self.repeats += 1,
            Err(problem) => drop(self.problem.get_or_insert(problem)),
        }
    }
}

impl Published {
    pub fn new(marker: u64, format: Format) -> Self {
        Self {
            marker,
            format,
            entries: Vec::new(),
            may_repeat: false,
            merging: events::Merging::default(),
            unasked: BTreeMap::new(),
            met_unknown_form: false,
            unstamped: Vec::new(),
            inconsistency: None,
        }
    }

    /// The same series with nothing seen, for a look at another output.
    pub fn unseen(&self, format: Format) -> Self {
        let fresh = |entry: &Entry| Entry {
            content: match &entry.content {
                Content::Series(series) => Content::Series(series.unseen()),
                Content::Log(log) => Content::Log(LogEntry {
                    first: None,
                    ..log.clone()
                }),
            },
            may_be_lost: entry.may_be_lost,
            problem: None,
            repeats: 0,
        };
        Self {
            entries: self.entries.iter().map(fresh).collect(),
            unstamped: self.unstamped.clone(),
            ..Self::new(self.marker, format)
        }
    }

    /// Forgets the entries, which must have been judged. Later ones get another marker.
    pub fn start_over(&mut self) {
        *self = Self::new(Stamp::marker_after(self.marker), self.format);
    }

    /// Forgets all but that many values of each series, which must have been judged.
    pub fn keep_last_values(&mut self, count: usize) {
        for entry in &mut self.entries {
            if let Content::Series(series) = &mut entry.content {
                series.keep_last_values(count);
            }
        }
    }

    /// The stamp of the entry that is added next.
    pub fn next_stamp(&self) -> Stamp {
        Stamp {
            marker: self.marker,
            sequence: self.entries.len() as u64,
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn add(&mut self, content: Content) {
        self.entries.push(Entry {
            content,
            may_be_lost: false,
            problem: None,
            repeats: 0,
        });
    }

    pub fn series_mut(&mut self, index: usize) -> Option<&mut SeriesEntry> {
        match &mut self.entries.get_mut(index)?.content {
            Content::Series(series) => Some(series),
            Content::Log(_) => None,
        }
    }

    pub fn series(&self) -> impl Iterator<Item = &SeriesEntry> {
        self.entries
            .iter()
            .filter_map(|entry| match &entry.content {
                Content::Series(series) => Some(series),
                Content::Log(_) => None,
            })
    }

    pub fn logs(&self) -> impl Iterator<Item = &LogEntry> {
        self.entries
            .iter()
            .filter_map(|entry| match &entry.content {
                Content::Log(log) => Some(log),
                Content::Series(_) => None,
            })
    }

    /// These may be lost. They still may not change.
    pub fn allow_loss(&mut self, entries: Range<usize>) {
        for entry in &mut self.entries[entries] {
            entry.may_be_lost = true;
        }
    }

    /// A sender that missed a reply may send again.
    pub fn allow_repeats(&mut self) {
        self.may_repeat = true;
    }

    /// A typed event has more text after its stamp.
    fn index_of(&self, text: &str) -> Option<usize> {
        let stamp: Stamp = text.split_once('_')?.0.parse().ok()?;
        let index = usize::try_from(stamp.sequence).ok()?;
        (stamp.marker == self.marker && index < self.len()).then_some(index)
    }

    /// A route may change names, so a value that the series has had stands in for its name.
    fn index_of_unstamped(&self, point: &Point) -> Option<usize> {
        let alike = self
            .unstamped
            .iter()
            .filter_map(|&index| match &self.entries[index].content {
                Content::Series(series) if series.has_labels_of(point) => Some((index, series)),
                _ => None,
            });
        let mut by_value = alike
            .clone()
            .filter(|(_, it)| it.has_had(point.value, self.format));
        let by_name = alike.clone().find(|(_, it)| it.has_name_of(point));
        by_name.or_else(|| by_value.next()).map(|(index, _)| index)
    }

    pub fn note(&mut self, arrivals: &Arrivals) {
        if self.format == Format::Scrape {
            for index in 0..self.len() {
                self.series_mut(index).map(SeriesEntry::begin_scrape);
            }
        }
        self.merging.begin_look();
        for point in &arrivals.points {
            let index = point.labels.values().find_map(|it| self.index_of(it));
            let (index, format) = (
                index.or_else(|| self.index_of_unstamped(point)),
                self.format,
            );
            self.inconsistency = self.inconsistency.or(index.and(point.inconsistency));
            let sighting = match index {
                Some(index) => self
                    .series_mut(index)
                    .map(|it| (index, it.see(point, format))),
                None => self.see_unlabelled_event(point),
            };
            match sighting {
                None | Some((_, Ok(Sighting::Unrelated))) => {
                    if !self.unasked.contains_key(&point.name) {
                        self.unasked.insert(point.name.clone(), point.clone());
                    }
                }
                Some((place, sighting)) => {
                    self.entries[place].record(sighting);
                    self.note_event(place, index.is_some());
                }
            }
        }
        for item in &arrivals.logs {
            let places = Places::of(item);
            let index = places.texts().find_map(|text| self.index_of(text));
            self.inconsistency = self.inconsistency.or(index.and(log::inconsistency(item)));
            match index.map(|index| &mut self.entries[index]) {
                Some(entry) => {
                    if let Content::Log(log) = &mut entry.content {
                        let sighting = log.see(item, &places);
                        entry.record(sighting);
                    }
                }
                None => {
                    let start_of_token = format!("{:016x}-", self.marker);
                    self.met_unknown_form |= format!("{item:?}").contains(&start_of_token);
                }
            }
        }
    }

    /// Nothing is left to wait for: all is here, or something is wrong for good.
    pub fn is_settled(&self) -> bool {
        let is_done = |(index, entry): (usize, &Entry)| {
            entry.may_be_lost || self.is_replaced(index) || entry.progress() == Progress::Whole
        };
        self.is_spoilt() || self.entries.iter().enumerate().all(is_done)
    }

    /// Waiting ends here, so what has not come by then is not known to be lost.
    fn is_spoilt(&self) -> bool {
        let is_repeated = |entry: &Entry| entry.repeats > 0 && !self.may_repeat;
        self.has_wrong_values() || self.entries.iter().any(is_repeated)
    }

    /// The kinds of entry of which some are not whole yet. `or_optional` counts those that may be lost.
    pub fn lacks(&self, route: Route, or_optional: bool) -> Vec<Lack> {
        // For each kind, whether one is lacking and whether one has come.
        let mut kinds: BTreeMap<&str, (bool, bool)> = BTreeMap::new();
        for entry in &self.entries {
            let (is_lacking, has_some) = kinds.entry(entry.kind()).or_default();
            let progress = entry.progress();
            *is_lacking |= progress != Progress::Whole && (!entry.may_be_lost || or_optional);
            *has_some |= progress != Progress::Unseen;
        }
        let lacking = kinds.into_iter().filter(|(_, (is_lacking, _))| *is_lacking);
        lacking
            .map(|(kind, (_, has_some))| Lack::of(kind, format_args!("{route:?}"), !has_some))
            .collect()
    }

    pub fn has_wrong_values(&self) -> bool {
        self.entries.iter().any(|entry| entry.problem.is_some())
    }

    pub fn has_any(&self, entries: Range<usize>) -> bool {
        self.entries[entries]
            .iter()
            .any(|entry| entry.progress() == Progress::Whole)
    }

    /// Not even a part or a changed form of any entry has come.
    pub fn has_nothing(&self) -> bool {
        let is_unseen = |entry: &Entry| entry.progress() == Progress::Unseen;
        !self.has_wrong_values() && self.entries.iter().all(is_unseen)
    }

    /// What became of these, in words that do not depend on counts.
    pub fn what_became_of(&self, entries: Range<usize>) -> &'static str {
        let entries = &self.entries[entries];
        let whole = entries
            .iter()
            .filter(|entry| entry.progress() == Progress::Whole)
            .count();
        let is_repeated = entries.iter().any(|entry| entry.repeats > 0);
        let [once, repeated, partly, partly_and_repeated, lost] = FATES;
        match (whole, whole == entries.len(), is_repeated) {
            (0, ..) => lost,
            (_, true, false) => once,
            (_, true, true) => repeated,
            (_, false, false) => partly,
            (_, false, true) => partly_and_repeated,
        }
    }

    pub fn ledger(&self) -> Ledger {
        let noun = if self.logs().next().is_some() {
            "log records"
        } else {
            "series"
        };
        let (mut ledger, is_spoilt) = (Ledger::new(self.marker, noun), self.is_spoilt());
        for (index, entry) in self.entries.iter().enumerate() {
            let stamp = ledger.issue();
            let name = match &entry.content {
                Content::Series(series) if series.is_event => "(typed event) ".into(),
                Content::Series(series) => format!("({}) ", series.surface),
                Content::Log(_) => String::new(),
            };
            match (&entry.problem, entry.progress()) {
                (Some(problem), _) => ledger.see_alteration(stamp, &name, problem),
                (None, Progress::Whole) => {
                    let repeats = if self.may_repeat { 0 } else { entry.repeats };
                    (0..=repeats).for_each(|_| ledger.see_intact(stamp));
                }
                (None, _) if entry.may_be_lost || is_spoilt || self.is_replaced(index) => {
                    ledger.allow_loss(stamp.sequence..stamp.sequence + 1)
                }
                (None, Progress::Partial(lack)) => ledger.see_alteration(stamp, &name, &lack),
                (None, Progress::Unseen) => {}
            }
        }
        ledger
    }
}
