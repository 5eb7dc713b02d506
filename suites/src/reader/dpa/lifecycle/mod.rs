//! The order of calls, NULL arguments, the one setter, and the states of the counters.

mod program;

use doca_hil_harness::climb::expect_intact_or_refused;
use doca_hil_harness::ffi::Status;
use doca_hil_harness::ffi::reader::NullCall;
use doca_hil_harness::helper;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::dpa::{
    self, ACTIVE, CUMULATIVE, Control, DPA, Dpa, DpaReader, INACTIVE, List, RESET, Target, profile,
    state_name,
};
use doca_hil_harness::reader::lifecycle::expect_null_refused;
use doca_hil_harness::sequences::{DPA_WALK, expect_the_model_to_hold};

use crate::reader::lifecycle;

const MAX_EVENTS: u32 = 64;

/// A read of the process list, for which an idle DPA is no failure.
fn process_list(dut: &Dut) -> Outcome<impl Fn(&Dpa) -> Call<()>> {
    // Room for processes that begin meanwhile.
    const SPARE_BYTES: u32 = 64 << 10;
    let all: Target = dpa::everyone(dut)?;
    let bytes = legal(dpa::create(dut)?.size(List::Processes, all))? + SPARE_BYTES;
    Ok(move |dpa: &Dpa| dpa::or_nothing(dpa.read(List::Processes, all, bytes)).map(drop))
}

helper!(DPA_PROFILER = start_and_hold);

fn start_and_hold(dut: &Dut, process: &str) -> Outcome<String> {
    let process = process.parse().map_err(Stop::inconclusive)?;
    let reader = DpaReader::start(dut)?;
    legal(reader.dpa.counter_start(process, CUMULATIVE))?;
    dut.hold().map(|()| String::new())
}

/// A DPA context can be created, started, stopped and destroyed many times, and leaks nothing.
#[case(
    clause = "DPA-LIFECYCLE-001",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_create"),
    profile = Smoke,
    needs = [DPA],
    catches = ["dpa-context-leaks"],
)]
fn runs_through(dut: &Dut) -> Outcome {
    lifecycle::expect_to_run_through(|| dpa::create(dut))
}

/// A started DPA context refuses a second start.
#[case(
    clause = "DPA-LIFECYCLE-002",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_start"),
    needs = [DPA],
    catches = ["dpa-second-start-accepted"],
)]
fn second_start_is_refused(dut: &Dut) -> Outcome {
    lifecycle::expect_second_start_refused(|| dpa::create(dut))
}

/// A DPA context that is not started refuses to stop.
#[case(
    clause = "DPA-LIFECYCLE-003",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_stop"),
    needs = [DPA],
    catches = ["dpa-stop-wrong-code"],
)]
fn stop_needs_a_start(dut: &Dut) -> Outcome {
    lifecycle::expect_stop_to_need_a_start(|| dpa::create(dut))
}

/// A started DPA context refuses to be destroyed.
#[case(
    clause = "DPA-LIFECYCLE-004",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_destroy"),
    needs = [DPA],
    catches = ["dpa-destroy-accepted-while-started"],
)]
fn destroy_needs_a_stop(dut: &Dut) -> Outcome {
    lifecycle::expect_destroy_to_need_a_stop(|| dpa::create(dut))
}

/// Each DPA query and list refuses a NULL argument with `INVALID_VALUE`.
#[case(
    clause = "DPA-LIFECYCLE-005",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_create"),
    needs = [DPA],
    catches = ["dpa-null-accepted", "dpa-cap-null-crashes"],
)]
fn null_arguments_are_refused(dut: &Dut) -> Outcome {
    let (device, all) = (dut.device()?, dpa::everyone(dut)?);
    lifecycle::expect_null_arguments_refused(
        dut,
        || dpa::create(dut),
        |dpa| {
            let mut calls = dpa.null_queries(&device.info(), all.process);
            for list in [List::Processes, List::Threads, List::Totals] {
                calls.extend(dpa.null_lists(list, all));
            }
            calls
        },
    )
}

/// A DPA context refuses a read until it has been started.
#[case(
    clause = "DPA-LIFECYCLE-006",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [DPA],
    catches = ["dpa-read-allowed-before-start"],
)]
fn read_needs_a_start(dut: &Dut) -> Outcome {
    lifecycle::expect_read_to_need_a_start(dut, || dpa::create(dut), process_list(dut)?)
}

/// What a read and another start do after stop.
#[case(
    clause = "DPA-LIFECYCLE-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DPA],
)]
fn use_after_stop(dut: &Dut) -> Outcome {
    lifecycle::observe_use_after_stop(dut, || dpa::create(dut), process_list(dut)?)
}

/// The maximum of events can be set only while the context is stopped.
#[case(
    clause = "DPA-LIFECYCLE-008",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_set_max_perf_event_samples"),
    needs = [DPA],
    catches = ["dpa-setter-accepted-while-started"],
)]
fn the_setter_needs_a_stopped_context(dut: &Dut) -> Outcome {
    let dpa = dpa::create(dut)?;
    expect(dpa.set_max_perf_event_samples(MAX_EVENTS)).succeeds()?;
    legal(dpa.start())?;
    expect(dpa.set_max_perf_event_samples(2 * MAX_EVENTS))
        .called("after start")
        .fails_with(DocaError::BAD_STATE)?;
    expect_eq(
        "the maximum after a refused change",
        legal(dpa.get_max_perf_event_samples())?,
        MAX_EVENTS,
    )
}

/// The maximum of events reads back as it was set, and the size in bytes has room for so many.
#[case(
    clause = "DPA-LIFECYCLE-009",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_get_perf_event_samples_size"),
    needs = [DPA],
    catches = ["dpa-event-maximum-truncated"],
)]
fn the_event_maximum_reads_back(dut: &Dut) -> Outcome {
    const BEYOND_16_BITS: u32 = 70_000;
    let (dpa, all) = (dpa::create(dut)?, dpa::everyone(dut)?);
    let stride = dut.layouts()?.layout(List::Events.record())?.stride()?;
    for count in [1, 257, BEYOND_16_BITS, MAX_EVENTS] {
        let set = dpa.set_max_perf_event_samples(count);
        if count == BEYOND_16_BITS && set.status == Status::Returned(DocaError::NO_MEMORY) {
            dut.unexercised(format!(
                "a maximum of {count} events (the library has no room)"
            ));
            continue;
        }
        expect(set).succeeds()?;
        expect_eq(
            "the maximum read back",
            expect(dpa.get_max_perf_event_samples()).succeeds()?,
            count,
        )?;
        let (bytes, needed) = (
            expect(dpa.size(List::Events, all)).succeeds()?,
            count as usize * stride,
        );
        expect_that(bytes as usize >= needed, || {
            Stop::broken(format!("the size has no room for {count} events"))
                .values(format!("at least {needed}"), bytes)
        })?;
    }
    Ok(())
}

/// What a maximum of no events, and one of two million, give.
#[case(
    clause = "DPA-LIFECYCLE-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DPA],
)]
fn extreme_event_maxima(dut: &Dut) -> Outcome {
    dut.leave_contract();
    for count in [0, 1 << 21] {
        dut.observe_call(
            format!("a maximum of {count}"),
            dpa::create(dut)?.set_max_perf_event_samples(count),
        )?;
    }
    Ok(())
}

/// The counters of each process are active after a start, inactive after a stop, and reset after a restart.
#[case(
    clause = "DPA-LIFECYCLE-011",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_get_counter_state"),
    needs = [DPA, Need::Reserved],
    catches = ["dpa-state-stale", "dpa-stop-ignored"],
)]
fn counter_states_follow_the_calls(dut: &Dut) -> Outcome {
    profile(dut, CUMULATIVE, MAX_EVENTS, |profile| {
        let dpa = &profile.reader.dpa;
        for (control, state) in [
            (Control::Start, ACTIVE),
            (Control::Stop, INACTIVE),
            (Control::Restart, RESET),
        ] {
            profile.control(control)?;
            for &process in &profile.processes {
                let found = state_name(expect(dpa.get_counter_state(process)).succeeds()?);
                expect_eq(
                    format!("the state after {control:?}"),
                    found,
                    state_name(state),
                )?;
                if state == ACTIVE {
                    expect_eq(
                        "the counter type",
                        expect(dpa.get_counter_type(process)).succeeds()?,
                        CUMULATIVE,
                    )?;
                }
            }
        }
        Ok(())
    })
}

/// Counters that are active refuse a second start.
#[case(
    clause = "DPA-LIFECYCLE-012",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_counter_start"),
    needs = [DPA, Need::Reserved],
    catches = ["dpa-second-counter-start-accepted"],
)]
fn second_counter_start_is_refused(dut: &Dut) -> Outcome {
    profile(dut, CUMULATIVE, MAX_EVENTS, |profile| {
        profile.counter_start()?;
        profile.processes.iter().try_for_each(|&process| {
            expect(profile.reader.dpa.counter_start(process, CUMULATIVE))
                .called("twice")
                .fails_with(DocaError::BAD_STATE)
        })
    })
}

/// The controls of the counters, and the event list, refuse a NULL argument with `INVALID_VALUE`.
#[case(
    clause = "DPA-LIFECYCLE-013",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_counter_start"),
    needs = [DPA, Need::Reserved],
    catches = ["dpa-control-null-accepted"],
)]
fn controls_refuse_null_arguments(dut: &Dut) -> Outcome {
    let (reader, absent) = (DpaReader::start(dut)?, Dpa::null(dut.doca()?));
    let controls = [Control::Start, Control::Stop, Control::Restart];
    expect_null_refused(controls.map(|control| {
        NullCall::new(
            "context",
            absent.control(control, reader.all.process, CUMULATIVE),
        )
    }))?;
    expect_null_refused(reader.dpa.null_lists(List::Events, reader.all))
}

/// Whether counters stay active once their profiler has been killed, and what then starts them afresh.
#[case(
    clause = "DPA-LIFECYCLE-014",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DPA, Need::Reserved],
)]
fn counters_after_a_kill(dut: &Dut) -> Outcome {
    let mut tried = false;
    profile(dut, CUMULATIVE, MAX_EVENTS, |profile| {
        tried = true;
        let (dpa, process) = (&profile.reader.dpa, profile.processes[0]);
        let start = || dpa.counter_start(process, CUMULATIVE);
        drop(
            dut.start_helper(&DPA_PROFILER, &process.to_string())?
                .holding()?,
        );
        dut.observe(
            "state after the kill",
            state_name(legal(dpa.get_counter_state(process))?),
        );
        if dut.observe_call("start after the kill", start())? != DocaError::SUCCESS {
            dut.observe_call("stop after the kill", dpa.counter_stop(process, CUMULATIVE))?;
            dut.observe_call("start after that stop", start())?;
        }
        Ok(())
    })?;
    dut.observe("a DPA process runs", tried);
    Ok(())
}

/// In any order of create, start, stop and destroy, a DPA context answers as its state says.
#[case(
    clause = "DPA-LIFECYCLE-020",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_start"),
    needs = [DPA],
    catches = ["dpa-stop-wrong-code"],
)]
fn generated_sequences(dut: &Dut) -> Outcome {
    expect_the_model_to_hold(dut, &DPA_WALK)
}

/// Any maximum of events is refused, or reads back with room for that many.
#[case(
    clause = "DPA-LIFECYCLE-021",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DPA, Need::Reserved],
    catches = ["dpa-event-maximum-truncated"],
)]
fn any_event_maximum_is_kept_or_refused(dut: &Dut) -> Outcome {
    let (dpa, all) = (dpa::create(dut)?, dpa::everyone(dut)?);
    let stride = dut.layouts()?.layout(List::Events.record())?.stride()? as u64;
    expect_intact_or_refused(dut, "dpa.max_events", 1..=(1 << 17) + 1, |count| {
        legal(dpa.set_max_perf_event_samples(count as u32))?;
        expect_eq(
            "the maximum read back",
            legal(dpa.get_max_perf_event_samples())?.into(),
            count,
        )?;
        let bytes = legal(dpa.size(List::Events, all))?;
        expect_that(u64::from(bytes) >= count * stride, || {
            Stop::broken("the size has no room for the events").values(count * stride, bytes)
        })
    })
}
