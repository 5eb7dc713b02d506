//! Typed events in the account. No source says how they become series: a route may leave their text
//! out, and may keep only the latest record. Whatever it shows must still have been published.

use std::collections::HashMap;

use super::super::point::Point;
use super::super::surface::PREFIX;
use super::{Content, Progress, Published, SeriesEntry, Sighting};
use crate::steps::ledger::Alteration;

/// The label that a scrape gives the id of an event's source.
const SOURCE_LABEL: &str = "source";

/// Whether a later record replaces an earlier one.
#[derive(Default)]
pub(super) struct Merging {
    newest_seen: usize,
    /// Two records of one field have been seen side by side, so none is replaced.
    keeps_apart: bool,
    /// A record of each field, in the present look.
    in_this_look: HashMap<String, usize>,
}

impl Merging {
    pub fn begin_look(&mut self) {
        self.in_this_look.clear();
    }
}

impl Published {
    fn event(&self, index: usize) -> Option<&SeriesEntry> {
        match &self.entries[index].content {
            Content::Series(series) if series.is_event => Some(series),
            _ => None,
        }
    }

    pub(super) fn note_event(&mut self, index: usize, has_its_stamp: bool) {
        let Some(field) = self.event(index).map(|event| event.name.clone()) else {
            return;
        };
        let merging = &mut self.merging;
        merging.newest_seen = merging.newest_seen.max(index);
        if has_its_stamp {
            merging.keeps_apart |= *merging.in_this_look.entry(field).or_insert(index) != index;
        }
    }

    pub(super) fn is_replaced(&self, index: usize) -> bool {
        !self.merging.keeps_apart && index < self.merging.newest_seen && self.event(index).is_some()
    }

    /// Whether some record was never seen whole, since a later one may have replaced it.
    pub fn has_replaced_events(&self) -> bool {
        (0..self.len())
            .any(|it| self.is_replaced(it) && self.entries[it].progress() != Progress::Whole)
    }

    /// Knows a record that came without its text by its field and its value.
    pub(super) fn see_unlabelled_event(
        &mut self,
        point: &Point,
    ) -> Option<(usize, Result<Sighting, Alteration>)> {
        let source = point.labels.get(SOURCE_LABEL);
        // A resident DTS still shows earlier runs.
        if !point.name.contains(PREFIX)
            || source.is_some_and(|id| !id.contains(&format!("{:016x}", self.marker)))
        {
            return None;
        }
        let mut of_field = (0..self.len()).rev().filter_map(|index| {
            let event = self.event(index)?;
            point.name.contains(&event.name).then_some((index, event))
        });
        let newest = of_field.clone().next().filter(|_| source.is_some());
        let format = self.format.for_events();
        let holder = of_field.find(|(_, event)| event.has_had(point.value, format));
        let (index, _) = holder.or(newest)?;
        // Records may share a value, so this can prove no repeat.
        let sighting = self.series_mut(index)?.see_value(point, format);
        Some((index, sighting.map(|_| Sighting::New)))
    }
}
