//! Schemas and their settings.

use std::cell::Cell;
use std::marker::PhantomData;
use std::slice;
use std::sync::Arc;

use super::arguments::{Handle, Null, created, kept, kept_list, scalar, text};
use super::{EventType, Exporter, Type};
use crate::doca::copy_text;
use crate::{Call, Out, Raw, sys};

/// More index fields than any type has fields; a larger count is not believed.
const MOST_INDEXES: usize = 1 << 16;

pub struct Schema {
    pub(super) shared: Arc<Shared>,
    one_thread_at_a_time: PhantomData<Cell<()>>,
}

/// Each source holds this too, so that the schema is destroyed last.
pub(super) struct Shared {
    pub raw: &'static Raw,
    pub handle: Handle<sys::doca_telemetry_exporter_schema>,
}

impl Exporter {
    pub fn schema_init(self, name: &str) -> Call<Schema> {
        let (raw, name) = (self.0.raw(), Null::Name.or(kept(name)));
        // SAFETY: each pointer is valid, or NULL by request.
        let call = created(|out| unsafe { raw.doca_telemetry_exporter_schema_init(name, out) });
        call.map(|handle| Schema {
            shared: Arc::new(Shared { raw, handle }),
            one_thread_at_a_time: PhantomData,
        })
    }
}

impl Schema {
    fn raw(&self) -> &'static Raw {
        self.shared.raw
    }

    fn handle(&self) -> &Handle<sys::doca_telemetry_exporter_schema> {
        &self.shared.handle
    }

    /// On success the schema owns `event_type`, which may not be used again.
    pub fn add_type(&self, name: &str, event_type: &Type) -> Call<EventType> {
        let (schema, name) = (self.handle().or_null(), Null::Name.or(kept(name)));
        let mut index = Out::new();
        // SAFETY: each pointer is valid, or NULL by request.
        let call = event_type.handle.give(|part| unsafe {
            self.raw().doca_telemetry_exporter_schema_add_type(
                schema,
                name,
                part,
                index.as_mut_ptr(),
            )
        });
        // Any byte can be an index, so an unwritten one cannot be told here.
        call.with_defect(index.overrun()).map(|()| EventType {
            index: index.get(),
            record_size: event_type.record_size.get(),
            schema: self.handle().get().addr(),
        })
    }

    pub fn start(&self) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_start(self.handle().get())
        }
    }

    /// # Panics
    /// If one of its sources is alive: no source covers that order.
    pub fn destroy(&self) -> Call<()> {
        assert_eq!(
            Arc::strong_count(&self.shared),
            1,
            "a source outlives its schema"
        );
        self.shared.destroy()
    }

    pub fn set_buf_size(&self, bytes: u64) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_buf_size(self.handle().get(), bytes)
        }
    }

    pub fn buf_size(&self) -> Call<u64> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_get_buf_size(self.handle().or_null(), out)
        })
    }

    pub fn set_buf_data_root(&self, path: &str) -> Call<()> {
        // SAFETY: the handle is live and the text is kept.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_buf_data_root(self.handle().get(), kept(path))
        }
    }

    pub fn buf_data_root(&self) -> Call<String> {
        // SAFETY: each pointer is valid, or NULL by request. It stores a C string.
        unsafe {
            text(|out| {
                self.raw()
                    .doca_telemetry_exporter_schema_get_buf_data_root(self.handle().or_null(), out)
            })
        }
    }

    pub fn set_file_write_enabled(&self) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_file_write_enabled(self.handle().get())
        }
    }

    pub fn set_file_write_max_size(&self, bytes: usize) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_file_write_max_size(self.handle().get(), bytes)
        }
    }

    pub fn file_write_max_size(&self) -> Call<usize> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_get_file_write_max_size(
                    self.handle().or_null(),
                    out,
                )
        })
    }

    pub fn set_file_write_max_age(&self, microseconds: u64) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_file_write_max_age(
                    self.handle().get(),
                    microseconds,
                )
        }
    }

    pub fn file_write_max_age(&self) -> Call<u64> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_get_file_write_max_age(self.handle().or_null(), out)
        })
    }

    pub fn set_ipc_enabled(&self) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_ipc_enabled(self.handle().get())
        }
    }

    pub fn set_ipc_sockets_dir(&self, path: &str) -> Call<()> {
        // SAFETY: the handle is live and the text is kept.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_ipc_sockets_dir(self.handle().get(), kept(path))
        }
    }

    pub fn ipc_sockets_dir(&self) -> Call<String> {
        // SAFETY: each pointer is valid, or NULL by request. It stores a C string.
        unsafe {
            text(|out| {
                self.raw()
                    .doca_telemetry_exporter_schema_get_ipc_sockets_dir(
                        self.handle().or_null(),
                        out,
                    )
            })
        }
    }

    pub fn set_ipc_reconnect_time(&self, milliseconds: u32) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_ipc_reconnect_time(
                    self.handle().get(),
                    milliseconds,
                )
        }
    }

    pub fn ipc_reconnect_time(&self) -> Call<u32> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_get_ipc_reconnect_time(self.handle().or_null(), out)
        })
    }

    pub fn set_ipc_reconnect_tries(&self, tries: u8) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_ipc_reconnect_tries(self.handle().get(), tries)
        }
    }

    /// 165 tries cannot be told from an unwritten output.
    pub fn ipc_reconnect_tries(&self) -> Call<u8> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_get_ipc_reconnect_tries(
                    self.handle().or_null(),
                    out,
                )
        })
    }

    pub fn set_ipc_socket_timeout(&self, milliseconds: u32) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_ipc_socket_timeout(
                    self.handle().get(),
                    milliseconds,
                )
        }
    }

    pub fn ipc_socket_timeout(&self) -> Call<u32> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_get_ipc_socket_timeout(self.handle().or_null(), out)
        })
    }

    pub fn set_opaque_events_enabled(&self) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_opaque_events_enabled(self.handle().get())
        }
    }

    pub fn set_indexes(&self, type_index: u8, field_names: &[&str]) -> Call<()> {
        let names = kept_list(field_names);
        let (schema, list) = (self.handle().or_null(), Null::List.or(names.as_ptr()));
        // SAFETY: each pointer is valid, or NULL by request. The list holds as many names as it claims.
        unsafe {
            self.raw().doca_telemetry_exporter_schema_set_indexes(
                schema,
                type_index,
                list,
                field_names.len(),
            )
        }
    }

    pub fn indexes(&self, type_index: u8) -> Call<Vec<String>> {
        let (schema, mut count) = (self.handle().or_null(), Out::new());
        let count_out = Null::Count.or(count.as_mut_ptr());
        // SAFETY: each pointer is valid, or NULL by request.
        let call = scalar(|out| unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_get_indexes(schema, type_index, out, count_out)
        });
        call.and_out(&count).try_map(|(array, count)| {
            if count > MOST_INDEXES || (array.is_null() && count > 0) {
                return Err(format!("it gave a list of {count} names at {array:?}"));
            }
            if array.is_null() {
                return Ok(Vec::new());
            }
            // SAFETY: the library gave `count` C strings, in an array that the caller must free.
            let names: Option<Vec<String>> = unsafe {
                let names = slice::from_raw_parts(array, count).iter();
                let names = names.map(|&name| copy_text(name)).collect();
                libc::free(array.cast());
                names
            };
            names.ok_or_else(|| "its list holds a NULL name".to_owned())
        })
    }

    pub fn set_exporter_option(&self, key: &str, value: &str) -> Call<()> {
        let (key, value) = (Null::Name.or(kept(key)), Null::Value.or(kept(value)));
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_exporter_option(
                    self.handle().or_null(),
                    key,
                    value,
                )
        }
    }

    pub fn set_exporter_enabled(&self, name: &str) -> Call<()> {
        let name = Null::Name.or(kept(name));
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw()
                .doca_telemetry_exporter_schema_set_exporter_enabled(self.handle().or_null(), name)
        }
    }
}

impl Shared {
    pub fn destroy(&self) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw
                .doca_telemetry_exporter_schema_destroy(self.handle.end())
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if self.handle.is_live() {
            let _ = self.destroy();
        }
    }
}
