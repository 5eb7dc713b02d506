//! The order of calls on schemas and sources.

use doca_hil_harness::exporter::{
    EventSource, OpaqueType, PrivateSchema, RecordType, Recording, Typed, build_type,
};
use doca_hil_harness::ledger::Stamp;
use doca_hil_harness::prelude::*;

const STAMP: Stamp = Stamp {
    marker: 1,
    sequence: 0,
};

/// A schema that has files, opaque events and one type, and is not started.
fn configured(dut: &Dut) -> Outcome<(PrivateSchema, Typed)> {
    let schema = Recording::new(dut)?.with_opaque_events()?.schema;
    let typed = schema.register(RecordType::plain("sample"))?;
    Ok((schema, typed))
}

/// Expects `BAD_STATE` from a source that is not started, and success from a started one.
fn expect_start_needed<T>(dut: &Dut, call: impl Fn(&EventSource, &Typed) -> Call<T>) -> Outcome {
    let (schema, typed) = configured(dut)?;
    let control = schema.launch()?;
    legal(call(&control, &typed))?;

    let source = schema.named_source("late")?;
    dut.leave_contract();
    expect(call(&source, &typed))
        .called("before the source's start")
        .fails_with(DocaError::BAD_STATE)?;
    legal(source.start())?;
    expect(call(&source, &typed))
        .called("after the source's start")
        .succeeds()
        .map(drop)
}

/// Each call from creating a schema to destroying it succeeds in the documented order, and again
/// with a second schema.
#[case(
    clause = "EXPORTER-LIFECYCLE-001",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_start"),
    profile = Smoke,
    catches = ["exporter-second-schema-refused"],
)]
fn the_documented_order_is_accepted(dut: &Dut) -> Outcome {
    for _ in 0..2 {
        let (schema, typed) = configured(dut)?;
        expect(schema.start()).succeeds()?;
        let source = schema.named_source(PrivateSchema::TAG)?;
        expect(source.start()).succeeds()?;
        expect(typed.report(&source, [STAMP])).succeeds()?;
        expect(OpaqueType::new([64]).report(&source, STAMP)).succeeds()?;
        expect(source.flush()).succeeds()?;
        expect(source.destroy()).succeeds()?;
        expect(schema.destroy()).succeeds()?;
    }
    Ok(())
}

/// A report gives BAD_STATE on a source that is not started.
#[case(
    clause = "EXPORTER-LIFECYCLE-002",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_report"),
    since = (3, 6),
    profile = Smoke,
    catches = ["exporter-report-before-start-accepted"],
)]
fn report_needs_a_started_source(dut: &Dut) -> Outcome {
    expect_start_needed(dut, |source, typed| typed.report(source, [STAMP]))
}

/// An opaque report gives BAD_STATE on a source that is not started.
#[case(
    clause = "EXPORTER-LIFECYCLE-003",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_opaque_report"),
    since = (3, 6),
    catches = ["exporter-opaque-before-start-crashes"],
)]
fn opaque_report_needs_a_started_source(dut: &Dut) -> Outcome {
    expect_start_needed(dut, |source, _| OpaqueType::new([64]).report(source, STAMP))
}

/// A flush gives BAD_STATE on a source that is not started.
#[case(
    clause = "EXPORTER-LIFECYCLE-004",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_flush"),
    since = (3, 6),
    catches = ["exporter-flush-before-start-wrong-code"],
)]
fn flush_needs_a_started_source(dut: &Dut) -> Outcome {
    expect_start_needed(dut, |source, _| source.flush())
}

/// Asking for the opaque size limit gives BAD_STATE on a source that is not started.
#[case(
    clause = "EXPORTER-LIFECYCLE-005",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_get_opaque_report_max_data_size"),
    since = (3, 6),
    catches = ["exporter-limit-before-start-accepted"],
)]
fn opaque_limit_needs_a_started_source(dut: &Dut) -> Outcome {
    expect_start_needed(dut, |source, _| source.opaque_max_data_size())
}

/// Asking for the IPC status gives BAD_STATE on a source that is not started.
#[case(
    clause = "EXPORTER-LIFECYCLE-006",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_check_ipc_status"),
    since = (3, 6),
    catches = ["exporter-status-before-start-accepted"],
)]
fn ipc_status_needs_a_started_source(dut: &Dut) -> Outcome {
    expect_start_needed(dut, |source, _| source.ipc_status())
}

/// A sleep gives BAD_STATE on a source that is not started.
#[case(
    clause = "EXPORTER-LIFECYCLE-007",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_sleep"),
    since = (3, 6),
    needs = [Need::Symbol("doca_telemetry_exporter_sleep")],
    catches = ["exporter-sleep-before-start-accepted"],
)]
fn sleep_needs_a_started_source(dut: &Dut) -> Outcome {
    expect_start_needed(dut, |source, _| source.sleep(100))
}

/// A source with neither id nor tag refuses to start, with INVALID_VALUE.
#[case(
    clause = "EXPORTER-LIFECYCLE-008",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_start"),
    catches = ["exporter-nameless-source-starts"],
)]
fn a_source_needs_an_id_and_a_tag(dut: &Dut) -> Outcome {
    let (schema, _) = configured(dut)?;
    legal(schema.start())?;
    let nameless = legal(schema.source_create())?;
    expect(nameless.start())
        .called("with neither id nor tag")
        .fails_with(DocaError::INVALID_VALUE)?;
    expect(schema.named_source(PrivateSchema::TAG)?.start())
        .called("with an id and a tag")
        .succeeds()
}

/// What starting a source gives when it has only an id, only a tag, or an empty tag.
#[case(
    clause = "EXPORTER-LIFECYCLE-009",
    standing = Unspecified,
    source = Source::Silent,
)]
fn a_source_with_half_a_name(dut: &Dut) -> Outcome {
    let (schema, _) = configured(dut)?;
    schema.launch()?;
    dut.leave_contract();
    for (what, id, tag) in [
        ("an empty tag", Some("hil"), Some("")),
        ("only an id", Some("hil"), None),
        ("only a tag", None, Some("hil")),
    ] {
        let source = legal(schema.source_create())?;
        id.map(|id| legal(source.set_id(id))).transpose()?;
        tag.map(|tag| legal(source.set_tag(tag))).transpose()?;
        dut.observe_call(what, source.start())?;
    }
    Ok(())
}

/// Creating a source gives BAD_STATE before the schema's start.
#[case(
    clause = "EXPORTER-LIFECYCLE-010",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    catches = ["exporter-early-source-wrong-code"],
)]
fn a_source_needs_a_started_schema(dut: &Dut) -> Outcome {
    let (control, _) = configured(dut)?;
    control.finish([control.launch()?])?;

    let (schema, _) = configured(dut)?;
    dut.leave_contract();
    expect(schema.source_create())
        .called("before the schema's start")
        .fails_with(DocaError::BAD_STATE)?;
    legal(schema.start())?;
    expect(schema.source_create()).succeeds().map(drop)
}

/// What starting a source gives when its schema is not started.
#[case(
    clause = "EXPORTER-LIFECYCLE-011",
    standing = Unspecified,
    source = Source::Silent,
)]
fn starting_a_source_before_its_schema(dut: &Dut) -> Outcome {
    let (schema, _) = configured(dut)?;
    dut.leave_contract();
    if dut.observe_call("create", schema.source_create())? == DocaError::SUCCESS {
        dut.observe_call("start", schema.named_source(PrivateSchema::TAG)?.start())?;
    }
    Ok(())
}

/// An opaque report gives BAD_STATE unless opaque events were enabled on the schema.
#[case(
    clause = "EXPORTER-LIFECYCLE-012",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    catches = ["exporter-opaque-off-wrong-code"],
)]
fn opaque_events_need_enabling(dut: &Dut) -> Outcome {
    let opaque = OpaqueType::new([64]);
    let (control, _) = configured(dut)?;
    let source = control.launch()?;
    legal(opaque.report(&source, STAMP))?;
    control.finish([source])?;

    let (_recording, _, source) = Recording::of_plain_records(dut)?;
    dut.leave_contract();
    expect(opaque.report(&source, STAMP))
        .called("without opaque events enabled")
        .fails_with(DocaError::BAD_STATE)
}

/// What adding a type to a started schema gives. The reference forbids it and names no code.
#[case(
    clause = "EXPORTER-LIFECYCLE-013",
    standing = Unspecified,
    source = Source::Function("doca_telemetry_exporter_schema_add_type"),
)]
fn adding_a_type_after_the_start(dut: &Dut) -> Outcome {
    let (schema, typed) = configured(dut)?;
    legal(schema.start())?;
    let late = build_type(dut.exporter()?, typed.layout.columns())?;
    dut.leave_contract();
    dut.observe_call("add", schema.add_type("late", &late))
        .map(drop)
}

/// What starting a schema a second time gives.
#[case(
    clause = "EXPORTER-LIFECYCLE-014",
    standing = Unspecified,
    source = Source::Silent,
)]
fn starting_a_schema_twice(dut: &Dut) -> Outcome {
    let (schema, _) = configured(dut)?;
    legal(schema.start())?;
    dut.leave_contract();
    dut.observe_call("second start", schema.start()).map(drop)
}

/// What starting a source a second time gives.
#[case(
    clause = "EXPORTER-LIFECYCLE-015",
    standing = Unspecified,
    source = Source::Silent,
)]
fn starting_a_source_twice(dut: &Dut) -> Outcome {
    let (schema, _) = configured(dut)?;
    let source = schema.launch()?;
    dut.leave_contract();
    dut.observe_call("second start", source.start()).map(drop)
}

/// What a getter gives when its setter was called on a started schema.
#[case(
    clause = "EXPORTER-LIFECYCLE-016",
    standing = Unspecified,
    source = Source::Silent,
)]
fn a_setter_after_the_start(dut: &Dut) -> Outcome {
    let (schema, _) = configured(dut)?;
    legal(schema.set_file_write_max_size(1 << 20))?;
    legal(schema.start())?;
    dut.leave_contract();
    legal(schema.set_file_write_max_size(2 << 20))?;
    dut.observe(
        "1 MiB set before and 2 MiB after",
        legal(schema.file_write_max_size())?,
    );
    Ok(())
}
