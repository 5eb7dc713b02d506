//! Tells `selftest` which quirks and mutants a case can meet, so that each is tried on just those.

use std::io::Write;
use std::sync::LazyLock;

/// While this is set, a process names on standard error each quirk that it consults, and each
/// mutant that would have changed a call.
pub const REACH_VARIABLE: &str = "DOCA_SIM_REACH";
/// Each such line begins with this.
pub const REACHED: &str = "simulated DOCA reached ";

pub(crate) fn is_wanted() -> bool {
    static IS_SET: LazyLock<bool> = LazyLock::new(|| std::env::var_os(REACH_VARIABLE).is_some());
    *IS_SET
}

pub(crate) fn tell(name: &str) {
    if is_wanted() {
        // One write, since several processes share a log.
        let _ = std::io::stderr().write_all(format!("{REACHED}{name}\n").as_bytes());
    }
}
