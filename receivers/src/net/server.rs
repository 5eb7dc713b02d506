use std::sync::mpsc as blocking;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use tokio::sync::mpsc;

use crate::Result;
use crate::runtime::no_thread;

/// A listener on a thread and a runtime of its own. Pausing blocks the thread and dropping ends
/// the runtime, so to a sender they look like a frozen and a dead process.
pub(crate) struct Server {
    errands: Option<mpsc::UnboundedSender<Errand>>,
    /// Held while paused; the thread goes on when it is dropped.
    resume: Option<blocking::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

/// Runs on the listener's thread, which serves nobody meanwhile.
type Errand = Box<dyn FnOnce() + Send>;

impl Server {
    /// `set_up` runs inside the new runtime, and spawns its tasks.
    pub(crate) fn start(set_up: impl FnOnce() -> std::io::Result<()>) -> Result<Self> {
        let start = || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .max_blocking_threads(
                    thread::available_parallelism()
                        .map_or(1, usize::from)
                        .max(2),
                )
                .enable_all()
                .build()?;
            let entered = runtime.enter();
            set_up()?;
            drop(entered);
            let (errands, mut requests) = mpsc::unbounded_channel::<Errand>();
            let thread = thread::Builder::new()
                .name("listener".into())
                .spawn(move || {
                    runtime.block_on(async {
                        while let Some(errand) = requests.recv().await {
                            errand();
                        }
                    });
                })?;
            Ok(Self {
                errands: Some(errands),
                resume: None,
                thread: Some(thread),
            })
        };
        start().map_err(|error| no_thread(&error))
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.resume.is_some()
    }

    pub(crate) fn set_paused(&mut self, paused: bool) {
        if !paused {
            self.resume = None;
        } else if let (Some(errands), None) = (&self.errands, &self.resume) {
            let (begun, has_begun) = blocking::channel::<()>();
            let (resume, until) = blocking::channel();
            let _ = errands.send(Box::new(move || {
                drop(begun);
                let _ = until.recv();
            }));
            let _ = has_begun.recv();
            self.resume = Some(resume);
        }
    }

    /// Zero while it is paused, since only the thread itself can tell.
    pub(crate) fn processor_time(&self) -> Duration {
        let (answer, answered) = blocking::channel();
        let errand = Box::new(move || _ = answer.send(thread_time()));
        match self.errands.as_ref().filter(|_| !self.is_paused()) {
            Some(errands) => drop(errands.send(errand)),
            None => drop(errand),
        }
        answered.recv().unwrap_or_default()
    }
}

/// The processor time of the calling thread.
pub(crate) fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime)
        .try_into()
        .unwrap_or_default()
}

impl Drop for Server {
    fn drop(&mut self) {
        self.errands = None;
        self.resume = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
