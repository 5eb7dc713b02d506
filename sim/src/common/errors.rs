//! The names and descriptions of result codes.

use std::ffi::{CStr, c_char};

use doca_hil_ffi::sys::doca_error_t;

use crate::abi::exports;

/// Indexed by code.
const CODES: [(&CStr, &CStr); 32] = [
    (c"DOCA_SUCCESS", c"The call succeeded"),
    (c"DOCA_ERROR_UNKNOWN", c"The cause is unknown"),
    (c"DOCA_ERROR_NOT_PERMITTED", c"The caller may not do this"),
    (
        c"DOCA_ERROR_IN_USE",
        c"Something else is using the resource",
    ),
    (
        c"DOCA_ERROR_NOT_SUPPORTED",
        c"The operation is not supported",
    ),
    (c"DOCA_ERROR_AGAIN", c"Not ready; try again"),
    (c"DOCA_ERROR_INVALID_VALUE", c"An argument is invalid"),
    (c"DOCA_ERROR_NO_MEMORY", c"Out of memory"),
    (c"DOCA_ERROR_INITIALIZATION", c"Setting up failed"),
    (c"DOCA_ERROR_TIME_OUT", c"The time ran out"),
    (c"DOCA_ERROR_SHUTDOWN", c"Shutting down"),
    (
        c"DOCA_ERROR_CONNECTION_RESET",
        c"The peer reset the connection",
    ),
    (
        c"DOCA_ERROR_CONNECTION_ABORTED",
        c"The connection was aborted",
    ),
    (c"DOCA_ERROR_CONNECTION_INPROGRESS", c"Still connecting"),
    (c"DOCA_ERROR_NOT_CONNECTED", c"There is no connection"),
    (c"DOCA_ERROR_NO_LOCK", c"A lock could not be taken"),
    (c"DOCA_ERROR_NOT_FOUND", c"Nothing was found"),
    (c"DOCA_ERROR_IO_FAILED", c"Input or output failed"),
    (
        c"DOCA_ERROR_BAD_STATE",
        c"The call does not fit the current state",
    ),
    (
        c"DOCA_ERROR_UNSUPPORTED_VERSION",
        c"The version is not supported",
    ),
    (c"DOCA_ERROR_OPERATING_SYSTEM", c"A system call failed"),
    (c"DOCA_ERROR_DRIVER", c"A driver call failed"),
    (c"DOCA_ERROR_UNEXPECTED", c"Something unexpected happened"),
    (c"DOCA_ERROR_ALREADY_EXIST", c"It exists already"),
    (c"DOCA_ERROR_FULL", c"There is no room left"),
    (c"DOCA_ERROR_EMPTY", c"There is nothing in it"),
    (c"DOCA_ERROR_IN_PROGRESS", c"The operation is under way"),
    (c"DOCA_ERROR_TOO_BIG", c"It is too large"),
    (c"DOCA_ERROR_AUTHENTICATION", c"Authentication failed"),
    (c"DOCA_ERROR_BAD_CONFIG", c"The configuration is invalid"),
    (
        c"DOCA_ERROR_SKIPPED",
        c"The result is valid, and earlier data was lost",
    ),
    (c"DOCA_ERROR_DEVICE_FATAL_ERROR", c"The device has failed"),
];
const UNRECOGNISED: &CStr = c"Unrecognised error code";

pub fn name(code: doca_error_t) -> &'static CStr {
    CODES.get(code as usize).map_or(UNRECOGNISED, |row| row.0)
}

exports!(
    fn doca_error_get_name(code: doca_error_t) -> *const c_char {
        name(code).as_ptr()
    }

    fn doca_error_get_descr(code: doca_error_t) -> *const c_char {
        CODES
            .get(code as usize)
            .map_or(UNRECOGNISED, |row| row.1)
            .as_ptr()
    }
);
