//! The states of a context, its settings and IDs, and who owns the sampler.
//!
//! A case that leaves the contract while it owns the sampler needs a reserved card: a crash there
//! may leave the sampler owned, and only force takes it back.

mod ids;
mod order;
mod ownership;
mod program;
mod sequences;
mod settings;

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::{Claim, Config, DIAG, Diag, State, decoder};
use doca_hil_harness::reader::lifecycle;

/// A context can be created, configured, started, queried, stopped and destroyed, again and again, and leaks nothing.
#[case(
    clause = "DIAG-LIFECYCLE-001",
    standing = Required,
    source = super::GUIDE,
    profile = Smoke,
    needs = [DIAG],
    catches = ["diag-query-leaks"],
)]
fn runs_through_its_states(dut: &Dut) -> Outcome {
    let (_claim, config) = (Claim::new(dut)?, Config::usual(dut)?);
    let unpadded = decoder(dut, &config)?;
    lifecycle::repeats_without_leaking(|| {
        let diag = config.context(dut, State::Ready)?;
        expect(diag.start()).succeeds()?;
        // Other cases judge the size and what the query gives.
        if let Some(decoder) = unpadded.with_size(legal(diag.get_sample_size())? as usize) {
            let _ = diag.query_counters(&decoder, 1);
        }
        expect(diag.stop()).succeeds()?;
        expect(diag.destroy()).succeeds()
    })
}

/// Each diag function that documents a NULL check gives `INVALID_VALUE` for a NULL argument.
#[case(
    clause = "DIAG-LIFECYCLE-002",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_create"),
    needs = [DIAG],
    catches = ["diag-cap-null-crashes", "diag-null-accepted", "diag-getter-null-crashes"],
)]
fn null_arguments_are_refused(dut: &Dut) -> Outcome {
    let (_claim, config, device) = (Claim::new(dut)?, Config::usual(dut)?, dut.device()?);
    lifecycle::expect_null_refused(Diag::lifecycle_null_calls(&device))?;
    // A library that crashes on NULL is likely to do so here, while the sampler is still free.
    lifecycle::expect_null_refused(Diag::null(dut.doca()?).null_calls(&device, config.ids[0].0))?;
    let diag = config.context(dut, State::Configured)?;
    lifecycle::expect_null_refused(diag.null_calls(&device, config.ids[0].0))?;
    config.advance(&diag, State::Configured, State::Running)
}

/// Whether a stopped context can be set up afresh, and how large its samples then are.
#[case(clause = "DIAG-LIFECYCLE-003", standing = Unspecified, source = Source::Silent, needs = [DIAG, Need::Reserved])]
fn setup_after_stop(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    let diag = config.context(dut, State::Running)?;
    legal(diag.stop())?;
    dut.leave_contract();
    for config in config.in_each_format() {
        config.advance(&diag, State::Idle, State::Running)?;
        dut.observe(
            format!("bytes of a sample in {}", config.format),
            legal(diag.get_sample_size())?,
        );
        expect(diag.stop()).succeeds()?;
    }
    Ok(())
}
