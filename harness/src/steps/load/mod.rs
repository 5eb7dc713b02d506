//! Traffic through a port, and second readings to judge its counters by.

mod commands;
pub(crate) mod second_reading;
mod tolerance;
mod totals;
mod traffic;
pub(crate) mod witness;

pub use commands::{Commands, commands_for};
pub use second_reading::{STIMULI, second_reading, stimulate};
pub use tolerance::{Bracket, expect_follows, follows, is_tight};
pub use totals::{Quantity, Totals};
pub use traffic::{TRAFFIC, Traffic};
pub use witness::Witness;
