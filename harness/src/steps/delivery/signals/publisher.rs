//! Makes the metrics calls, or reports typed events in their place, and enters each in the account.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::{Duration, Instant};

use doca_hil_receivers::prometheus::Value;

use super::family::Family;
use super::logs::LogContext;
use super::published::{Content, Format, Published, SeriesEntry, token};
use super::surface::{BOUNDS, Surface};
use super::typed::{EventTypes, INDEX_FIELD, field_of};
use crate::steps::exporter::{BaseHistogram, EventSource, Exporter, Histogram, LabelSet, Metrics};
use crate::steps::ledger::Stamp;
use crate::{Call, Dut, Outcome, Stop, legal};

pub(super) const LABELS: [&str; 3] = ["hil_series", "hil_port", "hil_note"];
const CONSTANT_LABELS: [&str; 2] = ["hil_run", "hil_origin"];
/// Longer than any case, so that a base histogram is flushed only when we ask.
pub(super) const NEVER_MS: u64 = 3_600_000;

/// A series that was entered in the account.
pub struct Series {
    stamp: Stamp,
    surface: Surface,
    name: String,
    labels: Vec<String>,
    /// Without one, it has the usual labels and bounds.
    family: Option<usize>,
    /// The types and the text of the events that play it.
    events: Option<(EventTypes, String)>,
    source: usize,
    steps: u64,
    histogram: Option<Histogram>,
}

impl Series {
    pub fn histogram(&self) -> Outcome<Histogram> {
        self.histogram
            .ok_or_else(|| Stop::inconclusive("the series has no histogram yet"))
    }

    /// Its next everyday value.
    pub fn next_value(&self) -> Value {
        self.surface.value(self.stamp, self.steps)
    }

    fn index(&self) -> usize {
        self.stamp.sequence as usize
    }
}

/// Series or log records that were published together.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    first: usize,
    end: usize,
}

impl Batch {
    pub(super) fn places(self) -> Range<usize> {
        self.first..self.end
    }
}

impl From<&Series> for Batch {
    fn from(series: &Series) -> Self {
        Self {
            first: series.index(),
            end: series.index() + 1,
        }
    }
}

pub(super) struct SourceState {
    pub source: EventSource,
    /// It is there once the source has a metrics context.
    label_set: Option<LabelSet>,
    base: Option<BaseHistogram>,
    has_events: bool,
}

/// The calls of a [`Delivery`](super::Delivery) that need no receiver. New series go to the newest
/// source.
pub struct Publisher {
    pub(super) sources: Vec<SourceState>,
    pub(super) published: Published,
    pub(super) log_context: Option<LogContext>,
    /// While it is there, new series are played by typed events.
    pub(super) events: Option<EventTypes>,
    pub(super) families: Vec<Family>,
    /// Those that a case has added to the context, before our usual ones.
    pub(super) more_constant_labels: Vec<(&'static str, String)>,
    /// The everyday series so far, and those that take new values before another is made.
    everyday: Vec<Series>,
    reusable: BTreeMap<&'static str, VecDeque<Series>>,
    exporter: Exporter,
    backdating_us: u64,
}

impl Publisher {
    pub(super) fn new(dut: &Dut, source: EventSource, format: Format) -> Outcome<Self> {
        let mut publisher = Self {
            sources: Vec::new(),
            published: Published::new(dut.marker(), format),
            log_context: None,
            events: None,
            families: Vec::new(),
            more_constant_labels: Vec::new(),
            everyday: Vec::new(),
            reusable: BTreeMap::new(),
            exporter: dut.exporter()?,
            backdating_us: 0,
        };
        publisher.adopt_source(source);
        Ok(publisher)
    }

    pub(super) fn adopt_source(&mut self, source: EventSource) {
        self.sources.push(SourceState {
            source,
            label_set: None,
            base: None,
            has_events: false,
        });
    }

    fn newest(&self) -> usize {
        self.sources.len() - 1
    }

    pub fn source(&self) -> &EventSource {
        &self.sources[self.newest()].source
    }

    /// The newest source's metrics calls, with a context made if it had none.
    pub fn metrics(&mut self) -> Outcome<Metrics<'_>> {
        if self.sources[self.newest()].label_set.is_none() {
            legal(self.source().metrics().create_context())?;
            self.adopt_context()?;
        }
        Ok(self.source().metrics())
    }

    /// Gives our labels to a context that the case has just made on the newest source.
    pub fn adopt_context(&mut self) -> Outcome {
        let (metrics, newest) = (self.source().metrics(), self.newest());
        for (name, value) in self.constant_labels() {
            legal(metrics.add_constant_label(name, &value))?;
        }
        let label_set = legal(metrics.add_label_names(&LABELS))?;
        (self.sources[newest].label_set, self.sources[newest].base) = (Some(label_set), None);
        Ok(())
    }

    /// Destroys the newest source's metrics context.
    pub fn end_context(&mut self) -> Outcome {
        let newest = self.newest();
        self.sources[newest].label_set = None;
        legal(self.source().metrics().destroy_context())
    }

    fn constant_labels(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let marker = self.published.next_stamp().marker;
        CONSTANT_LABELS
            .into_iter()
            .zip([format!("{marker:016x}"), "doca-hil".into()])
    }

    /// Later samples get a timestamp that lies this far back.
    pub fn backdate(&mut self, by: Duration) {
        self.backdating_us = by.as_micros() as u64;
    }

    fn timestamp(&self) -> Outcome<u64> {
        Ok(legal(self.exporter.timestamp())?.saturating_sub(self.backdating_us))
    }

    /// A new series, with no value yet.
    pub fn series(&mut self, surface: Surface) -> Outcome<Series> {
        self.special_series(surface, surface.name(), None)
    }

    /// The same under any name, and with any text in its last label.
    pub fn special_series(
        &mut self,
        surface: Surface,
        name: &str,
        note: Option<&str>,
    ) -> Outcome<Series> {
        let field = field_of(surface).filter(|_| name == surface.name());
        if let Some((types, field)) = self.events.zip(field) {
            return Ok(self.event_series(types, surface, field, note));
        }
        self.metrics()?;
        let stamp = self.published.next_stamp();
        let labels = [
            token(stamp),
            // Digits, since a finding may quote it, and a waiver's signature skips only numbers.
            (stamp.word(100) % 1000).to_string(),
            note.map_or_else(|| format!("n{:08x}", stamp.word(101) >> 32), String::from),
        ];
        let entry = SeriesEntry::new(surface, name, LABELS.into_iter().zip(labels).collect());
        Ok(self.enter(entry, None))
    }

    /// Enters a series of the newest context, which adds its constant labels.
    pub(super) fn enter(&mut self, mut entry: SeriesEntry, family: Option<usize>) -> Series {
        let series = Series {
            stamp: self.published.next_stamp(),
            surface: entry.surface,
            name: entry.name.clone(),
            labels: entry.labels.iter().map(|(_, it)| it.clone()).collect(),
            family,
            events: None,
            source: self.newest(),
            steps: 0,
            histogram: None,
        };
        entry.labels.extend(self.constant_labels());
        entry.labels.extend_from_slice(&self.more_constant_labels);
        self.published.add(Content::Series(entry));
        series
    }

    fn event_series(
        &mut self,
        types: EventTypes,
        surface: Surface,
        field: &str,
        note: Option<&str>,
    ) -> Series {
        let stamp = self.published.next_stamp();
        let text = token(stamp) + note.unwrap_or_default();
        let mut entry = SeriesEntry::new(surface, field, vec![(INDEX_FIELD, text.clone())]);
        entry.is_event = true;
        self.published.add(Content::Series(entry));
        Series {
            stamp,
            surface,
            name: field.into(),
            labels: Vec::new(),
            family: None,
            events: Some((types, text)),
            source: self.newest(),
            steps: 0,
            histogram: None,
        }
    }

    /// Publishes that many everyday series, of one to three values or a full histogram each.
    pub fn publish(&mut self, surface: Surface, count: u64) -> Outcome {
        for _ in 0..count {
            let earlier = self
                .reusable
                .get_mut(surface.name())
                .and_then(VecDeque::pop_front);
            let mut series = earlier.map_or_else(|| self.series(surface), Ok)?;
            let steps = surface.steps(series.stamp);
            self.add(&mut series, steps)?;
            self.flush_histogram(&series)?;
            // A route may keep only the latest typed event, which must then be a new one.
            self.everyday
                .extend(series.events.is_none().then_some(series));
        }
        Ok(())
    }

    /// Makes [`Self::publish`] go on with the series that it has made.
    pub(super) fn reuse_series(&mut self) {
        for series in self.everyday.drain(..) {
            self.reusable
                .entry(series.surface.name())
                .or_default()
                .push_back(series);
        }
    }

    /// Publishes log records or counters of one value as one batch.
    pub(super) fn plain(&mut self, as_logs: bool, count: u64) -> Outcome<Batch> {
        let first = self.published.len();
        if as_logs {
            self.write_logs(count)?;
        } else {
            for _ in 0..count {
                let mut series = self.series(Surface::Counter)?;
                self.add(&mut series, 1)?;
            }
        }
        Ok(Batch {
            first,
            end: self.published.len(),
        })
    }

    /// Makes that many calls, each with the series' next value.
    pub fn add(&mut self, series: &mut Series, calls: u64) -> Outcome {
        for _ in 0..calls {
            let value = series.next_value();
            legal(self.offer(series, value)?)?;
        }
        Ok(())
    }

    /// Makes a call whose value the library must drop, so that seeing it is a fault.
    pub fn add_skipped(&mut self, series: &mut Series) -> Outcome {
        if series.steps == 0 {
            self.allow_loss(&*series);
        }
        let (value, time) = (series.next_value(), self.timestamp()?);
        legal(self.call(series, time, value)?)
    }

    /// The same, if the call has returned by `deadline`. A later value may be dropped or kept.
    pub fn add_skipped_until(&mut self, series: &mut Series, deadline: Instant) -> Outcome {
        let value = series.next_value();
        self.add_skipped(series)?;
        if Instant::now() > deadline {
            self.allow_loss(&*series);
            if let Some(entry) = self.published.series_mut(series.index()) {
                entry.apply(value);
            }
        }
        Ok(())
    }

    /// The series or the batch need not arrive. It still may not change.
    pub fn allow_loss(&mut self, batch: impl Into<Batch>) {
        self.published.allow_loss(batch.into().places());
    }

    /// From here on a record may arrive twice, as it does when a sender has missed a reply.
    pub fn allow_repeats(&mut self) {
        self.published.allow_repeats();
    }

    /// Makes one call, and enters its value if the library took it.
    pub fn offer(&mut self, series: &mut Series, value: Value) -> Outcome<Call<()>> {
        let time_us = self.timestamp()?;
        let call = self.call(series, time_us, value)?;
        if let Some(entry) = self
            .published
            .series_mut(series.index())
            .filter(|_| call.succeeded())
        {
            entry.apply(value);
            entry.time_us = time_us;
        }
        Ok(call)
    }

    fn call(&mut self, series: &mut Series, time: u64, value: Value) -> Outcome<Call<()>> {
        let state = &mut self.sources[series.source];
        series.steps += 1;
        if let Some((types, text)) = &series.events {
            state.has_events = true;
            return Ok(types.report(&state.source, time, text, value));
        }
        let set = state
            .label_set
            .ok_or_else(|| Stop::inconclusive("the series' context has ended"))?;
        let (set, bounds, base, flush_ms) = match series.family.map(|it| &mut self.families[it]) {
            Some(own) => (own.set, &own.bounds[..], &mut own.base, own.flush_ms),
            None => (set, &BOUNDS[..], &mut state.base, NEVER_MS),
        };
        let (metrics, name) = (state.source.metrics(), series.name.as_str());
        let labels = Vec::from_iter(series.labels.iter().map(String::as_str));
        let (integer, double) = (
            value.as_integer().unwrap_or_default() as u64,
            value.as_f64(),
        );
        Ok(match series.surface {
            Surface::Counter => metrics.add_counter(time, name, integer, set, &labels),
            Surface::Increment => metrics.add_counter_increment(time, name, integer, set, &labels),
            Surface::Gauge => metrics.add_gauge(time, name, double, set, &labels),
            Surface::UnsignedGauge => metrics.add_gauge_uint64(time, name, integer, set, &labels),
            Surface::Histogram => {
                if series.histogram.is_none() {
                    let added = metrics.add_histogram(time, name, bounds, set, &labels);
                    if !added.succeeded() {
                        return Ok(added.map(drop));
                    }
                    series.histogram = Some(legal(added)?);
                }
                metrics.histogram_observe(series.histogram()?, double)
            }
            Surface::BaseHistogram => {
                let base = match base {
                    Some(base) => *base,
                    None => *base.insert(legal(
                        metrics.add_base_histogram(name, bounds, set, flush_ms),
                    )?),
                };
                let observed = metrics.base_histogram_observe(base, &labels, double);
                observed.map(|histogram| series.histogram = Some(histogram))
            }
        })
    }

    /// The metrics flush leaves histograms out. For another series this does nothing.
    pub fn flush_histogram(&mut self, series: &Series) -> Outcome {
        self.flush_histogram_with(series, false)
    }

    /// Flushes a histogram and resets it. The account shows the reset at [`Self::restart`].
    pub fn flush_and_reset(&mut self, series: &Series) -> Outcome {
        self.flush_histogram_with(series, true)
    }

    /// From here on, expects a histogram that was reset to count from nothing.
    pub fn restart(&mut self, series: &Series) {
        self.published
            .series_mut(series.index())
            .map(SeriesEntry::reset);
    }

    fn flush_histogram_with(&self, series: &Series, reset: bool) -> Outcome {
        let metrics = self.sources[series.source].source.metrics();
        let flush = |id| legal(metrics.histogram_flush(id, Histogram::STAMP_NOW, reset));
        series.histogram.map_or(Ok(()), flush)
    }

    /// Calls `metrics_flush` and `otlp_logs_flush` on each context, and `source_flush` on each
    /// source of typed events. The caller judges the results.
    pub fn flush_calls(&self) -> Vec<Call<()>> {
        let with_context = self
            .sources
            .iter()
            .filter(|state| state.label_set.is_some());
        let metrics = with_context.map(|state| state.source.metrics().flush());
        let logs = self
            .log_context
            .iter()
            .map(|_| self.sources[0].source.logs().flush());
        let with_events = self.sources.iter().filter(|state| state.has_events);
        let events = with_events.map(|state| state.source.flush());
        metrics.chain(logs).chain(events).collect()
    }

    /// Makes the [`Self::flush_calls`], which must work.
    pub fn flush(&self) -> Outcome {
        self.flush_calls().into_iter().try_for_each(legal)
    }

    /// Destroys each context and each source.
    pub(super) fn destroy_calls(&mut self) -> Vec<Call<()>> {
        let logs = self
            .log_context
            .take()
            .map(|_| self.sources[0].source.logs().destroy_context());
        let mut calls: Vec<_> = logs.into_iter().collect();
        for SourceState {
            source, label_set, ..
        } in self.sources.drain(..)
        {
            calls.extend(label_set.map(|_| source.metrics().destroy_context()));
            calls.push(source.destroy());
        }
        calls
    }
}
