//! The C boundary: exported functions are written as safe Rust, and this module holds the `unsafe`.
//!
//! An area writes each function inside `exports!`, with Rust types such as `&Diag` and `Out<u64>`.
//! That defines the C function with the parameter types of `doca_hil_ffi::signatures`, and lists it
//! in the file's `EXPORTS`. Each parameter is converted by [`FromC`]:
//!
//! | C type | Take it as |
//! | --- | --- |
//! | any | itself, raw pointers included |
//! | `struct x *` | `&T`, `&mut T` or [`Owned<T>`], where `T`: [`Opaque`] |
//! | `struct x **` | [`Out<*mut x>`], then [`Out::create`] |
//! | `T *` to write | [`Out<T>`] |
//! | `const T *` to read | [`In<T>`] |
//! | `const char *` | `&CStr` |
//!
//! A NULL pointer is refused with `INVALID_VALUE` unless the parameter is an `Option`. A function
//! that returns [`Answer`] gives its code to the caller and its reason to the SDK log.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use doca_hil_ffi::sys;

use crate::{logger, mutants};

/// A function that the simulator offers.
pub struct Export {
    pub name: &'static str,
    pub address: fn() -> *mut c_void,
}

/// A code other than success, and why it was given.
#[derive(Debug, PartialEq, Eq)]
pub struct Refusal {
    pub code: sys::doca_error_t,
    pub why: Cow<'static, str>,
}

pub type Answer<T = ()> = Result<T, Refusal>;

pub fn refuse<T>(code: sys::doca_error_t, why: impl Into<Cow<'static, str>>) -> Answer<T> {
    Err(Refusal {
        code,
        why: why.into(),
    })
}

/// Refuses unless `holds`.
pub fn require(holds: bool, code: sys::doca_error_t, why: &'static str) -> Answer {
    if holds { Ok(()) } else { refuse(code, why) }
}

/// Refuses a NULL argument.
pub fn present<T>(argument: Option<T>) -> Answer<T> {
    argument.map_or_else(
        || refuse(sys::DOCA_ERROR_INVALID_VALUE, "an argument is NULL"),
        Ok,
    )
}

/// A Rust value that C holds as a pointer to the incomplete type `C`.
pub trait Opaque {
    type C;
}

/// Turns a C argument into what a function's body takes.
pub trait FromC<Raw>: Sized {
    /// # Safety
    /// `raw` must be what the function's documentation asks for, for the whole call.
    unsafe fn from_c(raw: Raw) -> Answer<Self>;
}

impl<T> FromC<T> for T {
    unsafe fn from_c(raw: T) -> Answer<T> {
        Ok(raw)
    }
}

impl<R, T: FromC<*mut R>> FromC<*mut R> for Option<T> {
    unsafe fn from_c(raw: *mut R) -> Answer<Self> {
        // SAFETY: the caller's promise, passed on.
        (!raw.is_null())
            .then(|| unsafe { T::from_c(raw) })
            .transpose()
    }
}

impl<R, T: FromC<*const R>> FromC<*const R> for Option<T> {
    unsafe fn from_c(raw: *const R) -> Answer<Self> {
        // SAFETY: the caller's promise, passed on.
        (!raw.is_null())
            .then(|| unsafe { T::from_c(raw) })
            .transpose()
    }
}

impl<T: Opaque> FromC<*mut T::C> for &mut T {
    unsafe fn from_c(raw: *mut T::C) -> Answer<Self> {
        // SAFETY: a handle is a `T` that we gave out, and one thread uses it at a time.
        present(unsafe { raw.cast::<T>().as_mut() })
    }
}

impl<T: Opaque> FromC<*mut T::C> for &T {
    unsafe fn from_c(raw: *mut T::C) -> Answer<Self> {
        // SAFETY: a handle is a `T` that we gave out.
        present(unsafe { raw.cast::<T>().as_ref() })
    }
}

impl<T: Opaque> FromC<*const T::C> for &T {
    unsafe fn from_c(raw: *const T::C) -> Answer<Self> {
        // SAFETY: a handle is a `T` that we gave out.
        present(unsafe { raw.cast::<T>().as_ref() })
    }
}

impl FromC<*const c_char> for &CStr {
    unsafe fn from_c(raw: *const c_char) -> Answer<Self> {
        // SAFETY: a string argument ends in NUL.
        present((!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }))
    }
}

/// A handle from [`Out::create`] that the function may free. Dropping it frees nothing.
pub struct Owned<T>(NonNull<T>);

impl<T: Opaque> FromC<*mut T::C> for Owned<T> {
    unsafe fn from_c(raw: *mut T::C) -> Answer<Self> {
        present(NonNull::new(raw.cast()).map(Self))
    }
}

impl<T> Owned<T> {
    /// Takes the value back from C, whose handle is then dead.
    pub fn free(self) -> T {
        // SAFETY: the pointer came from `Box::into_raw` in `Out::create`.
        *unsafe { Box::from_raw(self.0.as_ptr()) }
    }
}

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the handle is live until `free`.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Owned<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the handle is live until `free`, and one thread uses it at a time.
        unsafe { self.0.as_mut() }
    }
}

/// The caller's room for a result. As in C, the documentation alone says how much there is.
pub struct Out<T>(NonNull<T>);

impl<T> FromC<*mut T> for Out<T> {
    unsafe fn from_c(raw: *mut T) -> Answer<Self> {
        present(NonNull::new(raw).map(Self))
    }
}

impl<T: Copy> Out<T> {
    /// Writes one value. It cannot fail: the result lets it end a function.
    pub fn set(&self, value: T) -> Answer {
        self.set_all(&[value])
    }

    /// Writes only the first `bytes` of a value, as a faulty library does.
    pub fn set_start(&self, value: T, bytes: usize) -> Answer {
        let from = std::ptr::from_ref(&value).cast();
        // SAFETY: no more than one `T` is copied, and the caller gave room for one.
        unsafe {
            self.0
                .as_ptr()
                .cast::<u8>()
                .copy_from(from, bytes.min(size_of::<T>()))
        };
        Ok(())
    }

    /// Writes an array.
    pub fn set_all(&self, values: &[T]) -> Answer {
        // SAFETY: the bytes of `values` are readable, and the caller of the exported function gave
        // room for all that it writes. A fault that overruns the room does so on purpose.
        unsafe {
            let to = self.0.as_ptr().cast::<u8>();
            mutants::will_write(to, size_of_val(values));
            to.copy_from(values.as_ptr().cast(), size_of_val(values));
        }
        Ok(())
    }
}

impl<T> Out<T> {
    /// The same room, for a result whose layout is not that of `T` in every release.
    pub fn bytes(&self) -> Out<u8> {
        Out(self.0.cast())
    }
}

impl Out<u8> {
    /// Writes `bytes` at `offset`.
    pub fn set_at(&self, offset: usize, bytes: &[u8]) -> Answer {
        // SAFETY: as in `set_all`, the caller gave room for all that the function writes.
        Self(unsafe { self.0.add(offset) }).set_all(bytes)
    }
}

impl Out<c_char> {
    /// Writes `text` and a NUL.
    pub fn set_text(&self, text: &str) -> Answer {
        self.bytes().set_all(&[text.as_bytes(), &[0]].concat())
    }
}

impl<C> Out<*mut C> {
    /// Gives `value` to C as a handle.
    pub fn create<T: Opaque<C = C>>(&self, value: T) -> Answer {
        self.set(Box::into_raw(Box::new(value)).cast())
    }
}

/// The caller's array, whose length is another argument.
pub struct In<T>(NonNull<T>);

impl<T> FromC<*const T> for In<T> {
    unsafe fn from_c(raw: *const T) -> Answer<Self> {
        present(NonNull::new(raw.cast_mut()).map(Self))
    }
}

impl<T> In<T> {
    pub fn first(&self, length: usize) -> &[T] {
        // SAFETY: the caller of the exported function says that the array is this long.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr(), length) }
    }
}

/// Turns what a function's body returns into its C result.
pub trait IntoC<Raw> {
    fn into_c(self, function: &'static str) -> Raw;
    /// The result when an argument could not be converted.
    fn refused(refusal: Refusal, function: &'static str) -> Raw;
}

impl IntoC<sys::doca_error_t> for Answer {
    fn into_c(self, function: &'static str) -> sys::doca_error_t {
        self.map_or_else(
            |refusal| Self::refused(refusal, function),
            |()| sys::DOCA_SUCCESS,
        )
    }

    fn refused(refusal: Refusal, function: &'static str) -> sys::doca_error_t {
        let code = crate::catalogue::recode::recode(function, refusal.code);
        logger::refusal(function, code, &refusal.why);
        code
    }
}

/// Any other result passes unchanged; a refused argument gives zero or NULL.
impl<T: Default> IntoC<T> for T {
    fn into_c(self, _: &'static str) -> T {
        self
    }

    fn refused(refusal: Refusal, function: &'static str) -> T {
        logger::refusal(function, refusal.code, &refusal.why);
        T::default()
    }
}

/// Names the parts of a C function's type.
pub trait Signature {
    type Result;
}

/// The type of parameter `N` of a C function.
pub trait Parameter<const N: usize> {
    type Type;
}

macro_rules! signature {
    ($($n:literal $type:ident)*) => {
        impl<R, $($type),*> Signature for unsafe extern "C" fn($($type),*) -> R {
            type Result = R;
        }
        signature!(@each [$($type)*] $($n $type)*);
    };
    (@each $all:tt $($n:literal $type:ident)*) => { $(signature!(@one $all $n $type);)* };
    (@one [$($all:ident)*] $n:literal $type:ident) => {
        impl<R, $($all),*> Parameter<$n> for unsafe extern "C" fn($($all),*) -> R {
            type Type = $type;
        }
    };
}

signature!();
signature!(0 A);
signature!(0 A 1 B);
signature!(0 A 1 B 2 C);
signature!(0 A 1 B 2 C 3 D);
signature!(0 A 1 B 2 C 3 D 4 E);
signature!(0 A 1 B 2 C 3 D 4 E 5 F);
signature!(0 A 1 B 2 C 3 D 4 E 5 F 6 G);
signature!(0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H);
signature!(0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I);

macro_rules! exports {
    ($($(#[$doc:meta])* fn $name:ident($($arg:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {
        $($crate::abi::export!(
            [$(#[$doc])* $name [$($result)?] $body] [] [$($arg: $type,)*] [0 1 2 3 4 5 6 7 8]
        );)*
        pub static EXPORTS: &[$crate::abi::Export] = &[$($crate::abi::Export {
            name: stringify!($name),
            address: || $name as doca_hil_ffi::signatures::$name as *mut std::ffi::c_void,
        }),*];
    };
}

/// Numbers the parameters of one function, then defines it.
macro_rules! export {
    ($head:tt [$($done:tt)*] [$arg:ident: $type:ty, $($args:tt)*] [$n:literal $($rest:literal)*]) => {
        $crate::abi::export!($head [$($done)* $n $arg: $type,] [$($args)*] [$($rest)*]);
    };
    ([$(#[$doc:meta])* $name:ident [] $body:block] $done:tt [] $rest:tt) => {
        $crate::abi::export!([$(#[$doc])* $name [()] $body] $done [] $rest);
    };
    ([$(#[$doc:meta])* $name:ident [$result:ty] $body:block]
     [$($n:literal $arg:ident: $type:ty,)*] [] $rest:tt) => {
        $(#[$doc])*
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            $(mut $arg: <doca_hil_ffi::signatures::$name as $crate::abi::Parameter<$n>>::Type),*
        ) -> <doca_hil_ffi::signatures::$name as $crate::abi::Signature>::Result {
            const NAME: &str = stringify!($name);
            // SAFETY: these are the function's own arguments, and the C caller keeps to its documentation.
            let changed = unsafe {
                $crate::mutants::Call::begin(NAME, &mut [$($crate::mutants::bytes_of(&mut $arg)),*])
            };
            let healthy = move || {
                // SAFETY: the C caller keeps to the function's documentation.
                $(let $arg: $type = match unsafe { $crate::abi::FromC::from_c($arg) } {
                    Ok(converted) => converted,
                    Err(refusal) => return <$result as $crate::abi::IntoC<_>>::refused(refusal, NAME),
                };)*
                let body = move || -> $result { $body };
                $crate::abi::IntoC::into_c($crate::abi::call(body), NAME)
            };
            let is_dropped = changed.as_ref().is_some_and(|call| call.is_dropped);
            let mut result = if is_dropped { Default::default() } else { healthy() };
            if let Some(call) = changed {
                // SAFETY: the outputs are still the caller's, and the result is a plain C value.
                unsafe { call.end($crate::mutants::bytes_of(&mut result)) };
            }
            result
        }
    };
}

/// Runs a body, which is a closure so that `return` and `?` end only it.
pub fn call<T>(body: impl FnOnce() -> T) -> T {
    crate::settings::check();
    body()
}

pub(crate) use {export, exports};
