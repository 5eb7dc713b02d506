//! The machine that a run is on: its rig, its cards, its tools and its processes.

pub(crate) mod guarded;
pub mod interrupt;
pub(crate) mod kernel_log;
pub mod lease;
pub(crate) mod losses;
mod machines;
pub(crate) mod mlxlink;
pub(crate) mod os;
pub(crate) mod outside;
pub(crate) mod platform;
pub(crate) mod reproducer;
pub mod rig;
mod setup;
mod stop;
pub(crate) mod tool;
pub(crate) mod via;
pub(crate) mod worker;

pub use platform::{FoundPort, Platform, sysfs_text};
pub use setup::{Options, Setup, Target};
pub(crate) use stop::{Cause, PROVIDE_LAYOUTS};
pub use stop::{Outcome, Stop};
