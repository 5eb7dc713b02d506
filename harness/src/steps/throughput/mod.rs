//! How fast the library goes. `docs/performance.md` gives the method.
//!
//! Each figure comes with the harness's own ceiling on this machine. A figure that says more about
//! the harness than about the library is `inconclusive`.

mod audit;
mod dts;
mod flows;
mod logs;
mod rate_search;
mod report;
mod samples;

use std::fmt::Display;
use std::time::Duration;

use doca_hil_reports::Measurement;

pub use audit::{Audit, Check};
pub use dts::measure_rate_to_dts;
pub use flows::{FlowCheck, measure_rate_to_netflow};
pub use logs::{LogCheck, measure_rate_to_otlp};
pub use report::measure_rate_to_files;
pub use samples::{SampleCheck, measure_rate_to_remote_write};

use crate::lab::worker::COLLECTX_LOG_LEVEL;
use crate::{Dut, Layer, Outcome, Stop};

/// From this share of its ceiling on, the harness takes more of the time than the library does.
pub(crate) const TELLING_SHARE: f64 = 0.5;

/// How long one rate or period is held: two seconds beside the default soak.
pub(crate) fn step_length(dut: &Dut) -> Duration {
    (dut.options().soak() / 300).clamp(Duration::from_millis(100), Duration::from_secs(10))
}

/// Call this first. A backend that logs each record would be measured writing its log.
fn quiet_backend(dut: &Dut) -> Outcome {
    dut.change_variable(COLLECTX_LOG_LEVEL, None)
}

pub(crate) fn harness_came_first(how: impl Display) -> Stop {
    Stop::inconclusive(format!("the harness reached its own ceiling first: {how}"))
        .at(Layer::Rig)
        .next_step("use a release build on an idle machine; for NetFlow, raise net.core.rmem_max")
}

/// A figure, and the width of the range in which it lies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Figure {
    value: f64,
    noise: f64,
}

impl Figure {
    fn median_of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        let ends = values.first().zip(values.last());
        ends.map_or_else(Self::default, |(least, most)| Self {
            value: values[values.len() / 2],
            noise: most - least,
        })
    }
}

/// A rate of the library, and the most that the harness could have shown.
#[derive(Debug, PartialEq)]
struct Rate {
    figure: Figure,
    ceiling: Figure,
    /// At the next higher rate, it was our receiver that lost records.
    lost_by_us: bool,
}

impl Rate {
    /// Only a rate that is the library's becomes a measurement, and so meets the baseline.
    fn record(&self, dut: &Dut, name: &str, noun: &str) -> Outcome {
        let (
            unit,
            Self {
                figure, ceiling, ..
            },
        ) = (format!("{noun}/s"), self);
        dut.measure(Measurement::CEILING, ceiling.value, &unit, ceiling.noise);
        self.require_room_below_the_ceiling(&unit)?;
        dut.measure(name, figure.value, &unit, figure.noise);
        Ok(())
    }

    fn require_room_below_the_ceiling(&self, unit: &str) -> Outcome {
        let (rate, ceiling) = (self.figure.value, self.ceiling.value);
        let why = if self.lost_by_us {
            "above that our receiver lost some, though it has the processor time for"
        } else if rate >= TELLING_SHARE * ceiling {
            "the harness alone would reach only"
        } else {
            return Ok(());
        };
        Err(harness_came_first(format_args!(
            "the library holds at least {rate:.0} {unit}, and {why} {ceiling:.0}"
        )))
    }
}

/// The released name of [`measure_rate_to_dts`].
pub use self::measure_rate_to_dts as to_dts;
/// The released name of [`measure_rate_to_files`].
pub use self::measure_rate_to_files as to_files;
/// The released name of [`measure_rate_to_netflow`].
pub use self::measure_rate_to_netflow as to_netflow;
/// The released name of [`measure_rate_to_otlp`].
pub use self::measure_rate_to_otlp as to_otlp;
/// The released name of [`measure_rate_to_remote_write`].
pub use self::measure_rate_to_remote_write as to_remote_write;

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::lab::Cause;

    #[rstest]
    #[case(499.0, false, None)]
    #[case(500.0, false, Some(Cause::Inconclusive))]
    #[case(10.0, true, Some(Cause::Inconclusive))]
    fn a_rate_stands_only_well_below_the_ceiling(
        #[case] value: f64,
        #[case] lost_by_us: bool,
        #[case] cause: Option<Cause>,
    ) {
        let rate = Rate {
            figure: Figure::median_of([value]),
            ceiling: Figure::median_of([900.0, 5000.0, 1000.0]),
            lost_by_us,
        };
        assert_eq!(
            rate.require_room_below_the_ceiling("flows/s")
                .err()
                .map(|stop| stop.cause),
            cause
        );
    }
}
