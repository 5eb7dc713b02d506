//! What the way in which a worker ended means.

use doca_hil_reports::Layer;

use super::{Ended, Exit};
use crate::lab::{Cause, interrupt};
use crate::{Outcome, Stop};

/// Signals that a process brings on itself. Any other came from outside.
const FAULTS: [(i32, &str); 9] = [
    (libc::SIGSEGV, "SIGSEGV"),
    (libc::SIGABRT, "SIGABRT"),
    (libc::SIGBUS, "SIGBUS"),
    (libc::SIGFPE, "SIGFPE"),
    (libc::SIGILL, "SIGILL"),
    (libc::SIGTRAP, "SIGTRAP"),
    (libc::SIGSYS, "SIGSYS"),
    (libc::SIGALRM, "SIGALRM"),
    (libc::SIGPIPE, "SIGPIPE"),
];

/// The name of a signal that a process brings on itself.
pub(crate) fn fault_name(signal: i32) -> Option<&'static str> {
    let fault = FAULTS.iter().find(|(number, _)| *number == signal);
    fault.map(|(_, name)| *name)
}

/// The worker's own outcome, or else what its death means.
pub(crate) fn outcome(ended: &Ended) -> Outcome<String> {
    let has_failed_to_exit = ended.account.will_exit && ended.exit != Exit::Code(0);
    let outcome = ended.account.outcome.clone();
    let outcome = outcome.filter(|outcome| outcome.is_err() || !has_failed_to_exit);
    outcome
        .unwrap_or_else(|| Err(death(ended)))
        .map_err(|mut stop| {
            if ended.account.left_contract && stop.cause == Cause::Malfunction {
                stop.cause = Cause::Broken;
            }
            stop
        })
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
    let is_exiting = ended.account.outcome.is_some();
    let runs_its_own_code = ended.account.loading || is_exiting;
    let (event, observed) = match ended.exit {
        Exit::Signal(signal) => match fault_name(signal) {
            Some(name) => ("crashed", format!("a crash ({name})")),
            None => {
                return Stop::inconclusive(format!("the worker was killed by signal {signal}"))
                    .next_step("look in dmesg for the out-of-memory killer");
            }
        },
        Exit::Hung(_) => ("hung", "a hang".into()),
        Exit::Code(code) if in_flight.is_some() || runs_its_own_code => {
            ("ended the process", format!("exit status {code}"))
        }
        Exit::OutOfTime(_) if runs_its_own_code => ("hung", "a hang".into()),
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
        _ if is_exiting => Stop::malfunction(format!(
            "DOCA {event} in exit(), after all its objects had been destroyed{said}"
        )),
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
