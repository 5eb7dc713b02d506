//! Checks for the `lifecycle` verb.

use doca_hil_ffi::reader::NullCall;

use super::rounds;
#[allow(deprecated)]
pub use crate::compat::lifecycle::*;
use crate::steps::leaks::{Footprint, expect_no_leak};
use crate::{DocaError, Outcome, expect};

const CYCLES: usize = 150;

/// Expects `INVALID_VALUE` of each call. One that this release lacks, or declares otherwise, is passed over.
pub fn expect_null_refused(calls: impl IntoIterator<Item = NullCall>) -> Outcome {
    let made = |null: &NullCall| matches!(null.call.status, doca_hil_ffi::Status::Returned(_));
    calls
        .into_iter()
        .filter(made)
        .try_for_each(|NullCall { argument, call }| {
            expect(call)
                .called(format!("with a NULL {argument}"))
                .fails_with(DocaError::INVALID_VALUE)
        })
}

/// Runs `cycle` a few hundred times, and expects that the process does not keep growing.
pub fn repeats_without_leaking(mut cycle: impl FnMut() -> Outcome) -> Outcome {
    cycle()?;
    let mut footprints = vec![Footprint::now()?];
    for _ in 0..3 {
        rounds(CYCLES).try_for_each(|_| cycle())?;
        footprints.push(Footprint::now()?);
    }
    expect_no_leak(&footprints, &format!("batches of up to {CYCLES} contexts"))
}
