//! CollectX's read API, which gives the events of a data file whatever its format.
//!
//! The declarations follow `clx_api.h`, CollectX's public header, in an undated copy. An installed
//! CollectX may differ from it and crash, so read in a process that can be spared.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::mem::{ManuallyDrop, MaybeUninit, transmute};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{self, NonNull};

use libloading::os::unix::Library;
use serde::{Deserialize, Serialize};

use crate::Linked;
use crate::doca::copy_text;

/// The functions of one CollectX.
pub struct FileReader(Symbols);

enum Symbols {
    /// Never closed, since CollectX may register exit handlers.
    Library(ManuallyDrop<Library>),
    Linked(Linked),
}

/// What the reader makes of a field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FieldValue {
    Unsigned(u64),
    Signed(i64),
    /// The bits of a double.
    Double(u64),
    Text(String),
}

/// `clx_api_read_opaque_event_info_t`, with room for members that a later CollectX may have.
#[repr(C)]
struct OpaqueEvent {
    app_id: [u8; 16],
    user_values: [u64; 2],
    size: u32,
    data: *const u8,
    spare: [u64; 32],
}

type Handle = *mut c_void;
type Text = *const c_char;

/// Binds each name to the function of that name, or leaves with an error.
macro_rules! declare {
    ($reader:expr, $(fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        $(let address = $reader.symbol(stringify!($name))?;
        // SAFETY: the header gives the function this type.
        let $name = unsafe {
            transmute::<NonNull<c_void>, unsafe extern "C" fn($($argument),*) $(-> $result)?>(address)
        };)*
    };
}

impl FileReader {
    /// Loads `libclx_api`.
    pub fn open(library: &Path) -> io::Result<Self> {
        // SAFETY: this runs the initialisers of a library that the exporter under test loads too.
        let opened = unsafe { Library::new(library) };
        let opened = opened
            .map_err(|_| io::Error::other(format!("{} cannot be loaded", library.display())))?;
        Ok(Self(Symbols::Library(ManuallyDrop::new(opened))))
    }

    pub fn linked(linked: Linked) -> Self {
        Self(Symbols::Linked(linked))
    }

    fn symbol(&self, name: &str) -> io::Result<NonNull<c_void>> {
        let address = match &self.0 {
            // SAFETY: the symbol is only taken as an address.
            Symbols::Library(library) => unsafe { library.get::<Handle>(name) }
                .ok()
                .and_then(|symbol| NonNull::new(symbol.into_raw())),
            Symbols::Linked(Linked(resolve)) => resolve(name),
        };
        address.ok_or_else(|| io::Error::other(format!("it lacks {name}")))
    }

    /// Hands `take` the data of each opaque event, of any application.
    pub fn opaque_events(
        &self,
        file: &Path,
        schemas: &Path,
        mut take: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        declare! { self,
            fn clx_api_read_opaque_events_create_context(Text, Text, *const c_void) -> Handle;
            fn clx_api_read_opaque_events_get_next(Handle, *mut OpaqueEvent) -> c_int;
            fn clx_api_read_opaque_events_destroy_context(Handle);
        }
        let any = self.symbol("CLX_API_READ_OPAQUE_EVENT_APP_ID_ANY")?;
        let (name, schemas) = (c_path(file)?, c_path(schemas)?);
        // SAFETY: the strings outlive the context, and the id is CollectX's own constant.
        let context = unsafe {
            clx_api_read_opaque_events_create_context(name.as_ptr(), schemas.as_ptr(), any.as_ptr())
        };
        require(!context.is_null(), "open", file)?;
        let mut read_all = || loop {
            let mut event = MaybeUninit::<OpaqueEvent>::zeroed();
            // SAFETY: the context is live, and zeros are a valid event.
            let (status, event) = unsafe {
                let status = clx_api_read_opaque_events_get_next(context, event.as_mut_ptr());
                (status, event.assume_init())
            };
            match status {
                0 => return Ok(()),
                1 if event.data.is_null() => {}
                // SAFETY: the event's data has that size, and lives until the next call.
                1 => take(unsafe { std::slice::from_raw_parts(event.data, event.size as usize) })?,
                _ => return require(false, "read", file),
            }
        };
        let result = read_all();
        // SAFETY: the context is live, and is not used again.
        unsafe { clx_api_read_opaque_events_destroy_context(context) };
        result
    }

    /// Hands `take` the fields of each typed event. `wanted` pairs a type's name with a field's.
    pub fn typed_events(
        &self,
        file: &Path,
        schemas: &Path,
        wanted: &[(String, String)],
        mut take: impl FnMut(Vec<(String, FieldValue)>) -> io::Result<()>,
    ) -> io::Result<()> {
        declare! { self,
            fn clx_api_file_open(Text, Text) -> Handle;
            fn clx_api_file_get_next_event(Handle) -> Handle;
            fn clx_api_file_close(Handle);
            fn clx_api_field_set_create(Text, Text) -> Handle;
            fn clx_api_field_set_add_token(Handle, Text, Text) -> bool;
            fn clx_api_field_set_read(Handle, Handle, *mut usize) -> bool;
            fn clx_api_field_set_destroy(Handle);
        }
        let (name, schemas, field) = (c_path(file)?, c_path(schemas)?, self.field_getter()?);
        let tokens = wanted
            .iter()
            .map(|(of_type, field)| Ok([CString::new(&**of_type)?, CString::new(&**field)?]));
        let tokens: Vec<_> = tokens.collect::<io::Result<_>>()?;
        // SAFETY: the strings outlive both handles. CollectX's own example gives NULL for a set file.
        let (events, set) = unsafe {
            (
                clx_api_file_open(name.as_ptr(), schemas.as_ptr()),
                clx_api_field_set_create(schemas.as_ptr(), ptr::null()),
            )
        };
        let mut read_all = || {
            require(!events.is_null() && !set.is_null(), "open", file)?;
            for [of_type, token] in &tokens {
                // SAFETY: the set is live, and both are C strings.
                let added =
                    unsafe { clx_api_field_set_add_token(set, of_type.as_ptr(), token.as_ptr()) };
                require(added, "select the fields of", file)?;
            }
            // SAFETY: the file is live.
            while let Some(event) = NonNull::new(unsafe { clx_api_file_get_next_event(events) }) {
                let mut count = 0;
                // SAFETY: the set is live, and the event is until the next one is asked for.
                if unsafe { clx_api_field_set_read(set, event.as_ptr(), &mut count) } {
                    take((0..count).filter_map(|index| field(set, index)).collect())?;
                }
            }
            Ok(())
        };
        let result = read_all();
        for (handle, end) in [
            (set, clx_api_field_set_destroy),
            (events, clx_api_file_close),
        ] {
            if !handle.is_null() {
                // SAFETY: the handle is live, and is not used again.
                unsafe { end(handle) };
            }
        }
        result
    }

    /// The getter takes a live set that has read an event, and an index below that event's count.
    fn field_getter(&self) -> io::Result<impl Fn(Handle, usize) -> Option<(String, FieldValue)>> {
        declare! { self,
            fn clx_api_field_set_get_name(Handle, usize) -> Text;
            fn clx_api_field_set_get_type(Handle, usize) -> c_int;
            fn clx_api_field_set_get_uint64(Handle, usize) -> u64;
            fn clx_api_field_set_get_int64(Handle, usize) -> i64;
            fn clx_api_field_set_get_double(Handle, usize) -> f64;
            fn clx_api_field_set_get_string(Handle, usize) -> *mut c_char;
        }
        // SAFETY: each getter is asked for its own type, and a string value is the caller's to free.
        Ok(move |set, index| unsafe {
            let value = match clx_api_field_set_get_type(set, index) {
                1 => FieldValue::Unsigned(clx_api_field_set_get_uint64(set, index)),
                2 => FieldValue::Double(clx_api_field_set_get_double(set, index).to_bits()),
                4 => FieldValue::Signed(clx_api_field_set_get_int64(set, index)),
                5 => {
                    let given = clx_api_field_set_get_string(set, index);
                    let text = copy_text(given);
                    libc::free(given.cast());
                    FieldValue::Text(text?)
                }
                _ => return None,
            };
            Some((copy_text(clx_api_field_set_get_name(set, index))?, value))
        })
    }
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn require(holds: bool, action: &str, file: &Path) -> io::Result<()> {
    let refusal = || io::Error::other(format!("it cannot {action} {}", file.display()));
    holds.then_some(()).ok_or_else(refusal)
}
