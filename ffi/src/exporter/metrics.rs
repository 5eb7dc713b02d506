//! Counters, gauges and histograms.

use std::ffi::c_char;

use super::Source;
use super::arguments::{Null, kept, kept_bounds, kept_list, scalar};
use crate::{Call, Content, sys};

/// The metrics calls of a source, whether or not it has a context.
#[derive(Clone, Copy)]
pub struct Metrics<'a>(&'a Source);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelSet {
    id: usize,
    names: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Histogram(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BaseHistogram {
    id: usize,
    labels: LabelSet,
}

/// An id far beyond any that a library hands out.
const UNKNOWN_ID: usize = 1 << 24;

impl LabelSet {
    /// One that was never added. It takes no values.
    pub const UNKNOWN: Self = Self {
        id: UNKNOWN_ID,
        names: 0,
    };

    pub fn id(self) -> usize {
        self.id
    }
}

impl Histogram {
    /// One that was never added.
    pub const UNKNOWN: Self = Self(UNKNOWN_ID);
    /// As the time of a flush: the current time.
    pub const STAMP_NOW: u64 = sys::DOCA_TELEMETRY_EXPORTER_HISTOGRAM_TIMESTAMP_UPDATE as u64;
    /// As the time of a flush: the time that it had.
    pub const KEEP_STAMP: u64 = sys::DOCA_TELEMETRY_EXPORTER_HISTOGRAM_TIMESTAMP_NO_CHANGE;
}

impl BaseHistogram {
    /// One that was never added. It takes no label values.
    pub const UNKNOWN: Self = Self {
        id: UNKNOWN_ID,
        labels: LabelSet::UNKNOWN,
    };
}

impl Source {
    pub fn metrics(&self) -> Metrics<'_> {
        Metrics(self)
    }
}

/// Declares a call that adds one point to the series with these label values.
macro_rules! point {
    ($method:ident($value:ty) = $function:ident) => {
        pub fn $method(
            self,
            timestamp: u64,
            name: &str,
            value: $value,
            set: LabelSet,
            labels: &[&str],
        ) -> Call<()> {
            let (source, labels) = (self.0.handle.or_null(), self.values(set, labels));
            let (name, list) = (Null::Name.or(kept(name)), Null::List.or(labels.as_ptr()));
            // SAFETY: each pointer is valid, or NULL by request. Each label has a value.
            unsafe {
                self.0
                    .raw
                    .$function(source, timestamp, name, value, set.id, list)
            }
        }
    };
}

impl Metrics<'_> {
    /// The library gets no count, and reads one value for each name.
    fn values(self, set: LabelSet, values: &[&str]) -> Vec<*const c_char> {
        assert_eq!(values.len(), set.names, "each label needs one value");
        self.0
            .raw
            .trace()
            .keep("label_values", || Content::texts(values));
        kept_list(values)
    }

    fn bounds(self, bounds: &[f64]) -> *const f64 {
        self.0
            .raw
            .trace()
            .keep("bounds", || Content::doubles(bounds));
        kept_bounds(bounds)
    }

    pub fn create_context(self) -> Call<()> {
        // SAFETY: the handle is live, or NULL by request.
        let call = unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_metrics_create_context(self.0.handle.or_null())
        };
        self.0.has_metrics.update(|had| had || call.succeeded());
        call
    }

    pub fn destroy_context(self) -> Call<()> {
        let source = self.0.handle.or_null();
        self.0.has_metrics.update(|had| had && source.is_null());
        // SAFETY: the handle is live, or NULL by request.
        unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_metrics_destroy_context(source)
        }
    }

    pub fn add_constant_label(self, name: &str, value: &str) -> Call<()> {
        let (name, value) = (Null::Name.or(kept(name)), Null::Value.or(kept(value)));
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_metrics_add_constant_label(
                    self.0.handle.or_null(),
                    name,
                    value,
                )
        }
    }

    pub fn add_label_names(self, names: &[&str]) -> Call<LabelSet> {
        let (source, texts) = (self.0.handle.or_null(), kept_list(names));
        let list = Null::List.or(texts.as_ptr());
        self.0.raw.trace().keep("names", || Content::texts(names));
        // SAFETY: each pointer is valid, or NULL by request. The list holds as many names as it claims.
        let call = scalar(|out| unsafe {
            self.0.raw.doca_telemetry_exporter_metrics_add_label_names(
                source,
                list,
                names.len(),
                out,
            )
        });
        call.map(|id| LabelSet {
            id,
            names: names.len(),
        })
    }

    point!(add_counter(u64) = doca_telemetry_exporter_metrics_add_counter);
    point!(add_counter_increment(u64) = doca_telemetry_exporter_metrics_add_counter_increment);
    point!(add_gauge(f64) = doca_telemetry_exporter_metrics_add_gauge);
    point!(add_gauge_uint64(u64) = doca_telemetry_exporter_metrics_add_gauge_uint64);

    /// [`Null::List`] stands for the bounds.
    pub fn add_histogram(
        self,
        timestamp: u64,
        name: &str,
        bounds: &[f64],
        set: LabelSet,
        labels: &[&str],
    ) -> Call<Histogram> {
        let (source, labels) = (self.0.handle.or_null(), self.values(set, labels));
        let (name, list) = (
            Null::Name.or(kept(name)),
            Null::List.or(self.bounds(bounds)),
        );
        // SAFETY: each pointer is valid, or NULL by request. Each label has a value.
        let call = scalar(|out| unsafe {
            self.0.raw.doca_telemetry_exporter_metrics_add_histogram(
                source,
                timestamp,
                name,
                list,
                bounds.len(),
                set.id,
                labels.as_ptr().cast_mut(),
                out,
            )
        });
        call.map(Histogram)
    }

    pub fn add_base_histogram(
        self,
        name: &str,
        bounds: &[f64],
        set: LabelSet,
        flush_ms: u64,
    ) -> Call<BaseHistogram> {
        let source = self.0.handle.or_null();
        let (name, list) = (
            Null::Name.or(kept(name)),
            Null::List.or(self.bounds(bounds)),
        );
        // SAFETY: each pointer is valid, or NULL by request.
        let call = scalar(|out| unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_metrics_add_base_histogram(
                    source,
                    name,
                    list,
                    bounds.len(),
                    set.id,
                    flush_ms,
                    out,
                )
        });
        call.map(|id| BaseHistogram { id, labels: set })
    }

    pub fn base_histogram_observe(
        self,
        base: BaseHistogram,
        labels: &[&str],
        value: f64,
    ) -> Call<Histogram> {
        let (source, labels) = (self.0.handle.or_null(), self.values(base.labels, labels));
        let list = Null::List.or(labels.as_ptr());
        // SAFETY: each pointer is valid, or NULL by request. Each label has a value.
        let call = scalar(|out| unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_metrics_base_histogram_observe(
                    source, base.id, list, value, out,
                )
        });
        call.map(Histogram)
    }

    pub fn histogram_observe(self, histogram: Histogram, value: f64) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_metrics_histogram_observe(
                    self.0.handle.or_null(),
                    histogram.0,
                    value,
                )
        }
    }

    pub fn histogram_flush(self, histogram: Histogram, timestamp: u64, reset: bool) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.0.raw.doca_telemetry_exporter_metrics_histogram_flush(
                self.0.handle.or_null(),
                histogram.0,
                timestamp,
                reset,
            )
        }
    }

    pub fn histogram_remove(self, histogram: Histogram) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.0.raw.doca_telemetry_exporter_metrics_histogram_remove(
                self.0.handle.or_null(),
                histogram.0,
            )
        }
    }

    pub fn set_histogram_flush_interval_target(
        self,
        histogram: Histogram,
        milliseconds: u64,
    ) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_metrics_set_histogram_flush_interval_target(
                    self.0.handle.or_null(),
                    histogram.0,
                    milliseconds,
                )
        }
    }

    pub fn set_flush_interval_ms(self, milliseconds: u64) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_metrics_set_flush_interval_ms(
                    self.0.handle.or_null(),
                    milliseconds,
                )
        }
    }

    pub fn set_min_sample_interval_us(self, microseconds: u64) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_metrics_set_min_sample_interval_us(
                    self.0.handle.or_null(),
                    microseconds,
                )
        }
    }

    pub fn flush(self) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.0
                .raw
                .doca_telemetry_exporter_metrics_flush(self.0.handle.or_null())
        }
    }
}
