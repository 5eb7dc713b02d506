//! One report against another.

use serde::Serialize;

use super::Report;
use crate::text::count;
use crate::{ChangeKind, Comparison, Outlier, RecordError, Verdict, compare};

/// The answer of `doca-hil compare`.
#[derive(Debug, Serialize)]
pub struct RunComparison {
    format: u32,
    pub simulated: bool,
    pub comparisons: Vec<Comparison>,
    pub outliers: Vec<Outlier>,
    /// The new run's failures, old ones included.
    pub failing: usize,
    pub warnings: Vec<String>,
    damaged: bool,
}

impl RunComparison {
    pub fn new(old: &Report, new: &Report) -> Result<Self, RecordError> {
        if old.simulated != new.simulated {
            return Err(RecordError::Refused(
                "one run is simulated and the other is real; compare two of a kind".into(),
            ));
        }
        Ok(Self {
            format: crate::FORMAT,
            simulated: new.simulated,
            comparisons: compare::sites(&old.sites, &new.sites),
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
