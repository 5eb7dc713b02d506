//! Indexes and exporter options.

use doca_hil_harness::exporter::Null::{Count, Handle, List, Name, Output, Value};
use doca_hil_harness::exporter::{PrivateSchema, RecordType, Recording, expect_null_refused};
use doca_hil_harness::prelude::*;

const INDEXES: Need = Need::Symbol("doca_telemetry_exporter_schema_set_indexes");
const OPTIONS: Need = Need::Symbol("doca_telemetry_exporter_schema_set_exporter_option");
/// Neither does anything until an address is set.
const TRANSPORT: &str = "open-telemetry-transport";
const PLUGIN: &str = "open_telemetry_exporter";

/// A schema that is not started, and the index of its one type.
fn with_a_type(dut: &Dut) -> Outcome<(PrivateSchema, u8)> {
    let schema = Recording::new(dut)?.schema;
    let index = schema
        .register(RecordType::plain("sample"))?
        .event_type
        .index();
    Ok((schema, index))
}

/// A type's indexes read back in the order of its fields.
#[case(
    clause = "EXPORTER-LIFECYCLE-039",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_get_indexes"),
    since = (3, 6),
    needs = [INDEXES],
    catches = ["exporter-indexes-in-given-order"],
)]
fn indexes_read_back_in_field_order(dut: &Dut) -> Outcome {
    let (schema, first) = with_a_type(dut)?;
    let second = schema
        .register(RecordType::plain("other"))?
        .event_type
        .index();
    expect(schema.set_indexes(first, &["label", "marker", "total"])).succeeds()?;
    expect(schema.set_indexes(second, &["sequence"])).succeeds()?;
    for (index, names) in [(first, "marker total label"), (second, "sequence")] {
        let read = expect(schema.indexes(index)).succeeds()?.join(" ");
        expect_eq("the list of indexes", read.as_str(), names)?;
    }
    expect(schema.start()).called("with indexes").succeeds()
}

/// Setting no indexes, those of an unknown type, or those of one type twice gives INVALID_VALUE.
#[case(
    clause = "EXPORTER-LIFECYCLE-040",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_indexes"),
    since = (3, 6),
    needs = [INDEXES],
    catches = ["exporter-indexes-set-twice"],
)]
fn bad_indexes_are_refused(dut: &Dut) -> Outcome {
    let (schema, index) = with_a_type(dut)?;
    expect(schema.set_indexes(index, &[]))
        .called("with no names")
        .fails_with(DocaError::INVALID_VALUE)?;
    expect(schema.set_indexes(index.wrapping_add(1), &["label"]))
        .called("for an unknown type")
        .fails_with(DocaError::INVALID_VALUE)?;
    expect(schema.set_indexes(index, &["label"])).succeeds()?;
    expect(schema.set_indexes(index, &["total"]))
        .called("twice for one type")
        .fails_with(DocaError::INVALID_VALUE)
}

/// Reading the indexes of a type that has none, or of an unknown type, gives UNKNOWN.
#[case(
    clause = "EXPORTER-LIFECYCLE-041",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_get_indexes"),
    since = (3, 6),
    needs = [INDEXES],
    catches = ["exporter-missing-indexes-not-found"],
)]
fn absent_indexes_give_unknown(dut: &Dut) -> Outcome {
    let (schema, index) = with_a_type(dut)?;
    expect(schema.indexes(index))
        .called("before any were set")
        .fails_with(DocaError::UNKNOWN)?;
    legal(schema.set_indexes(index, &["label"]))?;
    expect(schema.indexes(index.wrapping_add(1)))
        .called("for an unknown type")
        .fails_with(DocaError::UNKNOWN)?;
    expect(schema.indexes(index)).succeeds().map(drop)
}

/// What setting indexes gives for a name that no field has, and after the schema's start.
#[case(
    clause = "EXPORTER-LIFECYCLE-042",
    standing = Unspecified,
    source = Source::Silent,
    needs = [INDEXES],
)]
fn indexes_that_no_source_covers(dut: &Dut) -> Outcome {
    let (schema, first) = with_a_type(dut)?;
    let second = schema
        .register(RecordType::plain("other"))?
        .event_type
        .index();
    dut.leave_contract();
    dut.observe_call(
        "an unknown name",
        schema.set_indexes(first, &["label", "no_such_field"]),
    )?;
    legal(schema.start())?;
    dut.observe_call("after the start", schema.set_indexes(second, &["label"]))
        .map(drop)
}

/// The calls for indexes and exporter options give INVALID_VALUE for a NULL argument.
#[case(
    clause = "EXPORTER-LIFECYCLE-043",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_exporter_option"),
    since = (3, 6),
    needs = [INDEXES, OPTIONS],
    catches = ["exporter-null-option-accepted"],
)]
fn indexes_and_options_refuse_null(dut: &Dut) -> Outcome {
    let (schema, index) = with_a_type(dut)?;
    expect_null_refused(&[Handle, List], || schema.set_indexes(index, &["label"]))?;
    expect_null_refused(&[Handle, Output, Count], || schema.indexes(index))?;
    // A known key could refuse a NULL only because it takes it for an empty value.
    for key in [TRANSPORT, "no-such-option"] {
        expect_null_refused(&[Handle, Name, Value], || {
            schema.set_exporter_option(key, "http")
        })?;
    }
    expect_null_refused(&[Handle, Name], || schema.set_exporter_enabled(PLUGIN))
}

/// An option with an empty key gives INVALID_VALUE.
///
/// The reference does not say what else makes a key malformed.
#[case(
    clause = "EXPORTER-LIFECYCLE-044",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_exporter_option"),
    since = (3, 6),
    needs = [OPTIONS],
    catches = ["exporter-malformed-option-accepted"],
)]
fn a_malformed_option_key_is_refused(dut: &Dut) -> Outcome {
    let (schema, _) = with_a_type(dut)?;
    expect(schema.set_exporter_option("", "http"))
        .called("with an empty key")
        .fails_with(DocaError::INVALID_VALUE)?;
    expect(schema.set_exporter_option(TRANSPORT, "http")).succeeds()?;
    dut.observe_call(
        "a key with a space",
        schema.set_exporter_option("two words", "true"),
    )?;
    dut.observe_call(
        "an unknown transport",
        schema.set_exporter_option(TRANSPORT, "pigeon"),
    )
    .map(drop)
}

/// An option with a key that the library does not know is accepted and ignored.
#[case(
    clause = "EXPORTER-LIFECYCLE-045",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_exporter_option"),
    since = (3, 6),
    needs = [OPTIONS],
    catches = ["exporter-unknown-option-refused"],
)]
fn an_unrecognised_option_is_ignored(dut: &Dut) -> Outcome {
    let (schema, _) = with_a_type(dut)?;
    expect(schema.set_exporter_option("no-such-option", "true"))
        .called("with an unrecognised key")
        .succeeds()?;
    expect(schema.start())
        .called("with an unrecognised option")
        .succeeds()
}

/// Setting an option or enabling an exporter on a started schema gives BAD_STATE.
#[case(
    clause = "EXPORTER-LIFECYCLE-046",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_exporter_option"),
    since = (3, 6),
    needs = [OPTIONS],
    catches = ["exporter-option-after-start-accepted"],
)]
fn options_need_an_unstarted_schema(dut: &Dut) -> Outcome {
    let (control, _) = with_a_type(dut)?;
    expect(control.set_exporter_option(TRANSPORT, "http")).succeeds()?;
    expect(control.set_exporter_enabled(PLUGIN)).succeeds()?;
    control.finish([])?;

    let (schema, _) = with_a_type(dut)?;
    legal(schema.start())?;
    expect(schema.set_exporter_option(TRANSPORT, "http"))
        .called("after the start")
        .fails_with(DocaError::BAD_STATE)?;
    expect(schema.set_exporter_enabled(PLUGIN))
        .called("after the start")
        .fails_with(DocaError::BAD_STATE)
}

/// Enabling an exporter by an empty name, a list, a path or a file name gives INVALID_VALUE.
#[case(
    clause = "EXPORTER-LIFECYCLE-047",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_exporter_enabled"),
    since = (3, 6),
    needs = [OPTIONS],
    catches = ["exporter-library-name-accepted"],
)]
fn an_exporter_is_enabled_by_its_plain_name(dut: &Dut) -> Outcome {
    let (schema, _) = with_a_type(dut)?;
    for name in [
        "",
        "one,two",
        "folder/one",
        "one two",
        "one\ttwo",
        "libone",
        "one.so",
    ] {
        expect(schema.set_exporter_enabled(name))
            .called(format!("with the name {name:?}"))
            .fails_with(DocaError::INVALID_VALUE)?;
    }
    expect(schema.set_exporter_enabled(PLUGIN)).succeeds()
}

/// Enabling Prometheus gives BAD_STATE until it has an endpoint.
#[case(
    clause = "EXPORTER-LIFECYCLE-048",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_exporter_enabled"),
    since = (3, 6),
    needs = [OPTIONS],
    catches = ["exporter-prometheus-without-endpoint"],
)]
fn prometheus_needs_an_endpoint(dut: &Dut) -> Outcome {
    // The schema is never started, so nothing listens.
    let (schema, _) = with_a_type(dut)?;
    expect(schema.set_exporter_enabled("prometheus"))
        .called("with no endpoint")
        .fails_with(DocaError::BAD_STATE)?;
    legal(schema.set_exporter_option("prometheus-endpoint", "http://127.0.0.1:9876"))?;
    expect(schema.set_exporter_enabled("prometheus")).succeeds()
}
