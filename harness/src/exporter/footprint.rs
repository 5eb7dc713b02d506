//! Finds leaks in the library, which shares this process.
//!
//! An allocator, a cache or a thread pool grows and then levels off. A leak grows in every round.

use std::fs;
use std::time::{Duration, Instant};

use crate::{Dut, Outcome, Stop, expect_that};

const WARM_UP_ROUNDS: u32 = 2;
const JUDGED_ROUNDS: u32 = 6;

/// What this process holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    pub descriptors: u64,
    pub threads: u64,
    /// Bytes of anonymous memory that were written to.
    pub resident: u64,
    /// Bytes of private, writable address space, written to or not.
    pub mapped: u64,
}

impl Footprint {
    pub fn now() -> Outcome<Self> {
        let status = fs::read_to_string("/proc/self/status")?;
        let number = |key: &str| {
            let value = status.lines().find_map(|line| line.strip_prefix(key));
            let number =
                value.and_then(|value| value.split_whitespace().next()?.parse::<u64>().ok());
            number.ok_or_else(|| Stop::inconclusive(format!("/proc/self/status lacks {key}")))
        };
        Ok(Self {
            descriptors: fs::read_dir("/proc/self/fd")?.count() as u64,
            threads: number("Threads:")?,
            resident: number("RssAnon:")? * 1024,
            mapped: number("VmData:")? * 1024,
        })
    }

    fn growth_since(self, before: Self) -> Self {
        Self {
            descriptors: self.descriptors.saturating_sub(before.descriptors),
            threads: self.threads.saturating_sub(before.threads),
            resident: self.resident.saturating_sub(before.resident),
            mapped: self.mapped.saturating_sub(before.mapped),
        }
    }
}

/// Work that should leave nothing behind.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// What one round does so many times, in the plural.
    pub steps: (u64, &'static str),
    /// Memory that grows by less than this in a step is not called a leak.
    pub tolerated_bytes: u64,
}

impl Workload {
    /// Repeats `round` until the process stops growing, and expects that it does.
    pub fn expect_no_leak(self, dut: &Dut, mut round: impl FnMut() -> Outcome) -> Outcome {
        let mut timed_round = || {
            let started = Instant::now();
            round()?;
            // A real library may take long to start and stop, which is not the question here.
            dut.extend_deadline(started.elapsed() + Duration::from_secs(1));
            Footprint::now()
        };
        let mut before = Footprint::default();
        for _ in 0..WARM_UP_ROUNDS {
            before = timed_round()?;
        }
        let mut growths = Vec::new();
        while growths.len() < JUDGED_ROUNDS as usize
            && (growths.is_empty() || self.leak(&growths).is_some())
        {
            let now = timed_round()?;
            growths.push(now.growth_since(before));
            before = now;
        }
        let leak = self.leak(&growths);
        expect_that(leak.is_none(), || {
            let ((count, steps), leak) = (self.steps, leak.unwrap_or_default());
            Stop::broken(format!(
                "the process grew in each of {JUDGED_ROUNDS} rounds of {count} {steps}"
            ))
            .values(
                "growth that levels off",
                format!("at least {leak} more in each round"),
            )
        })
    }

    /// What grew in every round, and by how much at least.
    fn leak(self, growths: &[Footprint]) -> Option<String> {
        let least = |part: fn(&Footprint) -> u64| growths.iter().map(part).min().unwrap_or(0);
        let tolerated = self.steps.0 * self.tolerated_bytes;
        let kinds = [
            (least(|growth| growth.descriptors), 1, "file descriptors"),
            (least(|growth| growth.threads), 1, "threads"),
            (
                least(|growth| growth.resident.max(growth.mapped)),
                tolerated,
                "bytes",
            ),
        ];
        let (grown, _, unit) = kinds.into_iter().find(|(grown, limit, _)| grown >= limit)?;
        Some(format!("{grown} {unit}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::steady(&[(0, 1000), (0, 1500)], Some("1000 bytes"))]
    #[case::levels_off(&[(0, 90_000), (0, 90_000), (0, 0)], None)]
    #[case::slight(&[(0, 999), (0, 999)], None)]
    #[case::descriptors(&[(3, 0), (1, 0)], Some("1 file descriptors"))]
    #[case::each_in_turn(&[(3, 0), (0, 90_000)], None)]
    fn only_growth_in_every_round_is_a_leak(
        #[case] rounds: &[(u64, u64)],
        #[case] leak: Option<&str>,
    ) {
        let growth = |&(descriptors, resident)| Footprint {
            descriptors,
            resident,
            ..Footprint::default()
        };
        let workload = Workload {
            steps: (10, "cycles"),
            tolerated_bytes: 100,
        };
        assert_eq!(
            workload
                .leak(&rounds.iter().map(growth).collect::<Vec<_>>())
                .as_deref(),
            leak
        );
    }

    #[test]
    fn a_large_allocation_shows() {
        let before = Footprint::now().unwrap();
        let held = std::hint::black_box(vec![0u8; 256 << 20]);
        assert!(Footprint::now().unwrap().growth_since(before).mapped >= held.len() as u64 / 2);
    }
}
