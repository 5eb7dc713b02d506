//! Checks on the fields of a struct that a read has filled.

mod page;
pub(super) mod rules;
mod tools;
mod values;

use std::fmt::Display;
use std::sync::OnceLock;

use doca_hil_ffi::reader::Fill;
use doca_hil_ffi::{LayoutError, Record};

use crate::lab::reproducer::Demand;
use crate::steps::load::elsewhere::{read_elsewhere, tool_for};
use crate::{Dut, Outcome, Stop, expect_that};

pub use page::fields_page;
pub use values::Struct;
pub(super) use values::{numbers, text};

/// Names a variant of the `Feature` that is in scope.
macro_rules! capability {
    ($name:literal, $feature:ident) => {
        Capability {
            name: $name,
            ask: |info| Feature::$feature.ask(info),
        }
    };
}
pub(super) use capability;

/// A field that only some releases have, or that only some built-in layouts confirm.
pub fn optional(record: &Record, path: &str) -> Outcome<Option<u64>> {
    let known = record.layout().locate(path).is_ok();
    Ok(known.then(|| record.get(path)).transpose()?)
}

/// Expects `read` to write each of these fields. One that the layout lacks blocks the case.
pub fn expect_written(paths: &[&str], read: impl Fn(Fill) -> Outcome<Record<'static>>) -> Outcome {
    let records = [read(Fill::Usual)?, read(Fill::Inverted)?];
    paths.iter().try_for_each(|path| {
        let unwritten = |record: &Record| record.view().is_unwritten(path);
        expect_that(
            !(unwritten(&records[0])? && unwritten(&records[1])?),
            || {
                let name = &records[0].layout().name;
                Stop::broken(format!("the read left {path} of {name} unwritten"))
            },
        )
    })
}

/// Expects a value that the release's own declaration of the enum lists.
pub fn expect_enumerator(dut: &Dut, record: &Record, path: &str, enum_name: &str) -> Outcome {
    let (value, layouts) = (record.view().signed(path)?, dut.layouts()?);
    if !layouts.has_enum(enum_name) {
        let (name, origin) = (enum_name.to_owned(), layouts.origin.clone());
        return Err(LayoutError::NoEnumerator { name, origin }.into());
    }
    expect_that(layouts.enumerator(enum_name, value).is_some(), || {
        let stop = Stop::broken(format!("{path} is outside its enum"));
        about_field(record, path, stop.values(format!("a {enum_name}"), value))
    })
}

pub fn expect_at_most(record: &Record, path: &str, most: u64) -> Outcome<u64> {
    let value = record.get(path)?;
    expect_that(value <= most, || {
        let stop = Stop::broken(format!("{path} is too large"));
        about_field(record, path, stop.values(format!("at most {most}"), value))
    })?;
    Ok(value)
}

/// Says that a failure is about the value of this field in the latest read, so that it gets a reproducer.
///
/// That is for a field which stays as it is, unlike a counter.
pub fn about_field(record: &Record, path: &str, stop: Stop) -> Stop {
    let demand = record.view().signed(path).ok().map(|wrong| Demand::Field {
        record: record.layout().name.clone(),
        path: path.into(),
        wrong,
    });
    stop.demanding(demand)
}

/// A bit error rate, which means nothing and is given as 0 if either part is 0.
pub fn error_rate(coefficient: u64, magnitude: u64) -> f64 {
    match magnitude {
        0 => 0.0,
        _ => coefficient as f64 * 10_f64.powf(-(magnitude as f64)),
    }
}

/// Two readings of a tool, as in `4` or `4 to 6`.
fn span<T: PartialEq + Display>(before: T, after: T) -> String {
    match before == after {
        true => before.to_string(),
        false => format!("{before} to {after}"),
    }
}

/// The first complaint of a tool in this case.
static WHY_NO_WITNESS: OnceLock<String> = OnceLock::new();

/// Expects `read` to lie between two readings of another tool. False if there is no such tool.
pub fn expect_as_witnessed(
    dut: &Dut,
    label: &str,
    quantity: &str,
    read: impl FnOnce() -> Outcome<u64>,
) -> Outcome<bool> {
    let witness = || read_elsewhere(dut, quantity);
    let (before, value, after) = match (witness()?, read()?, witness()?) {
        (Ok(before), value, Ok(after)) => (before, value, after),
        (Err(why), ..) | (.., Err(why)) => {
            dut.note(format!("no other tool here reads {label}: {why}"));
            WHY_NO_WITNESS.get_or_init(|| why);
            return Ok(false);
        }
    };
    if after < before {
        return Err(Stop::inconclusive(format!(
            "{label} fell from {before} to {after} meanwhile"
        )));
    }
    let unit = if quantity.ends_with("_mbps") {
        " Mbit/s"
    } else {
        ""
    };
    expect_that((before..=after).contains(&value), || {
        Stop::broken(format!("{label} differs from another tool's reading"))
            .values(format!("{before} to {after}"), value)
            .reworded(format!(
                "{label} is {value}{unit}, and {} gives {}{unit}",
                tool_for(dut, quantity),
                span(before, after)
            ))
            .next_step("the other tool may be the one at fault: ask a third before filing a bug")
    })?;
    Ok(true)
}

/// Ends a case whose every comparison lacked a tool.
pub fn require_some_witness(witnessed: impl IntoIterator<Item = bool>) -> Outcome {
    match witnessed.into_iter().any(|compared| compared) {
        true => Ok(()),
        false => Err(no_witness(
            WHY_NO_WITNESS.get().map_or("none was asked", |why| why),
        )),
    }
}

/// Expects the structs' fields whose path has `part` in it to agree with other tools, of which there must be one.
pub fn expect_tools_to_agree(dut: &Dut, structs: &[Struct], part: &str) -> Outcome {
    let mut compared = Err("there is nothing to read".to_owned());
    for one in structs {
        let own = one.expect_tools_to_agree(dut, part)?;
        compared = compared.or(own);
    }
    compared.map_err(|why| Stop::untested(format!("no other tool here reads these values: {why}")))
}

/// Ends a case that has nothing to compare with, and quotes the tool's complaint.
pub fn no_witness(why: &str) -> Stop {
    Stop::inconclusive(format!("no other tool here reads these values: {why}"))
        .next_step("mend what that says; `doca-hil doctor` tries each tool")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_rate_needs_both_parts() {
        assert_eq!(
            [(0, 9), (15, 0), (5, 1)].map(|(c, m)| error_rate(c, m)),
            [0.0, 0.0, 0.5]
        );
        assert!(error_rate(15, 255) < 1e-250);
    }
}
