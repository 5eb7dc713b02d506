//! Series with a name, labels or bounds of their own.

use super::published::{SeriesEntry, token};
use super::publisher::{LABELS, NEVER_MS, Publisher, Series};
use super::surface::{BOUNDS, PREFIX, Surface};
use crate::steps::exporter::{BaseHistogram, LabelSet};
use crate::{Outcome, legal};

/// The label that holds a series' stamp.
pub(super) const STAMP: &str = LABELS[0];

/// What the series under one name share.
pub(super) struct Family {
    surface: Surface,
    name: String,
    labels: Vec<&'static str>,
    pub set: LabelSet,
    pub bounds: Vec<f64>,
    pub base: Option<BaseHistogram>,
    pub flush_ms: u64,
}

impl Publisher {
    /// Starts a family whose name is the surface's with `word` in it, and gives its place.
    pub(super) fn family(
        &mut self,
        surface: Surface,
        word: &str,
        labels: Vec<&'static str>,
    ) -> Outcome<usize> {
        let set = legal(self.metrics()?.add_label_names(&labels))?;
        self.families.push(Family {
            surface,
            name: surface.name().replace(PREFIX, &format!("{PREFIX}{word}_")),
            labels,
            set,
            bounds: BOUNDS.into(),
            base: None,
            flush_ms: NEVER_MS,
        });
        Ok(self.families.len() - 1)
    }

    /// A new series, with `values` for the labels other than its stamp.
    pub(super) fn series_of(
        &mut self,
        place: usize,
        values: impl IntoIterator<Item = String>,
    ) -> Series {
        let family = &self.families[place];
        let is_stamped = family.labels.first() == Some(&STAMP);
        let stamp = is_stamped.then(|| token(self.published.next_stamp()));
        let labels = family
            .labels
            .iter()
            .copied()
            .zip(stamp.into_iter().chain(values));
        let entry = SeriesEntry::with_bounds(
            family.surface,
            &family.name,
            labels.collect(),
            &family.bounds,
        );
        if !is_stamped {
            self.published.unstamped.push(self.published.len());
        }
        self.enter(entry, Some(place))
    }

    /// A new series of a base histogram that is given this flush interval.
    pub fn base_histogram_flushed_every(&mut self, milliseconds: u64) -> Outcome<Series> {
        let family = self.family(Surface::BaseHistogram, "timed", vec![STAMP])?;
        self.families[family].flush_ms = milliseconds;
        Ok(self.series_of(family, []))
    }
}
