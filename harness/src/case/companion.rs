//! A second process for a case: another owner of a card, or a call too risky to make in place.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::{Dut, Outcome, Stop, wait_until};
use crate::lab::rig::PciAddress;
use crate::lab::worker::{Event, Job, Task, WorkDir, Worker};
use crate::lab::{reproducer, worker};

/// Work that can be done in a process of its own. Declare it with [`role!`](crate::role).
pub struct Role {
    pub name: &'static str,
    /// Takes an argument from whoever started it, and gives an answer back.
    pub play: fn(&Dut, &str) -> Outcome<String>,
}

inventory::collect!(Role);

/// `role!(pub HOLD_DIAG = hold_diag);` declares a [`Role`] that the function plays.
#[macro_export]
macro_rules! role {
    ($(#[$doc:meta])* $visibility:vis $name:ident = $play:path) => {
        $(#[$doc])*
        $visibility const $name: $crate::Role = $crate::Role {
            name: stringify!($name),
            play: $play,
        };
        $crate::inventory::submit!($name);
    };
}

impl Role {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        inventory::iter::<Self>
            .into_iter()
            .find(|role| role.name == name)
    }
}

/// Dropping it kills the process.
pub struct Companion {
    worker: Worker,
    port: Option<PciAddress>,
    limit: Duration,
}

impl Dut {
    /// Starts a fresh process that plays `role` on the port under test, with this case's marker.
    pub fn companion(&self, role: &Role, argument: &str) -> Outcome<Companion> {
        self.companion_at(self.port, role, argument)
    }

    pub fn companion_at(
        &self,
        port: Option<PciAddress>,
        role: &Role,
        argument: &str,
    ) -> Outcome<Companion> {
        static STARTED: AtomicU32 = AtomicU32::new(1);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let job = Job {
            task: Task::Role(role.name.into(), argument.into()),
            port,
            marker: self.marker,
            setup_file: self.setup_file.clone(),
            dir: WorkDir::create(self.dir.path(), &folder_of(number))?,
        };
        // Half, so that the case outlives a companion that hangs and can name its call.
        let limit = self.options().case_timeout() / 2;
        self.extend_deadline(limit);
        let worker = Worker::start(&self.setup, job)?;
        Ok(Companion {
            worker,
            port,
            limit,
        })
    }

    /// Removes the evidence of the companion that was started as the `number`th.
    pub(crate) fn discard_companion(&self, number: u32) {
        let _ = fs_err::remove_dir_all(self.dir.path().join(folder_of(number)));
    }

    /// In a role: tells the case that all is in place, and waits until it calls `finish`.
    pub fn hold(&self) -> Outcome {
        worker::emit(&Event::Holding);
        io::stdin().read_to_end(&mut Vec::new())?;
        Ok(())
    }
}

fn folder_of(number: u32) -> String {
    format!("companion-{number}")
}

impl Companion {
    /// Waits until the role calls [`Dut::hold`].
    pub fn holding(self) -> Outcome<Self> {
        let holds = || self.worker.dir().account().holding;
        let settled = || Ok((holds() || self.worker.has_ended()).then_some(()));
        wait_until(self.limit, settled)?;
        if holds() {
            return Ok(self);
        }
        self.finish()?;
        Err(Stop::inconclusive("a companion process never became ready"))
    }

    /// Lets the role end, and gives its answer. A crash or a hang names the call in flight.
    pub fn finish(self) -> Outcome<String> {
        let ended = self.worker.finish(self.limit)?;
        worker::count_checks(ended.account.checks);
        reproducer::write(&ended, self.port)?;
        // The place in the companion's trace means nothing in this process's.
        worker::outcome(&ended).map_err(|stop| Stop {
            calls_made: None,
            ..stop
        })
    }

    /// As `finish`, for one of many trials: it leaves no evidence, and its checks do not count.
    pub fn finish_without_trace(self) -> Outcome<String> {
        let ended = self.worker.finish(self.limit)?;
        let outcome = worker::outcome(&ended);
        ended.dir.discard();
        outcome
    }
}
