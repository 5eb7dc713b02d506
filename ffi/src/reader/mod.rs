//! Thin wrappers for the six reader domains.
//!
//! Each domain implements [`Kind`] for its opaque C type, and adds one method for each
//! other C function to its own [`Context`] type. A wrapper has the name of its C function, without
//! the prefix `doca_telemetry_DOMAIN_`. Where a case goes through a whole family of functions, such
//! as every setter, an enum chooses among them.

pub mod adp_retx;
mod context;
pub mod diag;
pub mod dpa;
mod filled;
pub mod pcc;
pub mod pci;
pub mod phy;

pub use context::{
    Context, Create, Getter, Kind, NullCall, Query, Step, Support, ask, is_supported,
};
pub use filled::Fill;
