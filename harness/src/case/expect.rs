//! The only ways to judge the product.

use std::fmt::{Debug, Display};

use doca_hil_ffi::{Call, DocaError, Status};
use doca_hil_reports::Layer;

use super::{Outcome, Stop};
use crate::lab::interrupt;
use crate::lab::worker::count_check;

/// Judges a call that the clause is about.
pub fn expect<T>(call: Call<T>) -> Expectation<T> {
    Expectation {
        call,
        situation: None,
    }
}

/// Takes the result of a call that only sets the scene. It counts as no check.
pub fn legal<T>(call: Call<T>) -> Outcome<T> {
    expect(call).value(Stop::malfunction)
}

/// `what` names the value, as in "the buffer size read back".
pub fn expect_eq<T: PartialEq + Debug>(what: impl Display, observed: T, expected: T) -> Outcome {
    count_check();
    if observed == expected {
        return Ok(());
    }
    let stop = Stop::broken(format!("{what} is wrong"));
    Err(stop.values(format!("{expected:?}"), format!("{observed:?}")))
}

/// `otherwise` builds the finding, usually `Stop::broken(..).values(..)`.
pub fn expect_that(holds: bool, otherwise: impl FnOnce() -> Stop) -> Outcome {
    count_check();
    if holds { Ok(()) } else { Err(otherwise()) }
}

#[must_use = "an expectation checks nothing until it is told what to expect"]
pub struct Expectation<T> {
    call: Call<T>,
    situation: Option<String>,
}

impl<T> Expectation<T> {
    /// Says how the call was made, as in "with a NULL schema" or "before start".
    pub fn called(mut self, situation: impl Display) -> Self {
        self.situation = Some(situation.to_string());
        self
    }

    /// `SKIPPED` comes with valid data, so it counts where the wrapper gives a value.
    pub fn succeeds(self) -> Outcome<T> {
        count_check();
        self.succeeds_uncounted()
    }

    /// For a read that many cases begin with, which must not pass for a check of their clauses.
    pub(crate) fn succeeds_uncounted(self) -> Outcome<T> {
        self.value(Stop::broken)
    }

    pub fn fails_with(self, code: DocaError) -> Outcome {
        self.returns_one_of(&[code]).map(drop)
    }

    pub fn returns_one_of(self, codes: &[DocaError]) -> Outcome<DocaError> {
        let names: Vec<String> = codes.iter().map(ToString::to_string).collect();
        self.returns(|code| codes.contains(&code), &names.join(" or "))
    }

    /// For a call that the sources forbid without naming a code.
    pub fn is_refused(self) -> Outcome<DocaError> {
        self.returns(|code| code != DocaError::SUCCESS, "any error")
    }

    fn returns(self, accepts: impl Fn(DocaError) -> bool, expected: &str) -> Outcome<DocaError> {
        let code = self.code()?;
        count_check();
        if accepts(code) {
            return Ok(code);
        }
        let happened = match code {
            DocaError::SUCCESS => "was accepted",
            _ => "gave the wrong code",
        };
        let stop = Stop::broken(self.sentence(happened));
        Err(self.mismatch(stop, expected, code))
    }

    /// The code that the call returned, provided that it was made and stayed within its outputs.
    pub(crate) fn code(&self) -> Outcome<DocaError> {
        interrupt::check()?;
        let function = self.call.function;
        match (self.call.status, &self.call.defect) {
            (Status::Missing, _) => Err(Stop::lacking(function)),
            (Status::Incompatible, reason) => Err(Stop::incompatible(
                function,
                reason.as_deref().unwrap_or_default(),
            )),
            (Status::Returned(_), Some(defect)) => {
                let message = format!("{}: {defect}", self.sentence("misused an output"));
                Err(Stop::malfunction(message).in_call(function))
            }
            (Status::Returned(code), None) => Ok(code),
        }
    }

    fn value(mut self, stop: fn(String) -> Stop) -> Outcome<T> {
        let code = self.code()?;
        if let Some(value) = self.call.value.take() {
            return Ok(value);
        }
        Err(Stop::obstacle(self.call.function, code).unwrap_or_else(|| {
            self.mismatch(stop(self.sentence("was refused")), "DOCA_SUCCESS", code)
        }))
    }

    fn sentence(&self, happened: &str) -> String {
        match &self.situation {
            Some(situation) => format!("{} {situation} {happened}", self.call.function),
            None => format!("{} {happened}", self.call.function),
        }
    }

    fn mismatch(&self, stop: Stop, expected: &str, code: DocaError) -> Stop {
        let stop = stop.in_call(self.call.function).values(expected, code);
        match code {
            DocaError::DRIVER => stop
                .at(Layer::Driver)
                .next_step("look in dmesg for mlx5 and fwctl errors, and check the firmware"),
            _ => stop,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::Cause;
    use rstest::rstest;

    fn call(function: &'static str, code: DocaError) -> Call<()> {
        Call {
            function,
            status: Status::Returned(code),
            value: (code == DocaError::SUCCESS).then_some(()),
            defect: None,
        }
    }

    #[rstest]
    #[case(
        "doca_telemetry_diag_cap_is_supported",
        DocaError::OPERATING_SYSTEM,
        Cause::Blocked,
        Layer::Privilege
    )]
    #[case(
        "doca_telemetry_diag_cap_is_supported",
        DocaError::NOT_FOUND,
        Cause::Blocked,
        Layer::Driver
    )]
    #[case(
        "doca_telemetry_diag_create",
        DocaError::IN_USE,
        Cause::Blocked,
        Layer::Device
    )]
    #[case(
        "doca_telemetry_diag_start",
        DocaError::IN_USE,
        Cause::Malfunction,
        Layer::Library
    )]
    #[case(
        "doca_telemetry_diag_start",
        DocaError::NOT_SUPPORTED,
        Cause::Malfunction,
        Layer::Library
    )]
    #[case(
        "doca_telemetry_diag_start",
        DocaError::DRIVER,
        Cause::Malfunction,
        Layer::Driver
    )]
    #[case(
        "doca_telemetry_exporter_source_flush",
        DocaError::OPERATING_SYSTEM,
        Cause::Malfunction,
        Layer::Library
    )]
    fn a_refused_legal_call_blames_the_right_party(
        #[case] function: &'static str,
        #[case] code: DocaError,
        #[case] cause: Cause,
        #[case] layer: Layer,
    ) {
        let stop = legal(call(function, code)).unwrap_err();
        assert_eq!((stop.cause, stop.finding.layer), (cause, Some(layer)));
    }

    #[test]
    fn an_overrun_is_a_malfunction_even_with_the_expected_code() {
        let mut overrun = call("doca_telemetry_diag_start", DocaError::BAD_STATE);
        overrun.defect = Some("wrote past the end".into());
        let stop = expect(overrun)
            .fails_with(DocaError::BAD_STATE)
            .unwrap_err();
        assert_eq!(stop.cause, Cause::Malfunction);
    }

    #[test]
    fn a_missing_function_is_no_refusal() {
        let mut missing = call("doca_telemetry_diag_restart", DocaError::BAD_STATE);
        missing.status = Status::Missing;
        assert!(expect(missing).is_refused().unwrap_err().is_unsupported());
    }

    #[test]
    fn an_accepted_illegal_call_shows_both_codes() {
        let stop = expect(call("doca_telemetry_diag_start", DocaError::SUCCESS))
            .called("twice")
            .fails_with(DocaError::BAD_STATE)
            .unwrap_err();
        assert_eq!(
            stop.finding.message,
            "doca_telemetry_diag_start twice was accepted"
        );
        assert_eq!(stop.finding.expected.unwrap(), "DOCA_ERROR_BAD_STATE");
        assert_eq!(stop.finding.observed.unwrap(), "DOCA_SUCCESS");
    }
}
