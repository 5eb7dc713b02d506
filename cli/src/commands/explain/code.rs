//! What a DOCA result code means to the telemetry libraries, by their API reference.

use doca_hil_harness::{Catalogue, DocaError};

const MAX_CLAUSES: usize = 8;

/// The meaning, and what to look at.
fn meaning(code: DocaError) -> Option<(&'static str, &'static str)> {
    Some(match code {
        DocaError::SUCCESS => (
            "The call did what was asked. From a capability query, it means that the feature is supported.",
            "nothing",
        ),
        DocaError::BAD_STATE => (
            "The call came at the wrong point in its object's life, as with a read or a report before the start, or a setter after it.",
            "compare the order of the calls in trace.txt with create, configure, start, use, stop and destroy",
        ),
        DocaError::INVALID_VALUE => (
            "An argument is NULL or out of range. From a PHY read, it can also mean a value from the device that the library does not know.",
            "look at the call's arguments in trace.txt",
        ),
        DocaError::NOT_SUPPORTED => (
            "The device or its firmware lacks the feature. From a capability query this is an answer, and no error.",
            "compare the firmware with that of a card which has the feature",
        ),
        DocaError::OPERATING_SYSTEM => (
            "A system call failed. The readers give this for a missing permission, first at the capability query.",
            "run `doca-hil doctor`, which checks the access to /dev/fwctl",
        ),
        DocaError::NOT_PERMITTED => (
            "NVIDIA's workflow guide gives this for a missing privilege, though no reader function documents it.",
            "run `doca-hil doctor`",
        ),
        DocaError::NOT_FOUND => (
            "From a capability query, the device has no fwctl node. From a DPA list, there is nothing to report. The exporter never gives it.",
            "for a query, run `modprobe mlx5_fwctl`",
        ),
        DocaError::DRIVER => (
            "A command to the driver or the firmware failed.",
            "read kernel.log in the evidence, and `devlink health show`",
        ),
        DocaError::IN_USE => (
            "Something else holds the resource. From diag's create, another program owns the card's diagnostics.",
            "stop the other owner, such as DTS",
        ),
        DocaError::AGAIN => (
            "The data are not ready, as when a cycle of samples is still running. The exporter never gives it.",
            "retry after one sample window, and not in a tight loop",
        ),
        DocaError::SKIPPED => (
            "Diag's query gave valid samples, but earlier ones were overwritten before they were read.",
            "read more often, or make the ring larger",
        ),
        DocaError::FULL => (
            "A limit is reached, such as the number of diag's data IDs or of a schema's types.",
            "compare the count with the limit that was set or queried",
        ),
        DocaError::BAD_CONFIG => (
            "The settings do not go together, as with a data ID that cannot start in sync.",
            "try the ID without a synchronised start",
        ),
        DocaError::NO_MEMORY => (
            "Memory ran out, or the device has no resources left for a data ID.",
            "look at the process's memory, or sample fewer IDs",
        ),
        DocaError::INITIALIZATION => (
            "Something could not be set up, such as the exporter's outputs when a schema starts.",
            "check that the data root can be written, and read library.log",
        ),
        DocaError::NOT_CONNECTED => (
            "The RDMA device could not be opened. From a PHY read, the port has no module, cable or link of the kind.",
            "check mlx5_ib and ib_uverbs, or the cable",
        ),
        DocaError::IO_FAILED => (
            "From a PHY read, the module's EEPROM did not answer.",
            "reseat the cable",
        ),
        _ => return None,
    })
}

/// None unless `wanted` is a code's number, its name, or that name without `DOCA_ERROR_` in capitals.
pub fn explanation(wanted: &str, catalogue: &Catalogue) -> Option<String> {
    let short = |name: &'static str| {
        name.trim_start_matches("DOCA_")
            .trim_start_matches("ERROR_")
    };
    let (code, name) = all().find(|(code, name)| {
        name.eq_ignore_ascii_case(wanted) || short(name) == wanted || code.0.to_string() == wanted
    })?;
    let (meaning, next_step) = meaning(code).unwrap_or((
        "No source that we know gives it a meaning of its own in the telemetry libraries.",
        "look the function up in NVIDIA's API reference, and read library.log",
    ));
    let mut text = format!(
        "{name}\n  value     {}\n  meaning   {meaning}\n  next step {next_step}",
        code.0
    );
    let names_it = |statement: &str| {
        let mut words = statement.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        words.any(|word| word == name || word == short(name))
    };
    let cases = Vec::from_iter(
        catalogue
            .iter()
            .filter(|(_, case)| names_it(case.statement)),
    );
    text.extend(
        cases
            .iter()
            .take(MAX_CLAUSES)
            .map(|(_, case)| format!("\n  clause    {}: {}", case.clause, case.statement)),
    );
    if cases.len() > MAX_CLAUSES {
        text += &format!(
            "\n            … and {} more, which `doca-hil explain --markdown` lists",
            cases.len() - MAX_CLAUSES
        );
    }
    Some(text)
}

pub fn all() -> impl Iterator<Item = (DocaError, &'static str)> {
    (0..)
        .map(DocaError)
        .map_while(|code| Some((code, code.name()?)))
}
