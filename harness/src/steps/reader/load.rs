//! The `load` verb: the same reads on an idle port, under traffic, and idle again.

use super::cadence::{Cadence, Run, Turn, judge, timed};
use super::phase::{Phase, Watcher, idle_load_idle};
use super::reading::{History, Reading, Timed};
use super::refresh::{Refresh, note_second_try};
use crate::lab::reproducer::Counter;
use crate::steps::load;
use crate::steps::load::{Bracket, Quantity, Witness};
use crate::{Dut, Outcome, Stop, expect_that};

/// A reading between two phases, with the witness's readings around it.
struct Edge {
    position: usize,
    witnessed: Bracket,
}

pub struct Phases {
    readings: Vec<Timed>,
    edges: Vec<Edge>,
    before: Run,
    loaded: Run,
    refresh: Refresh,
}

/// One cadence through the phases.
struct Reads<F> {
    cadence: Cadence,
    witness: Witness,
    refresh: Refresh,
    read: F,
    readings: Vec<Timed>,
    runs: Vec<Run>,
}

impl<F: FnMut(&Turn) -> Outcome<Reading>> Watcher for Reads<F> {
    type Edge = Edge;

    fn edge(&mut self) -> Outcome<Edge> {
        let (witnessed, reading) = self.witness.bracket(|| {
            self.refresh.wait()?;
            timed(&self.cadence.turn(), &mut self.read)
        })?;
        let position = self.readings.len();
        self.readings.push(reading);
        Ok(Edge {
            position,
            witnessed,
        })
    }

    fn watch(&mut self, phase: Phase) -> Outcome {
        let mut cadence = self.cadence;
        if phase != Phase::Loaded {
            cadence.reads = cadence.reads.div_ceil(4);
        }
        let run = cadence.gather(&mut self.read).map_err(|stop| match phase {
            Phase::Before => stop,
            Phase::Loaded | Phase::After => stop.during(phase.label()),
        })?;
        self.readings.extend(run.readings.iter().cloned());
        self.runs.push(run);
        Ok(())
    }
}

impl Cadence {
    /// Runs the cadence in each [`Phase`], and judges the values over all three as [`Cadence::run`] does.
    ///
    /// The case needs `load::TRAFFIC`. The edges of the loaded phase lie outside the traffic.
    pub fn idle_load_idle(
        self,
        dut: &Dut,
        read: impl FnMut(&Turn) -> Outcome<Reading>,
    ) -> Outcome<Phases> {
        self.phases(dut, Refresh::AT_ONCE, read)
    }

    fn phases(
        self,
        dut: &Dut,
        refresh: Refresh,
        read: impl FnMut(&Turn) -> Outcome<Reading>,
    ) -> Outcome<Phases> {
        let mut reads = Reads {
            cadence: self,
            witness: Witness::of(dut, dut.port()?)?,
            refresh,
            read,
            readings: Vec::new(),
            runs: Vec::new(),
        };
        let edges = idle_load_idle(dut, &mut reads)?;
        let Reads {
            readings, mut runs, ..
        } = reads;
        let loaded = runs.remove(Phase::Loaded as usize);
        let before = runs.remove(Phase::Before as usize);
        before.record_timing(dut, "idle read");
        loaded.record_timing(dut, "loaded read");
        judge(dut, History(&readings))?;
        Ok(Phases {
            readings,
            edges,
            before,
            loaded,
            refresh,
        })
    }

    /// Expects every read under traffic to succeed and evolve lawfully.
    ///
    /// No source promises a pace, so whether the reads kept theirs is recorded for the baseline.
    pub fn expect_consistent_reads_under_load(
        self,
        dut: &Dut,
        read: impl FnMut(&Turn) -> Outcome<Reading>,
    ) -> Outcome {
        let phases = self.idle_load_idle(dut, read)?;
        let behind = phases.loaded.behind(&phases.before);
        dut.observe_ranked(
            "pace under load",
            behind.map_or("kept", |_| "lost"),
            &["kept"],
        );
        Ok(())
    }

    /// Expects the counter that is named after each [`Quantity`] to move as the port's witness does.
    pub fn expect_to_follow_the_traffic(
        self,
        dut: &Dut,
        mut read: impl FnMut(&Turn) -> Outcome<Reading>,
    ) -> Outcome {
        let judge = |phases: Phases| {
            let mut quantities = Quantity::ALL.into_iter();
            quantities.try_for_each(|it| phases.expect_follows(dut, it.name(), it))
        };
        match judge(self.phases(dut, Refresh::AT_ONCE, &mut read)?) {
            Err(stop) if stop.blames_product() => {
                note_second_try(dut, &stop.finding().message);
                judge(self.phases(dut, Refresh::DELAYED, read)?)
            }
            outcome => outcome,
        }
    }
}

impl Phases {
    /// For a clause that has a source for the pace.
    pub fn expect_cadence_held(&self) -> Outcome {
        let behind = self.loaded.behind(&self.before);
        expect_that(behind.is_none(), || {
            let (usual, allowed) = behind.unwrap_or_default();
            Stop::broken("reads no longer keep their cadence under load").values(
                format!("a quarter of the reads within {allowed:?}"),
                format!("{usual:?}"),
            )
        })
    }

    /// How far a counter rose in one phase.
    pub fn moved(&self, counter: &str, phase: Phase) -> u64 {
        let (start, end) = self.edges_of(phase);
        History(&self.readings[start.position..=end.position]).moved(counter)
    }

    /// Expects a counter to move as the witness of its port did, in each phase.
    pub fn expect_follows(&self, dut: &Dut, counter: &str, quantity: Quantity) -> Outcome {
        [Phase::Loaded, Phase::Before, Phase::After]
            .into_iter()
            .try_for_each(|phase| {
                let (start, end) = self.edges_of(phase);
                let (label, counted) = (
                    format!("{counter}, {}", phase.label()),
                    self.moved(counter, phase),
                );
                // Edges that wait are longer than an idle phase, so there it is enough to fit.
                let has_wide_edges = self.refresh != Refresh::AT_ONCE && phase != Phase::Loaded;
                if has_wide_edges
                    && load::follows(quantity, counted, &start.witnessed, &end.witnessed)
                {
                    return Ok(());
                }
                let again =
                    (phase == Phase::Loaded && counter == quantity.name()).then_some(Counter::Phy);
                let edges = [&start.witnessed, &end.witnessed];
                load::expect_port_follows(dut, (dut.port, again), &label, quantity, counted, edges)
            })
    }

    fn edges_of(&self, phase: Phase) -> (&Edge, &Edge) {
        (&self.edges[phase as usize], &self.edges[phase as usize + 1])
    }
}
