//! Lists, rings and queries of every size, and the data IDs that count no traffic.

use std::time::Duration;

use doca_hil_harness::climb::expect_intact_or_refused;
use doca_hil_harness::load::Quantity;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::ids::{self, Id, PRIORITIES};
use doca_hil_harness::reader::diag::{
    Claim, Config, DIAG, Format, Mode, REPETITIVE, SINGLE, observe_other_ids, sample,
};

const PERIOD: Duration = Duration::from_micros(100);

/// Any number of data IDs is refused, or each sample has them all.
#[case(
    clause = "DIAG-READ-030",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, Need::Reserved],
    catches = ["diag-ids-past-32-mislabelled"],
)]
fn any_number_of_ids_is_sampled_or_refused(dut: &Dut) -> Outcome {
    let (_claim, config) = (
        Claim::new(dut)?,
        Config {
            format: Format::Labelled,
            ..Config::usual(dut)?
        },
    );
    let of_port = |port| {
        Quantity::ALL.into_iter().flat_map(move |quantity| {
            (0..PRIORITIES).map(move |it| Id::priority_traffic(quantity, port, it))
        })
    };
    let all = ids::offered(
        dut,
        &config,
        config.ids.iter().copied().chain((0..3).flat_map(of_port)),
    )?;
    expect_intact_or_refused(dut, "diag.ids_at_once", 1..=all.len() as u64, |count| {
        let config = Config {
            ids: all[..count as usize].into(),
            ..config.clone()
        };
        sample(dut, &config, |sampler| sampler.expect_samples(2))
    })
}

/// A ring of any size is refused, or single mode fills just that.
#[case(
    clause = "DIAG-READ-031",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, SINGLE, Need::Reserved],
    catches = ["diag-single-runs-on"],
)]
fn a_ring_of_any_size_is_filled_or_refused(dut: &Dut) -> Outcome {
    let usual = Config {
        mode: Mode::Single,
        period: PERIOD,
        ..Config::usual(dut)?
    };
    expect_intact_or_refused(
        dut,
        "diag.log_samples_filled",
        1..=usual.log_samples.into(),
        |log_samples| {
            sample(
                dut,
                &usual.clone().with_ring(log_samples as u8),
                |sampler| {
                    let capacity = sampler.stream.config.capacity();
                    sampler.expect_samples(capacity)?;
                    sampler.read_for(sampler.periods(2))?;
                    expect_eq(
                        "the number of samples in one cycle",
                        sampler.stream.len(),
                        capacity,
                    )?;
                    sampler.stream.expect_sequence()
                },
            )
        },
    )
}

/// A query for any number of samples is refused, or gives no more than that, and the next goes on from
/// there.
#[case(
    clause = "DIAG-READ-032",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, REPETITIVE, Need::Reserved],
    catches = ["diag-sample-dropped"],
)]
fn a_query_of_any_size_keeps_the_sequence(dut: &Dut) -> Outcome {
    let config = Config {
        period: PERIOD,
        ..Config::usual(dut)?
    };
    sample(dut, &config, |sampler| {
        let most = (config.capacity() as u64 / 4 + 1).min(257);
        expect_intact_or_refused(dut, "diag.samples_at_once", 1..=most, |count| {
            sampler.stall(count as usize / 2);
            sampler.query(count as u16)?;
            sampler.stream.expect_sequence()
        })
    })
}

/// Which other data IDs the device offers, and whether those that count no traffic behave as counts.
#[case(
    clause = "DIAG-READ-033",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DIAG],
)]
fn other_data_ids(dut: &Dut) -> Outcome {
    let _claim = Claim::new(dut)?;
    observe_other_ids(dut)
}
