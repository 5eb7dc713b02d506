//! The process's one NetFlow exporter.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{Call, Map, lock, map, process, schema};
use crate::channel::LONGEST_RECORDS;
use crate::digest;
use crate::event::{Api, Event, MistakeKind, RecordKind, SetUp};

/// So many flows that were not taken are a mistake already.
const MOST_UNSENT: usize = 100_000;

struct Netflow {
    /// The lengths of fields, and of the records of templates.
    lengths: Map<u64, usize>,
    /// From the init on.
    instance: Option<Instance>,
    buffer: Vec<u8>,
}

#[derive(Default)]
struct Instance {
    set_up: SetUp,
    id: String,
    tag: String,
    /// The id of its set-up, once it has started.
    started: Option<u64>,
    /// The process that publishes, and its key for the source.
    source: (u32, u64),
    /// The digests of the flows that a send did not take, and the doubt about them.
    unsent: Map<u64, u32>,
    doubt: Option<u64>,
}

static NETFLOW: Mutex<Netflow> = Mutex::new(Netflow {
    lengths: map(),
    instance: None,
    buffer: Vec::new(),
});

pub(super) fn watch(call: &mut Call, action: &str) {
    static IS_SENDING: AtomicBool = AtomicBool::new(false);
    let sends = matches!(action, "send" | "flush");
    let mut netflow = NETFLOW.try_lock().unwrap_or_else(|_| {
        if sends && IS_SENDING.load(Relaxed) {
            call.send_mistake(
                MistakeKind::Concurrent,
                "was called while another thread was in a NetFlow call",
            );
        }
        lock(&NETFLOW)
    });
    IS_SENDING.store(sends, Relaxed);

    let is_setter = action.starts_with("set_") || action.starts_with("source_set_");
    match netflow.instance.as_ref().map(|it| it.started.is_some()) {
        None | Some(false) if sends => call.out_of_order("before netflow_start"),
        None if is_setter || action == "start" => call.out_of_order("before netflow_init"),
        Some(true) if is_setter => {
            call.against_the_guide("after netflow_start, when it may have no effect")
        }
        _ => {}
    }
    match action {
        "send" => netflow.send(call),
        "start" => {
            let unstarted = netflow.instance.as_mut().filter(|it| it.started.is_none());
            let id = unstarted
                .as_ref()
                .map(|it| schema::announce(call, it.set_up.clone(), None));
            if call.make()
                && let Some(instance) = unstarted
            {
                instance.started = id;
                process::report_at_exit();
            }
        }
        _ if call.make() => netflow.follow(call, action),
        _ => {}
    }
}

impl Netflow {
    fn follow(&mut self, call: &Call, action: &str) {
        let (handle, api) = (call.word(0), Api::Netflow);
        match (action, &mut self.instance) {
            ("field_create" | "template_create", _) => _ = self.lengths.insert(call.received(0), 0),
            ("field_destroy" | "template_destroy", _) => _ = self.lengths.remove(&handle),
            ("field_set_len", _) => drop(
                self.lengths
                    .insert(handle, usize::from(call.word(1) as u16)),
            ),
            ("template_add_field", _) => {
                let field = self.lengths.remove(&call.word(1)).unwrap_or(0);
                *self.lengths.entry(handle).or_default() += field;
            }
            ("init", _) => self.instance = Some(Instance::default()),
            ("flush", Some(instance)) => {
                instance
                    .source(call)
                    .inspect(|&source| call.process().send(&Event::Flushed { source, api }));
            }
            ("destroy", Some(instance)) => {
                instance.source(call).inspect(|&source| {
                    call.process().send(&Event::Destroyed { source, api: None })
                });
                self.instance = None;
            }
            (
                _,
                Some(Instance {
                    started: Some(_), ..
                })
                | None,
            ) => {}
            ("source_set_id", Some(instance)) => instance.id = call.text(0).into(),
            ("source_set_tag", Some(instance)) => instance.tag = call.text(0).into(),
            (_, Some(instance)) => schema::note_setting(&mut instance.set_up, call, action, 0),
        }
    }

    fn send(&mut self, call: &mut Call) {
        // A program that does not ask how many were taken can still lose the rest.
        let mut own_count = 0_u64;
        if call.word(3) == 0 {
            call.words.integers[3] = &raw mut own_count as u64;
        }
        let (true, Some(instance)) = (call.make(), &mut self.instance) else {
            return;
        };
        let Some(source) = instance.source(call) else {
            return;
        };
        let Some(&size @ 1..=LONGEST_RECORDS) = self.lengths.get(&call.word(0)) else {
            return call.process().sender.note_gap();
        };
        let offered = call.array::<u64>(call.word(1), call.word(2) as usize);
        let (taken, left) = offered.split_at(offered.len().min(call.received(3)));
        let flow = |address: &u64| call.array::<u8>(*address, size);

        for batch in taken.chunks(LONGEST_RECORDS / size) {
            self.buffer.clear();
            batch
                .iter()
                .for_each(|it| self.buffer.extend_from_slice(flow(it)));
            let (place, kind, count) = (call.place, RecordKind::Flow, batch.len() as u32);
            call.process().send(&Event::Records {
                source,
                place,
                kind,
                skipped: 0,
                count,
                bytes: &self.buffer,
            });
        }
        if !left.is_empty() || instance.doubt.is_some() {
            instance.follow_up(call, taken.iter().map(flow), left.iter().map(flow));
        }
    }
}

impl Instance {
    fn source(&mut self, call: &Call) -> Option<u64> {
        let (process, set_up) = (call.process(), self.started?);
        if self.source.0 != process.id() {
            self.source = (process.id(), process.new_key());
            let (id, tag) = (self.id.clone(), self.tag.clone());
            process.send(&Event::Started {
                source: self.source.1,
                set_up,
                id,
                tag,
            });
        }
        Some(self.source.1)
    }

    /// A flow that is offered again is no longer owed, and one that is left is.
    fn follow_up<'a>(
        &mut self,
        call: &Call,
        taken: impl ExactSizeIterator<Item = &'a [u8]>,
        left: impl ExactSizeIterator<Item = &'a [u8]> + Clone,
    ) {
        let (took, of) = (taken.len(), taken.len() + left.len());
        for key in taken.chain(left.clone()).map(digest) {
            match self.unsent.get_mut(&key) {
                Some(count @ 2..) => *count -= 1,
                _ => _ = self.unsent.remove(&key),
            }
        }
        for key in left
            .map(digest)
            .take(MOST_UNSENT.saturating_sub(self.unsent.len()))
        {
            *self.unsent.entry(key).or_default() += 1;
        }
        if self.unsent.is_empty() {
            call.clear(self.doubt.take());
        } else if self.doubt.is_none() {
            let what = format!("took {took} of {of} flows, and the rest were never sent");
            self.doubt = Some(call.doubt(MistakeKind::ShortSend, what));
        }
    }
}
