//! The NULL arguments that the reference documents, on schemas, types and sources.

use doca_hil_harness::exporter::Null::{Handle, Name, Output, Part};
use doca_hil_harness::exporter::{
    OpaqueType, PrivateSchema, RecordType, Recording, build_field, build_type, expect_null_refused,
};
use doca_hil_harness::prelude::*;

/// Creating a schema, a type or a field, or adding a field to a type, gives INVALID_VALUE for a
/// NULL argument.
#[case(
    clause = "EXPORTER-LIFECYCLE-023",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_init"),
    catches = ["exporter-null-schema-name-accepted"],
)]
fn creating_refuses_null(dut: &Dut) -> Outcome {
    let exporter = dut.exporter()?;
    expect_null_refused(&[Name, Output], || exporter.schema_init("sample"))?;
    expect_null_refused(&[Output], || exporter.field_create())?;
    let built = expect_null_refused(&[Output], || exporter.type_create())?;
    let field = build_field(exporter, "value", "int", 1)?;
    expect_null_refused(&[Handle, Part], || built.add_field(&field))
}

/// Destroying a NULL schema, source, type or field gives INVALID_VALUE.
#[case(
    clause = "EXPORTER-LIFECYCLE-024",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_destroy"),
    catches = ["exporter-null-destroy-accepted"],
)]
fn destroying_refuses_null(dut: &Dut) -> Outcome {
    let exporter = dut.exporter()?;
    let (field, built) = (
        legal(exporter.field_create())?,
        legal(exporter.type_create())?,
    );
    expect_null_refused(&[Handle], || field.destroy())?;
    expect_null_refused(&[Handle], || built.destroy())?;
    let (recording, _, source) = Recording::of_plain_records(dut)?;
    expect_null_refused(&[Handle], || source.destroy())?;
    expect_null_refused(&[Handle], || recording.schema.destroy())
}

/// A getter gives INVALID_VALUE for a NULL handle or output.
#[case(
    clause = "EXPORTER-LIFECYCLE-025",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_get_buf_size"),
    catches = ["exporter-null-getter-output-crashes"],
)]
fn getters_refuse_null(dut: &Dut) -> Outcome {
    let (exporter, schema) = (dut.exporter()?, PrivateSchema::new(dut)?);
    expect_null_refused(&[Output], || exporter.timestamp())?;
    expect_null_refused(&[Handle, Output], || schema.buf_size())?;
    expect_null_refused(&[Handle, Output], || schema.buf_data_root())?;
    expect_null_refused(&[Handle, Output], || schema.file_write_max_size())?;
    expect_null_refused(&[Handle, Output], || schema.file_write_max_age())?;
    expect_null_refused(&[Handle, Output], || schema.ipc_sockets_dir())?;
    expect_null_refused(&[Handle, Output], || schema.ipc_reconnect_time())?;
    expect_null_refused(&[Handle, Output], || schema.ipc_reconnect_tries())?;
    expect_null_refused(&[Handle, Output], || schema.ipc_socket_timeout())?;

    let (_recording, _, source) = Recording::new(dut)?.with_opaque_events()?.launch_plain()?;
    expect_null_refused(&[Handle, Output], || source.opaque_max_data_size())?;
    expect_null_refused(&[Handle], || source.ipc_status()).map(drop)
}

/// Adding a type gives INVALID_VALUE for a NULL schema, name or type.
#[case(
    clause = "EXPORTER-LIFECYCLE-026",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_add_type"),
    since = (3, 6),
    catches = ["exporter-null-type-name-accepted"],
)]
fn adding_a_type_refuses_null(dut: &Dut) -> Outcome {
    let schema = PrivateSchema::new(dut)?;
    let built = build_type(dut.exporter()?, RecordType::plain("sample").columns())?;
    dut.leave_contract();
    expect_null_refused(&[Handle, Name, Part], || schema.add_type("sample", &built)).map(drop)
}

/// Creating, reporting to or flushing a source gives INVALID_VALUE for a NULL handle or output.
#[case(
    clause = "EXPORTER-LIFECYCLE-027",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_report"),
    since = (3, 6),
    catches = ["exporter-null-source-report-crashes"],
)]
fn source_calls_refuse_null(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) =
        Recording::new(dut)?.with_opaque_events()?.launch_plain()?;
    let stamp = recording.ledger.issue();
    dut.leave_contract();
    expect_null_refused(&[Handle], || source.flush())?;
    expect_null_refused(&[Handle], || typed.report(&source, [stamp]))?;
    expect_null_refused(&[Handle], || OpaqueType::new([64]).report(&source, stamp))?;
    expect_null_refused(&[Handle, Output], || recording.schema.source_create()).map(drop)
}

/// When creating a schema or a source fails, the output is NULL.
#[case(
    clause = "EXPORTER-LIFECYCLE-028",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_init"),
    since = (3, 6),
    catches = ["exporter-failed-create-leaves-output"],
)]
fn a_failed_creation_gives_a_null_handle(dut: &Dut) -> Outcome {
    let exporter = dut.exporter()?;
    Recording::of_plain_records(dut)?;
    dut.leave_contract();
    for (call, is_null) in [
        exporter.schema_init_without_name(),
        exporter.source_create_without_schema(),
    ] {
        let function = call.function;
        expect(call).called("with a NULL argument").is_refused()?;
        expect_that(is_null, || {
            Stop::broken(format!(
                "{function} failed and did not set its output to NULL"
            ))
            .in_call(function)
        })?;
    }
    Ok(())
}
