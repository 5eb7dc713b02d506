//! Timestamps, by each clock.

use std::time::Duration;

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::{
    Clock, Config, DIAG, FREE_RUNNING, REAL_TIME, REPETITIVE, Stream, sample,
};

const CLOCKS: Source =
    Source::Url("https://docs.nvidia.com/doca/api/enums/doca-telemetry-diag-timestamp-source");
/// The low word of the free-running clock carries every 2^32 ns.
const LONGEST_CARRY: Duration = Duration::from_millis(4500);

fn stamped_by(dut: &Dut, clock: Clock) -> Outcome<Config> {
    Ok(Config {
        clock,
        ..Config::usual(dut)?
    })
}

/// Expects stamps that rise by the period. With `carry`, it reads until their high word has changed.
fn read_stamps(dut: &Dut, config: &Config, carry: bool) -> Outcome<Stream> {
    let read = || {
        sample(dut, config, |sampler| {
            sampler.expect_samples(120)?;
            let carried = !carry || sampler.read_until(LONGEST_CARRY, Stream::has_carried)?;
            sampler.stream.expect_rising_stamps()?;
            sampler.stream.expect_spacing()?;
            expect_that(carried, || {
                Stop::broken(format!(
                    "the high word of the stamps stood still for {LONGEST_CARRY:?}"
                ))
            })?;
            Ok(sampler.take_stream())
        })
    };
    match read() {
        // A time daemon may step the real-time clock, but hardly twice in a row.
        Err(stop)
            if stop.blames_product()
                && config.clock == Clock::RealTime
                && !dut.lab().is_reserved() =>
        {
            dut.note(format!(
                "measured again, since the clock may have been set: {}",
                stop.finding().message
            ));
            read()
        }
        outcome => outcome,
    }
}

/// Reads every format, and expects one clock behind them all. It gives the last stream.
fn read_each_format(dut: &Dut, clock: Clock) -> Outcome<Stream> {
    let [first, others @ ..] = stamped_by(dut, clock)?.in_each_format();
    others
        .iter()
        .try_fold(read_stamps(dut, &first, false)?, |earlier, config| {
            let stream = read_stamps(dut, config, false)?;
            stream
                .expect_same_clock_as(&earlier)
                .map_err(|stop| stop.during(config))?;
            Ok(stream)
        })
}

/// In every format, the free-running clock stamps samples with one rising count of nanoseconds.
#[case(
    clause = "DIAG-READ-020",
    standing = Required,
    source = CLOCKS,
    needs = [DIAG, REPETITIVE, FREE_RUNNING],
    catches = ["diag-stamps-in-microseconds", "diag-stamp-steps-back"],
)]
fn free_running_stamps_count_nanoseconds(dut: &Dut) -> Outcome {
    let stream = read_each_format(dut, Clock::FreeRunning)?;
    expect_that(!stream.tells_the_date(), || {
        Stop::broken("the samples are stamped by the real-time clock")
    })
}

/// In every format, the real-time clock stamps samples with the same seconds and nanoseconds.
#[case(
    clause = "DIAG-READ-021",
    standing = Required,
    source = CLOCKS,
    needs = [DIAG, REPETITIVE, REAL_TIME],
    catches = ["diag-clock-source-ignored"],
)]
fn real_time_stamps_agree_in_every_format(dut: &Dut) -> Outcome {
    let stream = read_each_format(dut, Clock::RealTime)?;
    dut.observe(
        "the real-time clock",
        if stream.tells_the_date() {
            "tells the date"
        } else {
            "is not set"
        },
    );
    Ok(())
}

/// Real-time stamps go on rising through the end of a second, and their low word stays under a second.
#[case(
    clause = "DIAG-READ-022",
    standing = Required,
    source = CLOCKS,
    needs = [DIAG, REPETITIVE, REAL_TIME],
    catches = ["diag-real-time-low-word-overflows"],
)]
fn real_time_stamps_carry_each_second(dut: &Dut) -> Outcome {
    read_stamps(dut, &stamped_by(dut, Clock::RealTime)?, true).map(drop)
}

/// The stamps of each clock go on rising through a carry into their high word, in every format.
#[case(
    clause = "DIAG-READ-023",
    standing = Required,
    source = CLOCKS,
    profile = Qualification,
    needs = [DIAG, REPETITIVE],
    catches = ["diag-stamp-steps-back"],
)]
fn stamps_carry_in_every_format(dut: &Dut) -> Outcome {
    for clock in Config::clocks(dut)? {
        for config in stamped_by(dut, clock)?.in_each_format() {
            dut.extend_deadline(LONGEST_CARRY);
            read_stamps(dut, &config, true).map_err(|stop| stop.during(clock))?;
        }
    }
    Ok(())
}
