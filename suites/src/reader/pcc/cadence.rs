//! How the values evolve over many reads. An algorithm defines what its counters mean, so only provoked events are added up.

use doca_hil_harness::install::has_confirmed_prototype;
use doca_hil_harness::load::STIMULI;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::Cadence;
use doca_hil_harness::reader::pcc::{
    self, Feature, GROUPS, HISTOGRAMS, PCC, Size, expect_events_counted, on_steady_image,
};

const CLEAR_BINS: &str = "doca_telemetry_pcc_get_and_clear_histo_bins";
const CONFIRMED_CLEAR_BINS: Need = Need::Provided(|lab| has_confirmed_prototype(lab, CLEAR_BINS));

/// Every read of a slot that counts succeeds, and gives the same number of counters.
#[case(
    clause = "PCC-CADENCE-001",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_counters"),
    needs = [PCC, Need::Alone],
    catches = ["pcc-read-crashes", "pcc-read-driver-error"],
)]
fn every_read_succeeds(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        dut.note(format!("{} slots count", reader.counting_banks()?.len()));
        let cadence = Cadence {
            reads: 200,
            ..Cadence::of("pcc")
        };
        cadence
            .expect_consistent_reads(dut, |turn| reader.reading(turn))
            .map(drop)
    })
}

/// In each slot that counts, the counters follow congestion events across their wrap, and a plain read clears nothing.
#[case(
    clause = "PCC-CADENCE-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC, STIMULI],
    catches = ["pcc-frozen-counters", "pcc-read-clears"],
)]
fn counters_follow_events(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader
            .counting_banks()?
            .into_iter()
            .try_for_each(|bank| expect_events_counted(reader, bank, false))
    })
}

/// In each slot that counts, the pieces that clearing reads give add up to the events.
#[case(
    clause = "PCC-CADENCE-003",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_and_clear_counters"),
    needs = [PCC, STIMULI, Need::Reserved],
    catches = ["pcc-clear-ignored", "pcc-clears-before-reading"],
)]
fn cleared_pieces_add_up(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader
            .counting_banks()?
            .into_iter()
            .try_for_each(|bank| expect_events_counted(reader, bank, true))
    })
}

/// Each counter group follows the events, and its cleared pieces add up to them.
#[case(
    clause = "PCC-CADENCE-004",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_and_clear_counter_group"),
    needs = [PCC, GROUPS, STIMULI, Need::Reserved],
    catches = ["pcc-group-clear-ignored"],
)]
fn group_pieces_add_up(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader.require(Feature::Groups)?;
        reader.counting_banks()?;
        reader.groups()?.into_iter().try_for_each(|bank| {
            expect_events_counted(reader, bank, false)?;
            expect_events_counted(reader, bank, true)
        })
    })
}

/// A clearing read with a NULL array still zeroes the counters.
#[case(
    clause = "PCC-CADENCE-005",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_and_clear_counters"),
    needs = [PCC, STIMULI, Need::Reserved],
    catches = ["pcc-clear-needs-array"],
)]
fn a_null_array_still_clears(dut: &Dut) -> Outcome {
    // More than other traffic can cause between two calls.
    const EVENTS: u32 = 10_000_000;
    on_steady_image(dut, |reader| {
        reader.counting_banks()?.into_iter().try_for_each(|bank| {
            reader.take_counters(bank)?;
            pcc::provoke_events(dut, EVENTS.into())?;
            expect(reader.pcc.clear(bank))
                .called("with a NULL array")
                .succeeds()?;
            let left = legal(reader.counters(bank))?.first().copied().unwrap_or(0);
            expect_that(left < EVENTS, || {
                Stop::broken("the counters were not cleared").values("nearly 0", left)
            })
        })
    })
}

/// Each enabled histogram gains one count for each congestion event.
#[case(
    clause = "PCC-CADENCE-006",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC, HISTOGRAMS, STIMULI],
    catches = ["pcc-frozen-histogram"],
)]
fn histograms_follow_events(dut: &Dut) -> Outcome {
    const EVENTS: u64 = 100_000;
    on_steady_image(dut, |reader| {
        reader.require(Feature::Histograms)?;
        let most = reader.size(Size::Bins)?;
        for id in reader.enabled_histograms()? {
            let read = || expect(reader.pcc.get_histo_bins(id, most)).succeeds();
            let before = read()?;
            pcc::provoke_events(dut, EVENTS)?;
            let rises = before
                .into_iter()
                .zip(read()?)
                .map(|(old, new)| new.wrapping_sub(old));
            let gained: u64 = rises.map(u64::from).sum();
            // Other traffic may add a few.
            expect_that((EVENTS..EVENTS + EVENTS / 100).contains(&gained), || {
                Stop::broken(format!("histogram {id} does not follow the events"))
                    .values(EVENTS, gained)
            })?;
        }
        Ok(())
    })
}

/// A clearing read of a histogram gives the counts that it held, and takes them out of it.
#[case(
    clause = "PCC-CADENCE-007",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC, Need::Symbol(CLEAR_BINS), CONFIRMED_CLEAR_BINS, STIMULI, Need::Reserved],
    catches = ["pcc-histogram-clear-ignored", "pcc-histogram-clears-before-reading"],
)]
fn a_clearing_read_empties_a_histogram(dut: &Dut) -> Outcome {
    // More than other traffic can cause between two calls.
    const EVENTS: u64 = 10_000_000;
    let total = |bins: Vec<u32>| bins.into_iter().map(u64::from).sum::<u64>();
    on_steady_image(dut, |reader| {
        reader.require(Feature::Histograms)?;
        let most = reader.size(Size::Bins)?;
        let mut cleared = false;
        for id in reader.enabled_histograms()? {
            let read = || legal(reader.pcc.get_histo_bins(id, most)).map(total);
            pcc::provoke_events(dut, EVENTS)?;
            let held = read()?;
            if held == 0 {
                dut.unexercised(format!("histogram {id}"));
                continue;
            }
            let taken = total(expect(reader.pcc.get_and_clear_histo_bins(id, most)).succeeds()?);
            expect_that(taken >= held, || {
                Stop::broken(format!("the clearing read lost counts of histogram {id}"))
                    .values(format!("at least {held}"), taken)
            })?;
            let left = read()?;
            expect_that(left < held, || {
                Stop::broken(format!("histogram {id} was not cleared")).values("nearly 0", left)
            })?;
            cleared = true;
        }
        dut.only_if(cleared, "no PCC histogram holds a count")
    })
}
