//! Publishing records through the exporter library.
//!
//! ```
//! # use doca_hil_harness::prelude::*;
//! # use doca_hil_harness::exporter::{PrivateSchema, RecordType, events};
//! # use doca_hil_harness::ledger::Ledger;
//! # fn case(dut: &Dut) -> Outcome {
//! let schema = PrivateSchema::new(dut)?;  // a data root of its own, and no output yet
//! legal(schema.set_file_write_enabled())?;
//! let typed = schema.register(RecordType::plain("sample"))?;
//! let source = schema.launch()?;          // starts the schema and one source
//! let mut ledger = Ledger::new(dut.marker(), "records");
//! typed.publish(&source, &mut ledger, events(dut))?;
//! legal(source.flush())?;
//! schema.finish([source])
//! # }
//! ```

mod cell;
pub(crate) mod collectx;
mod column;
pub(crate) mod files;
mod misuse;
mod netflow;
mod record;
mod recording;
mod schema;
mod soak;

pub use super::leaks::{Footprint, Workload};
pub use collectx::Plugin;
pub use column::{Column, Value};
pub use doca_hil_ffi::exporter::{
    Attribute, AttributeType, BaseHistogram, EventType, Exporter, Field, FieldType, Histogram,
    IpcStatus, LabelSet, Logs, Metrics, Netflow, NetflowField, Null, Opaque, Resource, Schema,
    Scope, ScopeSpec, Source as EventSource, Template, Type, with_null,
};
pub use files::{DataFile, DataFiles};
pub use misuse::{expect_no_retry_code, expect_null_refused};
pub use netflow::LoopbackNetflow;
pub use record::{OpaqueType, RecordType, Records, Typed};
pub use recording::{OrdinaryUser, Recording};
pub use schema::{PrivateSchema, build_field, build_type, new_data_root, path_text};

use crate::{Dut, Layer, Outcome, Stop};

/// In bytes, as the API reference gives it.
pub const DEFAULT_BUFFER_SIZE: u64 = 60_000;

impl Dut {
    /// Loads DOCA on first use. Bind listeners and set variables before that.
    pub fn exporter(&self) -> Outcome<Exporter> {
        Ok(self.doca()?.exporter())
    }
}

/// How many records a multi-event smoke publishes.
pub fn events(dut: &Dut) -> u64 {
    dut.options().events() as u64
}

/// Blocks the case unless headers confirm the layout of a log attribute's value, which no public
/// source gives. A scope with several keys depends on it.
pub fn require_attribute_layout(dut: &Dut) -> Outcome {
    const VALUE: &str = "doca_telemetry_exporter_otlp_attribute_value";
    let layouts = dut.layouts()?;
    layouts.layout(VALUE)?;
    let mut differences = layouts.differences_from_ours().into_iter();
    match differences.find(|difference| difference.name == VALUE) {
        None => Ok(()),
        Some(difference) => Err(Stop::blocked(
            Layer::Install,
            difference,
            "use a doca-hil that knows this DOCA release",
        )),
    }
}
