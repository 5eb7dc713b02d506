//! Names a process, so that what it holds on a card can end with it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    id: u32,
    /// Tells it from a later process with the same id.
    started: Option<u64>,
}

impl Process {
    pub fn current() -> Self {
        Self::with_id(std::process::id())
    }

    fn with_id(id: u32) -> Self {
        Self {
            id,
            started: start_time(id),
        }
    }

    pub fn is_current(self) -> bool {
        self.id == std::process::id()
    }

    pub fn is_alive(self) -> bool {
        self.is_current() || (self.started.is_some() && start_time(self.id) == self.started)
    }
}

/// `None` for a process that has ended, even if nobody has waited for it yet.
fn start_time(id: u32) -> Option<u64> {
    const START_TIME_AFTER_STATE: usize = 18;
    // qemu-user makes up a process's own `stat`, and leaves its main thread's true.
    let stat = std::fs::read(format!("/proc/{id}/task/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    fields.nth(START_TIME_AFTER_STATE)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_process_is_alive_until_it_ends() {
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let process = Process::with_id(child.id());
        assert!(process.is_alive());
        assert!(
            !Process {
                started: Some(1),
                ..process
            }
            .is_alive(),
            "the id was reused"
        );
        child.wait().unwrap();
        assert!(!process.is_alive());
    }
}
