//! The answer for the approver, and every reason why it is not a plain yes.

use serde::Serialize;

use super::Report;
use crate::Verdict;
use crate::text::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    Accepted,
    AcceptedWithWaivers,
    Rejected,
    Incomplete,
    /// A simulated run in which nothing failed. It qualifies nothing.
    Rehearsal,
}

impl Decision {
    pub fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::AcceptedWithWaivers => "accepted with waivers",
            Self::Rejected => "rejected",
            Self::Incomplete => "incomplete",
            Self::Rehearsal => "rehearsal",
        }
    }
}

/// Gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weight {
    /// Something is wrong with what was tested.
    Rejects,
    /// The run did not answer all that it set out to.
    Unanswered,
    /// The run set out to answer less than an acceptance needs.
    Scope,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reason {
    pub weight: Weight,
    pub text: String,
}

/// What the verdicts and the regressions have against an acceptance.
pub(super) fn of_results(report: &Report) -> Vec<Reason> {
    let mut reasons = Vec::new();
    let mut add = |weight, n: usize, noun: &str, rest: &str| {
        if n > 0 {
            reasons.push(Reason {
                weight,
                text: format!("{} {rest}", count(n, noun)),
            });
        }
    };
    let cases = || report.cases().map(|(_, case)| case);
    let flaky = cases().filter(|case| case.flaky && case.fails()).count();
    add(
        Weight::Rejects,
        cases().filter(|case| case.fails()).count() - flaky,
        "case",
        "failed",
    );
    add(
        Weight::Rejects,
        flaky,
        "flaky case",
        "failed in one attempt and passed in another",
    );
    let regressions = report
        .changes()
        .filter(|change| report.is_rejected_for(change));
    add(
        Weight::Rejects,
        regressions.count(),
        "regression",
        "against the baseline",
    );
    for (verdict, rest) in [
        (Verdict::Blocked, "blocked by the lab"),
        (Verdict::Inconclusive, "inconclusive"),
        (Verdict::NotRun, "not run"),
    ] {
        let is_yet_to_come = report.is_forecast && verdict == Verdict::NotRun;
        let open = cases()
            .filter(|case| case.verdict == verdict && case.leaves_incomplete() && !is_yet_to_come);
        add(Weight::Unanswered, open.count(), "planned case", rest);
    }
    add(
        Weight::Scope,
        cases().filter(|case| case.flaky).count() - flaky,
        "flaky case",
        "cannot qualify",
    );
    for site in &report.sites {
        let may_pass = |verdict| {
            verdict == Verdict::Pass || (report.is_forecast && verdict == Verdict::NotRun)
        };
        if !site.outlines().any(|case| may_pass(case.verdict)) {
            let text = match report.sites.len() {
                1 => "no case passed".into(),
                _ => format!("on {}, no case passed", site.name()),
            };
            let weight = Weight::Unanswered;
            reasons.push(Reason { weight, text });
        }
    }
    reasons
}

impl Report {
    pub fn outcome(&self) -> Decision {
        let waived = self.count(Verdict::Waived) > 0
            || self.changes().any(|change| change.waiver.is_some())
            || self.items.iter().any(|item| !item.gaps.is_empty());
        match self.reasons.first().map(|reason| reason.weight) {
            Some(Weight::Rejects) => Decision::Rejected,
            Some(Weight::Unanswered) => Decision::Incomplete,
            Some(Weight::Scope) if self.acceptance_required => Decision::Incomplete,
            _ if self.simulated => Decision::Rehearsal,
            Some(Weight::Scope) => Decision::Incomplete,
            None if waived => Decision::AcceptedWithWaivers,
            None => Decision::Accepted,
        }
    }

    /// Makes the exit code 3 unless the outcome is, or on real cards would be, an acceptance.
    pub fn requiring_acceptance(self, acceptance_required: bool) -> Self {
        Self {
            acceptance_required,
            ..self
        }
    }

    /// 0, 1 when something failed or regressed, or 3 when nothing did and the run is incomplete.
    pub fn exit_code(&self) -> u8 {
        match self.reasons.first().map(|reason| reason.weight) {
            Some(Weight::Rejects) => 1,
            Some(Weight::Unanswered) => 3,
            Some(Weight::Scope) if self.acceptance_required => 3,
            Some(Weight::Scope) | None => 0,
        }
    }

    pub(crate) fn reasons_of(&self, weight: Weight) -> impl Iterator<Item = &str> {
        self.reasons
            .iter()
            .filter(move |reason| reason.weight == weight)
            .map(|reason| reason.text.as_str())
    }

    /// Why the exit code is what it is.
    pub(crate) fn exit_reason(&self) -> String {
        let all_of = |weight| Vec::from_iter(self.reasons_of(weight)).join("; ");
        match self.reasons.first().map(|reason| reason.weight) {
            Some(Weight::Scope) if self.acceptance_required => {
                let unmet = self.items.iter().filter(|item| !item.met);
                let unmet = Vec::from_iter(unmet.map(|item| item.topic.name())).join(", ");
                format!("an acceptance is required, and the policy is not met in: {unmet}")
            }
            Some(Weight::Scope) if !self.simulated && !self.is_a_check() => {
                "nothing failed; --require-acceptance would make it 3".into()
            }
            Some(Weight::Scope) | None => "nothing failed, and the run is complete".into(),
            Some(weight) => all_of(weight),
        }
    }
}
