//! What the bins hold. On a link without loss they are all zero, which is no failure.

use doca_hil_harness::climb::expect_intact_or_refused;
use doca_hil_harness::load::RETRANSMISSIONS;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::adp_retx::{
    self, DOUBLE, FIXED, GETTERS, HISTOGRAM, RETX, Setting, Shape, with_histogram,
};
use doca_hil_harness::reader::allowing_for_refresh;

const STILL: &str = "retransmissions moved no bin";

/// A read writes every configured bin and nothing beyond the maximum, from one bin to the most.
#[case(
    clause = "ADP-RETX-READ-001",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_read_hist_bins"),
    profile = Smoke,
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-read-overruns", "adp-retx-last-bin-unwritten"],
)]
fn bins_are_filled(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        let usual = histogram.limits.usual();
        for bins in [1, usual.bins, histogram.limits.bins] {
            let counts = histogram.record(Shape { bins, ..usual })?.expect_bins()?;
            if counts.iter().all(|&count| count == 0) {
                dut.unexercised("retransmission bins (nothing was retransmitted)");
            }
        }
        Ok(())
    })
}

/// Retransmissions count however long their timeouts, and each unit and width mode shows those as about equally long.
#[case(
    clause = "ADP-RETX-READ-002",
    standing = Required,
    source = Source::Guide("doca-telemetry-adp-retx"),
    needs = [RETX, HISTOGRAM, Need::Reserved, RETRANSMISSIONS],
    catches = ["adp-retx-frozen-bins", "adp-retx-overflow-lost", "adp-retx-width-mode-ignored"],
)]
fn timeouts_fall_in_their_bins(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        // The narrowest bins, so that timeouts pass the last edge in one unit and spread in another.
        let narrow = Shape {
            bins: histogram.limits.bins,
            widths: (1, 1),
            ..histogram.limits.usual()
        };
        let units = histogram.limits.units.iter();
        let shapes = units.flat_map(|&unit| {
            [FIXED, DOUBLE].map(|mode| Shape {
                unit,
                mode,
                ..narrow
            })
        });
        histogram.expect_shapes_to_agree(&Vec::from_iter(shapes))
    })
}

/// The histogram records only if counting is enabled.
#[case(
    clause = "ADP-RETX-READ-003",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_set_hist_count_enable"),
    needs = [RETX, HISTOGRAM, Need::Reserved, RETRANSMISSIONS],
    catches = ["adp-retx-counts-when-disabled"],
)]
fn counting_must_be_enabled(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        allowing_for_refresh(dut, |refresh| {
            let gain = |counting| -> Outcome<u64> {
                let usual = histogram.limits.usual();
                let recording = histogram.record(Shape { counting, ..usual })?;
                Ok(recording.gain(refresh)?.total())
            };
            dut.only_if(gain(true)? > 0, STILL)?;
            expect_eq("the gain with counting set to false", gain(false)?, 0)
        })
    })
}

/// With a vHCA set, the histogram counts that function's retransmissions and no other's.
#[case(
    clause = "ADP-RETX-READ-004",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_set_hist_vhca_id"),
    needs = [RETX, HISTOGRAM, Need::Reserved, RETRANSMISSIONS],
    catches = ["adp-retx-vhca-ignored"],
)]
fn only_the_chosen_function_counts(dut: &Dut) -> Outcome {
    let own = adp_retx::own_function(dut)?;
    with_histogram(dut, |histogram| {
        allowing_for_refresh(dut, |refresh| {
            let gain = |function| -> Outcome<u64> {
                let usual = histogram.limits.usual();
                let recording = histogram.record(Shape { function, ..usual })?;
                Ok(recording.gain(refresh)?.total())
            };
            let what = |id| format!("the gain of vHCA {id} when {own} retransmits");
            dut.only_if(gain(None)? > 0, STILL)?;
            expect_that(gain(Some(own))? > 0, || {
                Stop::broken(format!("{} is wrong", what(own))).values("> 0", 0)
            })?;
            expect_eq(what(own ^ 1), gain(Some(own ^ 1))?, 0)
        })
    })
}

/// Any number of bins is refused or is read, and any width is refused or reads back.
#[case(
    clause = "ADP-RETX-READ-005",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [RETX, HISTOGRAM, GETTERS, Need::Reserved],
    catches = ["adp-retx-width-byte-swapped"],
)]
fn any_shape_is_kept_or_refused(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        let usual = histogram.limits.usual();
        expect_intact_or_refused(
            dut,
            "adp_retx.bins_read",
            1..=histogram.limits.bins.into(),
            |bins| {
                histogram
                    .record(Shape {
                        bins: bins as u16,
                        ..usual
                    })?
                    .expect_bins()
                    .map(drop)
            },
        )?;
        expect_intact_or_refused(
            dut,
            "adp_retx.max_bin_width",
            1..=u16::MAX.into(),
            |width| {
                let retx = histogram.ready()?;
                [
                    Setting::FirstWidth(width as u16),
                    Setting::SecondWidth(width as u16),
                ]
                .into_iter()
                .try_for_each(|setting| {
                    legal(retx.set(setting))?;
                    expect_eq(
                        "the setting read back",
                        legal(retx.current(setting))?,
                        setting,
                    )
                })
            },
        )
    })
}
