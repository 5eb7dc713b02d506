//! The link to the stand-in DTS. The real protocol is closed; this one only has the same two halves.
//!
//! The client connects to the socket, makes a `clx_ipc_*` file in `/dev/shm` and sends a
//! [`Hello`] that names it. For each page it fills that file, sends the length and awaits [`ACK`].

mod link;

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::link::Link;
use super::schema::Description;
use super::stream::{MAX_PAGE, Origin};

pub const SOCKET_NAME: &str = "doca_hil_sim_dts.sock";
pub const ACK: u8 = 6;
/// One entry can be larger than its buffer.
const MAX_MESSAGE: usize = 2 * MAX_PAGE;
/// The room in `sockaddr_un`, less the NUL.
const MAX_SOCKET_PATH: usize = 107;

#[derive(Clone, Serialize, Deserialize)]
pub struct Hello {
    pub memory_file: String,
    pub origin: Origin,
    pub description: Description,
}

/// For the service, which in its container has a short path to `dir`, however long the host's is.
pub fn at_socket<T>(dir: &Path, operation: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
    let path = dir.join(SOCKET_NAME);
    if path.as_os_str().len() <= MAX_SOCKET_PATH {
        return operation(path);
    }
    let held = File::options()
        .read(true)
        .custom_flags(libc::O_PATH)
        .open(dir)?;
    operation(format!("/proc/self/fd/{}/{SOCKET_NAME}", held.as_raw_fd()).into())
}

fn write_length(mut socket: impl Write, length: usize) -> io::Result<()> {
    socket.write_all(&(length as u64).to_le_bytes())
}

pub fn read_length(mut socket: impl Read) -> io::Result<usize> {
    let mut bytes = [0; 8];
    socket.read_exact(&mut bytes)?;
    let length = usize::try_from(u64::from_le_bytes(bytes))
        .ok()
        .filter(|length| *length <= MAX_MESSAGE);
    length.ok_or_else(|| io::Error::other(format!("a message exceeds {MAX_MESSAGE} bytes")))
}
