//! A healthy run in which the simulator tells which quirks and mutants each case can meet.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use doca_hil_sim::{REACH_VARIABLE, REACHED};
use fs_err as fs;
use tempfile::TempDir;

use super::trial::Trial;
use crate::launch::scratch_dir;

pub struct Reach {
    /// By a quirk's or a mutant's name, then by case: how often it was told of, which is once for
    /// each power of eight in the number of calls that it would change.
    met: BTreeMap<String, BTreeMap<String, u64>>,
    /// How long each case took.
    pub milliseconds: BTreeMap<String, u64>,
    scratch: TempDir,
}

impl Reach {
    pub fn survey(flags: &[&str], filters: Vec<String>, seed: u64) -> anyhow::Result<Self> {
        let mut reach = Self {
            met: BTreeMap::new(),
            milliseconds: BTreeMap::new(),
            scratch: scratch_dir()?,
        };
        let trial = Trial::new(flags.iter().copied().chain(["--keep-evidence"]), filters);
        let results = trial.run_in(reach.scratch.path(), seed, &[(REACH_VARIABLE, "1")])?;
        let failed = results
            .cases
            .iter()
            .filter(|it| it.verdict == doca_hil_reports::Verdict::Fail);
        let failed = Vec::from_iter(failed.map(|it| it.id.as_str()));
        ensure!(
            failed.is_empty(),
            "the healthy simulator fails {}; mend that first",
            failed.join(" and ")
        );
        for case in results.cases {
            let port = case.device.map(|it| format!("@{it}")).unwrap_or_default();
            let folder = format!("{}{port}", case.id)
                .replace("::", ".")
                .replace(':', "-");
            let evidence = reach.scratch.path().join("out/evidence").join(folder);
            reach.read_logs(&evidence, &case.id)?;
            reach
                .milliseconds
                .insert(case.id, case.duration_ms.unwrap_or_default());
        }
        Ok(reach)
    }

    /// A case's helpers and its DTS have logs of their own.
    fn read_logs(&mut self, folder: &Path, case: &str) -> anyhow::Result<()> {
        for entry in fs::read_dir(folder).into_iter().flatten() {
            let path = entry?.path();
            if path.is_dir() {
                self.read_logs(&path, case)?;
            } else if path
                .extension()
                .is_some_and(|it| it == "log" || it == "out")
            {
                let log = fs::read(path)?;
                for name in String::from_utf8_lossy(&log)
                    .lines()
                    .filter_map(|it| it.strip_prefix(REACHED))
                {
                    *self
                        .met
                        .entry(name.into())
                        .or_default()
                        .entry(case.into())
                        .or_default() += 1;
                }
            }
        }
        Ok(())
    }

    /// Each case that meets this quirk or mutant, and a measure of how often.
    pub fn cases(&self, name: &str) -> impl Iterator<Item = (&str, u64)> {
        let cases = self.met.get(name).into_iter().flatten();
        cases.map(|(id, times)| (id.as_str(), *times))
    }

    pub fn snapshot(&self) -> PathBuf {
        self.scratch.path().join("out/snapshot.txt")
    }
}
