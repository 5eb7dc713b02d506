//! The causes, which follow the outcome at the top of the page.

use maud::{Markup, html};

use super::evidence::Links;
use super::{badge, case_link};
use crate::Report;
use crate::group::group_by;
use crate::render::problems;
use crate::report::causes::Cause;
use crate::text::count;

/// Further causes start closed.
const MAX_OPEN: usize = 4;
const MAX_UNANSWERED: usize = 6;
/// The case's own entry has these.
const DETAILS: [&str; 8] = [
    "simplest",
    "clause",
    "layer",
    "on",
    "signature",
    "extent",
    "also",
    "rerun",
];

pub fn render(report: &Report, links: &Links) -> Markup {
    let unanswered = problems(report);
    html! {
        @if !report.causes.is_empty() || !unanswered.is_empty() {
            div #problems {
                @for cause in &report.causes { (one(report, cause, links)) }
                table {
                    @for group in unanswered.iter().take(MAX_UNANSWERED) {
                        @let (_, case) = group[0];
                        tr {
                            td.tight { (badge(case.verdict)) }
                            td { (case_link(&case.key.id)) @if group.len() > 1 { span.muted { " and " (group.len() - 1) " more like it" } } }
                            td { (case.message()) }
                        }
                    }
                    @if unanswered.len() > MAX_UNANSWERED {
                        tr { td {} td colspan="2" { a href="#untested" { (count(unanswered.len() - MAX_UNANSWERED, "more reason")) " for no answer" } } }
                    }
                }
            }
        }
    }
}

fn one(report: &Report, cause: &Cause, links: &Links) -> Markup {
    let simplest = &cause.members[0];
    let lines = cause.lines(&report.sites);
    let has_example = lines
        .iter()
        .any(|(label, _)| ["sent", "counted"].contains(&&**label));
    let is_wanted = |label: &str| {
        !(DETAILS.contains(&label) || has_example && ["expected", "observed"].contains(&label))
    };
    let ids = group_by(&cause.members, |it| &it.key.id);
    html! {
        details.cause.fold id={ "cause-" (cause.number) } open[cause.number <= MAX_OPEN] {
            summary { b { (cause.number) ". " (cause.title) } span.muted { (cause.extent) " · " (cause.layer) } }
            dl {
                dt { "simplest" } dd { (case_link(&simplest.key.id)) " " (simplest.key.device.as_deref().unwrap_or_default()) }
                @for (label, value) in lines.iter().filter(|(label, _)| is_wanted(label)) {
                    dt { (label) }
                    dd { @if ["sent", "arrived"].contains(&&**label) || value.starts_with("doca-hil ") { code.copy { (value) } } @else { (value) } }
                }
                @if let Some((_, case)) = simplest.result(&report.sites).filter(|it| it.1.evidence().is_some_and(|it| !it.files.is_empty())) {
                    dt { "evidence" } dd.files { (links.of(case)) }
                }
                @if ids.len() > 1 {
                    dt { "also" }
                    dd { details { summary { (count(ids.len() - 1, "more case")) } @for same in &ids[1..] { div { (case_link(&same[0].key.id)) } } } }
                }
            }
        }
    }
}
