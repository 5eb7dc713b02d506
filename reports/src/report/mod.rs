//! Runs, merged and judged. Every output is a view of a [`Report`].

mod case;
mod merge;
mod site;

use std::path::Path;

pub use case::{CaseResult, Origin};
pub use site::Site;

use crate::snapshot::Snapshot;
use crate::text::count;
use crate::{Plan, Policy, RecordError, Run, Verdict, render};

#[derive(Debug)]
pub struct Report {
    pub sites: Vec<Site>,
    pub simulated: bool,
    /// Damage to the records, each naming its file.
    pub warnings: Vec<String>,
    damaged: bool,
}

impl Report {
    pub fn new(runs: Vec<Run>, policy: &Policy) -> Result<Self, RecordError> {
        Self::against_plans(runs, Vec::new(), policy)
    }

    /// Also checks that some run answers each of the plans that were made beforehand.
    pub fn against_plans(
        runs: Vec<Run>,
        plans: Vec<Plan>,
        policy: &Policy,
    ) -> Result<Self, RecordError> {
        let machines = merge::by_machine(runs, plans)?;
        let runs = || machines.iter().flatten();
        Ok(Self {
            simulated: runs().any(|run| run.plan.simulated),
            warnings: runs()
                .flat_map(|run| run.warnings.iter().cloned())
                .collect(),
            damaged: runs().any(|run| run.damaged),
            sites: machines
                .into_iter()
                .map(|runs| Site::judge(runs, policy))
                .collect(),
        })
    }

    pub fn cases(&self) -> impl Iterator<Item = (&Site, &CaseResult)> {
        self.sites
            .iter()
            .flat_map(|site| site.cases.iter().map(move |case| (site, case)))
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases()
            .filter(|(_, case)| case.verdict == verdict)
            .count()
    }

    /// 0, 1 when something failed, or 3 when nothing did and the run is incomplete.
    pub fn exit_code(&self) -> u8 {
        self.exit().0
    }

    pub(crate) fn exit(&self) -> (u8, String) {
        let failed = self.cases().filter(|(_, case)| case.fails()).count();
        let open = self
            .cases()
            .filter(|(_, case)| case.leaves_incomplete())
            .count();
        match () {
            () if failed > 0 => (1, format!("{} failed", count(failed, "case"))),
            () if open > 0 => (3, format!("{} gave no answer", count(open, "case"))),
            () if self.damaged => (3, "the record is damaged".into()),
            () if self.count(Verdict::Pass) == 0 => (3, "no case passed".into()),
            () => (0, "nothing failed, and the run is complete".into()),
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(&self.sites)
    }

    /// Writes every report into `dir`, each one atomically.
    pub fn write(&self, dir: impl AsRef<Path>) -> Result<(), RecordError> {
        render::write_all(self, dir.as_ref())
    }

    pub fn terminal_summary(&self) -> String {
        render::terminal::Summary(self).to_string()
    }
}
