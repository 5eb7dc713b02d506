//! What the watcher tells `check`, and what `check` may answer.

use std::borrow::Cow;
use std::ffi::OsString;

use doca_hil_ffi::{DocaError, FUNCTIONS};
use serde::{Deserialize, Serialize};

/// The starts of the names of the variables that give the exporter its destinations.
pub const DESTINATION_VARIABLES: [&str; 3] = ["CLX_", "PROMETHEUS_", "FLUENT_BIT_"];

/// A `source` is a number for one source of one process. NetFlow counts as a source too.
#[derive(Debug, Serialize, Deserialize)]
pub enum Event<'a> {
    /// A library is about to be called for the first time. It awaits an answer.
    Loaded(Loaded),
    /// Says where a [`Place::site`] is.
    Site {
        id: u64,
        file: OsString,
        offset: u64,
    },
    /// One of the first calls, or the first with its result, as a trace shows it.
    Traced {
        place: Place,
        text: String,
    },
    /// Sent once for each result of each function.
    Returned {
        function: u16,
        code: DocaError,
    },
    Mistake(Mistake),
    /// It is a mistake unless it is cleared before the program ends.
    Doubt {
        key: u64,
        mistake: Mistake,
    },
    Cleared {
        key: u64,
    },
    /// A schema, or NetFlow, is about to start. It awaits an answer.
    SetUp {
        id: u64,
        set_up: Box<SetUp>,
    },
    Started {
        source: u64,
        set_up: u64,
        id: String,
        tag: String,
    },
    Type {
        id: u64,
        declared: RecordType,
    },
    Records {
        source: u64,
        place: Place,
        kind: RecordKind,
        /// How many records came before these, and were only counted.
        skipped: u64,
        count: u32,
        #[serde(with = "serde_bytes")]
        bytes: &'a [u8],
    },
    /// A histogram is several series, as it is in a scrape.
    Series {
        id: u64,
        name: String,
        labels: Vec<(String, String)>,
    },
    Value {
        source: u64,
        place: Place,
        series: u64,
        value: Number,
        state: ValueState,
    },
    Scope {
        id: u64,
        name: String,
        keys: Vec<String>,
    },
    Log {
        source: u64,
        place: Place,
        scope: u64,
        values: Vec<Attribute<'a>>,
    },
    Flushed {
        source: u64,
        api: Api,
    },
    /// A source or a context was destroyed, which delivers what it held.
    Destroyed {
        source: u64,
        api: Option<Api>,
    },
    /// A scrape endpoint, or a part of what it shows, is about to go. It awaits an answer.
    Closing,
    /// The process has called `exit`.
    Exit,
    /// The process was ended before this call, which would have changed the card.
    Refused(Place),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loaded {
    pub libraries: Vec<OsString>,
    pub version: Option<String>,
    /// The simulator's description of itself.
    pub simulator: Option<String>,
}

/// A function, and where it was called from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub function: u16,
    #[serde(with = "postcard::fixint::le")]
    pub site: u64,
}

impl Place {
    pub fn function(self) -> &'static str {
        function_name(self.function)
    }
}

pub fn function_name(index: u16) -> &'static str {
    FUNCTIONS.get(usize::from(index)).map_or("", |it| it.name)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mistake {
    pub kind: MistakeKind,
    pub place: Place,
    /// Completes a sentence that begins with the function's name.
    pub what: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MistakeKind {
    Error(u32),
    /// Against the API reference.
    Order,
    /// Against the workflow guides alone.
    GuideOrder,
    Concurrent,
    CounterFalls,
    HistogramNotFlushed,
    ShortSend,
    Forced,
    TightLoop,
    CapabilityNotAsked,
    NotReleased,
}

/// All that decides where a schema's or NetFlow's records go. `None` is the library's default.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct SetUp {
    pub is_netflow: bool,
    pub file_write: bool,
    pub data_root: Option<OsString>,
    pub ipc: bool,
    pub sockets_dir: Option<OsString>,
    pub opaque_events: bool,
    pub options: Vec<(String, String)>,
    pub exporters: Vec<String>,
    pub collector_address: Option<String>,
    pub collector_port: Option<u16>,
    pub variables: Vec<(String, String)>,
    pub working_folder: OsString,
}

/// What `check` asks of the watcher in an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    SetVariable(String, String),
    SetOption(String, String),
    EnableFileWrite,
    SetDataRoot(OsString),
    SetSocketsDir(OsString),
    SetCollector(String, u16),
    /// Send [`Event::Closing`].
    AnnounceClosing,
    EndProcess,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct RecordType {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub type_name: String,
    pub elements: u16,
    /// Of one element, if it is known.
    pub size: Option<usize>,
}

impl RecordType {
    pub fn size(&self) -> Option<usize> {
        let bytes = |field: &Field| field.size?.checked_mul(field.elements.into());
        let add = |sum: usize, field| sum.checked_add(bytes(field)?);
        self.fields.iter().try_fold(0, add).filter(|sum| *sum > 0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum RecordKind {
    /// With the id of its [`Event::Type`].
    Typed(u64),
    Opaque,
    Flow,
}

/// The parts of the exporter that each have a flush of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Api {
    Events,
    Metrics,
    Logs,
    Netflow,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Number {
    Integer(u64),
    Float(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ValueState {
    Exact,
    /// The library may rightly show another value of the series.
    Approximate,
    /// It is in a histogram that the program has not flushed.
    Withheld,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Attribute<'a> {
    Text(Cow<'a, str>),
    Integer(i64),
    /// As bits.
    Double(u64),
    Flag(bool),
}
