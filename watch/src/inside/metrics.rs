//! A metrics context: works out the value that each series should have.

use std::hash::{Hash, Hasher};

use super::source::{self, Source};
use super::{Call, Map, Process};
use crate::digest;
use crate::event::{Api, Event, MistakeKind, Number, Place, ValueState};

/// Further series are not followed, so that memory has a bound.
const MOST_SERIES: usize = 100_000;

type Labels = Vec<(String, String)>;

#[derive(Default)]
pub(super) struct Metrics {
    constant_labels: Labels,
    label_sets: Map<u64, Vec<String>>,
    /// By a digest of the name and the label values.
    series: Map<u64, Series>,
    histograms: Map<u64, Histogram>,
    bases: Map<u64, Base>,
    min_sample_interval: u64,
}

struct Series {
    id: u64,
    total: u64,
}

struct Base {
    name: String,
    bounds: Vec<f64>,
    label_set: u64,
    has_timer: bool,
}

struct Histogram {
    name: String,
    bounds: Vec<f64>,
    /// The ids of the series for the sum, the count and each bound.
    series: Vec<u64>,
    /// For each bound, the values up to it and above the one before.
    buckets: Vec<u64>,
    count: u64,
    sum: f64,
    /// The library flushes it by itself.
    has_timer: bool,
    was_reset: bool,
    /// The first observation since its last flush, and the doubt about that.
    unflushed: Option<(Place, u64)>,
}

pub(super) fn watch(call: &mut Call, action: &str) {
    let Some(mut source) = source::hold_started(call, Api::Metrics) else {
        return call.pass_on();
    };
    let Source {
        key,
        metrics,
        set_up,
        ..
    } = &mut *source;
    let (source, api, set_up) = (*key, Api::Metrics, set_up.unwrap_or_default());
    match (action, &*metrics) {
        ("create_context", _) => {}
        ("destroy_context", Some(metrics)) => {
            metrics.settle(call.process(), source);
            call.process().announce_closing();
        }
        (_, None) => call.out_of_order("on a source that had no metrics context"),
        _ => {}
    }
    if !call.make() {
        return;
    }
    match (action, &mut *metrics) {
        ("create_context", _) => *metrics = Some(Metrics::default()),
        ("destroy_context", _) => {
            *metrics = None;
            call.process().send(&Event::Destroyed {
                source,
                api: Some(api),
            });
        }
        ("flush", _) => call.process().send(&Event::Flushed { source, api }),
        (_, Some(metrics)) => metrics.follow(call, action, source, set_up),
        (_, None) => {}
    }
}

/// The name and the label values of a sample, as they lie in the program.
struct Key<'c>(&'c Call<'c>, u64, &'c [u64]);

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self(call, set, values) = self;
        set.hash(state);
        for address in [call.word(2)].iter().chain(*values) {
            call.bytes_at(*address).hash(state);
        }
    }
}

impl Metrics {
    fn follow(&mut self, call: &Call, action: &str, source: u64, set_up: u64) {
        let id = call.word(1);
        match action {
            "add_counter" | "add_counter_increment" | "add_gauge" | "add_gauge_uint64" => {
                self.add(call, action, source, set_up);
            }
            "add_constant_label" => {
                let (name, value) = (call.text(1), call.text(2));
                self.constant_labels.retain(|(known, _)| *known != name);
                self.constant_labels.push((name.into(), value.into()));
                // Later samples belong to other series.
                self.series.clear();
            }
            "add_label_names" => {
                let names = call
                    .texts(1, call.word(2) as usize)
                    .map(Into::into)
                    .collect();
                self.label_sets.insert(call.received(3), names);
            }
            "set_min_sample_interval_us" => self.min_sample_interval = call.word(1),
            "add_histogram" => {
                let base = Base::of(call, 2, 0);
                self.add_histogram(call, set_up, call.received(7), &base, 6);
            }
            "add_base_histogram" => drop(
                self.bases
                    .insert(call.received(6), Base::of(call, 1, call.word(5))),
            ),
            "base_histogram_observe" => {
                let child = call.received(3);
                if !self.histograms.contains_key(&child)
                    && let Some(base) = self.bases.remove(&id)
                {
                    self.add_histogram(call, set_up, child, &base, 2);
                    self.bases.insert(id, base);
                }
                if let Some(histogram) = self.histograms.get_mut(&child) {
                    histogram.observe(call);
                }
            }
            "histogram_remove" => drop(self.histograms.remove(&id)),
            _ => match (action, self.histograms.get_mut(&id)) {
                ("histogram_observe", Some(histogram)) => histogram.observe(call),
                ("histogram_flush", Some(histogram)) => {
                    histogram.flush(call, source, self.min_sample_interval > 0)
                }
                ("set_histogram_flush_interval_target", Some(histogram)) => {
                    histogram.has_timer = call.word(2) > 0;
                    call.clear(
                        histogram
                            .unflushed
                            .take_if(|_| histogram.has_timer)
                            .map(|it| it.1),
                    );
                }
                _ => {}
            },
        }
    }

    /// `values` is the place of the label values among the arguments.
    fn labels(&self, call: &Call, set: u64, values: usize) -> Labels {
        let names = self.label_sets.get(&set).map_or(&[][..], Vec::as_slice);
        let own = names
            .iter()
            .cloned()
            .zip(call.texts(values, names.len()).map(Into::into));
        let constant = self
            .constant_labels
            .iter()
            .filter(|(name, _)| !names.contains(name));
        own.chain(constant.cloned()).collect()
    }

    fn add(&mut self, call: &Call, action: &str, source: u64, set_up: u64) {
        // A double is not among the words.
        let at = if action == "add_gauge" { 3 } else { 4 };
        let set = call.word(at);
        let count = self.label_sets.get(&set).map_or(0, Vec::len);
        let key = digest(Key(call, set, call.array(call.word(at + 1), count)));
        if !self.series.contains_key(&key) {
            if self.series.len() == MOST_SERIES {
                return call.process().sender.note_gap();
            }
            let id = declare(
                call.process(),
                set_up,
                call.text(2).into(),
                self.labels(call, set, at + 1),
            );
            self.series.insert(key, Series { id, total: 0 });
        }
        let Some(series) = self.series.get_mut(&key) else {
            return;
        };
        let (before, given) = (series.total, call.word(3));
        if action == "add_counter" && given < before {
            let what = format!(
                "lowered the counter {:?} from {before} to {given}",
                call.text(2)
            );
            call.send_mistake(MistakeKind::CounterFalls, what);
        }
        series.total = if action == "add_counter_increment" {
            before.wrapping_add(given)
        } else {
            given
        };
        let value = match action {
            "add_gauge" => Number::Float(call.float()),
            _ => Number::Integer(series.total),
        };
        let state = match self.min_sample_interval {
            0 => ValueState::Exact,
            u64::MAX => return,
            _ => ValueState::Approximate,
        };
        call.process().send(&Event::Value {
            source,
            place: call.place,
            series: series.id,
            value,
            state,
        });
    }

    fn add_histogram(&mut self, call: &Call, set_up: u64, id: u64, base: &Base, values: usize) {
        if self.histograms.len() * (base.bounds.len() + 2) >= MOST_SERIES {
            return call.process().sender.note_gap();
        }
        let labels = self.labels(call, base.label_set, values);
        let part = |suffix: &str, bound: Option<&f64>| {
            let bound = bound.map(|it| ("le".to_owned(), it.to_string()));
            let labels = labels.iter().cloned().chain(bound).collect();
            declare(
                call.process(),
                set_up,
                format!("{}{suffix}", base.name),
                labels,
            )
        };
        let buckets = base.bounds.iter().map(|bound| part("_bucket", Some(bound)));
        let histogram = Histogram {
            name: base.name.clone(),
            bounds: base.bounds.clone(),
            series: [part("_sum", None), part("_count", None)]
                .into_iter()
                .chain(buckets)
                .collect(),
            buckets: vec![0; base.bounds.len()],
            count: 0,
            sum: 0.0,
            has_timer: base.has_timer,
            was_reset: false,
            unflushed: None,
        };
        self.histograms.insert(id, histogram);
    }

    /// Passes on what the histograms hold and have not published.
    pub fn settle(&self, process: &Process, source: u64) {
        for histogram in self.histograms.values() {
            if let Some((place, _)) = histogram.unflushed.filter(|_| !histogram.was_reset) {
                histogram.send(process, source, place, ValueState::Withheld);
            }
        }
    }
}

fn declare(process: &Process, set_up: u64, name: String, labels: Labels) -> u64 {
    let id = digest((set_up, &name, &labels));
    process.send(&Event::Series { id, name, labels });
    id
}

impl Base {
    /// Both calls take the name, the bounds, their number and the label set in a row, from `name` on.
    fn of(call: &Call, name: usize, flush_ms: u64) -> Self {
        Self {
            name: call.text(name).into(),
            bounds: call
                .array(call.word(name + 1), call.word(name + 2) as usize)
                .into(),
            label_set: call.word(name + 3),
            has_timer: flush_ms > 0,
        }
    }
}

impl Histogram {
    fn observe(&mut self, call: &Call) {
        let value = call.float();
        (self.count, self.sum) = (self.count + 1, self.sum + value);
        if let Some(at) = self.bounds.iter().position(|bound| value <= *bound) {
            self.buckets[at] += 1;
        }
        if self.unflushed.is_none() && !self.has_timer {
            let what = format!(
                "gave the histogram {:?} a value that no metrics_histogram_flush followed",
                self.name
            );
            self.unflushed = Some((
                call.place,
                call.doubt(MistakeKind::HistogramNotFlushed, what),
            ));
        }
    }

    fn flush(&mut self, call: &Call, source: u64, may_be_skipped: bool) {
        let resets = call.word(3) as u8 != 0;
        // No source says what a receiver shows after a reset.
        self.was_reset |= resets;
        let state = match self.was_reset || self.has_timer || may_be_skipped {
            true => ValueState::Approximate,
            false => ValueState::Exact,
        };
        self.send(call.process(), source, call.place, state);
        call.clear(self.unflushed.take().map(|it| it.1));
    }

    fn send(&self, process: &Process, source: u64, place: Place, state: ValueState) {
        let up_to = self.buckets.iter().scan(0, |total, count| {
            *total += count;
            Some(*total)
        });
        let counts = [self.count].into_iter().chain(up_to).map(Number::Integer);
        let values = [Number::Float(self.sum)].into_iter().chain(counts);
        for (&series, value) in self.series.iter().zip(values) {
            process.send(&Event::Value {
                source,
                place,
                series,
                value,
                state,
            });
        }
    }
}
