//! What a case records beside its verdict. Each item is stored at once, so it outlives a crash.

use std::fmt::Display;

use doca_hil_ffi::{Call, DocaError};
use doca_hil_reports::{Better, Evidence, Measurement, Plot};

use super::{Dut, Outcome, expect};
use crate::lab::worker::{self, Event, emit};

impl Dut {
    /// Records behaviour for the snapshot, so it must be the same in every run of one platform.
    pub fn observe(&self, name: impl Display, value: impl Display) {
        emit(&Event::Observation(name.to_string(), value.to_string()));
    }

    /// As [`Self::observe`], for behaviour that can be better or worse. Against a baseline that
    /// has an earlier value of `best_first`, it is a regression. A value that is not listed is the worst.
    pub fn observe_ranked(&self, name: impl Display, value: impl Display, best_first: &[&str]) {
        let value = value.to_string();
        let better = best_first.iter().take_while(|it| **it != value);
        let better = Vec::from_iter(better.map(ToString::to_string));
        if !better.is_empty() {
            emit(&Event::Ranking(name.to_string(), Better::OneOf(better)));
        }
        self.observe(name, value);
    }

    /// Records whether something desirable holds. Ceasing to is a regression.
    pub fn observe_whether(&self, name: impl Display, holds: bool) {
        self.observe_ranked(name, holds, &["true"]);
    }

    /// Records the worst that can be. It is a regression against any baseline that lacks this very line.
    pub fn observe_loss(&self, name: impl Display, value: impl Display) {
        emit(&Event::Ranking(name.to_string(), Better::AnythingElse));
        self.observe(name, value);
    }

    /// Records a value that its name fixes, such as the wavelength of a named module. Any other
    /// value in the baseline makes it a regression.
    pub fn observe_constant(&self, name: impl Display, value: impl Display) {
        emit(&Event::Ranking(name.to_string(), Better::AnyOtherValue));
        self.observe(name, value);
    }

    /// Records a number of which less is a regression.
    pub fn observe_amount(&self, name: impl Display, amount: u64) {
        emit(&Event::Ranking(name.to_string(), Better::AHigherNumber));
        self.observe(name, amount);
    }

    /// Records a limit that trial has found. A lower one is a regression, and any higher one is not.
    pub fn found_limit(&self, name: impl Display, limit: u64) {
        emit(&Event::Ranking(name.to_string(), Better::AHigherNumber));
        self.capability(name, limit);
    }

    /// Records the code that a call returns, without judging it. Within the contract, success is the best.
    pub fn observe_call<T>(&self, name: impl Display, call: Call<T>) -> Outcome<DocaError> {
        let code = expect(call).code()?;
        match worker::has_left_contract() {
            true => self.observe(name, code),
            false => self.observe_ranked(name, code, &["DOCA_SUCCESS"]),
        }
        Ok(code)
    }

    /// Records `yes`, `no` or a limit for the snapshot. One that is lost or lowered is a regression.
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
