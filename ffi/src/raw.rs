//! The function table. Every call into DOCA passes through here and is traced.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use libc::FILE;

use crate::sys::*;
use crate::trace::Word;
use crate::{Call, Content, Contents, DocaError, FUNCTIONS, Function, Status, Trace, signatures};

/// One `unsafe fn` for each C function, under the same name.
pub struct Raw {
    entries: Box<[Entry]>,
    trace: Trace,
}

/// A slot has room for four texts that are shorter than this.
const SURELY_WHOLE: usize = 32;

static FROM_OTHER_THREADS: AtomicBool = AtomicBool::new(false);

/// From now on, each call into DOCA is made by a new thread while the caller waits for it.
pub fn call_from_other_threads() {
    FROM_OTHER_THREADS.store(true, Ordering::Relaxed);
}

struct Entry {
    symbol: Option<NonNull<c_void>>,
    incompatibility: OnceLock<String>,
}

// SAFETY: a symbol is the address of code that is never unloaded.
unsafe impl Send for Entry {}
// SAFETY: as above, and it is never written after it is looked up.
unsafe impl Sync for Entry {}

impl Raw {
    /// # Safety
    /// `resolve` must give the address of the function that it is asked for, in code that stays loaded.
    pub(crate) unsafe fn new(
        resolve: impl Fn(&Function) -> Option<NonNull<c_void>>,
        trace: Trace,
    ) -> Self {
        let entry = |function| Entry {
            symbol: resolve(function),
            incompatibility: OnceLock::new(),
        };
        Self {
            entries: FUNCTIONS.iter().map(entry).collect(),
            trace,
        }
    }

    pub(crate) fn has(&self, index: usize) -> bool {
        self.entries[index].symbol.is_some()
    }

    pub(crate) fn incompatibility(&self, index: usize) -> &OnceLock<String> {
        &self.entries[index].incompatibility
    }

    pub(crate) fn trace(&self) -> &Trace {
        &self.trace
    }

    /// # Safety
    /// Each of `texts` must be NULL or a C string.
    unsafe fn call<T, const OUTPUTS: usize>(
        &self,
        index: usize,
        arguments: &[u64],
        texts: &[*const c_char],
        list: &[u64],
        outputs: impl Fn() -> [u64; OUTPUTS],
        invoke: impl FnOnce(NonNull<c_void>) -> (DocaError, T),
    ) -> Call<T> {
        let (entry, function) = (&self.entries[index], FUNCTIONS[index].name);
        let texts = texts.iter().map(|&text| match text.is_null() {
            true => &[][..],
            // SAFETY: the caller guarantees each text that is not NULL.
            false => unsafe { CStr::from_ptr(text) }.to_bytes(),
        });
        if texts.len() > 0 {
            self.trace.keep(Contents::TEXTS, || {
                let may_be_cut = texts.clone().any(|text| text.len() >= SURELY_WHOLE);
                let whole = texts.clone().map(|it| String::from_utf8_lossy(it).into());
                may_be_cut.then(|| Content::Texts(whole.collect()))
            });
        }
        let record = self.trace.begin(index, arguments, texts);
        record.keep_list(list);
        let before = outputs();
        let call = match (entry.symbol, entry.incompatibility.get()) {
            (None, _) => Call {
                function,
                status: Status::Missing,
                value: None,
                defect: None,
            },
            (Some(_), Some(reason)) => Call::incompatible(function, reason),
            (Some(symbol), None) => {
                self.trace.note_called(index);
                let (mut invoke, mut result) = (Some(invoke), None);
                let mut once = || result = invoke.take().map(|invoke| invoke(symbol));
                match FROM_OTHER_THREADS.load(Ordering::Relaxed) {
                    // SAFETY: `invoke` holds only the arguments of a C function, and gives its result.
                    true => unsafe { on_another_thread(&mut once) },
                    false => once(),
                }
                let (code, value) = result.expect("the call was made");
                let value = code.has_output().then_some(value);
                Call {
                    function,
                    status: Status::Returned(code),
                    value,
                    defect: None,
                }
            }
        };
        record.end(call.status, &before, &outputs());
        call
    }
}

/// # Safety
/// `work` must hold nothing that is bound to this thread.
#[cold]
unsafe fn on_another_thread(work: &mut dyn FnMut()) {
    struct Lent<'a>(&'a mut dyn FnMut());
    // SAFETY: the caller guarantees the content, and this thread waits until the other has ended.
    unsafe impl Send for Lent<'_> {}

    let lent = Lent(work);
    std::thread::scope(|scope| _ = scope.spawn(|| { lent }.0()));
}

/// # Safety
/// `output` must be NULL or point to an initialised value.
unsafe fn pointee<T: Word>(output: *mut T) -> u64 {
    // SAFETY: the caller guarantees a pointer that is not NULL.
    unsafe { output.as_ref() }.map_or(0, |value| value.word())
}

/// # Safety
/// `start` must be NULL or point to `count` numbers.
unsafe fn list<'a>(start: *const u64, count: u32) -> &'a [u64] {
    match start.is_null() {
        true => &[],
        // SAFETY: the caller guarantees a pointer that is not NULL.
        false => unsafe { std::slice::from_raw_parts(start, count as usize) },
    }
}

#[expect(clippy::too_many_arguments, reason = "the parameters are DOCA's")]
#[expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each method only passes on its own contract"
)]
mod methods {
    use super::*;
    include!(concat!(env!("OUT_DIR"), "/raw.rs"));
}
