//! The operating system calls that have no safe wrapper.
#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::IntoRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering};

use rustix::process::{Signal, geteuid, getpid, getppid, set_parent_process_death_signal};

/// The customary user and group id of `nobody`.
const NOBODY: u32 = 65534;

/// Makes the command's process die with the thread that spawns it.
pub fn dies_with_parent(command: &mut Command) -> &mut Command {
    let parent = getpid();
    let tie = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        if getppid() == Some(parent) {
            Ok(())
        } else {
            Err(io::ErrorKind::BrokenPipe.into())
        }
    };
    // SAFETY: the closure makes two system calls, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(tie) }
}

/// Kills this whole process group when `parent` dies, so that no grandchild outlives a run.
pub fn end_group_with(parent: u32) -> io::Result<()> {
    extern "C" fn kill_group(_signal: libc::c_int) {
        // SAFETY: kill is async-signal-safe, and pid 0 is the group that the supervisor made.
        unsafe { libc::kill(0, libc::SIGKILL) };
    }
    let handler: extern "C" fn(libc::c_int) = kill_group;
    // SAFETY: the handler is async-signal-safe. No library under test has a use for SIGPWR.
    unsafe { libc::signal(libc::SIGPWR, handler as libc::sighandler_t) };
    signal_at_death_of(parent, Signal::POWER)
}

/// Writes the stack into `file` when this process crashes, which it then goes on to do.
pub fn write_backtrace_at_a_crash(file: File) {
    static DESCRIPTOR: AtomicI32 = AtomicI32::new(-1);
    fn frames() -> ([*mut libc::c_void; 64], libc::c_int) {
        let mut frames = [std::ptr::null_mut(); 64];
        // SAFETY: the array has room for as many addresses as the call is told.
        let count = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as libc::c_int) };
        (frames, count)
    }
    extern "C" fn write_and_die(signal: libc::c_int) {
        let (frames, count) = frames();
        // SAFETY: neither call allocates. The signal has its default action again, and is not blocked.
        unsafe {
            libc::backtrace_symbols_fd(frames.as_ptr(), count, DESCRIPTOR.load(Ordering::Relaxed));
            libc::raise(signal);
        }
    }
    DESCRIPTOR.store(file.into_raw_fd(), Ordering::Relaxed);
    // The first call loads the unwinder, which a handler must not do.
    frames();
    let handler: extern "C" fn(libc::c_int) = write_and_die;
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGFPE] {
        // SAFETY: zeros are a valid `sigaction`, and the handler is async-signal-safe.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = handler as libc::sighandler_t;
            action.sa_flags = libc::SA_RESETHAND | libc::SA_NODEFER;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

/// Asks for `signal` when `parent` dies, and fails if it has already.
pub fn signal_at_death_of(parent: u32, signal: Signal) -> io::Result<()> {
    set_parent_process_death_signal(Some(signal))?;
    if std::os::unix::process::parent_id() == parent {
        Ok(())
    } else {
        Err(io::Error::other("the parent process is gone"))
    }
}

/// Whether this process ignores the signal, as it may have been started to.
pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills that one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Gives SIGPIPE the action that it has in a C program. Rust's start-up ignores it.
pub fn die_of_broken_pipes() {
    // SAFETY: the default action needs no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
}

/// Takes the form of numbers from the environment, as `setlocale` does, and gives the decimal sign.
pub fn adopt_numeric_locale() -> io::Result<u8> {
    require_one_thread()?;
    // SAFETY: no other thread uses the locale, and `localeconv` gives valid C strings.
    unsafe {
        libc::setlocale(libc::LC_NUMERIC, c"".as_ptr());
        Ok(*(*libc::localeconv()).decimal_point.cast::<u8>())
    }
}

/// The bytes that `malloc` has handed out and not got back, in all threads.
pub fn heap_in_use() -> u64 {
    // SAFETY: it takes nothing. `mallinfo2` would count further, and is too new for our oldest glibc.
    let heap = unsafe { libc::mallinfo() };
    u64::from(heap.uordblks as u32) + u64::from(heap.hblkhd as u32)
}

fn require_one_thread() -> io::Result<()> {
    match fs_err::read_dir("/proc/self/task")?.count() > threads_at_start() {
        true => Err(io::Error::other("a thread is already running")),
        false => Ok(()),
    }
}

/// Sets or removes a variable of this process, which is sound only while it has one thread.
pub fn change_variable(name: &str, value: Option<&OsStr>) -> io::Result<()> {
    require_one_thread()?;
    // SAFETY: no other thread of this program exists to read the environment meanwhile.
    unsafe {
        match value {
            Some(value) => std::env::set_var(name, value),
            None => std::env::remove_var(name),
        }
    }
    Ok(())
}

/// One, except under an emulator, whose own threads show too. The first call fixes the answer.
pub fn threads_at_start() -> usize {
    static THREADS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *THREADS.get_or_init(|| fs_err::read_dir("/proc/self/task").map_or(1, Iterator::count))
}

/// Gives up root for good, in every thread. An ordinary user stays who they are.
pub fn become_ordinary_user() -> io::Result<()> {
    if !geteuid().is_root() {
        return Ok(());
    }
    let death_signal = rustix::process::parent_process_death_signal()?;
    // SAFETY: the calls take plain numbers and an empty list. libc applies them to all threads.
    let refused = unsafe {
        libc::setgroups(0, std::ptr::null()) != 0
            || libc::setgid(NOBODY) != 0
            || libc::setuid(NOBODY) != 0
    };
    if refused {
        return Err(io::Error::last_os_error());
    }
    // A change of user clears it.
    Ok(set_parent_process_death_signal(death_signal)?)
}

/// Ends the process without exit handlers: a case may leave the library in any state.
pub fn exit_now() -> ! {
    // SAFETY: _exit takes a plain number and does not return.
    unsafe { libc::_exit(0) }
}
