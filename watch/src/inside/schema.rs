//! Schemas with their types, and the settings that they share with NetFlow.

use std::collections::VecDeque;
use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use doca_hil_ffi::exporter::FieldType;

use super::{Call, Map, Words, lock, map, process, symbols};
use crate::digest;
use crate::event::{DESTINATION_VARIABLES, Event, Field, RecordType, Request, SetUp};

const REMEMBERED_HANDLES: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Schema {
    pub set_up: SetUp,
    /// The id of its set-up, once it has started.
    pub started: Option<u64>,
    pub types: Vec<(u8, RecordType)>,
    pub live_sources: usize,
}

pub(super) struct Objects {
    fields: Map<u64, Field>,
    types: Map<u64, Vec<Field>>,
    pub schemas: Map<u64, Schema>,
    /// The latest schemas and sources to go. Any other unknown handle may be from a function that we do not know.
    destroyed: VecDeque<u64>,
}

pub(super) static OBJECTS: Mutex<Objects> = Mutex::new(Objects {
    fields: map(),
    types: map(),
    schemas: map(),
    destroyed: VecDeque::new(),
});

impl Objects {
    pub fn note_created(&mut self, handle: u64) {
        self.destroyed.retain(|it| *it != handle);
    }

    pub fn note_destroyed(&mut self, handle: u64) {
        self.destroyed.push_front(handle);
        self.destroyed.truncate(REMEMBERED_HANDLES);
    }

    pub fn was_destroyed(&self, handle: u64) -> bool {
        self.destroyed.contains(&handle)
    }
}

pub(super) fn watch(call: &mut Call, action: &str) {
    let handle = call.word(0);
    if action.starts_with("schema_") && action != "schema_init" {
        check_order(call, action);
    }
    if action == "schema_start" {
        return start(call);
    }
    if !call.make() {
        return;
    }
    let objects = &mut *lock(&OBJECTS);
    match action {
        "field_create" => drop(objects.fields.insert(call.received(0), Field::default())),
        "field_destroy" => drop(objects.fields.remove(&handle)),
        "type_create" => drop(objects.types.insert(call.received(0), Vec::new())),
        "type_destroy" => drop(objects.types.remove(&handle)),
        "type_add_field" => {
            let field = objects.fields.remove(&call.word(1)).unwrap_or_default();
            objects.types.entry(handle).or_default().push(field);
        }
        "schema_init" => {
            objects.note_created(call.received(1));
            objects.schemas.insert(call.received(1), Schema::default());
        }
        "schema_destroy" => {
            objects.note_destroyed(handle);
            objects.schemas.remove(&handle);
        }
        "schema_add_type" => {
            let fields = objects.types.remove(&call.word(2)).unwrap_or_default();
            if let Some(schema) = objects.schemas.get_mut(&handle) {
                schema.add_type(call.received(3), call.text(1).into(), fields);
            }
        }
        _ => {
            if let Some(field) = objects.fields.get_mut(&handle) {
                match action {
                    "field_set_name" => field.name = call.text(1).into(),
                    "field_set_type_name" => field.type_name = call.text(1).into(),
                    "field_set_array_len" => field.elements = call.word(1) as u16,
                    _ => {}
                }
            } else if let Some(schema) = objects
                .schemas
                .get_mut(&handle)
                .filter(|it| it.started.is_none())
            {
                note_setting(
                    &mut schema.set_up,
                    call,
                    action.trim_start_matches("schema_"),
                    1,
                );
            }
        }
    }
}

fn check_order(call: &mut Call, action: &str) {
    let objects = lock(&OBJECTS);
    let Some(schema) = objects.schemas.get(&call.word(0)) else {
        if objects.was_destroyed(call.word(0)) {
            call.out_of_order("on a schema that had been destroyed");
        }
        return;
    };
    match (action, schema.started.is_some()) {
        ("schema_add_type" | "schema_set_indexes", true) => call.out_of_order("after schema_start"),
        ("schema_start", true) => call.out_of_order("on a schema that had started"),
        ("schema_destroy", _) => {
            if schema.live_sources > 0 {
                call.against_the_guide("while the schema still had sources");
            }
            drop(objects);
            call.process().announce_closing();
        }
        (_, true) if action.starts_with("schema_set_") => {
            call.against_the_guide("after schema_start, when it may have no effect");
        }
        _ => {}
    }
}

impl Schema {
    fn add_type(&mut self, index: u8, name: String, mut fields: Vec<Field>) {
        for field in &mut fields {
            let basic = FieldType::ALL
                .iter()
                .find(|it| it.name() == field.type_name);
            // A field may be a record of an earlier type.
            let nested = || {
                self.types
                    .iter()
                    .find(|(_, it)| it.name == field.type_name)?
                    .1
                    .size()
            };
            field.size = basic.map(|it| it.size()).or_else(nested);
        }
        self.types.push((index, RecordType { name, fields }));
    }
}

fn start(call: &mut Call) {
    let handle = call.word(0);
    let schema = lock(&OBJECTS).schemas.get(&handle).cloned();
    let unstarted = schema.filter(|it| it.started.is_none());
    let id = unstarted.map(|it| announce(call, it.set_up, Some(handle)));
    if call.make()
        && let Some(schema) = lock(&OBJECTS).schemas.get_mut(&handle)
    {
        schema.started = schema.started.or(id);
        process::report_at_exit();
    }
}

/// `value` is the place of the setter's first value among its arguments.
pub(super) fn note_setting(set_up: &mut SetUp, call: &Call, setter: &str, value: usize) {
    match setter {
        "set_file_write_enabled" => set_up.file_write = true,
        "set_buf_data_root" => set_up.data_root = Some(call.path(value)),
        "set_ipc_enabled" => set_up.ipc = true,
        "set_ipc_sockets_dir" => set_up.sockets_dir = Some(call.path(value)),
        "set_opaque_events_enabled" => set_up.opaque_events = true,
        "set_exporter_option" => set_up
            .options
            .push((call.text(value).into(), call.text(value + 1).into())),
        "set_exporter_enabled" => set_up.exporters.push(call.text(value).into()),
        "set_collector_addr" => set_up.collector_address = Some(call.text(value).into()),
        "set_collector_port" => set_up.collector_port = Some(call.word(value) as u16),
        _ => {}
    }
}

/// Lets `check` start its receivers, and makes the changes that its user asked for. Gives the set-up's id.
pub(super) fn announce(call: &Call, mut set_up: SetUp, schema: Option<u64>) -> u64 {
    let texts = std::env::vars_os()
        .map(|(name, value)| [name, value].map(|it| it.to_string_lossy().into_owned()));
    let ours =
        texts.filter(|[name, _]| DESTINATION_VARIABLES.iter().any(|it| name.starts_with(it)));
    set_up.variables = ours.map(Into::into).collect();
    set_up.working_folder = std::env::current_dir().unwrap_or_default().into();
    set_up.is_netflow = schema.is_none();
    let (id, set_up) = (digest(&set_up), set_up.into());

    let set = |setter: &str, values: &[u64]| {
        let owner = if schema.is_some() {
            "schema"
        } else {
            "netflow"
        };
        let mut words = Words::default();
        for (word, value) in words.integers.iter_mut().zip(schema.iter().chain(values)) {
            *word = *value;
        }
        match symbols::in_doca(&format!("doca_telemetry_exporter_{owner}_{setter}")) {
            // SAFETY: the schema is live and not started, and each setter below gets its declared values.
            Some(address) => _ = unsafe { words.pass_to(address) },
            None => call.process().sender.note_gap(),
        }
    };
    for request in call.process().ask(&Event::SetUp { id, set_up }) {
        match request {
            // SAFETY: both are C strings. Programs set these variables at this very point themselves.
            Request::SetVariable(name, value) => unsafe {
                libc::setenv(lasting(name) as _, lasting(value) as _, 1);
            },
            Request::SetOption(key, value) => {
                set("set_exporter_option", &[lasting(key), lasting(value)])
            }
            Request::EnableFileWrite => set("set_file_write_enabled", &[]),
            Request::SetDataRoot(path) => set("set_buf_data_root", &[lasting(path)]),
            Request::SetSocketsDir(path) => set("set_ipc_sockets_dir", &[lasting(path)]),
            Request::SetCollector(address, port) => {
                set("set_collector_addr", &[lasting(address)]);
                set("set_collector_port", &[port.into()]);
            }
            Request::AnnounceClosing => call.process().announces_closing.store(true, Relaxed),
            Request::EndProcess => {}
        }
    }
    id
}

/// The address of a C string that is never freed, since a setter may keep it.
fn lasting(text: impl AsRef<OsStr>) -> u64 {
    CString::new(text.as_ref().as_bytes())
        .unwrap_or_default()
        .into_raw() as u64
}
