//! Finds DOCA's own functions and the program's call sites, however the libraries were loaded.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int, c_void};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::sync::{Mutex, OnceLock};
use std::{ptr, slice};

use doca_hil_ffi::{FUNCTIONS, Library};

use super::{Map, Process, lock, map};
use crate::digest;
use crate::event::{Event, Loaded};

type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;

/// The version under which every glibc has `dlsym`.
const OLDEST_GLIBC: &CStr = match cfg!(target_arch = "aarch64") {
    true => c"GLIBC_2.17",
    false => c"GLIBC_2.2.5",
};
const WATCHED: &[u8] = b"doca_telemetry_";
/// As the loader ends a program for a missing symbol.
const SYMBOL_MISSING: i32 = 127;

static REAL: [AtomicPtr<c_void>; 1024] = [const { AtomicPtr::new(ptr::null_mut()) }; _];

fn real_dlsym() -> Dlsym {
    static DLSYM: OnceLock<Dlsym> = OnceLock::new();
    // SAFETY: glibc has that function under that version, with this type.
    *DLSYM.get_or_init(|| unsafe {
        let address = libc::dlvsym(libc::RTLD_NEXT, c"dlsym".as_ptr(), OLDEST_GLIBC.as_ptr());
        std::mem::transmute::<*mut c_void, Dlsym>(address)
    })
}

/// The function that is to answer a `dlsym`.
///
/// # Safety
/// `name` must be a C string.
pub unsafe extern "C" fn choose_dlsym(handle: *mut c_void, name: *const c_char) -> Dlsym {
    // A sanitizer asks before `strlen` and `memcmp` work, so this must not become a call to either.
    // SAFETY: it reads no further than the first byte that differs, which the NUL does.
    let has =
        |(at, byte): (usize, &u8)| unsafe { name.cast::<u8>().add(at).read_volatile() } == *byte;
    match handle != libc::RTLD_NEXT && !name.is_null() && WATCHED.iter().enumerate().all(has) {
        true => watched_dlsym,
        false => real_dlsym(),
    }
}

/// Gives our stub in place of a function that exists.
unsafe extern "C" fn watched_dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: these are the program's arguments to `dlsym`.
    let (stub, found, text) = unsafe {
        (
            real_dlsym()(libc::RTLD_DEFAULT, name),
            real_dlsym()(handle, name),
            CStr::from_ptr(name),
        )
    };
    let index = FUNCTIONS
        .iter()
        .position(|it| it.name.as_bytes() == text.to_bytes());
    let Some(index) = index.filter(|_| !found.is_null()) else {
        return found;
    };
    match find(index) {
        None if found == stub => {
            // SAFETY: as above. It fails, and so gives `dlerror` its message. As a tail call it
            // would search from the program, and find the stub.
            unsafe { real_dlsym()(libc::RTLD_NEXT, name) };
            std::ptr::null_mut()
        }
        Some(real) if found == stub || found == real => stub,
        // A second DOCA in one process.
        _ => {
            Process::get().inspect(|process| process.sender.note_gap());
            found
        }
    }
}

#[inline]
pub(super) fn real(function: usize) -> *mut c_void {
    let known = REAL[function % REAL.len()].load(Acquire);
    if known.is_null() {
        first_call(function)
    } else {
        known
    }
}

#[cold]
fn first_call(function: usize) -> *mut c_void {
    static IS_ANNOUNCED: [AtomicBool; Library::ALL.len()] = [const { AtomicBool::new(false) }; _];
    let Some(real) = find(function) else {
        let name = FUNCTIONS[function].name;
        let _ = writeln!(
            std::io::stderr(),
            "symbol lookup error: undefined symbol: {name}"
        );
        // SAFETY: `_exit` has no precondition.
        unsafe { libc::_exit(SYMBOL_MISSING) }
    };
    if let Some(process) = Process::get()
        && !IS_ANNOUNCED[FUNCTIONS[function].library as usize].swap(true, Relaxed)
    {
        process.ask(&Event::Loaded(Loaded {
            libraries: doca_libraries(),
            version: text_of("doca_version_runtime"),
            simulator: text_of("hil_sim_marker"),
        }));
    }
    REAL[function % REAL.len()].store(real, Release);
    real
}

fn find(function: usize) -> Option<*mut c_void> {
    in_doca(FUNCTIONS[function].name)
}

/// A plug-in's libraries are in no global scope, so each is also asked by its own handle. That is
/// never closed, which keeps the address good.
pub(super) fn in_doca(name: &str) -> Option<*mut c_void> {
    let name = CString::new(name).ok()?;
    let handles = doca_libraries().into_iter().filter_map(|path| {
        let path = CString::new(path.as_bytes()).ok()?;
        // SAFETY: it is a C string, and nothing is loaded.
        Some(unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) })
    });
    let handles = Vec::from_iter(handles.filter(|handle| !handle.is_null()));
    let scopes = [libc::RTLD_NEXT].into_iter().chain(handles);
    // SAFETY: each is a valid handle.
    let mut addresses = scopes.map(|scope| unsafe { real_dlsym()(scope, name.as_ptr()) });
    addresses.find(|address| !address.is_null())
}

/// The result of a function that takes nothing and gives a text.
fn text_of(function: &str) -> Option<String> {
    type Getter = unsafe extern "C" fn() -> *const c_char;
    // SAFETY: both functions that are asked for have this type, and give NULL or a C string.
    unsafe {
        let text = std::mem::transmute::<*mut c_void, Getter>(in_doca(function)?)();
        Some(
            CStr::from_ptr(ptr::NonNull::new(text.cast_mut())?.as_ptr())
                .to_string_lossy()
                .into(),
        )
    }
}

struct Module {
    /// Empty for the program itself.
    path: OsString,
    base: u64,
    segments: Vec<std::ops::Range<u64>>,
}

fn modules() -> Vec<Module> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, list: *mut c_void) -> c_int {
        // SAFETY: the loader gives a valid entry, and `list` is the one below.
        let (info, list) = unsafe { (&*info, &mut *list.cast::<Vec<Module>>()) };
        // SAFETY: an entry has a name, and that many headers.
        let (name, headers) = unsafe {
            (
                CStr::from_ptr(info.dlpi_name),
                slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()),
            )
        };
        let loaded = headers.iter().filter(|it| it.p_type == libc::PT_LOAD);
        list.push(Module {
            path: OsStr::from_bytes(name.to_bytes()).into(),
            base: info.dlpi_addr,
            segments: loaded
                .map(|it| it.p_vaddr..it.p_vaddr + it.p_memsz)
                .collect(),
        });
        0
    }
    let mut list = Vec::<Module>::new();
    // SAFETY: the callback takes that list.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut list).cast()) };
    list
}

fn doca_libraries() -> Vec<OsString> {
    let is_doca = |path: &OsString| {
        let name = path
            .as_bytes()
            .rsplit(|byte| *byte == b'/')
            .next()
            .unwrap_or_default();
        Library::ALL.iter().any(|it| {
            name.strip_prefix(it.stem().as_bytes())
                .is_some_and(|rest| rest.starts_with(b".so"))
        })
    };
    modules()
        .into_iter()
        .map(|it| it.path)
        .filter(is_doca)
        .collect()
}

/// The id of a return address, which `check` is told of once.
#[cold]
pub(super) fn site(process: &Process, address: u64) -> u64 {
    static SITES: Mutex<Map<u64, u64>> = Mutex::new(map());
    if let Some(id) = lock(&SITES).get(&address) {
        return *id;
    }
    let within = |module: Module| {
        let offset = address.wrapping_sub(module.base);
        let file = match module.path.is_empty() {
            true => std::env::current_exe(),
            false => std::path::absolute(&module.path),
        };
        let is_its = module.segments.iter().any(|it| it.contains(&offset));
        is_its.then(|| (file.unwrap_or_default().into_os_string(), offset))
    };
    let (file, offset) = modules().into_iter().find_map(within).unwrap_or_default();
    let id = digest((&file, offset));
    process.send(&Event::Site { id, file, offset });
    lock(&SITES).insert(address, id);
    id
}
