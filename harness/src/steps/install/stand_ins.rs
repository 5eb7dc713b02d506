//! What it means for a verdict that a struct was read through a layout other than the release's own.

use std::collections::BTreeMap;

use doca_hil_ffi::Basis;
use doca_hil_reports::Layer;

use crate::lab::worker::loaded_doca;
use crate::{Dut, Outcome, Stop};

pub(crate) const PROVIDE_HEADERS: &str = "install this release's headers and a C compiler, or run `doca-hil layouts` on a machine that has both";

/// What these hold is passed to later calls, so even a wrong result code may come from their layout.
const GIVE_ARGUMENTS: [&str; 4] = [
    "dpa_process_info",
    "dpa_thread_info",
    "pci_dpn",
    "phy_management_cable_raw_info",
];

/// The structs and enums of one basis, without the prefix that they all have.
pub(crate) fn names_with<'a>(basis: Basis, bases: &BTreeMap<&'a str, Basis>) -> Vec<&'a str> {
    let chosen = bases.iter().filter(|(_, own)| **own == basis);
    chosen
        .map(|(name, _)| name.trim_start_matches("doca_telemetry_"))
        .collect()
}

/// Notes the built-in and shared layouts behind this worker's calls. A failure that may come from a
/// shared one is no finding about the library.
pub(crate) fn allow_for_layouts<T>(dut: &Dut, outcome: Outcome<T>) -> Outcome<T> {
    let Some((doca, Ok(layouts))) = loaded_doca().map(|doca| (doca, doca.layouts())) else {
        return outcome;
    };
    if layouts.are_all_declared() {
        return outcome;
    }
    let called = doca.trace_log().called;
    let bases = layouts.bases(|function| called.contains(function));
    let built_in = names_with(Basis::BuiltIn, &bases);
    if !built_in.is_empty() {
        dut.note(format!(
            "used this release's built-in layouts of {}",
            built_in.join(", ")
        ));
    }
    let shared = names_with(Basis::Shared, &bases);
    if shared.is_empty() {
        return outcome;
    }
    let assumption = format!(
        "this release is assumed to have the layouts that the known releases share for {}",
        shared.join(", ")
    );
    dut.note(&assumption);
    outcome.map_err(|stop| {
        let observed = stop.finding.observed.as_deref();
        let is_about_a_code = observed.is_some_and(|seen| seen.starts_with("DOCA_"));
        let rests_on_them =
            !is_about_a_code || shared.iter().any(|name| GIVE_ARGUMENTS.contains(name));
        if !(stop.blames_product() && rests_on_them) {
            return stop;
        }
        let mut doubt = Stop::inconclusive(format!("{}; but {assumption}", stop.finding.message));
        doubt.finding.call = stop.finding.call;
        doubt.finding.expected = stop.finding.expected;
        doubt.finding.observed = stop.finding.observed;
        doubt.at(Layer::Install).next_step(PROVIDE_HEADERS)
    })
}
