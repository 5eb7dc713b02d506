//! Repetitive sampling over time: a reader that keeps up, and one that does not.

use std::time::Duration;

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::{
    Config, DIAG, Format, REPETITIVE, measure_shortest_period, sample,
};
use doca_hil_harness::soak::Soak;

use super::GUIDE;

const QUERY: Source = Source::Function("doca_telemetry_diag_query_counters");

/// A reader that queries on a steady cadence gets every sample once and in order.
#[case(
    clause = "DIAG-CADENCE-001",
    standing = Required,
    source = GUIDE,
    profile = Smoke,
    needs = [DIAG, REPETITIVE, Need::Alone],
    catches = ["diag-sample-repeated", "diag-query-crashes", "diag-query-driver-error"],
)]
fn every_sample_arrives_once(dut: &Dut) -> Outcome {
    sample(dut, &Config::usual(dut)?, |sampler| {
        sampler
            .cadence(300)
            .expect_consistent_reads(dut, |turn| sampler.read(turn))?;
        sampler.expect_samples(300)?;
        sampler.stream.expect_sequence()
    })
}

/// In every format, the samples of one query are consecutive, and the next query goes on from there.
#[case(
    clause = "DIAG-CADENCE-002",
    standing = Required,
    source = QUERY,
    needs = [DIAG, REPETITIVE],
    catches = ["diag-sample-dropped"],
)]
fn a_backlog_is_read_without_a_gap(dut: &Dut) -> Outcome {
    let config = Config {
        period: Duration::from_micros(100),
        ..Config::usual(dut)?
    };
    config.in_each_format().iter().try_for_each(|config| {
        sample(dut, config, |sampler| {
            sampler.stall(200);
            sampler.expect_samples(300)?;
            sampler.stream.expect_sequence()
        })
    })
}

/// In every format, byte and packet counters never fall, modulo their width, and never outrun a port.
#[case(
    clause = "DIAG-CADENCE-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, REPETITIVE],
    catches = ["diag-bit-flipped"],
)]
fn counters_never_run_backwards(dut: &Dut) -> Outcome {
    let config = Config {
        period: Duration::from_micros(100),
        ..Config::without_ids(dut)?
    }
    .with_traffic_ids(dut)?;
    config.in_each_format().iter().try_for_each(|config| {
        sample(dut, config, |sampler| {
            sampler.expect_samples(300)?;
            if config.format == Format::Wide {
                sampler.stream.list_still_counters(dut);
            }
            sampler.stream.expect_lawful_counters()
        })
    })
}

/// A reader that lets the ring overflow gets `SKIPPED` with valid samples, and the gap lies just there.
#[case(
    clause = "DIAG-CADENCE-004",
    standing = Required,
    source = QUERY,
    needs = [DIAG, REPETITIVE],
    catches = ["diag-skipped-hidden"],
)]
fn a_slow_reader_is_told_of_its_loss(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?.with_ring(4);
    config.in_each_format().iter().try_for_each(|config| {
        sample(dut, config, |sampler| {
            sampler.expect_samples(1)?;
            let skips = sampler.stream.skips();
            sampler.stall(3 * config.capacity());
            sampler.expect_samples(sampler.stream.len() + config.capacity() + 1)?;
            sampler.stream.expect_sequence()?;
            expect_that(sampler.stream.skips() > skips, || {
                Stop::broken("no query said SKIPPED after the ring had overflowed")
            })
        })
    })
}

/// `SKIPPED` comes only when samples were lost, and they are lost only when the ring is full.
#[case(
    clause = "DIAG-CADENCE-005",
    standing = Required,
    source = QUERY,
    needs = [DIAG, REPETITIVE],
    catches = ["diag-skipped-without-loss"],
)]
fn skipped_tracks_the_ring(dut: &Dut) -> Outcome {
    let config = Config {
        period: Duration::from_micros(500),
        ..Config::usual(dut)?
    }
    .with_ring(8);
    sample(dut, &config, |sampler| {
        sampler.expect_samples(2)?;
        sampler.stall(config.capacity() * 11 / 20);
        sampler.expect_samples(config.capacity() * 3 / 4)?;
        sampler.stream.expect_skips_justified()
    })
}

/// Samples are taken at the period that is read back once the IDs are applied.
#[case(
    clause = "DIAG-CADENCE-006",
    standing = Required,
    source = GUIDE,
    needs = [DIAG, REPETITIVE],
    catches = ["diag-period-misreported"],
)]
fn samples_are_a_period_apart(dut: &Dut) -> Outcome {
    let usual = Config::usual(dut)?;
    [(100, 200), (700, 40), (3000, 12)]
        .into_iter()
        .try_for_each(|(microseconds, samples)| {
            sample(
                dut,
                &Config {
                    period: Duration::from_micros(microseconds),
                    ..usual.clone()
                },
                |sampler| {
                    sampler.expect_samples(samples)?;
                    let spacing = sampler.stream.expect_spacing()?;
                    dut.note(format!(
                        "asked for {microseconds}µs, read back {:?}, measured {spacing:?}",
                        sampler.stream.period
                    ));
                    // Stamps that are a period apart could still come from a clock that runs fast.
                    sampler.stream.expect_rising_stamps()
                },
            )
        })
}

/// A change of period takes effect in a running context.
#[case(
    clause = "DIAG-CADENCE-007",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_reconfig_sample_period"),
    needs = [DIAG, REPETITIVE, Need::Symbol("doca_telemetry_diag_reconfig_sample_period")],
    catches = ["diag-reconfig-ignored"],
)]
fn a_new_period_takes_effect(dut: &Dut) -> Outcome {
    sample(dut, &Config::usual(dut)?, |sampler| {
        [1500, 400].into_iter().try_for_each(|microseconds| {
            sampler.change_period(Duration::from_micros(microseconds))?;
            sampler.expect_samples(20)?;
            sampler
                .stream
                .expect_spacing()
                .map(drop)
                .map_err(|stop| stop.during(format!("after a change to {microseconds}µs")))
        })
    })
}

/// Through a long soak, samples keep arriving with no unannounced gap, and the library leaks nothing.
#[case(
    clause = "DIAG-CADENCE-008",
    standing = Required,
    source = GUIDE,
    profile = Qualification,
    needs = [DIAG, REPETITIVE],
    catches = ["diag-query-leaks", "diag-sample-repeated", "diag-bit-flipped"],
)]
fn sampling_survives_a_soak(dut: &Dut) -> Outcome {
    let config = Config {
        period: Duration::from_millis(1),
        ..Config::usual(dut)?
    };
    sample(dut, &config, |sampler| {
        sampler.expect_to_survive_a_soak(dut)
    })
}

/// The shortest period at which a reader gets every sample, with no `SKIPPED`.
#[case(
    clause = "DIAG-CADENCE-009",
    standing = Unspecified,
    source = Source::Silent,
    profile = Qualification,
    needs = [DIAG, REPETITIVE, Need::Alone],
)]
fn shortest_period_without_skipped(dut: &Dut) -> Outcome {
    measure_shortest_period(dut)
}

/// Over thousands of queries, nothing leaks, and the values that moved before still do.
#[case(
    clause = "DIAG-CADENCE-010",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, REPETITIVE],
    catches = ["diag-query-leaks-descriptor"],
)]
fn reads_last(dut: &Dut) -> Outcome {
    let config = Config::without_ids(dut)?.with_traffic_ids(dut)?;
    sample(dut, &config, |sampler| {
        sampler.expect_to_last(Soak::short(dut))
    })
}

/// Through a long soak of queries, nothing leaks, and the values that moved before still do.
#[case(
    clause = "DIAG-CADENCE-011",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    needs = [DIAG, REPETITIVE],
    catches = ["diag-query-leaks-descriptor"],
)]
fn reads_last_a_soak(dut: &Dut) -> Outcome {
    let config = Config::without_ids(dut)?.with_traffic_ids(dut)?;
    sample(dut, &config, |sampler| {
        sampler.expect_to_last(Soak::long_in_turns(dut))
    })
}

fn observe_drift_over(dut: &Dut, time: Duration) -> Outcome {
    dut.extend_deadline(time);
    sample(dut, &Config::usual(dut)?, |sampler| {
        sampler.read_for(time)?;
        sampler.expect_samples(3)?;
        sampler.stream.observe_drift(dut);
        Ok(())
    })
}

/// Whether the samples keep their period, and their stamps the host's pace, over half a second.
#[case(
    clause = "DIAG-CADENCE-012",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DIAG, REPETITIVE],
)]
fn drift(dut: &Dut) -> Outcome {
    observe_drift_over(dut, Duration::from_millis(500))
}

/// Whether the samples keep their period, and their stamps the host's pace, over a twentieth of the
/// soak time or a minute.
#[case(
    clause = "DIAG-CADENCE-013",
    standing = Unspecified,
    source = Source::Silent,
    profile = Qualification,
    needs = [DIAG, REPETITIVE],
)]
fn drift_in_a_long_run(dut: &Dut) -> Outcome {
    observe_drift_over(
        dut,
        (dut.options().soak() / 20).min(Duration::from_secs(60)),
    )
}
