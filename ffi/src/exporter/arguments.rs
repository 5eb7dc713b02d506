//! How handles, texts, outputs and deliberate NULLs reach the library.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char};
use std::fmt;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::doca::required_text;
use crate::{Call, DocaError, Out, Scalar, Status};

/// The argument of a call that is to be NULL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Null {
    /// The schema, source, type, field or template that the call acts on.
    Handle,
    /// The field or type that is being added.
    Part,
    /// A name or a key.
    Name,
    /// The text that goes with a name or a key.
    Value,
    /// An array: of names, label values, bounds, keys, attribute values or records.
    List,
    /// The attribute types of a scope.
    Types,
    Output,
    /// The count that comes with an output array.
    Count,
}

impl fmt::Display for Null {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Handle => "handle",
            Self::Part => "added part",
            Self::Name => "name",
            Self::Value => "value",
            Self::List => "list",
            Self::Types => "types",
            Self::Output => "output",
            Self::Count => "count output",
        })
    }
}

thread_local! {
    static NEXT_NULL: Cell<Option<Null>> = const { Cell::new(None) };
}

/// Makes the one exporter call in `call` with NULL for an argument, and gives only its code.
///
/// # Panics
/// If that call has no such argument, or a NULL there is documented as undefined behaviour.
pub fn with_null<T>(argument: Null, call: impl FnOnce() -> Call<T>) -> Call<()> {
    NEXT_NULL.set(Some(argument));
    let call = call();
    let function = call.function;
    assert!(
        NEXT_NULL.take().is_none(),
        "{function} takes no NULL for {argument:?}"
    );
    let was_made = matches!(call.status, Status::Returned(_));
    Call {
        function,
        status: call.status,
        value: call.succeeded().then_some(()),
        defect: call.defect.filter(|_| !was_made),
    }
}

impl Null {
    /// `pointer`, unless [`with_null`] asks for this argument.
    pub(super) fn or<T>(self, pointer: *const T) -> *mut T {
        if NEXT_NULL.get() == Some(self) {
            NEXT_NULL.set(None);
            return ptr::null_mut();
        }
        pointer.cast_mut()
    }
}

/// An object of the library, until it is destroyed or given away.
pub(super) struct Handle<T>(AtomicPtr<T>);

impl<T> Handle<T> {
    pub fn new(pointer: NonNull<T>) -> Self {
        Self(AtomicPtr::new(pointer.as_ptr()))
    }

    pub fn is_live(&self) -> bool {
        !self.0.load(Ordering::Relaxed).is_null()
    }

    /// For a call that does not check for NULL.
    pub fn get(&self) -> *mut T {
        let pointer = self.0.load(Ordering::Relaxed);
        assert!(!pointer.is_null(), "a handle was used after its end");
        pointer
    }

    pub fn or_null(&self) -> *mut T {
        Null::Handle.or(self.get())
    }

    /// For the destroying call. Whatever that returns, a second one could free twice.
    pub fn end(&self) -> *mut T {
        let pointer = self.or_null();
        if !pointer.is_null() {
            self.0.store(ptr::null_mut(), Ordering::Relaxed);
        }
        pointer
    }

    /// For a call that takes the object over if it succeeds.
    pub fn give(&self, call: impl FnOnce(*mut T) -> Call<()>) -> Call<()> {
        let call = call(Null::Part.or(self.get()));
        if call.status == Status::Returned(DocaError::SUCCESS) {
            self.0.store(ptr::null_mut(), Ordering::Relaxed);
        }
        call
    }
}

/// The text as C sees it: up to its first NUL.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// Nothing says that the library copies a text, so one copy of each lives as long as the process.
pub(super) fn kept(text: &str) -> *const c_char {
    static TEXTS: Mutex<BTreeMap<String, &'static CStr>> = Mutex::new(BTreeMap::new());
    let mut texts = TEXTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = texts.get(text) {
        return known.as_ptr();
    }
    let copy: &'static CStr = Box::leak(c_string(text).into_boxed_c_str());
    texts.insert(text.to_owned(), copy);
    copy.as_ptr()
}

/// Nor that it copies a histogram's bounds.
pub(super) fn kept_bounds(bounds: &[f64]) -> *const f64 {
    static BOUNDS: Mutex<BTreeMap<Vec<u64>, &'static [f64]>> = Mutex::new(BTreeMap::new());
    let mut known = BOUNDS.lock().unwrap_or_else(PoisonError::into_inner);
    let bits = bounds.iter().map(|bound| bound.to_bits()).collect();
    let copy = known.entry(bits).or_insert_with(|| bounds.to_vec().leak());
    copy.as_ptr()
}

/// A NULL follows the texts, so that even an empty list has an address of its own.
pub(super) fn kept_list(texts: &[&str]) -> Vec<*const c_char> {
    let texts = texts.iter().map(|text| kept(text));
    texts.chain([ptr::null()]).collect()
}

pub(super) fn scalar<S: Scalar>(get: impl FnOnce(*mut S) -> Call<()>) -> Call<S> {
    let mut out = Out::new();
    get(Null::Output.or(out.as_mut_ptr())).out(&out)
}

pub(super) fn created<T>(create: impl FnOnce(*mut *mut T) -> Call<()>) -> Call<Handle<T>> {
    let mut out = Out::new();
    let call = create(Null::Output.or(out.as_mut_ptr()));
    call.handle(&out).map(Handle::new)
}

/// The text is the caller's, but no source names the way to free it, so it is left alone.
///
/// # Safety
/// On success, `get` must have stored NULL or a C string.
pub(super) unsafe fn text(get: impl FnOnce(*mut *const c_char) -> Call<()>) -> Call<String> {
    // SAFETY: the caller guarantees what was stored.
    unsafe { required_text(scalar(get)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn returning(code: DocaError) -> Call<()> {
        Call {
            function: "test",
            status: Status::Returned(code),
            value: (code == DocaError::SUCCESS).then_some(()),
            defect: None,
        }
    }

    #[test]
    fn only_the_chosen_argument_is_null_and_only_once() {
        let call = with_null(Null::Name, || {
            assert!(!Null::Value.or(kept("a")).is_null());
            assert!(Null::Name.or(kept("a")).is_null());
            returning(DocaError::INVALID_VALUE)
        });
        assert_eq!(call.status, Status::Returned(DocaError::INVALID_VALUE));
        assert!(!Null::Name.or(kept("a")).is_null());
    }

    #[test]
    #[should_panic(expected = "takes no NULL")]
    fn a_null_that_no_argument_took_is_never_mistaken_for_an_accepted_one() {
        let _ = with_null(Null::Handle, || returning(DocaError::SUCCESS));
    }

    #[test]
    fn a_part_stays_ours_until_a_call_accepts_it() {
        let part = Handle::<u8>::new(NonNull::dangling());
        let _ = part.give(|_| returning(DocaError::INVALID_VALUE));
        assert!(part.is_live());
        let _ = part.give(|_| returning(DocaError::SUCCESS));
        assert!(!part.is_live());
    }

    #[test]
    fn a_text_is_kept_once() {
        assert_eq!(kept("same"), kept(&String::from("same")));
    }
}
