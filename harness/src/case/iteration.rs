//! The loops of a case: retrying a read, and waiting for a condition.

use std::fmt;
use std::thread::sleep;
use std::time::{Duration, Instant};

use doca_hil_ffi::{Call, DocaError};

use super::{Outcome, Stop, expect};
use crate::lab::interrupt;

const AGAIN_RETRIES: usize = 2;

/// What identifies one turn of a loop.
#[derive(Clone, Copy, PartialEq)]
struct Iteration<'a> {
    trigger: &'a str,
    capability: &'a str,
    result: DocaError,
}

impl fmt::Display for Iteration<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "({}; {}; {})",
            self.trigger, self.capability, self.result
        )
    }
}

/// Expects `read` to succeed, allowing `AGAIN` two retries that are a sample `window` apart.
///
/// `trigger` says why the read is made, and `capability` what the device said it supports. Any
/// other error is tried once more, only to tell a lasting fault from a passing one.
pub fn read_patiently<T>(
    trigger: &str,
    capability: &str,
    window: Duration,
    mut read: impl FnMut() -> Call<T>,
) -> Outcome<T> {
    let mut turn = || -> Outcome<(Iteration, Outcome<T>)> {
        let read = expect(read());
        let result = read.code()?;
        let iteration = Iteration {
            trigger,
            capability,
            result,
        };
        Ok((iteration, read.succeeds()))
    };
    let (mut current, mut outcome) = turn()?;
    let mut previous = current;
    for _ in 0..AGAIN_RETRIES {
        if current.result != DocaError::AGAIN {
            break;
        }
        sleep(window);
        previous = current;
        (current, outcome) = turn()?;
    }
    let stop = match outcome {
        Err(stop) if stop.blames_product() => stop,
        settled => return settled,
    };
    if current.result != DocaError::AGAIN {
        sleep(window);
        previous = current;
        current = turn()?.0;
    }
    Err(escalate(stop, previous, current))
}

fn escalate(mut stop: Stop, previous: Iteration, current: Iteration) -> Stop {
    let pattern = if previous == current {
        "two iterations in a row were equal"
    } else {
        "the next iteration differed"
    };
    stop.finding.message += &format!("; {pattern}: {previous} then {current}");
    stop
}

/// Polls until `condition` gives a value, or `limit` has passed and one last look gave none.
pub fn wait_until<T>(
    limit: Duration,
    mut condition: impl FnMut() -> Outcome<Option<T>>,
) -> Outcome<Option<T>> {
    const LONGEST_PAUSE: Duration = Duration::from_millis(25);
    let started = Instant::now();
    let mut pause = Duration::from_micros(250);
    loop {
        interrupt::check()?;
        let last_look = started.elapsed() >= limit;
        let value = condition()?;
        if value.is_some() || last_look {
            return Ok(value);
        }
        sleep(pause.min(limit.saturating_sub(started.elapsed())));
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

/// Lets time pass, unless the run is interrupted.
pub fn pause(time: Duration) -> Outcome {
    wait_until(time, || Ok(None::<()>)).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;
    use doca_hil_ffi::Status;
    use rstest::rstest;

    const OK: DocaError = DocaError::SUCCESS;
    const AGAIN: DocaError = DocaError::AGAIN;
    const OTHER: DocaError = DocaError::UNEXPECTED;

    #[rstest]
    #[case(&[OK], None)]
    #[case(&[AGAIN, OK], None)]
    #[case(&[AGAIN, AGAIN, OK], None)]
    #[case(&[AGAIN, AGAIN, AGAIN], Some("were equal: (smoke; supported; DOCA_ERROR_AGAIN) then (smoke; supported; DOCA_ERROR_AGAIN)"))]
    #[case(&[OTHER, OTHER], Some("were equal"))]
    #[case(&[OTHER, OK], Some("differed"))]
    #[case(&[AGAIN, OTHER, OTHER], Some("were equal"))]
    #[case(&[DocaError::NOT_PERMITTED], Some("may not use the device"))]
    fn the_loop_makes_exactly_these_reads(#[case] codes: &[DocaError], #[case] stop: Option<&str>) {
        let mut codes = codes.iter();
        let outcome = read_patiently("smoke", "supported", Duration::ZERO, || {
            let code = *codes.next().expect("one read too many");
            Call {
                function: "doca_telemetry_diag_query_counters",
                status: Status::Returned(code),
                value: (code == OK).then_some(()),
                defect: None,
            }
        });
        assert_eq!(codes.next(), None, "one read too few");
        match stop {
            Some(text) => assert!(outcome.unwrap_err().finding.message.contains(text)),
            None => assert_eq!(outcome, Ok(())),
        }
    }

    #[test]
    fn a_condition_is_looked_at_even_when_the_time_is_up() {
        assert_eq!(wait_until(Duration::ZERO, || Ok(Some(7))), Ok(Some(7)));
        assert_eq!(wait_until::<u8>(Duration::ZERO, || Ok(None)), Ok(None));
    }
}
