//! Opens a file that a user named, which may be a pipe.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags, fcntl_setfl, open};

/// A writer that was started beside us has opened its end by then.
const WRITER_WAIT: Timespec = Timespec {
    tv_sec: 2,
    tv_nsec: 0,
};

/// As [`File::open`], but a named pipe that nothing writes to is an error, and no wait without end.
pub fn open_input(path: &Path) -> io::Result<impl Read + use<>> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut file = File::from(open(path, flags, Mode::empty())?);
    let mut first = Vec::new();
    if file.metadata()?.file_type().is_fifo()
        && poll(&mut [PollFd::new(&file, PollFlags::IN)], Some(&WRITER_WAIT))? == 0
    {
        match (&mut file).take(1).read_to_end(&mut first) {
            Ok(0) => return Err(io::Error::other("it is a pipe that nothing writes to")),
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
            _ => {}
        }
    }
    fcntl_setfl(&file, OFlags::empty())?;
    Ok(Cursor::new(first).chain(file))
}
