//! How the values evolve over many reads. An algorithm defines what its counters mean, so only what congestion must do to any of them is judged.

use doca_hil_harness::install::has_confirmed_prototype;
use doca_hil_harness::load::{CONGESTION, Stimulus};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::pcc::{
    Feature, GROUPS, HISTOGRAMS, PCC, Read, Size, on_steady_image,
};
use doca_hil_harness::reader::{Cadence, allowing_for_refresh};
use doca_hil_harness::soak::Soak;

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

/// Congestion moves a counter of a slot that counts, and a plain read clears nothing.
#[case(
    clause = "PCC-CADENCE-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC, CONGESTION],
    catches = ["pcc-frozen-counters", "pcc-read-clears"],
)]
fn counters_follow_events(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader.expect_congestion_counted(&reader.counting_banks()?, Read::Plain)
    })
}

/// A clearing read gives what the counters have gained from congestion, and takes it out of them.
#[case(
    clause = "PCC-CADENCE-003",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_and_clear_counters"),
    needs = [PCC, CONGESTION, Need::Reserved],
    catches = ["pcc-clear-ignored", "pcc-clears-before-reading"],
)]
fn cleared_pieces_add_up(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader.expect_congestion_counted(&reader.counting_banks()?, Read::Clearing)
    })
}

/// A plain read of a counter group clears nothing, and a clearing one gives its counts and takes them out.
#[case(
    clause = "PCC-CADENCE-004",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_and_clear_counter_group"),
    needs = [PCC, GROUPS, CONGESTION, Need::Reserved],
    catches = ["pcc-group-clear-ignored"],
)]
fn group_pieces_add_up(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader.require(Feature::Groups)?;
        reader.counting_banks()?;
        let groups = reader.groups()?;
        reader.expect_congestion_counted(&groups, Read::Plain)?;
        reader.expect_congestion_counted(&groups, Read::Clearing)
    })
}

/// A clearing read with a NULL array still zeroes the counters.
#[case(
    clause = "PCC-CADENCE-005",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_and_clear_counters"),
    needs = [PCC, CONGESTION, Need::Reserved],
    catches = ["pcc-clear-needs-array"],
)]
fn a_null_array_still_clears(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader.expect_congestion_counted(&reader.counting_banks()?, Read::Blind)
    })
}

/// Congestion adds to an enabled histogram.
#[case(
    clause = "PCC-CADENCE-006",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC, HISTOGRAMS, CONGESTION],
    catches = ["pcc-frozen-histogram"],
)]
fn histograms_follow_events(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader.require(Feature::Histograms)?;
        let (most, ids) = (reader.size(Size::Bins)?, reader.enabled_histograms()?);
        let read = || -> Outcome<Vec<_>> {
            let bins = |id: &u32| expect(reader.pcc.get_histo_bins(*id, most)).succeeds();
            ids.iter().map(bins).collect()
        };
        allowing_for_refresh(dut, |refresh| {
            let before = read()?;
            Stimulus::Congestion.provoke(dut)?;
            refresh.wait()?;
            // Traffic uses one algorithm, so the histograms of the others may stand still.
            expect_that(read()? != before, || {
                Stop::broken(format!("histogram {ids:?} does not follow the events"))
                    .values("> 0", 0)
                    .next_step("if the `congestion` stimulus causes what it counts, file the evidence bundle")
            })
        })
    })
}

/// A clearing read of a histogram gives the counts that it held, and takes them out of it.
#[case(
    clause = "PCC-CADENCE-007",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC, Need::Symbol(CLEAR_BINS), CONFIRMED_CLEAR_BINS, CONGESTION, Need::Reserved],
    catches = ["pcc-histogram-clear-ignored", "pcc-histogram-clears-before-reading"],
)]
fn a_clearing_read_empties_a_histogram(dut: &Dut) -> Outcome {
    let total = |bins: Vec<u32>| bins.into_iter().map(u64::from).sum::<u64>();
    on_steady_image(dut, |reader| {
        reader.require(Feature::Histograms)?;
        let most = reader.size(Size::Bins)?;
        let (ids, mut cleared) = (reader.enabled_histograms()?, false);
        Stimulus::Congestion.provoke(dut)?;
        for id in ids {
            let read = || legal(reader.pcc.get_histo_bins(id, most)).map(total);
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

/// Over thousands of reads of counters and histograms, nothing leaks, and the values that moved before
/// still do.
#[case(
    clause = "PCC-CADENCE-008",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC],
    catches = ["pcc-read-leaks-descriptor", "pcc-values-freeze"],
)]
fn reads_last(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| reader.expect_to_last(Soak::short(dut)))
}

/// Through a long soak of reads of counters and histograms, nothing leaks, and the values that moved
/// before still do.
#[case(
    clause = "PCC-CADENCE-009",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    needs = [PCC],
    catches = ["pcc-read-leaks-descriptor"],
)]
fn reads_last_a_soak(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader.expect_to_last(Soak::long_in_turns(dut))
    })
}

/// Whether a clearing read gives what a plain one has just given, for each counter.
#[case(
    clause = "PCC-CADENCE-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCC, CONGESTION, Need::Reserved],
)]
fn clearing_and_plain_reads_of_counters(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| reader.observe_clearing_reads())
}

/// Whether a clearing read gives what a plain one has just given, for each bin of a histogram.
#[case(
    clause = "PCC-CADENCE-011",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCC, Need::Symbol(CLEAR_BINS), CONFIRMED_CLEAR_BINS, CONGESTION, Need::Reserved],
)]
fn clearing_and_plain_reads_of_bins(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| reader.observe_clearing_reads_of_bins())
}
