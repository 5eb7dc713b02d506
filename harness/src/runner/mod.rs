//! The supervisor: plans a run, and executes each case in a worker under a deadline and a lease.

mod environment;
pub mod interrupt;
pub(crate) mod judge;
pub mod lease;
mod plan;
pub(crate) mod platform;
mod schedule;
mod setup;
mod supervisor;

use std::io;

use doca_hil_reports::RecordError;

pub use crate::worker::{own_command, worker_main};
pub use environment::{describe_environment, target_change};
pub use plan::{Selection, plan};
pub use platform::{FoundPort, Platform, sysfs_text};
pub use schedule::{Progress, run_all};
pub use setup::{Options, Setup, Target};
pub use supervisor::Supervisor;

/// A reason why a run cannot begin, or cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("{0}")]
    Target(String),
    #[error("no case matches {filter:?}; {remedy}")]
    NoMatch { filter: String, remedy: String },
    #[error(
        "the disk that holds {0} is full; free some space, then add --resume to finish the run"
    )]
    DiskFull(String),
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error("cannot run a worker: {0}")]
    Worker(#[from] io::Error),
}
