//! `summary.md`, for a CI job's page. It stays short however large the run.

use std::fmt::{self, Display, Formatter};

use super::{and_more, changes, headline, policy, problems, tally, untested, waivers};
use crate::Report;
use crate::text::{count, or_unknown, printable, some_of};

const MAX_ITEMS: usize = 15;
const MAX_GAPS: usize = 4;
const MAX_CHARS: usize = 300;

pub struct Summary<'a>(pub &'a Report);

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        writeln!(f, "## DOCA telemetry: {}\n", headline(report))?;
        if report.simulated {
            writeln!(
                f,
                "> This run is simulated. It touched no card, and qualifies nothing.\n"
            )?;
        }
        writeln!(
            f,
            "{}: {}.",
            count(report.outlines().count(), "case"),
            tally(report)
        )?;
        let sickness = Vec::from_iter(policy::sickness(report).map(|gap| text(&gap.text)));
        list(f, "Card health", sickness.into_iter())?;
        list(
            f,
            "Causes",
            report.causes.iter().map(|cause| {
                let last_good = cause
                    .last_good
                    .iter()
                    .map(|it| format!("\n  - Last good: {}", text(it)));
                format!(
                    "**{}**\n  - Simplest: {}: {}{}\n  - Next step: {}",
                    text(&cause.heading()),
                    name(&cause.simplest),
                    text(&cause.message),
                    String::from_iter(last_good),
                    text(&cause.next_step)
                )
            }),
        )?;
        list(
            f,
            "Acceptance policy",
            report
                .items
                .iter()
                .take(if report.is_a_check() { 0 } else { usize::MAX })
                .map(|item| {
                    let gaps = item.gaps.iter().map(|gap| text(&gap.line()));
                    let found = match item.gaps.is_empty() {
                        true => text(&item.demands.join(" ")),
                        false => some_of(gaps, MAX_GAPS),
                    };
                    format!("**{}**, {}: {found}", item.state(), item.topic.name())
                }),
        )?;
        list(
            f,
            "Tested on",
            report.sites.iter().map(|site| {
                let (doca, cards) = (
                    or_unknown(&site.environment.doca_version),
                    site.environment.cards.len(),
                );
                text(&format!(
                    "{}: DOCA {doca}, {}, {} profile",
                    site.name(),
                    count(cards, "card"),
                    site.profile()
                ))
            }),
        )?;
        list(
            f,
            "Cases that gave no answer",
            problems(report).iter().map(|group| {
                let (_, case) = group[0];
                let others = and_more(group);
                format!(
                    "**{}** {}{others}: {}",
                    case.verdict,
                    name(&case.key.to_string()),
                    text(case.message())
                )
            }),
        )?;
        for comparison in &report.comparisons {
            let rows = changes::rows(comparison, report.sites.len() > 1, 4);
            let results = rows.iter().map(|row| {
                let standing = row
                    .standing()
                    .map(|standing| format!(" ({standing})"))
                    .unwrap_or_default();
                format!(
                    "**{}** {}{}: {}",
                    row.change.kind.name(),
                    name(&row.change.key.id),
                    if report.sites.len() > 1 {
                        format!(" on {}", text(&row.places))
                    } else {
                        String::new()
                    },
                    text(&(row.what() + &standing))
                )
            });
            writeln!(f, "\n### {}\n", text(&changes::title(comparison)))?;
            items(
                f,
                results.chain(
                    (rows.is_empty() && comparison.before.is_some())
                        .then(|| "No result changed.".into()),
                ),
            )?;
        }
        list(
            f,
            "Cards unlike their neighbours",
            report.outliers.iter().map(|outlier| {
                text(&format!(
                    "{} of {}: {}",
                    outlier.card,
                    outlier.site,
                    count(outlier.differences.len(), "difference")
                ))
            }),
        )?;
        list(
            f,
            "Waivers",
            waivers(report).iter().map(|alike| {
                let (used, more) = (alike[0], and_more(alike));
                let (waiver, state) = (&used.waiver, used.state.describe());
                format!(
                    "{} for {}{more}, until {}: {state}",
                    text(&waiver.ticket),
                    name(&waiver.case),
                    waiver.expires
                )
            }),
        )?;
        list(
            f,
            "Not tested",
            untested(report)
                .iter()
                .map(|group| format!("{}: {}", count(group.len(), "case"), text(&group[0].reason))),
        )?;
        list(
            f,
            "Warnings",
            report.warnings.iter().map(|warning| text(warning)),
        )
    }
}

fn list(
    f: &mut Formatter<'_>,
    heading: &str,
    entries: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    if entries.len() > 0 {
        writeln!(f, "\n### {heading}\n")?;
    }
    items(f, entries)
}

fn items(f: &mut Formatter<'_>, mut entries: impl Iterator<Item = String>) -> fmt::Result {
    entries
        .by_ref()
        .take(MAX_ITEMS)
        .try_for_each(|entry| writeln!(f, "- {entry}"))?;
    match entries.count() {
        0 => Ok(()),
        more => writeln!(f, "- … `report.html` has {more} more"),
    }
}

fn name(id: &str) -> String {
    let plain = id
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_:@.-".contains(c));
    if plain { format!("`{id}`") } else { text(id) }
}

/// Text that Markdown shows as it is.
fn text(raw: &str) -> String {
    let mut escaped = String::new();
    for (index, c) in printable(raw.trim()).chars().enumerate() {
        match c {
            _ if index == MAX_CHARS => return escaped + "…",
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '!' | '@' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}
