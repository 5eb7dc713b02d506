//! What a merged report was made from, so that its folder can stand for all of its runs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::record::read_json;
use crate::{FORMAT, PolicyFiles, RecordError, files};

const NAME: &str = "merged.json";
const POLICY: &str = "merged-policy";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Merged {
    /// Run directories.
    pub runs: Vec<PathBuf>,
    /// Plans, or folders of plans, that some run must answer.
    pub plans: Vec<PathBuf>,
    /// A sentence for each thing that makes the report incomplete.
    pub missing: Vec<String>,
    pub policy: PolicyFiles,
}

#[derive(Serialize, Deserialize)]
struct MergedFile {
    format: u32,
    #[serde(flatten)]
    merged: Merged,
}

impl Merged {
    /// All that these folders hold. Each is a run directory or the folder of a merged report.
    pub fn of(dirs: &[PathBuf]) -> Result<Self, RecordError> {
        let mut all = Self::default();
        for dir in dirs {
            let Some(MergedFile { mut merged, .. }) = read_json(&dir.join(NAME))? else {
                all.runs.push(dir.clone());
                continue;
            };
            merged.paths().for_each(|path| *path = dir.join(&path));
            all.runs.append(&mut merged.runs);
            all.plans.append(&mut merged.plans);
            all.missing.append(&mut merged.missing);
            all.policy.waivers = all.policy.waivers.or(merged.policy.waivers);
            all.policy.baseline = all.policy.baseline.or(merged.policy.baseline);
        }
        Ok(all)
    }

    /// The paths are stored as seen from `dir`, so that a folder with its runs inside can be moved. The policy is copied.
    pub fn write(&self, dir: &Path) -> Result<(), RecordError> {
        self.policy.copy_to(&dir.join(POLICY))?;
        let (mut merged, kept) = (self.clone(), PolicyFiles::kept_in(&dir.join(POLICY)));
        merged.policy.waivers = merged.policy.waivers.and(kept.waivers);
        merged.policy.baseline = merged.policy.baseline.and(kept.baseline);
        let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
        let base = real(dir);
        merged
            .paths()
            .for_each(|path| *path = pathdiff::diff_paths(real(path), &base).unwrap_or(real(path)));
        let (path, format) = (dir.join(NAME), FORMAT);
        files::stream_atomically(&path, |out| {
            Ok(serde_json::to_writer_pretty(
                out,
                &MergedFile { format, merged },
            )?)
        })
    }

    fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let policy = self
            .policy
            .waivers
            .iter_mut()
            .chain(&mut self.policy.baseline);
        self.runs.iter_mut().chain(&mut self.plans).chain(policy)
    }
}
