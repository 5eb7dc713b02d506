//! Where the struct layouts come from, and what the lack of a header costs.

use doca_hil_ffi::{Basis, Doca, Layouts, Origin};

use crate::runner::doctor::Checks;
use crate::steps::install::missing_headers;
use crate::steps::install::stand_ins::{PROVIDE_HEADERS, names_with};
use crate::{Dut, Outcome};

const TOPIC: &str = "headers";

pub(super) fn examine(checks: &mut Checks, dut: &Dut, version: &str) -> Outcome {
    let doca = dut.doca()?;
    passed_over(checks, doca, &dut.options().layouts, version);
    let layouts = match doca.layouts() {
        Ok(layouts) => layouts,
        Err(error) => {
            checks.problem(TOPIC, error, PROVIDE_HEADERS);
            return Ok(());
        }
    };
    let missing = missing_headers(doca, layouts).join(", ");
    if layouts.origin == Origin::BuiltIn {
        let why = Layouts::from_headers(dut.install()).err();
        let why = why.map(|error| format!("; {error}")).unwrap_or_default();
        let message = format!(
            "only the built-in layouts are at hand, and a case that reads a field outside them is blocked{why}"
        );
        checks.advice(TOPIC, message, PROVIDE_HEADERS);
    } else if missing.is_empty() {
        checks.ok(
            TOPIC,
            format!("struct layouts come from {}", layouts.origin),
        );
    } else {
        let message = format!(
            "{missing}: not found in {}, so built-in layouts stand in, and those prototypes are compared with nothing",
            layouts.origin
        );
        let remedy = "install the development packages of both telemetry libraries";
        checks.advice(TOPIC, message, remedy);
    }
    stand_ins(checks, doca, layouts, version);
    for difference in layouts.differences_from_ours() {
        let message = format!("the release and our declarations differ in {difference}");
        checks.problem(TOPIC, message, "use a doca-hil that knows this release");
    }
    Ok(())
}

fn passed_over(checks: &mut Checks, doca: &Doca, candidates: &[Layouts], version: &str) {
    let (usable, others): (Vec<_>, Vec<_>) = candidates
        .iter()
        .partition(|layouts| layouts.describes(version) && doca.may_trust(layouts));
    for other in others {
        let message = match doca.may_trust(other) {
            true => format!(
                "{} is the version of {}, but the loaded library is {version}",
                other.version, other.origin
            ),
            false => format!(
                "{} is of the simulator, but the loaded library is not",
                other.origin
            ),
        };
        match usable.is_empty() {
            true => checks.problem(TOPIC, message, PROVIDE_HEADERS),
            false => checks.advice(TOPIC, message, "remove what is stale"),
        }
    }
}

fn stand_ins(checks: &mut Checks, doca: &Doca, layouts: &Layouts, version: &str) {
    let bases = layouts.bases(|function| doca.has(function));
    let shared = names_with(Basis::Shared, &bases).join(", ");
    if !shared.is_empty() {
        let message = format!(
            "DOCA {version} is assumed to have the layouts that the known releases share, so a failure that rests on one of these is inconclusive: {shared}"
        );
        checks.advice(TOPIC, message, PROVIDE_HEADERS);
    }
    let unknown = names_with(Basis::Unknown, &bases);
    let message = format!(
        "no struct layouts are known for these in DOCA {version}, so the cases that need them are blocked: {}",
        unknown.join(", ")
    );
    // The exporter's one struct is needed only for log records with several attributes.
    if unknown.iter().any(|name| !name.starts_with("exporter_")) {
        checks.problem(TOPIC, message, PROVIDE_HEADERS);
    } else if !unknown.is_empty() {
        checks.advice(TOPIC, message, PROVIDE_HEADERS);
    }
}
