//! A metrics context: labels, running totals and intervals.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use prost::Message;

use super::faults::{lifecycle, prometheus as fault};
use super::histogram::{Histogram, Histograms};
use super::page::Kind;
use super::points::{Label, Point, Reading, add_labels};
use super::stream::Stream;
use super::{in_order, known, now_us, quirks, valid};
use crate::abi::Answer;

static CONTEXTS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy)]
pub enum Sample {
    Counter(u64),
    Increment(u64),
    Gauge(f64),
    UnsignedGauge(u64),
}

struct Series {
    total: u64,
    start_us: u64,
    /// When the last sample was kept.
    kept_us: Option<u64>,
    samples: u64,
}

pub struct Metrics {
    pub histograms: Histograms,
    pub min_sample_interval_us: u64,
    /// Zero means that only the caller flushes.
    pub flush_interval: Duration,
    last_flush: Instant,
    is_first: bool,
    constant_labels: Vec<Label>,
    label_sets: Vec<Vec<String>>,
    series: HashMap<(String, Vec<Label>), Series>,
}

impl Metrics {
    pub fn new() -> Answer<Self> {
        static HAD_ONE: AtomicBool = AtomicBool::new(false);
        let alone = CONTEXTS.load(Ordering::Relaxed) == 0;
        in_order(
            alone || !quirks::ONE_METRICS_CONTEXT.active(),
            "the process has a metrics context",
        )?;
        CONTEXTS.fetch_add(1, Ordering::Relaxed);
        Ok(Self {
            histograms: Histograms::default(),
            min_sample_interval_us: 0,
            flush_interval: Duration::from_millis(if quirks::METRICS_DEFAULT_INTERVAL.active() {
                100
            } else {
                0
            }),
            last_flush: Instant::now(),
            is_first: !HAD_ONE.swap(true, Ordering::Relaxed),
            constant_labels: Vec::new(),
            label_sets: Vec::new(),
            series: HashMap::new(),
        })
    }

    pub fn add_constant_label(&mut self, label: Label) {
        self.constant_labels
            .retain(|other| other.name != label.name);
        if self.constant_labels.is_empty() || !fault::CONSTANT_LABEL_DROPPED.active() {
            self.constant_labels.push(label);
        }
    }

    pub fn add_label_set(&mut self, names: Vec<String>) -> Answer<usize> {
        valid(
            !names.is_empty() || !lifecycle::METRICS_EMPTY_LABEL_SET_REFUSED.active(),
            "the label set is empty",
        )?;
        self.label_sets.push(names);
        Ok(self.label_sets.len() - 1)
    }

    pub fn label_names(&self, set: usize) -> Answer<&Vec<String>> {
        known(self.label_sets.get(set), "there is no such label set")
    }

    /// Pairs the names of a set with the caller's values, which `values` reads given their number.
    pub fn labels(
        &self,
        set: usize,
        values: impl FnOnce(usize) -> Answer<Vec<String>>,
    ) -> Answer<Vec<Label>> {
        let names = self.label_names(set)?;
        let mut values = values(names.len())?;
        if fault::LABEL_VALUES_REVERSED.active() {
            values.reverse();
        }
        if !self.is_first && fault::LATER_CONTEXT_DROPS_LABEL.active() {
            values.pop();
        }
        if fault::LABEL_CUT_AT_127.active() {
            values.iter_mut().for_each(|value| cut(value, 127));
        }
        let mut labels = Vec::new();
        add_labels(
            &mut labels,
            names
                .iter()
                .zip(values)
                .map(|(name, value)| Label::new(name, value)),
        );
        Ok(labels)
    }

    pub fn add(
        &mut self,
        stream: &mut Stream,
        time_us: u64,
        name: String,
        labels: Vec<Label>,
        sample: Sample,
    ) -> Answer {
        valid(!name.is_empty(), "the name is empty")?;
        let time_us = if time_us == 0 { now_us() } else { time_us };
        let interval = if fault::MIN_INTERVAL_IGNORED.active() {
            0
        } else if fault::MIN_INTERVAL_IN_MILLISECONDS.active() {
            self.min_sample_interval_us.saturating_mul(1000)
        } else if fault::MIN_INTERVAL_IN_NANOSECONDS.active() {
            self.min_sample_interval_us / 1000
        } else {
            self.min_sample_interval_us
        };
        let shared = interval > 0 && fault::MIN_INTERVAL_SHARED.active();
        let key = (
            name.clone(),
            if shared { Vec::new() } else { key_of(&labels) },
        );
        if fault::SERIES_PAST_2000_LOST.active()
            && self.series.len() >= 2000
            && !self.series.contains_key(&key)
        {
            return Ok(());
        }
        if fault::POINT_LEAKS.active() {
            crate::catalogue::leak(32);
        }
        let series = self.series.entry(key).or_insert(Series {
            total: 0,
            start_us: time_us,
            kept_us: None,
            samples: 0,
        });
        series.samples += 1;
        if series.samples > 1500
            && matches!(sample, Sample::Gauge(_))
            && fault::GAUGE_FREEZES.active()
        {
            return Ok(());
        }
        let reading = series.take(sample);
        let clock = if quirks::METRICS_INTERVAL_BY_OWN_CLOCK.active() {
            now_us()
        } else {
            time_us
        };
        if interval == u64::MAX
            || series
                .kept_us
                .is_some_and(|kept| clock.abs_diff(kept) < interval)
        {
            return Ok(());
        }
        series.kept_us = Some(clock);
        let point = Point {
            name,
            labels,
            time_us,
            start_us: series.start_us.min(time_us),
            reading: Some(reading),
            ..Point::default()
        };
        self.publish(stream, point);
        Ok(())
    }

    fn publish(&self, stream: &mut Stream, mut point: Point) {
        if fault::NAME_CUT_AT_63.active() {
            cut(&mut point.name, 63);
        }
        add_labels(&mut point.labels, self.constant_labels.iter().cloned());
        stream.push(Kind::Point, &[&point.encode_to_vec()]);
    }

    pub fn flush_histogram(
        &mut self,
        stream: &mut Stream,
        id: usize,
        time_us: u64,
        reset: bool,
    ) -> Answer {
        let point = self.histograms.get(id)?.flush(time_us, reset);
        self.publish(stream, point);
        Ok(())
    }

    /// Buffers the changed histograms that are `chosen`, and says whether there were any.
    pub fn publish_histograms(
        &mut self,
        stream: &mut Stream,
        chosen: impl Fn(&Histogram) -> bool,
    ) -> bool {
        let points = self.histograms.flush_changed(chosen);
        let any = !points.is_empty();
        points
            .into_iter()
            .for_each(|point| self.publish(stream, point));
        any
    }

    pub fn flush_if_due(&mut self, stream: &mut Stream) {
        let histograms = self.publish_histograms(stream, Histogram::is_due);
        if histograms
            || (!self.flush_interval.is_zero() && self.last_flush.elapsed() >= self.flush_interval)
        {
            stream.flush();
            self.last_flush = Instant::now();
        }
    }
}

/// What tells the series of one name apart.
pub fn key_of(labels: &[Label]) -> Vec<Label> {
    match fault::LABEL_VALUES_RUN_TOGETHER.active() {
        true => vec![Label::new(
            "",
            String::from_iter(labels.iter().map(|it| &*it.value)),
        )],
        false => labels.to_vec(),
    }
}

/// As a fixed buffer does.
pub fn cut(text: &mut String, bytes: usize) {
    *text = String::from_utf8_lossy(&text.as_bytes()[..bytes.min(text.len())]).into();
}

impl Drop for Metrics {
    fn drop(&mut self) {
        CONTEXTS.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Series {
    fn take(&mut self, sample: Sample) -> Reading {
        self.total = match sample {
            Sample::Gauge(value) if fault::GAUGE_LOSES_PRECISION.active() => {
                return Reading::Gauge((value as f32).into());
            }
            Sample::Gauge(value) => return Reading::Gauge(value),
            Sample::UnsignedGauge(value) => return Reading::UnsignedGauge(value),
            Sample::Counter(value) if fault::COUNTER_ACCUMULATES.active() => {
                self.total.wrapping_add(value)
            }
            Sample::Counter(value) => value,
            Sample::Increment(delta) if fault::INCREMENT_REPLACES.active() => delta,
            Sample::Increment(_) if fault::DROPS_RARE_INCREMENT.rarely() => self.total,
            Sample::Increment(delta) => self.total.wrapping_add(delta),
        };
        Reading::Counter(self.total)
    }
}
