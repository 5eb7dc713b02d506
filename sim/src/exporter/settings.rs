//! The settings that schemas and NetFlow have in common, with their documented defaults.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::faults::file as fault;
use super::quirks;

pub const DEFAULT_BUF_SIZE: u64 = 60_000;
pub const DEFAULT_DATA_ROOT: &str = "/opt/mellanox/doca/services/telemetry/data/";
const DEFAULT_SOCKETS_DIR: &str = "/opt/mellanox/doca/services/telemetry/ipc_sockets";
const DEFAULT_SHARED_MEMORY_DIR: &str = "/dev/shm";

/// A string from a setter.
#[derive(Clone)]
pub enum Text {
    Copied(OsString),
    /// Read from the caller's memory each time that it is needed.
    Borrowed(Arc<dyn Fn() -> OsString + Send + Sync>),
}

impl Text {
    pub fn get(&self) -> OsString {
        match self {
            Self::Copied(text) => text.clone(),
            Self::Borrowed(read) => read(),
        }
    }

    pub fn lossy(&self) -> String {
        self.get().to_string_lossy().into_owned()
    }

    pub fn path(&self) -> PathBuf {
        self.get().into()
    }
}

impl Default for Text {
    fn default() -> Self {
        "".into()
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::Copied(text.into())
    }
}

#[derive(Clone)]
pub struct Settings {
    pub buf_size: u64,
    pub data_root: Text,
    pub file_write: bool,
    pub max_file_size: usize,
    pub max_file_age_us: u64,
    pub ipc: bool,
    pub sockets_dir: Text,
    pub shared_memory_dir: PathBuf,
    pub reconnect_ms: u32,
    pub reconnect_tries: u8,
    pub socket_timeout_ms: u32,
    pub opaque_events: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            buf_size: if fault::DEFAULT_BUFFER_SIZE_WRONG.active() {
                6_000
            } else {
                DEFAULT_BUF_SIZE
            },
            data_root: DEFAULT_DATA_ROOT.into(),
            file_write: false,
            max_file_size: if quirks::FILE_DECIMAL_MEGABYTE.active() {
                1_000_000
            } else {
                1 << 20
            },
            max_file_age_us: 3_600_000_000,
            ipc: false,
            sockets_dir: DEFAULT_SOCKETS_DIR.into(),
            shared_memory_dir: std::env::var_os("DOCA_SIM_DTS_SHM")
                .filter(|dir| !dir.is_empty())
                .map_or_else(|| DEFAULT_SHARED_MEMORY_DIR.into(), PathBuf::from),
            reconnect_ms: 100,
            reconnect_tries: 3,
            socket_timeout_ms: 3_000,
            opaque_events: false,
        }
    }
}

impl Settings {
    pub fn has_default_root(&self) -> bool {
        self.data_root.get() == DEFAULT_DATA_ROOT
    }

    pub fn writes_files(&self) -> bool {
        self.file_write || (fault::WRITTEN_WHEN_DISABLED.active() && !self.has_default_root())
    }
}
