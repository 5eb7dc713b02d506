//! Calls out of order. Each refusal has the same call, made in order, as its control.

use std::fmt::Display;

use doca_hil_harness::ffi::Status;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::State::{Configured, Idle, Ready, Running};
use doca_hil_harness::reader::diag::{
    Config, DIAG, Diag, Mode, Owner, REPETITIVE, SINGLE, State, decoder, sample,
};

use crate::reader::diag::WORKFLOW;

/// Expects `call` to give `BAD_STATE` in each of the `refusing` states, and to leave the context fit for use.
fn expect_refused_in<T>(
    dut: &Dut,
    config: &Config,
    refusing: &[State],
    call: impl Fn(&Diag) -> Call<T>,
) -> Outcome {
    refusing.iter().try_for_each(|&state| {
        let diag = config.context(dut, state)?;
        expect(call(&diag))
            .called(state)
            .fails_with(DocaError::BAD_STATE)?;
        config.advance(&diag, state, Running)?;
        legal(diag.stop())
    })
}

fn stopped(dut: &Dut, config: &Config) -> Outcome<Owner> {
    let diag = config.context(dut, Running)?;
    legal(diag.stop()).map(|()| diag)
}

fn expect_refused_after_stop<T>(
    dut: &Dut,
    config: &Config,
    call: impl Fn(&Diag) -> Call<T>,
) -> Outcome {
    expect(call(&*stopped(dut, config)?))
        .called("after stop")
        .fails_with(DocaError::BAD_STATE)
}

/// A context starts only once a configuration and data IDs are applied.
#[case(
    clause = "DIAG-LIFECYCLE-010",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_start"),
    profile = Smoke,
    needs = [DIAG],
    catches = ["diag-start-accepted-early"],
)]
fn start_needs_a_configuration_and_ids(dut: &Dut) -> Outcome {
    expect_refused_in(dut, &Config::usual(dut)?, &[Idle, Configured], Diag::start)
}

/// Stop is accepted from the moment a configuration is applied, and refused otherwise.
#[case(
    clause = "DIAG-LIFECYCLE-011",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_stop"),
    needs = [DIAG],
    catches = ["diag-stop-accepted-when-idle"],
)]
fn stop_needs_a_configuration(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    expect_refused_in(dut, &config, &[Idle], Diag::stop)?;
    expect_refused_after_stop(dut, &config, Diag::stop)?;
    [Configured, Ready, Running]
        .into_iter()
        .try_for_each(|state| {
            expect(config.context(dut, state)?.stop())
                .called(state)
                .succeeds()
        })
}

/// A running context must be stopped before it is destroyed.
#[case(
    clause = "DIAG-LIFECYCLE-012",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_destroy"),
    needs = [DIAG],
    catches = ["diag-destroy-accepted-while-running"],
)]
fn destroy_needs_a_stop(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    expect(config.context(dut, Idle)?.destroy())
        .called(Idle)
        .succeeds()?;
    let diag = config.context(dut, Running)?;
    expect(diag.destroy())
        .called(Running)
        .fails_with(DocaError::BAD_STATE)?;
    legal(diag.stop())?;
    expect(diag.destroy()).called("after stop").succeeds()
}

/// Data IDs are applied after the configuration and before the start.
#[case(
    clause = "DIAG-LIFECYCLE-013",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_apply_counters_list_by_id"),
    needs = [DIAG],
    catches = ["diag-ids-accepted-before-config"],
)]
fn ids_are_applied_between_configuration_and_start(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    expect_refused_in(dut, &config, &[Idle, Running], |diag| {
        diag.apply_counters_list_by_id(&config.id_numbers())
    })
}

/// A data ID is checked after the configuration and before the start.
#[case(
    clause = "DIAG-LIFECYCLE-014",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_check_data_id"),
    needs = [DIAG, Need::Symbol("doca_telemetry_diag_check_data_id")],
    catches = ["diag-check-accepted-out-of-order"],
)]
fn ids_are_checked_between_configuration_and_start(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    let check = |diag: &Diag| diag.check_data_id(config.ids[0].0);
    expect(check(&*config.context(dut, Configured)?)).succeeds()?;
    expect_refused_in(dut, &config, &[Idle, Running], check)
}

/// The list of applied data IDs cannot be read before a configuration is applied.
#[case(
    clause = "DIAG-LIFECYCLE-015",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_get_applied_counters_list_by_id"),
    needs = [DIAG],
    catches = ["diag-applied-list-before-config"],
)]
fn applied_ids_need_a_configuration(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    let list = |diag: &Diag| diag.get_applied_counters_list_by_id(0, config.ids.len() as u16);
    expect(list(&*config.context(dut, Ready)?)).succeeds()?;
    expect_refused_in(dut, &config, &[Idle], list)
}

/// Only a running context can be restarted.
#[case(
    clause = "DIAG-LIFECYCLE-016",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_restart"),
    needs = [DIAG, SINGLE, Need::Symbol("doca_telemetry_diag_restart")],
    catches = ["diag-restart-accepted-when-stopped"],
)]
fn restart_needs_a_start(dut: &Dut) -> Outcome {
    let config = Config {
        mode: Mode::Single,
        ..Config::usual(dut)?
    }
    .with_ring(3);
    // With no configuration in force the mode is not single either, and no source says which code wins.
    let expect_either_refusal = |situation: &dyn Display, restart: Call<()>| {
        let code = match restart.status {
            Status::Returned(DocaError::NOT_SUPPORTED) => DocaError::NOT_SUPPORTED,
            _ => DocaError::BAD_STATE,
        };
        expect(restart).called(situation).fails_with(code)
    };
    expect_either_refusal(&Idle, config.context(dut, Idle)?.restart())?;
    expect_refused_in(dut, &config, &[Configured, Ready], Diag::restart)?;
    expect_either_refusal(&"after stop", stopped(dut, &config)?.restart())?;
    sample(dut, &config, |sampler| {
        sampler
            .expect_samples(config.capacity())
            .and_then(|()| sampler.restart().map(drop))
    })
}

/// Only a running context can have its period changed.
#[case(
    clause = "DIAG-LIFECYCLE-017",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_reconfig_sample_period"),
    needs = [DIAG, REPETITIVE, Need::Symbol("doca_telemetry_diag_reconfig_sample_period")],
    catches = ["diag-reconfig-accepted-when-stopped"],
)]
fn period_change_needs_a_start(dut: &Dut) -> Outcome {
    let (config, change) = (Config::usual(dut)?, |diag: &Diag| {
        diag.reconfig_sample_period(1_000_000)
    });
    expect_refused_in(dut, &config, &[Idle, Configured, Ready], change)?;
    expect_refused_after_stop(dut, &config, change)?;
    expect(change(&*config.context(dut, Running)?))
        .called(Running)
        .succeeds()
}

/// A query before the start gives `BAD_STATE`.
#[case(
    clause = "DIAG-LIFECYCLE-018",
    standing = Advised,
    source = WORKFLOW,
    needs = [DIAG, Need::Reserved],
    catches = ["diag-read-allowed-before-start"],
)]
fn query_needs_a_start(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    sample(dut, &config, |sampler| sampler.query(1))?;
    let decoder = decoder(dut, &config)?;
    dut.leave_contract();
    expect_refused_in(dut, &config, &[Ready, Configured, Idle], |diag| {
        diag.query_counters(&decoder, 1)
    })
}

/// What the sample size is before any data ID is applied. It is valid only after the start.
#[case(clause = "DIAG-LIFECYCLE-019", standing = Unspecified, source = Source::Silent, needs = [DIAG, Need::Reserved])]
fn sample_size_needs_a_complete_setup(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    legal(config.context(dut, Running)?.get_sample_size())?;
    dut.leave_contract();
    for state in [Idle, Configured] {
        let size = config.context(dut, state)?.get_sample_size();
        let bytes = size.value;
        dut.observe_call(format!("get_sample_size {state}"), size)?;
        bytes.inspect(|bytes| dut.observe(format!("the size {state}"), bytes));
    }
    Ok(())
}

/// What the calls give in the states where no source says.
#[case(clause = "DIAG-LIFECYCLE-020", standing = Unspecified, source = Source::Silent, needs = [DIAG, Need::Reserved])]
fn calls_in_undocumented_order(dut: &Dut) -> Outcome {
    type Step = fn(&Diag, &Config) -> Call<()>;
    let steps: [(&str, &[State], Step); 7] = [
        ("apply_config", &[Configured, Ready, Running], |diag, _| {
            diag.apply_config()
        }),
        ("check_data_id", &[Ready], |diag, config| {
            diag.check_data_id(config.ids[0].0)
        }),
        ("apply_counters_list_by_id", &[Ready], |diag, config| {
            diag.apply_counters_list_by_id(&config.id_numbers())
        }),
        ("get_num_applied_counters", &[Idle], |diag, _| {
            diag.get_num_applied_counters().map(drop)
        }),
        ("get_sample_size", &[Ready], |diag, _| {
            diag.get_sample_size().map(drop)
        }),
        ("start", &[Running], |diag, _| diag.start()),
        ("destroy", &[Configured, Ready], |diag, _| diag.destroy()),
    ];
    let config = Config::usual(dut)?;
    dut.leave_contract();
    for (name, states, step) in steps {
        for &state in states {
            let call = step(&*config.context(dut, state)?, &config);
            dut.observe(format!("{name} {state}"), call.status);
        }
    }
    Ok(())
}
