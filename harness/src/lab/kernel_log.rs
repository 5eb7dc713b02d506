//! The kernel's messages from the time of one case.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::OpenOptionsExt;

const DEVICE: &str = "/dev/kmsg";
/// A read gives one whole message, and fails if the buffer is too small for it.
const LONGEST_MESSAGE: usize = 8192;
const MOST_MESSAGES: usize = 2000;

pub(crate) struct KernelLog(io::Result<File>);

impl KernelLog {
    /// The kernel's clock is not the process's, so this holds a place in the log and not a time.
    pub fn from_now() -> Self {
        let mut options = File::options();
        let opened = options
            .read(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(DEVICE);
        Self(opened.and_then(|mut file| file.seek(SeekFrom::End(0)).map(|_| file)))
    }

    /// What has been logged since, as `dmesg` prints it, or else why that is not known.
    pub fn text(self) -> String {
        match self.0.map(messages) {
            Ok(text) if text.is_empty() => "The kernel logged nothing during the case.\n".into(),
            Ok(text) => text,
            Err(error) => format!(
                "The kernel's messages are unknown, since {DEVICE} cannot be read: {error}.\n\
                 Run as root, or set kernel.dmesg_restrict to 0.\n"
            ),
        }
    }
}

fn messages(mut log: impl Read) -> String {
    let (mut text, mut buffer) = (String::new(), [0; LONGEST_MESSAGE]);
    for _ in 0..MOST_MESSAGES {
        match log.read(&mut buffer) {
            Ok(length @ 1..) => text.extend(line(&String::from_utf8_lossy(&buffer[..length]))),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                text += "[the kernel has overwritten some messages]\n";
            }
            _ => return text,
        }
    }
    text + "[further messages are left out]\n"
}

/// A record is `PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;TEXT`, with further lines for machines.
fn line(record: &str) -> Option<String> {
    let (head, text) = record.lines().next()?.split_once(';')?;
    let time: u64 = head.split(',').nth(2)?.parse().ok()?;
    Some(format!(
        "[{:5}.{:06}] {text}\n",
        time / 1_000_000,
        time % 1_000_000
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_read_as_dmesg_prints_them() {
        let first = "3,901,5140900,-;mlx5_core 0000:03:00.0: poll_health; failed\n SUBSYSTEM=pci\n";
        let log = first
            .as_bytes()
            .chain(&b"no record"[..])
            .chain(&b"6,902,7000001,c;next\n"[..]);
        assert_eq!(
            messages(log),
            "[    5.140900] mlx5_core 0000:03:00.0: poll_health; failed\n[    7.000001] next\n"
        );
    }

    #[test]
    fn an_unreadable_log_is_not_called_empty() {
        let text = KernelLog(Err(io::ErrorKind::PermissionDenied.into())).text();
        assert!(
            text.contains("unknown") && text.contains("dmesg_restrict"),
            "{text}"
        );
    }
}
