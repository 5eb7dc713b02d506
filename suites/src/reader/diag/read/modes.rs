//! Single and on-demand sampling.

use std::time::{Duration, Instant};

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::{
    Config, DIAG, Mode, ON_DEMAND, SINGLE, Sampler, State, sample,
};
use doca_hil_harness::reader::rounds;

use crate::reader::diag::GUIDE;

const RESTART: Source = Source::Function("doca_telemetry_diag_restart");
const HAS_RESTART: Need = Need::Symbol("doca_telemetry_diag_restart");

fn single(dut: &Dut) -> Outcome<Config> {
    Ok(Config {
        mode: Mode::Single,
        ..Config::usual(dut)?
    })
}

/// Reads a whole cycle, and then looks for more.
fn expect_one_buffer(sampler: &mut Sampler) -> Outcome {
    let capacity = sampler.stream.config.capacity();
    sampler.expect_samples(capacity)?;
    sampler.stall(2);
    sampler.read_for(sampler.periods(2))?;
    expect_eq(
        "the number of samples in one cycle",
        sampler.stream.len(),
        capacity,
    )?;
    expect_eq("the number of SKIPPED answers", sampler.stream.skips(), 0)?;
    sampler.stream.expect_sequence()
}

/// Single mode takes exactly as many samples as its buffer holds, and then halts.
#[case(
    clause = "DIAG-READ-010",
    standing = Required,
    source = GUIDE,
    needs = [DIAG, SINGLE],
    catches = ["diag-ring-halved", "diag-single-runs-on"],
)]
fn single_mode_fills_its_buffer_once(dut: &Dut) -> Outcome {
    let config = single(dut)?;
    [3, 8].into_iter().try_for_each(|log_samples| {
        sample(
            dut,
            &config.clone().with_ring(log_samples),
            expect_one_buffer,
        )
    })
}

/// A restart after a finished cycle fills the buffer once more, with new samples.
#[case(
    clause = "DIAG-READ-011",
    standing = Required,
    source = RESTART,
    needs = [DIAG, SINGLE, HAS_RESTART],
    catches = ["diag-restart-ignored"],
)]
fn restart_takes_new_samples(dut: &Dut) -> Outcome {
    sample(dut, &single(dut)?.with_ring(4), |sampler| {
        sampler.expect_samples(sampler.stream.config.capacity())?;
        (0..2).try_for_each(|_| {
            let earlier = sampler.restart()?;
            expect_one_buffer(sampler).map_err(|stop| stop.during("after a restart"))?;
            sampler.stream.expect_newer_than(&earlier)
        })
    })
}

/// A restart in the middle of a cycle gives `AGAIN`.
#[case(
    clause = "DIAG-READ-012",
    standing = Required,
    source = RESTART,
    needs = [DIAG, SINGLE, HAS_RESTART],
    catches = ["diag-restart-never-again"],
)]
fn restart_waits_for_the_cycle(dut: &Dut) -> Outcome {
    let config = Config {
        period: Duration::from_millis(20),
        ..single(dut)?
    };
    let began = Instant::now();
    sample(dut, &config, |sampler| {
        let restarted = sampler.diag.restart();
        if began.elapsed() > sampler.periods(config.capacity()) / 2 {
            return Err(Stop::inconclusive(
                "the harness was too late to restart within the cycle",
            ));
        }
        expect(restarted)
            .called("within the cycle")
            .fails_with(DocaError::AGAIN)
    })?;
    sample(dut, &single(dut)?.with_ring(3), |sampler| {
        sampler.expect_samples(sampler.stream.config.capacity())?;
        sampler.restart().map(drop)
    })
}

/// A restart outside single mode gives `NOT_SUPPORTED`.
#[case(
    clause = "DIAG-READ-013",
    standing = Required,
    source = RESTART,
    needs = [DIAG, HAS_RESTART],
    catches = ["diag-restart-accepted-in-any-mode"],
)]
fn restart_is_for_single_mode(dut: &Dut) -> Outcome {
    let usual = Config::usual(dut)?;
    Config::modes(dut)?.into_iter().try_for_each(|mode| {
        let restarted = Config {
            mode,
            ..usual.clone()
        }
        .context(dut, State::Running)?
        .restart();
        let allowed: &[_] = match mode {
            Mode::Single => &[DocaError::AGAIN, DocaError::SUCCESS],
            Mode::Repetitive | Mode::OnDemand => &[DocaError::NOT_SUPPORTED],
        };
        expect(restarted)
            .called(format!("in {mode}"))
            .returns_one_of(allowed)
            .map(drop)
    })
}

/// On demand, each query takes one sample, at the time of the query.
#[case(
    clause = "DIAG-READ-014",
    standing = Required,
    source = GUIDE,
    needs = [DIAG, ON_DEMAND],
    catches = ["diag-stamps-in-microseconds", "diag-stamp-steps-back", "diag-query-crashes"],
)]
fn on_demand_takes_one_sample_a_query(dut: &Dut) -> Outcome {
    sample(
        dut,
        &Config {
            mode: Mode::OnDemand,
            ..Config::usual(dut)?
        },
        |sampler| {
            for round in rounds(300) {
                expect_eq("the number of samples from one query", sampler.query(1)?, 1)?;
                if round % 100 == 1 {
                    sampler.stall(0);
                }
            }
            sampler.stream.expect_stamped_at_each_query()
        },
    )
}
