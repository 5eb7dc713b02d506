//! Expectations about the codes of exporter calls.

use super::{Null, with_null};
use crate::ffi::Status;
use crate::{Call, DocaError, Outcome, Stop, expect, expect_that};

/// Expects `INVALID_VALUE` with NULL for each of `arguments` in turn, and then success with none.
pub fn expect_null_refused<T>(arguments: &[Null], call: impl Fn() -> Call<T>) -> Outcome<T> {
    for &argument in arguments {
        expect(with_null(argument, &call))
            .called(format_args!("with NULL for its {argument}"))
            .fails_with(DocaError::INVALID_VALUE)?;
    }
    expect(call()).called("with no NULL").succeeds()
}

/// Expects any code but `AGAIN` and `NOT_FOUND`. Gives the value, if the call was made and gave one.
pub fn expect_no_retry_code<T>(call: Call<T>) -> Outcome<Option<T>> {
    if let Status::Returned(code) = call.status {
        expect_that(
            ![DocaError::AGAIN, DocaError::NOT_FOUND].contains(&code),
            || {
                Stop::broken(format!(
                    "{} gave a code that the exporter does not have",
                    call.function
                ))
                .in_call(call.function)
                .values("neither DOCA_ERROR_AGAIN nor DOCA_ERROR_NOT_FOUND", code)
            },
        )?;
    }
    Ok(call.value)
}
