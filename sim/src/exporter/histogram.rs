//! Histograms, and base histograms, which make one for each set of label values.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use doca_hil_ffi::sys;

use super::faults::{lifecycle, prometheus as fault};
use super::points::{Buckets, Label, Point, Reading};
use super::{known, now_us, valid};
use crate::abi::{Answer, refuse};

const STAMP_NOW: u64 = sys::DOCA_TELEMETRY_EXPORTER_HISTOGRAM_TIMESTAMP_UPDATE as u64;
const STAMP_UNCHANGED: u64 = sys::DOCA_TELEMETRY_EXPORTER_HISTOGRAM_TIMESTAMP_NO_CHANGE;

pub struct Histogram {
    /// Zero means that only the caller flushes.
    pub flush_interval: Duration,
    name: String,
    labels: Vec<Label>,
    buckets: Buckets,
    time_us: u64,
    start_us: u64,
    last_flush: Instant,
    changed: bool,
}

impl Histogram {
    fn observe(&mut self, value: f64) {
        let exclusive = fault::BOUND_EXCLUSIVE.active();
        let bounds = &self.buckets.bounds;
        let value = if fault::NEGATIVE_VALUE_COUNTED_AS_POSITIVE.active() {
            value.abs()
        } else {
            value
        };
        let bucket = bounds
            .iter()
            .position(|bound| value < *bound || (value == *bound && !exclusive));
        self.buckets.counts[bucket.unwrap_or(bounds.len())] += 1;
        self.buckets.sum += value;
        self.changed = true;
    }

    pub fn is_due(&self) -> bool {
        !self.flush_interval.is_zero() && self.last_flush.elapsed() >= self.flush_interval
    }

    pub fn flush(&mut self, time_us: u64, reset: bool) -> Point {
        self.time_us = match time_us {
            STAMP_NOW => now_us(),
            STAMP_UNCHANGED => self.time_us,
            given => given,
        };
        let point = Point {
            name: self.name.clone(),
            labels: self.labels.clone(),
            time_us: self.time_us,
            start_us: self.start_us.min(self.time_us),
            reading: Some(Reading::Histogram(self.buckets.clone())),
            ..Point::default()
        };
        if reset && !fault::HISTOGRAM_RESET_IGNORED.active() {
            self.buckets.counts.fill(0);
            self.buckets.sum = 0.0;
            self.start_us = self.time_us;
        } else if fault::HISTOGRAM_DOUBLES.active() {
            self.buckets
                .counts
                .iter_mut()
                .for_each(|count| *count = count.saturating_mul(2));
        }
        (self.last_flush, self.changed) = (Instant::now(), false);
        point
    }
}

struct Base {
    name: String,
    bounds: Vec<f64>,
    label_set: usize,
    flush_interval: Duration,
    children: HashMap<Vec<Label>, usize>,
}

#[derive(Default)]
pub struct Histograms {
    live: BTreeMap<usize, Histogram>,
    /// An id is never given twice.
    next_id: usize,
    bases: Vec<Base>,
}

impl Histograms {
    pub fn add(
        &mut self,
        name: String,
        labels: Vec<Label>,
        bounds: &[f64],
        time_us: u64,
    ) -> Answer<usize> {
        let bounds = finite_bounds(bounds)?;
        let time_us = if time_us == STAMP_NOW {
            now_us()
        } else {
            time_us
        };
        let histogram = Histogram {
            flush_interval: Duration::ZERO,
            name,
            labels,
            buckets: Buckets {
                counts: vec![0; bounds.len() + 1],
                bounds,
                sum: 0.0,
            },
            time_us,
            start_us: time_us,
            last_flush: Instant::now(),
            changed: false,
        };
        let id = self.next_id;
        self.next_id += 1;
        self.live.insert(id, histogram);
        Ok(id)
    }

    pub fn get(&mut self, id: usize) -> Answer<&mut Histogram> {
        let code = if lifecycle::BAD_HISTOGRAM_NOT_FOUND.active() {
            sys::DOCA_ERROR_NOT_FOUND
        } else {
            sys::DOCA_ERROR_INVALID_VALUE
        };
        self.live
            .get_mut(&id)
            .map_or_else(|| refuse(code, "there is no such histogram"), Ok)
    }

    pub fn observe(&mut self, id: usize, value: f64) -> Answer {
        self.get(id).map(|histogram| histogram.observe(value))
    }

    pub fn remove(&mut self, id: usize) -> Answer {
        self.get(id)?;
        if !lifecycle::REMOVED_HISTOGRAM_LIVES.active() {
            self.live.remove(&id);
            self.bases
                .iter_mut()
                .for_each(|base| base.children.retain(|_, child| *child != id));
        }
        Ok(())
    }

    pub fn add_base(
        &mut self,
        name: String,
        bounds: &[f64],
        label_set: usize,
        flush_interval: Duration,
    ) -> Answer<usize> {
        let bounds = finite_bounds(bounds)?;
        self.bases.push(Base {
            name,
            bounds,
            label_set,
            flush_interval,
            children: HashMap::new(),
        });
        Ok(self.bases.len() - 1)
    }

    fn base(&self, id: usize) -> Answer<&Base> {
        known(self.bases.get(id), "there is no such base histogram")
    }

    pub fn base_label_set(&self, id: usize) -> Answer<usize> {
        self.base(id).map(|base| base.label_set)
    }

    /// Returns the id of the histogram that took the value.
    pub fn observe_base(
        &mut self,
        base_id: usize,
        labels: Vec<Label>,
        value: f64,
    ) -> Answer<usize> {
        let base = self.base(base_id)?;
        let key = if fault::BASE_HISTOGRAM_IGNORES_LABELS.active() {
            Vec::new()
        } else {
            super::metrics::key_of(&labels)
        };
        let id = if let Some(id) = base.children.get(&key) {
            *id
        } else {
            let (name, bounds, flush_interval) =
                (base.name.clone(), base.bounds.clone(), base.flush_interval);
            let id = self.add(name, labels, &bounds, STAMP_NOW)?;
            self.get(id)?.flush_interval = flush_interval;
            self.bases[base_id].children.insert(key, id);
            id
        };
        self.observe(id, value).map(|()| id)
    }

    pub fn flush_changed(&mut self, chosen: impl Fn(&Histogram) -> bool) -> Vec<Point> {
        let due = self
            .live
            .values_mut()
            .filter(|histogram| histogram.changed && chosen(histogram));
        due.map(|histogram| histogram.flush(STAMP_NOW, false))
            .collect()
    }
}

/// The infinite bucket is always there, so a caller who names it adds nothing.
fn finite_bounds(bounds: &[f64]) -> Answer<Vec<f64>> {
    let bounds = bounds.strip_suffix(&[f64::INFINITY]).unwrap_or(bounds);
    let rising = bounds.iter().all(|bound| bound.is_finite()) && bounds.is_sorted_by(|a, b| a < b);
    valid(rising, "the bounds are not finite and rising")?;
    Ok(bounds.to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(point: Point) -> Vec<u64> {
        let Some(Reading::Histogram(buckets)) = point.reading else {
            panic!("not a histogram")
        };
        buckets.counts
    }

    #[test]
    fn bounds_are_inclusive_and_only_a_reset_clears() {
        let mut histograms = Histograms::default();
        let id = histograms
            .add("h".into(), Vec::new(), &[1.0, 2.0, f64::INFINITY], 5)
            .unwrap();
        [0.5, 1.0, 2.0, 2.5]
            .into_iter()
            .for_each(|value| histograms.observe(id, value).unwrap());
        let histogram = histograms.get(id).unwrap();
        assert_eq!(histogram.flush(STAMP_UNCHANGED, false).time_us, 5);
        assert_eq!(counts(histogram.flush(6, true)), [2, 1, 1]);
        assert_eq!(counts(histogram.flush(7, false)), [0, 0, 0]);
        assert!(
            histograms
                .add("h".into(), Vec::new(), &[2.0, 2.0], 5)
                .is_err()
        );
    }

    #[test]
    fn equal_labels_share_a_histogram_until_it_is_removed() {
        let mut histograms = Histograms::default();
        let base = histograms
            .add_base("h".into(), &[1.0], 0, Duration::ZERO)
            .unwrap();
        let ids = ["a", "b", "a"].map(|value| {
            histograms
                .observe_base(base, vec![Label::new("k", value)], 1.0)
                .unwrap()
        });
        assert_eq!(ids, [0, 1, 0]);
        histograms.remove(0).unwrap();
        assert_eq!(
            histograms.observe(0, 1.0).unwrap_err().code,
            sys::DOCA_ERROR_INVALID_VALUE
        );
        assert_eq!(
            histograms.observe_base(base, vec![Label::new("k", "a")], 1.0),
            Ok(2)
        );
    }
}
