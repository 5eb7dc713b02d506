//! How the values evolve over many reads.

use std::time::{Duration, Instant};

use doca_hil_harness::load::{Rise, Stimulus};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::phy::{
    self, Area, COUNTERS, Counters, FEC_HISTOGRAM, NO_LINK, OPERATION, PHY,
};
use doca_hil_harness::reader::{Cadence, advance, allowing_for_refresh};
use doca_hil_harness::soak::Soak;
use doca_hil_harness::{pause, wait_until};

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
    dut.extend_deadline(2 * PATIENCE);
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

/// The lanes' raw errors rise as `mlxlink` sees them rise.
#[case(
    clause = "PHY-CADENCE-004",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, OPERATION, COUNTERS],
    catches = ["phy-frozen-errors"],
)]
fn raw_errors_are_counted(dut: &Dut) -> Outcome {
    const LANES: &str = "raw_errors.raw_errors_per_lane";
    // A link with FEC makes raw errors of its own all the time.
    const WATCH: Duration = Duration::from_millis(200);
    let phy = phy::started(dut)?;
    let operation = legal(phy.get_operation_info())?;
    dut.only_if(phy::is_up(dut, &operation)?, NO_LINK)?;
    let width = operation.get("link_width")?;
    let provoke = || match Stimulus::LinkErrors.is_offered(dut) {
        true => Stimulus::LinkErrors.provoke(dut),
        false => pause(WATCH),
    };
    allowing_for_refresh(dut, |refresh| {
        let read = || {
            refresh.wait()?;
            expect(phy.get_counter_and_ber_info()).succeeds()
        };
        // The two tools may number the lanes differently, so their sums are compared.
        let Rise {
            before,
            after,
            witnessed,
            ..
        } = Rise::across(dut, ("phy_raw_errors_of_all_lanes", 64), read, provoke)?;
        if after.get("time_since_last_clear")? < before.get("time_since_last_clear")? {
            return Err(Stop::inconclusive("another program cleared the counters"));
        }
        let witnessed = witnessed
            .map_err(|why| Stop::untested(format!("nothing else counts raw errors: {why}")))?;
        dut.only_if(*witnessed.start() > 0, "the link made no raw error")?;
        let mut rise = 0_u64;
        for lane in (0..width).map(|lane| format!("{LANES}[{lane}]")) {
            rise = rise.wrapping_add(advance(before.get(&lane)?, after.get(&lane)?, 64));
        }
        expect_that(witnessed.contains(&rise), || {
            Stop::broken(format!("{LANES}[..{width}] did not count the errors"))
                .values(format!("{}–{}", witnessed.start(), witnessed.end()), rise)
        })?;
        dut.counters_moved();
        Ok(())
    })
}

/// Over thousands of reads about the link, nothing leaks, and the values that moved before still do.
#[case(
    clause = "PHY-CADENCE-005",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY],
    catches = ["phy-read-leaks-descriptor", "phy-values-freeze"],
)]
fn reads_last(dut: &Dut) -> Outcome {
    phy::expect_to_last(Soak::short(dut))
}

/// Through a long soak of reads about the link, nothing leaks, and the values that moved before still
/// do.
#[case(
    clause = "PHY-CADENCE-006",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    needs = [PHY],
    catches = ["phy-read-leaks-descriptor"],
)]
fn reads_last_a_soak(dut: &Dut) -> Outcome {
    phy::expect_to_last(Soak::long_in_turns(dut))
}
