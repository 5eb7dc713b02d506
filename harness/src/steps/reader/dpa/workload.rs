//! The DPA process that the lab's stimulus starts.

use std::sync::PoisonError;
use std::time::Duration;

use super::lists::CHANGED;
use super::{DpaReader, Process};
use crate::case::pause;
use crate::steps::load::{Provocation, Stimulus};
use crate::{Outcome, wait_until};

#[derive(Clone, Copy, Debug)]
pub(super) struct Workload {
    pub process: u32,
    /// How long it needs to be sure to run.
    pub hold: Duration,
}

impl<'a> DpaReader<'a> {
    /// Starts it if the lab can, and lists the processes once its own has all its threads.
    pub(super) fn start_workload(&self) -> Outcome<(Option<Provocation<'a>>, Vec<Process>)> {
        let (stimulus, earlier) = (Stimulus::DpaWork, self.processes(self.all)?);
        if !stimulus.is_offered(self.dut) {
            return Ok((None, earlier));
        }
        let mut provocation = stimulus.start(self.dut)?;
        let (hold, deadline) = (provocation.dpa_hold(), provocation.deadline());
        let is_new = |it: &&Process| it.threads > 0 && earlier.iter().all(|old| old.id != it.id);
        // A program creates its threads one by one, so two lists must agree.
        let later_list = || {
            pause(hold / 4)?;
            match self.processes(self.all) {
                // It began between the question for the list's size and the read.
                Err(stop) if stop.finding().message == CHANGED => Ok(Vec::new()),
                listed => listed,
            }
        };
        let found = wait_until(deadline, || {
            if provocation.has_ended()? {
                return Err(stimulus.failed("it ended, and must run until it is stopped"));
            }
            let (first, second) = (later_list()?, later_list()?);
            let process = first.iter().find(is_new).filter(|it| second.contains(it));
            Ok(process.map(|it| (it.id, second)))
        })?;
        let absent = format!("DOCA listed no new DPA process within {deadline:?}");
        let (process, all) = found.ok_or_else(|| stimulus.failed(absent))?;
        let mut workload = self.workload.lock().unwrap_or_else(PoisonError::into_inner);
        *workload = Some(Workload { process, hold });
        Ok((Some(provocation), all))
    }

    pub(super) fn workload(&self) -> Option<Workload> {
        *self.workload.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
