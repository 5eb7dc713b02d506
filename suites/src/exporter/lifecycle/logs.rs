//! The OTLP log calls.

use doca_hil_harness::exporter::Null::{Handle, List, Name, Output, Types, Value};
use doca_hil_harness::exporter::{
    Attribute, AttributeType, EventSource, Logs, PrivateSchema, Recording, Resource, Scope,
    ScopeSpec, expect_null_refused,
};
use doca_hil_harness::prelude::*;

pub const LOGS: Need = Need::Symbol("doca_telemetry_exporter_otlp_logs_create_context");
const MORE_ATTRIBUTES: Need =
    Need::Symbol("doca_telemetry_exporter_otlp_logs_add_resource_attribute_bool");

/// With one key, the size of an attribute value does not matter.
pub const SCOPE: ScopeSpec = ScopeSpec {
    name: "doca-hil",
    version: "1",
    event_name: "sample",
    default_severity: "INFO",
    keys: &[("number", AttributeType::Int)],
};
pub const VALUES: &[Attribute] = &[Attribute::Int(7)];

type LogCall<'a> = &'a dyn Fn(Logs) -> Call<()>;

fn started_source(dut: &Dut) -> Outcome<EventSource> {
    Recording::new(dut)?.with_opaque_events()?.schema.launch()
}

fn with_context(dut: &Dut) -> Outcome<(EventSource, Resource, Scope)> {
    let source = started_source(dut)?;
    legal(source.logs().create_context())?;
    let resource = legal(source.logs().add_resource())?;
    let scope = legal(source.logs().add_scope(SCOPE))?;
    Ok((source, resource, scope))
}

/// Creating a logs context before the source's start gives BAD_STATE.
#[case(
    clause = "EXPORTER-LIFECYCLE-060",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_otlp_logs_create_context"),
    since = (3, 6),
    needs = [LOGS],
    catches = ["exporter-logs-before-start-accepted"],
)]
fn logs_need_a_started_source(dut: &Dut) -> Outcome {
    let schema = Recording::new(dut)?.with_opaque_events()?.schema;
    legal(schema.start())?;
    let source = schema.named_source(PrivateSchema::TAG)?;
    dut.leave_contract();
    expect(source.logs().create_context())
        .called("before the source's start")
        .fails_with(DocaError::BAD_STATE)?;
    legal(source.start())?;
    expect(source.logs().create_context()).succeeds()
}

/// Creating a second logs context gives BAD_STATE, and leaves the first in place.
#[case(
    clause = "EXPORTER-LIFECYCLE-061",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_otlp_logs_create_context"),
    since = (3, 6),
    needs = [LOGS],
    catches = ["exporter-logs-second-context-accepted"],
)]
fn a_source_has_one_logs_context(dut: &Dut) -> Outcome {
    let (source, resource, scope) = with_context(dut)?;
    let logs = source.logs();
    dut.leave_contract();
    expect(logs.create_context())
        .called("twice")
        .fails_with(DocaError::BAD_STATE)?;
    expect(logs.write_event(resource, &scope, VALUES)).succeeds()?;
    legal(logs.destroy_context())?;
    expect(logs.create_context())
        .called("after the first was destroyed")
        .succeeds()
}

/// A log call gives BAD_STATE before the context is created and after it is destroyed.
#[case(
    clause = "EXPORTER-LIFECYCLE-062",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_otlp_logs_write_event"),
    since = (3, 6),
    profile = Smoke,
    needs = [LOGS],
    catches = ["exporter-logs-no-context-wrong-code", "exporter-logs-context-survives-destroy"],
)]
fn log_calls_need_a_context(dut: &Dut) -> Outcome {
    let (source, resource, scope) = with_context(dut)?;
    let logs = source.logs();
    let calls: [LogCall; 8] = [
        &|logs| logs.add_resource().map(drop),
        &|logs| logs.add_resource_attribute(resource, "text", Attribute::String("a")),
        &|logs| logs.add_resource_attribute(resource, "number", Attribute::Int(1)),
        &|logs| {
            logs.add_scope(ScopeSpec {
                name: "another",
                ..SCOPE
            })
            .map(drop)
        },
        &|logs| logs.write_event(resource, &scope, VALUES),
        &|logs| logs.write_event_with_severity(resource, &scope, VALUES, "WARN"),
        &|logs| logs.flush(),
        &|logs| logs.destroy_context(),
    ];
    calls.iter().try_for_each(|call| legal(call(logs)))?;

    let expect_all_refused = |logs: Logs, situation: &str| {
        calls.iter().try_for_each(|call| {
            expect(call(logs))
                .called(situation)
                .fails_with(DocaError::BAD_STATE)
        })
    };
    dut.leave_contract();
    expect_all_refused(logs, "after the context's end")?;
    drop(source);
    expect_all_refused(started_source(dut)?.logs(), "before any context")
}

/// A log call gives INVALID_VALUE for a NULL argument.
#[case(
    clause = "EXPORTER-LIFECYCLE-063",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_otlp_logs_add_scope"),
    since = (3, 6),
    needs = [LOGS],
    catches = ["exporter-logs-null-key-accepted"],
)]
fn log_calls_refuse_null(dut: &Dut) -> Outcome {
    let source = started_source(dut)?;
    let logs = source.logs();
    dut.leave_contract();
    expect_null_refused(&[Handle], || logs.create_context())?;
    let resource = expect_null_refused(&[Handle, Output], || logs.add_resource())?;
    expect_null_refused(&[Handle, Name, Value], || {
        logs.add_resource_attribute(resource, "text", Attribute::String("a"))
    })?;
    expect_null_refused(&[Handle, Name], || {
        logs.add_resource_attribute(resource, "number", Attribute::Int(1))
    })?;
    let scope = expect_null_refused(&[Handle, Name, List, Types, Output], || {
        logs.add_scope(SCOPE)
    })?;
    expect_null_refused(&[Handle, List], || {
        logs.write_event(resource, &scope, VALUES)
    })?;
    // A NULL severity could mean the scope's own, so it is not tried.
    expect_null_refused(&[Handle, List], || {
        logs.write_event_with_severity(resource, &scope, VALUES, "WARN")
    })?;
    expect_null_refused(&[Handle], || logs.flush())?;
    expect_null_refused(&[Handle], || logs.destroy_context())
}

/// A log call gives INVALID_VALUE for the invalid resource or scope id.
#[case(
    clause = "EXPORTER-LIFECYCLE-064",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_otlp_logs_write_event"),
    since = (3, 6),
    needs = [LOGS],
    catches = ["exporter-logs-bad-id-accepted"],
)]
fn log_calls_refuse_the_invalid_id(dut: &Dut) -> Outcome {
    let (source, resource, scope) = with_context(dut)?;
    let logs = source.logs();
    dut.leave_contract();
    for (resource, scope) in [(Resource::INVALID, &scope), (resource, &Scope::invalid())] {
        for call in [
            logs.write_event(resource, scope, VALUES),
            logs.write_event_with_severity(resource, scope, VALUES, "WARN"),
        ] {
            expect(call)
                .called("with an invalid id")
                .fails_with(DocaError::INVALID_VALUE)?;
        }
    }
    for value in [Attribute::String("a"), Attribute::Int(1)] {
        expect(logs.add_resource_attribute(Resource::INVALID, "key", value))
            .called("with an invalid id")
            .fails_with(DocaError::INVALID_VALUE)?;
    }
    expect(logs.write_event(resource, &scope, VALUES)).succeeds()
}

/// Adding a double or a boolean resource attribute gives INVALID_VALUE for a bad argument, and
/// BAD_STATE without a context.
#[case(
    clause = "EXPORTER-LIFECYCLE-065",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_otlp_logs_add_resource_attribute_double"),
    since = (3, 6),
    needs = [MORE_ATTRIBUTES],
    catches = ["exporter-logs-no-context-wrong-code"],
)]
fn double_and_bool_attributes_check_their_arguments(dut: &Dut) -> Outcome {
    let (source, resource, _) = with_context(dut)?;
    let logs = source.logs();
    let attributes = [
        ("level", Attribute::Double(0.5)),
        ("flag", Attribute::Bool(true)),
    ];
    for (key, value) in attributes {
        expect(logs.add_resource_attribute(Resource::INVALID, key, value))
            .called("with an invalid id")
            .fails_with(DocaError::INVALID_VALUE)?;
        expect_null_refused(&[Handle, Name], || {
            logs.add_resource_attribute(resource, key, value)
        })?;
    }
    legal(logs.destroy_context())?;
    for (key, value) in attributes {
        expect(logs.add_resource_attribute(resource, key, value))
            .called("without a context")
            .fails_with(DocaError::BAD_STATE)?;
    }
    Ok(())
}

/// Creating a logs context gives BAD_STATE unless opaque events were enabled on the schema.
#[case(
    clause = "EXPORTER-LIFECYCLE-066",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    needs = [LOGS],
    catches = ["exporter-opaque-off-wrong-code"],
)]
fn logs_need_opaque_events(dut: &Dut) -> Outcome {
    with_context(dut)?;
    let source = Recording::new(dut)?.schema.launch()?;
    dut.leave_contract();
    expect(source.logs().create_context())
        .called("without opaque events enabled")
        .fails_with(DocaError::BAD_STATE)
}
