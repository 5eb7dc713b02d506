//! Comparisons as lines of text, and the wording that the other outputs share.

use std::fmt::{self, Display, Formatter};

use super::group_by;
use crate::compare::wording::what;
use crate::text::{printable, some_of};
use crate::{Change, ChangeKind, Comparison, Outlier, RunComparison};

/// How many changes of each kind are shown, and where the others are.
#[derive(Clone, Copy)]
pub struct Length {
    pub most: usize,
    pub rest: &'static str,
}

impl Length {
    pub const ALL: Self = Self {
        most: usize::MAX,
        rest: "",
    };
}

pub const BRIEF: Length = Length {
    most: 5,
    rest: "--all shows",
};

/// One change, wherever it happened.
pub struct Row<'a> {
    pub change: &'a Change,
    pub places: String,
}

impl Row<'_> {
    pub fn what(&self) -> String {
        what(self.change)
    }

    pub fn standing(&self) -> Option<String> {
        let waived = self
            .change
            .waiver
            .as_ref()
            .map(|waiver| format!("waived by {}", waiver.ticket));
        waived.or_else(|| self.change.regression.then(|| "regression".into()))
    }
}

/// By what factor a timing has moved, up or down.
fn factor(change: &Change) -> f64 {
    let number = |text: &str| text.split(' ').next()?.parse::<f64>().ok();
    let moved = number(&change.before)
        .zip(number(&change.after))
        .filter(|_| change.kind == ChangeKind::Timing);
    moved.map_or(1.0, |(before, after)| {
        (after / before).abs().max((before / after).abs())
    })
}

/// With `many_sites`, a place names its machine. A row names up to `most_places`.
pub fn rows(comparison: &Comparison, many_sites: bool, most_places: usize) -> Vec<Row<'_>> {
    let place = |change: &&Change| match (&change.key.device, many_sites) {
        (Some(device), true) => Some(format!("{device} of {}", change.site)),
        (None, true) => Some(change.site.clone()),
        (device, false) => device.clone(),
    };
    let groups = group_by(&comparison.changes, |c| {
        (
            c.kind,
            &c.key.id,
            &c.subject,
            &c.before,
            &c.after,
            c.regression,
            &c.signature,
        )
    });
    let mut rows = Vec::from_iter(groups.iter().map(|group| Row {
        change: group[0],
        places: some_of(group.iter().filter_map(place), most_places),
    }));
    rows.sort_by(|Row { change: a, .. }, Row { change: b, .. }| {
        let by_weight = (a.kind, !a.regression).cmp(&(b.kind, !b.regression));
        by_weight.then(factor(b).total_cmp(&factor(a)))
    });
    rows
}

pub fn title(comparison: &Comparison) -> String {
    match (&comparison.before, &comparison.after) {
        (Some(before), Some(after)) if before == after => {
            format!("{after}, against the same platform")
        }
        (Some(before), Some(after)) => {
            let differing = before
                .split(", ")
                .filter(|part| after.split(", ").all(|same| same != *part));
            format!("{after}, against {}", Vec::from_iter(differing).join(", "))
        }
        (None, Some(after)) => format!("There is no baseline for {after}"),
        (before, None) => format!(
            "Gone from the new run: {}",
            before.as_deref().unwrap_or_default()
        ),
    }
}

/// Hashes are long, and their starts are enough to show a change.
pub fn brief(value: &str) -> &str {
    if value.len() == 64 && value.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        &value[..12]
    } else {
        value
    }
}

pub fn write(
    f: &mut Formatter<'_>,
    comparisons: &[Comparison],
    outliers: &[Outlier],
    many_sites: bool,
    Length { most, rest }: Length,
) -> fmt::Result {
    let mut line = |text: &str| writeln!(f, "{}", printable(text));
    for comparison in comparisons {
        line("")?;
        line(&title(comparison))?;
        for fact in &comparison.environment {
            line(&format!(
                "  {:<19} {}: {} → {}",
                "environment",
                fact.name,
                brief(&fact.before),
                brief(&fact.after)
            ))?;
        }
        let (added, rows): (Vec<_>, Vec<_>) = rows(comparison, many_sites, most.max(4))
            .into_iter()
            .partition(|row| row.change.kind == ChangeKind::NewCase);
        let by_kind = rows.chunk_by(|a, b| a.change.kind == b.change.kind);
        for (row, more) in by_kind.flat_map(|same| {
            same.iter()
                .take(most)
                .zip(1..)
                .map(move |(row, shown)| (row, if shown == most { same.len() - most } else { 0 }))
        }) {
            let Change {
                kind,
                key,
                signature,
                ..
            } = row.change;
            let places = if row.places.is_empty() {
                String::new()
            } else {
                format!(" on {}", row.places)
            };
            line(&format!("  {:<19} {}{places}", kind.name(), key.id))?;
            let notes: Vec<_> = row
                .standing()
                .into_iter()
                .chain(signature.iter().map(|s| format!("signature {s}")))
                .collect();
            if !notes.is_empty() {
                line(&format!("{:22}{} ({})", "", row.what(), notes.join(", ")))?;
            } else {
                line(&format!("{:22}{}", "", row.what()))?;
            }
            if more > 0 {
                line(&format!("  {:<19} … {rest} {more} more", kind.name()))?;
            }
        }
        if !added.is_empty() {
            let ids = some_of(added.iter().map(|row| row.change.key.id.clone()), 2);
            line(&format!("  {:<19} {ids}", ChangeKind::NewCase.name()))?;
        }
        if comparison.changes.is_empty() && comparison.before.is_some() {
            line("  No result changed.")?;
        }
    }
    for Outlier {
        site,
        card,
        differences,
    } in outliers.iter().take(most)
    {
        line("")?;
        line(&format!(
            "Card {card} of {site} differs from its like neighbours"
        ))?;
        for difference in differences.iter().take(most) {
            line(&format!("  {difference}"))?;
        }
        if differences.len() > most {
            line(&format!("  … {rest} {} more", differences.len() - most))?;
        }
    }
    Ok(())
}

pub struct Compared<'a>(pub &'a RunComparison, pub Length);

impl Display for Compared<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let RunComparison {
            simulated,
            comparisons,
            outliers,
            warnings,
            ..
        } = self.0;
        writeln!(
            f,
            "Comparison of two {}runs",
            if *simulated { "simulated " } else { "" }
        )?;
        for it in &self.0.health {
            let line = format!(
                "Card health: on port {} of {}, {}.",
                it.port, it.site, it.text
            );
            writeln!(f, "{}", printable(&line))?;
        }
        super::causes::write(f, &self.0.causes, &[])?;
        write(f, comparisons, outliers, self.0.has_many_sites, self.1)?;
        writeln!(f)?;
        for warning in warnings {
            writeln!(f, "Warning: {}", printable(warning))?;
        }
        let (code, why) = self.0.exit();
        writeln!(f, "Exit code {code}: {why}.")
    }
}
