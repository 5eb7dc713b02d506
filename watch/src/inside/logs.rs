//! A context for OTLP logs.

use doca_hil_ffi::sys;

use super::{Call, Map, source};
use crate::digest;
use crate::event::{Api, Attribute, Event};

#[derive(Default)]
pub(super) struct Logs {
    scopes: Map<u64, Scope>,
}

struct Scope {
    id: u64,
    types: Vec<u32>,
}

pub(super) fn watch(call: &mut Call, action: &str) {
    let Some(mut held) = source::hold_started(call, Api::Logs) else {
        return call.pass_on();
    };
    if action == "logs_create_context" {
        if source::make_with_opaque_events(call, !held.has_opaque_events) {
            held.logs = Some(Logs::default());
        }
        return;
    }
    let (source, api) = (held.key, Api::Logs);
    if held.logs.is_none() {
        call.out_of_order("on a source that had no logs context");
    }
    let (true, Some(logs)) = (call.make(), &mut held.logs) else {
        return;
    };
    match action {
        "logs_add_scope" => {
            let count = call.word(7) as usize;
            let name = call.text(1).into_owned();
            let keys = Vec::from_iter(call.texts(5, count).map(String::from));
            let (id, types) = (
                digest((&name, &keys)),
                call.array(call.word(6), count).into(),
            );
            logs.scopes.insert(call.received(8), Scope { id, types });
            call.process().send(&Event::Scope { id, name, keys });
        }
        "logs_write_event" | "logs_write_event_with_severity" => {
            match logs.scopes.get(&call.word(2)) {
                Some(Scope { id, types }) => {
                    let words = call.array::<u64>(call.word(3), types.len());
                    let values = types
                        .iter()
                        .zip(words)
                        .map(|(kind, word)| attribute(call, *kind, *word));
                    call.process().send(&Event::Log {
                        source,
                        place: call.place,
                        scope: *id,
                        values: values.collect(),
                    });
                }
                None => call.process().sender.note_gap(),
            }
        }
        "logs_flush" => call.process().send(&Event::Flushed { source, api }),
        "logs_destroy_context" => {
            held.logs = None;
            call.process().send(&Event::Destroyed {
                source,
                api: Some(api),
            });
        }
        _ => {}
    }
}

fn attribute<'a>(call: &Call<'a>, kind: u32, word: u64) -> Attribute<'a> {
    match kind {
        sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_STRING => {
            Attribute::Text(String::from_utf8_lossy(call.bytes_at(word)))
        }
        sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_DOUBLE => Attribute::Double(word),
        sys::DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_BOOL => Attribute::Flag(word as u8 != 0),
        _ => Attribute::Integer(word as i64),
    }
}
