//! Log backends. Those of the SDK take what the libraries say, and the others a program's own messages.

use std::ffi::{CStr, CString, c_char, c_int};
use std::fmt::Display;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use doca_hil_ffi::sys;

use crate::abi::{Answer, Opaque, Out, exports, require};
use crate::common::errors;

const MAX_BACKENDS: usize = 64;

static BACKENDS: Mutex<Vec<&'static Backend>> = Mutex::new(Vec::new());
static SDK_LIMIT: AtomicU32 = AtomicU32::new(sys::DOCA_LOG_LEVEL_INFO);
static PROGRAM_LIMIT: AtomicU32 = AtomicU32::new(sys::DOCA_LOG_LEVEL_INFO);

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    static stderr: *mut libc::FILE;
}

type Flush = Option<unsafe extern "C" fn(*mut c_char)>;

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
    let name = errors::name(code).to_string_lossy();
    match code {
        sys::DOCA_SUCCESS => {}
        sys::DOCA_ERROR_SKIPPED => debug(format_args!("{function}: {name}: {why}")),
        _ => error(format_args!("{function}: {name}: {why}")),
    }
}

/// `source` is that of a program's message, and `None` for one of the libraries.
fn write(level: u32, source: Option<&str>, message: &dyn Display) {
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

struct Backend {
    sink: Sink,
    /// `None` for a backend of the program's messages.
    sdk_level: Option<AtomicU32>,
}

impl Opaque for Backend {
    type C = sys::doca_log_backend;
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

enum Sink {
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
    fn file(file: *mut libc::FILE) -> Answer<Self> {
        require(
            !file.is_null(),
            sys::DOCA_ERROR_INVALID_VALUE,
            "the stream is NULL",
        )?;
        Ok(Self::File(file))
    }

    fn descriptor(fd: c_int) -> Answer<Self> {
        // SAFETY: `F_GETFD` only asks about the descriptor.
        let open = unsafe { libc::fcntl(fd, libc::F_GETFD) } != -1;
        require(
            open,
            sys::DOCA_ERROR_INVALID_VALUE,
            "the descriptor is not open",
        )?;
        Ok(Self::Descriptor(fd))
    }

    fn buffer(start: *mut c_char, capacity: usize, flush: Flush) -> Answer<Self> {
        let usable = !start.is_null() && capacity > 0 && flush.is_some();
        require(
            usable,
            sys::DOCA_ERROR_INVALID_VALUE,
            "no buffer, or no callback",
        )?;
        Ok(Self::Buffer {
            start,
            capacity,
            flush,
        })
    }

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

/// The samples pass NULL where they need no handle.
type Created = Option<Out<*mut sys::doca_log_backend>>;

fn add(sink: Sink, sdk: bool, created: Created) -> Answer {
    let mut backends = BACKENDS.lock().unwrap_or_else(PoisonError::into_inner);
    require(
        backends.len() < MAX_BACKENDS,
        sys::DOCA_ERROR_NO_MEMORY,
        "too many backends",
    )?;
    let sdk_level = sdk.then(|| AtomicU32::new(SDK_LIMIT.load(Ordering::Relaxed)));
    let backend: &'static Backend = Box::leak(Box::new(Backend { sink, sdk_level }));
    backends.push(backend);
    created.map_or(Ok(()), |out| {
        out.set(std::ptr::from_ref(backend).cast_mut().cast())
    })
}

fn check_level(level: u32) -> Answer {
    let known = (sys::DOCA_LOG_LEVEL_DISABLE..=sys::DOCA_LOG_LEVEL_TRACE).contains(&level);
    require(known, sys::DOCA_ERROR_INVALID_VALUE, "no such log level")
}

pub(crate) fn set_sdk_limit(level: u32) -> Answer {
    check_level(level)?;
    SDK_LIMIT.store(level, Ordering::Relaxed);
    let backends = BACKENDS.lock().unwrap_or_else(PoisonError::into_inner);
    for limit in backends
        .iter()
        .filter_map(|backend| backend.sdk_level.as_ref())
    {
        limit.store(level, Ordering::Relaxed);
    }
    Ok(())
}

pub(crate) fn set_program_limit(level: u32) -> Answer {
    check_level(level)?;
    PROGRAM_LIMIT.store(level, Ordering::Relaxed);
    Ok(())
}

exports!(
    fn hil_sim_log(level: u32, source: &CStr, message: &CStr) {
        write(
            level,
            Some(&source.to_string_lossy()),
            &message.to_string_lossy(),
        )
    }

    fn doca_log_backend_create_standard() -> Answer {
        add(Sink::Standard, false, None)
    }

    fn doca_log_backend_create_with_file(file: *mut libc::FILE, created: Created) -> Answer {
        add(Sink::file(file)?, false, created)
    }

    fn doca_log_backend_create_with_file_sdk(file: *mut libc::FILE, created: Created) -> Answer {
        add(Sink::file(file)?, true, created)
    }

    fn doca_log_backend_create_with_fd(fd: c_int, created: Created) -> Answer {
        add(Sink::descriptor(fd)?, false, created)
    }

    fn doca_log_backend_create_with_fd_sdk(fd: c_int, created: Created) -> Answer {
        add(Sink::descriptor(fd)?, true, created)
    }

    fn doca_log_backend_create_with_buf(
        start: *mut c_char,
        capacity: usize,
        flush: Flush,
        created: Created,
    ) -> Answer {
        add(Sink::buffer(start, capacity, flush)?, false, created)
    }

    fn doca_log_backend_create_with_buf_sdk(
        start: *mut c_char,
        capacity: usize,
        flush: Flush,
        created: Created,
    ) -> Answer {
        add(Sink::buffer(start, capacity, flush)?, true, created)
    }

    fn doca_log_backend_create_with_syslog(_name: &CStr, created: Created) -> Answer {
        add(Sink::Syslog, false, created)
    }

    fn doca_log_backend_create_with_syslog_sdk(_name: &CStr, created: Created) -> Answer {
        add(Sink::Syslog, true, created)
    }

    fn doca_log_backend_set_sdk_level(backend: &Backend, level: u32) -> Answer {
        check_level(level)?;
        if let Some(limit) = &backend.sdk_level {
            limit.store(level, Ordering::Relaxed);
        }
        Ok(())
    }

    fn doca_log_level_set_global_sdk_limit(level: u32) -> Answer {
        set_sdk_limit(level)
    }

    fn doca_log_level_get_global_sdk_limit() -> u32 {
        SDK_LIMIT.load(Ordering::Relaxed)
    }
);
