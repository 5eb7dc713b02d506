//! The reader verbs, written once. A domain supplies its calls and its invariants.
//!
//! | Verb | Here | The domain supplies |
//! | --- | --- | --- |
//! | `cap` | [`cap`] | its [`cap::Questions`] |
//! | `lifecycle` | [`lifecycle`] | a function that makes a context which is ready to start |
//! | `read` | [`Reading::expect_plausible`] | its reads, and what must agree between them |
//! | `cadence` | [`Cadence::expect_consistent_reads`] | a [`Reading`] |
//! | `load` | [`Cadence::idle_load_idle`] | the same reading, and which counters follow traffic |

pub mod adp_retx;
mod cadence;
pub mod cap;
pub mod diag;
pub mod dpa;
pub mod fields;
pub mod lifecycle;
mod load;
pub mod pcc;
pub mod pci;
mod phase;
pub mod phy;
mod reading;
mod refresh;
mod soak;
pub(crate) mod timing;

pub use cadence::{Cadence, Run, Turn};
pub use load::Phases;
pub use phase::Phase;
pub use reading::{Reading, advance};
pub use refresh::{Refresh, allowing_for_refresh};
pub use timing::rounds;
