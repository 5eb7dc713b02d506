//! A second process for a case: another owner of a card, or a call too risky to make in place.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::{Dut, Outcome, Stop, wait_until};
use crate::lab::rig::PciAddress;
use crate::lab::worker::{Event, Job, Task, WorkDir, Worker};
use crate::lab::{reproducer, worker};

/// Work that can be done in a process of its own. Declare it with [`helper!`](crate::helper).
pub struct Helper {
    pub name: &'static str,
    /// Takes an argument from whoever started it, and gives an answer back.
    pub play: fn(&Dut, &str) -> Outcome<String>,
}

inventory::collect!(Helper);

/// `helper!(pub HOLD_DIAG = hold_diag);` declares a [`Helper`] that runs the function.
#[macro_export]
macro_rules! helper {
    ($(#[$doc:meta])* $visibility:vis $name:ident = $play:path) => {
        $(#[$doc])*
        $visibility const $name: $crate::Helper = $crate::Helper {
            name: stringify!($name),
            play: $play,
        };
        $crate::inventory::submit!($name);
    };
}

impl Helper {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        inventory::iter::<Self>
            .into_iter()
            .find(|helper| helper.name == name)
    }
}

/// Dropping it kills the process.
pub struct HelperProcess {
    worker: Worker,
    scene: reproducer::Scene,
    limit: Duration,
}

impl Dut {
    /// Starts a fresh process that runs `helper` on the port under test, with this case's marker.
    pub fn start_helper(&self, helper: &Helper, argument: &str) -> Outcome<HelperProcess> {
        self.start_helper_at(self.port, helper, argument)
    }

    pub fn start_helper_at(
        &self,
        port: Option<PciAddress>,
        helper: &Helper,
        argument: &str,
    ) -> Outcome<HelperProcess> {
        static STARTED: AtomicU32 = AtomicU32::new(1);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let job = Job {
            task: Task::Helper(helper.name.into(), argument.into()),
            port,
            marker: self.marker,
            setup_file: self.setup_file.clone(),
            dir: WorkDir::create(self.dir.path(), &folder_of(number))?,
        };
        // Half, so that the case outlives a helper that hangs and can name its call.
        let limit = self.options().case_timeout() / 2;
        self.extend_deadline(limit);
        let worker = Worker::start(&self.setup, job)?;
        Ok(HelperProcess {
            worker,
            scene: reproducer::Scene::of(&self.setup, port),
            limit,
        })
    }

    /// Removes the evidence of the helper that was started as the `number`th.
    pub(crate) fn discard_helper(&self, number: u32) {
        let _ = fs_err::remove_dir_all(self.dir.path().join(folder_of(number)));
    }

    /// In a helper: tells the case that all is in place, and waits until it calls `finish`.
    pub fn hold(&self) -> Outcome {
        worker::emit(&Event::Holding);
        io::stdin().read_to_end(&mut Vec::new())?;
        Ok(())
    }
}

fn folder_of(number: u32) -> String {
    format!("helper-{number}")
}

impl HelperProcess {
    /// Waits until the helper calls [`Dut::hold`].
    pub fn holding(self) -> Outcome<Self> {
        let holds = || self.worker.dir().account().holding;
        let settled = || Ok((holds() || self.worker.has_ended()).then_some(()));
        wait_until(self.limit, settled)?;
        if holds() {
            return Ok(self);
        }
        self.finish()?;
        Err(Stop::inconclusive("a helper process never became ready"))
    }

    /// Lets the helper end, and gives its answer. A crash or a hang names the call in flight.
    pub fn finish(self) -> Outcome<String> {
        let ended = self.worker.finish(self.limit)?;
        worker::count_checks(ended.account.checks);
        reproducer::write(&ended, self.scene)?;
        // The place in the helper's trace means nothing in this process's.
        worker::outcome(&ended).map_err(|stop| Stop {
            calls_made: None,
            ..stop.demanding(None)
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
