//! The `load` verb: the same reads on an idle port, under traffic, and idle again.

use super::cadence::{Cadence, Run, Turn, judge, timed};
use super::reading::{History, Reading, Timed};
use crate::load::{self, Bracket, Quantity, Traffic, Witness};
use crate::{Dut, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Before,
    Loaded,
    After,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::Before, Self::Loaded, Self::After];

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Before => "idle before",
            Self::Loaded => "under load",
            Self::After => "idle after",
        }
    }
}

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
}

impl Cadence {
    /// Runs the cadence in each [`Phase`], and judges the values over all three as [`Cadence::run`] does.
    ///
    /// The case needs `load::TRAFFIC`. The edges of the loaded phase lie outside the traffic.
    pub fn idle_load_idle(
        self,
        dut: &Dut,
        mut read: impl FnMut(&Turn) -> Outcome<Reading>,
    ) -> Outcome<Phases> {
        let witness = Witness::of(dut, dut.port()?)?;
        let (mut readings, mut edges) = (Vec::new(), Vec::new());
        let mut close = |run: Option<&Run>, read: &mut _| -> Outcome {
            readings.extend(run.into_iter().flat_map(|run| run.readings.iter().cloned()));
            let (witnessed, reading) = witness.bracket(|| timed(&self.turn(), read))?;
            edges.push(Edge {
                position: readings.len(),
                witnessed,
            });
            readings.push(reading);
            Ok(())
        };
        let idle = Self {
            reads: self.reads.div_ceil(4),
            ..self
        };

        close(None, &mut read)?;
        let before = idle.gather(&mut read)?;
        close(Some(&before), &mut read)?;
        let traffic = Traffic::start(dut)?;
        let loaded = self
            .gather(&mut read)
            .map_err(|stop| stop.during(Phase::Loaded.label()))?;
        traffic.stop()?;
        close(Some(&loaded), &mut read)?;
        let after = idle
            .gather(&mut read)
            .map_err(|stop| stop.during(Phase::After.label()))?;
        close(Some(&after), &mut read)?;

        before.record_timing(dut, "idle read");
        loaded.record_timing(dut, "loaded read");
        judge(dut, History(&readings))?;
        Ok(Phases {
            readings,
            edges,
            before,
            loaded,
        })
    }

    /// Expects every read under traffic to succeed, evolve lawfully and keep its pace.
    pub fn holds_under_load(
        self,
        dut: &Dut,
        read: impl FnMut(&Turn) -> Outcome<Reading>,
    ) -> Outcome {
        self.idle_load_idle(dut, read)?.expect_cadence_held()
    }
}

impl Phases {
    pub fn expect_cadence_held(&self) -> Outcome {
        self.loaded.expect_pace_of(&self.before)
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
                load::expect_follows(
                    dut,
                    &label,
                    quantity,
                    counted,
                    &start.witnessed,
                    &end.witnessed,
                )
            })
    }

    fn edges_of(&self, phase: Phase) -> (&Edge, &Edge) {
        (&self.edges[phase as usize], &self.edges[phase as usize + 1])
    }
}
