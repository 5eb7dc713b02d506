//! Both kinds of histogram, seen through the endpoint.

use std::time::{Duration, SystemTime};

use doca_hil_harness::delivery::receiver::SCRAPER;
use doca_hil_harness::delivery::signals::{Route::Endpoint, Surface};
use doca_hil_harness::exporter::Histogram;
use doca_hil_harness::prelude::*;
use doca_hil_harness::receiver_can;

/// Values below, on and above each bound give cumulative buckets, an infinite one that equals the
/// count, and their sum.
#[case(
    clause = "PROM-HISTOGRAM-001",
    standing = Required,
    source = Source::Url("https://prometheus.io/docs/concepts/metric_types/#histogram"),
    needs = [SCRAPER],
    catches = ["prometheus-bound-exclusive", "prometheus-base-histogram-ignores-labels"],
)]
fn buckets_are_cumulative_and_include_their_bounds(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    run.publish_each(&Surface::HISTOGRAMS, 20)?;
    run.expect_delivery()
}

/// Flushes that do not reset a histogram leave its counts as they are.
#[case(
    clause = "PROM-HISTOGRAM-002",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_histogram_flush"),
    needs = [SCRAPER],
    catches = ["prometheus-histogram-doubles"],
)]
fn histogram_flush_without_reset_keeps_the_counts(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    for surface in run.available(&Surface::HISTOGRAMS)? {
        let mut series = run.series(surface)?;
        for _ in 0..3 {
            run.add(&mut series, 7)?;
            run.flush_histogram(&series)?;
            run.flush()?;
        }
    }
    run.expect_delivery()
}

/// A flush that resets a histogram exports its counts, and the next one only what came since.
#[case(
    clause = "PROM-HISTOGRAM-003",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_histogram_flush"),
    needs = [SCRAPER],
    catches = ["prometheus-histogram-reset-ignored"],
)]
fn histogram_flush_with_reset_starts_afresh(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    for surface in run.available(&Surface::HISTOGRAMS)? {
        let mut series = run.series(surface)?;
        run.add(&mut series, 15)?;
        run.flush_and_reset(&series)?;
        run.expect_arrival()?;
        run.restart(&series);
        run.add(&mut series, 4)?;
        run.flush_histogram(&series)?;
    }
    run.expect_delivery()
}

/// Whether the metrics flush exports a histogram that was not flushed itself.
#[case(
    clause = "PROM-HISTOGRAM-004",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn metrics_flush_alone_and_histograms(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    for surface in run.available(&Surface::HISTOGRAMS)? {
        let mut series = run.series(surface)?;
        run.add(&mut series, 5)?;
        run.allow_loss(&series);
        run.flush()?;
        run.expect_one_more_to_arrive()?;
        dut.observe(
            surface,
            if run.has_arrived(&series) {
                "exported"
            } else {
                "held back"
            },
        );
    }
    run.expect_clean_destroy()
}

/// Whether a histogram is exported by its flush interval, with no further call.
#[case(
    clause = "PROM-HISTOGRAM-005",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn histogram_flush_interval_alone(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    let mut series = run.series(Surface::BaseHistogram)?;
    run.add(&mut series, 5)?;
    legal(
        run.metrics()?
            .set_histogram_flush_interval_target(series.histogram()?, 100),
    )?;
    run.await_unflushed(&series)?;
    run.observe_what_became_of("the histogram", &series);
    run.expect_delivery()
}

/// Whether a base histogram's series is exported by the interval that the base was given, with no
/// further call.
#[case(
    clause = "PROM-HISTOGRAM-006",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn base_histogram_flush_interval_alone(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    let mut series = run.base_histogram_flushed_every(100)?;
    run.add(&mut series, 5)?;
    run.await_unflushed(&series)?;
    run.observe_what_became_of("the histogram", &series);
    run.expect_delivery()
}

/// Which time a histogram is scraped with when its flush gives one, keeps the one that it was made
/// with, or asks for the present.
#[case(
    clause = "PROM-HISTOGRAM-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [receiver_can!(Prometheus, Timestamps)],
)]
fn times_of_histogram_flushes(dut: &Dut) -> Outcome {
    const MINUTE: Duration = Duration::from_secs(60);
    let mut run = Endpoint.open(dut)?;
    let given = legal(dut.exporter()?.timestamp())?.saturating_sub(2 * MINUTE.as_micros() as u64);
    let flushes = [
        ("the present", Histogram::STAMP_NOW),
        ("no change", Histogram::KEEP_STAMP),
        ("a given time", given),
    ];
    run.backdate(MINUTE);
    for (_, stamp) in flushes {
        let mut series = run.series(Surface::Histogram)?;
        run.add(&mut series, 1)?;
        legal(
            run.metrics()?
                .histogram_flush(series.histogram()?, stamp, false),
        )?;
    }
    run.expect_arrival()?;
    for (((name, _), arrival), minutes) in flushes.iter().zip(run.arrivals()).zip(0..) {
        let is_right = |time: SystemTime| {
            (time + minutes * MINUTE - MINUTE / 10)
                .elapsed()
                .is_ok_and(|age| age < MINUTE.mul_f64(0.9))
        };
        let seen = arrival.time.map_or("none", |time| {
            if is_right(time) {
                "as asked"
            } else {
                "another"
            }
        });
        dut.observe_ranked(
            format_args!("a flush with {name}"),
            seen,
            &["as asked", "none"],
        );
    }
    run.expect_clean_destroy()
}
