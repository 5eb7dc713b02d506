//! What a query gives in each format and sample mode, and how it is stamped.

mod clocks;
mod modes;
mod sizes;

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::{Claim, Config, DIAG, Mode, SYNC_START, Sampler, sample};

const QUERY: Source = Source::Function("doca_telemetry_diag_query_counters");

/// In every format and mode, a query fills each field of the samples it reports, and writes nothing beyond them.
#[case(
    clause = "DIAG-READ-001",
    standing = Required,
    source = QUERY,
    profile = Smoke,
    needs = [DIAG],
    catches = [
        "diag-size-omits-header",
        "diag-count-overstated",
        "diag-query-overruns",
        "diag-last-value-unwritten",
        "diag-format-0-wrong-id",
        "diag-query-always-again",
    ],
)]
fn samples_fill_their_format(dut: &Dut) -> Outcome {
    let (_claim, usual) = (Claim::new(dut)?, Config::usual(dut)?);
    for mode in Config::modes(dut)? {
        for config in (Config {
            mode,
            ..usual.clone()
        })
        .in_each_format()
        {
            sample(dut, &config, read_a_backlog)?;
        }
    }
    let lone = Config {
        ids: usual.ids[..1].to_vec(),
        ..usual
    };
    lone.in_each_format()
        .iter()
        .try_for_each(|config| sample(dut, config, |sampler| sampler.expect_samples(2)))
}

/// Counters that start in sync are sampled in every format.
#[case(
    clause = "DIAG-READ-002",
    standing = Required,
    source = super::GUIDE,
    needs = [DIAG, SYNC_START],
    catches = ["diag-last-value-unwritten"],
)]
fn synchronised_counters_are_sampled(dut: &Dut) -> Outcome {
    let config = Config {
        synchronised: true,
        ..Config::without_ids(dut)?
    }
    .with_usual_ids(dut)?;
    config
        .in_each_format()
        .iter()
        .try_for_each(|config| sample(dut, config, read_a_backlog))
}

/// Asks for fewer samples than are waiting, where an overrun would show.
fn read_a_backlog(sampler: &mut Sampler) -> Outcome {
    sampler.stall(0);
    for most in [1, 2, 3] {
        sampler.query(most)?;
    }
    match sampler.stream.config.mode {
        Mode::Single => sampler.expect_samples(8.min(sampler.stream.config.capacity())),
        Mode::Repetitive | Mode::OnDemand => sampler.expect_samples(8),
    }
}
