//! The C interface of the log: its backends and their levels.

use std::ffi::{CStr, c_char, c_int};
use std::sync::PoisonError;
use std::sync::atomic::{AtomicU32, Ordering};

use doca_hil_ffi::sys;

use crate::abi::{Answer, Opaque, Out, exports, require};
use crate::logger::{BACKENDS, Backend, Flush, PROGRAM_LIMIT, SDK_LIMIT, Sink, write};

const MAX_BACKENDS: usize = 64;

impl Opaque for Backend {
    type C = sys::doca_log_backend;
}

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
