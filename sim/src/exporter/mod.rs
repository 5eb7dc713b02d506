//! The telemetry exporter.
//!
//! A [`schema`] fixes types and destinations. Each [`source`] fills the [`page`] of its [`stream`],
//! and a page that is full or flushed goes to [`files`], over [`ipc`] and to the [`outputs`].

mod abi;
pub(crate) mod files;
pub(crate) mod frame;
mod histogram;
pub(crate) mod ipc;
mod logs;
mod metrics;
mod netflow;
mod os;
pub(crate) mod outputs;
pub(crate) mod page;
mod plugins;
mod points;
mod readback;
pub(crate) mod schema;
pub(crate) mod settings;
mod source;
pub(crate) mod stream;
mod types;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use doca_hil_ffi::sys;

use crate::abi::{Answer, Export, refuse, require};
use crate::catalogue::faults::exporter as faults;
use crate::catalogue::quirks::exporter as quirks;
use crate::logger::warning as warn;

pub static EXPORTS: &[&[Export]] = &[
    abi::schema::EXPORTS,
    abi::types::EXPORTS,
    abi::source::EXPORTS,
    abi::metrics::EXPORTS,
    abi::logs::EXPORTS,
    abi::netflow::EXPORTS,
    abi::collectx::EXPORTS,
];
/// Microseconds since the Unix epoch.
fn now_us() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_micros() as u64)
}

/// Refuses with `INVALID_VALUE` unless `holds`.
fn valid(holds: bool, why: &'static str) -> Answer {
    require(holds, sys::DOCA_ERROR_INVALID_VALUE, why)
}

/// Refuses with `BAD_STATE` unless `holds`.
fn in_order(holds: bool, why: &'static str) -> Answer {
    require(holds, sys::DOCA_ERROR_BAD_STATE, why)
}

/// A call out of order for which the reference names no code. The real library lets it pass.
fn out_of_order(why: &'static str) -> Answer {
    in_order(!quirks::MISUSE_REFUSED.active(), why)
}

/// Releases before 3.6 document no check of some arguments and states, and here have none.
fn crash_before_3_6() {
    if !crate::settings::at_least(3, 6) {
        crate::catalogue::crash();
    }
}

/// Refuses with `INVALID_VALUE` when an argument names nothing.
fn known<T>(found: Option<T>, why: &'static str) -> Answer<T> {
    found.map_or_else(|| refuse(sys::DOCA_ERROR_INVALID_VALUE, why), Ok)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_function_of_the_reference_is_exported() {
        let names: std::collections::BTreeSet<_> = super::EXPORTS
            .iter()
            .copied()
            .flatten()
            .map(|export| export.name)
            .filter(|name| name.starts_with("doca_"))
            .collect();
        assert_eq!(names.len(), 106);
    }
}
