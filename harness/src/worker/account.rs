//! What a worker tells its parent, one JSON line at a time.

use std::time::Duration;

use doca_hil_reports::{Evidence, Measurement, Plot};
use serde::{Deserialize, Serialize};

use crate::runner::Platform;
use crate::{Outcome, Stop};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Event {
    Observation(String, String),
    Capability(String, String),
    Unexercised(String),
    Note(String),
    Measurement(Measurement),
    Plot(Plot),
    Receiver(String, String),
    LeftContract,
    MoreTime(Duration),
    Holding,
    /// Sent before and after DOCA's constructors run, which the call trace cannot see.
    Loading(bool),
    Identified(Box<Platform>),
    Unsupported(String, Stop),
    Finished {
        outcome: Outcome<String>,
        checks: u64,
    },
}

/// A worker's events, added up.
#[derive(Debug, Default)]
pub(crate) struct Account {
    pub evidence: Evidence,
    pub left_contract: bool,
    pub more_time: Duration,
    pub holding: bool,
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
        account
    }

    fn add(&mut self, event: Event) {
        let evidence = &mut self.evidence;
        match event {
            Event::Observation(name, value) => drop(evidence.observations.insert(name, value)),
            Event::Capability(name, answer) => drop(evidence.capabilities.insert(name, answer)),
            Event::Receiver(name, version) => drop(evidence.receivers.insert(name, version)),
            Event::Unexercised(counter) => evidence.unexercised.push(counter),
            Event::Note(text) => evidence.notes.push(text),
            Event::Measurement(measurement) => evidence.measurements.push(measurement),
            Event::Plot(plot) => evidence.plots.push(plot),
            Event::LeftContract => self.left_contract = true,
            Event::MoreTime(extra) => self.more_time = self.more_time.saturating_add(extra),
            Event::Holding => self.holding = true,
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
