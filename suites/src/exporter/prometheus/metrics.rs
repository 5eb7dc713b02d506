//! The metrics calls, seen through the endpoint.

use std::time::{Duration, Instant};

use doca_hil_harness::delivery::receiver::SCRAPER;
use doca_hil_harness::delivery::signals::{Route::Endpoint, Surface};
use doca_hil_harness::pause;
use doca_hil_harness::prelude::*;

use crate::exporter::scenarios::{form, sizes};

const HOUR_US: u64 = 3_600_000_000;

/// After hundreds of calls a counter shows its last value, and an incremented one the sum.
#[case(
    clause = "PROM-METRICS-001",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [SCRAPER],
    catches = [
        "prometheus-counter-accumulates",
        "prometheus-increment-replaces",
        "prometheus-drops-rare-increment",
    ],
)]
fn counter_ends_at_its_last_value_and_increments_at_their_sum(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    for surface in Surface::NUMBERS {
        let mut series = run.series(surface)?;
        run.add(&mut series, 500)?;
    }
    run.expect_delivery()
}

/// A series that was scraped shows its new value after the next flush.
#[case(
    clause = "PROM-METRICS-002",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_flush"),
    needs = [SCRAPER],
    catches = ["prometheus-gauge-keeps-first", "prometheus-increment-replaces"],
)]
fn each_flush_shows_the_new_value(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    let all = Surface::NUMBERS.map(|surface| run.series(surface));
    let mut all = all.into_iter().collect::<Outcome<Vec<_>>>()?;
    for _ in 0..3 {
        all.iter_mut().try_for_each(|series| run.add(series, 1))?;
        run.expect_arrival()?;
    }
    run.expect_clean_destroy()
}

/// Increments that several threads make under one lock add up exactly.
#[case(
    clause = "PROM-METRICS-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [SCRAPER],
    catches = ["prometheus-drops-rare-increment"],
)]
fn increments_from_threads_add_up(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    let mut series = run.series(Surface::Increment)?;
    run.add_from_threads(&mut series, 4, 250)?;
    run.expect_delivery()
}

/// A sample that follows another of its series within the minimum interval is skipped, and those of
/// other series are kept.
#[case(
    clause = "PROM-METRICS-004",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_set_min_sample_interval_us"),
    needs = [SCRAPER],
    catches = ["prometheus-min-interval-ignored", "prometheus-min-interval-shared"],
)]
fn minimum_interval_skips_close_samples_of_one_series(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    legal(run.metrics()?.set_min_sample_interval_us(HOUR_US))?;
    let (mut busy, mut other) = (run.series(Surface::Gauge)?, run.series(Surface::Gauge)?);
    run.add(&mut busy, 1)?;
    run.add_skipped(&mut busy)?;
    run.add(&mut other, 1)?;
    run.expect_delivery()
}

/// A minimum interval of `UINT64_MAX` drops every sample, and one of zero keeps them again.
#[case(
    clause = "PROM-METRICS-005",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_set_min_sample_interval_us"),
    needs = [SCRAPER],
    catches = ["prometheus-min-interval-ignored"],
)]
fn largest_minimum_interval_drops_every_sample(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    legal(run.metrics()?.set_min_sample_interval_us(u64::MAX))?;
    let mut dropped = run.series(Surface::Gauge)?;
    run.add_skipped(&mut dropped)?;
    legal(run.metrics()?.set_min_sample_interval_us(0))?;
    let mut kept = run.series(Surface::Gauge)?;
    run.add(&mut kept, 2)?;
    run.expect_delivery()
}

/// A second source's metrics context is either refused or delivers, under the same names, and the
/// first still does.
#[case(
    clause = "PROM-METRICS-006",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [SCRAPER],
    catches = ["prometheus-type-line-repeated", "prometheus-later-context-drops-label"],
)]
fn second_context_delivers_or_is_refused(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    run.publish(Surface::Gauge, 2)?;
    run.add_source("second")?;
    let created = run.source().metrics().create_context();
    if dut.observe_call("second context", created)? == DocaError::SUCCESS {
        run.adopt_context()?;
        form::expect_each_surface_well_formed(&mut run)?;
    }
    run.expect_delivery()
}

/// A metrics context that is made after another was destroyed is either refused or delivers.
#[case(
    clause = "PROM-METRICS-007",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [SCRAPER],
    catches = ["prometheus-later-context-drops-label"],
)]
fn renewed_context_delivers_or_is_refused(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    run.expect_one_more_to_arrive()?;
    run.end_context()?;
    let created = run.source().metrics().create_context();
    if dut.observe_call("renewed context", created)? == DocaError::SUCCESS {
        run.adopt_context()?;
        run.publish(Surface::Increment, 3)?;
    }
    run.expect_delivery()
}

/// Whether one sample is exported by the flush interval, with no further call.
#[case(
    clause = "PROM-METRICS-008",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn flush_interval_alone(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    legal(run.metrics()?.set_flush_interval_ms(100))?;
    let mut series = run.series(Surface::Counter)?;
    run.add(&mut series, 1)?;
    run.await_unflushed(&series)?;
    run.observe_what_became_of("the sample", &series);
    run.expect_delivery()
}

/// A sample is skipped halfway through the minimum interval, and kept soon after its end.
#[case(
    clause = "PROM-METRICS-009",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_set_min_sample_interval_us"),
    needs = [SCRAPER],
    catches = ["prometheus-min-interval-in-milliseconds", "prometheus-min-interval-in-nanoseconds"],
)]
fn minimum_interval_has_its_length(dut: &Dut) -> Outcome {
    const INTERVAL: Duration = Duration::from_millis(200);
    let mut run = Endpoint.open(dut)?;
    legal(
        run.metrics()?
            .set_min_sample_interval_us(INTERVAL.as_micros() as u64),
    )?;
    let (mut early, mut late) = (run.series(Surface::Gauge)?, run.series(Surface::Gauge)?);
    let began = Instant::now();
    run.add(&mut early, 1)?;
    run.add(&mut late, 1)?;
    pause(INTERVAL / 2)?;
    run.add_skipped_until(&mut early, began + INTERVAL.mul_f64(0.9))?;
    pause(INTERVAL.mul_f64(0.75))?;
    run.add(&mut late, 1)?;
    run.expect_delivery()
}

/// Whether a sample and a histogram are held back for flush intervals of half a minute.
#[case(
    clause = "PROM-METRICS-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn long_flush_intervals(dut: &Dut) -> Outcome {
    const HALF_A_MINUTE_MS: u64 = 30_000;
    let mut run = sizes::open(dut, Endpoint.metrics())?;
    legal(run.metrics()?.set_flush_interval_ms(HALF_A_MINUTE_MS))?;
    let mut all = vec![("the sample", run.series(Surface::Counter)?)];
    if dut
        .doca()?
        .has("doca_telemetry_exporter_metrics_set_histogram_flush_interval_target")
    {
        all.push((
            "the base histogram",
            run.base_histogram_flushed_every(HALF_A_MINUTE_MS)?,
        ));
        all.push(("the histogram", run.series(Surface::Histogram)?));
    }
    for (_, series) in &mut all {
        run.add(series, 1)?;
        run.allow_loss(&*series);
    }
    if let Some((_, series)) = all.get(2) {
        legal(
            run.metrics()?
                .set_histogram_flush_interval_target(series.histogram()?, HALF_A_MINUTE_MS),
        )?;
    }
    run.watch_unflushed(Duration::from_millis(300))?;
    for (name, series) in &all {
        dut.observe_whether(
            format_args!("{name} is held back"),
            !run.has_arrived(series),
        );
    }
    run.expect_delivery()
}
