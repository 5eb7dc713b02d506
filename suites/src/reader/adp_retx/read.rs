//! What the bins hold. On a link without loss they are all zero, which is no failure.

use doca_hil_harness::load::STIMULI;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::adp_retx::{
    self, DOUBLE, FIXED, HISTOGRAM, RETX, Shape, with_histogram,
};

const AMOUNT: u64 = 37;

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

/// A retransmission counts in the bin that covers its timeout and in no other, in each unit and width mode.
#[case(
    clause = "ADP-RETX-READ-002",
    standing = Required,
    source = Source::Guide("doca-telemetry-adp-retx"),
    needs = [RETX, HISTOGRAM, Need::Reserved, STIMULI],
    catches = ["adp-retx-frozen-bins", "adp-retx-overflow-lost", "adp-retx-width-mode-ignored"],
)]
fn timeouts_fall_in_their_bins(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        let shapes = histogram.limits.units.iter().flat_map(|&unit| {
            [FIXED, DOUBLE].map(|mode| Shape {
                unit,
                mode,
                ..histogram.limits.usual()
            })
        });
        for shape in shapes {
            let recording = histogram.record(shape)?;
            for (bin, timeouts) in shape.probes().into_iter().enumerate() {
                let mut expected = vec![0; shape.bins.into()];
                expected[bin] = AMOUNT;
                for timeout in timeouts {
                    let what = format!(
                        "what the bins gain from timeouts of {timeout} ns under {:?}",
                        shape.settings()
                    );
                    expect_eq(
                        what,
                        recording.gains(AMOUNT, Some(timeout))?,
                        expected.clone(),
                    )?;
                }
            }
        }
        Ok(())
    })
}

/// The histogram records only if counting is enabled.
#[case(
    clause = "ADP-RETX-READ-003",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_set_hist_count_enable"),
    needs = [RETX, HISTOGRAM, Need::Reserved, STIMULI],
    catches = ["adp-retx-counts-when-disabled"],
)]
fn counting_must_be_enabled(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        [(true, AMOUNT), (false, 0)]
            .into_iter()
            .try_for_each(|(counting, expected)| {
                let recording = histogram.record(Shape {
                    counting,
                    ..histogram.limits.usual()
                })?;
                expect_eq(
                    format!("the gain with counting set to {counting}"),
                    total(recording.gains(AMOUNT, None)?),
                    expected,
                )
            })
    })
}

/// With a vHCA set, the histogram counts that function's retransmissions and no other's.
#[case(
    clause = "ADP-RETX-READ-004",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_set_hist_vhca_id"),
    needs = [RETX, HISTOGRAM, Need::Reserved, STIMULI],
    catches = ["adp-retx-vhca-ignored"],
)]
fn only_the_chosen_function_counts(dut: &Dut) -> Outcome {
    let own = adp_retx::own_function(dut)?;
    with_histogram(dut, |histogram| {
        [(own, AMOUNT), (own ^ 1, 0)]
            .into_iter()
            .try_for_each(|(id, expected)| {
                let recording = histogram.record(Shape {
                    function: Some(id),
                    ..histogram.limits.usual()
                })?;
                expect_eq(
                    format!("the gain of vHCA {id} when {own} retransmits"),
                    total(recording.gains(AMOUNT, None)?),
                    expected,
                )
            })
    })
}

fn total(gains: Vec<u64>) -> u64 {
    gains.into_iter().fold(0, u64::saturating_add)
}
