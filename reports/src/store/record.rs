//! A run, with what its folder holds beside the plan and the journal.

use std::fs::File;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::checksums::{self, Checksums};
use super::{JOURNAL, PLAN, PLAN_LIMIT_MIB, Run, RunDir, kept_policy_names};
use crate::{FORMAT, PortHealth, RecordError, Terms, files};

pub(super) const TERMS: &str = "terms.json";
pub(super) const HEALTH: &str = "health.json";

/// All that a report is made from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    pub run: Run,
    /// Without them, nothing says what the run should have tested, so it cannot be accepted.
    pub terms: Option<Terms>,
    pub health: Vec<PortHealth>,
    /// Of the files as they are now.
    pub(crate) checksums: Checksums,
    /// A file is not as the run wrote it.
    pub(crate) altered: bool,
    /// The fingerprint of its plan, if its cases have been dropped until their machine is judged.
    pub(crate) put_off: Option<[u8; 32]>,
}

#[derive(Default, Serialize, Deserialize)]
struct HealthFile {
    format: u32,
    looks: Vec<PortHealth>,
}

impl Record {
    /// Reads nothing.
    pub fn new(run: Run, terms: Option<Terms>) -> Self {
        Self {
            run,
            terms,
            health: Vec::new(),
            checksums: Checksums::new(),
            altered: false,
            put_off: None,
        }
    }

    /// Adds what the run's folder holds. Damage is a warning, and only a newer format an error.
    pub fn of(run: Run) -> Result<Self, RecordError> {
        let (dir, mut record) = (run.dir.clone(), Self::new(run, None));
        if dir.as_os_str().is_empty() || !dir.join(PLAN).exists() {
            return Ok(record);
        }
        record.terms = record.unless_damaged(read_json(&dir.join(TERMS)))?;
        let health: Option<HealthFile> = record.unless_damaged(read_json(&dir.join(HEALTH)))?;
        record.health = health.unwrap_or_default().looks;
        let written = record.unless_damaged(checksums::read(&dir))?;
        record.compare_files(&dir, &written);
        Ok(record)
    }

    fn unless_damaged<T: Default>(
        &mut self,
        read: Result<T, RecordError>,
    ) -> Result<T, RecordError> {
        read.or_else(|error| match error {
            RecordError::NewerFormat { .. } => Err(error),
            _ => {
                self.run.warnings.push(error.to_string());
                self.run.damaged = true;
                Ok(T::default())
            }
        })
    }

    fn compare_files(&mut self, dir: &Path, written: &Checksums) {
        // An earlier doca-hil wrote no sums, and no terms either.
        let has_sums = !written.is_empty() || self.terms.is_some();
        let names = [PLAN, TERMS, HEALTH, JOURNAL].map(String::from);
        for name in names.into_iter().chain(kept_policy_names()) {
            let path = dir.join(&name);
            let now = checksums::of_file(&path).ok();
            // The journal grows, and its lines have checksums of their own.
            if has_sums && name != JOURNAL && now.as_ref() != written.get(&name) {
                let fate = match (&now, written.get(&name)) {
                    (None, _) => "is gone",
                    (_, None) => "has no checksum in SHA256SUMS",
                    _ => "was edited after the run wrote it",
                };
                let path = path.display();
                let warning =
                    format!("{path} {fate}; restore the folder from a copy, or run again");
                self.run.warnings.push(warning);
                self.run.damaged |= now.is_none();
                self.altered = true;
            }
            self.checksums.extend(now.map(|sum| (name, sum)));
        }
    }
}

impl RunDir {
    pub fn write_terms(&self, terms: &Terms) -> Result<(), RecordError> {
        self.write_json(TERMS, terms)
    }

    /// Adds to the looks that the run has taken. Many processes may do so at once.
    pub fn record_health(&self, looks: Vec<PortHealth>) -> Result<(), RecordError> {
        let journal = self.path.join(JOURNAL);
        let lock = File::open(&journal).and_then(|file| file.lock().map(|()| file));
        let lock = lock.map_err(RecordError::unwritable(&journal))?;
        let add = || {
            let known: Option<HealthFile> = read_json(&self.path.join(HEALTH))?;
            let looks = [known.unwrap_or_default().looks, looks].concat();
            let format = FORMAT;
            self.write_json(HEALTH, &HealthFile { format, looks })
        };
        let added = add();
        // A child that another thread forks holds the descriptor, so closing it might not unlock.
        lock.unlock().map_err(RecordError::unwritable(&journal))?;
        added
    }
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, RecordError> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    if !path.exists() {
        return Ok(None);
    }
    let bytes = files::read(path, PLAN_LIMIT_MIB)?;
    let damaged = |error| {
        let problem = format!("this is damaged ({error}); restore it from a copy, or run again");
        RecordError::malformed(path, problem)
    };
    let Header { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
    RecordError::check_format(path, format, FORMAT)?;
    serde_json::from_slice(&bytes).map_err(damaged)
}
