//! The process that loads DOCA, and how its parent starts it and reads what it left behind.

mod account;
mod ending;
pub(crate) mod log;
mod process;
mod state;
mod work_dir;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::lab::rig::PciAddress;
pub(crate) use account::{Account, Event};
pub(crate) use ending::{fault_name, outcome};
pub use process::own_command;
pub(crate) use process::{COLLECTX_LOG_LEVEL, EXPORTER_VARIABLES, Ended, Exit, Worker};
pub(crate) use state::{
    appending, become_worker, checks, count_check, count_checks, emit, has_left_contract,
    load_doca_once, loaded_doca, open_events, will_exit, without_evidence,
};
pub(crate) use work_dir::WorkDir;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub task: Task,
    pub port: Option<PciAddress>,
    pub marker: u64,
    pub setup_file: PathBuf,
    pub dir: WorkDir,
}

/// How a case waits for records that do not come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Waits {
    InFull,
    /// In full, and it tells its parent what is overdue and what is lost.
    AsASmoke,
    /// Briefly for what a smoke has lost twice, and else in full.
    UnlessLost,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Say which DOCA this is, and which ports it lists.
    Identify,
    /// Say which of these cases are unsupported.
    Screen(Vec<String>),
    Case(String, Waits),
    /// Run the named helper with an argument.
    Helper(String, String),
}
