//! Absolute deadlines, and histograms of how long things took.

use std::num::NonZeroU64;
use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use rustix::thread::{clock_nanosleep_absolute, set_current_timer_slack};
use rustix::time::{ClockId, Timespec, clock_gettime};

use crate::{Dut, Plot, PlotKind, Series};

/// Deadlines at fixed times, so that one late read does not delay the rest.
pub(super) struct Metronome {
    next: Duration,
    interval: Duration,
}

impl Metronome {
    pub fn start(interval: Duration) -> Self {
        // By default the kernel may wake this thread 50 µs late, which would read as jitter.
        let _ = set_current_timer_slack(Some(NonZeroU64::MIN));
        Self {
            next: monotonic(),
            interval,
        }
    }

    /// Sleeps until the next deadline, and says how late it woke.
    pub fn wait(&mut self) -> Duration {
        self.next += self.interval;
        let deadline = Timespec {
            tv_sec: self.next.as_secs() as i64,
            tv_nsec: self.next.subsec_nanos().into(),
        };
        while clock_nanosleep_absolute(ClockId::Monotonic, &deadline)
            == Err(rustix::io::Errno::INTR)
        {}
        monotonic().saturating_sub(self.next)
    }
}

impl Drop for Metronome {
    fn drop(&mut self) {
        let _ = set_current_timer_slack(None);
    }
}

fn monotonic() -> Duration {
    let now = clock_gettime(ClockId::Monotonic);
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

/// Counts up to `most`, but ends early on a device so slow that this would take many seconds.
pub fn rounds(most: usize) -> impl Iterator<Item = usize> {
    const FEWEST: usize = 3;
    const BUDGET: Duration = Duration::from_secs(2);
    let started = Instant::now();
    (0..most).take_while(move |round| *round < FEWEST || started.elapsed() < BUDGET)
}

pub(crate) struct Durations(Histogram<u64>);

impl Default for Durations {
    fn default() -> Self {
        const HOUR_IN_NANOSECONDS: u64 = 3_600_000_000_000;
        Self(Histogram::new_with_max(HOUR_IN_NANOSECONDS, 2).expect("the bounds are valid"))
    }
}

impl Durations {
    pub fn record(&mut self, duration: Duration) {
        self.0
            .saturating_record(duration.as_nanos().try_into().unwrap_or(u64::MAX));
    }

    pub fn quantile(&self, quantile: f64) -> Duration {
        Duration::from_nanos(self.0.value_at_quantile(quantile))
    }

    /// Records the median and the 99th percentile, and plots the histogram.
    pub fn report(&self, dut: &Dut, name: &str, counted: &str) {
        let micros = |quantile| self.quantile(quantile).as_secs_f64() * 1e6;
        dut.measure(
            format!("{name} p50"),
            micros(0.5),
            "us",
            micros(0.9) - micros(0.1),
        );
        dut.measure(
            format!("{name} p99"),
            micros(0.99),
            "us",
            micros(1.0) - micros(0.5),
        );
        let buckets = self.0.iter_log(1000, 2.0).map(|bucket| {
            (
                (bucket.value_iterated_to() + 1) as f64 / 1e3,
                bucket.count_since_last_iteration() as f64,
            )
        });
        dut.plot(Plot {
            title: name.into(),
            kind: PlotKind::Histogram,
            x_label: "microseconds".into(),
            y_label: counted.into(),
            series: vec![Series {
                name: name.into(),
                points: buckets.collect(),
            }],
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_turn_does_not_move_later_deadlines() {
        let interval = Duration::from_millis(1);
        let mut metronome = Metronome::start(interval);
        let start = metronome.next;
        std::thread::sleep(3 * interval);
        assert!(metronome.wait() >= 2 * interval);
        (0..4).for_each(|_| _ = metronome.wait());
        assert_eq!(metronome.next, start + 5 * interval);
        assert!(monotonic() >= metronome.next);
    }
}
