//! The process that loads DOCA, and how its parent starts it and reads what it left behind.

mod account;
mod identify;
pub(crate) mod log;
mod main;
mod process;
mod state;
mod work_dir;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::rig::PciAddress;
pub(crate) use account::{Account, Event};
pub(crate) use identify::{list_devices, physical_function};
pub use main::worker_main;
pub use process::own_command;
pub(crate) use process::{COLLECTX_LOG_LEVEL, Ended, Exit, Worker};
pub(crate) use state::{count_check, count_checks, emit, load_doca, loaded_doca};
pub(crate) use work_dir::WorkDir;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub task: Task,
    pub port: Option<PciAddress>,
    pub marker: u64,
    pub setup_file: PathBuf,
    pub dir: WorkDir,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Say which DOCA this is, and which ports it lists.
    Identify,
    /// Say which of these cases are unsupported.
    Screen(Vec<String>),
    Case(String),
    /// Play the named role with an argument.
    Role(String, String),
}
