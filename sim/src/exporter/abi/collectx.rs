//! The part of CollectX's read API (`clx_api.h`) that gives the events of one data file.
//!
//! A handle is a box, and a NULL one is `None`. Strings must not be NULL.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{ptr, vec};

use super::give_away;
use crate::abi::Export;
use crate::exporter::page::OPAQUE_HEADER;
use crate::exporter::readback::{self, Event, Value};

#[unsafe(no_mangle)]
static CLX_API_READ_OPAQUE_EVENT_APP_ID_ANY: [u8; 16] = [0; 16];

macro_rules! read_api {
    ($(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {
        $(#[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) $(-> $result)? $body)*

        pub static EXPORTS: &[Export] = &[
            Export {
                name: "CLX_API_READ_OPAQUE_EVENT_APP_ID_ANY",
                address: || CLX_API_READ_OPAQUE_EVENT_APP_ID_ANY.as_ptr().cast_mut().cast(),
            },
            $(Export { name: stringify!($name), address: || $name as *mut c_void }),*
        ];
    };
}

/// A string argument.
#[repr(transparent)]
struct Name(*const c_char);

impl Name {
    fn path(&self) -> &Path {
        // SAFETY: a string argument ends in NUL, and lives as long as the call.
        OsStr::from_bytes(unsafe { CStr::from_ptr(self.0) }.to_bytes()).as_ref()
    }

    fn text(&self) -> String {
        self.path().to_string_lossy().into_owned()
    }
}

/// The item that C was last given stays until it asks for the next.
struct Cursor<T> {
    rest: vec::IntoIter<T>,
    current: Option<T>,
}

impl<T> Cursor<T> {
    fn over(items: Vec<T>) -> Box<Self> {
        Box::new(Self {
            rest: items.into_iter(),
            current: None,
        })
    }

    fn advance(&mut self) -> Option<&T> {
        self.current = self.rest.next();
        self.current.as_ref()
    }
}

#[repr(C)]
struct OpaqueEvent {
    /// The application id and the two user values.
    header: [u8; OPAQUE_HEADER],
    size: u32,
    data: *const u8,
}

#[derive(Default)]
struct FieldSet {
    /// The name of a type, and a part of the names of the fields that are wanted.
    tokens: Vec<(String, String)>,
    fields: Vec<(CString, Value)>,
}

impl FieldSet {
    fn value(&self, index: usize) -> Option<&Value> {
        self.fields.get(index).map(|(_, value)| value)
    }
}

read_api! {
    fn clx_api_read_opaque_events_create_context(
        file: Name,
        _schemas: Name,
        app_id: &[u8; 16],
    ) -> Option<Box<Cursor<Vec<u8>>>> {
        let mut events = readback::opaque_events(file.path())?;
        events.retain(|it| *app_id == CLX_API_READ_OPAQUE_EVENT_APP_ID_ANY || it.starts_with(app_id));
        Some(Cursor::over(events))
    }

    fn clx_api_read_opaque_events_get_next(
        events: &mut Cursor<Vec<u8>>,
        out: &mut std::mem::MaybeUninit<OpaqueEvent>,
    ) -> c_int {
        let Some(payload) = events.advance() else {
            return 0;
        };
        let Some((&header, data)) = payload.split_first_chunk() else {
            return -1;
        };
        out.write(OpaqueEvent { header, size: data.len() as u32, data: data.as_ptr() });
        1
    }

    fn clx_api_read_opaque_events_destroy_context(_events: Option<Box<Cursor<Vec<u8>>>>) {}

    fn clx_api_file_open(file: Name, schemas: Name) -> Option<Box<Cursor<Event>>> {
        readback::typed_events(file.path(), schemas.path()).map(Cursor::over)
    }

    fn clx_api_file_get_next_event(file: &mut Cursor<Event>) -> Option<&Event> {
        file.advance()
    }

    fn clx_api_file_close(_file: Option<Box<Cursor<Event>>>) {}

    fn clx_api_field_set_create(_schemas: Name, _set_file: *const c_char) -> Box<FieldSet> {
        Box::default()
    }

    fn clx_api_field_set_add_token(set: &mut FieldSet, type_name: Name, token: Name) -> bool {
        set.tokens.push((type_name.text(), token.text()));
        true
    }

    fn clx_api_field_set_read(set: &mut FieldSet, event: &Event, count: &mut usize) -> bool {
        let is_wanted = |name: &str| {
            let mut tokens = set.tokens.iter();
            tokens.any(|(of_type, token)| *of_type == event.type_name && name.contains(token))
        };
        let wanted = event.fields.iter().filter(|(name, _)| is_wanted(name));
        set.fields = wanted
            .map(|(name, value)| (CString::new(&**name).unwrap_or_default(), value.clone()))
            .collect();
        *count = set.fields.len();
        true
    }

    fn clx_api_field_set_get_name(set: &FieldSet, index: usize) -> *const c_char {
        set.fields.get(index).map_or(ptr::null(), |(name, _)| name.as_ptr())
    }

    fn clx_api_field_set_get_type(set: &FieldSet, index: usize) -> c_int {
        match set.value(index) {
            None => 0,
            Some(Value::Unsigned(_)) => 1,
            Some(Value::Double(_)) => 2,
            Some(Value::Signed(_)) => 4,
            Some(Value::Text(_)) => 5,
        }
    }

    fn clx_api_field_set_get_uint64(set: &FieldSet, index: usize) -> u64 {
        if let Some(&Value::Unsigned(value)) = set.value(index) { value } else { 0 }
    }

    fn clx_api_field_set_get_int64(set: &FieldSet, index: usize) -> i64 {
        if let Some(&Value::Signed(value)) = set.value(index) { value } else { 0 }
    }

    fn clx_api_field_set_get_double(set: &FieldSet, index: usize) -> f64 {
        if let Some(&Value::Double(value)) = set.value(index) { value } else { 0.0 }
    }

    fn clx_api_field_set_get_string(set: &FieldSet, index: usize) -> *mut u8 {
        let Some(Value::Text(text)) = set.value(index) else {
            return ptr::null_mut();
        };
        give_away(&[&text[..], &[0]].concat()).unwrap_or(ptr::null_mut())
    }

    fn clx_api_field_set_destroy(_set: Option<Box<FieldSet>>) {}
}
