//! One shape for every call that a program makes without end: many turns, and a process that stops growing.
//!
//! A turn makes each such call once. The case judges the values, burst by burst, in bounded memory.

use std::time::{Duration, Instant};

use doca_hil_reports::Measurement;

use doca_hil_reports::Family;

use super::leaks::{Footprint, Workload};
use crate::case::pause;
use crate::lab::os;
use crate::{Dut, Outcome, Plot, PlotKind, Series, Stop, expect_that};

/// Turns in a burst. Doubled again and again, it lies a little beyond each power of two.
const BURST: u64 = 132;
const BURST_PERIOD: Duration = Duration::from_millis(125);
/// A short soak doubles its turns until it has made 2048 and this time has passed.
const SHORTEST: Duration = Duration::from_millis(80);
/// A slow device gets fewer turns.
const USUAL_BUDGET: Duration = Duration::from_secs(4);
/// A soak whose memory is too restless to show a small leak goes on for up to this many turns, within the usual budget.
const MOST_TURNS_IN_DOUBT: u64 = 128 * BURST;
/// How long a suspicion is followed up.
const LONGEST: Duration = Duration::from_secs(40);
/// Far below the usual limit of 1024, past which the case itself could open nothing.
const MOST_NEW_DESCRIPTORS: u64 = 256;
/// Only the second half of a long soak is judged, so that a slow warm-up passes and a late leak does not.
const JUDGED_ROUNDS: usize = Workload::ROUNDS / 2;

struct Resource {
    name: &'static str,
    /// Growth by this much for each turn is followed up.
    suspect: u64,
    /// No cache or pool explains this much in one window, after growth in the two before it.
    proof: u64,
}

const RESOURCES: [Resource; 4] = [
    Resource {
        name: "file descriptors",
        suspect: 0,
        proof: 8,
    },
    Resource {
        name: "threads",
        suspect: 0,
        proof: 8,
    },
    Resource {
        name: "bytes of the heap",
        // Half of the least that `malloc` hands out.
        suspect: 16,
        proof: 512 << 10,
    },
    Resource {
        name: "bytes of address space",
        suspect: 1024,
        proof: 16 << 20,
    },
];

type Held = [u64; RESOURCES.len()];

fn held(heap: u64) -> Outcome<Held> {
    let now = Footprint::now()?;
    Ok([now.descriptors, now.threads, heap, now.mapped])
}

#[derive(Default)]
struct Suspicions {
    /// For each resource, in how many windows in a row it has grown.
    windows: [u32; RESOURCES.len()],
    /// The most that each has fallen in one window. Such a fall would hide as much of a leak.
    falls: Held,
}

impl Suspicions {
    /// Takes in a window of that many turns, and gives the leak that it proves.
    fn add(&mut self, turns: u64, before: Held, after: Held) -> Option<(&'static str, u64)> {
        let mut leak = None;
        for (index, resource) in RESOURCES.iter().enumerate() {
            let (grown, windows) = (
                after[index].saturating_sub(before[index]),
                &mut self.windows[index],
            );
            self.falls[index] = self.falls[index].max(before[index].saturating_sub(after[index]));
            *windows = if grown > resource.suspect * turns {
                *windows + 1
            } else {
                0
            };
            leak = leak
                .or((*windows >= 3 && grown >= resource.proof).then_some((resource.name, grown)));
        }
        leak
    }

    /// Memory comes and goes, so one window of growth says nothing of it.
    fn open(&self) -> Option<&'static str> {
        let is_open = |(it, windows): &(&Resource, u32)| *windows > u32::from(it.suspect > 0);
        RESOURCES
            .iter()
            .zip(self.windows)
            .find(is_open)
            .map(|(it, _)| it.name)
    }

    /// Whether the last window, of that many turns, may have held a leak of memory.
    fn leave_doubt(&self, turns: u64) -> bool {
        let mut all = RESOURCES.iter().zip(self.windows).zip(self.falls);
        all.any(|((it, windows), fall)| {
            it.suspect > 0 && (windows > 0 || fall > it.suspect * turns)
        })
    }
}

/// How long the calls are kept up.
#[derive(Clone, Copy)]
pub struct Soak<'d> {
    pub(super) dut: &'d Dut,
    /// Zero for the short form.
    length: Duration,
    least_turns: u64,
    budget: Duration,
}

impl<'d> Soak<'d> {
    /// A few thousand turns, as fast as they go. It takes longer only to follow up growth or a restless heap.
    pub fn short(dut: &'d Dut) -> Self {
        Self {
            dut,
            length: Duration::ZERO,
            least_turns: 2048,
            budget: USUAL_BUDGET,
        }
    }

    /// The short form, and then the run's soak time at a modest rate.
    pub fn long(dut: &'d Dut) -> Self {
        Self::short(dut).lasting(dut.options().soak())
    }

    /// The long form for the five reader domains beside diag. They take turns at a card, so they share one soak time.
    pub fn long_in_turns(dut: &'d Dut) -> Self {
        Self::short(dut).lasting(dut.options().soak() / 5)
    }

    pub(super) fn lasting(self, length: Duration) -> Self {
        Self { length, ..self }
    }

    /// For calls whose output has a counter that must be seen to pass this number.
    pub fn of_at_least(self, least_turns: u64) -> Self {
        Self {
            least_turns,
            budget: LONGEST,
            ..self
        }
    }

    /// Has `burst` make that many turns, again and again, and expects the process to stop growing.
    /// `turns` says what they are, in the plural.
    pub fn expect_level(
        self,
        turns: &'static str,
        mut burst: impl FnMut(u64) -> Outcome,
    ) -> Outcome {
        self.double(turns, &mut burst)?;
        if self.length.is_zero() {
            return Ok(());
        }
        let (footprints, bursts) = self.rounds(BURST_PERIOD, || burst(BURST))?;
        expect_level_at_the_end(&footprints, (bursts * BURST, turns))
    }

    /// Each window has twice the turns of the one before, and so twice its leak. Anything else levels off.
    fn double(self, turns: &str, burst: &mut impl FnMut(u64) -> Outcome) -> Outcome {
        // At its most detailed, the library's log would grow with every call.
        self.dut.log_only_warnings()?;
        let (started, at_first) = (Instant::now(), Footprint::now()?.descriptors);
        let expect_none = |leak: Option<(&str, u64)>, window: u64| {
            expect_that(leak.is_none(), || {
                let (what, grown) = leak.unwrap_or_default();
                Stop::broken(format!("{turns} leak {what}"))
                    .of_family(Family::Leak)
                    .values(
                        "growth that levels off",
                        format!("{grown} more after {window} of them"),
                    )
            })
        };
        let (mut made, mut suspicions, mut before) = (0, Suspicions::default(), None);
        let mut growth = Vec::new();
        loop {
            let (window, mut lowest_heap) = (made.max(BURST), u64::MAX);
            for left in (0..window / BURST).rev() {
                let began = Instant::now();
                burst(BURST).map_err(|stop| stop.during(format!("after {made} {turns}")))?;
                self.dut.extend_deadline(began.elapsed());
                made += BURST;
                // Data on its way comes and goes, so the heap's level is its lowest near the end.
                if left < 8 {
                    lowest_heap = lowest_heap.min(os::heap_in_use());
                }
                let opened = Footprint::now()?.descriptors.saturating_sub(at_first);
                expect_none(
                    (opened > MOST_NEW_DESCRIPTORS).then_some((RESOURCES[0].name, opened)),
                    made,
                )?;
            }
            let (after, taken) = (held(lowest_heap)?, started.elapsed());
            // The first window is a warm-up.
            let Some(before) = before.replace(after) else {
                continue;
            };
            growth.push(after[2].wrapping_sub(before[2]) as i64);
            expect_none(suspicions.add(window, before, after), window)?;
            let is_enough = made >= self.least_turns && taken >= SHORTEST
                || made >= 4 * BURST && taken >= self.budget;
            let goes_on = suspicions.leave_doubt(window)
                && made < MOST_TURNS_IN_DOUBT
                && taken < USUAL_BUDGET;
            match suspicions.open() {
                Some(what) if taken >= LONGEST => {
                    let reason = format!(
                        "the process still gained {what} after {made} {turns}, too slowly to call it a leak"
                    );
                    return Err(
                        Stop::inconclusive(reason).next_step("rerun it on a quieter machine")
                    );
                }
                None if is_enough && !goes_on => break,
                _ => {}
            }
        }
        self.dut.note(format!(
            "{made} {turns} in {:.1?}; with each doubling the heap grew by {growth:?} bytes",
            started.elapsed()
        ));
        Ok(())
    }

    /// The long form alone. Gives the footprint after each round, and the fewest bursts that one had.
    pub(super) fn rounds(
        self,
        period: Duration,
        mut burst: impl FnMut() -> Outcome,
    ) -> Outcome<(Vec<Footprint>, u64)> {
        let (dut, started) = (self.dut, Instant::now());
        dut.log_only_warnings()?;
        let (mut footprints, mut points, mut fewest) = (Vec::new(), Vec::new(), u64::MAX);
        for _ in 0..Workload::ROUNDS {
            // Each round has its own end, so that a stall in one leaves the others their work.
            let (round, length, mut bursts) =
                (Instant::now(), self.length / Workload::ROUNDS as u32, 0);
            dut.extend_deadline(length);
            while bursts == 0 || round.elapsed() < length {
                let began = Instant::now();
                burst()?;
                pause(period.saturating_sub(began.elapsed()))?;
                bursts += 1;
            }
            dut.extend_deadline(round.elapsed().saturating_sub(length));
            let footprint = Footprint::now()?;
            points.push((
                started.elapsed().as_secs_f64(),
                footprint.resident as f64 / 1024.0,
            ));
            footprints.push(footprint);
            fewest = fewest.min(bursts);
        }
        // Acceptance reads this as the run's soak time.
        if self.length == dut.options().soak() {
            dut.measure(Measurement::SOAK, self.length.as_secs_f64(), "s", 0.0);
        }
        dut.plot(Plot {
            title: "Memory during the soak".into(),
            kind: PlotKind::Line,
            x_label: "seconds".into(),
            y_label: "resident KiB".into(),
            series: vec![Series {
                name: "process".into(),
                points,
            }],
        });
        Ok((footprints, fewest))
    }
}

/// Judges the footprints of [`Soak::rounds`]. `steps` are those of one round.
pub(super) fn expect_level_at_the_end(
    footprints: &[Footprint],
    steps: (u64, &'static str),
) -> Outcome {
    let workload = Workload {
        steps,
        tolerated_bytes: steps.0.max(256 << 10),
    };
    workload.expect_level(&footprints[Workload::ROUNDS - JUDGED_ROUNDS - 1..])
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::a_small_leak(|turns| 32 * turns, true)]
    #[case::a_cache_fills(|turns: u64| (100 * turns).min(900 << 10), false)]
    #[case::one_late_buffer(|turns: u64| u64::from(turns > 4000) * (8 << 20), false)]
    #[case::nothing(|_| 0, false)]
    fn only_growth_with_every_window_is_a_leak(#[case] heap: fn(u64) -> u64, #[case] leaks: bool) {
        let mut suspicions = Suspicions::default();
        let at = |turns: u64| [3, 1, heap(turns), 0];
        let mut windows = (0..10_u32).map(|power| BURST << power);
        let leak = windows.find_map(|turns| suspicions.add(turns, at(turns), at(2 * turns)));
        assert_eq!(leak.is_some(), leaks);
        assert_eq!(suspicions.open().is_some(), leaks);
    }

    /// The first two are from a leak of 64 bytes a turn, beside a receiver whose buffers come and go.
    #[rstest]
    #[case::growth_after_a_fall([33_232, 131_232, -65_424, 67_760], true)]
    #[case::a_fall_at_the_end([136_864, -76_912, 144_272, -36_208], true)]
    #[case::a_fall_that_cancels_it([136_864, -76_912, 144_272, 0], true)]
    #[case::level([4_000, -2_000, 1_000, 0], false)]
    fn a_restless_heap_leaves_doubt(#[case] growth: [i64; 4], #[case] doubt: bool) {
        let (mut suspicions, mut heap) = (Suspicions::default(), 1_u64 << 20);
        for (power, grown) in growth.into_iter().enumerate() {
            let before = [3, 1, heap, 0];
            heap = heap.saturating_add_signed(grown);
            assert_eq!(
                suspicions.add(BURST << power, before, [3, 1, heap, 0]),
                None
            );
        }
        assert_eq!(suspicions.open(), None);
        assert_eq!(suspicions.leave_doubt(8 * BURST), doubt);
    }
}
