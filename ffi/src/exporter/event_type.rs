//! Event types and their fields.

use std::cell::Cell;

use super::Exporter;
use super::arguments::{Handle, created, kept};
use crate::{Call, Raw, sys};

macro_rules! field_types {
    ($($variant:ident = ($name:literal, $size:literal),)*) => {
        /// The documented `FIELD_TYPE_*` names. That for a timestamp is the same as `UInt64`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum FieldType {
            $($variant,)*
        }

        impl FieldType {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// In bytes, on 64-bit Linux.
            pub const fn size(self) -> usize {
                match self {
                    $(Self::$variant => $size,)*
                }
            }
        }
    };
}

field_types! {
    Bool = ("bool", 1),
    Char = ("char", 1),
    Short = ("short", 2),
    Int = ("int", 4),
    Long = ("long", 8),
    LongLong = ("long long", 8),
    UChar = ("unsigned char", 1),
    UShort = ("unsigned short", 2),
    UInt = ("unsigned int", 4),
    ULong = ("unsigned long", 8),
    ULongLong = ("unsigned long long", 8),
    Float = ("float", 4),
    Double = ("double", 8),
    Int8 = ("int8_t", 1),
    Int16 = ("int16_t", 2),
    Int32 = ("int32_t", 4),
    Int64 = ("int64_t", 8),
    UInt8 = ("uint8_t", 1),
    UInt16 = ("uint16_t", 2),
    UInt32 = ("uint32_t", 4),
    UInt64 = ("uint64_t", 8),
}

pub struct Field {
    raw: &'static Raw,
    handle: Handle<sys::doca_telemetry_exporter_field>,
    kind: Cell<Option<FieldType>>,
    elements: Cell<Option<u16>>,
}

/// A type that is still being built.
pub struct Type {
    raw: &'static Raw,
    pub(super) handle: Handle<sys::doca_telemetry_exporter_type>,
    /// Unknown once a field has an undocumented type or no length.
    pub(super) record_size: Cell<Option<usize>>,
}

/// A type that a schema has accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventType {
    pub(super) index: u8,
    pub(super) record_size: Option<usize>,
    pub(super) schema: usize,
}

impl EventType {
    pub fn index(self) -> u8 {
        self.index
    }
}

impl Exporter {
    pub fn field_create(self) -> Call<Field> {
        let raw = self.0.raw();
        // SAFETY: the output is valid, or NULL by request.
        let call = created(|out| unsafe { raw.doca_telemetry_exporter_field_create(out) });
        call.map(|handle| Field {
            raw,
            handle,
            kind: Cell::new(None),
            elements: Cell::new(None),
        })
    }

    pub fn type_create(self) -> Call<Type> {
        let raw = self.0.raw();
        // SAFETY: the output is valid, or NULL by request.
        let call = created(|out| unsafe { raw.doca_telemetry_exporter_type_create(out) });
        call.map(|handle| Type {
            raw,
            handle,
            record_size: Cell::new(Some(0)),
        })
    }
}

impl Field {
    pub fn set_name(&self, name: &str) -> Call<()> {
        // SAFETY: the handle is live and the text is kept.
        unsafe {
            self.raw
                .doca_telemetry_exporter_field_set_name(self.handle.get(), kept(name))
        }
    }

    pub fn set_description(&self, description: &str) -> Call<()> {
        // SAFETY: the handle is live and the text is kept.
        unsafe {
            self.raw
                .doca_telemetry_exporter_field_set_description(self.handle.get(), kept(description))
        }
    }

    pub fn set_type_name(&self, name: &str) -> Call<()> {
        self.kind.set(
            FieldType::ALL
                .iter()
                .copied()
                .find(|kind| kind.name() == name),
        );
        // SAFETY: the handle is live and the text is kept.
        unsafe {
            self.raw
                .doca_telemetry_exporter_field_set_type_name(self.handle.get(), kept(name))
        }
    }

    pub fn set_array_len(&self, elements: u16) -> Call<()> {
        self.elements.set(Some(elements));
        // SAFETY: the handle is live.
        unsafe {
            self.raw
                .doca_telemetry_exporter_field_set_array_len(self.handle.get(), elements)
        }
    }

    pub fn destroy(&self) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw
                .doca_telemetry_exporter_field_destroy(self.handle.end())
        }
    }

    fn size(&self) -> Option<usize> {
        Some(self.kind.get()?.size() * usize::from(self.elements.get()?))
    }
}

impl Type {
    /// On success the type owns `field`, which may not be used again.
    pub fn add_field(&self, field: &Field) -> Call<()> {
        let owner = self.handle.or_null();
        // SAFETY: each pointer is valid, or NULL by request.
        let call = field
            .handle
            .give(|part| unsafe { self.raw.doca_telemetry_exporter_type_add_field(owner, part) });
        if call.succeeded() {
            self.record_size.update(|size| Some(size? + field.size()?));
        }
        call
    }

    pub fn destroy(&self) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw
                .doca_telemetry_exporter_type_destroy(self.handle.end())
        }
    }
}

impl Drop for Field {
    fn drop(&mut self) {
        if self.handle.is_live() {
            let _ = self.destroy();
        }
    }
}

impl Drop for Type {
    fn drop(&mut self) {
        if self.handle.is_live() {
            let _ = self.destroy();
        }
    }
}
