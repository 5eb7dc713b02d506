//! A schema: settings, types and options until it is started, and fixed from then on.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use doca_hil_ffi::sys;
use serde::{Deserialize, Serialize};

use super::faults::{file, lifecycle as fault};
use super::outputs::{Destinations, Options, Outputs};
use super::settings::Settings;
use super::types::{Draft, EventType};
use super::{files, in_order, known, out_of_order, plugins, quirks, valid, warn};
use crate::abi::{Answer, refuse, require};
use crate::catalogue::crash;
use crate::settings::at_least;

/// What a reader needs to decode a schema's pages.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    pub types: Vec<EventType>,
}

/// What the sources of a started schema share. It lives until the last of them is gone.
pub struct Started {
    pub description: Description,
    pub settings: Settings,
    pub outputs: Arc<Outputs>,
}

impl Started {
    /// Prepares the data root and opens the destinations.
    pub fn new(
        description: Description,
        settings: Settings,
        destinations: &Destinations,
    ) -> Answer<Arc<Self>> {
        if fault::CRASHES_AT_EXIT.active() {
            crate::catalogue::crash_at_exit();
        }
        if let Err(error) = files::prepare_root(&description, &settings) {
            let why = format!("cannot write to {}: {error}", settings.data_root.lossy());
            if file::UNWRITABLE_ROOT_CRASHES.active() {
                crash();
            }
            let refusing = [
                &quirks::FILE_UNWRITABLE_ROOT_REFUSED,
                &quirks::FILE_ROOT_NOT_CREATED,
                &quirks::FILE_ROOT_NEEDED_FOR_OPAQUE,
            ];
            if refusing.iter().any(|quirk| quirk.active()) {
                return refuse(sys::DOCA_ERROR_INITIALIZATION, why);
            }
            warn(why);
        }
        let (outputs, problems) = Outputs::open(&plugins::served(destinations));
        problems.iter().for_each(warn);
        let lacks_endpoint = destinations.prometheus.is_some() && !outputs.has_endpoint();
        let refused = lacks_endpoint && quirks::PROMETHEUS_BUSY_PORT_REFUSED.active();
        require(
            !refused,
            sys::DOCA_ERROR_INITIALIZATION,
            "the Prometheus endpoint cannot listen",
        )?;
        Ok(Arc::new(Self {
            description,
            settings,
            outputs: Arc::new(outputs),
        }))
    }
}

/// Filled when the schema starts, which may be after a source was made.
pub type StartCell = Arc<OnceLock<Arc<Started>>>;

pub struct Schema {
    pub settings: Settings,
    pub started: StartCell,
    pub description: Description,
    options: Options,
    /// C keeps pointers to these names.
    indexes: BTreeMap<u8, Vec<CString>>,
    crashes_at_destroy: bool,
}

impl Schema {
    pub fn new(name: String) -> Answer<Self> {
        static MADE_ONE: AtomicBool = AtomicBool::new(false);
        let refused =
            fault::SECOND_SCHEMA_REFUSED.active() && MADE_ONE.swap(true, Ordering::Relaxed);
        require(
            !refused,
            sys::DOCA_ERROR_INITIALIZATION,
            "the backend is in use",
        )?;
        Ok(Self {
            settings: Settings::default(),
            started: StartCell::default(),
            description: Description {
                name,
                types: Vec::new(),
            },
            options: Options::default(),
            indexes: BTreeMap::new(),
            crashes_at_destroy: false,
        })
    }

    pub fn is_started(&self) -> bool {
        self.started.get().is_some()
    }

    pub fn add_type(&mut self, name: &str, draft: &Draft) -> Answer<u8> {
        if self.is_started() {
            out_of_order("the schema is started")?;
        }
        let types = &mut self.description.types;
        let event_type = EventType::new(name, draft, types)?;
        let limit = if quirks::FEW_TYPES.active() { 64 } else { 255 };
        let full = if !at_least(3, 6) {
            sys::DOCA_ERROR_NO_MEMORY
        } else {
            sys::DOCA_ERROR_FULL
        };
        require(
            types.len() < limit || fault::TYPE_LIMIT_WRAPS.active(),
            full,
            "the schema holds no more types",
        )?;
        let index = if fault::TYPE_INDEX_STUCK.active() {
            0
        } else {
            types.len() as u8
        };
        types.push(event_type);
        Ok(index)
    }

    pub fn set_indexes(&mut self, type_index: u8, names: &[String]) -> Answer {
        valid(!self.is_started(), "the schema is started")?;
        let fields = &mut known(
            self.description.types.get_mut(usize::from(type_index)),
            "there is no such type",
        )?
        .fields;
        let first_time = !self.indexes.contains_key(&type_index);
        valid(
            first_time || fault::INDEXES_SET_TWICE.active(),
            "the type has indexes already",
        )?;
        let mut chosen: Vec<_> = names
            .iter()
            .filter_map(|name| fields.iter().position(|field| field.name == *name))
            .collect();
        let strays = chosen.len() < names.len() && quirks::UNKNOWN_INDEX_REFUSED.active();
        valid(!chosen.is_empty() && !strays, "the indexes name no field")?;
        if !fault::INDEXES_IN_GIVEN_ORDER.active() {
            chosen.sort_unstable();
            chosen.dedup();
        }
        let names = chosen.into_iter().filter_map(|position| {
            fields[position].is_index = true;
            CString::new(fields[position].name.clone()).ok()
        });
        self.indexes.insert(type_index, names.collect());
        Ok(())
    }

    pub fn indexes(&self, type_index: u8) -> Answer<&[CString]> {
        let code = if fault::MISSING_INDEXES_NOT_FOUND.active() {
            sys::DOCA_ERROR_NOT_FOUND
        } else {
            sys::DOCA_ERROR_UNKNOWN
        };
        self.indexes.get(&type_index).map_or_else(
            || refuse(code, "the type has no indexes"),
            |names| Ok(&names[..]),
        )
    }

    pub fn set_option(&mut self, key: String, value: String) -> Answer {
        self.takes_options()?;
        self.options.set(key, value)
    }

    pub fn enable_exporter(&mut self, name: String) -> Answer {
        self.takes_options()?;
        self.options.enable(name)
    }

    fn takes_options(&self) -> Answer {
        in_order(
            !self.is_started() || fault::OPTION_AFTER_START_ACCEPTED.active(),
            "the schema is started",
        )
    }

    pub fn start(&mut self) -> Answer {
        if self.is_started() {
            out_of_order("the schema is started")?;
            self.crashes_at_destroy = quirks::SECOND_START_CRASHES_LATER.active();
            return require(
                quirks::SECOND_START_ACCEPTED.active(),
                sys::DOCA_ERROR_INITIALIZATION,
                "the schema is started",
            );
        }
        let is_empty = self.description.types.is_empty() && !self.settings.opaque_events;
        if is_empty
            && self.settings.ipc
            && (!at_least(3, 3) || quirks::EMPTY_IPC_SCHEMA_CRASHES.active())
        {
            crash();
        }
        let started = Started::new(
            self.description.clone(),
            self.settings.clone(),
            &self.options.destinations(),
        )?;
        self.started.get_or_init(|| started);
        Ok(())
    }
}

impl Drop for Schema {
    fn drop(&mut self) {
        if self.crashes_at_destroy {
            crash();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exporter::types::tests::draft;

    #[test]
    fn indexes_are_set_once_and_read_in_field_order() {
        let mut schema = Schema::new("s".into()).unwrap();
        let index = schema
            .add_type(
                "t",
                &draft(&[("a", "int", 1), ("b", "int", 1), ("c", "int", 1)]),
            )
            .unwrap();
        assert_eq!(
            schema.indexes(index).unwrap_err().code,
            sys::DOCA_ERROR_UNKNOWN
        );
        schema
            .set_indexes(index, &["c".into(), "a".into()])
            .unwrap();
        assert_eq!(
            schema.indexes(index).unwrap(),
            [c"a".to_owned(), c"c".to_owned()]
        );
        assert_eq!(
            schema.set_indexes(index, &["b".into()]).unwrap_err().code,
            sys::DOCA_ERROR_INVALID_VALUE
        );
    }

    #[test]
    fn types_run_out() {
        let mut schema = Schema::new("s".into()).unwrap();
        let mut add = |n: u32| schema.add_type(&format!("t{n}"), &draft(&[("a", "int", 1)]));
        assert!((0..255).all(|n| add(n) == Ok(n as u8)));
        assert_eq!(add(255).unwrap_err().code, sys::DOCA_ERROR_FULL);
    }

    #[test]
    fn an_unusable_data_root_is_accepted_and_a_second_start_is_not() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut schema = Schema::new("s".into()).unwrap();
        schema.settings.file_write = true;
        schema.settings.data_root = file.path().to_str().unwrap().into();
        assert_eq!(schema.start(), Ok(()));
        assert_eq!(
            schema.start().unwrap_err().code,
            sys::DOCA_ERROR_INITIALIZATION
        );
    }
}
