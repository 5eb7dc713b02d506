//! The exported functions that no case calls.

use doca_hil_ffi::{FUNCTIONS, Library, exported_functions};
use doca_hil_reports::Layer;

use crate::{Dut, Outcome, Stop};

/// For the reader or the exporter library, without the prefix that all its functions share.
pub fn uncalled_exports(dut: &Dut, library: Library) -> Outcome<Vec<String>> {
    let doca = dut.doca()?;
    let exported = match dut.install().library_file(library) {
        Some(file) => exported_functions(&file)
            .map_err(|error| Stop::blocked(Layer::Install, error, "repair the DOCA install"))?,
        None => FUNCTIONS
            .iter()
            .filter(|function| doca.has(function.name))
            .map(|function| function.name.to_owned())
            .collect(),
    };
    // The simulator is one file for every library and every release.
    let is_in_this_release = |name: &str| {
        !doca
            .simulator()
            .is_some_and(|simulator| simulator.hides(name))
    };
    // A test holds that some case calls each telemetry function that we declare.
    let is_called = |name: &str| FUNCTIONS.iter().any(|function| function.name == name);
    let mut uncalled: Vec<String> = exported
        .iter()
        .filter(|name| is_in_this_release(name) && !is_called(name))
        .filter_map(|name| short_name(name, library).map(str::to_owned))
        .collect();
    uncalled.sort();
    Ok(uncalled)
}

fn short_name(function: &str, library: Library) -> Option<&str> {
    let name = function.strip_prefix("doca_telemetry_")?;
    match (name.strip_prefix("exporter_"), library) {
        (Some(name), Library::Exporter) => Some(name),
        (None, Library::Telemetry) => Some(name),
        _ => None,
    }
}
