//! Metrics.

use std::time::Duration;

use super::{Array, Strings};
use crate::abi::{Answer, Out, exports};
use crate::exporter::faults::lifecycle as fault;
use crate::exporter::metrics::{Metrics, Sample};
use crate::exporter::points::Label;
use crate::exporter::source::Source;
use crate::exporter::{quirks, valid};

fn add(
    source: &Source,
    time: u64,
    name: Option<String>,
    sample: Sample,
    set: usize,
    values: &Strings,
) -> Answer {
    let Some(name) = name else {
        return valid(
            fault::METRICS_NULL_NAME_ACCEPTED.active(),
            "the name is NULL",
        );
    };
    source.metrics(|metrics, stream| {
        let labels = metrics.labels(set, |count| values.read(count))?;
        metrics.add(stream, time, name, labels, sample)
    })
}

fn change(source: &Source, change: impl FnOnce(&mut Metrics)) -> Answer {
    source.metrics(|metrics, _| {
        change(metrics);
        Ok(())
    })
}

exports!(
    fn doca_telemetry_exporter_metrics_create_context(source: &mut Source) -> Answer {
        source.create_metrics()?;
        if quirks::METRICS_DEFAULT_INTERVAL.active() {
            source.start_timer();
        }
        Ok(())
    }

    fn doca_telemetry_exporter_metrics_destroy_context(source: &Source) -> Answer {
        source.destroy_metrics()
    }

    fn doca_telemetry_exporter_metrics_add_constant_label(
        source: &Source,
        name: String,
        value: String,
    ) -> Answer {
        change(source, |metrics| {
            metrics.add_constant_label(Label { name, value })
        })
    }

    fn doca_telemetry_exporter_metrics_add_label_names(
        source: &Source,
        names: Strings,
        count: usize,
        out: Out<usize>,
    ) -> Answer {
        out.set(source.metrics(|metrics, _| metrics.add_label_set(names.read(count)?))?)
    }

    fn doca_telemetry_exporter_metrics_add_counter(
        source: &Source,
        time: u64,
        name: Option<String>,
        value: u64,
        set: usize,
        values: Strings,
    ) -> Answer {
        add(source, time, name, Sample::Counter(value), set, &values)
    }

    fn doca_telemetry_exporter_metrics_add_counter_increment(
        source: &Source,
        time: u64,
        name: Option<String>,
        value: u64,
        set: usize,
        values: Strings,
    ) -> Answer {
        add(source, time, name, Sample::Increment(value), set, &values)
    }

    fn doca_telemetry_exporter_metrics_add_gauge(
        source: &Source,
        time: u64,
        name: Option<String>,
        value: f64,
        set: usize,
        values: Strings,
    ) -> Answer {
        add(source, time, name, Sample::Gauge(value), set, &values)
    }

    fn doca_telemetry_exporter_metrics_add_gauge_uint64(
        source: &Source,
        time: u64,
        name: Option<String>,
        value: u64,
        set: usize,
        values: Strings,
    ) -> Answer {
        add(
            source,
            time,
            name,
            Sample::UnsignedGauge(value),
            set,
            &values,
        )
    }

    fn doca_telemetry_exporter_metrics_add_histogram(
        source: &Source,
        time: u64,
        name: String,
        bounds: Array<f64>,
        count: usize,
        set: usize,
        values: Strings,
        out: Out<usize>,
    ) -> Answer {
        source.metrics(|metrics, _| {
            let labels = metrics.labels(set, |count| values.read(count))?;
            out.set(
                metrics
                    .histograms
                    .add(name, labels, bounds.first(count)?, time)?,
            )
        })
    }

    fn doca_telemetry_exporter_metrics_add_base_histogram(
        source: &mut Source,
        name: String,
        bounds: Array<f64>,
        count: usize,
        set: usize,
        flush_ms: u64,
        out: Out<usize>,
    ) -> Answer {
        let id = source.metrics(|metrics, _| {
            metrics.label_names(set)?;
            metrics.histograms.add_base(
                name,
                bounds.first(count)?,
                set,
                Duration::from_millis(flush_ms),
            )
        })?;
        source.start_timer();
        out.set(id)
    }

    fn doca_telemetry_exporter_metrics_histogram_observe(
        source: &Source,
        id: usize,
        value: f64,
    ) -> Answer {
        source.metrics(|metrics, _| metrics.histograms.observe(id, value))
    }

    fn doca_telemetry_exporter_metrics_base_histogram_observe(
        source: &Source,
        base: usize,
        values: Strings,
        value: f64,
        out: Out<usize>,
    ) -> Answer {
        source.metrics(|metrics, _| {
            let label_set = metrics.histograms.base_label_set(base);
            if label_set.is_err() && fault::BAD_BASE_HISTOGRAM_ACCEPTED.active() {
                return out.set(0);
            }
            let labels = metrics.labels(label_set?, |count| values.read(count))?;
            out.set(metrics.histograms.observe_base(base, labels, value)?)
        })
    }

    fn doca_telemetry_exporter_metrics_histogram_flush(
        source: &Source,
        id: usize,
        time: u64,
        reset: bool,
    ) -> Answer {
        source.metrics(|metrics, stream| metrics.flush_histogram(stream, id, time, reset))
    }

    fn doca_telemetry_exporter_metrics_histogram_remove(source: &Source, id: usize) -> Answer {
        source.metrics(|metrics, _| metrics.histograms.remove(id))
    }

    fn doca_telemetry_exporter_metrics_set_histogram_flush_interval_target(
        source: &mut Source,
        id: usize,
        milliseconds: u64,
    ) -> Answer {
        let interval = Duration::from_millis(milliseconds);
        source.metrics(|metrics, _| {
            metrics
                .histograms
                .get(id)
                .map(|histogram| histogram.flush_interval = interval)
        })?;
        source.start_timer();
        Ok(())
    }

    fn doca_telemetry_exporter_metrics_set_flush_interval_ms(
        source: &mut Source,
        milliseconds: u64,
    ) -> Answer {
        change(source, |metrics| {
            metrics.flush_interval = Duration::from_millis(milliseconds)
        })?;
        source.start_timer();
        Ok(())
    }

    fn doca_telemetry_exporter_metrics_set_min_sample_interval_us(
        source: &Source,
        microseconds: u64,
    ) -> Answer {
        change(source, |metrics| {
            metrics.min_sample_interval_us = microseconds
        })
    }

    fn doca_telemetry_exporter_metrics_flush(source: &Source) -> Answer {
        source.flush_metrics()
    }
);
