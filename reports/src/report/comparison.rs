//! One report against another.

use serde::Serialize;

use super::Report;
use crate::compare::Ailment;
use crate::report::causes::{self, Cause};
use crate::text::count;
use crate::{ChangeKind, Comparison, Outlier, RecordError, Verdict, Weight, compare};

/// The answer of `doca-hil compare`.
#[derive(Debug, Serialize)]
pub struct RunComparison {
    format: u32,
    pub simulated: bool,
    /// Of the regressions.
    pub(crate) causes: Vec<Cause>,
    pub comparisons: Vec<Comparison>,
    pub outliers: Vec<Outlier>,
    /// The new run's failures, old ones included.
    pub failing: usize,
    pub warnings: Vec<String>,
    damaged: bool,
    /// The new run's cards, against the old run's.
    pub(crate) health: Vec<Ailment>,
    /// Why the new run is incomplete, or the old one no measure for it.
    open: Vec<String>,
    #[serde(skip)]
    pub(crate) has_many_sites: bool,
}

impl RunComparison {
    pub fn new(old: &Report, new: &Report) -> Result<Self, RecordError> {
        if old.simulated != new.simulated {
            return Err(RecordError::Refused(
                "one run is simulated and the other is real; compare two of a kind".into(),
            ));
        }
        let (comparisons, health) = compare::sites(&old.sites, &new.sites);
        let mut open = Vec::from_iter(new.reasons_of(Weight::Unanswered).map(String::from));
        open.extend(
            (old.count(Verdict::Pass) == 0).then(|| "no case passed in the old run".into()),
        );
        Ok(Self {
            causes: causes::find(&new.sites, &comparisons, |_| false)
                .into_iter()
                .map(Cause::of_a_comparison)
                .collect(),
            health,
            open,
            has_many_sites: old.sites.len().max(new.sites.len()) > 1,
            format: crate::FORMAT,
            simulated: new.simulated,
            comparisons,
            outliers: new.outliers.clone(),
            failing: new.count(Verdict::Fail),
            warnings: [old.warnings.as_slice(), &new.warnings].concat(),
            damaged: old.damaged || new.damaged,
        })
    }

    /// 0, 1 for a regression, or 3 when the new run cannot show that there is none.
    pub fn exit_code(&self) -> u8 {
        self.exit().0
    }

    pub(crate) fn exit(&self) -> (u8, String) {
        let changes = || {
            self.comparisons
                .iter()
                .flat_map(|comparison| &comparison.changes)
        };
        let regressions = changes().filter(|change| change.regression).count();
        let unanswered = changes()
            .filter(|change| change.kind == ChangeKind::Unanswered)
            .count();
        if regressions > 0 {
            (1, count(regressions, "regression"))
        } else if unanswered > 0 {
            (
                3,
                format!(
                    "no regression, but {} gave no answer this time",
                    count(unanswered, "case")
                ),
            )
        } else if self.damaged {
            (3, "no regression, but a record is damaged".into())
        } else if !self.open.is_empty() {
            (3, format!("no regression, but {}", self.open.join("; ")))
        } else if self.failing > 0 {
            (
                0,
                format!(
                    "no regression, though {} failed in both runs",
                    count(self.failing, "case")
                ),
            )
        } else {
            (0, "no regression".into())
        }
    }
}
