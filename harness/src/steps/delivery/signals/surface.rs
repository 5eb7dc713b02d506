//! The calls that publish a metric, and the values that each is given.

use std::fmt;

use doca_hil_receivers::prometheus::Value;

use crate::steps::ledger::Stamp;
use crate::{Dut, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    Counter,
    Increment,
    Gauge,
    UnsignedGauge,
    Histogram,
    BaseHistogram,
}

/// Every name that we publish starts with this.
pub(super) const PREFIX: &str = "doca_hil_";

/// Small enough for a sum to have six digits.
pub(super) const BOUNDS: [f64; 5] = [0.5, 1.0, 2.5, 10.0, 100.0];

/// Texts that a format must escape, or that a fixed buffer would cut.
pub const AWKWARD_TEXTS: [&str; 12] = [
    "plain",
    "",
    " padded ",
    "a \"quoted\" word",
    "back\\slash and \\n",
    "ends in \\",
    "two\nlines",
    "a\ttab",
    "a=1,b={2} # 3",
    "%s %d 100%",
    "größe 温度 🌡",
    "a text of over a hundred characters, which is longer than the fixed buffers that are usual for labels, to its end",
];

pub(super) const UNSIGNED_EDGES: [u64; 13] = [
    0,
    1,
    (1 << 24) + 1,
    (1 << 31) - 1,
    1 << 31,
    (1 << 32) - 1,
    1 << 32,
    (1 << 32) + 1,
    (1 << 53) - 1,
    (1 << 53) + 1,
    (1 << 63) - 1,
    1 << 63,
    u64::MAX,
];

pub(super) const DOUBLE_EDGES: [f64; 13] = [
    0.0,
    -1.0,
    0.1,
    1.0 + f64::EPSILON,
    1e-15,
    1e-300,
    f64::MIN_POSITIVE,
    f64::from_bits(1),
    f64::MAX,
    f64::MIN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

impl Surface {
    pub const NUMBERS: [Self; 4] = [
        Self::Counter,
        Self::Increment,
        Self::Gauge,
        Self::UnsignedGauge,
    ];
    pub const HISTOGRAMS: [Self; 2] = [Self::Histogram, Self::BaseHistogram];
    pub const ALL: [Self; 6] = [
        Self::Counter,
        Self::Increment,
        Self::Gauge,
        Self::UnsignedGauge,
        Self::Histogram,
        Self::BaseHistogram,
    ];

    /// Counters already end in `_total`, as all do whose names are known to come out unchanged.
    pub fn name(self) -> &'static str {
        match self {
            Self::Counter => "doca_hil_counter_total",
            Self::Increment => "doca_hil_increment_total",
            Self::Gauge => "doca_hil_gauge",
            Self::UnsignedGauge => "doca_hil_unsigned_gauge",
            Self::Histogram => "doca_hil_histogram",
            Self::BaseHistogram => "doca_hil_base_histogram",
        }
    }

    /// The newest function that it needs.
    pub(super) fn function(self) -> &'static str {
        match self {
            Self::Counter => "doca_telemetry_exporter_metrics_add_counter",
            Self::Increment => "doca_telemetry_exporter_metrics_add_counter_increment",
            Self::Gauge => "doca_telemetry_exporter_metrics_add_gauge",
            Self::UnsignedGauge => "doca_telemetry_exporter_metrics_add_gauge_uint64",
            Self::Histogram => "doca_telemetry_exporter_metrics_histogram_observe",
            Self::BaseHistogram => "doca_telemetry_exporter_metrics_base_histogram_observe",
        }
    }

    /// Whether the release under test has it. This loads DOCA.
    pub(super) fn is_in(self, dut: &Dut) -> Outcome<bool> {
        Ok(dut.doca()?.has(self.function()))
    }

    pub fn is_histogram(self) -> bool {
        Self::HISTOGRAMS.contains(&self)
    }

    /// The value of a series' `step`th call. For a thousand steps it has at most six digits, and so
    /// has the total, so that only the cases about edges depend on precision.
    pub(super) fn value(self, stamp: Stamp, step: u64) -> Value {
        let word = stamp.word(step);
        // The stride is a prime, so no two steps of a series have one value.
        let below = |limit: u64| (stamp.word(0) % limit + step * 7919) % limit;
        match self {
            Self::Counter => Value::Integer((step * 1000 + word % 999 + 1).into()),
            Self::Increment => Value::Integer((below(999) + 1).into()),
            Self::UnsignedGauge => Value::Integer((below(999_999) + 1).into()),
            Self::Gauge => Value::Float((below(79_999) as f64 - 39_999.0) / 4.0),
            // First below, on and above each bound, and then anywhere among those.
            Self::Histogram | Self::BaseHistogram => {
                let places = 3 * BOUNDS.len() as u64;
                let place = if step < places { step } else { word % places };
                Value::Float(BOUNDS[place as usize / 3] + ((place % 3) as f64 - 1.0) / 4.0)
            }
        }
    }

    /// How many calls an everyday series gets. The first of a run has the fewest.
    pub(super) fn steps(self, stamp: Stamp) -> u64 {
        let fewest = if self.is_histogram() {
            3 * BOUNDS.len()
        } else {
            1
        };
        fewest as u64 + stamp.sequence % 3
    }

    /// For each series at an edge, the values of its calls.
    pub fn edges(self) -> Vec<Vec<Value>> {
        let integer = |value: u64| Value::Integer(value.into());
        match self {
            Self::Counter | Self::UnsignedGauge => {
                UNSIGNED_EDGES.map(|it| vec![integer(it)]).into()
            }
            Self::Increment => UNSIGNED_EDGES
                .map(|it| vec![integer(it / 2), integer(it - it / 2)])
                .into(),
            Self::Gauge => DOUBLE_EDGES.map(|it| vec![Value::Float(it)]).into(),
            Self::Histogram | Self::BaseHistogram => [0.0, 1f64.next_down(), 1f64.next_up(), 1e300]
                .map(|it| vec![Value::Float(it)])
                .into(),
        }
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Counter => "counter",
            Self::Increment => "increment",
            Self::Gauge => "gauge",
            Self::UnsignedGauge => "unsigned gauge",
            Self::Histogram => "histogram",
            Self::BaseHistogram => "base histogram",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyday_values_and_their_totals_survive_six_digits() {
        let survives = |value: f64| format!("{value:.5e}").parse() == Ok(value);
        for (surface, sequence) in Surface::ALL
            .into_iter()
            .flat_map(|it| (0..50).map(move |n| (it, n)))
        {
            let stamp = Stamp {
                marker: 7,
                sequence,
            };
            let steps = if surface.is_histogram() { 21 } else { 1000 };
            let mut total = 0.0;
            for step in 0..steps {
                let value = surface.value(stamp, step).as_f64();
                if surface == Surface::Increment || surface.is_histogram() {
                    total += value;
                }
                assert!(
                    survives(value) && survives(total),
                    "{surface}: {value}, {total}"
                );
            }
        }
    }
}
