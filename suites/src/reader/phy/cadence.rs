//! How the values evolve over many reads.

use std::time::{Duration, Instant};

use doca_hil_harness::load::{STIMULI, stimulate};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::phy::{
    self, Area, COUNTERS, Counters, FEC_HISTOGRAM, NO_LINK, OPERATION, PHY,
};
use doca_hil_harness::reader::{Cadence, advance, allowing_for_refresh};
use doca_hil_harness::wait_until;

/// Every read of the counters succeeds, and no counter falls unless they were cleared.
#[case(
    clause = "PHY-CADENCE-001",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, COUNTERS, Need::Alone],
    catches = [
        "phy-counters-step-back",
        "phy-read-driver-error",
        "phy-firmware-commands-fail",
        "phy-firmware-loses-counts",
    ],
)]
fn counters_never_fall(dut: &Dut) -> Outcome {
    let (phy, mut counters) = (phy::started(dut)?, Counters::default());
    Cadence::of("phy.counter_and_ber_info")
        .expect_consistent_reads(dut, |turn| {
            counters.reading(dut, &turn.call(|| phy.get_counter_and_ber_info())?)
        })
        .map(drop)
}

/// The FEC histogram keeps its ranges, and no bin falls.
#[case(
    clause = "PHY-CADENCE-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, FEC_HISTOGRAM],
    catches = ["phy-counters-step-back"],
)]
fn fec_bins_never_fall(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    phy::read_or_skip(dut, &phy, Area::FecHistogram)?;
    Cadence::of("phy.fec_histogram_info")
        .expect_consistent_reads(dut, |turn| {
            phy::histogram_reading(&turn.call(|| phy.get_fec_histogram_info())?)
        })
        .map(drop)
}

/// The time since the last clear counts milliseconds, where the card keeps it.
#[case(
    clause = "PHY-CADENCE-003",
    standing = Required,
    source = Source::Struct("doca_telemetry_phy_counter_and_ber_info"),
    needs = [PHY, COUNTERS],
    catches = ["phy-clear-time-in-seconds"],
)]
fn clear_time_counts_milliseconds(dut: &Dut) -> Outcome {
    // No source says how often the firmware refreshes the value, so time is taken from a change.
    const PATIENCE: Duration = Duration::from_secs(15);
    const STALE_MS: u64 = 2000;
    const ENOUGH_MS: u64 = 100;
    let phy = phy::started(dut)?;
    let age = || -> Outcome<u64> {
        Ok(expect(phy.get_counter_and_ber_info())
            .succeeds()?
            .get("time_since_last_clear")?)
    };
    let rise_from = |earlier| {
        let cleared = || Stop::inconclusive("another program cleared the counters");
        age()?.checked_sub(earlier).ok_or_else(cleared)
    };
    let stands_still = || Stop::inconclusive("time_since_last_clear was not refreshed for 15 s");
    let first = age()?;
    dut.only_if(first > 0, "the port keeps no time since the last clear")?;
    let change = wait_until(PATIENCE, || {
        Ok(Some(rise_from(first)?).filter(|rise| *rise > 0))
    })?;
    let (started, refreshed) = (Instant::now(), first + change.ok_or_else(stands_still)?);
    let measured = wait_until(PATIENCE, || {
        let (rise, elapsed) = (rise_from(refreshed)?, started.elapsed().as_millis() as u64);
        let is_enough = rise >= ENOUGH_MS || (rise > 0 && elapsed > 2 * STALE_MS);
        Ok(is_enough.then_some((rise, elapsed)))
    })?;
    let (rise, elapsed) = measured.ok_or_else(stands_still)?;
    expect_that(
        rise >= ENOUGH_MS && rise.abs_diff(elapsed) <= STALE_MS,
        || {
            Stop::broken("time_since_last_clear does not keep time")
                .values(format!("a rise of about {elapsed}"), rise)
        },
    )
}

/// Bit errors on a lane show in that lane's counter.
#[case(
    clause = "PHY-CADENCE-004",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, OPERATION, COUNTERS, STIMULI],
    catches = ["phy-frozen-errors"],
)]
fn raw_errors_are_counted(dut: &Dut) -> Outcome {
    const LANE: &str = "raw_errors.raw_errors_per_lane[0]";
    const ERRORS: u64 = 1_000_000;
    let phy = phy::started(dut)?;
    allowing_for_refresh(dut, |refresh| {
        let read = || {
            refresh.wait()?;
            expect(phy.get_counter_and_ber_info()).succeeds()
        };
        let before = read()?;
        dut.only_if(phy::is_up(dut, &legal(phy.get_operation_info())?)?, NO_LINK)?;
        let provoked = stimulate(dut, "phy_errors", ERRORS)?;
        dut.only_if(provoked, "the lab could not provoke bit errors")?;
        let after = read()?;
        if after.get("time_since_last_clear")? < before.get("time_since_last_clear")? {
            return Err(Stop::inconclusive("another program cleared the counters"));
        }
        // A live link adds a few errors of its own.
        let rise = advance(before.get(LANE)?, after.get(LANE)?, 64);
        expect_that((ERRORS..ERRORS + ERRORS / 100).contains(&rise), || {
            Stop::broken(format!("{LANE} did not count the errors")).values(ERRORS, rise)
        })
    })
}
