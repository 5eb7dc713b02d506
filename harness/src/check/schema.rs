//! Shows a type with its first records, and compares it with the struct that the program passed.

use doca_hil_ffi::program::{self, Struct};
use doca_hil_watch::event::{Field, RecordType};

use super::calls::Calls;
use super::published::Type;
use crate::steps::exporter::{Column, FieldType, Value};
use crate::{Outcome, Stop};

const SHOWN_RECORDS: usize = 3;
const LONGEST_VALUE: usize = 28;
/// So many zeros at the low end of a number, in record after record, are no accident.
const TELLING_HOLE: usize = 3;
const PACK_IT: &str =
    "declare the struct with __attribute__((packed)), and give it the fields' order and types";

/// Each field with its offset and its size in a record, as far as the sizes are known.
fn places(declared: &RecordType) -> impl Iterator<Item = (&Field, usize, usize)> {
    declared.fields.iter().scan(0_usize, |offset, field| {
        let (start, size) = (*offset, field.size?.checked_mul(field.elements.into())?);
        *offset = start.checked_add(size)?;
        Some((field, start, size))
    })
}

fn column(field: &Field) -> Option<Column> {
    let kind = FieldType::ALL
        .iter()
        .find(|it| it.name() == field.type_name)?;
    Some(Column::new(&field.name, *kind, field.elements))
}

/// Each field of a basic type, with its offset and its bytes.
pub(super) fn columns<'a>(
    declared: &'a RecordType,
    record: &'a [u8],
) -> impl Iterator<Item = (Column, usize, &'a [u8])> {
    places(declared).filter_map(|(field, offset, size)| {
        Some((column(field)?, offset, record.get(offset..offset + size)?))
    })
}

fn shown(field: &Field, bytes: &[u8]) -> String {
    let value = |value: Value| match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Signed(number) => number.to_string(),
        Value::Unsigned(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Text(text) => format!("{text:?}"),
    };
    let values = column(field)
        .map(|it| Vec::from_iter(it.read(bytes).into_iter().take(LONGEST_VALUE).map(value)));
    let text = values.map_or_else(|| hex::encode(bytes), |it| it.join(","));
    match text.chars().count() > LONGEST_VALUE {
        true => format!("{text:.0$}…", LONGEST_VALUE - 1),
        false => text,
    }
}

/// A table with a row for each field, and a column for each of the first records.
pub(super) fn table(of_type: &Type) -> String {
    let records = &of_type.first_records[..of_type.first_records.len().min(SHOWN_RECORDS)];
    let titles = (1..=records.len()).map(|number| format!("record {number}"));
    let mut rows = vec![Vec::from_iter(
        ["offset", "field", "type"]
            .map(String::from)
            .into_iter()
            .chain(titles),
    )];
    for (field, offset, size) in places(&of_type.declared) {
        let kind = match field.elements {
            1 => field.type_name.clone(),
            elements => format!("{}[{elements}]", field.type_name),
        };
        let values = records
            .iter()
            .map(|it| shown(field, it.get(offset..offset + size).unwrap_or_default()));
        rows.push(
            [offset.to_string(), field.name.clone(), kind]
                .into_iter()
                .chain(values)
                .collect(),
        );
    }
    let width = |at: usize| {
        rows.iter()
            .map(|row| row[at].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths = Vec::from_iter((0..rows[0].len()).map(width));
    let line = |row: &Vec<String>| {
        String::from_iter(
            row.iter()
                .zip(&widths)
                .map(|(text, width)| format!("  {text:width$}")),
        )
    };
    let size = of_type
        .declared
        .size()
        .map_or("an unknown number of".into(), |it| it.to_string());
    let lines = rows.iter().map(|row| format!("\n{}", line(row).trim_end()));
    format!(
        "type {:?} has {size} bytes, and DOCA reads its first records as:{}",
        of_type.declared.name,
        String::from_iter(lines)
    )
}

/// Where a C compiler would pad a struct of these fields: the field that follows, its offset
/// without any padding and with it, and the padding's length.
fn holes(declared: &RecordType) -> Vec<(&Field, usize, usize, usize)> {
    let mut shift = 0;
    let hole = |(field, offset, _): (_, usize, _)| {
        let alignment = column(field).map_or(1, |it| it.kind.size());
        let padding = (offset + shift).next_multiple_of(alignment) - (offset + shift);
        shift += padding;
        (padding > 0).then_some((field, offset, offset + shift, padding))
    };
    places(declared).filter_map(hole).collect()
}

/// Whether the first hole holds zeros in every record, at the low end of an integer that is not 0.
fn looks_padded(of_type: &Type) -> bool {
    holes(&of_type.declared)
        .first()
        .is_some_and(|&(field, offset, _, padding)| {
            let is_integer = column(field)
                .is_some_and(|it| !matches!(it.kind, FieldType::Float | FieldType::Double));
            let parts = of_type.first_records.iter().filter_map(|it| {
                it.get(offset..offset + field.size?)?
                    .split_at_checked(padding)
            });
            let is_zero = |bytes: &[u8]| bytes.iter().all(|it| *it == 0);
            is_integer
                && padding >= TELLING_HOLE
                && parts.clone().all(|it| is_zero(it.0))
                && parts.clone().any(|it| !is_zero(it.1))
        })
}

/// The members that stand for the fields: those of their names, or else all, if they have their sizes.
fn members_for<'a>(
    declared: &RecordType,
    candidate: &'a Struct,
) -> Option<Vec<&'a program::Member>> {
    let named = |field: &Field| candidate.members.iter().find(|it| it.name == field.name);
    let by_name: Option<Vec<_>> = declared.fields.iter().map(named).collect();
    let has_the_shape = candidate
        .members
        .iter()
        .map(|it| it.size)
        .eq(places(declared).map(|it| it.2));
    by_name.or_else(|| has_the_shape.then(|| candidate.members.iter().collect()))
}

fn difference(of_type: &Type, candidate: &Struct) -> Option<String> {
    let (declared, name) = (&of_type.declared, &candidate.name);
    let mut pairs = places(declared).zip(members_for(declared, candidate)?);
    let of_a_field = pairs.find_map(|((field, offset, size), member)| match () {
        () if member.offset != offset => Some(format!(
            "DOCA reads the field {:?} at offset {offset}, and struct {name} has it at {}",
            field.name, member.offset
        )),
        () if member.size != size => Some(format!(
            "the field {:?} has {size} bytes in the schema, and {} in struct {name}",
            field.name, member.size
        )),
        () => None,
    });
    let size = declared
        .size()
        .filter(|size| of_type.is_batched && *size != candidate.size);
    of_a_field.or_else(|| {
        size.map(|size| {
            format!(
                "DOCA reads a batch in steps of {size} bytes, and struct {name} has {}",
                candidate.size
            )
        })
    })
}

/// Judges the clause that the records are laid out as the type says. It gives what is then known.
pub(super) fn judge(of_type: &Type, calls: &Calls) -> Outcome<String> {
    let (declared, name) = (&of_type.declared, &of_type.declared.name);
    let fits = |candidate: &Struct| members_for(declared, candidate).is_some();
    let site = of_type.place.and_then(|place| calls.site(place));
    let found = site.and_then(|(file, offset)| program::surroundings(file, offset, fits));
    let has_debug_information = found.is_some();
    let found = found.unwrap_or_default();
    let size = declared.size().unwrap_or(usize::MAX);
    // A program may copy a struct's members into a buffer, one by one.
    let (candidates, may_copy) = match found.at_hand.is_empty() {
        false => (
            &found.at_hand,
            found
                .buffers
                .iter()
                .any(|it| *it > 0 && it.is_multiple_of(size)),
        ),
        true => (&found.elsewhere, found.buffers.iter().any(|it| *it >= size)),
    };
    let differences = Vec::from_iter(candidates.iter().map(|it| difference(of_type, it)));
    if let Some(agreeing) = differences.iter().position(Option::is_none) {
        return Ok(format!(
            "struct {} has the layout of type {name:?}",
            candidates[agreeing].name
        ));
    }
    let looks_padded = looks_padded(of_type);
    if let Some(Some(difference)) = differences
        .into_iter()
        .next()
        .filter(|_| looks_padded || !may_copy)
    {
        let message =
            format!("was given records that do not have the layout of type {name:?}: {difference}");
        return Err(match looks_padded || !found.at_hand.is_empty() {
            true => Stop::broken(message),
            false => Stop::inconclusive(format!("probably {message}")),
        }
        .next_step(PACK_IT));
    }
    let to_be_sure = match has_debug_information {
        true => "the debug information does not show which struct was passed",
        false => "build it with -g to be sure",
    };
    let largest = declared
        .fields
        .iter()
        .filter_map(column)
        .map(|it| it.kind.size())
        .max()
        .unwrap_or(1);
    Err(match holes(declared).first() {
        Some((field, offset, padded, _)) => {
            let message = format!(
                "reads the field {:?} of type {name:?} at offset {offset}, and a C struct that is not packed would have it at {padded}, after padding",
                field.name
            );
            match looks_padded {
                true => Stop::inconclusive(format!(
                    "{message}; the first records look padded, so {to_be_sure}"
                ))
                .next_step(PACK_IT),
                false => Stop::untested(format!("{message}; {to_be_sure}")),
            }
        }
        None if of_type.is_batched && !size.is_multiple_of(largest) => Stop::untested(format!(
            "reads a batch of type {name:?} in steps of {size} bytes, and a C struct that is not packed would have padding at its end; {to_be_sure}"
        )),
        None => Stop::untested(format!(
            "reads type {name:?} as a C struct of its fields would be laid out, packed or not; {to_be_sure}"
        )),
    })
}
