//! The exported C functions. They convert arguments and leave the rest to the model.

pub mod collectx;
pub mod logs;
pub mod metrics;
pub mod netflow;
pub mod schema;
pub mod source;
pub mod types;

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use doca_hil_ffi::sys;

use super::faults::lifecycle as fault;
use super::netflow::{FlowField, Template};
use super::schema::Schema;
use super::settings::Text;
use super::source::Source;
use super::types::{Draft, Field};
use super::{crash_before_3_6, quirks, valid};
use crate::abi::{Answer, FromC, Opaque, Out, Owned, present, require};
use crate::catalogue::crash;

macro_rules! handles {
    ($($ours:ty = $theirs:ident,)*) => {
        $(impl Opaque for $ours {
            type C = sys::$theirs;
        })*
    };
}

handles! {
    Schema = doca_telemetry_exporter_schema,
    Source = doca_telemetry_exporter_source,
    Draft = doca_telemetry_exporter_type,
    Field = doca_telemetry_exporter_field,
    Template = doca_telemetry_exporter_netflow_template,
    FlowField = doca_telemetry_exporter_netflow_flowset_field,
}

impl FromC<*const c_char> for String {
    unsafe fn from_c(raw: *const c_char) -> Answer<Self> {
        // SAFETY: the caller's promise, passed on.
        unsafe { <&CStr>::from_c(raw) }.map(|text| text.to_string_lossy().into_owned())
    }
}

impl FromC<*const c_char> for Text {
    unsafe fn from_c(raw: *const c_char) -> Answer<Self> {
        valid(!raw.is_null(), "a string is NULL")?;
        let address = raw.expose_provenance();
        let read = move || {
            // SAFETY: a string argument ends in NUL. It is read after the call only under the quirk,
            // which holds the caller to keeping it alive, as a library that copies nothing would.
            let text = unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(address)) };
            OsStr::from_bytes(text.to_bytes()).to_owned()
        };
        Ok(if quirks::STRINGS_NOT_COPIED.active() {
            Self::Borrowed(Arc::new(read))
        } else {
            Self::Copied(read())
        })
    }
}

/// The caller's array, which may be NULL when it is empty. Other arguments imply its length.
struct Array<T>(*const T);

impl<T> FromC<*const T> for Array<T> {
    unsafe fn from_c(raw: *const T) -> Answer<Self> {
        Ok(Self(raw))
    }
}

impl<T> FromC<*mut T> for Array<T> {
    unsafe fn from_c(raw: *mut T) -> Answer<Self> {
        Ok(Self(raw))
    }
}

impl<T> Array<T> {
    /// The slice must not outlive the call.
    fn first<'call>(&self, length: usize) -> Answer<&'call [T]> {
        if length == 0 {
            return Ok(&[]);
        }
        valid(!self.0.is_null(), "an array is NULL")?;
        // SAFETY: the caller of the exported function gives as many elements as it documents.
        Ok(unsafe { std::slice::from_raw_parts(self.0, length) })
    }
}

type Strings = Array<*const c_char>;

impl Strings {
    fn read(&self, length: usize) -> Answer<Vec<String>> {
        // SAFETY: each element is a string argument.
        self.first(length)?
            .iter()
            .map(|text| unsafe { String::from_c(*text) })
            .collect()
    }
}

/// Copies `values` into memory that the caller releases with `free`.
fn give_away<T: Copy>(values: &[T]) -> Answer<*mut T> {
    // SAFETY: `malloc` has no precondition.
    let memory = unsafe { libc::malloc(size_of_val(values).max(1)) }.cast::<T>();
    require(
        !memory.is_null(),
        sys::DOCA_ERROR_NO_MEMORY,
        "out of memory",
    )?;
    // SAFETY: the new block has room for `values`, and the alignment of any C type.
    unsafe { memory.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
    Ok(memory)
}

/// Refuses a NULL argument that only later releases check.
fn checked<T>(argument: Option<T>) -> Answer<T> {
    present(argument).inspect_err(|_| crash_before_3_6())
}

/// Ends a getter.
fn get<T: Copy>(out: Option<Out<T>>, value: T) -> Answer {
    if out.is_none() && fault::NULL_GETTER_OUTPUT_CRASHES.active() {
        crash();
    }
    if fault::GETTER_LEAKS_DESCRIPTOR.active() {
        crate::catalogue::leak_descriptor();
    }
    present(out)?.set(value)
}

/// Ends a getter whose string passes to the caller.
fn get_text(out: Option<Out<*const c_char>>, text: &Text) -> Answer {
    let copy = if out.is_some() {
        give_away(&[text.get().as_bytes(), &[0]].concat())?
    } else {
        std::ptr::null_mut()
    };
    get(out, copy.cast_const().cast())
}

/// Hands out a new handle, or NULL on failure.
fn create<T: Opaque>(out: &Out<*mut T::C>, made: Answer<T>) -> Answer {
    if !fault::FAILED_CREATE_LEAVES_OUTPUT.active() {
        out.set(std::ptr::null_mut())?;
    }
    out.create(made?)
}

fn destroy<T>(handle: Option<Owned<T>>) -> Answer {
    valid(
        handle.is_some() || fault::NULL_DESTROY_ACCEPTED.active(),
        "the handle is NULL",
    )?;
    drop(handle.map(Owned::free));
    Ok(())
}
