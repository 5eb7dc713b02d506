//! The queue and the retries of a destination that is pushed to.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;

use super::Batch;
use super::transport::{Reply, Request};
use crate::exporter::faults::otlp as fault;
use crate::exporter::os::Thread;
use crate::exporter::{quirks, warn};

/// Points and log records that may wait; more are dropped.
const MAX_BACKLOG: usize = 500_000;
const ITEMS_PER_REQUEST: usize = 1000;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(8);
const GIVE_UP_AFTER: Duration = Duration::from_secs(30);
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const MAX_BACKOFF: Duration = Duration::from_secs(1);
/// Teardown allows this many failed attempts, with at most `CLOSING_PAUSE` after each.
const CLOSING_FAILURES: u32 = 3;
const CLOSING_PAUSE: Duration = Duration::from_secs(2);
const CLOSING_POLL: Duration = Duration::from_millis(20);

pub trait Encoder: Send + 'static {
    /// Whether the first passing failure ends all sending.
    fn gives_up(&self) -> bool;

    /// Makes requests of at most `items` points or records each.
    fn encode(&mut self, batch: Batch, items: usize) -> Vec<Request>;
}

#[derive(Default)]
struct Shared {
    backlog: AtomicUsize,
    closing: AtomicBool,
}

/// Dropping it waits for the queue to drain, unless the receiver is failing.
pub struct Pusher {
    shared: Arc<Shared>,
    queue: mpsc::Sender<Batch>,
    _thread: Thread,
}

impl Pusher {
    pub fn start(encoder: impl Encoder) -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let (queue, batches) = mpsc::channel();
        let worker = Worker {
            shared: shared.clone(),
            runtime: super::runtime()?,
            closing_failures: 0,
            has_failed: false,
            gives_up: encoder.gives_up(),
        };
        let thread = Thread::spawn("sim-push", move || worker.run(encoder, &batches))?;
        Ok(Self {
            shared,
            queue,
            _thread: thread,
        })
    }

    pub fn enqueue(&self, batch: Batch) {
        let items = batch.len();
        if self.shared.backlog.fetch_add(items, Ordering::Relaxed) > MAX_BACKLOG
            || self.queue.send(batch).is_err()
        {
            self.shared.backlog.fetch_sub(items, Ordering::Relaxed);
            warn(format_args!(
                "{items} items are lost: the receiver does not keep up"
            ));
        }
        while fault::FLUSH_WAITS_FOR_REPLY.active()
            && self.shared.backlog.load(Ordering::Relaxed) > 0
        {
            std::thread::sleep(CLOSING_POLL);
        }
    }
}

impl Drop for Pusher {
    fn drop(&mut self) {
        self.shared.closing.store(true, Ordering::Relaxed);
    }
}

/// The worker sends nothing more.
struct Abandoned;

struct Worker {
    shared: Arc<Shared>,
    runtime: Runtime,
    closing_failures: u32,
    has_failed: bool,
    gives_up: bool,
}

impl Worker {
    fn run(mut self, mut encoder: impl Encoder, batches: &mpsc::Receiver<Batch>) {
        while let Ok(mut batch) = batches.recv() {
            if quirks::OTLP_SLOW.active() {
                std::thread::sleep(Duration::from_millis(300));
            }
            for later in batches.try_iter() {
                batch.points.extend(later.points);
                batch.logs.extend(later.logs);
            }
            if self.has_failed && fault::DROPS_LABEL_AFTER_OUTAGE.active() {
                batch
                    .points
                    .iter_mut()
                    .for_each(|point| drop(point.labels.pop()));
            }
            let items = batch.len();
            let per_request = if quirks::OTLP_SMALL_REQUESTS.active() {
                7
            } else {
                ITEMS_PER_REQUEST
            };
            if encoder
                .encode(batch, per_request)
                .iter()
                .try_for_each(|request| self.deliver(request))
                .is_err()
            {
                warn("what was still queued for the receiver is lost");
                break;
            }
            self.shared.backlog.fetch_sub(items, Ordering::Relaxed);
        }
        // A name lookup that is stuck must not hold up the teardown.
        self.runtime.shutdown_background();
    }

    fn is_closing(&self) -> bool {
        self.shared.closing.load(Ordering::Relaxed)
            && !fault::DESTROY_HANGS_WITHOUT_RECEIVER.active()
    }

    fn attempt(&self, request: &Request) -> Option<Reply> {
        self.runtime.block_on(async {
            tokio::time::timeout(REQUEST_TIMEOUT, request.send())
                .await
                .ok()
        })
    }

    fn deliver(&mut self, request: &Request) -> Result<(), Abandoned> {
        let started = Instant::now();
        let mut backoff = FIRST_BACKOFF;
        loop {
            let (why, asked) = match self.attempt(request) {
                None if self.is_closing() => return Err(Abandoned),
                None => ("no reply in time".to_owned(), None),
                Some(Reply::Temporary { why, retry_after }) => (why, retry_after),
                Some(last) => return self.settle(request, last),
            };
            self.has_failed = true;
            let pause = asked.unwrap_or_default().max(backoff);
            let too_late = started.elapsed().saturating_add(pause) > GIVE_UP_AFTER
                && !fault::DESTROY_HANGS_WITHOUT_RECEIVER.active();
            self.closing_failures += u32::from(self.is_closing());
            if self.closing_failures >= CLOSING_FAILURES || self.gives_up {
                return Err(Abandoned);
            }
            if too_late || quirks::OTLP_NEVER_RETRIES.active() {
                warn(format_args!(
                    "a request to {} is lost: {why}",
                    request.url()
                ));
                return Ok(());
            }
            warn(format_args!(
                "a request to {} will be tried again: {why}",
                request.url()
            ));
            self.pause(pause)?;
            backoff = (backoff * 2).min(MAX_BACKOFF);
        }
    }

    /// Acts on a reply after which the request must not be sent again.
    fn settle(&self, request: &Request, reply: Reply) -> Result<(), Abandoned> {
        let again = match &reply {
            Reply::Partial { why } => {
                warn(format_args!(
                    "{} accepted a request in part: {why}",
                    request.url()
                ));
                fault::RESENDS_PARTIAL_SUCCESS.active()
            }
            Reply::Refused { why } => {
                warn(format_args!("{} refused a request: {why}", request.url()));
                fault::RETRIES_PERMANENT_ERROR.active()
            }
            _ => fault::SENDS_TWICE.active(),
        };
        if again {
            self.attempt(request);
        }
        if reply != Reply::Accepted && fault::STOPS_AFTER_REFUSAL.active() {
            Err(Abandoned)
        } else {
            Ok(())
        }
    }

    fn pause(&self, length: Duration) -> Result<(), Abandoned> {
        let started = Instant::now();
        while let Some(left) = length.checked_sub(started.elapsed()) {
            if left > CLOSING_PAUSE && self.is_closing() {
                return Err(Abandoned);
            }
            std::thread::sleep(left.min(CLOSING_POLL));
        }
        Ok(())
    }
}
