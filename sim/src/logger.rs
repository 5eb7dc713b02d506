//! Log backends. Those of the SDK take what the libraries say, and the others a program's own messages.

use std::ffi::{CString, c_char, c_int};
use std::fmt::Display;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use doca_hil_ffi::{DocaError, sys};

pub(crate) static BACKENDS: Mutex<Vec<&'static Backend>> = Mutex::new(Vec::new());
pub(crate) static SDK_LIMIT: AtomicU32 = AtomicU32::new(sys::DOCA_LOG_LEVEL_INFO);
pub(crate) static PROGRAM_LIMIT: AtomicU32 = AtomicU32::new(sys::DOCA_LOG_LEVEL_INFO);

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    static stderr: *mut libc::FILE;
}

pub(crate) type Flush = Option<unsafe extern "C" fn(*mut c_char)>;

/// Records a change of state.
pub fn debug(message: impl Display) {
    write(sys::DOCA_LOG_LEVEL_DEBUG, None, &message);
}

/// Records trouble that no return code shows.
pub fn warning(message: impl Display) {
    write(sys::DOCA_LOG_LEVEL_WARNING, None, &message);
}

/// Records a failure.
pub fn error(message: impl Display) {
    write(sys::DOCA_LOG_LEVEL_ERROR, None, &message);
}

/// Records why a function did not give success.
pub fn refusal(function: &str, code: sys::doca_error_t, why: &str) {
    let name = DocaError(code);
    match code {
        sys::DOCA_SUCCESS => {}
        sys::DOCA_ERROR_SKIPPED => debug(format_args!("{function}: {name}: {why}")),
        _ => error(format_args!("{function}: {name}: {why}")),
    }
}

/// `source` is that of a program's message, and `None` for one of the libraries.
pub(crate) fn write(level: u32, source: Option<&str>, message: &dyn Display) {
    let backends = BACKENDS.lock().unwrap_or_else(PoisonError::into_inner);
    for backend in backends
        .iter()
        .filter(|backend| backend.takes(level, source))
    {
        let time = chrono::Utc::now().format("%H:%M:%S:%6f");
        let (process, label) = (std::process::id(), label(level));
        let source = source.map(|name| format!("[{name}]")).unwrap_or_default();
        let line = format!("[{time}][{process}][DOCA][{label}]{source} {message}\n");
        backend.sink.write(level, &line);
    }
}

fn label(level: u32) -> &'static str {
    match level {
        sys::DOCA_LOG_LEVEL_CRIT => "CRT",
        sys::DOCA_LOG_LEVEL_ERROR => "ERR",
        sys::DOCA_LOG_LEVEL_WARNING => "WRN",
        sys::DOCA_LOG_LEVEL_INFO => "INF",
        sys::DOCA_LOG_LEVEL_DEBUG => "DBG",
        _ => "TRC",
    }
}

pub(crate) struct Backend {
    pub sink: Sink,
    /// `None` for a backend of the program's messages.
    pub sdk_level: Option<AtomicU32>,
}

impl Backend {
    fn takes(&self, level: u32, source: Option<&str>) -> bool {
        let limit = match (&self.sdk_level, source) {
            (Some(limit), None) => limit,
            (None, Some(_)) => &PROGRAM_LIMIT,
            _ => return false,
        };
        level <= limit.load(Ordering::Relaxed)
    }
}

pub(crate) enum Sink {
    File(*mut libc::FILE),
    Descriptor(c_int),
    Buffer {
        start: *mut c_char,
        capacity: usize,
        flush: Flush,
    },
    Syslog,
    /// Warnings and worse go to standard error, and the rest to standard output.
    Standard,
}

// SAFETY: a sink is written only under the lock of `BACKENDS`, and its owner keeps it valid for
// the life of the process, since no function destroys a backend.
unsafe impl Sync for Sink {}

impl Sink {
    fn write(&self, level: u32, line: &str) {
        // SAFETY: each pointer is the program's promise to a backend, and no length exceeds its buffer.
        unsafe {
            match *self {
                Self::File(file) => {
                    libc::fwrite(line.as_ptr().cast(), 1, line.len(), file);
                    libc::fflush(file);
                }
                Self::Standard if level <= sys::DOCA_LOG_LEVEL_WARNING => {
                    Self::File(stderr).write(level, line)
                }
                Self::Standard => Self::File(stdout).write(level, line),
                Self::Descriptor(fd) => {
                    libc::write(fd, line.as_ptr().cast(), line.len());
                }
                Self::Buffer {
                    start,
                    capacity,
                    flush,
                } => {
                    let length = line.len().min(capacity - 1);
                    start.copy_from(line.as_ptr().cast(), length);
                    start.add(length).write(0);
                    if let Some(flush) = flush {
                        flush(start);
                    }
                }
                Self::Syslog => {
                    let line = CString::new(line).unwrap_or_default();
                    libc::syslog(libc::LOG_INFO, c"%s".as_ptr(), line.as_ptr());
                }
            }
        }
    }
}
