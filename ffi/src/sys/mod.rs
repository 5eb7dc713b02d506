//! The C declarations of `ffi/include`, as bindgen renders them for the newest release.
//!
//! Enums and `doca_error_t` are open integers, because later releases add values. The size of a struct
//! here is not its size in a real DOCA: read those through `Layouts`.
#![expect(non_camel_case_types, reason = "the names are DOCA's")]

use libc::FILE;

pub use generated::*;

#[expect(
    clippy::undocumented_unsafe_blocks,
    clippy::missing_safety_doc,
    reason = "bindgen writes no comments"
)]
mod generated {
    use super::FILE;
    include!("generated.snap.rs");
}

/// The PHY structs whose layout in DOCA 3.4 differs from the newest.
#[expect(
    clippy::undocumented_unsafe_blocks,
    reason = "bindgen writes no comments"
)]
pub mod release_3_4 {
    use super::*;
    include!("generated_3_4.snap.rs");
}

pub const DOCA_TELEMETRY_EXPORTER_HISTOGRAM_TIMESTAMP_NO_CHANGE: u64 = u64::MAX;
pub const DOCA_TELEMETRY_EXPORTER_OTLP_LOGS_INVALID_ID: usize = usize::MAX;
