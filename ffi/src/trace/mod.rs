//! The call trace: a ring in a mapped file, so that it outlives a crash and costs no system call.
//!
//! [`Trace`] writes it, [`TraceLog`] reads it, and `format` is what they agree on.

mod contents;
pub(crate) mod format;
mod log;
mod value;
mod writer;

pub use contents::{AttributeValue, Content, Contents};
pub use log::{Argument, TraceLog, TracedCall};
pub use value::Value;
pub(crate) use value::{Kind, Word};
pub use writer::Trace;
