//! The `cadence` verb: many reads on absolute deadlines.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::reading::{History, Reading, Timed};
use super::timing::{Durations, Metronome};
use crate::{Call, DocaError, Dut, Outcome, ffi::Status, read_patiently};

/// A slow device gets fewer reads, so that a run of them ends in about this time.
const BUDGET: Duration = Duration::from_secs(5);
const FEWEST_READS: u32 = 5;
/// No source gives a sample window outside diag. Two retries of this cover a refresh a second.
const UNDOCUMENTED_WINDOW: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug)]
pub struct Cadence {
    /// The capability that the reads rest on, as an escalation quotes it.
    pub capability: &'static str,
    pub reads: u32,
    /// It is stretched for a device whose reads take longer.
    pub interval: Duration,
    /// The wait before an `AGAIN` is retried.
    pub window: Duration,
}

/// Makes the calls of one read.
pub struct Turn {
    cadence: Cadence,
    agains: Cell<u32>,
}

impl Turn {
    /// Expects the call to succeed, allowing `AGAIN` its retries.
    pub fn call<T>(&self, mut call: impl FnMut() -> Call<T>) -> Outcome<T> {
        let Cadence {
            capability, window, ..
        } = self.cadence;
        read_patiently("cadence", capability, window, || {
            let call = call();
            let again = call.status == Status::Returned(DocaError::AGAIN);
            self.agains.set(self.agains.get() + u32::from(again));
            call
        })
    }
}

impl Cadence {
    /// Enough reads to meet a fault that strikes one call in a hundred.
    pub const fn of(capability: &'static str) -> Self {
        Self {
            capability,
            reads: 400,
            interval: Duration::from_micros(500),
            window: UNDOCUMENTED_WINDOW,
        }
    }

    /// Reads on the deadlines, records the timing, and expects each value to evolve as its kind demands.
    pub fn expect_consistent_reads(
        self,
        dut: &Dut,
        mut read: impl FnMut(&Turn) -> Outcome<Reading>,
    ) -> Outcome<Run> {
        let run = self.gather(&mut read)?;
        run.record_timing(dut, "read");
        judge(dut, History(&run.readings))?;
        Ok(run)
    }

    pub(super) fn turn(self) -> Turn {
        Turn {
            cadence: self,
            agains: Cell::new(0),
        }
    }

    pub(super) fn gather(self, read: &mut impl FnMut(&Turn) -> Outcome<Reading>) -> Outcome<Run> {
        let turn = self.turn();
        let trial = (0..FEWEST_READS)
            .map(|_| timed(&turn, read))
            .collect::<Outcome<Vec<_>>>()?;
        let quickest = trial.iter().map(Timed::latency).min().unwrap_or_default();
        let interval = self.interval.max(2 * quickest);
        let mut run = Run {
            interval,
            readings: trial,
            latency: Durations::default(),
            lateness: Durations::default(),
            agains: 0,
        };
        let (mut metronome, started) = (Metronome::start(interval), Instant::now());
        for number in 0..self.reads {
            if number >= FEWEST_READS
                && started.elapsed() > BUDGET.max(2 * self.interval * self.reads)
            {
                break;
            }
            run.lateness.record(metronome.wait());
            let taken = timed(&turn, read)?;
            run.latency.record(taken.latency());
            run.readings.push(taken);
        }
        run.agains = turn.agains.get();
        Ok(run)
    }
}

pub(super) fn timed(
    turn: &Turn,
    read: &mut impl FnMut(&Turn) -> Outcome<Reading>,
) -> Outcome<Timed> {
    let began = Instant::now();
    let reading = read(turn)?;
    Ok(Timed {
        began,
        ended: Instant::now(),
        reading,
    })
}

/// Checks how the values evolved, and lists the counters that never moved.
pub(super) fn judge(dut: &Dut, history: History) -> Outcome {
    history.expect_evolution(!dut.lab().is_reserved())?;
    let still = history.counters().filter(|name| history.moved(name) == 0);
    still.for_each(|name| dut.unexercised(name));
    Ok(())
}

/// One series of reads.
pub struct Run {
    interval: Duration,
    pub(super) readings: Vec<Timed>,
    latency: Durations,
    lateness: Durations,
    agains: u32,
}

impl Run {
    /// How far a counter rose from the first read to the last.
    pub fn moved(&self, counter: &str) -> u64 {
        History(&self.readings).moved(counter)
    }

    pub(super) fn record_timing(&self, dut: &Dut, label: &str) {
        self.latency
            .report(dut, &format!("{label} latency"), "reads");
        self.lateness
            .report(dut, &format!("{label} lateness"), "reads");
        let (reads, interval, agains) = (self.readings.len(), self.interval, self.agains);
        dut.note(format!(
            "{label}: {reads} reads {interval:?} apart, with {agains} answers of AGAIN"
        ));
    }

    /// How long these reads took and how long they might have, unless they kept the `idle` run's pace.
    pub(super) fn behind(&self, idle: &Self) -> Option<(Duration, Duration)> {
        // A busy host delays many reads, but hardly three in four by this much.
        let allowed = (20 * idle.interval).max(Duration::from_millis(20));
        let usual = self.latency.quantile(0.25);
        (usual > allowed).then_some((usual, allowed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(code: DocaError) -> Call<()> {
        Call {
            function: "doca_telemetry_pcc_get_counters",
            status: Status::Returned(code),
            value: (code == DocaError::SUCCESS).then_some(()),
            defect: None,
        }
    }

    fn gather(mut code: impl FnMut() -> DocaError) -> Outcome<Run> {
        let cadence = Cadence {
            reads: FEWEST_READS,
            window: Duration::ZERO,
            ..Cadence::of("pcc")
        };
        cadence.gather(&mut |turn| turn.call(|| answer(code())).map(|()| Reading::default()))
    }

    #[test]
    fn an_again_that_resolves_is_counted() {
        let mut codes = [DocaError::AGAIN, DocaError::SUCCESS].into_iter().cycle();
        let run = gather(|| codes.next().unwrap()).unwrap();
        assert_eq!((run.readings.len(), run.agains), (10, 10));
    }

    #[test]
    fn an_again_that_stays_ends_the_run() {
        assert!(gather(|| DocaError::AGAIN).is_err_and(|stop| stop.blames_product()));
    }
}
