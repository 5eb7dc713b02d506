//! A loaded DOCA.

use std::ffi::{CStr, c_char, c_void};
use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::path::PathBuf;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::functions::index_of;
use crate::layout::UNCONFIRMED;
use crate::load::Opened;
use crate::{
    Call, DocaError, Function, Install, LayoutError, Layouts, Library, LoadError, Origin, Out, Raw,
    Release, Simulator, Status, Trace, TraceLog, sys,
};

/// A DOCA that is linked into this program, as the simulator is.
#[derive(Clone, Copy, Debug)]
pub struct Linked(pub(crate) fn(&str) -> Option<NonNull<c_void>>);

impl Linked {
    /// # Safety
    /// `resolve` must give, for a name in our headers or in CollectX's read API, nothing or a function of the declared type.
    pub const unsafe fn new(resolve: fn(&str) -> Option<NonNull<c_void>>) -> Self {
        Self(resolve)
    }
}

/// DOCA's libraries stay loaded until the process ends, so this is always `&'static`.
pub struct Doca {
    raw: Raw,
    /// In the order of [`Library::ALL`]; empty if DOCA is linked.
    libraries: Vec<Result<Opened, LoadError>>,
    simulator: Option<Simulator>,
    layouts: OnceLock<Result<Layouts, LayoutError>>,
    log_backend: AtomicPtr<sys::doca_log_backend>,
}

impl Doca {
    /// Succeeds if `libdoca_common` and at least one telemetry library load; see [`Self::load_problem`].
    pub fn open(install: &Install, trace: Trace) -> Result<&'static Self, LoadError> {
        let common = Opened::open(install, Library::Common)?;
        let reader = Opened::open(install, Library::Telemetry);
        let exporter = Opened::open(install, Library::Exporter);
        match (&reader, &exporter) {
            (Err(old @ LoadError::OldApi { .. }), Err(_)) => return Err(old.clone()),
            (Err(reader), Err(exporter)) => {
                return Err(LoadError::NoTelemetry {
                    reader: reader.clone().into(),
                    exporter: exporter.clone().into(),
                });
            }
            _ => {}
        }
        let libraries = vec![Ok(common), reader, exporter];
        let in_any = |name: &str| {
            libraries
                .iter()
                .flatten()
                .find_map(|library| library.symbol(name))
        };
        let in_its_own = |function: &Function| {
            libraries[function.library as usize]
                .as_ref()
                .ok()?
                .symbol(function.name)
        };
        // SAFETY: the addresses come from libraries that are never closed, by the names that our headers declare.
        let doca = unsafe { Self::new(in_any, in_its_own, trace) };
        Ok(Box::leak(Box::new(Self { libraries, ..doca })))
    }

    pub fn linked(Linked(resolve): Linked, trace: Trace) -> &'static Self {
        // SAFETY: whoever made the `Linked` guarantees its addresses.
        Box::leak(Box::new(unsafe {
            Self::new(resolve, |function| resolve(function.name), trace)
        }))
    }

    /// # Safety
    /// Both closures must give the address of the function that they are asked for, in code that stays loaded.
    unsafe fn new(
        control: impl Fn(&str) -> Option<NonNull<c_void>>,
        symbol: impl Fn(&Function) -> Option<NonNull<c_void>>,
        trace: Trace,
    ) -> Self {
        // SAFETY: the caller guarantees the addresses.
        let simulator = unsafe { Simulator::find(control) };
        let is_hidden =
            |function: &Function| simulator.is_some_and(|simulator| simulator.hides(function.name));
        // SAFETY: as above.
        let raw = unsafe {
            Raw::new(
                |function| symbol(function).filter(|_| !is_hidden(function)),
                trace,
            )
        };
        Self {
            raw,
            libraries: Vec::new(),
            simulator,
            layouts: OnceLock::new(),
            log_backend: AtomicPtr::default(),
        }
    }

    /// The traced C functions, for wrappers.
    pub fn raw(&self) -> &Raw {
        &self.raw
    }

    /// Why a library is not loaded. All its functions are then missing.
    pub fn load_problem(&self, library: Library) -> Option<&LoadError> {
        self.libraries.get(library as usize)?.as_ref().err()
    }

    pub fn library_paths(&self) -> Vec<PathBuf> {
        self.libraries
            .iter()
            .flatten()
            .map(|library| library.path.clone())
            .collect()
    }

    /// Whether we declare `function` and the loaded release has it.
    pub fn has(&self, function: &str) -> bool {
        index_of(function).is_some_and(|index| self.raw.has(index))
    }

    /// From now on, `function` is not called and gives [`Status::Incompatible`] with this reason.
    pub fn refuse(&self, function: &str, reason: &str) {
        if let Some(index) = index_of(function) {
            self.raw
                .incompatibility(index)
                .get_or_init(|| reason.to_owned());
        }
    }

    /// Why `function` is refused.
    pub fn incompatibility(&self, function: &str) -> Option<&str> {
        self.raw
            .incompatibility(index_of(function)?)
            .get()
            .map(String::as_str)
    }

    /// False for a capture of the simulator's headers under a real DOCA, whatever version it states.
    pub fn may_trust(&self, layouts: &Layouts) -> bool {
        let is_carried = !matches!(layouts.origin, Origin::Headers(_));
        self.simulator.is_some() || !(layouts.simulated && is_carried)
    }

    /// Applies [`Layouts::choose`] to the loaded version, and refuses each function that the result declares
    /// otherwise than we do, or that needs a declaration and has none. Only the first choice counts, so make it before anything asks for [`Self::layouts`].
    pub fn choose_layouts(&self, mut candidates: Vec<Layouts>) -> Result<&Layouts, LayoutError> {
        let choose = || {
            let version = self
                .runtime_version()
                .unwrap_or_else(|| "of an unknown version".to_owned());
            if self.libraries.is_empty() && self.simulator.is_some() {
                return Ok(Layouts::of_simulator(&version));
            }
            candidates.retain(|candidate| self.may_trust(candidate));
            let layouts = Layouts::choose(&version, candidates);
            for function in UNCONFIRMED {
                if !layouts
                    .as_ref()
                    .is_ok_and(|layouts| layouts.confirms(function))
                {
                    self.refuse(function, "no source gives its prototype, and no header of this release confirms ours");
                }
            }
            let layouts = layouts?;
            for difference in layouts.differences_from_ours() {
                let reason = format!("{} and ours differ in {difference}", layouts.origin);
                difference
                    .functions
                    .iter()
                    .for_each(|function| self.refuse(function, &reason));
            }
            Ok(layouts)
        };
        self.layouts
            .get_or_init(choose)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// The layouts through which wrappers read structs. Unless some were chosen, the built-in ones.
    pub fn layouts(&self) -> Result<&Layouts, LayoutError> {
        self.choose_layouts(Vec::new())
    }

    pub fn simulator(&self) -> Option<Simulator> {
        self.simulator
    }

    /// The calls made so far.
    pub fn trace_log(&self) -> TraceLog {
        self.raw.trace().log()
    }

    pub fn runtime_version(&self) -> Option<String> {
        // SAFETY: it takes nothing and gives a C string.
        unsafe { copy_text(self.raw.doca_version_runtime().value?) }
    }

    pub fn release(&self) -> Option<Release> {
        Release::parse(&self.runtime_version()?)
    }

    /// The library's own name for a code.
    pub fn error_name(&self, code: DocaError) -> Call<String> {
        // SAFETY: it takes any code and gives a C string.
        unsafe { required_text(self.raw.doca_error_get_name(code.0)) }
    }

    /// Sends the libraries' own messages to `file`, at their most detailed level.
    pub fn capture_log(&self, file: File) -> Call<()> {
        // SAFETY: the descriptor is open and the mode is a C string.
        let stream = unsafe { libc::fdopen(file.as_raw_fd(), c"w".as_ptr()) };
        if stream.is_null() {
            let status = Status::Returned(DocaError::OPERATING_SYSTEM);
            return Call {
                function: "fdopen",
                status,
                value: None,
                defect: None,
            };
        }
        // DOCA cannot destroy a backend, so the stream keeps the descriptor for good.
        let _owned_by_stream = file.into_raw_fd();
        let mut backend = Out::new();
        // SAFETY: the stream is open and never closed. Unbuffered, it loses no line in a crash.
        let created = unsafe {
            libc::setvbuf(stream, ptr::null_mut(), libc::_IONBF, 0);
            self.raw
                .doca_log_backend_create_with_file_sdk(stream, backend.as_mut_ptr())
        };
        created.handle(&backend).map(|backend| {
            self.log_backend.store(backend.as_ptr(), Ordering::Release);
            self.set_log_level(sys::DOCA_LOG_LEVEL_TRACE);
        })
    }

    /// Takes a `sys::DOCA_LOG_LEVEL_*`. A refusal shows in the trace and leaves the level as it was.
    pub fn set_log_level(&self, level: u32) {
        let backend = self.log_backend.load(Ordering::Acquire);
        // SAFETY: a backend lives as long as the process.
        unsafe {
            let _ = self.raw.doca_log_level_set_global_sdk_limit(level);
            if !backend.is_null() {
                let _ = self.raw.doca_log_backend_set_sdk_level(backend, level);
            }
        }
    }
}

/// # Safety
/// `text` must be NULL or a C string.
pub(crate) unsafe fn copy_text(text: *const c_char) -> Option<String> {
    (!text.is_null()).then(|| {
        // SAFETY: the caller guarantees a pointer that is not NULL.
        unsafe { CStr::from_ptr(text) }
            .to_string_lossy()
            .into_owned()
    })
}

/// # Safety
/// The call's value must be NULL or a C string.
pub(crate) unsafe fn required_text(call: Call<*const c_char>) -> Call<String> {
    call.try_map(|text| {
        // SAFETY: the caller guarantees the pointer.
        unsafe { copy_text(text) }.ok_or_else(|| "it gave NULL for a text".to_owned())
    })
}
