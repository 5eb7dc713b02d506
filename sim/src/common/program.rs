//! What a program asks at its start: the version, and an argument parser that knows no option.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::LazyLock;

use super::faults;
use crate::abi::{Answer, exports};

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

    fn doca_argp_init(_program: *const c_char, _config: *mut c_void) -> Answer {
        Ok(())
    }

    fn doca_argp_start(_argc: c_int, _argv: *mut *mut c_char) -> Answer {
        Ok(())
    }

    fn doca_argp_destroy() -> Answer {
        Ok(())
    }
);
