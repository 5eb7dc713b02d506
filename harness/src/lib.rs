//! What a case may say, and the runner that executes it.
//!
//! A case is a function in `suites/`. The first paragraph of its doc comment is its clause, and
//! its module gives its id:
//!
//! ```text
//! /// A diag context refuses to start before it has been configured.
//! #[case(
//!     clause = "DIAG-LIFECYCLE-002",
//!     standing = Required,                // or Advised, Unspecified
//!     source = Source::Function("doca_telemetry_diag_start"),
//!     since = (3, 0),                     // optional: only observed on earlier releases
//!     profile = Smoke,                    // optional: the smallest profile that holds it
//!     needs = [DIAG],                     // optional: see `Need`
//!     catches = ["diag-starts-unconfigured"],
//! )]
//! fn start_needs_a_configuration(dut: &Dut) -> Outcome {
//!     let diag = legal(dut.device()?.diag_create(false))?;
//!     expect(diag.start()).fails_with(DocaError::BAD_STATE)?;
//!     // The same call must work in order, or the refusal proves nothing.
//!     configure(&diag)?;
//!     expect(diag.start()).succeeds()
//! }
//! ```
//!
//! - [`expect`], [`expect_eq`] and [`expect_that`] judge the clause. A case that never calls one
//!   cannot pass.
//! - [`legal`] wraps a call that only sets the scene. It must work whatever the clause's standing.
//! - [`Dut`] is the device under test, and takes the case's evidence.
//! - [`Stop`] ends a case that cannot reach its question.
//!
//! Each case runs in a process of its own, and `reader::` cases once per port.

mod case;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod lab;
pub mod runner;
mod steps;

pub use case::{
    Armed, Capability, Case, Catalogue, Companion, Dut, Expectation, Lab, Need, Role, Source,
    expect, expect_eq, expect_that, legal, read_patiently, wait_until,
};
pub use doca_hil_ffi::{self as ffi, Call, DocaError};
pub use doca_hil_macros::case;
pub use doca_hil_receivers as receivers;
pub use doca_hil_reports::{Layer, Plot, PlotKind, Profile, Series, Standing};
#[doc(hidden)]
pub use inventory;
pub use lab::{Outcome, Stop, rig};
pub use runner::doctor;
pub use steps::{delivery, exporter, install, ledger, load, reader, sequences, throughput};

/// The names that nearly every case uses.
pub mod prelude {
    pub use crate::{
        Call, DocaError, Dut, Layer, Need, Outcome, Source, Stop, case, expect, expect_eq,
        expect_that, legal,
    };
}
