//! Sources, and the typed and opaque events that they report.

use std::cell::Cell;
use std::ffi::c_int;
use std::fmt;
use std::sync::Arc;

use super::arguments::{Handle, Null, created, kept, scalar};
use super::schema::Shared;
use super::{EventType, Schema};
use crate::{Call, Content, Raw, sys};

/// It may move to another thread, but serves one at a time.
pub struct Source {
    pub(super) raw: &'static Raw,
    pub(super) handle: Handle<sys::doca_telemetry_exporter_source>,
    pub(super) has_metrics: Cell<bool>,
    pub(super) has_logs: Cell<bool>,
    schema_address: usize,
    schema: Cell<Option<Arc<Shared>>>,
}

/// An opaque event.
#[derive(Clone, Copy, Debug)]
pub struct Opaque<'a> {
    pub app_id: [u8; 16],
    pub user1: u64,
    pub user2: u64,
    pub data: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct IpcStatus(pub i32);

impl IpcStatus {
    pub const FAILED: Self = Self(sys::DOCA_TELEMETRY_EXPORTER_IPC_STATUS_FAILED);
    pub const CONNECTED: Self = Self(sys::DOCA_TELEMETRY_EXPORTER_IPC_STATUS_CONNECTED);
    pub const DISABLED: Self = Self(sys::DOCA_TELEMETRY_EXPORTER_IPC_STATUS_DISABLED);
}

impl fmt::Display for IpcStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::FAILED => f.write_str("FAILED"),
            Self::CONNECTED => f.write_str("CONNECTED"),
            Self::DISABLED => f.write_str("DISABLED"),
            Self(other) => write!(f, "status {other}"),
        }
    }
}

impl fmt::Debug for IpcStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Schema {
    pub fn source_create(&self) -> Call<Source> {
        let (raw, schema) = (self.shared.raw, self.shared.handle.or_null());
        // SAFETY: each pointer is valid, or NULL by request.
        let call = created(|out| unsafe { raw.doca_telemetry_exporter_source_create(schema, out) });
        call.map(|handle| Source {
            raw,
            handle,
            has_metrics: Cell::new(false),
            has_logs: Cell::new(false),
            schema_address: schema.addr(),
            schema: Cell::new(Some(Arc::clone(&self.shared))),
        })
    }
}

impl Source {
    pub fn set_id(&self, id: &str) -> Call<()> {
        // SAFETY: the handle is live and the text is kept.
        unsafe {
            self.raw
                .doca_telemetry_exporter_source_set_id(self.handle.get(), kept(id))
        }
    }

    pub fn set_tag(&self, tag: &str) -> Call<()> {
        // SAFETY: the handle is live and the text is kept.
        unsafe {
            self.raw
                .doca_telemetry_exporter_source_set_tag(self.handle.get(), kept(tag))
        }
    }

    pub fn start(&self) -> Call<()> {
        // SAFETY: the handle is live.
        unsafe {
            self.raw
                .doca_telemetry_exporter_source_start(self.handle.get())
        }
    }

    /// Reports the packed records that lie back to back in `records`.
    ///
    /// # Panics
    /// If they are not whole records of a type of this source's schema.
    pub fn report(&self, event_type: EventType, records: &[u8]) -> Call<()> {
        assert_eq!(
            event_type.schema, self.schema_address,
            "the type is another schema's"
        );
        let count = event_type
            .record_size
            .filter(|&size| size > 0 && records.len().is_multiple_of(size))
            .and_then(|size| c_int::try_from(records.len() / size).ok());
        let count = count.expect("whole records of a known size");
        self.raw.trace().keep("records", || Content::bytes(records));
        // SAFETY: the slice holds `count` records of this type.
        unsafe { self.report_unchecked(event_type.index, records, count) }
    }

    /// Reports zeros under any index and a count of at most one, which no source covers.
    pub fn report_zeros(&self, type_index: u8, count: i32) -> Call<()> {
        assert!(count <= 1, "there is room for one record");
        // SAFETY: this is more than a record of any type that the harness makes.
        unsafe { self.report_unchecked(type_index, &vec![0; 16 << 20], count) }
    }

    /// # Safety
    /// `records` must hold `count` records of that type.
    unsafe fn report_unchecked(&self, index: u8, records: &[u8], count: c_int) -> Call<()> {
        let (source, records) = (self.handle.or_null(), Null::List.or(records.as_ptr()));
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw
                .doca_telemetry_exporter_source_report(source, index, records.cast(), count)
        }
    }

    pub fn opaque_report(&self, event: Opaque) -> Call<()> {
        let size = u32::try_from(event.data.len()).expect("less than 4 GiB of data");
        self.raw
            .trace()
            .keep("app_id", || Content::bytes(&event.app_id));
        self.raw.trace().keep("data", || Content::bytes(event.data));
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw.doca_telemetry_exporter_source_opaque_report(
                self.handle.or_null(),
                event.app_id.as_ptr(),
                event.user1,
                event.user2,
                event.data.as_ptr().cast(),
                size,
            )
        }
    }

    pub fn opaque_max_data_size(&self) -> Call<u32> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.raw
                .doca_telemetry_exporter_source_get_opaque_report_max_data_size(
                    self.handle.or_null(),
                    out,
                )
        })
    }

    pub fn flush(&self) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw
                .doca_telemetry_exporter_source_flush(self.handle.or_null())
        }
    }

    pub fn ipc_status(&self) -> Call<IpcStatus> {
        // SAFETY: each pointer is valid, or NULL by request.
        scalar(|out| unsafe {
            self.raw
                .doca_telemetry_exporter_check_ipc_status(self.handle.or_null(), out)
        })
        .map(IpcStatus)
    }

    pub fn sleep(&self, period_us: u64) -> Call<()> {
        // SAFETY: each pointer is valid, or NULL by request.
        unsafe {
            self.raw
                .doca_telemetry_exporter_sleep(self.handle.or_null(), period_us)
        }
    }

    /// Destroys a metrics or logs context first, if one is left.
    pub fn destroy(&self) -> Call<()> {
        // The contexts' calls must not take a NULL that is meant for this one.
        if !self.handle.or_null().is_null() {
            self.destroy_contexts();
            // SAFETY: the handle is live, and ends here.
            let call = unsafe {
                self.raw
                    .doca_telemetry_exporter_source_destroy(self.handle.end())
            };
            self.schema.take();
            return call;
        }
        // SAFETY: NULL is documented.
        unsafe {
            self.raw
                .doca_telemetry_exporter_source_destroy(std::ptr::null_mut())
        }
    }

    fn destroy_contexts(&self) {
        if self.has_metrics.get() {
            let _ = self.metrics().destroy_context();
        }
        if self.has_logs.get() {
            let _ = self.logs().destroy_context();
        }
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        if self.handle.is_live() {
            let _ = self.destroy();
        }
    }
}
