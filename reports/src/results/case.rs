//! One case's result, from all the attempts at it.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Attempt, CaseKey, Clause, Evidence, Finding, Plan, Policy, Symptom, Verdict, Waiver};

/// A run, without its cases.
#[derive(Debug)]
pub struct Origin {
    pub dir: PathBuf,
    pub plan: Plan,
}

#[derive(Debug)]
pub struct CaseResult {
    pub key: CaseKey,
    pub clause: Clause,
    pub verdict: Verdict,
    /// It failed in one attempt and not in another. The failure stands.
    pub flaky: bool,
    pub strict: bool,
    pub waiver: Option<Waiver>,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    /// The run of the deciding attempt, or else the run that planned the case.
    pub origin: Arc<Origin>,
    deciding: Option<usize>,
    /// The reason, when the attempts give none.
    fallback: Option<Finding>,
    pub(crate) symptom: Option<Box<Symptom>>,
}

/// What the runs of one machine hold on a case.
pub struct Tried {
    pub clause: Clause,
    pub planned_by: Arc<Origin>,
    pub strict: bool,
    pub started: bool,
    pub attempts: Vec<(Attempt, Arc<Origin>)>,
}

impl CaseResult {
    pub(super) fn judge(key: CaseKey, mut tried: Tried, policy: &Policy) -> Self {
        tried.attempts.sort_by_key(|(attempt, _)| attempt.started);
        let origins = Vec::from_iter(tried.attempts.iter().map(|(_, origin)| Arc::clone(origin)));
        let mut attempts = Vec::from_iter(tried.attempts.into_iter().map(|(attempt, _)| attempt));
        // Only today's policy can waive.
        for attempt in attempts
            .iter_mut()
            .filter(|attempt| attempt.verdict == Verdict::Waived)
        {
            attempt.verdict = Verdict::Fail;
        }
        let version = tried.planned_by.plan.environment.doca_version.as_deref();
        let waiver_of = |attempt: &Attempt| policy.waiver_of(attempt, version);
        // A failure stands. Of other answers the newest does, since `max_by_key` takes the last.
        let weight = |attempt: &Attempt| match attempt.verdict {
            Verdict::Fail | Verdict::Deviation if waiver_of(attempt).is_some() => 4,
            Verdict::Fail => 6,
            Verdict::Deviation => 5,
            Verdict::Pass | Verdict::Observed | Verdict::Unsupported => 3,
            Verdict::Inconclusive if attempt.untested_because().is_some() => 3,
            Verdict::Blocked | Verdict::Inconclusive => 1,
            Verdict::NotRun | Verdict::Waived => 0,
        };
        let deciding = (0..attempts.len()).max_by_key(|&index| weight(&attempts[index]));
        let waiver = deciding
            .and_then(|index| waiver_of(&attempts[index]))
            .cloned();
        let verdict = deciding.map_or(Verdict::NotRun, |index| attempts[index].verdict);
        let held = |attempt: &Attempt| matches!(attempt.verdict, Verdict::Pass | Verdict::Observed);
        let unfinished = if tried.started {
            "it started and never finished"
        } else {
            "it was planned and never started"
        };
        Self {
            flaky: verdict.fails(true) && attempts.iter().any(held),
            verdict: if waiver.is_some() {
                Verdict::Waived
            } else {
                verdict
            },
            origin: deciding.map_or(tried.planned_by, |index| Arc::clone(&origins[index])),
            fallback: (verdict == Verdict::NotRun).then(|| Finding {
                message: unfinished.into(),
                next_step: Some(
                    "finish the run with --resume, or add the missing shard to the report".into(),
                ),
                ..Finding::default()
            }),
            symptom: deciding.and_then(|index| attempts[index].symptom().map(Box::new)),
            clause: tried.clause,
            strict: tried.strict,
            key,
            waiver,
            attempts,
            deciding,
        }
    }

    /// The attempt that gave the verdict.
    pub fn attempt(&self) -> Option<&Attempt> {
        self.attempts.get(self.deciding?)
    }

    pub fn finding(&self) -> Option<&Finding> {
        self.attempt()
            .and_then(|attempt| attempt.finding.as_ref())
            .or(self.fallback.as_ref())
    }

    pub fn message(&self) -> &str {
        let plain = self.symptom.as_ref().and_then(|it| it.message.as_deref());
        plain.unwrap_or_else(|| self.finding().map_or("", |finding| &finding.message))
    }

    pub fn evidence(&self) -> Option<&Evidence> {
        self.attempt().map(|attempt| &attempt.evidence)
    }

    pub fn duration_ms(&self) -> u64 {
        self.attempt().map_or(0, |attempt| attempt.duration_ms)
    }

    pub fn unwaived_verdict(&self) -> Verdict {
        self.attempt()
            .map_or(Verdict::NotRun, |attempt| attempt.verdict)
    }

    /// What a waiver must name to cover this failure.
    pub fn signature(&self) -> Option<String> {
        self.finding()
            .filter(|_| self.unwaived_verdict().fails(true))
            .map(Finding::signature)
    }

    /// One that also covers the same symptom in another record or step.
    pub(crate) fn signature_for_a_waiver(&self) -> Option<String> {
        let own = self.signature()?;
        Some(self.attempt()?.symptom_signature().unwrap_or(own))
    }

    /// As in `3 of 10 attempts`, if there were several.
    pub(crate) fn frequency(&self) -> Option<String> {
        let is_answer = |it: &&Attempt| {
            it.verdict.fails(true) || matches!(it.verdict, Verdict::Pass | Verdict::Observed)
        };
        let answers = self.attempts.iter().filter(is_answer);
        let (all, failed) = (
            answers.clone().count(),
            answers.filter(|it| it.verdict.fails(true)).count(),
        );
        (all > 1 && failed > 0).then(|| format!("{failed} of {all} attempts"))
    }

    /// How bad the failure is, in the unit that a waiver's `at_most` takes.
    pub(crate) fn extent(&self) -> Option<(f64, &str)> {
        self.attempt().filter(|it| it.verdict.fails(true))?.extent()
    }

    pub fn fails(&self) -> bool {
        self.verdict.fails(self.strict)
    }

    pub fn leaves_incomplete(&self) -> bool {
        self.verdict
            .leaves_incomplete(self.clause.standing, self.strict)
    }

    /// Under `doca-hil check` the program is one more layer, which a record of format 1 leaves unnamed.
    pub(crate) fn layer_name(&self) -> Option<&'static str> {
        let is_the_programs = self.key.is_of_a_program() && self.unwaived_verdict().fails(true);
        self.finding()?
            .layer
            .map(crate::Layer::name)
            .or(is_the_programs.then_some("program"))
    }

    /// The command that runs this case again as it ran here.
    pub fn rerun(&self) -> String {
        let plan = &self.origin.plan;
        if self.key.is_of_a_program() {
            let arguments = plan
                .target_args
                .iter()
                .map(|word| format!(" {}", quoted(word)));
            return format!("doca-hil check{}", String::from_iter(arguments));
        }
        let mut words = vec!["doca-hil".into(), "run".into(), self.key.to_string()];
        words.extend(plan.target_args.iter().cloned());
        let given = |flag: &str| plan.target_args.iter().any(|arg| arg.starts_with(flag));
        if plan.profile > crate::Profile::default() && !given("--profile") {
            words.extend(["--profile".into(), plan.profile.to_string()]);
        }
        if plan.strict && !given("--strict") {
            words.push("--strict".into());
        }
        words.extend(["--seed".into(), plan.seed.to_string()]);
        words
            .iter()
            .map(|word| quoted(word))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

pub(crate) fn quoted(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(Cow::Borrowed("''"))
}
