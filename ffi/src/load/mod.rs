//! Finding DOCA's libraries and opening them.

pub(crate) mod elf;
mod error;
mod install;
mod library;
pub mod tool;

pub use elf::exported_functions;
pub use error::LoadError;
pub use install::Install;
pub(crate) use library::Opened;
