//! One ring in a mapped file, from all the processes of a program to `check`.
//!
//! It needs no descriptor, so it outlasts a `fork` and a program that closes them all, and what was
//! sent outlasts a crash. A full ring makes the sender wait: nothing is dropped, and nothing grows.

use std::cell::UnsafeCell;
use std::fs::File;
use std::io::{self, Write};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::path::Path;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::time::Duration;
use std::{ptr, thread};

use memmap2::MmapRaw;

use crate::event::{Event, Place, Request};

/// Names the file.
pub const VARIABLE: &str = "DOCA_HIL_WATCH";
/// The most bytes of records that one event may hold.
pub const LONGEST_RECORDS: usize = RING_BYTES / 4;

const RING_BYTES: usize = 4 << 20;
const ANSWER_BYTES: usize = 64 << 10;
const MOST_FUNCTIONS: usize = 1024;
const SLOTS: usize = 1024;
/// The length of an event and the id of its process.
const HEAD: usize = 8;
const PAUSE: Duration = Duration::from_micros(200);

#[repr(C)]
struct Shared {
    senders: Lock,
    sent: AtomicU64,
    /// Held by `check` for as long as it listens.
    listener: Lock,
    taken: AtomicU64,
    is_guarded: AtomicBool,
    has_gaps: AtomicBool,
    is_unreadable: [AtomicBool; MOST_FUNCTIONS],
    slots_claimed: AtomicUsize,
    slots: [Slot; SLOTS],
    answer: UnsafeCell<[u8; ANSWER_BYTES]>,
    ring: UnsafeCell<[u8; RING_BYTES]>,
}

/// The call that one thread is in.
#[repr(C, align(64))]
pub(crate) struct Slot {
    /// 0 between calls.
    process: AtomicU32,
    function: AtomicU32,
    site: AtomicU64,
}

impl Slot {
    #[inline]
    pub fn enter(&self, process: u32, place: Place) {
        self.function.store(place.function.into(), Relaxed);
        self.site.store(place.site, Relaxed);
        self.process.store(process, Relaxed);
    }

    #[inline]
    pub fn leave(&self) {
        self.process.store(0, Relaxed);
    }
}

/// A mutex that its holder's death releases.
#[repr(C, align(128))]
struct Lock(UnsafeCell<libc::pthread_mutex_t>);

struct Held<'a>(&'a Lock);

impl Lock {
    fn initialise(&self) -> io::Result<()> {
        let mut attributes = MaybeUninit::uninit();
        // SAFETY: the attributes are initialised first, and no other process has the file yet.
        let result = unsafe {
            libc::pthread_mutexattr_init(attributes.as_mut_ptr());
            libc::pthread_mutexattr_setpshared(
                attributes.as_mut_ptr(),
                libc::PTHREAD_PROCESS_SHARED,
            );
            libc::pthread_mutexattr_setrobust(attributes.as_mut_ptr(), libc::PTHREAD_MUTEX_ROBUST);
            libc::pthread_mutex_init(self.0.get(), attributes.as_ptr())
        };
        match result {
            0 => Ok(()),
            _ => Err(io::Error::other(
                "this system has no robust mutexes, which the watcher needs",
            )),
        }
    }

    fn take(
        &self,
        how: unsafe extern "C" fn(*mut libc::pthread_mutex_t) -> i32,
    ) -> Option<Held<'_>> {
        // SAFETY: the mutex is initialised. What it guards is whole at any moment, since `sent` moves last.
        let result = unsafe {
            match how(self.0.get()) {
                libc::EOWNERDEAD => libc::pthread_mutex_consistent(self.0.get()),
                result => result,
            }
        };
        (result == 0).then(|| Held(self))
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        // SAFETY: this thread holds the mutex.
        unsafe { libc::pthread_mutex_unlock(self.0.0.get()) };
    }
}

struct Mapping(MmapRaw);

impl Mapping {
    fn of(file: &File) -> io::Result<Self> {
        let map = MmapRaw::map_raw(file)?;
        match map.len() == size_of::<Shared>() {
            true => Ok(Self(map)),
            false => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    fn shared(&self) -> &Shared {
        // SAFETY: the mapping has that size and is page-aligned, and zeros are a valid `Shared`.
        unsafe { &*self.0.as_ptr().cast() }
    }
}

impl Shared {
    /// The two parts of the ring that hold `length` bytes from `position` on.
    fn parts(&self, position: u64, length: usize) -> [(*mut u8, usize); 2] {
        let (ring, start) = (self.ring.get().cast::<u8>(), position as usize % RING_BYTES);
        let first = length.min(RING_BYTES - start);
        [(ring.wrapping_add(start), first), (ring, length - first)]
    }
}

/// The program's end.
pub(crate) struct Sender(Mapping);

impl Sender {
    pub fn open(path: &Path) -> io::Result<Self> {
        Mapping::of(&File::options().read(true).write(true).open(path)?).map(Self)
    }

    pub fn is_guarded(&self) -> bool {
        self.0.shared().is_guarded.load(Relaxed)
    }

    #[inline]
    pub fn is_unreadable(&self, function: usize) -> bool {
        self.0.shared().is_unreadable[function % MOST_FUNCTIONS].load(Relaxed)
    }

    /// Says that something went unseen.
    pub fn note_gap(&self) {
        self.0.shared().has_gaps.store(true, Relaxed);
    }

    pub fn claim_slot(&self) -> &Slot {
        let shared = self.0.shared();
        &shared.slots[shared.slots_claimed.fetch_add(1, Relaxed) % SLOTS]
    }

    pub fn send(&self, process: u32, event: &Event) {
        self.put(process, event);
    }

    /// Waits until `check` has dealt with the event.
    pub fn ask(&self, process: u32, event: &Event) -> Vec<Request> {
        let shared = self.0.shared();
        let Some(_held) = self
            .put(process, event)
            .filter(|_| self.await_room(RING_BYTES))
        else {
            return Vec::new();
        };
        // SAFETY: `check` writes an answer only for a new event, and the lock keeps those out.
        postcard::from_bytes(unsafe { &*shared.answer.get() }).unwrap_or_default()
    }

    fn put(&self, process: u32, event: &Event) -> Option<Held<'_>> {
        let (mut small, mut large) = ([0; 256], Vec::new());
        let bytes = match postcard::to_slice(event, &mut small[HEAD..]).map(|it| it.len()) {
            Ok(length) => &mut small[..HEAD + length],
            Err(_) => {
                large.resize(HEAD, 0);
                large = postcard::to_extend(event, large).ok()?;
                &mut large[..]
            }
        };
        if bytes.len() > RING_BYTES {
            self.note_gap();
            return None;
        }
        let head = u64::from(process) << 32 | (bytes.len() - HEAD) as u64;
        bytes[..HEAD].copy_from_slice(&head.to_le_bytes());

        let shared = self.0.shared();
        let held = shared.senders.take(libc::pthread_mutex_lock);
        let held = held.filter(|_| self.await_room(bytes.len()))?;
        let (sent, mut rest) = (shared.sent.load(Relaxed), &*bytes);
        for (start, length) in shared.parts(sent, bytes.len()) {
            // SAFETY: the part lies in the ring, `check` has taken what was there, and the lock is held.
            unsafe { ptr::copy_nonoverlapping(rest.as_ptr(), start, length) };
            rest = &rest[length..];
        }
        shared.sent.store(sent + bytes.len() as u64, Release);
        Some(held)
    }

    /// False if nobody listens any more.
    fn await_room(&self, bytes: usize) -> bool {
        let shared = self.0.shared();
        let waiting = || {
            shared
                .sent
                .load(Relaxed)
                .wrapping_sub(shared.taken.load(Acquire))
        };
        while waiting() > (RING_BYTES - bytes) as u64 {
            if shared.listener.take(libc::pthread_mutex_trylock).is_some() {
                return false;
            }
            thread::sleep(PAUSE);
        }
        true
    }
}

/// The end of `check`. It belongs to the thread that made it, as its lock does.
pub struct Listener {
    mapping: Mapping,
    buffer: Vec<u8>,
    _not_send: PhantomData<*mut ()>,
}

impl Listener {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut file = File::options()
            .read(true)
            .write(true)
            .create_new(true)
            .open(path)?;
        // Writing claims the blocks now. In a sparse file, a full disk would later crash the program.
        file.write_all(&vec![0; size_of::<Shared>()])?;
        let mapping = Mapping::of(&file)?;
        let shared = mapping.shared();
        shared.senders.initialise()?;
        shared.listener.initialise()?;
        std::mem::forget(shared.listener.take(libc::pthread_mutex_lock));
        Ok(Self {
            mapping,
            buffer: Vec::new(),
            _not_send: PhantomData,
        })
    }

    /// A process is then ended before any call that would arm, clear or force something on a card.
    pub fn guard_the_card(&self) {
        self.mapping.shared().is_guarded.store(true, Relaxed);
    }

    /// The watcher then passes this function's calls on without looking at their arguments.
    pub fn mark_unreadable(&self, function: usize) {
        self.mapping.shared().is_unreadable[function % MOST_FUNCTIONS].store(true, Relaxed);
    }

    /// Whether the program did something that could not be passed on.
    pub fn has_gaps(&self) -> bool {
        self.mapping.shared().has_gaps.load(Relaxed)
    }

    /// The calls that have not returned, each with its process.
    pub fn calls_in_flight(&self) -> Vec<(u32, Place)> {
        let read = |slot: &Slot| {
            let (function, site) = (slot.function.load(Relaxed) as u16, slot.site.load(Relaxed));
            (slot.process.load(Relaxed), Place { function, site })
        };
        let slots = self.mapping.shared().slots.iter();
        slots
            .map(read)
            .filter(|(process, _)| *process != 0)
            .collect()
    }

    /// Hands `take` each waiting event with its process, and gives their number. A process that
    /// awaits an answer gets what `take` returns.
    ///
    /// The program may have scribbled on the ring, so nothing in it is trusted.
    pub fn receive(&mut self, mut take: impl FnMut(u32, Event) -> Option<Vec<Request>>) -> usize {
        let shared = self.mapping.shared();
        let (taken, sent) = (shared.taken.load(Relaxed), shared.sent.load(Acquire));
        self.buffer.clear();
        let waiting = (sent.wrapping_sub(taken) as usize).min(RING_BYTES);
        for (start, length) in shared.parts(taken, waiting) {
            // SAFETY: the part lies in the ring, and no sender writes there until `taken` has moved.
            self.buffer
                .extend_from_slice(unsafe { std::slice::from_raw_parts(start, length) });
        }

        let (mut rest, mut count) = (&self.buffer[..], 0);
        while !rest.is_empty() {
            let Some((process, event)) = next_event(&mut rest) else {
                shared.has_gaps.store(true, Relaxed);
                break;
            };
            count += 1;
            if let Some(answer) = take(process, event) {
                // SAFETY: its sender reads the answer only once `taken` has moved.
                let room = unsafe { &mut *shared.answer.get() };
                if postcard::to_slice(&answer, room).is_err() {
                    shared.has_gaps.store(true, Relaxed);
                    room[0] = 0;
                }
            }
        }
        if waiting > 0 {
            shared.taken.store(sent, Release);
        }
        count
    }
}

fn next_event<'a>(rest: &mut &'a [u8]) -> Option<(u32, Event<'a>)> {
    let (head, after) = rest.split_first_chunk::<HEAD>()?;
    let head = u64::from_le_bytes(*head);
    let (event, after) = after.split_at_checked(head as u32 as usize)?;
    *rest = after;
    Some(((head >> 32) as u32, postcard::from_bytes(event).ok()?))
}

impl Drop for Listener {
    fn drop(&mut self) {
        drop(Held(&self.mapping.shared().listener));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::RecordKind;

    fn records(number: u64, bytes: &[u8]) -> Event<'_> {
        let (place, kind) = (Place::default(), RecordKind::Opaque);
        Event::Records {
            source: number,
            place,
            kind,
            skipped: 0,
            count: 1,
            bytes,
        }
    }

    fn channel() -> (Listener, Sender) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ring");
        (
            Listener::create(&path).unwrap(),
            Sender::open(&path).unwrap(),
        )
    }

    #[test]
    fn events_of_several_threads_arrive_whole_and_in_order_through_a_full_ring() {
        const EACH: u64 = 3000;
        let (mut listener, sender) = channel();
        let content = |number: u64| vec![number as u8; number as usize * 7 % 5000];
        let mut next = [0; 3];
        thread::scope(|scope| {
            for process in 0..3 {
                let sender = &sender;
                scope.spawn(move || {
                    (0..EACH).for_each(|it| sender.send(process, &records(it, &content(it))))
                });
            }
            while next != [EACH; 3] {
                listener.receive(|process, event| {
                    let Event::Records { source, bytes, .. } = event else {
                        panic!("{event:?}")
                    };
                    assert_eq!((source, bytes), (next[process as usize], &*content(source)));
                    next[process as usize] += 1;
                    None
                });
            }
        });
        assert!(!listener.has_gaps());
    }

    #[test]
    fn a_question_gets_its_answer_and_none_once_the_listener_is_gone() {
        let (mut listener, sender) = channel();
        thread::scope(|scope| {
            let asked = scope.spawn(|| sender.ask(1, &Event::Closing));
            while listener.receive(|_, _| Some(vec![Request::EnableFileWrite])) == 0 {}
            assert_eq!(asked.join().unwrap(), [Request::EnableFileWrite]);
        });
        drop(listener);
        assert_eq!(sender.ask(1, &Event::Closing), []);
    }

    #[test]
    fn a_ring_that_was_scribbled_on_is_a_gap() {
        let (mut listener, sender) = channel();
        sender.0.shared().sent.store(u64::MAX / 2, Relaxed);
        assert_eq!(listener.receive(|_, _| None), 0);
        assert!(listener.has_gaps());
    }
}
