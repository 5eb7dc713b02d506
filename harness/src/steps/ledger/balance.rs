//! The result of reconciling, and the finding that it makes.

use std::fmt;

use doca_hil_reports::Family;

use super::Alteration;
use crate::{Outcome, Stop, expect_that};

pub(super) const EXAMPLES: usize = 3;
const LONGEST_EXAMPLE: usize = 200;

/// How often one kind of thing went wrong, and the first times.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub count: u64,
    pub examples: Vec<String>,
}

impl Tally {
    pub(crate) fn add(&mut self, example: fmt::Arguments) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            let example = example.to_string();
            self.examples
                .push(example.chars().take(LONGEST_EXAMPLE).collect());
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Balance {
    /// What was sent, in the plural.
    pub noun: &'static str,
    pub sent: u64,
    /// Those whose first sighting was as sent.
    pub intact: u64,
    /// Never seen, and not allowed to be lost. An example is a run of sequence numbers.
    pub missing: Tally,
    /// Intact sightings after the first sighting.
    pub repeated: Tally,
    /// Sightings with our marker that differ from what was sent, or were never sent.
    pub altered: Tally,
    /// Sightings without our marker.
    pub foreign: Tally,
    pub(super) is_shared: bool,
    pub(super) first_altered: Option<u64>,
    /// The first whose kind is known.
    pub(super) alteration: Option<Alteration>,
}

impl Balance {
    /// With nothing wrong so far.
    pub(crate) fn new(noun: &'static str, sent: u64) -> Self {
        Self {
            noun,
            sent,
            intact: 0,
            missing: Tally::default(),
            repeated: Tally::default(),
            altered: Tally::default(),
            foreign: Tally::default(),
            is_shared: false,
            first_altered: None,
            alteration: None,
        }
    }

    pub fn is_even(&self) -> bool {
        self.faults().next().is_none()
    }

    /// Judges the clause that all which was sent arrived once and unchanged.
    pub fn expect_even(&self) -> Outcome {
        if self.sent == 0 && self.is_even() {
            return Err(Stop::inconclusive(format!("no {} were sent", self.noun)));
        }
        expect_that(self.is_even(), || self.finding())
    }

    /// The layer is the library's until [`Stop::at`] says otherwise.
    pub fn finding(&self) -> Stop {
        let counts = self
            .faults()
            .map(|(kind, tally)| format!("{} {kind}", tally.count));
        let counts: Vec<String> = counts.collect();
        let wrong: u64 = self.faults().map(|(_, tally)| tally.count).sum();
        let example = self.alteration.as_ref().and_then(|it| it.example.as_ref());
        let (title, family) = self.symptom();
        // An example says it better than the markers do.
        let account = self.account(|kind| kind != "altered" || example.is_none());
        let shown = ["sent", "arrived"]
            .into_iter()
            .zip(example.into_iter().flatten());
        shown
            .fold(Stop::broken(self), |stop, (label, value)| {
                stop.showing(label, value)
            })
            .reworded(format!("{title}: {account}"))
            .titled(title)
            .of_family(family)
            .values(
                format!("{} {}, each once and unchanged", self.sent, self.noun),
                format!("{} intact, {}", self.intact, counts.join(", ")),
            )
            .extent(wrong as f64, format!("{} gone wrong", self.noun))
    }

    /// A changed record often reads as a lost one too, so a change comes first.
    pub(crate) fn symptom(&self) -> (String, Family) {
        let (fate, family) = match &self.alteration {
            Some(Alteration { change, .. }) => return (change.title().into(), change.family()),
            None if self.altered.count > 0 => ("are changed", Family::Values),
            None if self.foreign.count > 0 && !self.is_shared => ("are garbled", Family::Format),
            None if self.repeated.count > 0 => ("are repeated", Family::Repetition),
            None => ("are lost", Family::Loss),
        };
        (format!("{} {fate}", self.noun), family)
    }

    fn account(&self, has_examples: impl Fn(&str) -> bool) -> String {
        let Self {
            sent, noun, intact, ..
        } = self;
        let faults = self.faults().map(|(kind, Tally { count, examples })| {
            match has_examples(kind) && !examples.is_empty() {
                true => format!("; {count} {kind} (first: {})", examples.join(", ")),
                false => format!("; {count} {kind}"),
            }
        });
        format!(
            "of {sent} {noun} sent, {intact} arrived intact{}",
            String::from_iter(faults)
        )
    }

    fn faults(&self) -> impl Iterator<Item = (&'static str, &Tally)> {
        let ours = [
            ("missing", &self.missing),
            ("repeated", &self.repeated),
            ("altered", &self.altered),
        ];
        let foreign = (!self.is_shared).then_some(("foreign", &self.foreign));
        ours.into_iter()
            .chain(foreign)
            .filter(|(_, tally)| tally.count > 0)
    }
}

impl fmt::Display for Balance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.account(|_| true))
    }
}
