//! A schema that writes files, with the ledger of what went into them.

use fs_err as fs;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{
    DEFAULT_BUFFER_SIZE, DataFile, DataFiles, EventSource, PrivateSchema, RecordType, Records,
    Typed, new_data_root,
};
use crate::steps::ledger::{Ledger, Stamp};
use crate::{Dut, Layer, Outcome, Stop, legal};

pub struct Recording<'d> {
    dut: &'d Dut,
    pub schema: PrivateSchema,
    pub ledger: Ledger,
    buffer_size: u64,
}

impl<'d> Recording<'d> {
    /// Its schema has file write on, and is not started.
    pub fn new(dut: &'d Dut) -> Outcome<Self> {
        Self::at(dut, &new_data_root(dut)?)
    }

    pub fn at(dut: &'d Dut, root: &Path) -> Outcome<Self> {
        let schema = PrivateSchema::at(dut, root)?;
        legal(schema.set_file_write_enabled())?;
        Ok(Self {
            dut,
            schema,
            ledger: Ledger::new(dut.marker(), "records"),
            buffer_size: DEFAULT_BUFFER_SIZE,
        })
    }

    /// With every setting at its default, one everyday type and a started source.
    pub fn of_plain_records(dut: &'d Dut) -> Outcome<(Self, Typed, EventSource)> {
        Self::new(dut)?.launch_plain()
    }

    pub fn with_buffer_size(self, buffer_size: u64) -> Outcome<Self> {
        legal(self.schema.set_buf_size(buffer_size))?;
        Ok(Self {
            buffer_size,
            ..self
        })
    }

    pub fn with_opaque_events(self) -> Outcome<Self> {
        legal(self.schema.set_opaque_events_enabled())?;
        Ok(self)
    }

    /// Adds one everyday type, and starts the schema and a source.
    pub fn launch_plain(self) -> Outcome<(Self, Typed, EventSource)> {
        let typed = self.schema.register(RecordType::plain("sample"))?;
        let source = self.schema.launch()?;
        Ok((self, typed, source))
    }

    /// How many of these records fill `buffers` buffers, even if nothing else takes room in them.
    pub fn enough_for(&self, buffers: u64, typed: &Typed) -> u64 {
        (buffers * self.buffer_size).div_ceil(typed.layout.size() as u64)
    }

    pub fn files(&self) -> DataFiles {
        DataFiles::at(self.schema.root()).with_buffer_size(self.buffer_size)
    }

    /// Removes the files so far, which must have been judged. Later records get another marker.
    pub(crate) fn start_over(&mut self) -> Outcome {
        let files = self.files();
        // The newest is the one that the library has open.
        for closed in files.data()?.iter().rev().skip(1) {
            fs::remove_file(closed)?;
        }
        self.ledger = Ledger::new(Stamp::marker_after(self.ledger.marker()), "records");
        Ok(())
    }

    /// Flushes the sources, and then does as [`Self::expect_all_after_destroy`].
    pub fn expect_all_stored(
        &self,
        sources: impl IntoIterator<Item = EventSource>,
        records: &dyn Records,
    ) -> Outcome<Vec<DataFile>> {
        let flushed = |source: EventSource| legal(source.flush()).map(|()| source);
        let sources: Vec<EventSource> = sources.into_iter().map(flushed).collect::<Outcome<_>>()?;
        self.expect_all_after_destroy(sources, records)
    }

    /// Destroys everything, so that no late repeat can follow, and judges the files.
    pub fn expect_all_after_destroy(
        &self,
        sources: impl IntoIterator<Item = EventSource>,
        records: &dyn Records,
    ) -> Outcome<Vec<DataFile>> {
        self.schema.finish(sources)?;
        self.files()
            .expect_all_written(self.dut, &self.ledger, records)
    }
}

/// This process without root, and a folder that it can still reach.
pub struct OrdinaryUser(TempDir);

impl OrdinaryUser {
    /// The run's folder may lie under a home that only root can enter, so the folder is elsewhere.
    pub fn become_one(dut: &Dut) -> Outcome<Self> {
        dut.become_ordinary_user()?;
        let parents = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
        let make = |parent| {
            tempfile::Builder::new()
                .prefix("doca-hil-")
                .tempdir_in(parent)
                .ok()
        };
        parents.iter().find_map(make).map(Self).ok_or_else(|| {
            Stop::blocked(
                Layer::Privilege,
                "an ordinary user can write to no temporary folder",
                "make /tmp writable for all users",
            )
        })
    }

    pub fn writable_root(&self) -> Outcome<PathBuf> {
        let root = self.0.path().join("writable");
        fs::create_dir(&root)?;
        Ok(root)
    }

    pub fn unwritable_root(&self) -> Outcome<PathBuf> {
        let root = self.0.path().join("unwritable");
        fs::create_dir(&root)?;
        fs::set_permissions(&root, Permissions::from_mode(0o555))?;
        match fs::create_dir(root.join("trial")) {
            Err(_) => Ok(root),
            Ok(()) => Err(Stop::blocked(
                Layer::Privilege,
                "this process can write to a read-only folder",
                "run without CAP_DAC_OVERRIDE, on a file system that keeps permissions",
            )),
        }
    }
}
