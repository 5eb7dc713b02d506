//! Turns a worker's outcome into a verdict, by the standing of the case's clause.

use doca_hil_reports::{Evidence, Finding, Measurement, Standing, Verdict};

use crate::lab::Cause;
use crate::lab::worker::Ended;
use crate::{Outcome, Stop};

/// A receiver with no room for its files loses records, and that says nothing of the library.
pub(crate) fn unless_starved(outcome: Outcome, standing: Standing, ended: &Ended) -> Outcome {
    let used_a_receiver = !ended.account.evidence.receivers.is_empty();
    let Some(folder) = ended.full_folder.as_ref().filter(|_| used_a_receiver) else {
        return outcome;
    };
    let found = match outcome {
        Err(stop) if stop.blames_product() => stop.finding.message,
        Ok(()) if standing == Standing::Unspecified => "what it observed".into(),
        unaffected => return unaffected,
    };
    let reason = format!(
        "{} was full during the case, which may explain: {found}",
        folder.display()
    );
    Err(Stop::inconclusive(reason).next_step("free some space there, and rerun"))
}

/// `declared` is the clause's standing where it is documented, `standing` that on this release.
pub(crate) fn verdict(
    outcome: Outcome,
    declared: Standing,
    standing: Standing,
    evidence: &mut Evidence,
) -> (Verdict, Option<Finding>) {
    let stop = match outcome {
        Ok(()) => return completed(declared, standing, evidence),
        Err(stop) => stop,
    };
    let verdict = match stop.cause {
        Cause::Broken => standing.verdict_when_broken(),
        Cause::Malfunction => Verdict::Fail,
        Cause::Unsupported => Verdict::Unsupported,
        Cause::Blocked => Verdict::Blocked,
        Cause::Inconclusive => Verdict::Inconclusive,
        Cause::Untested => {
            let finding = Finding::untested(&stop.finding.message);
            return (Verdict::Inconclusive, Some(finding));
        }
    };
    let symptom = stop.symptom();
    if let Some((value, unit)) = stop.extent.clone().filter(|_| verdict.fails(true)) {
        evidence.measurements.push(Measurement {
            name: Measurement::EXTENT.into(),
            value,
            unit,
            noise: 0.0,
        });
    }
    if stop.blames_product() {
        evidence.notes.push(symptom.note());
    }
    let mut finding = *stop.finding;
    if verdict == Verdict::Observed {
        let seen = finding
            .observed
            .as_deref()
            .filter(|seen| is_repeatable(seen));
        let seen = seen.unwrap_or("does not hold");
        evidence.observations.insert("clause".into(), seen.into());
        (finding.layer, finding.next_step) = (None, None);
    }
    (verdict, Some(finding))
}

/// Codes and deaths are the same in every run, so the snapshot can hold them. Values may not be.
fn is_repeatable(observed: &str) -> bool {
    let starts = ["DOCA_", "a crash", "a hang", "exit status"];
    starts.iter().any(|start| observed.starts_with(start))
}

fn completed(
    declared: Standing,
    standing: Standing,
    evidence: &mut Evidence,
) -> (Verdict, Option<Finding>) {
    let because = |verdict, message: String| {
        let finding = Finding {
            message,
            ..Finding::default()
        };
        (verdict, Some(finding))
    };
    if standing != Standing::Unspecified {
        return match evidence.checks {
            0 => because(Verdict::Inconclusive, "the case checked nothing".into()),
            _ => (Verdict::Pass, None),
        };
    }
    if evidence.checks > 0 && (declared != standing || evidence.observations.is_empty()) {
        evidence
            .observations
            .insert("clause".into(), "holds".into());
    }
    let seen = evidence.observations.iter().chain(&evidence.capabilities);
    let seen = seen.map(|(name, value)| format!("{name}: {value}"));
    let measured = evidence.measurements.iter();
    let measured = measured.map(|it| format!("{}: {:.1} {}", it.name, it.value, it.unit));
    match seen.chain(measured).collect::<Vec<_>>().join("; ") {
        nothing if nothing.is_empty() => {
            because(Verdict::Inconclusive, "the case observed nothing".into())
        }
        summary => because(Verdict::Observed, summary),
    }
}

#[cfg(test)]
mod tests;
