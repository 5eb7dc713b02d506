//! Which process a container or a folder belongs to, in a form that outlives the process.

use std::os::unix::fs::MetadataExt;
use std::{fmt, fs, io};

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

/// A process id alone is reused, and means another process in another namespace or boot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    boot: String,
    pid_namespace: u64,
    pid: i32,
    started: u64,
}

impl Owner {
    pub(crate) fn current() -> io::Result<Self> {
        let (_, started) = state_and_start(&std::process::id().to_string())?;
        Ok(Self {
            boot: fs::read_to_string("/proc/sys/kernel/random/boot_id")?
                .trim()
                .to_owned(),
            pid_namespace: fs::metadata("/proc/self/ns/pid")?.ino(),
            pid: rustix::process::getpid().as_raw_nonzero().get(),
            started,
        })
    }

    pub(crate) fn parse(label: &str) -> Option<Self> {
        let [boot, pid_namespace, pid, started] = label.split('/').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self {
            boot: boot.to_owned(),
            pid_namespace: pid_namespace.parse().ok()?,
            pid: pid.parse().ok().filter(|&pid| pid > 0)?,
            started: started.parse().ok()?,
        })
    }

    /// True only when `observer` can prove it.
    pub(crate) fn is_dead(&self, observer: &Self, created_before_boot: bool) -> bool {
        if self.boot != observer.boot {
            // Another boot id may also be another machine that shares this Docker engine.
            return created_before_boot;
        }
        if self.pid_namespace != observer.pid_namespace {
            return false;
        }
        match state_and_start(&self.pid.to_string()) {
            Ok((state, started)) => started != self.started || state == "Z",
            // /proc may hide other users' processes; the null signal does not.
            Err(_) => Pid::from_raw(self.pid)
                .is_some_and(|pid| test_kill_process(pid) == Err(Errno::SRCH)),
        }
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}/{}/{}/{}",
            self.boot, self.pid_namespace, self.pid, self.started
        )
    }
}

/// Fields 3 and 22 of `/proc/PID/stat`. Field 2, the name, may hold anything.
fn state_and_start(pid: &str) -> io::Result<(String, u64)> {
    // qemu-user makes up a process's own `stat`, and leaves its main thread's true.
    let stat = fs::read(format!("/proc/{pid}/task/{pid}/stat"))?;
    String::from_utf8_lossy(&stat)
        .rsplit_once(')')
        .and_then(|(_, rest)| {
            let mut fields = rest.split_whitespace();
            Some((fields.next()?.to_owned(), fields.nth(18)?.parse().ok()?))
        })
        .ok_or_else(|| io::Error::other(format!("/proc/{pid}/stat has an unknown format")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_provably_dead_owner_is_dead() {
        let me = Owner::current().unwrap();
        assert_eq!(Owner::parse(&me.to_string()).as_ref(), Some(&me));
        assert!(!me.is_dead(&me, false));

        let earlier_user_of_my_pid = Owner {
            started: me.started - 1,
            ..me.clone()
        };
        assert!(earlier_user_of_my_pid.is_dead(&me, false));

        let gone = Owner {
            pid: i32::MAX,
            ..me.clone()
        };
        assert!(gone.is_dead(&me, false));

        let out_of_sight = Owner {
            pid_namespace: 1,
            ..gone
        };
        assert!(!out_of_sight.is_dead(&me, false));

        let other_boot = Owner {
            boot: "other".into(),
            ..me.clone()
        };
        assert!(other_boot.is_dead(&me, true));
        assert!(!other_boot.is_dead(&me, false));
    }
}
