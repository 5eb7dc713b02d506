//! What the watcher keeps for its process, and for each thread.

use std::cell::Cell;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use super::source::{self, Shared};
use super::symbols;
use crate::channel::{Sender, Slot, VARIABLE};
use crate::digest;
use crate::event::{Event, Request};

/// The status of a process that the watcher has ended.
const ENDED: i32 = 125;

pub(super) struct Process {
    pub sender: Sender,
    id: AtomicU32,
    keys_given: AtomicU64,
    pub announces_closing: AtomicBool,
}

static PROCESS: OnceLock<Option<Process>> = OnceLock::new();

/// It has no destructor, since a program may call DOCA after those of its threads have run.
struct Thread {
    is_inside: Cell<bool>,
    slot: Cell<Option<&'static Slot>>,
    /// Return addresses, each with the id of its site.
    sites: [Cell<(u64, u64)>; 16],
    sources: [Cell<Option<(u64, &'static Shared)>>; 8],
}

thread_local! {
    static THREAD: Thread = const {
        Thread {
            is_inside: Cell::new(false),
            slot: Cell::new(None),
            sites: [const { Cell::new((0, 0)) }; _],
            sources: [const { Cell::new(None) }; _],
        }
    };
}

pub extern "C" fn open_channel() {
    Process::get();
}

impl Process {
    /// `None` outside `check`.
    #[inline]
    pub fn get() -> Option<&'static Self> {
        PROCESS.get_or_init(Self::open).as_ref()
    }

    fn open() -> Option<Self> {
        let sender = Sender::open(Path::new(&std::env::var_os(VARIABLE)?)).ok()?;
        // SAFETY: the handler takes no lock, and this library is never unloaded.
        unsafe { libc::pthread_atfork(None, None, Some(after_fork)) };
        Some(Self {
            sender,
            id: std::process::id().into(),
            keys_given: 0.into(),
            announces_closing: false.into(),
        })
    }

    #[inline]
    pub fn id(&self) -> u32 {
        self.id.load(Relaxed)
    }

    /// A number that nothing else in the program has, even after an `exec`.
    pub fn new_key(&self) -> u64 {
        let count = self.keys_given.fetch_add(1, Relaxed);
        digest((self.id(), count, std::time::Instant::now()))
    }

    pub fn send(&self, event: &Event) {
        self.sender.send(self.id(), event);
    }

    pub fn ask(&self, event: &Event) -> Vec<Request> {
        let answer = self.sender.ask(self.id(), event);
        if answer.contains(&Request::EndProcess) {
            end_process();
        }
        answer
    }

    pub fn announce_closing(&self) {
        if self.announces_closing.load(Relaxed) {
            self.ask(&Event::Closing);
        }
    }
}

pub(super) fn end_process() -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(ENDED) }
}

extern "C" fn after_fork() {
    if let Some(Some(process)) = PROCESS.get() {
        process.id.store(std::process::id(), Relaxed);
        THREAD.with(|thread| thread.slot.set(None));
    }
}

/// Call it once the library has started, so that the handler runs before the library's own.
pub(super) fn report_at_exit() {
    extern "C" fn at_exit() {
        if let Some(inside) = Process::get().and_then(Inside::enter) {
            source::settle_all(inside.process);
            inside.process.announce_closing();
            inside.process.send(&Event::Exit);
        }
    }
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: this library is never unloaded.
    ONCE.call_once(|| _ = unsafe { libc::atexit(at_exit) });
}

/// A thread's stay in the watcher.
pub(super) struct Inside {
    pub process: &'static Process,
    thread: *const Thread,
}

impl Inside {
    /// `None` if the thread is in the watcher already.
    #[inline]
    pub fn enter(process: &'static Process) -> Option<Self> {
        THREAD.with(|thread| (!thread.is_inside.replace(true)).then(|| Self { process, thread }))
    }

    #[inline]
    fn thread(&self) -> &Thread {
        // SAFETY: a pointer keeps `self` on its thread, whose `THREAD` has no destructor.
        unsafe { &*self.thread }
    }

    #[inline]
    pub fn slot(&self) -> &'static Slot {
        let cell = &self.thread().slot;
        let slot = cell
            .get()
            .unwrap_or_else(|| self.process.sender.claim_slot());
        cell.set(Some(slot));
        slot
    }

    #[inline]
    pub fn site(&self, address: u64) -> u64 {
        let sites = &self.thread().sites;
        let known = &sites[spread(address) % sites.len()];
        if known.get().0 != address {
            known.set((address, symbols::site(self.process, address)));
        }
        known.get().1
    }

    /// Where this thread remembers the source with that handle.
    #[inline]
    pub fn source_cache(&self, handle: u64) -> &Cell<Option<(u64, &'static Shared)>> {
        let sources = &self.thread().sources;
        &sources[spread(handle) % sources.len()]
    }
}

#[inline]
fn spread(address: u64) -> usize {
    (address.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize
}

impl Drop for Inside {
    #[inline]
    fn drop(&mut self) {
        self.thread().is_inside.set(false);
    }
}
