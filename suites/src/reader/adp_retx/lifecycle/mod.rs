//! The order of calls, NULL arguments, the setters, and other programs' contexts.

mod program;

use doca_hil_harness::ffi::Status;
use doca_hil_harness::ffi::reader::NullCall;
use doca_hil_harness::helper;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::adp_retx::{
    self, DETECTOR, DOUBLE, FIXED, GETTERS, HISTOGRAM, Limits, RETX, Retx, Setting, Shape,
    with_histogram,
};
use doca_hil_harness::reader::lifecycle::expect_null_refused;
use doca_hil_harness::sequences::{RETX_WALK, expect_the_model_to_hold};

use crate::reader::lifecycle;

/// Each setting at its limits, except the one that makes reads destructive.
fn legal_settings(dut: &Dut) -> Outcome<Vec<Setting>> {
    let limits = Limits::of(dut)?;
    let mut settings = vec![
        Setting::Bins(limits.bins.into()),
        Setting::FirstWidth(u16::MAX),
        Setting::SecondWidth(1),
        Setting::WidthMode(DOUBLE),
        Setting::Function(Some(adp_retx::own_function(dut)?)),
        Setting::Counting(1),
        Setting::Bins(1),
        Setting::SecondWidth(u16::MAX),
        Setting::FirstWidth(1),
        Setting::WidthMode(FIXED),
        Setting::Counting(0),
    ];
    settings.extend(limits.units.iter().map(|unit| Setting::Unit(unit.0)));
    if dut
        .doca()?
        .has("doca_telemetry_adp_retx_unset_hist_vhca_id")
    {
        settings.push(Setting::Function(None));
    }
    Ok(settings)
}

fn rival_shape(dut: &Dut) -> Outcome<Shape> {
    Ok(Shape {
        widths: (7, 13),
        mode: DOUBLE,
        ..Limits::of(dut)?.usual()
    })
}

helper!(RETX_RIVAL = record_and_hold);

fn record_and_hold(dut: &Dut, _: &str) -> Outcome<String> {
    let retx = rival_shape(dut)?.context(dut)?;
    legal(retx.start())?;
    dut.hold().map(|()| String::new())
}

/// An adp_retx context can be created, started, stopped and destroyed many times, and leaks nothing.
#[case(
    clause = "ADP-RETX-LIFECYCLE-001",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_create"),
    profile = Smoke,
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-context-leaks"],
)]
fn runs_through(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        lifecycle::expect_to_run_through(|| histogram.ready())
    })
}

/// A started adp_retx context refuses a second start.
#[case(
    clause = "ADP-RETX-LIFECYCLE-002",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_start"),
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-second-start-accepted"],
)]
fn second_start_is_refused(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        lifecycle::expect_second_start_refused(|| histogram.ready())
    })
}

/// An adp_retx context that is not started refuses to stop.
#[case(
    clause = "ADP-RETX-LIFECYCLE-003",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_stop"),
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-stop-wrong-code"],
)]
fn stop_needs_a_start(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        lifecycle::expect_stop_to_need_a_start(|| histogram.ready())
    })
}

/// A started adp_retx context refuses to be destroyed.
#[case(
    clause = "ADP-RETX-LIFECYCLE-004",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_destroy"),
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-destroy-accepted-while-started"],
)]
fn destroy_needs_a_stop(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        lifecycle::expect_destroy_to_need_a_stop(|| histogram.ready())
    })
}

/// The lifecycle calls and the reads of adp_retx refuse a NULL argument with `INVALID_VALUE`.
#[case(
    clause = "ADP-RETX-LIFECYCLE-005",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_create"),
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-null-accepted"],
)]
fn null_arguments_are_refused(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        lifecycle::expect_null_arguments_refused(
            dut,
            || histogram.ready(),
            |retx| {
                let mut calls = retx.null_reads(histogram.limits.bins);
                calls.push(NullCall::new(
                    "context",
                    Retx::null(retx.doca()).set(Setting::ClearOnRead(0)),
                ));
                calls
            },
        )
    })
}

/// An adp_retx context refuses a read until it has been started.
#[case(
    clause = "ADP-RETX-LIFECYCLE-006",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-read-allowed-before-start"],
)]
fn read_needs_a_start(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        lifecycle::expect_read_to_need_a_start(
            dut,
            || histogram.ready(),
            |retx| retx.read_hist_bins(histogram.limits.bins),
        )
    })
}

/// What a read and another start do after stop.
#[case(
    clause = "ADP-RETX-LIFECYCLE-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [RETX, HISTOGRAM, Need::Reserved],
)]
fn use_after_stop(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        lifecycle::observe_use_after_stop(
            dut,
            || histogram.ready(),
            |retx| retx.read_hist_bins(histogram.limits.bins),
        )
    })
}

/// Each capability query, setter and getter refuses a NULL argument with `INVALID_VALUE`.
#[case(
    clause = "ADP-RETX-LIFECYCLE-008",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_cap_is_supported"),
    needs = [RETX, HISTOGRAM],
    catches = ["adp-retx-cap-null-crashes"],
)]
fn queries_refuse_null_arguments(dut: &Dut) -> Outcome {
    let (retx, absent) = (adp_retx::create(dut)?, Retx::null(dut.doca()?));
    expect_null_refused(dut.with_device_info(|info| retx.null_queries(info))?)?;
    let settings = legal_settings(dut)?.into_iter();
    expect_null_refused(settings.map(|setting| NullCall::new("context", absent.set(setting))))
}

/// Each setter takes the values at its limits, and refuses those past them with `INVALID_VALUE`.
#[case(
    clause = "ADP-RETX-LIFECYCLE-009",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_set_hist_num_bins"),
    profile = Smoke,
    needs = [RETX, HISTOGRAM],
    catches = [
        "adp-retx-limit-off-by-one",
        "adp-retx-zero-width-accepted",
        "adp-retx-bad-unit-wrong-code",
    ],
)]
fn setters_keep_their_limits(dut: &Dut) -> Outcome {
    const UNDECLARED: u32 = 1 << 30;
    let (retx, most) = (adp_retx::create(dut)?, u32::from(Limits::of(dut)?.bins));
    for setting in legal_settings(dut)? {
        expect(retx.set(setting))
            .called(format!("with {setting:?}"))
            .succeeds()?;
    }
    let past = [
        Setting::Bins(0),
        Setting::Bins(most + 1),
        Setting::Bins(u32::MAX),
        Setting::FirstWidth(0),
        Setting::SecondWidth(0),
        Setting::WidthMode(UNDECLARED),
        Setting::Unit(0),
        Setting::Unit(UNDECLARED),
    ];
    for setting in past {
        expect(retx.set(setting))
            .called(format!("with {setting:?}"))
            .fails_with(DocaError::INVALID_VALUE)?;
    }
    expect(retx.destroy()).succeeds()
}

/// Each getter gives what its setter was last given.
#[case(
    clause = "ADP-RETX-LIFECYCLE-010",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_get_hist_num_bins"),
    needs = [RETX, HISTOGRAM, GETTERS],
    catches = ["adp-retx-getter-swapped", "adp-retx-unset-ignored"],
)]
fn settings_read_back(dut: &Dut) -> Outcome {
    let retx = adp_retx::create(dut)?;
    legal_settings(dut)?.into_iter().try_for_each(|setting| {
        legal(retx.set(setting))?;
        expect_eq(
            "the setting read back",
            expect(retx.current(setting)).succeeds()?,
            setting,
        )
    })
}

/// A started context refuses every setter with `BAD_STATE`, and keeps its settings.
#[case(
    clause = "ADP-RETX-LIFECYCLE-011",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_set_hist_vhca_id"),
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-setter-accepted-while-started"],
)]
fn setters_need_a_stopped_context(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        let shape = Shape {
            clear_on_read: true,
            ..histogram.limits.usual()
        };
        let retx = histogram.record(shape)?.retx;
        for setting in legal_settings(dut)?
            .into_iter()
            .chain([Setting::ClearOnRead(0)])
        {
            expect(retx.set(setting))
                .called("after start")
                .fails_with(DocaError::BAD_STATE)?;
        }
        shape
            .settings()
            .into_iter()
            .try_for_each(|setting| match retx.current(setting) {
                kept if kept.status == Status::Missing => Ok(()),
                kept => expect_eq("a setting after a refused change", legal(kept)?, setting),
            })
    })
}

/// When another program reconfigures the histogram, the context detects it and its getters give the new settings.
#[case(
    clause = "ADP-RETX-LIFECYCLE-012",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_detect_hist_conf_change"),
    needs = [RETX, HISTOGRAM, Need::Reserved, DETECTOR],
    catches = ["adp-retx-change-undetected", "adp-retx-change-not-copied"],
)]
fn a_reconfiguration_is_detected(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        let recording = histogram.record(histogram.limits.usual())?;
        // The control: nothing is detected while nothing has changed.
        recording.expect_bins()?;
        let rival = dut.start_helper(&RETX_RIVAL, "")?.holding()?;
        expect_eq(
            "whether a change is detected",
            expect(recording.retx.detect_hist_conf_change()).succeeds()?,
            true,
        )?;
        for setting in rival_shape(dut)?.settings() {
            expect_eq(
                "a setting after the change",
                legal(recording.retx.current(setting))?,
                setting,
            )?;
        }
        rival.finish().map(drop)
    })
}

/// Whether the device goes on recording once its reader has been killed, and whether a fresh start works.
#[case(
    clause = "ADP-RETX-LIFECYCLE-013",
    standing = Unspecified,
    source = Source::Silent,
    needs = [RETX, HISTOGRAM, Need::Reserved],
)]
fn recording_after_a_kill(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        // Only a context that was started before the other's can ask the device for its settings.
        let idle = Shape {
            counting: false,
            ..histogram.limits.usual()
        };
        let onlooker = histogram.record(idle)?;
        drop(dut.start_helper(&RETX_RIVAL, "")?.holding()?);
        if onlooker.retx.detect_hist_conf_change().value.is_some()
            && let Some(setting) = onlooker.retx.current(Setting::Counting(0)).value
        {
            dut.observe("still recording", setting != Setting::Counting(0));
        }
        let retx = histogram.ready()?;
        dut.observe_call("start after the kill", retx.start())?;
        dut.observe_call("stop after that", retx.stop()).map(drop)
    })
}

/// Which settings a new context has, and whether it starts with them.
#[case(
    clause = "ADP-RETX-LIFECYCLE-014",
    standing = Unspecified,
    source = Source::Silent,
    needs = [RETX, HISTOGRAM, Need::Reserved],
)]
fn defaults(dut: &Dut) -> Outcome {
    with_histogram(dut, |histogram| {
        let retx = adp_retx::create(dut)?;
        let settings = histogram.limits.usual().settings().into_iter();
        let defaults: Vec<Setting> = settings
            .filter_map(|like| retx.current(like).value)
            .collect();
        dut.observe("defaults", format!("{defaults:?}"));
        dut.observe_call("start with no setting", retx.start())
            .map(drop)
    })
}

/// In any order of create, start, stop and destroy, an adp_retx context answers as its state says.
#[case(
    clause = "ADP-RETX-LIFECYCLE-020",
    standing = Required,
    source = Source::Function("doca_telemetry_adp_retx_start"),
    needs = [RETX, HISTOGRAM, Need::Reserved],
    catches = ["adp-retx-stop-wrong-code"],
)]
fn generated_sequences(dut: &Dut) -> Outcome {
    expect_the_model_to_hold(dut, &RETX_WALK)
}
