//! Which types a schema accepts.

use std::collections::BTreeSet;

use doca_hil_harness::exporter::{PrivateSchema, Type, build_field};
use doca_hil_harness::prelude::*;

/// A field's name and the name of its type.
type Fields<'a> = &'a [(&'a str, &'a str)];

const VALID: Fields = &[("first", "uint32_t"), ("second", "double")];

fn type_of(dut: &Dut, fields: Fields) -> Outcome<Type> {
    let exporter = dut.exporter()?;
    let built = legal(exporter.type_create())?;
    for (name, type_name) in fields {
        legal(built.add_field(&build_field(exporter, name, type_name, 1)?))?;
    }
    Ok(built)
}

/// Expects `INVALID_VALUE` for such a type, and that the schema then takes a valid one.
fn expect_type_refused(dut: &Dut, situation: &str, fields: Fields) -> Outcome {
    let schema = PrivateSchema::new(dut)?;
    expect(schema.add_type("refused", &type_of(dut, fields)?))
        .called(situation)
        .fails_with(DocaError::INVALID_VALUE)?;
    expect(schema.add_type("valid", &type_of(dut, VALID)?))
        .succeeds()
        .map(drop)
}

/// Adding a second type of the same name gives INVALID_VALUE.
#[case(
    clause = "EXPORTER-LIFECYCLE-017",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_add_type"),
    profile = Smoke,
    catches = ["exporter-duplicate-type-accepted"],
)]
fn a_type_name_is_taken_once(dut: &Dut) -> Outcome {
    let schema = PrivateSchema::new(dut)?;
    for name in ["first", "middle", "last"] {
        legal(schema.add_type(name, &type_of(dut, VALID)?))?;
    }
    for name in ["first", "middle", "last"] {
        expect(schema.add_type(name, &type_of(dut, VALID)?))
            .called("with a name that is taken")
            .fails_with(DocaError::INVALID_VALUE)?;
    }
    expect(schema.add_type("last_too", &type_of(dut, VALID)?))
        .succeeds()
        .map(drop)
}

/// Adding a type with a field of an unknown type gives INVALID_VALUE.
#[case(
    clause = "EXPORTER-LIFECYCLE-018",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_add_type"),
    catches = ["exporter-bad-field-type-accepted"],
)]
fn an_unknown_field_type_is_refused(dut: &Dut) -> Outcome {
    let unknown = ("unknown", "no_such_type");
    expect_type_refused(dut, "with an unknown field type", &[unknown])?;
    expect_type_refused(
        dut,
        "with an unknown type for its last field",
        &[VALID[0], unknown],
    )
}

/// Adding a type with two fields of one name gives INVALID_VALUE.
#[case(
    clause = "EXPORTER-LIFECYCLE-019",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_add_type"),
    since = (3, 6),
    catches = ["exporter-duplicate-field-accepted"],
)]
fn a_repeated_field_name_is_refused(dut: &Dut) -> Outcome {
    dut.leave_contract();
    expect_type_refused(dut, "with a repeated field name", &[VALID[0], VALID[0]])?;
    expect_type_refused(
        dut,
        "with a field name repeated later",
        &[VALID[0], VALID[1], (VALID[0].0, "char")],
    )
}

/// Adding a type that has no field gives INVALID_VALUE.
#[case(
    clause = "EXPORTER-LIFECYCLE-020",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_add_type"),
    since = (3, 6),
    catches = ["exporter-empty-type-accepted"],
)]
fn a_type_without_fields_is_refused(dut: &Dut) -> Outcome {
    dut.leave_contract();
    expect_type_refused(dut, "with no field", &[])
}

/// Each type that a schema accepts gets an index of its own.
#[case(
    clause = "EXPORTER-LIFECYCLE-021",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_add_type"),
    catches = ["exporter-type-index-stuck"],
)]
fn each_type_has_its_own_index(dut: &Dut) -> Outcome {
    let schema = PrivateSchema::new(dut)?;
    let mut indexes = BTreeSet::new();
    for number in 0..16 {
        let added = expect(schema.add_type(&format!("type_{number}"), &type_of(dut, VALID)?));
        indexes.insert(added.succeeds()?.index());
    }
    expect_eq(
        "the number of different indexes of 16 types",
        indexes.len(),
        16,
    )
}

/// A schema that can take no more types gives FULL, before any index is used twice.
#[case(
    clause = "EXPORTER-LIFECYCLE-022",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_add_type"),
    since = (3, 6),
    catches = ["exporter-type-limit-wraps"],
)]
fn the_type_limit_gives_full(dut: &Dut) -> Outcome {
    let schema = PrivateSchema::new(dut)?;
    let mut indexes =
        BTreeSet::from([legal(schema.add_type("first", &type_of(dut, VALID)?))?.index()]);
    dut.leave_contract();
    // An index has eight bits, so this ends.
    loop {
        let call = schema.add_type(&format!("type_{}", indexes.len()), &type_of(dut, VALID)?);
        if !call.succeeded() {
            dut.capability("schema.max_types", indexes.len());
            return expect(call)
                .called("past the limit of types")
                .fails_with(DocaError::FULL);
        }
        let index = legal(call)?.index();
        expect_that(indexes.insert(index), || {
            Stop::broken(format!("index {index} was given to two types"))
        })?;
    }
}
