//! Wrappers for `libdoca_telemetry_exporter`: one method for each C function.
//!
//! Calls may come in any order, and [`with_null`] makes those that take a NULL. What would be
//! undefined behaviour, such as a short record or a handle used after its end, is a mistake in the
//! harness and panics. Whatever is dropped undestroyed is destroyed in the customary order.

mod arguments;
pub mod collectx;
mod event_type;
mod logs;
mod metrics;
mod netflow;
mod schema;
mod source;

pub use arguments::{Null, with_null};
pub use event_type::{EventType, Field, FieldType, Type};
pub use logs::{Attribute, AttributeType, Logs, Resource, Scope, ScopeSpec};
pub use metrics::{BaseHistogram, Histogram, LabelSet, Metrics};
pub use netflow::{Netflow, NetflowField, Template};
pub use schema::Schema;
pub use source::{IpcStatus, Opaque, Source};

use std::ptr;

use crate::{Call, Doca, Out};
use arguments::scalar;

/// The calls that need no handle.
#[derive(Clone, Copy)]
pub struct Exporter(&'static Doca);

impl Doca {
    pub fn exporter(&'static self) -> Exporter {
        Exporter(self)
    }
}

impl Exporter {
    /// Probably microseconds since the Unix epoch.
    pub fn timestamp(self) -> Call<u64> {
        // SAFETY: the output is valid, or NULL as documented.
        scalar(|out| unsafe { self.0.raw().doca_telemetry_exporter_get_timestamp(out) })
    }

    /// Asks for a schema with a NULL name. Also says whether the output was set to NULL.
    pub fn schema_init_without_name(self) -> (Call<()>, bool) {
        // SAFETY: the output is valid, and a NULL name is documented.
        nulls_output(|out| unsafe {
            self.0
                .raw()
                .doca_telemetry_exporter_schema_init(ptr::null(), out)
        })
    }

    /// Asks for a source of a NULL schema. Also says whether the output was set to NULL.
    pub fn source_create_without_schema(self) -> (Call<()>, bool) {
        // SAFETY: the output is valid, and a NULL schema is documented.
        nulls_output(|out| unsafe {
            self.0
                .raw()
                .doca_telemetry_exporter_source_create(ptr::null_mut(), out)
        })
    }
}

fn nulls_output<T>(create: impl FnOnce(*mut *mut T) -> Call<()>) -> (Call<()>, bool) {
    let mut out = Out::new();
    let call = create(out.as_mut_ptr()).with_defect(out.overrun());
    (call, out.get().is_null())
}
