//! What a case records beside its verdict. Each item is stored at once, so it outlives a crash.

use std::fmt::Display;

use doca_hil_ffi::{Call, DocaError};
use doca_hil_reports::{Evidence, Measurement, Plot};

use super::{Dut, Outcome, expect};
use crate::lab::worker::{Event, emit};

impl Dut {
    /// Records behaviour for the snapshot, so it must be the same in every run of one platform.
    pub fn observe(&self, name: impl Display, value: impl Display) {
        emit(&Event::Observation(name.to_string(), value.to_string()));
    }

    /// Records the code that a call returns, without judging it.
    pub fn observe_call<T>(&self, name: impl Display, call: Call<T>) -> Outcome<DocaError> {
        let code = expect(call).code()?;
        self.observe(name, code);
        Ok(code)
    }

    /// Records `yes`, `no` or a limit for the snapshot. One that is lost is a regression.
    pub fn capability(&self, name: impl Display, answer: impl Display) {
        emit(&Event::Capability(name.to_string(), answer.to_string()));
    }

    /// Records that a counter had no stimulus.
    pub fn unexercised(&self, counter: impl Display) {
        emit(&Event::Unexercised(counter.to_string()));
    }

    /// Records that the domain's counters moved as they should. Without that, it is not accepted.
    pub fn counters_moved(&self) {
        static NOTED: std::sync::Once = std::sync::Once::new();
        NOTED.call_once(|| self.note(Evidence::COUNTERS_MOVED));
    }

    /// Records text that may differ between runs.
    pub fn note(&self, text: impl Display) {
        emit(&Event::Note(text.to_string()));
    }

    /// Records a figure to compare between runs. `noise` is its spread within this one.
    pub fn measure(&self, name: impl Display, value: f64, unit: &str, noise: f64) {
        if !(value.is_finite() && noise.is_finite()) {
            return self.note(format!("{name} could not be measured"));
        }
        emit(&Event::Measurement(Measurement {
            name: name.to_string(),
            value,
            unit: unit.into(),
            noise,
        }));
    }

    /// Keep to a few hundred points: every plot goes into the report.
    pub fn plot(&self, mut plot: Plot) {
        for series in &mut plot.series {
            series
                .points
                .retain(|(x, y)| x.is_finite() && y.is_finite());
        }
        emit(&Event::Plot(plot));
    }

    /// Records the version or image digest of a receiver.
    pub fn used_receiver(&self, name: impl Display, version: impl Display) {
        emit(&Event::Receiver(name.to_string(), version.to_string()));
    }
}
