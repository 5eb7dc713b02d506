//! Finds leaks in the library, which shares this process.
//!
//! An allocator, a cache or a thread pool grows and then levels off. A leak grows in every round.

use fs_err as fs;
use std::time::{Duration, Instant};

use doca_hil_reports::Family;

use crate::{Dut, Outcome, Stop, expect_that};

const WARM_UP_ROUNDS: usize = 2;
/// A stretch of a reader's work may grow the heap by this much before it counts as a leak.
const HEAP_ALLOWANCE: u64 = 512 << 10;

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

/// The least that `part` grew in any round. The footprints were taken a round apart.
fn least_growth(footprints: &[Footprint], part: fn(Footprint) -> u64) -> u64 {
    let growths = footprints.windows(2).map(|it| it[1].growth_since(it[0]));
    growths.map(part).min().unwrap_or(0)
}

/// Judges a reader. `stretches` says what lay between the footprints.
pub(crate) fn expect_no_leak(footprints: &[Footprint], stretches: &str) -> Outcome {
    let expect_bounded = |what: &str, allowance: u64, part: fn(Footprint) -> u64| {
        expect_that(least_growth(footprints, part) <= allowance, || {
            let amounts: Vec<u64> = footprints.iter().copied().map(part).collect();
            Stop::broken(format!("the library leaks {what}"))
                .of_family(Family::Leak)
                .values("no steady growth", format!("{amounts:?}, over {stretches}"))
        })
    };
    expect_bounded("file descriptors", 0, |held| held.descriptors)?;
    expect_bounded("threads", 1, |held| held.threads)?;
    expect_bounded("bytes of memory", HEAP_ALLOWANCE, |held| held.mapped)
}

/// Work that should leave nothing behind.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// What one round does so many times, in the plural.
    pub steps: (u64, &'static str),
    /// Memory that grows by less than this in a round is not called a leak.
    pub tolerated_bytes: u64,
}

impl Workload {
    /// The most that are run, warm-up included.
    pub const ROUNDS: usize = 8;

    /// Repeats `round` until the process stops growing, and expects that it does.
    pub fn expect_no_leak(self, dut: &Dut, mut round: impl FnMut() -> Outcome) -> Outcome {
        let mut after = Vec::new();
        while after.len() <= WARM_UP_ROUNDS
            || (after.len() < Self::ROUNDS && self.leak(&after[WARM_UP_ROUNDS - 1..]).is_some())
        {
            let started = Instant::now();
            round()?;
            // A real library may take long to start and stop, which is not the question here.
            dut.extend_deadline(started.elapsed() + Duration::from_secs(1));
            after.push(Footprint::now()?);
        }
        self.expect_level(&after[WARM_UP_ROUNDS - 1..])
    }

    /// Judges footprints that were taken a round apart.
    pub fn expect_level(self, footprints: &[Footprint]) -> Outcome {
        let leak = self.leak(footprints);
        expect_that(leak.is_none(), || {
            let ((count, steps), rounds) = (self.steps, footprints.len() - 1);
            Stop::broken(format!(
                "the process grew in each of {rounds} rounds of {count} {steps}"
            ))
            .titled("the process grows without end")
            .of_family(Family::Leak)
            .values(
                "growth that levels off",
                format!("at least {} more in each round", leak.unwrap_or_default()),
            )
        })
    }

    /// What grew in every round, and by how much at least.
    fn leak(self, footprints: &[Footprint]) -> Option<String> {
        let least = |part| least_growth(footprints, part);
        let kinds = [
            (least(|growth| growth.descriptors), 1, "file descriptors"),
            (least(|growth| growth.threads), 1, "threads"),
            (
                least(|growth| growth.resident.max(growth.mapped)),
                self.tolerated_bytes,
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
    #[case::steady(&[(5, 0), (5, 1000), (5, 2500)], Some("1000 bytes"))]
    #[case::levels_off(&[(5, 0), (5, 90_000), (5, 180_000), (5, 180_000)], None)]
    #[case::slight(&[(5, 0), (5, 999), (5, 1998)], None)]
    #[case::descriptors(&[(5, 0), (8, 0), (10, 0)], Some("2 file descriptors"))]
    #[case::each_in_turn(&[(5, 0), (8, 0), (8, 90_000)], None)]
    fn only_growth_in_every_round_is_a_leak(
        #[case] rounds: &[(u64, u64)],
        #[case] leak: Option<&str>,
    ) {
        let footprint = |&(descriptors, resident)| Footprint {
            descriptors,
            resident,
            ..Footprint::default()
        };
        let workload = Workload {
            steps: (10, "cycles"),
            tolerated_bytes: 1000,
        };
        let footprints: Vec<Footprint> = rounds.iter().map(footprint).collect();
        assert_eq!(workload.leak(&footprints).as_deref(), leak);
    }

    #[rstest]
    #[case::a_cache_fills([4, 9, 9, 9], true)]
    #[case::within_the_allowance([4, 5, 6, 7], true)]
    #[case::beyond_it([4, 6, 9, 11], false)]
    fn a_reader_may_gain_one_thread_in_each_stretch(
        #[case] threads: [u64; 4],
        #[case] holds: bool,
    ) {
        let footprints = threads.map(|threads| Footprint {
            threads,
            ..Footprint::default()
        });
        assert_eq!(expect_no_leak(&footprints, "a test").is_ok(), holds);
    }

    #[test]
    fn a_large_allocation_shows() {
        let before = Footprint::now().unwrap();
        let held = std::hint::black_box(vec![0u8; 256 << 20]);
        assert!(Footprint::now().unwrap().growth_since(before).mapped >= held.len() as u64 / 2);
    }
}
