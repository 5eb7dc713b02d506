//! Sources, and the typed and opaque events that they report.

use std::ffi::c_void;
use std::sync::Mutex;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::logs::Logs;
use super::metrics::Metrics;
use super::schema::OBJECTS;
use super::turn::{Turn, Turns};
use super::{Call, Inside, Map, Process, lock, map};
use crate::channel::LONGEST_RECORDS;
use crate::digest;
use crate::event::{Api, Event, MistakeKind, Place, RecordKind, RecordType};

/// A source passes on all its first records, up to either limit.
const WHOLE_RECORDS: usize = 20_000;
const WHOLE_BYTES: usize = 4 << 20;
/// After those it passes on one record in this many calls, and those next to a flush. It counts the others.
const SAMPLING: u32 = 4096;
/// A longer record is not copied on the chance that it is the last before a flush.
const LONGEST_LAST: usize = 512;
const NO_API: u8 = u8::MAX;
const PATIENCE_AT_EXIT: Duration = Duration::from_millis(100);

/// It is never freed, so that a thread may remember it, but used again for a later source.
#[derive(Default)]
pub(super) struct Shared {
    /// The [`Api`] of the call that took the lock last.
    holder: AtomicU8,
    source: Turns<Source>,
}

#[derive(Default)]
pub(super) struct Source {
    /// 0 once it is destroyed.
    handle: u64,
    schema: u64,
    id: String,
    tag: String,
    /// The process that `key` is for. A forked child publishes under a key of its own.
    process: u32,
    pub key: u64,
    /// The id of its set-up, once it has started.
    pub set_up: Option<u64>,
    pub has_opaque_events: bool,
    /// By type index.
    typed: Vec<Option<Tally>>,
    opaque: Option<Tally>,
    passed_on: Amount,
    pub metrics: Option<Metrics>,
    pub logs: Option<Logs>,
}

#[derive(Default)]
struct Amount {
    records: usize,
    bytes: usize,
}

/// The records of one kind that were counted and not passed on.
struct Tally {
    kind: RecordKind,
    /// Of a typed record, if it is known.
    size: usize,
    /// Sent with the first record.
    declared: Option<RecordType>,
    calls_to_skip: u32,
    skipped: u64,
    last: Vec<u8>,
    /// Of the last call, with its return address.
    place: Place,
    caller: u64,
}

struct Sources {
    live: Map<u64, &'static Shared>,
    free: Vec<&'static Shared>,
}

static SOURCES: Mutex<Sources> = Mutex::new(Sources {
    live: map(),
    free: Vec::new(),
});

/// Locks the source that is the call's first argument. Two calls of one `api` must not meet here.
pub(super) fn hold(call: &mut Call, api: Option<Api>) -> Option<Turn<'static, Source>> {
    remembered(call.inside, call.word(0), api.map_or(NO_API, |it| it as u8))
        .or_else(|| look_up(call, api))
}

#[inline]
fn remembered(inside: &Inside, handle: u64, api: u8) -> Option<Turn<'static, Source>> {
    let (_, shared) = inside
        .source_cache(handle)
        .get()
        .filter(|it| it.0 == handle)?;
    let source = shared.source.try_take()?;
    let is_it = source.handle == handle && source.process == inside.process.id();
    is_it.then(|| {
        shared.holder.store(api, Relaxed);
        source
    })
}

#[cold]
fn look_up(call: &mut Call, api: Option<Api>) -> Option<Turn<'static, Source>> {
    let (handle, own) = (call.word(0), api.map_or(NO_API, |it| it as u8));
    let shared = lock(&SOURCES).live.get(&handle).copied();
    let held = shared.map(|shared| {
        call.inside.source_cache(handle).set(Some((handle, shared)));
        let source = shared.source.try_take().unwrap_or_else(|| {
            if api.is_some() && shared.holder.load(Relaxed) == own {
                call.send_mistake(
                    MistakeKind::Concurrent,
                    "was called while another thread was in a call on the same source",
                );
            }
            shared.source.take()
        });
        shared.holder.store(own, Relaxed);
        source
    });
    let Some(mut source) = held.filter(|source| source.handle == handle) else {
        if lock(&OBJECTS).was_destroyed(handle) {
            call.out_of_order("on a source that had been destroyed");
        }
        return None;
    };
    if source.process != call.process().id() {
        source.begin(call.process());
    }
    Some(source)
}

/// The same for a call that needs a started source.
pub(super) fn hold_started(call: &mut Call, api: Api) -> Option<Turn<'static, Source>> {
    let source = hold(call, Some(api))?;
    if source.set_up.is_none() {
        call.out_of_order("before source_start");
        return None;
    }
    Some(source)
}

/// Makes and counts a report that needs nothing else, and gives its result. Nearly all of a busy
/// publisher's reports are such, and the library takes only about 100 ns for one.
///
/// # Safety
/// `real` must be `source_report`, and `arguments` valid for it.
#[inline]
pub(super) unsafe fn count_report(
    inside: &Inside,
    real: *mut c_void,
    caller: u64,
    arguments: [u64; 4],
) -> Option<u64> {
    type Report = unsafe extern "C-unwind" fn(u64, u64, u64, u64) -> u32;
    let ([handle, index, records, count], process) = (arguments, inside.process.id());
    let mut source = remembered(inside, handle, Api::Events as u8)?;
    let tally = source.typed.get_mut(usize::from(index as u8))?.as_mut()?;
    let earlier_records = usize::try_from(count as i32).ok()?.checked_sub(1)?;
    if tally.calls_to_skip == 0 || tally.caller != caller || records == 0 {
        return None;
    }
    let slot = inside.slot();
    slot.enter(process, tally.place);
    // SAFETY: the caller guarantees both.
    let code =
        unsafe { std::mem::transmute::<*mut c_void, Report>(real)(handle, index, records, count) };
    slot.leave();
    if code == 0 {
        let last = (records as usize + earlier_records * tally.size) as *const u8;
        // SAFETY: the library has read that record.
        tally.skip(earlier_records + 1, unsafe {
            std::slice::from_raw_parts(last, tally.size)
        });
    }
    Some(code.into())
}

fn report(call: &mut Call) {
    let source = hold_started(call, Api::Events);
    let (index, count) = (usize::from(call.word(1) as u8), call.word(3) as i32);
    let (true, Some(mut source), Ok(count @ 1..)) = (call.make(), source, usize::try_from(count))
    else {
        return;
    };
    let Source {
        typed,
        passed_on,
        key,
        ..
    } = &mut *source;
    match typed.get_mut(index) {
        Some(Some(tally)) => {
            let bytes = call.array(call.word(2), tally.size * count);
            tally.add(call, *key, passed_on, bytes, count);
        }
        _ => call.out_of_order("with a type that the schema did not have when the source started"),
    }
}

pub(super) fn watch(call: &mut Call, action: &str) {
    match action {
        "report" => report(call),
        "create" => create(call),
        "start" => start(call),
        "opaque_report" => opaque_report(call),
        "destroy" => destroy(call),
        "flush" => {
            let source = hold_started(call, Api::Events);
            if call.make()
                && let Some(mut source) = source
            {
                source.settle_records(call.process());
                call.process().send(&Event::Flushed {
                    source: source.key,
                    api: Api::Events,
                });
            }
        }
        "set_id" | "set_tag" => {
            let source = hold(call, None);
            call.make();
            match source {
                Some(source) if source.set_up.is_some() => {
                    call.against_the_guide("after source_start, when it may have no effect")
                }
                Some(mut source) if action == "set_id" => source.id = call.text(1).into(),
                Some(mut source) => source.tag = call.text(1).into(),
                None => {}
            }
        }
        _ => call.pass_on(),
    }
}

fn create(call: &mut Call) {
    let schema = call.word(0);
    let objects = lock(&OBJECTS);
    match objects.schemas.get(&schema) {
        Some(schema) if schema.started.is_none() => call.against_the_guide("before schema_start"),
        None if objects.was_destroyed(schema) => {
            call.out_of_order("on a schema that had been destroyed")
        }
        _ => {}
    }
    drop(objects);
    if !call.make() {
        return;
    }
    let handle = call.received(1);
    let mut objects = lock(&OBJECTS);
    objects.note_created(handle);
    if let Some(schema) = objects.schemas.get_mut(&schema) {
        schema.live_sources += 1;
    }
    drop(objects);
    let spare = lock(&SOURCES).free.pop();
    let shared = spare.unwrap_or_else(|| Box::leak(Box::default()));
    *shared.source.take() = Source {
        handle,
        schema,
        ..Source::default()
    };
    lock(&SOURCES).live.insert(handle, shared);
}

fn start(call: &mut Call) {
    let source = hold(call, None);
    let schema = source
        .as_ref()
        .and_then(|it| lock(&OBJECTS).schemas.get(&it.schema).cloned());
    let (Some(mut source), Some(schema)) = (source, schema) else {
        if call.make() {
            call.process().sender.note_gap();
        }
        return;
    };
    match (source.set_up, schema.started) {
        (Some(_), _) => call.out_of_order("on a source that had started"),
        (_, None) => call.out_of_order("before schema_start"),
        _ => {}
    }
    if !call.make() || source.set_up.is_some() {
        return;
    }
    source.set_up = schema.started;
    source.has_opaque_events = schema.set_up.opaque_events;
    for (index, declared) in schema.types {
        let length = source.typed.len().max(usize::from(index) + 1);
        source.typed.resize_with(length, || None);
        let kind = RecordKind::Typed(digest(&declared));
        source.typed[usize::from(index)] = Some(Tally::new(kind, Some(declared)));
    }
    source.begin(call.process());
}

fn opaque_report(call: &mut Call) {
    let source = hold_started(call, Api::Events);
    let is_off = source.as_ref().is_some_and(|it| !it.has_opaque_events);
    let (true, Some(mut source)) = (make_with_opaque_events(call, is_off), source) else {
        return;
    };
    let Source {
        opaque,
        passed_on,
        key,
        ..
    } = &mut *source;
    let bytes = call.array(call.word(4), call.word(5) as u32 as usize);
    let tally = opaque.get_or_insert_with(|| Tally::new(RecordKind::Opaque, None));
    tally.add(call, *key, passed_on, bytes, 1);
}

/// Makes a call that needs opaque events. Only the guide says that it does, so the result decides.
pub(super) fn make_with_opaque_events(call: &mut Call, are_off: bool) -> bool {
    const WHEN: &str = "without schema_set_opaque_events_enabled before schema_start";
    let succeeded = call.make();
    match (are_off, succeeded) {
        (true, true) => call.against_the_guide(WHEN),
        (true, false) => call.out_of_order(WHEN),
        (false, _) => {}
    }
    succeeded
}

fn destroy(call: &mut Call) {
    let mut source = hold(call, None);
    if let Some(source) = source.as_mut().filter(|it| it.set_up.is_some()) {
        source.settle(call.process());
        call.process().announce_closing();
    }
    // Another thread may get this address for a new source as soon as the library has freed it.
    let shared = lock(&SOURCES).live.remove(&call.word(0));
    lock(&OBJECTS).note_destroyed(call.word(0));
    let succeeded = call.make();
    let Some(mut held) = source else { return };
    let source = std::mem::take(&mut *held);
    drop(held);
    lock(&SOURCES).free.extend(shared);
    if let Some(schema) = lock(&OBJECTS).schemas.get_mut(&source.schema) {
        schema.live_sources = schema.live_sources.saturating_sub(1);
    }
    if succeeded {
        call.process().send(&Event::Destroyed {
            source: source.key,
            api: None,
        });
    }
}

/// Passes on all that the sources have kept back.
pub(super) fn settle_all(process: &Process) {
    let began = Instant::now();
    let all = Vec::from_iter(lock(&SOURCES).live.values().copied());
    for shared in all {
        // Another thread may still be publishing.
        let tries = std::iter::repeat_with(|| shared.source.try_take());
        let mut tries = tries
            .enumerate()
            .take_while(|(at, _)| *at == 0 || began.elapsed() < PATIENCE_AT_EXIT);
        if let Some(mut source) = tries
            .find_map(|(_, held)| held)
            .filter(|it| it.process == process.id())
        {
            shared.holder.store(NO_API, Relaxed);
            source.settle(process);
        }
    }
}

impl Source {
    /// What a parent process has counted is the parent's to pass on.
    fn begin(&mut self, process: &Process) {
        (self.process, self.key) = (process.id(), process.new_key());
        for tally in self.typed.iter_mut().chain([&mut self.opaque]).flatten() {
            (tally.skipped, tally.calls_to_skip) = (0, 0);
        }
        if let Some(set_up) = self.set_up {
            let (id, tag) = (self.id.clone(), self.tag.clone());
            process.send(&Event::Started {
                source: self.key,
                set_up,
                id,
                tag,
            });
        }
    }

    fn settle(&mut self, process: &Process) {
        self.settle_records(process);
        if let Some(metrics) = &self.metrics {
            metrics.settle(process, self.key);
        }
    }

    fn settle_records(&mut self, process: &Process) {
        for tally in self.typed.iter_mut().chain([&mut self.opaque]).flatten() {
            if tally.skipped > 0 {
                let last = std::mem::take(&mut tally.last);
                tally.pass_on_last(process, self.key, &last);
            }
            tally.calls_to_skip = 0;
        }
    }
}

impl Tally {
    fn new(kind: RecordKind, declared: Option<RecordType>) -> Self {
        Self {
            kind,
            size: declared.as_ref().and_then(RecordType::size).unwrap_or(0),
            declared,
            calls_to_skip: 0,
            skipped: 0,
            last: Vec::new(),
            place: Place::default(),
            caller: 0,
        }
    }

    /// `bytes` holds `count` records of one size, and at least one.
    fn add(
        &mut self,
        call: &Call,
        source: u64,
        passed_on: &mut Amount,
        bytes: &[u8],
        count: usize,
    ) {
        (self.place, self.caller) = (call.place, call.caller);
        if self.calls_to_skip == 0 {
            return self.pass_on(call.process(), source, passed_on, bytes, count);
        }
        self.skip(count, &bytes[bytes.len() - bytes.len() / count..]);
    }

    #[inline]
    fn skip(&mut self, count: usize, last: &[u8]) {
        self.calls_to_skip -= 1;
        self.skipped += count as u64;
        self.last.clear();
        if last.len() <= LONGEST_LAST {
            self.last.extend_from_slice(last);
        }
    }

    #[cold]
    fn pass_on(
        &mut self,
        process: &Process,
        source: u64,
        passed_on: &mut Amount,
        bytes: &[u8],
        count: usize,
    ) {
        if let (RecordKind::Typed(id), Some(declared)) = (self.kind, self.declared.take()) {
            process.send(&Event::Type { id, declared });
        }
        let size = bytes.len() / count;
        let room =
            (WHOLE_RECORDS - passed_on.records).min((WHOLE_BYTES - passed_on.bytes) / size.max(1));
        let whole = if (1..=LONGEST_RECORDS).contains(&size) {
            count.min(room)
        } else {
            0
        };
        for batch in bytes[..whole * size].chunks((LONGEST_RECORDS / size.max(1) * size).max(1)) {
            self.send(process, source, batch.len() / size, batch);
        }
        passed_on.records += whole;
        passed_on.bytes += whole * size;
        if whole < count {
            self.skipped += (count - whole) as u64;
            self.pass_on_last(process, source, &bytes[bytes.len() - size..]);
            self.calls_to_skip = if room == 0 { SAMPLING } else { 0 };
        }
    }

    /// `last` is the last of the skipped records, or empty if it is not at hand.
    fn pass_on_last(&mut self, process: &Process, source: u64, last: &[u8]) {
        let count = usize::from((1..=LONGEST_RECORDS).contains(&last.len()));
        self.skipped -= count as u64;
        self.send(process, source, count, &last[..count * last.len()]);
    }

    fn send(&mut self, process: &Process, source: u64, count: usize, bytes: &[u8]) {
        let (place, kind, skipped) = (self.place, self.kind, std::mem::take(&mut self.skipped));
        process.send(&Event::Records {
            source,
            place,
            kind,
            skipped,
            count: count as u32,
            bytes,
        });
    }
}
