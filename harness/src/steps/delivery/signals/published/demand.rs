//! What a reproducer can check of a series or a log record that went wrong.

use doca_hil_receivers::otlp::proto::common::v1::any_value::Value;

use super::{Content, Entry, Format, Progress, Published};
use crate::lab::reproducer::Arrival;
use crate::steps::ledger::Change;

impl Entry {
    fn change(&self) -> Option<Change> {
        match (&self.problem, self.progress()) {
            (Some(problem), _) => Some(problem.change),
            (_, Progress::Partial(lack)) => Some(lack.change),
            _ => None,
        }
    }
}

impl Published {
    /// None if the reproducer's small receiver would not see what is wrong.
    pub fn arrival_to_reproduce(&self) -> Option<Arrival> {
        // The receiver was disturbed, or the case depends on time.
        if self.may_repeat || self.entries.iter().any(|entry| entry.may_be_lost) {
            return None;
        }
        let is_lost = |entry: &&Entry| entry.progress() == Progress::Unseen;
        let altered = self.entries.iter().find(|entry| entry.problem.is_some());
        let partial = || self.entries.iter().find(|entry| entry.change().is_some());
        let lost = || {
            self.entries
                .iter()
                .find(is_lost)
                .filter(|_| !self.is_spoilt())
        };
        let entry = altered.or_else(partial).or_else(lost)?;
        let (labels, lines): (Vec<_>, Vec<_>) = match &entry.content {
            Content::Series(series) if series.is_event => return None,
            Content::Series(series) => (series.labels.clone(), series.last_values().collect()),
            Content::Log(log) => {
                let texts = log.pairs.iter().filter_map(|(key, value)| match value {
                    Value::StringValue(text) => Some((*key, text.clone())),
                    _ => None,
                });
                (texts.collect(), Vec::new())
            }
        };
        // To Prometheus an empty label is an absent one.
        let labels = labels.into_iter().filter(|(_, value)| !value.is_empty());
        let labels = labels.map(|(name, value)| (name.into(), value)).collect();
        if self.format == Format::Scrape {
            let shows = !lines.is_empty() && entry.change() != Some(Change::Kept);
            return shows.then_some(Arrival::Scraped { labels, lines });
        }
        let value = match entry.change() {
            // A request is searched by the stamp.
            _ if !self.unstamped.is_empty() => return None,
            Some(Change::Value | Change::Stale) => lines.into_iter().next(),
            Some(
                Change::LabelsSwapped
                | Change::LabelCut
                | Change::LabelValue
                | Change::LabelMissing
                | Change::AttributeText,
            )
            | None => None,
            Some(_) => return None,
        };
        let is_otlp = self.format == Format::Otlp;
        Some(Arrival::Pushed {
            labels,
            value,
            is_otlp,
        })
    }
}
