//! DOCA's result codes.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::sys;

/// A `doca_error_t`, success included. Any number is possible, since releases add codes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DocaError(pub u32);

macro_rules! codes {
    ($($short:ident = $full:ident,)*) => {
        impl DocaError {
            $(pub const $short: Self = Self(sys::$full);)*

            /// The name in C, if we know the code.
            pub const fn name(self) -> Option<&'static str> {
                match self.0 {
                    $(sys::$full => Some(stringify!($full)),)*
                    _ => None,
                }
            }
        }
    };
}

codes! {
    SUCCESS = DOCA_SUCCESS,
    UNKNOWN = DOCA_ERROR_UNKNOWN,
    NOT_PERMITTED = DOCA_ERROR_NOT_PERMITTED,
    IN_USE = DOCA_ERROR_IN_USE,
    NOT_SUPPORTED = DOCA_ERROR_NOT_SUPPORTED,
    AGAIN = DOCA_ERROR_AGAIN,
    INVALID_VALUE = DOCA_ERROR_INVALID_VALUE,
    NO_MEMORY = DOCA_ERROR_NO_MEMORY,
    INITIALIZATION = DOCA_ERROR_INITIALIZATION,
    TIME_OUT = DOCA_ERROR_TIME_OUT,
    SHUTDOWN = DOCA_ERROR_SHUTDOWN,
    CONNECTION_RESET = DOCA_ERROR_CONNECTION_RESET,
    CONNECTION_ABORTED = DOCA_ERROR_CONNECTION_ABORTED,
    CONNECTION_INPROGRESS = DOCA_ERROR_CONNECTION_INPROGRESS,
    NOT_CONNECTED = DOCA_ERROR_NOT_CONNECTED,
    NO_LOCK = DOCA_ERROR_NO_LOCK,
    NOT_FOUND = DOCA_ERROR_NOT_FOUND,
    IO_FAILED = DOCA_ERROR_IO_FAILED,
    BAD_STATE = DOCA_ERROR_BAD_STATE,
    UNSUPPORTED_VERSION = DOCA_ERROR_UNSUPPORTED_VERSION,
    OPERATING_SYSTEM = DOCA_ERROR_OPERATING_SYSTEM,
    DRIVER = DOCA_ERROR_DRIVER,
    UNEXPECTED = DOCA_ERROR_UNEXPECTED,
    ALREADY_EXIST = DOCA_ERROR_ALREADY_EXIST,
    FULL = DOCA_ERROR_FULL,
    EMPTY = DOCA_ERROR_EMPTY,
    IN_PROGRESS = DOCA_ERROR_IN_PROGRESS,
    TOO_BIG = DOCA_ERROR_TOO_BIG,
    AUTHENTICATION = DOCA_ERROR_AUTHENTICATION,
    BAD_CONFIG = DOCA_ERROR_BAD_CONFIG,
    SKIPPED = DOCA_ERROR_SKIPPED,
    DEVICE_FATAL_ERROR = DOCA_ERROR_DEVICE_FATAL_ERROR,
}

impl DocaError {
    /// Whether a call that returned this code has filled its outputs.
    pub fn has_output(self) -> bool {
        self == Self::SUCCESS || self == Self::SKIPPED
    }
}

impl fmt::Display for DocaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "{}", self.0),
        }
    }
}

impl fmt::Debug for DocaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
