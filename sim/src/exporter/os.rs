//! What the exporter needs from the system.

use std::io;
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

/// A thread that is joined when this is dropped.
pub struct Thread(Option<JoinHandle<()>>);

impl Thread {
    /// The thread takes no signals: they are the program's, and a peer that hangs up must not
    /// end a C program with SIGPIPE.
    pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        let handle = Builder::new().name(name.to_owned()).spawn(|| {
            let mut all = std::mem::MaybeUninit::uninit();
            // SAFETY: `sigfillset` initialises the set before `pthread_sigmask` reads it.
            unsafe {
                libc::sigfillset(all.as_mut_ptr());
                libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), std::ptr::null_mut());
            }
            work();
        })?;
        Ok(Self(Some(handle)))
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        if self.0.take().is_some_and(|handle| handle.join().is_err()) {
            super::warn("an exporter thread panicked");
        }
    }
}

pub fn since_boot() -> Duration {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` outlives the call.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// That of the program's locale, which `printf` uses.
pub fn decimal_sign() -> String {
    // SAFETY: `nl_langinfo` gives a C string, which is copied at once.
    let sign = unsafe { std::ffi::CStr::from_ptr(libc::nl_langinfo(libc::RADIXCHAR)) };
    sign.to_string_lossy().into_owned()
}
