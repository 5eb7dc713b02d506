//! What an approver weighs beside the verdicts: changes, gaps and waivers.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::{badge, case_link};
use crate::group::group_by;
use crate::render::changes::{Row, brief, rows, title};
use crate::text::{count, some_of};
use crate::{CaseKey, ChangeKind, Comparison, Report, Verdict, WaiverState, WaiverUse, render};

/// More changes of one kind than this are folded away, unless they are for the worse.
const MAX_UNFOLDED: usize = 3;

pub fn changes(report: &Report) -> Markup {
    html! {
        @if report.comparisons.is_empty() {
            p.muted { "No baseline was given, so this report cannot say what got worse." }
        }
        @for comparison in &report.comparisons {
            h3 { (title(comparison)) }
            @if comparison.before.is_some() { (side_by_side(comparison, report.sites.len() > 1)) }
            @else { p.muted { "Nothing has been accepted for this card model and side, so nothing was compared." } }
        }
        @if !report.outliers.is_empty() {
            h3 #neighbours { "Cards that differ from their like neighbours" }
            @for outlier in &report.outliers {
                details.fold open[outlier.differences.len() <= 5] {
                    summary { code { (outlier.card) } " of " (outlier.site) ": " (count(outlier.differences.len(), "difference")) }
                    ul { @for difference in &outlier.differences { li { (difference) } } }
                }
            }
        }
    }
}

fn side_by_side(comparison: &Comparison, many_sites: bool) -> Markup {
    let rows = rows(comparison, many_sites, usize::MAX);
    html! {
        div.beside {
            div {
                h4 { "Environment" }
                @if comparison.environment.is_empty() { p.muted { "Nothing changed." } }
                table { @for fact in &comparison.environment {
                    tr { td { span.muted { (fact.name) } br; (brief(&fact.before)) " → " b { (brief(&fact.after)) } } }
                } }
            }
            div {
                h4 { "Results" }
                @if rows.is_empty() { p.muted { "Nothing changed." } }
                @for same in rows.chunk_by(|a, b| a.change.kind == b.change.kind) {
                    @let table = html! { table.changes { @for row in same { (change(row)) } } };
                    @if same.len() <= MAX_UNFOLDED || same.iter().any(|row| row.standing().is_some()) { (table) }
                    @else { details.fold { summary { (same[0].change.kind.name()) " (" (same.len()) ")" } (table) } }
                }
            }
        }
    }
}

fn change(row: &Row) -> Markup {
    let change = row.change;
    let tone = match change.kind {
        _ if change.waiver.is_some() => "waived",
        _ if change.regression => "fail",
        ChangeKind::Fixed | ChangeKind::CapabilityGained | ChangeKind::NewCase => "pass",
        ChangeKind::Unanswered | ChangeKind::LeftOut | ChangeKind::NewDeviation => "blocked",
        _ => "observed",
    };
    html! {
        tr {
            td { span class={ "badge " (tone) } { (change.kind.name()) } }
            td {
                (case_link(&change.key.id)) br;
                (row.what())
                span.muted {
                    @if !row.places.is_empty() { " · " (row.places) }
                    @if let Some(standing) = row.standing() { " · " (standing) }
                    @if let Some(signature) = &change.signature { " · " code.copy { (signature) } }
                }
            }
        }
    }
}

pub fn untested(report: &Report) -> Markup {
    let left_out = render::untested(report);
    let unanswered = [
        Verdict::NotRun,
        Verdict::Blocked,
        Verdict::Inconclusive,
        Verdict::Unsupported,
    ]
    .map(|verdict| {
        group_by(
            report.outlines().filter(|case| case.verdict == verdict),
            |case| case.message,
        )
    });
    let mut idle: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (_, case) in report.cases() {
        for counter in case
            .evidence()
            .iter()
            .flat_map(|evidence| &evidence.unexercised)
        {
            idle.entry(&case.key.id).or_default().insert(counter);
        }
    }
    html! {
        @if left_out.is_empty() && idle.is_empty() && unanswered.iter().all(Vec::is_empty) {
            p.muted { "Every case of this scope was planned, and gave an answer." }
        }
        @for group in &left_out {
            (gap(None, &group[0].reason, group.iter().map(|case| &case.key)))
        }
        @for group in unanswered.iter().flatten() {
            (gap(Some(group[0].verdict), group[0].message, group.iter().map(|case| case.key)))
        }
        @if !idle.is_empty() {
            details.gap {
                summary {
                    span.badge.untested { "no stimulus" } span { "Nothing moved these counters, so nothing is known of them" }
                    span.muted { (count(idle.values().map(BTreeSet::len).sum(), "counter")) }
                }
                ul { @for (id, counters) in idle { li { code { (id) } " " (Vec::from_iter(counters).join(", ")) } } }
            }
        }
    }
}

fn gap<'a>(
    verdict: Option<Verdict>,
    reason: &str,
    keys: impl ExactSizeIterator<Item = &'a CaseKey>,
) -> Markup {
    let cases = keys.len();
    html! {
        details.gap.left-out[verdict.is_none()] {
            summary {
                @match verdict { Some(verdict) => (badge(verdict)), None => span.badge.untested { "not tested" } }
                span { (reason) } span.muted { (count(cases, "case")) }
            }
            ul { @for same in group_by(keys, |key| &key.id) {
                li { code { (same[0].id) } " " span.muted { (some_of(same.iter().filter_map(|key| key.device.clone()), 8)) } }
            } }
        }
    }
}

pub fn waivers(report: &Report) -> Markup {
    let tone = |state| match state {
        WaiverState::Applied => "waived",
        WaiverState::Expired | WaiverState::OtherFailure => "fail",
        WaiverState::NowPasses => "blocked",
        WaiverState::OtherVersion | WaiverState::Unused => "unsupported",
    };
    html! {
        @if report.waivers.is_empty() { p.muted { "None." } }
        @else {
            table {
                thead { tr { th { "Ticket" } th { "Case and reason" } th { "DOCA" } th { "Expires" } th { "On " (report.judged_on) } } }
                @for alike in render::waivers(report) {
                    @let WaiverUse { waiver, state } = alike[0];
                    tr {
                        td { (waiver.ticket) }
                        td {
                            code { (waiver.case) } br; (waiver.reason) span.muted { " · " code { (waiver.signature) } }
                            @if alike.len() > 1 {
                                details.fold {
                                    summary { (count(alike.len() - 1, "more case")) }
                                    @for it in &alike[1..] { div { code { (it.waiver.case) } span.muted { " · " code { (it.waiver.signature) } } } }
                                }
                            }
                        }
                        td.tight { (waiver.versions) }
                        td.tight { (waiver.expires) }
                        td { span class={ "badge wraps " (tone(*state)) } { (state.describe()) } }
                    }
                }
            }
        }
    }
}
