//! The library's clock and its sleep.

use std::time::{Duration, Instant, SystemTime};

use doca_hil_harness::exporter::{Null, Recording, expect_null_refused};
use doca_hil_harness::prelude::*;
use doca_hil_harness::wait_until;

/// The timestamp advances.
#[case(
    clause = "EXPORTER-LIFECYCLE-035",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_get_timestamp"),
    catches = ["exporter-clock-frozen"],
)]
fn the_timestamp_advances(dut: &Dut) -> Outcome {
    let exporter = dut.exporter()?;
    let mut previous = expect(exporter.timestamp()).succeeds()?;
    // It may follow the wall clock, which can be set back, so any three steps forward will do.
    let mut steps = 0;
    let advanced = wait_until(Duration::from_secs(5), || {
        let now = expect(exporter.timestamp()).succeeds()?;
        steps += u32::from(now > previous);
        previous = now;
        Ok((steps == 3).then_some(()))
    })?;
    expect_that(advanced.is_some(), || {
        Stop::broken(format!("the timestamp advanced {steps} times in 5 s"))
    })
}

/// The unit and the origin of the timestamp.
#[case(
    clause = "EXPORTER-LIFECYCLE-036",
    standing = Unspecified,
    source = Source::Silent,
)]
fn the_unit_of_the_timestamp(dut: &Dut) -> Outcome {
    let timestamp = legal(dut.exporter()?.timestamp())? as f64;
    let seconds = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs_f64();
    let units = [
        (1.0, "seconds"),
        (1e3, "milliseconds"),
        (1e6, "microseconds"),
        (1e9, "nanoseconds"),
    ];
    let unit = units
        .into_iter()
        .find(|(per_second, _)| (timestamp / per_second - seconds).abs() < 600.0);
    // The metrics calls take microseconds, so any other unit stamps their samples wrongly.
    let unit = unit.map_or("no", |(_, name)| name);
    dut.observe_ranked("since the Unix epoch", unit, &["microseconds"]);
    Ok(())
}

/// Each sleep ends no sooner than one period after the one before.
#[case(
    clause = "EXPORTER-LIFECYCLE-037",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_sleep"),
    since = (3, 6),
    needs = [Need::Symbol("doca_telemetry_exporter_sleep")],
    catches = ["exporter-sleep-returns-at-once"],
)]
fn sleep_keeps_its_period(dut: &Dut) -> Outcome {
    const PERIOD: Duration = Duration::from_millis(20);
    let (_recording, _, source) = Recording::of_plain_records(dut)?;
    let started = Instant::now();
    for _ in 0..6 {
        expect(source.sleep(PERIOD.as_micros() as u64)).succeeds()?;
    }
    // The first has no earlier wake-up to count from, and one more period allows for a coarse clock.
    let (least, taken) = (4 * PERIOD, started.elapsed());
    expect_that(taken >= least, || {
        Stop::broken(format!("six sleeps of {PERIOD:?} ended too soon"))
            .values(format!("at least {least:?}"), format!("{taken:?}"))
    })
}

/// A sleep gives INVALID_VALUE for a NULL source.
#[case(
    clause = "EXPORTER-LIFECYCLE-038",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_sleep"),
    since = (3, 6),
    needs = [Need::Symbol("doca_telemetry_exporter_sleep")],
    catches = ["exporter-null-sleep-accepted"],
)]
fn sleep_refuses_null(dut: &Dut) -> Outcome {
    let (_recording, _, source) = Recording::of_plain_records(dut)?;
    expect_null_refused(&[Null::Handle], || source.sleep(100))
}

/// Sleeps keep their period from both sides: many take as long as they should, and the quickest
/// takes no longer.
#[case(
    clause = "EXPORTER-LIFECYCLE-102",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_sleep"),
    since = (3, 6),
    needs = [Need::Symbol("doca_telemetry_exporter_sleep"), Need::Alone],
    catches = ["exporter-sleep-takes-twice-as-long"],
)]
fn sleep_ends_with_its_period(dut: &Dut) -> Outcome {
    const PERIOD: Duration = Duration::from_millis(10);
    const SLEEPS: u32 = 20;
    let (_recording, _, source) = Recording::of_plain_records(dut)?;
    let sleep = || {
        let began = Instant::now();
        expect(source.sleep(PERIOD.as_micros() as u64))
            .succeeds()
            .map(|()| began.elapsed())
    };
    // The first has no earlier wake-up to count from.
    let began = Instant::now();
    sleep()?;
    let lengths = (0..SLEEPS).map(|_| sleep()).collect::<Outcome<Vec<_>>>()?;
    let (least, taken) = ((SLEEPS - 1) * PERIOD, began.elapsed());
    expect_that(taken >= least, || {
        Stop::broken(format!("{SLEEPS} sleeps of {PERIOD:?} ended too soon"))
            .values(format!("at least {least:?}"), format!("{taken:?}"))
    })?;
    // A busy machine wakes a thread late, and hardly every time.
    let (most, quickest) = (
        PERIOD.mul_f64(1.75),
        lengths.into_iter().min().unwrap_or_default(),
    );
    expect_that(quickest <= most, || {
        Stop::broken(format!("each of {SLEEPS} sleeps of {PERIOD:?} ended late"))
            .values(format!("at most {most:?}"), format!("{quickest:?}"))
    })
}
