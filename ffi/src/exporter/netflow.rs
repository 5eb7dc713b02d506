//! NetFlow, whose state belongs to the process.

use std::cell::Cell;

use super::Exporter;
use super::arguments::{Handle, created, kept, scalar, text};
use crate::{Call, Content, Raw, sys};

#[derive(Clone, Copy)]
pub struct Netflow(&'static Raw);

pub struct NetflowField {
    raw: &'static Raw,
    handle: Handle<sys::doca_telemetry_exporter_netflow_flowset_field>,
    bytes: Cell<Option<u16>>,
}

/// Dropping it destroys nothing: the library may refer to it until [`Netflow::destroy`].
pub struct Template {
    raw: &'static Raw,
    handle: Handle<sys::doca_telemetry_exporter_netflow_template>,
    /// Unknown once a field has no length.
    record_size: Cell<Option<usize>>,
}

impl Exporter {
    pub fn netflow(self) -> Netflow {
        Netflow(self.0.raw())
    }
}

impl Netflow {
    pub fn init(self, source_id: u16) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe { self.0.doca_telemetry_exporter_netflow_init(source_id) }
    }

    pub fn start(self) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe { self.0.doca_telemetry_exporter_netflow_start() }
    }

    /// Gives the number of records that the library took. With a NULL output it is not asked.
    ///
    /// # Panics
    /// If a record's size is not the template's.
    pub fn send(self, template: &Template, records: &[impl AsRef<[u8]>]) -> Call<usize> {
        let address = |record: &[u8]| {
            assert_eq!(
                Some(record.len()),
                template.record_size.get(),
                "a record must fit its template"
            );
            record.as_ptr().cast()
        };
        let mut list: Vec<_> = records
            .iter()
            .map(|record| address(record.as_ref()))
            .collect();
        let copies = records.iter().map(|record| record.as_ref().to_vec());
        self.0
            .trace()
            .keep("records", || Some(Content::Records(copies.collect())));
        // SAFETY: the template is live, and the list holds that many records of its size.
        scalar(|out| unsafe {
            self.0.doca_telemetry_exporter_netflow_send(
                template.handle.get(),
                list.as_mut_ptr(),
                list.len(),
                out,
            )
        })
    }

    pub fn flush(self) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe { self.0.doca_telemetry_exporter_netflow_flush() }
    }

    pub fn destroy(self) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe { self.0.doca_telemetry_exporter_netflow_destroy() }
    }

    pub fn set_collector_addr(self, address: &str) -> Call<()> {
        // SAFETY: the text is kept.
        unsafe {
            self.0
                .doca_telemetry_exporter_netflow_set_collector_addr(kept(address))
        }
    }

    pub fn set_collector_port(self, port: u16) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe {
            self.0
                .doca_telemetry_exporter_netflow_set_collector_port(port)
        }
    }

    pub fn set_max_packet_size(self, bytes: u16) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe {
            self.0
                .doca_telemetry_exporter_netflow_set_max_packet_size(bytes)
        }
    }

    pub fn source_set_id(self, id: &str) -> Call<()> {
        // SAFETY: the text is kept.
        unsafe {
            self.0
                .doca_telemetry_exporter_netflow_source_set_id(kept(id))
        }
    }

    pub fn source_set_tag(self, tag: &str) -> Call<()> {
        // SAFETY: the text is kept.
        unsafe {
            self.0
                .doca_telemetry_exporter_netflow_source_set_tag(kept(tag))
        }
    }

    pub fn set_buf_size(self, bytes: u64) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe { self.0.doca_telemetry_exporter_netflow_set_buf_size(bytes) }
    }

    pub fn buf_size(self) -> Call<u64> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe { self.0.doca_telemetry_exporter_netflow_get_buf_size(out) })
    }

    pub fn set_buf_data_root(self, path: &str) -> Call<()> {
        // SAFETY: the text is kept.
        unsafe {
            self.0
                .doca_telemetry_exporter_netflow_set_buf_data_root(kept(path))
        }
    }

    pub fn buf_data_root(self) -> Call<String> {
        // SAFETY: each pointer is valid, or NULL by request. It stores a C string.
        unsafe {
            text(|out| {
                self.0
                    .doca_telemetry_exporter_netflow_get_buf_data_root(out)
            })
        }
    }

    pub fn set_file_write_enabled(self) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe {
            self.0
                .doca_telemetry_exporter_netflow_set_file_write_enabled()
        }
    }

    pub fn set_file_write_max_size(self, bytes: usize) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe {
            self.0
                .doca_telemetry_exporter_netflow_set_file_write_max_size(bytes)
        }
    }

    pub fn file_write_max_size(self) -> Call<usize> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.0
                .doca_telemetry_exporter_netflow_get_file_write_max_size(out)
        })
    }

    pub fn set_file_write_max_age(self, microseconds: u64) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe {
            self.0
                .doca_telemetry_exporter_netflow_set_file_write_max_age(microseconds)
        }
    }

    pub fn file_write_max_age(self) -> Call<u64> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.0
                .doca_telemetry_exporter_netflow_get_file_write_max_age(out)
        })
    }

    pub fn set_ipc_enabled(self) -> Call<()> {
        // SAFETY: it takes no pointer.
        unsafe { self.0.doca_telemetry_exporter_netflow_set_ipc_enabled() }
    }

    pub fn set_ipc_sockets_dir(self, path: &str) -> Call<()> {
        // SAFETY: the text is kept.
        unsafe {
            self.0
                .doca_telemetry_exporter_netflow_set_ipc_sockets_dir(kept(path))
        }
    }

    pub fn ipc_sockets_dir(self) -> Call<String> {
        // SAFETY: each pointer is valid, or NULL by request. It stores a C string.
        unsafe {
            text(|out| {
                self.0
                    .doca_telemetry_exporter_netflow_get_ipc_sockets_dir(out)
            })
        }
    }

    pub fn field_create(self) -> Call<NetflowField> {
        let raw = self.0;
        // SAFETY: the output is valid, or NULL by request.
        let call = created(|out| unsafe { raw.doca_telemetry_exporter_netflow_field_create(out) });
        call.map(|handle| NetflowField {
            raw,
            handle,
            bytes: Cell::new(None),
        })
    }

    pub fn template_create(self) -> Call<Template> {
        let raw = self.0;
        // SAFETY: the output is valid, or NULL by request.
        let call =
            created(|out| unsafe { raw.doca_telemetry_exporter_netflow_template_create(out) });
        call.map(|handle| Template {
            raw,
            handle,
            record_size: Cell::new(Some(0)),
        })
    }
}

impl NetflowField {
    pub fn set_type(&self, id: u16) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw
                .doca_telemetry_exporter_netflow_field_set_type(self.handle.get(), id)
        }
    }

    pub fn set_len(&self, bytes: u16) -> Call<()> {
        self.bytes.set(Some(bytes));
        // SAFETY: the handle is live.
        unsafe {
            self.raw
                .doca_telemetry_exporter_netflow_field_set_len(self.handle.get(), bytes)
        }
    }

    pub fn destroy(&self) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw
                .doca_telemetry_exporter_netflow_field_destroy(self.handle.end())
        }
    }
}

impl Template {
    /// On success the template owns `field`, which may not be used again.
    pub fn add_field(&self, field: &NetflowField) -> Call<()> {
        let owner = self.handle.or_null();
        // SAFETY: each pointer is valid, or NULL by request.
        let call = field.handle.give(|part| unsafe {
            self.raw
                .doca_telemetry_exporter_netflow_template_add_field(owner, part)
        });
        if call.succeeded() {
            self.record_size
                .update(|size| Some(size? + usize::from(field.bytes.get()?)));
        }
        call
    }

    pub fn destroy(&self) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw
                .doca_telemetry_exporter_netflow_template_destroy(self.handle.end())
        }
    }
}

impl Drop for NetflowField {
    fn drop(&mut self) {
        if self.handle.is_live() {
            let _ = self.destroy();
        }
    }
}
