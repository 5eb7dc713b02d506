//! The client's end of the link.

use std::collections::VecDeque;
use std::fs::Permissions;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use prost::Message;
use tempfile::NamedTempFile;

use super::{Hello, SOCKET_NAME, write_length};
use crate::catalogue::crash;
use crate::exporter::faults::dts as fault;
use crate::exporter::page::{self, Kind};
use crate::exporter::points::{Point, Reading};
use crate::exporter::schema::Description;
use crate::exporter::settings::Settings;
use crate::exporter::stream::Origin;
use crate::exporter::{quirks, warn};

const SLOW_ATTACH: Duration = Duration::from_millis(300);
const MAX_UNSENT_PAGES: usize = 256;
/// The real client adds 45 bytes to the folder, and `sockaddr_un` has room for 108.
const LONGEST_SOCKETS_DIR: usize = 63;

struct Connection {
    socket: UnixStream,
    memory: NamedTempFile,
    pages: u64,
}

impl Connection {
    fn send(&mut self, page: &[u8]) -> io::Result<()> {
        self.pages += 1;
        if self.pages == 1 && fault::DROPS_FIRST_PAGE.active() {
            return Ok(());
        }
        self.memory.as_file().write_all_at(page, 0)?;
        (0..=u8::from(fault::REPEATS_PAGE.active())).try_for_each(|_| {
            write_length(&self.socket, page.len())?;
            self.socket.read_exact(&mut [0])
        })
    }

    /// DTS never speaks unasked, so anything to read is the end of the connection.
    fn is_open(&mut self) -> bool {
        let read = self
            .socket
            .set_nonblocking(true)
            .and_then(|()| self.socket.read(&mut [0]));
        self.socket.set_nonblocking(false).is_ok()
            && read.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}

pub struct Link {
    hello: Hello,
    sockets_dir: PathBuf,
    shared_memory_dir: PathBuf,
    timeout: Option<Duration>,
    tries: u32,
    window: Duration,
    connection: Option<Connection>,
    was_connected: bool,
    not_before: Instant,
    unsent: VecDeque<Vec<u8>>,
}

impl Link {
    /// An absent DTS is no error: the link tries again whenever it is used.
    pub fn open(description: &Description, settings: &Settings, origin: &Origin) -> Self {
        let timeout = Duration::from_millis(settings.socket_timeout_ms.max(1).into());
        let mut link = Self {
            hello: Hello {
                memory_file: String::new(),
                origin: origin.clone(),
                description: description.clone(),
            },
            sockets_dir: settings.sockets_dir.path(),
            shared_memory_dir: settings.shared_memory_dir.clone(),
            timeout: (!fault::TIMEOUT_IGNORED.active()).then_some(timeout),
            tries: settings.reconnect_tries.max(1).into(),
            window: Duration::from_millis(settings.reconnect_ms.into()),
            connection: None,
            was_connected: false,
            not_before: Instant::now(),
            unsent: VecDeque::new(),
        };
        if quirks::DTS_SLOW_ATTACH.active() {
            link.not_before += SLOW_ATTACH;
        } else {
            link.connect(1);
        }
        link
    }

    pub fn is_connected(&mut self) -> bool {
        if !quirks::DTS_STALE_STATUS.active() {
            self.connection.take_if(|connection| !connection.is_open());
        }
        if Instant::now() >= self.not_before {
            self.connect(1);
        }
        self.connection.is_some()
    }

    /// Says whether DTS took the page.
    pub fn send(&mut self, page: &[u8]) -> bool {
        std::thread::sleep(self.not_before.saturating_duration_since(Instant::now()));
        let just_lost = self
            .connection
            .take_if(|connection| !connection.is_open())
            .is_some();
        if just_lost && fault::FLUSH_RAISES_SIGPIPE.active() {
            crate::catalogue::break_a_pipe();
        }
        self.connect(if just_lost { self.tries } else { 1 });
        let Some(connection) = &mut self.connection else {
            if self.was_connected && fault::CRASHES_WHEN_GONE.active() {
                crash();
            }
            if quirks::DTS_KEEPS_UNSENT_PAGES.active() && self.unsent.len() < MAX_UNSENT_PAGES {
                self.unsent.push_back(page.to_vec());
            }
            return false;
        };
        // A page that gets no answer is not sent again, since DTS may still read it.
        let earlier = self
            .unsent
            .drain(..)
            .try_for_each(|page| connection.send(&page));
        if let Err(error) = earlier.and_then(|()| connection.send(&damaged(page))) {
            warn(format_args!("DTS did not confirm a page: {error}"));
            self.connection = None;
        }
        self.connection.is_some()
    }

    fn connect(&mut self, tries: u32) {
        if self.connection.is_some() || (self.was_connected && fault::NEVER_RECONNECTS.active()) {
            return;
        }
        for attempt in 1..=tries {
            match self.attach() {
                Ok(connection) => {
                    (self.connection, self.was_connected) = (Some(connection), true);
                    return;
                }
                Err(error) if attempt == tries => warn(format_args!(
                    "no DTS at {}: {error}",
                    self.sockets_dir.display()
                )),
                Err(_) => std::thread::sleep(self.window / tries),
            }
        }
    }

    fn attach(&mut self) -> io::Result<Connection> {
        if self.sockets_dir.as_os_str().len() > LONGEST_SOCKETS_DIR {
            return Err(io::Error::other("the socket's path is too long"));
        }
        let mut socket = UnixStream::connect(self.sockets_dir.join(SOCKET_NAME))?;
        socket.set_read_timeout(self.timeout)?;
        socket.set_write_timeout(self.timeout)?;
        let folder = &self.shared_memory_dir;
        let memory = tempfile::Builder::new()
            .prefix("clx_ipc_")
            .permissions(Permissions::from_mode(0o644))
            .tempfile_in(folder)
            .map_err(|error| io::Error::other(format!("cannot share memory: {error}")))?;
        let name = memory.path().file_name().unwrap_or_default();
        self.hello.memory_file = name.to_string_lossy().into_owned();
        let hello = serde_json::to_vec(&self.hello)?;
        write_length(&socket, hello.len())?;
        socket.write_all(&hello)?;
        socket.read_exact(&mut [0])?;
        Ok(Connection {
            socket,
            memory,
            pages: 0,
        })
    }
}

/// The page as the active faults leave it.
fn damaged(page: &[u8]) -> Vec<u8> {
    let mut entries: Vec<_> = page::entries(page).collect();
    if entries.len() > 1 && fault::DROPS_LAST_ENTRY.active() {
        entries.pop();
    }
    if fault::DROPS_EVERYTHING.active() {
        entries.clear();
    }
    let mut copy = Vec::with_capacity(page.len());
    for (kind, payload) in entries
        .into_iter()
        .filter(|_| !fault::DROPS_RARE_ENTRY.rarely())
    {
        match kind {
            Kind::Opaque if fault::DROPS_OPAQUE.active() => {}
            Kind::Log if fault::DROPS_LOGS.active() => {}
            Kind::Point
                if [
                    &fault::DROPS_LABELS,
                    &fault::COUNTER_WRAPS,
                    &fault::LABEL_CUT_AT_LINE_BREAK,
                ]
                .iter()
                .any(|it| it.active()) =>
            {
                page::append(&mut copy, kind, &[&damaged_point(payload).encode_to_vec()]);
            }
            Kind::Event(_) | Kind::Opaque if fault::FLIPS_BIT.active() => {
                if let Some(byte) = page::append(&mut copy, kind, &[payload])
                    .iter_mut()
                    .nth_back(4)
                {
                    *byte ^= 1;
                }
            }
            _ => {
                page::append(&mut copy, kind, &[payload]);
            }
        }
    }
    copy
}

fn damaged_point(payload: &[u8]) -> Point {
    let mut point = Point::decode(payload).unwrap_or_default();
    if fault::DROPS_LABELS.active() {
        point.labels.pop();
    }
    for label in point
        .labels
        .iter_mut()
        .filter(|_| fault::LABEL_CUT_AT_LINE_BREAK.active())
    {
        label
            .value
            .truncate(label.value.find('\n').unwrap_or(label.value.len()));
    }
    if let (Some(Reading::Counter(value)), true) =
        (&mut point.reading, fault::COUNTER_WRAPS.active())
    {
        *value &= u64::from(u32::MAX);
    }
    point
}
