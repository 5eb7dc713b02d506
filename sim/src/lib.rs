//! A simulated DOCA behind the same C ABI, with faults and quirks.
//!
//! [`Config`] says what to simulate, and reaches the library through the environment. [`linked`]
//! serves it inside this program; [`install`] lays it out as a DOCA install for any other.
//! `abi` shows how a function is exported, and `catalogue` how a fault or a quirk is declared.

#![expect(unsafe_code, reason = "this crate implements a C ABI")]

pub mod abi;
mod card;
pub mod catalogue;
mod common;
mod compat;
mod config;
mod control;
pub mod dts;
mod exporter;
mod install;
mod lab;
mod logger;
mod mutants;
mod reader;
mod release;
mod settings;

use std::ffi::c_void;
use std::ptr::NonNull;

pub use catalogue::conditions::conditions;
pub use catalogue::faults::faults;
pub use catalogue::quirks::quirks;
pub use catalogue::reach::{REACH_VARIABLE, REACHED};
pub use catalogue::{Condition, Fault, Quirk};
pub use compat::{Release, log, release};
pub use config::{Config, ConfigError, Identity, IdentityError, Model};
pub use install::{InstallError, install, install_embedded, install_metadata};
pub use mutants::{MUTANT_VARIABLE, Mutant, mutants};
pub use reader::drift::DRIFT_VARIABLE;
pub use release::SimulatedRelease;

/// The simulator that is linked into this program, configured by the environment at first use.
pub fn linked() -> doca_hil_ffi::Linked {
    // SAFETY: `exports!` casts each function to its type in `signatures` before it takes the address.
    unsafe { doca_hil_ffi::Linked::new(resolve) }
}

fn resolve(name: &str) -> Option<NonNull<c_void>> {
    let export = exports().find(|export| export.name == name)?;
    NonNull::new((export.address)()).filter(|_| !settings::simulated_release().lacks(name))
}

fn exports() -> impl Iterator<Item = &'static abi::Export> {
    let areas = [
        common::EXPORTS,
        &[control::EXPORTS],
        reader::EXPORTS,
        exporter::EXPORTS,
    ];
    areas.concat().into_iter().flatten()
}

/// Every release, oldest first. The last is the default.
pub fn releases() -> impl Iterator<Item = &'static SimulatedRelease> {
    release::RELEASES.into_iter()
}

/// Every kind of card. The first is the default.
pub fn cards() -> impl Iterator<Item = &'static Model> {
    config::MODELS.iter()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn names_are_unique_and_kebab_case() {
        let mut seen = BTreeSet::new();
        let names = faults()
            .map(|fault| fault.name)
            .chain(quirks().map(|quirk| quirk.name));
        for name in names.chain(conditions().map(|condition| condition.name)) {
            assert!(seen.insert(name), "{name} is declared twice");
            assert!(
                name.bytes()
                    .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')),
                "{name}"
            );
        }
    }

    #[test]
    fn every_function_that_the_harness_knows_is_exported() {
        let exported: BTreeSet<_> = exports().map(|export| export.name).collect();
        let known = doca_hil_ffi::FUNCTIONS.iter().map(|function| function.name);
        let missing: Vec<_> = known.filter(|name| !exported.contains(name)).collect();
        assert!(missing.is_empty(), "{missing:?}");
    }

    #[test]
    fn faults_blame_a_known_layer() {
        let layers = ["install", "library", "transport", "driver", "device"];
        for fault in faults() {
            assert!(layers.contains(&fault.layer), "{fault:?}");
        }
    }
}
