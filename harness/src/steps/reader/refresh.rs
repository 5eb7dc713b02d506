//! Allows for firmware that serves its counters from a copy, and refreshes that now and then.

use std::time::Duration;

use crate::case::pause;
use crate::{Dut, Outcome};

/// How old such a copy may be. No source gives a rate, and once a second is usual.
pub(super) const STALENESS: Duration = Duration::from_secs(2);

/// What a measurement waits for before each read that it compares with something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refresh(Duration);

impl Refresh {
    pub(super) const AT_ONCE: Self = Self(Duration::ZERO);
    pub(super) const DELAYED: Self = Self(STALENESS);

    /// Afterwards a read shows all that happened before.
    pub fn wait(self) -> Outcome {
        pause(self.0)
    }
}

/// Measures without waiting, and if a value is then wrong, once more with time for a refresh.
///
/// A call that goes wrong gets no second chance.
pub fn allowing_for_refresh<T>(
    dut: &Dut,
    mut measure: impl FnMut(Refresh) -> Outcome<T>,
) -> Outcome<T> {
    match measure(Refresh::AT_ONCE) {
        Err(stop) if stop.blames_product() && stop.finding().call.is_none() => {
            note_second_try(dut, &stop.finding().message);
            measure(Refresh::DELAYED)
        }
        outcome => outcome,
    }
}

pub(super) fn note_second_try(dut: &Dut, first: &str) {
    dut.note(format!(
        "measured again, with {STALENESS:?} for the counters to refresh, since {first}"
    ));
}
