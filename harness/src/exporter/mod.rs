//! Publishing records through the exporter library.
//!
//! ```text
//! let schema = PrivateSchema::new(dut)?;              // a data root of its own, and no output yet
//! legal(schema.set_file_write_enabled())?;
//! let typed = schema.register(RecordType::plain("sample"))?;
//! let source = schema.launch()?;                      // starts the schema and one source
//! let mut ledger = Ledger::new(dut.marker(), "records");
//! typed.publish(&source, &mut ledger, events(dut))?;
//! legal(source.flush())?;
//! schema.finish([source])?;
//! ```

mod column;
mod record;
mod schema;

pub use column::{Column, Value};
pub use doca_hil_ffi::exporter::{
    Attribute, AttributeType, BaseHistogram, EventType, Exporter, Field, FieldType, Histogram,
    IpcStatus, LabelSet, Logs, Metrics, Netflow, NetflowField, Null, Opaque, Resource, Schema,
    Scope, ScopeSpec, Source as EventSource, Template, Type, with_null,
};
pub use record::{OpaqueType, RecordType, Records, Typed};
pub use schema::{PrivateSchema, build_field, build_type, new_data_root, path_text};

use crate::{Dut, Outcome};

impl Dut {
    /// Loads DOCA on first use. Bind listeners and set variables before that.
    pub fn exporter(&self) -> Outcome<Exporter> {
        Ok(self.doca()?.exporter())
    }
}

/// How many records a multi-event smoke publishes.
pub fn events(dut: &Dut) -> u64 {
    dut.rig().events.map_or(100, |events| events.get().into())
}
