//! Errors of pace that are too small to show between two samples. The longer a stream, the smaller
//! the error that it shows. No source promises such precision, so they are only recorded.

use std::time::Duration;

use super::stream::{Stream, Taken};
use crate::Dut;

/// Ten times what NTP slews a host's clock by.
pub(super) const DRIFT: f64 = 0.005;
pub(super) const HOSTS_PACE: &str = "the stamps keep the host's pace";
/// What a single stamp may be off by, in periods.
const JITTER: u32 = 2;

impl Stream {
    /// Records if the samples drift from their period, or the card's clock from the host's.
    pub fn observe_drift(&self, dut: &Dut) {
        let kept = [
            ("the samples keep their period", self.keeps_its_period()),
            (HOSTS_PACE, self.keeps_the_hosts_pace()),
        ];
        for (name, is_kept) in kept {
            match is_kept {
                Some(true) => {}
                Some(false) => dut.observe_loss(name, "no"),
                None => dut.note(format!("too few samples tell whether {name}")),
            }
        }
    }

    fn keeps_its_period(&self) -> Option<bool> {
        let unbroken = self.taken.chunk_by(|_, next| !next.after_skip);
        let longest = unbroken
            .max_by_key(|it| it.len())
            .filter(|it| it.len() > 1)?;
        let stamped = self.between(&longest[0], longest.last()?);
        let due = self.period.checked_mul(longest.len() as u32 - 1)?;
        Some(stamped.abs_diff(due) <= due.mul_f64(DRIFT) + JITTER * self.period)
    }

    /// A sample can only be read late, so each end is judged by the one that was read soonest.
    fn keeps_the_hosts_pace(&self) -> Option<bool> {
        let (first, third) = (self.taken.first()?, self.taken.len() / 3);
        let read_at = |it: &Taken| it.query.end - self.began;
        let lag = |it: &Taken| read_at(it).as_secs_f64() - self.between(first, it).as_secs_f64();
        let ends = [&self.taken[..third], &self.taken[2 * third..]];
        let [early, late] = ends.map(|end| end.iter().min_by(|a, b| lag(a).total_cmp(&lag(b))));
        let (early, late) = (early?, late?);
        let queries: Duration = [early, late]
            .iter()
            .map(|it| it.query.end - it.query.start)
            .sum();
        let passed = read_at(late).saturating_sub(read_at(early));
        let allowed = passed.mul_f64(DRIFT) + JITTER * self.period + queries;
        Some((lag(late) - lag(early)).abs() <= allowed.as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use doca_hil_ffi::reader::diag::{Batch, Sample, Stamp};
    use rstest::rstest;

    use super::super::stream::tests::{PERIOD, stream};
    use super::*;

    /// Each sample is stamped that many nanoseconds after the last, and read up to 5 ms late.
    fn paced(samples: u32, nanoseconds: u32) -> Stream {
        let mut stream = stream(64, Duration::ZERO, Vec::new());
        for number in 0..samples {
            let stamps = vec![Stamp {
                high: 1,
                low: number * nanoseconds,
            }];
            let samples = vec![Sample {
                stamps,
                ..Sample::default()
            }];
            let read = stream.began + PERIOD * number.next_multiple_of(50);
            stream
                .add(
                    Batch {
                        samples,
                        skipped: false,
                    },
                    read..read,
                )
                .unwrap();
        }
        stream
    }

    #[rstest]
    #[case::exact(5000, 100_000, true)]
    #[case::a_hundredth_slow(5000, 99_000, false)]
    #[case::a_hundredth_fast(5000, 101_000, false)]
    #[case::too_short_to_tell(200, 101_000, true)]
    fn a_longer_stream_shows_a_smaller_drift(
        #[case] samples: u32,
        #[case] nanoseconds: u32,
        #[case] is_kept: bool,
    ) {
        let stream = paced(samples, nanoseconds);
        assert_eq!(stream.keeps_its_period(), Some(is_kept));
        assert_eq!(stream.keeps_the_hosts_pace(), Some(is_kept));
    }
}
