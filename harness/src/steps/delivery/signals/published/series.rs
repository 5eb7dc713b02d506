//! One published series. A receiver may merge values, so each must be one that was published, and
//! the last must arrive.

use std::mem::replace;

use doca_hil_receivers::prometheus::Value;

use super::super::point::Point;
use super::super::surface::{BOUNDS, Surface};
use super::{Format, Progress, Sighting, quoted, shown};
use crate::lab::reproducer::ScrapedLine;
use crate::steps::ledger::{Alteration, Change};

/// Series that an exporter may add beside one of ours, under the same labels.
const COMPANIONS: [&str; 3] = ["_created", "_min", "_max"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Value,
    Count,
    Sum,
    Bucket(f64),
}

/// One number of a series: a histogram has several.
#[derive(Clone)]
struct Line {
    part: Part,
    /// Each value that it has had.
    history: Vec<Value>,
    latest: Option<Value>,
    has_arrived: bool,
    may_be_absent: bool,
    /// Times and values, of one scrape or of all pushes.
    sightings: Vec<(Option<i128>, u64)>,
}

#[derive(Clone)]
pub struct SeriesEntry {
    pub surface: Surface,
    /// Typed events play it, and `name` is their field.
    pub is_event: bool,
    pub name: String,
    pub labels: Vec<(&'static str, String)>,
    /// The timestamp of its last call.
    pub time_us: u64,
    pub first: Option<Point>,
    /// A cumulative point has had another start time than the first.
    pub has_moved_its_start: bool,
    lines: Vec<Line>,
}

impl Part {
    fn suffix(self) -> &'static str {
        match self {
            Self::Value => "",
            Self::Count => "_count",
            Self::Sum => "_sum",
            Self::Bucket(_) => "_bucket",
        }
    }

    fn change(self) -> Change {
        match self {
            Self::Value => Change::Value,
            _ => Change::Histogram,
        }
    }

    fn words(self) -> String {
        match self {
            Self::Value => "the value".into(),
            Self::Count => "the count".into(),
            Self::Sum => "the sum".into(),
            Self::Bucket(bound) => format!("the bucket up to {bound}"),
        }
    }
}

fn sum(a: Value, b: Value) -> Value {
    let exact = a
        .as_integer()
        .zip(b.as_integer())
        .and_then(|(a, b)| a.checked_add(b));
    match exact {
        Some(total) if matches!(a, Value::Integer(_)) => Value::Integer(total),
        _ => Value::Float(a.as_f64() + b.as_f64()),
    }
}

impl Line {
    fn new(part: Part, history: Vec<Value>) -> Self {
        Self {
            part,
            history,
            latest: None,
            has_arrived: false,
            may_be_absent: false,
            sightings: Vec::new(),
        }
    }

    fn set(&mut self, value: Value) {
        self.history.push(value);
        self.has_arrived = false;
    }

    fn raise(&mut self, by: Value) {
        self.set(self.history.last().map_or(by, |&last| sum(last, by)));
    }

    fn is_awaited(&self) -> bool {
        !self.has_arrived && (self.latest.is_some() || !self.may_be_absent)
    }

    fn has_had(&self, value: Value, format: Format) -> bool {
        self.history.iter().any(|it| format.carries(value, *it))
    }

    fn calls_that_gave(&self, point: &Point, format: Format) -> usize {
        let mut before = 0.0;
        let gave_it = |value: &&Value| match point.is_delta {
            true => value.as_f64() - replace(&mut before, value.as_f64()) == point.value.as_f64(),
            false => format.carries(point.value, **value),
        };
        self.history.iter().filter(gave_it).count()
    }

    fn see(&mut self, point: &Point, format: Format) -> Result<Sighting, Alteration> {
        let sighting = (point.time_ns, point.value.as_f64().to_bits());
        let is_repeat = match format {
            Format::Scrape => !self.sightings.is_empty(),
            // Under a coarse clock, two calls with one value make two equal points.
            Format::RemoteWrite | Format::Otlp => {
                let copies = self.sightings.iter().filter(|it| **it == sighting).count();
                copies > 0 && copies >= self.calls_that_gave(point, format)
            }
        };
        if is_repeat {
            return Ok(Sighting::Repeat);
        }
        self.sightings.push(sighting);
        let value = match self.latest {
            Some(before) if point.is_delta => sum(before, point.value),
            _ => point.value,
        };
        self.latest = Some(value);
        let is = |published: &Value| format.carries(value, *published);
        let part = self.part.words();
        match self.history.last() {
            Some(last) if self.history.iter().any(is) => {
                // Requests may overtake each other, but a scrape shows the present.
                self.has_arrived = is(last) || (self.has_arrived && format != Format::Scrape);
                Ok(Sighting::New)
            }
            Some(last) => {
                let altered = self
                    .part
                    .change()
                    .as_in(format!("has {value} for {last} as {part}"));
                let [sent, arrived] =
                    [*last, value].map(|it| format!("{it} as {part} of {}", point.name));
                Err(altered.with_example(sent, arrived))
            }
            None => Err(Change::Kept.as_in(format!("has {value}, and should have been dropped"))),
        }
    }
}

impl SeriesEntry {
    pub fn new(surface: Surface, name: &str, labels: Vec<(&'static str, String)>) -> Self {
        Self::with_bounds(surface, name, labels, &BOUNDS)
    }

    pub fn with_bounds(
        surface: Surface,
        name: &str,
        labels: Vec<(&'static str, String)>,
        bounds: &[f64],
    ) -> Self {
        let lines = if surface.is_histogram() {
            let buckets = bounds
                .iter()
                .copied()
                .chain([f64::INFINITY])
                .map(Part::Bucket);
            let counts = buckets.chain([Part::Count]);
            let counts = counts.map(|part| Line::new(part, vec![Value::Integer(0)]));
            counts
                .chain([Line::new(Part::Sum, vec![Value::Float(0.0)])])
                .collect()
        } else {
            vec![Line::new(Part::Value, Vec::new())]
        };
        Self {
            surface,
            is_event: false,
            name: name.into(),
            labels,
            time_us: 0,
            has_moved_its_start: false,
            first: None,
            lines,
        }
    }

    pub(super) fn unseen(&self) -> Self {
        let fresh = |line: &Line| Line::new(line.part, line.history.clone());
        Self {
            first: None,
            lines: self.lines.iter().map(fresh).collect(),
            ..self.clone()
        }
    }

    /// Works out what a call with this value makes of the series.
    pub fn apply(&mut self, value: Value) {
        for line in &mut self.lines {
            // OTLP advises to leave out a sum that can fall.
            line.may_be_absent |= line.part == Part::Sum && value.as_f64() < 0.0;
            match line.part {
                Part::Value if self.surface != Surface::Increment => line.set(value),
                Part::Value | Part::Sum => line.raise(value),
                Part::Bucket(bound) if value.as_f64() > bound => {}
                Part::Count | Part::Bucket(_) => line.raise(Value::Integer(1)),
            }
        }
    }

    /// A histogram starts again from nothing.
    pub fn reset(&mut self) {
        for line in &mut self.lines {
            line.set(match line.part {
                Part::Sum => Value::Float(0.0),
                _ => Value::Integer(0),
            });
        }
    }

    pub(super) fn keep_last_values(&mut self, count: usize) {
        for line in &mut self.lines {
            line.history
                .drain(..line.history.len().saturating_sub(count));
            line.sightings
                .drain(..line.sightings.len().saturating_sub(count));
        }
    }

    pub(super) fn has_name_of(&self, point: &Point) -> bool {
        point.name.contains(self.name.trim_end_matches("_total"))
    }

    pub(super) fn has_labels_of(&self, point: &Point) -> bool {
        let seen = |name: &str| point.labels.get(name).map_or("", String::as_str);
        self.labels.iter().all(|(name, value)| seen(name) == value)
    }

    pub(super) fn begin_scrape(&mut self) {
        self.lines
            .iter_mut()
            .for_each(|line| line.sightings.clear());
    }

    fn part_of(&self, point: &Point) -> Option<Part> {
        if COMPANIONS.iter().any(|suffix| point.name.ends_with(suffix)) {
            None
        } else if !self.surface.is_histogram() {
            Some(Part::Value)
        } else if let Some(bound) = point.labels.get("le") {
            Some(Part::Bucket(bound.parse().unwrap_or(f64::NAN)))
        } else {
            let is_named = |part: &Part| point.name.ends_with(&part.suffix()[1..]);
            [Part::Count, Part::Sum].into_iter().find(is_named)
        }
    }

    /// Only a scrape is known to keep names, so elsewhere a series goes by its labels.
    pub(super) fn see(&mut self, point: &Point, format: Format) -> Result<Sighting, Alteration> {
        let format = if self.is_event {
            format.for_events()
        } else {
            format
        };
        let Some(part) = self.part_of(point) else {
            return Ok(Sighting::Unrelated);
        };
        let has_our_name = self.has_name_of(point);
        let Some(line) = self.lines.iter_mut().find(|line| line.part == part) else {
            return Err(
                Change::Histogram.as_in(format!("has {}, which it was not given", part.words()))
            );
        };
        if !has_our_name && !line.has_had(point.value, format) {
            return Ok(Sighting::Unrelated);
        }
        if let Some(defect) = point.defect {
            let change = if part == Part::Value {
                Change::Value
            } else {
                Change::MalformedHistogram
            };
            return Err(change.as_in(defect));
        }
        let is_usual_name = self.name == self.surface.name();
        if format == Format::Scrape
            && is_usual_name
            && point.name != self.name.clone() + part.suffix()
        {
            return Err(Change::Name.as_in(format!("is named {}, not {}", point.name, self.name)));
        }
        for (name, published) in &self.labels {
            // No source says under which name an event's text goes.
            if self.is_event && point.labels.values().any(|seen| seen == published) {
                continue;
            }
            match point.labels.get(*name) {
                Some(seen) if seen == published => {}
                Some(seen) => {
                    let change = match () {
                        () if self.labels.iter().any(|it| it.1 == *seen) => Change::LabelsSwapped,
                        () if published.starts_with(seen) => Change::LabelCut,
                        () => Change::LabelValue,
                    };
                    let [seen, published] = [seen, published].map(|it| quoted(it, Some(it)));
                    let how = format!("has {seen} for {published} in label {name}");
                    return Err(self.with_labels(change.as_in(how), point));
                }
                // To Prometheus an empty label is an absent one.
                None if published.is_empty() && format != Format::Otlp => {}
                None => {
                    let how = format!("lacks the label {name}");
                    return Err(self.with_labels(Change::LabelMissing.as_in(how), point));
                }
            }
        }
        let first = self.first.get_or_insert_with(|| point.clone());
        self.has_moved_its_start |= !point.is_delta && point.start_ns != first.start_ns;
        line.see(point, format)
    }

    /// Shows the first labels that differ, as a scrape would.
    fn with_labels(&self, alteration: Alteration, point: &Point) -> Alteration {
        let differing = self
            .labels
            .iter()
            .filter(|(name, sent)| point.labels.get(*name) != Some(sent));
        let pair = |name, value: &String| format!("{name}={}", shown(value));
        let sent = differing
            .clone()
            .take(3)
            .map(|(name, value)| pair(name, value));
        let arrived = differing
            .take(3)
            .filter_map(|(name, _)| Some(pair(name, point.labels.get(*name)?)));
        let series = |pairs: Vec<String>| format!("{}{{{}}}", point.name, pairs.join(", "));
        alteration.with_example(series(sent.collect()), series(arrived.collect()))
    }

    /// What a scrape must show in the end.
    pub(super) fn last_values(&self) -> impl Iterator<Item = ScrapedLine> {
        self.lines
            .iter()
            .filter(|line| !line.may_be_absent)
            .filter_map(|line| {
                Some(ScrapedLine {
                    name: self.name.clone() + line.part.suffix(),
                    bound: match line.part {
                        Part::Bucket(bound) => Some(bound.to_bits()),
                        _ => None,
                    },
                    value: line.history.last()?.as_f64().to_bits(),
                    integer: match *line.history.last()? {
                        Value::Integer(exact) => u64::try_from(exact).ok(),
                        _ => None,
                    },
                })
            })
    }

    pub(super) fn has_had(&self, value: Value, format: Format) -> bool {
        self.lines.iter().any(|line| line.has_had(value, format))
    }

    /// For a series of one number, whatever the point's name and labels.
    pub(super) fn see_value(
        &mut self,
        point: &Point,
        format: Format,
    ) -> Result<Sighting, Alteration> {
        self.first.get_or_insert_with(|| point.clone());
        self.lines[0].see(point, format)
    }

    pub(super) fn progress(&self) -> Progress {
        let Some(line) = self.lines.iter().find(|line| line.is_awaited()) else {
            return Progress::Whole;
        };
        let part = line.part.words();
        match (&self.first, line.latest.zip(line.history.last())) {
            (None, _) => Progress::Unseen,
            (_, None) => Progress::Partial(line.part.change().as_in(format!("lacks {part}"))),
            (_, Some((seen, last))) => {
                let change = if line.part == Part::Value {
                    Change::Stale
                } else {
                    Change::Histogram
                };
                Progress::Partial(change.as_in(format!("stays at {seen} for {last} as {part}")))
            }
        }
    }
}
