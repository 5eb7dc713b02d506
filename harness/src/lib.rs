//! What a case may say, and the runner that executes it.
//!
//! A case is a function in `suites/`. The first paragraph of its doc comment is its clause, and
//! its module gives its id:
//!
//! ```
//! use doca_hil_harness::prelude::*;
//! use doca_hil_harness::reader::phy::{self, PHY};
//!
//! /// A PHY context that has refused a second start can still be stopped.
//! #[case(
//!     clause = "EXAMPLE-001",
//!     standing = Required,        // or Advised, Unspecified
//!     source = Source::Function("doca_telemetry_phy_start"),
//!     since = (3, 3),             // optional: only observed on earlier releases
//!     profile = Smoke,            // optional: the smallest profile that holds it
//!     needs = [PHY],              // optional: see `Need`
//!     catches = ["phy-second-start-accepted"],
//! )]
//! fn a_refused_start_changes_nothing(dut: &Dut) -> Outcome {
//!     let phy = phy::create(dut)?;
//!     legal(phy.start())?;
//!     expect(phy.start()).fails_with(DocaError::BAD_STATE)?;
//!     expect(phy.stop()).succeeds()
//! }
//! ```
//!
//! - [`expect`], [`expect_eq`] and [`expect_that`] judge the clause. A case that never calls one
//!   cannot pass.
//! - [`legal`] wraps a call that only sets the scene. It must work whatever the clause's standing.
//! - `route_smoke = true` marks the case that sends the first, single record over a route. Once that
//!   has been lost twice, other cases do not wait their whole deadline for records of its kind.
//! - [`Dut`] is the device under test, and takes the case's evidence.
//! - [`Stop`] ends a case that cannot reach its question.
//!
//! Each case runs in a process of its own, and `reader::` cases once per port.

mod case;
pub mod check;
mod compat;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod lab;
pub mod runner;
mod steps;

pub use case::{
    Armed, Capability, Case, Catalogue, Dut, Expectation, Helper, HelperProcess, Lab, Need, Source,
    expect, expect_eq, expect_that, legal, pause, read_patiently, wait_until,
};
pub use doca_hil_ffi::{self as ffi, Call, DocaError};
pub use doca_hil_macros::case;
pub use doca_hil_receivers as receivers;
pub use doca_hil_reports::{Layer, Plot, PlotKind, Profile, Series, Standing};
pub use lab::{Outcome, Stop, rig};
pub use runner::doctor;
pub use steps::{
    climb, delivery, exporter, install, ledger, load, program, reader, sequences, soak, throughput,
};
#[doc(hidden)]
pub use {case::RouteSmoke, inventory};

/// The released name of [`Helper`].
pub use case::Helper as Role;
/// The released name of [`HelperProcess`].
pub use case::HelperProcess as Companion;

/// The names that nearly every case uses.
pub mod prelude {
    pub use crate::{
        Call, DocaError, Dut, Layer, Need, Outcome, Source, Stop, case, expect, expect_eq,
        expect_that, legal,
    };
}
