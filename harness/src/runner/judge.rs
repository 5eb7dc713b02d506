//! Turns the way a worker ended into a verdict. All verdict policy for one case is here.

use doca_hil_reports::{Evidence, Finding, Layer, Standing, Verdict};

use super::interrupt;
use crate::case::Cause;
use crate::worker::{Ended, Exit};
use crate::{Outcome, Stop};

/// Signals that a process brings on itself. Any other came from outside.
const FAULTS: [(i32, &str); 8] = [
    (libc::SIGSEGV, "SIGSEGV"),
    (libc::SIGABRT, "SIGABRT"),
    (libc::SIGBUS, "SIGBUS"),
    (libc::SIGFPE, "SIGFPE"),
    (libc::SIGILL, "SIGILL"),
    (libc::SIGTRAP, "SIGTRAP"),
    (libc::SIGSYS, "SIGSYS"),
    (libc::SIGALRM, "SIGALRM"),
];

/// The worker's own outcome, or else what its death means.
pub(crate) fn outcome(ended: &Ended) -> Outcome<String> {
    let outcome = ended.account.outcome.clone();
    outcome
        .unwrap_or_else(|| Err(death(ended)))
        .map_err(|mut stop| {
            if ended.account.left_contract && stop.cause == Cause::Malfunction {
                stop.cause = Cause::Broken;
            }
            stop
        })
}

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

fn death(ended: &Ended) -> Stop {
    if ended.exit == Exit::Signal(libc::SIGABRT) && ended.dir.ran_out_of_memory() {
        return Stop::inconclusive("the harness ran out of memory")
            .next_step("raise `ulimit -v`, or lower --events or --jobs");
    }
    let trace = ended.trace.as_ref();
    let in_flight = trace.and_then(|trace| trace.in_flight());
    let last_call = trace.and_then(|trace| trace.calls.last());
    let said = ended.dir.last_words();
    let said = said
        .map(|words| format!("; its last output: {words}"))
        .unwrap_or_default();
    let fault = |signal| FAULTS.iter().find(|(number, _)| *number == signal);
    let (event, observed) = match ended.exit {
        Exit::Signal(signal) => match fault(signal) {
            Some((_, name)) => ("crashed", format!("a crash ({name})")),
            None => {
                return Stop::inconclusive(format!("the worker was killed by signal {signal}"))
                    .next_step("look in dmesg for the out-of-memory killer");
            }
        },
        Exit::Hung(_) => ("hung", "a hang".into()),
        Exit::Code(code) if in_flight.is_some() || ended.account.loading => {
            ("ended the process", format!("exit status {code}"))
        }
        Exit::OutOfTime(_) if ended.account.loading => ("hung", "a hang".into()),
        Exit::Code(code) => {
            return Stop::inconclusive(format!("the worker exited with status {code}{said}"));
        }
        Exit::OutOfTime(limit) => {
            let seconds = limit.as_secs();
            return Stop::inconclusive(format!("the case took over {seconds} s, yet no call hung"))
                .next_step("raise --case-timeout");
        }
        Exit::Interrupted => return interrupt::stop(),
    };
    let stop = match (in_flight, last_call) {
        _ if ended.account.loading => {
            Stop::malfunction(format!("DOCA {event} while it was being loaded{said}"))
                .at(Layer::Install)
        }
        (Some(call), _) => {
            let detail = match ended.exit {
                Exit::Hung(time) => format!(" for {} s", time.as_secs()),
                _ => String::new(),
            };
            Stop::malfunction(format!("{} {event}{detail}", call.function)).in_call(&call.function)
        }
        // The harness is safe Rust here, which leaves a library thread or a corrupted heap.
        (None, Some(call)) => {
            let message = format!("the process {event} after {} had returned", call.function);
            Stop::malfunction(message).in_call(&call.function)
        }
        (None, None) => {
            return Stop::inconclusive(format!("the worker {event} before any DOCA call{said}"));
        }
    };
    stop.values("a return", observed)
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
    };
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
