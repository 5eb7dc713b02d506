//! The words that every case may use.

mod armed;
mod companion;
mod dut;
mod evidence;
mod expect;
mod iteration;
mod obstacle;
mod stop;
mod user;

pub use armed::Armed;
pub(crate) use armed::ArmedRecord;
pub use companion::{Companion, Role};
pub use dut::Dut;
pub use expect::{Expectation, expect, expect_eq, expect_that, legal};
pub use iteration::{read_patiently, wait_until};
pub(crate) use stop::Cause;
pub use stop::{Outcome, Stop};
pub(crate) use user::User;
