//! Traffic through a port, other stimuli, and second readings to judge its counters by.

mod commands;
pub(crate) mod elsewhere;
mod meter;
mod stimulus;
mod symptom;
mod tolerance;
mod totals;
mod traffic;
pub(crate) mod witness;

#[allow(deprecated)]
pub use crate::compat::stimuli::{STIMULI, second_reading, stimulate};
pub use crate::lab::rig::Stimulus;
pub use commands::{Commands, commands_for};
pub use elsewhere::{Rise, read_elsewhere};
pub use stimulus::{CONGESTION, DPA_WORK, PCIE_ERRORS, Provocation, RETRANSMISSIONS};
pub(crate) use symptom::amount;
pub(crate) use tolerance::expect_port_follows;
pub use tolerance::{Bracket, expect_follows, follows, is_tight};
pub use totals::{Quantity, Totals};
pub use traffic::{TRAFFIC, Traffic};
pub use witness::Witness;
