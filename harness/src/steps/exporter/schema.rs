//! A schema that touches nothing outside its case.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Column, EventSource, Exporter, Field, RecordType, Schema, Type, Typed};
use crate::{Dut, Layer, Outcome, Stop, legal};

/// A schema with a data root of its own. The default root is the resident DTS's too.
pub struct PrivateSchema {
    exporter: Exporter,
    schema: Schema,
    root: PathBuf,
    source_id: String,
}

impl Deref for PrivateSchema {
    type Target = Schema;

    fn deref(&self) -> &Schema {
        &self.schema
    }
}

impl PrivateSchema {
    /// The tag of the source that [`Self::launch`] starts.
    pub const TAG: &str = "hil";

    /// It is not started, and has no type and no output. Its root is a new, empty folder.
    pub fn new(dut: &Dut) -> Outcome<Self> {
        Self::at(dut, &new_data_root(dut)?)
    }

    pub fn at(dut: &Dut, root: &Path) -> Outcome<Self> {
        let exporter = dut.exporter()?;
        let schema = legal(exporter.schema_init("doca_hil"))?;
        legal(schema.set_buf_data_root(path_text(root)?))?;
        Ok(Self {
            exporter,
            schema,
            root: root.to_owned(),
            source_id: format!("hil-{:016x}", dut.marker()),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The id of its sources, which holds the run marker.
    pub fn source_id(&self) -> &str {
        &self.source_id
    }

    /// Enables IPC through this folder, never through the default one by accident.
    pub fn connect_through(&self, sockets_dir: &Path) -> Outcome {
        legal(self.set_ipc_sockets_dir(path_text(sockets_dir)?))?;
        legal(self.set_ipc_enabled())
    }

    pub fn register(&self, layout: RecordType) -> Outcome<Typed> {
        let built = build_type(self.exporter, layout.columns())?;
        let event_type = legal(self.add_type(layout.name(), &built))?;
        Ok(Typed { event_type, layout })
    }

    /// Starts the schema and one source.
    pub fn launch(&self) -> Outcome<EventSource> {
        legal(self.start())?;
        self.started_source(Self::TAG)
    }

    /// A source that has its id and tag, and is not started.
    pub fn named_source(&self, tag: &str) -> Outcome<EventSource> {
        let source = legal(self.source_create())?;
        legal(source.set_id(&self.source_id))?;
        legal(source.set_tag(tag))?;
        Ok(source)
    }

    pub fn started_source(&self, tag: &str) -> Outcome<EventSource> {
        let source = self.named_source(tag)?;
        legal(source.start())?;
        Ok(source)
    }

    /// Destroys all its sources and then itself, which must work. Dropping them checks nothing.
    pub fn finish(&self, sources: impl IntoIterator<Item = EventSource>) -> Outcome {
        for source in sources {
            legal(source.destroy())?;
        }
        legal(self.destroy())
    }
}

/// A new, empty folder that is kept as evidence unless the case passes.
pub fn new_data_root(dut: &Dut) -> Outcome<PathBuf> {
    static MADE: AtomicU32 = AtomicU32::new(1);
    dut.scratch(&format!("data-{}", MADE.fetch_add(1, Ordering::Relaxed)))
}

/// The path as the library's setters take it.
pub fn path_text(path: &Path) -> Outcome<&str> {
    path.to_str().ok_or_else(|| {
        Stop::blocked(
            Layer::Rig,
            format!("the path {} is not UTF-8", path.display()),
            "choose another folder with --out",
        )
    })
}

/// A field with all four settings made. `type_name` need not be a valid one.
pub fn build_field(
    exporter: Exporter,
    name: &str,
    type_name: &str,
    elements: u16,
) -> Outcome<Field> {
    let field = legal(exporter.field_create())?;
    legal(field.set_name(name))?;
    legal(field.set_description("a test value"))?;
    legal(field.set_type_name(type_name))?;
    legal(field.set_array_len(elements))?;
    Ok(field)
}

/// A type that no schema has yet.
pub fn build_type(exporter: Exporter, columns: &[Column]) -> Outcome<Type> {
    let built = legal(exporter.type_create())?;
    for column in columns {
        let field = build_field(exporter, &column.name, column.kind.name(), column.elements)?;
        legal(built.add_field(&field))?;
    }
    Ok(built)
}
