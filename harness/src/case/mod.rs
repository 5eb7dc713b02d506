//! The words that every case may use.

mod armed;
mod catalogue;
pub(crate) mod devices;
mod dut;
mod evidence;
mod expect;
mod helper;
mod iteration;
mod library;
mod obstacle;
mod outside;
mod patience;
mod replay;
mod user;

pub use armed::Armed;
pub(crate) use armed::ArmedRecord;
pub use catalogue::{Capability, Case, Catalogue, Lab, Need, RouteSmoke, Source};
pub use dut::Dut;
pub use expect::{Expectation, expect, expect_eq, expect_that, legal};
pub use helper::{Helper, HelperProcess};
pub use iteration::{pause, read_patiently, wait_until};
pub(crate) use patience::{Lack, Patience};
pub(crate) use user::User;

use crate::{Outcome, Stop};
