//! What became of the records of one surface at one destination.

use doca_hil_reports::Layer;
use doca_hil_watch::event::Place;

use super::destinations::Kind;
use super::published::{Owed, Published, Source, Surface};
use crate::Stop;

#[derive(Clone, Debug)]
pub(super) enum Fate {
    /// All arrived, as the text says.
    Whole(String),
    /// Nothing is wrong with what could be looked at, which the text names.
    Sampled(String),
    Partly(Stop),
    Nothing(Stop),
    Unknown(Stop),
}

impl Fate {
    pub fn has_arrived(&self) -> bool {
        matches!(self, Self::Whole(_) | Self::Sampled(_) | Self::Partly(_))
    }

    pub fn is_wanting(&self) -> bool {
        matches!(self, Self::Partly(_) | Self::Nothing(_))
    }

    pub fn stop(&self) -> Option<&Stop> {
        match self {
            Self::Partly(stop) | Self::Nothing(stop) | Self::Unknown(stop) => Some(stop),
            Self::Whole(_) | Self::Sampled(_) => None,
        }
    }

    pub fn not_yet_flushed(surface: Surface) -> Self {
        Self::Unknown(Stop::untested(format!(
            "the program was cut short before it had flushed any {surface}"
        )))
    }

    /// For more than was published, which another sender explains as well as a repeat.
    pub fn surplus(count: u64, surface: Surface) -> Self {
        let stop = Stop::inconclusive(format!(
            "{count} more {surface} arrived than were published, so some were repeated or came from another program"
        ));
        Self::Partly(
            stop.at(Layer::Receiver)
                .next_step("add --redirect, so that the program has the destination to itself"),
        )
    }
}

pub(super) struct Reception {
    /// `None` if the program's set-up has no destination for the surface.
    pub destination: Option<(Kind, String)>,
    pub surface: Surface,
    pub fate: Fate,
    /// What the program left undone, and which explains a loss.
    pub omission: Option<Omission>,
    /// Of the last record.
    pub place: Place,
}

pub(super) struct Omission {
    pub place: Place,
    pub what: String,
    pub fix: String,
}

/// The part of what was published that is meant for one destination.
pub(super) struct Share<'a> {
    pub published: &'a Published,
    pub set_ups: Vec<u64>,
    pub surface: Surface,
    pub owing: Owed,
}

impl<'a> Share<'a> {
    pub fn sources(&self) -> impl Iterator<Item = &'a Source> {
        let all = self.published.sources.values();
        all.filter(|it| self.set_ups.contains(&it.set_up) && it.buffer(self.surface).published > 0)
    }

    pub fn count(&self) -> u64 {
        self.sources()
            .map(|it| it.buffer(self.surface).published)
            .sum()
    }

    pub fn owed(&self) -> u64 {
        self.sources().map(|it| self.owed_by(it)).sum()
    }

    pub fn owed_by(&self, source: &Source) -> u64 {
        self.published.owed(source, self.surface, self.owing)
    }
}
