//! The course of every measurement under load: idle, traffic, and idle again.

use crate::steps::load::Traffic;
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

/// What a measurement does in each phase, and at the edges between them.
pub(super) trait Watcher {
    type Edge;

    /// Reads the counters between two readings of their witness.
    fn edge(&mut self) -> Outcome<Self::Edge>;

    fn watch(&mut self, phase: Phase) -> Outcome;
}

/// Gives the four edges. Those of the loaded phase lie outside the traffic.
pub(super) fn idle_load_idle<W: Watcher>(dut: &Dut, watcher: &mut W) -> Outcome<Vec<W::Edge>> {
    let mut edges = vec![watcher.edge()?];
    for phase in Phase::ALL {
        let traffic = (phase == Phase::Loaded).then(|| Traffic::start(dut));
        let traffic = traffic.transpose()?;
        watcher.watch(phase)?;
        traffic.map(Traffic::stop).transpose()?;
        edges.push(watcher.edge()?);
    }
    Ok(edges)
}
