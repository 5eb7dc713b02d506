use std::sync::mpsc as blocking;
use std::thread::{self, JoinHandle};

use tokio::sync::mpsc;

use crate::Result;
use crate::runtime::no_thread;

/// A listener on a thread and a runtime of its own. Pausing blocks the thread and dropping ends
/// the runtime, so to a sender they look like a frozen and a dead process.
pub(crate) struct Server {
    pauses: Option<mpsc::UnboundedSender<Pause>>,
    /// Held while paused; the thread goes on when it is dropped.
    resume: Option<blocking::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

struct Pause {
    /// Dropped once the thread has stopped serving.
    begun: blocking::Sender<()>,
    until: blocking::Receiver<()>,
}

impl Server {
    /// `set_up` runs inside the new runtime, and spawns its tasks.
    pub(crate) fn start(set_up: impl FnOnce() -> std::io::Result<()>) -> Result<Self> {
        let start = || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            let entered = runtime.enter();
            set_up()?;
            drop(entered);
            let (pauses, mut requests) = mpsc::unbounded_channel::<Pause>();
            let thread = thread::Builder::new()
                .name("listener".into())
                .spawn(move || {
                    runtime.block_on(async {
                        while let Some(Pause { begun, until }) = requests.recv().await {
                            drop(begun);
                            let _ = until.recv();
                        }
                    });
                })?;
            Ok(Self {
                pauses: Some(pauses),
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
        } else if let (Some(pauses), None) = (&self.pauses, &self.resume) {
            let (begun, has_begun) = blocking::channel();
            let (resume, until) = blocking::channel();
            let _ = pauses.send(Pause { begun, until });
            let _ = has_begun.recv();
            self.resume = Some(resume);
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.pauses = None;
        self.resume = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
