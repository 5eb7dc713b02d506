//! The supervisor: plans a run, and executes each case in a worker under a deadline and a lease.

mod check;
pub mod doctor;
mod domains;
mod environment;
mod health;
mod identify;
mod judge;
mod plan;
mod schedule;
mod smokes;
mod supervisor;
mod worker;

use std::io;

use doca_hil_reports::RecordError;

pub use crate::lab::worker::own_command;
pub use crate::lab::{FoundPort, Options, Platform, Setup, Target, interrupt, lease, sysfs_text};
pub use check::{Invocation, check_program};
pub use domains::rig_template;
pub use environment::{describe_environment, target_change};
pub use plan::{Selection, plan, terms};
pub use schedule::{Progress, run_all};
pub use supervisor::Supervisor;
pub use worker::worker_main;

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
