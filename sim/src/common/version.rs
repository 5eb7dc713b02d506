//! The version that the library states.

use std::ffi::{CString, c_char};
use std::sync::LazyLock;

use super::faults;
use crate::abi::exports;

static RUNTIME_VERSION: LazyLock<CString> = LazyLock::new(|| {
    let release = crate::settings::simulated_release();
    let version = if faults::RUNTIME_OLDER.active() {
        release.older_version().to_owned()
    } else if faults::RUNTIME_OTHER_UPDATE.active() {
        release.next_update()
    } else {
        release.version.to_owned()
    };
    CString::new(version).unwrap_or_default()
});

exports!(
    fn doca_version_runtime() -> *const c_char {
        RUNTIME_VERSION.as_ptr()
    }
);
