//! Watches the DOCA calls of a program, from inside it. Only `doca-hil check` uses this crate, and
//! its interface may change in any release.
//!
//! [`inside`] runs in the program. It follows the objects that the program makes, and sends what it
//! sees as [`event`]s through a [`channel`]. It judges nothing that depends on what arrives.

#![expect(
    unsafe_code,
    reason = "this crate is the boundary to a program's C calls"
)]

pub mod channel;
pub mod event;
pub mod inside;

use std::hash::{BuildHasher, Hash};

/// The same in every process, so that one thing has one id.
pub fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// The domain and the rest of a reader function's name, as `("phy", "start")`.
pub fn reader_call(function: &str) -> Option<(&'static str, &str)> {
    let name = function.strip_prefix("doca_telemetry_")?;
    let domains = ["adp_retx", "diag", "dpa", "pcc", "pci", "phy"];
    domains
        .into_iter()
        .find_map(|domain| Some((domain, name.strip_prefix(domain)?.strip_prefix('_')?)))
}

/// Whether a function reads a card's counters.
pub fn is_read(function: &str) -> bool {
    match reader_call(function) {
        Some(("phy", action)) => action.starts_with("get_"),
        Some(("pcc", action)) => {
            matches!(
                action,
                "get_counters" | "get_counter_group" | "get_histo_bins"
            ) || action.starts_with("get_and_clear_")
        }
        Some((_, action)) => action.starts_with("read_") || action == "query_counters",
        None => false,
    }
}
