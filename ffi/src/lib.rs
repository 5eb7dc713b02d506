//! DOCA's C declarations, the run-time loader, the call trace and thin wrappers.
//!
//! Find an [`Install`] and open it as a [`Doca`]. Every call then goes through [`Raw`], is recorded in a
//! [`Trace`], and comes back as a [`Call`]. A wrapper hands the library an [`Out`] or a [`Guarded`] buffer and
//! reports what it saw; it judges nothing and forbids no call order.
#![expect(unsafe_code, reason = "this crate is the boundary to C")]

mod call;
mod compat;
mod device;
mod doca;
mod error;
pub mod exporter;
mod first_seen;
mod functions;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod guarded;
mod headers;
mod layout;
mod load;
mod raw;
pub mod reader;
mod release;
mod simulator;
pub mod sys;
mod trace;

pub use call::{Call, Status};
pub use device::{
    Device, DeviceInfo, DeviceList, FunctionType, Representor, RepresentorFilter, RepresentorInfo,
    RepresentorList,
};
pub use doca::{Doca, Linked};
pub use error::DocaError;
pub use functions::{Declared, FUNCTIONS, Function, Library, signatures};
pub use guarded::{Guarded, Out, Scalar};
pub use headers::{HEADERS, headers_for};
#[doc(hidden)]
pub use layout::program;
pub use layout::{
    Basis, Difference, Field, FieldKind, LayoutError, Layouts, Origin, Place, Record, RecordLayout,
    RecordView, Subject, c_compiler,
};
pub use load::{Install, LoadError, exported_functions, tool};
pub use raw::{Raw, call_from_other_threads};
pub use release::Release;
pub use simulator::{Simulator, SimulatorError};
pub use trace::{Argument, AttributeValue, Content, Contents, Trace, TraceLog, TracedCall, Value};
