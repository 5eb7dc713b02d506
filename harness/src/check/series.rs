//! Reconciles metrics and typed events with the series that a receiver shows. A receiver may merge
//! values, so only the last of each series is compared.

use std::collections::BTreeMap;
use std::time::Duration;

use doca_hil_receivers::prometheus::{Labels, Value};
use doca_hil_watch::digest;
use doca_hil_watch::event::{Number, Place, RecordKind, ValueState};

use super::fate::{Fate, Share};
use super::published::{Latest, Owed, Series, Surface};
use super::{Map, schema};
use crate::Stop;
use crate::steps::delivery::signals::{Format, Point};
use crate::steps::exporter::Value as Field;
use crate::steps::ledger::Balance;

/// Further series are passed over, and the program's own then count as unknown.
const MOST_SERIES: usize = 400_000;

/// The latest value of each series that has arrived, by its name and its labels.
#[derive(Default)]
pub(super) struct Arrived {
    by_name: Map<String, Map<Labels, Shown>>,
    count: usize,
}

#[derive(Clone, Copy, PartialEq)]
struct Shown {
    value: Value,
    time_ns: Option<i128>,
    /// It was so before the program had published anything.
    is_earlier: bool,
}

/// What a series must show.
#[derive(PartialEq)]
enum Demand {
    Nothing,
    AnyValue,
    Last,
}

/// A receiver may rewrite what Prometheus forbids in a name, and add or drop a counter's suffix.
fn plain(name: &str) -> String {
    name.trim_end_matches("_total")
        .replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}

impl Arrived {
    pub fn see(&mut self, mut point: Point, is_pushed: bool) {
        if let Some(bound) = point.labels.get_mut("le")
            && let Ok(number) = bound.parse::<f64>()
        {
            *bound = number.to_string();
        }
        let family = self.by_name.entry(plain(&point.name)).or_default();
        let mut shown = Shown {
            value: point.value,
            time_ns: point.time_ns,
            is_earlier: false,
        };
        match family.get_mut(&point.labels) {
            Some(before) if point.is_delta => {
                shown.value = match before.value.as_integer().zip(point.value.as_integer()) {
                    Some((before, change)) => Value::Integer(before.saturating_add(change)),
                    None => Value::Float(before.value.as_f64() + point.value.as_f64()),
                };
                *before = shown;
            }
            // Requests may overtake each other.
            Some(before) if is_pushed && shown.time_ns < before.time_ns => {}
            Some(before) if (before.value, before.time_ns) == (shown.value, shown.time_ns) => {}
            Some(before) => *before = shown,
            None if self.count < MOST_SERIES => {
                self.count += 1;
                family.insert(point.labels, shown);
            }
            None => {}
        }
    }

    pub fn mark_as_earlier(&mut self) {
        self.by_name
            .values_mut()
            .flat_map(Map::values_mut)
            .for_each(|it| it.is_earlier = true);
    }

    /// The series of one name, by a digest of the values that they have for these labels.
    fn project(&self, name: &str, labels: &[&String]) -> Map<u64, Vec<Shown>> {
        let mut projected = Map::<u64, Vec<Shown>>::default();
        for (has, shown) in self.by_name.get(&plain(name)).into_iter().flatten() {
            // To Prometheus an empty label is an absent one.
            let value = |name: &&String| {
                has.get(*name)
                    .or_else(|| has.get(&plain(name)))
                    .map_or("", String::as_str)
            };
            projected
                .entry(digest(Vec::from_iter(labels.iter().map(value))))
                .or_default()
                .push(*shown);
        }
        projected
    }

    pub fn fate_of_metrics(&self, share: &Share, format: Format, deadline: Duration) -> Fate {
        let mut families = BTreeMap::<(&String, Vec<&String>), Vec<_>>::new();
        for (series, latest) in series_of(share) {
            let labels = series.labels.iter().map(|it| &it.0).collect();
            families
                .entry((&series.name, labels))
                .or_default()
                .push((series, latest));
        }
        let mut balance = Balance::new(
            "series",
            families.values().map(Vec::len).sum::<usize>() as u64,
        );
        let (mut compared, mut only_earlier, mut has_known_name) = (0, 0, false);
        for ((name, labels), mut all) in families {
            let projected = self.project(name, &labels);
            has_known_name |= !projected.is_empty();
            all.sort_by_key(|it| &it.0.labels);
            for (series, latest) in all {
                let values = Vec::from_iter(series.labels.iter().map(|it| it.1.as_str()));
                let shown = projected
                    .get(&digest(values))
                    .map_or(&[][..], Vec::as_slice);
                let (demand, last) = (demand(share, latest, deadline), value_of(latest.value));
                // A scrape may print any number as a double, with a double's six digits.
                let is_last = |it: &&Shown| {
                    format.carries(it.value, last)
                        || (matches!(it.value, Value::Float(_))
                            && format.carries(it.value, Value::Float(last.as_f64())))
                };
                let mut right = shown
                    .iter()
                    .filter(|it| demand != Demand::Last || is_last(it));
                match (
                    right.clone().any(|it| !it.is_earlier),
                    right.next(),
                    shown.iter().find(|it| !it.is_earlier),
                ) {
                    (true, ..) => {
                        balance.intact += 1;
                        compared += u64::from(demand == Demand::Last);
                    }
                    _ if demand == Demand::Nothing => {}
                    (_, Some(_), _) => only_earlier += 1,
                    (_, _, Some(seen)) => balance.altered.add(format_args!(
                        "{} shows {} for {last}",
                        title(series),
                        seen.value
                    )),
                    _ => balance.missing.add(format_args!("{}", title(series))),
                }
            }
        }
        let (intact, all) = (balance.intact, balance.sent);
        let doubt = if only_earlier > 0 {
            Some(format!(
                "{only_earlier} series show what they showed before the program began, which is also what it published"
            ))
        } else if !balance.is_even() && self.count >= MOST_SERIES {
            Some(format!(
                "the receiver shows over {MOST_SERIES} series, which is more than is read"
            ))
        } else if !has_known_name
            && self.count > 0
            && format != Format::Scrape
            && !share.published.has(Surface::Typed)
        {
            Some("series arrived, but under other names than the program's, and no source says how names are mapped".into())
        } else {
            None
        };
        match doubt {
            // It may yet change, so it is waited for.
            Some(_) if share.owing == Owed::Flushed => Fate::Nothing(balance.finding()),
            Some(doubt) => Fate::Unknown(Stop::inconclusive(doubt)),
            None if !balance.is_even() && intact + balance.altered.count == 0 => {
                Fate::Nothing(balance.finding())
            }
            None if !balance.is_even() => Fate::Partly(balance.finding()),
            None if intact == 0 => Fate::not_yet_flushed(Surface::Metrics),
            None => Fate::Whole(format!(
                "{intact} of {all} series arrived, and the last value of {compared} was compared"
            )),
        }
    }

    /// A scrape has been seen to show each numeric field under its own name. Of the other routes nothing is known.
    pub fn fate_of_events(&self, share: &Share, format: Format) -> Fate {
        let mut last_values = BTreeMap::<String, Vec<Value>>::new();
        for (kind, sample) in share.sources().flat_map(|it| &it.samples) {
            let RecordKind::Typed(id) = kind else {
                continue;
            };
            let (Some(of_type), Some((_, record))) = (share.published.types.get(id), &sample.last)
            else {
                continue;
            };
            for (column, _, bytes) in schema::columns(&of_type.declared, record) {
                // An 8-bit field is scraped as a character.
                let value = match column.read(bytes)[..] {
                    _ if column.kind.size() == 1 => continue,
                    [Field::Signed(it)] => it as f64,
                    [Field::Unsigned(it)] => it as f64,
                    [Field::Float(it)] => it,
                    _ => continue,
                };
                last_values
                    .entry(plain(&column.name))
                    .or_default()
                    .push(Value::Float(value));
            }
        }
        let is_settled = share.owed() == share.count();
        let mut balance = Balance::new("fields of typed events", last_values.len() as u64);
        for (field, values) in &last_values {
            let named = self
                .by_name
                .iter()
                .filter(|(name, _)| *name == field || name.ends_with(&format!("_{field}")));
            let shown = Vec::from_iter(
                named
                    .flat_map(|it| it.1.values())
                    .filter(|it| !it.is_earlier),
            );
            let is_last = |it: &&Shown| {
                values
                    .iter()
                    .any(|last| Format::Scrape.carries(it.value, *last))
            };
            match shown.first() {
                Some(seen) if is_settled && !shown.iter().any(is_last) => {
                    balance.altered.add(format_args!(
                        "{field} shows {} for {}",
                        seen.value, values[0]
                    ));
                }
                Some(_) => balance.intact += 1,
                None => {}
            }
        }
        let is_promised = format == Format::Scrape
            && !last_values.is_empty()
            && !share.published.has(Surface::Metrics);
        match (balance.intact, balance.altered.count) {
            (0, 0) if share.owed() == 0 => Fate::not_yet_flushed(Surface::Typed),
            (0, 0) if is_promised || (share.owing == Owed::Flushed && format != Format::Scrape) => {
                Fate::Nothing(Stop::broken(format!(
                    "no field of the {} typed events is shown",
                    share.count()
                )))
            }
            (_, 1..) if format == Format::Scrape || share.owing == Owed::Flushed => {
                Fate::Partly(balance.finding())
            }
            (1.., 0) => Fate::Sampled(format!(
                "{} fields of the typed events are shown; a series keeps only its last value",
                balance.intact
            )),
            _ => Fate::Unknown(Stop::untested(
                "the typed events are not recognised there, and no source says how they would be shown",
            )),
        }
    }
}

pub(super) fn series_of<'a>(share: &Share<'a>) -> impl Iterator<Item = (&'a Series, &'a Latest)> {
    let all = share
        .published
        .series
        .values()
        .filter_map(|it| Some((it, it.latest.as_ref()?)));
    all.filter(|(_, latest)| {
        share.surface == Surface::Metrics && share.set_ups.contains(&latest.set_up)
    })
}

/// Where a histogram got a value that the program never flushed.
pub(super) fn withheld(share: &Share) -> Option<Place> {
    series_of(share)
        .find(|it| it.1.state == ValueState::Withheld)
        .map(|it| it.1.place)
}

fn demand(share: &Share, latest: &Latest, deadline: Duration) -> Demand {
    let is_owed = |(number, time)| match share.published.sources.get(&latest.source) {
        // A receiver may lag, and its endpoint went with the process.
        Some(source) if source.is_cut_short => {
            number < share.owed_by(source) && share.published.now - time > deadline
        }
        _ if share.owing == Owed::AtTheEnd => true,
        Some(source) => number < share.owed_by(source),
        None => number < u64::MAX,
    };
    match latest.samples.map(is_owed) {
        [_, true] if latest.state != ValueState::Approximate && !latest.is_shared => Demand::Last,
        [false, false] => Demand::Nothing,
        _ => Demand::AnyValue,
    }
}

fn value_of(number: Number) -> Value {
    match number {
        Number::Integer(integer) => Value::Integer(integer.into()),
        Number::Float(float) => Value::Float(float),
    }
}

fn title(series: &Series) -> String {
    let labels = Vec::from_iter(
        series
            .labels
            .iter()
            .map(|(name, value)| format!("{name}={value:?}")),
    );
    format!("{}{{{}}}", series.name, labels.join(","))
}
