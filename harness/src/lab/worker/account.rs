//! What a worker tells its parent, one JSON line at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use doca_hil_reports::{Better, Evidence, Measurement, Plot, abridged};
use serde::{Deserialize, Serialize};

use crate::lab::Platform;
use crate::{Outcome, Stop};

/// How many of each the record keeps from the start of a case, and as many from its end.
const NOTES_AT_AN_END: usize = 200;
const PLOTS_AT_AN_END: usize = 20;
const POINTS_AT_AN_END: usize = 5000;
const LONGEST_NOTE: usize = 8 << 10;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Event {
    Observation(String, String),
    Capability(String, String),
    Ranking(String, Better),
    Unexercised(String),
    Note(String),
    Measurement(Measurement),
    Plot(Plot),
    Receiver(String, String),
    LeftContract,
    LeftSources,
    MoreTime(Duration),
    /// A smoke has waited long, and none of its records has come.
    Overdue,
    /// No record of this kind came within the smoke's whole wait.
    Lost(String),
    /// The smoke for whose sake a wait was cut short.
    RestsOn(Option<String>),
    Holding,
    /// The process calls `exit` once it has finished well.
    WillExit,
    /// Sent before and after DOCA's constructors run, which the call trace cannot see.
    Loading(bool),
    Identified(Box<Platform>),
    Unsupported(String, Stop),
    Finished {
        outcome: Outcome<String>,
        checks: u64,
    },
}

impl Event {
    /// Whether it tells what a case found, as opposed to how the worker is doing.
    pub fn is_evidence(&self) -> bool {
        matches!(
            self,
            Self::Observation(..)
                | Self::Capability(..)
                | Self::Ranking(..)
                | Self::Unexercised(_)
                | Self::Note(_)
                | Self::Measurement(_)
                | Self::Plot(_)
        )
    }
}

/// A worker's events, added up.
#[derive(Debug, Default)]
pub(crate) struct Account {
    pub evidence: Evidence,
    pub left_contract: bool,
    pub left_sources: bool,
    pub more_time: Duration,
    pub is_overdue: bool,
    pub lost: BTreeSet<String>,
    pub rests_on: Option<String>,
    pub holding: bool,
    pub will_exit: bool,
    pub rankings: BTreeMap<String, Better>,
    pub loading: bool,
    pub platform: Option<Platform>,
    pub unsupported: Vec<(String, Stop)>,
    pub checks: u64,
    pub outcome: Option<Outcome<String>>,
}

impl Account {
    /// A line cut short by a crash is passed over.
    pub fn parse(lines: &[u8]) -> Self {
        let mut account = Self::default();
        let events = lines.split(|byte| *byte == b'\n');
        for event in events.filter_map(|line| serde_json::from_slice(line).ok()) {
            account.add(event);
        }
        bound(&mut account.evidence);
        let rankings = account.rankings.iter();
        let notes = rankings.map(|(name, better)| better.note(name));
        account.evidence.notes.extend(notes);
        account
    }

    fn add(&mut self, event: Event) {
        let evidence = &mut self.evidence;
        match event {
            Event::Observation(name, value) => drop(evidence.observations.insert(name, value)),
            Event::Capability(name, answer) => drop(evidence.capabilities.insert(name, answer)),
            Event::Ranking(name, better) => drop(self.rankings.insert(name, better)),
            Event::Receiver(name, version) => drop(evidence.receivers.insert(name, version)),
            Event::Unexercised(counter) => evidence.unexercised.push(counter),
            Event::Note(text) => evidence.notes.push(abridged(&text, LONGEST_NOTE).into()),
            Event::Measurement(measurement) => evidence.measurements.push(measurement),
            Event::Plot(plot) => evidence.plots.push(plot),
            Event::LeftContract => self.left_contract = true,
            Event::LeftSources => self.left_sources = true,
            Event::MoreTime(extra) => self.more_time = self.more_time.saturating_add(extra),
            Event::Overdue => self.is_overdue = true,
            Event::Lost(kind) => drop(self.lost.insert(kind)),
            Event::RestsOn(smoke) => self.rests_on = smoke,
            Event::Holding => self.holding = true,
            Event::WillExit => self.will_exit = true,
            Event::Loading(loading) => self.loading = loading,
            Event::Identified(platform) => self.platform = Some(*platform),
            Event::Unsupported(id, stop) => self.unsupported.push((id, stop)),
            Event::Finished { outcome, checks } => {
                self.outcome = Some(outcome);
                self.checks = checks;
            }
        }
    }
}

/// Only what no verdict and no comparison rests on may be dropped.
fn bound(Evidence { notes, plots, .. }: &mut Evidence) {
    if let Some(dropped) = drop_middle(notes, NOTES_AT_AN_END) {
        notes.insert(NOTES_AT_AN_END, format!("[{dropped} notes dropped]"));
    }
    if let Some(dropped) = drop_middle(plots, PLOTS_AT_AN_END) {
        notes.push(format!("[{dropped} plots dropped]"));
    }
    for Plot { title, series, .. } in plots {
        for series in series {
            if let Some(dropped) = drop_middle(&mut series.points, POINTS_AT_AN_END) {
                *title += &format!(" [{dropped} points of {} dropped]", series.name);
            }
        }
    }
}

fn drop_middle<T>(items: &mut Vec<T>, at_an_end: usize) -> Option<usize> {
    let dropped = items.len().checked_sub(2 * at_an_end)?;
    (dropped > 0).then(|| items.drain(at_an_end..at_an_end + dropped).len())
}

#[cfg(test)]
mod tests {
    use doca_hil_reports::{PlotKind, Series};

    use super::*;

    fn evidence_of(events: impl Iterator<Item = Event>) -> Evidence {
        let lines = events.map(|event| serde_json::to_string(&event).unwrap() + "\n");
        Account::parse(lines.collect::<String>().as_bytes()).evidence
    }

    #[test]
    fn a_flood_of_notes_keeps_both_ends_and_says_what_it_dropped() {
        let notes = evidence_of((0..1000).map(|number| Event::Note(number.to_string()))).notes;
        assert_eq!(notes.len(), 401);
        assert_eq!(notes[199..=201], ["199", "[600 notes dropped]", "800"]);
    }

    #[test]
    fn a_plot_that_lost_points_says_so_in_its_title() {
        let plot = Event::Plot(Plot {
            title: "Rate".into(),
            kind: PlotKind::Line,
            x_label: String::new(),
            y_label: String::new(),
            series: vec![Series {
                name: "sent".into(),
                points: (0..12_000).map(|x| (x.into(), 0.0)).collect(),
            }],
        });
        let plot = &evidence_of([plot].into_iter()).plots[0];
        assert_eq!(plot.title, "Rate [2000 points of sent dropped]");
        assert_eq!(
            plot.series[0].points[4999..=5000],
            [(4999.0, 0.0), (7000.0, 0.0)]
        );
    }
}
