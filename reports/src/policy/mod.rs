//! What results are judged by, beyond their clauses: waivers, a baseline and the date.

mod field;
pub(crate) mod signature;
pub(crate) mod terms;
pub(crate) mod version;
pub(crate) mod waiver;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use chrono::{NaiveDate, Utc};
use serde::{Deserialize, Serialize};

pub use terms::{Acceptance, Allowance, Exclusion, GapName, Limits, Terms};
pub use version::VersionRange;
pub use waiver::Waiver;

use crate::snapshot::Snapshot;
use crate::{Attempt, CaseKey, Plan, RecordError, files};

pub(crate) const WAIVERS_LIMIT_MIB: u64 = 4;
pub(crate) const KEPT_WAIVERS: &str = "waivers.toml";
pub(crate) const KEPT_BASELINE: &str = "baseline.txt";

/// A part that is `None` is taken from what each run kept.
#[derive(Clone, Debug)]
pub struct Policy {
    pub waivers: Option<Vec<Waiver>>,
    pub baseline: Option<Snapshot>,
    pub today: NaiveDate,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            waivers: None,
            baseline: None,
            today: Utc::now().date_naive(),
        }
    }
}

impl Policy {
    /// Whether a live waiver describes the way in which this attempt failed.
    pub fn waives(&self, plan: &Plan, attempt: &Attempt) -> bool {
        let version = plan.environment.doca_version.as_deref();
        self.waiver_of(attempt, version).is_some()
    }

    pub(crate) fn waiver_of(&self, attempt: &Attempt, version: Option<&str>) -> Option<&Waiver> {
        let finding = attempt.finding.as_ref();
        let finding = finding.filter(|_| attempt.verdict.fails(true))?;
        let extent = attempt.extent().map(|(extent, _)| extent);
        let mut signatures = [finding.signature()]
            .into_iter()
            .chain(attempt.symptom_signature());
        signatures.find_map(|signature| self.waiver_for(&attempt.key, &signature, extent, version))
    }

    pub(crate) fn waiver_for(
        &self,
        key: &CaseKey,
        signature: &str,
        extent: Option<f64>,
        version: Option<&str>,
    ) -> Option<&Waiver> {
        self.waivers.iter().flatten().find(|waiver| {
            waiver.names(key)
                && waiver.describes(signature)
                && waiver.admits(extent)
                && waiver.covers_version(version)
                && self.today <= waiver.expires
        })
    }

    /// This policy, with its gaps filled from those that the runs kept.
    pub(crate) fn or_kept<'a>(&self, kept: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = self.clone();
        let mut known = HashSet::new();
        for policy in kept {
            let waivers = policy.waivers.iter().flatten();
            for waiver in waivers.filter(|waiver| self.waivers.is_none() && known.insert(*waiver)) {
                all.waivers.get_or_insert_default().push(waiver.clone());
            }
            if let (None, Some(baseline)) = (&self.baseline, &policy.baseline) {
                all.baseline
                    .get_or_insert_default()
                    .add(baseline.sections.iter().cloned());
            }
        }
        all
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PolicyFiles {
    pub waivers: Option<PathBuf>,
    /// A snapshot file, or a folder that `golden accept` fills.
    pub baseline: Option<PathBuf>,
}

impl PolicyFiles {
    pub fn load(&self) -> Result<Policy, RecordError> {
        let read_waivers = |path| waiver::parse(path, &files::read_text(path, WAIVERS_LIMIT_MIB)?);
        Ok(Policy {
            waivers: self.waivers.as_deref().map(read_waivers).transpose()?,
            baseline: self.baseline.as_deref().map(Snapshot::read).transpose()?,
            ..Policy::default()
        })
    }

    pub(crate) fn copy_to(&self, dir: &Path) -> Result<(), RecordError> {
        if let Some(path) = &self.waivers {
            files::make_dir(dir)?;
            files::write_atomically(
                &dir.join(KEPT_WAIVERS),
                files::read(path, WAIVERS_LIMIT_MIB)?,
            )?;
        }
        if let Some(path) = &self.baseline {
            files::make_dir(dir)?;
            files::write_atomically(&dir.join(KEPT_BASELINE), Snapshot::read(path)?.to_string())?;
        }
        Ok(())
    }

    pub(crate) fn kept_in(dir: &Path) -> Self {
        let kept = |name| Some(dir.join(name)).filter(|path| path.exists());
        Self {
            waivers: kept(KEPT_WAIVERS),
            baseline: kept(KEPT_BASELINE),
        }
    }
}
