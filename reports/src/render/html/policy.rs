//! The acceptance policy, with each item met or not.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::outcome::sentence;
use crate::policy::terms::key_of;
use crate::report::acceptance::{Gap, Item, Share};
use crate::text::{count, some_of};
use crate::{Report, Weight};

const MAX_UNFOLDED: usize = 4;

pub fn render(report: &Report) -> Markup {
    let sources = BTreeSet::from_iter(report.sites.iter().map(|site| {
        let source = site.terms.source.as_deref();
        source.map_or("the default".into(), |rig| format!("that of {rig}"))
    }));
    html! {
        table.policy { @for item in &report.items { (row(item)) } }
        (shares(report))
        p.muted { "The policy is " (some_of(sources, 4)) ", judged on " (report.judged_on) "." }
    }
}

fn row(item: &Item) -> Markup {
    let tone = match item.gaps.first() {
        None => "pass",
        Some(_) if item.met => "waived",
        Some(gap) if gap.weight == Weight::Rejects => "fail",
        Some(_) => "blocked",
    };
    let (shown, folded) = item.gaps.split_at(item.gaps.len().min(MAX_UNFOLDED));
    html! {
        tr id={ "policy-" (item.topic.name()) } {
            td.tight { span class={ "badge " (tone) } { (item.state()) } }
            th.tight { (item.topic.name()) }
            td {
                div.muted[!item.gaps.is_empty()] {
                    @if !item.gaps.is_empty() { "Asked for: " }
                    (item.demands.join(" On other machines: "))
                }
                (gaps(shown))
                @if !folded.is_empty() {
                    details.fold { summary { (count(folded.len(), "more gap")) } (gaps(folded)) }
                }
            }
        }
    }
}

fn gaps(gaps: &[Gap]) -> Markup {
    html! {
        @for gap in gaps {
            div.found {
                (sentence(&gap.text))
                @match (&gap.allowed, gap.name) {
                    (Some(it), _) => span.allowed { " " b { (it.ticket) } " allows this until " (it.expires) ": " (it.reason) },
                    (None, Some(name)) => { " " code.muted { "gap = \"" (key_of(name)) "\"" } },
                    (None, None) => {},
                }
            }
        }
    }
}

fn shares(report: &Report) -> Markup {
    let mut shares = Vec::from_iter(&report.shares);
    shares.sort_by_key(|share| (share.met, share.allowed == 0));
    let total = |part: fn(&Share) -> usize| report.shares.iter().map(part).sum::<usize>();
    html! {
        details.fold #coverage {
            summary {
                "Required cases, by suite and card: " b { (total(|it| it.checked)) " checked" } ", "
                (total(|it| it.unchecked)) " unchecked, " (total(|it| it.allowed)) " allowed to go unchecked, "
                (total(|it| it.unsupported)) " unsupported"
            }
            div.scroll { table {
                thead { tr { @for heading in ["", "Suite", "Where", "Checked", "Unchecked", "Allowed", "Unsupported", "Commonest cause"] { th { (heading) } } } }
                @for share in shares {
                    tr {
                        td.tight { @if !share.met { span.badge.blocked { "too few" } } }
                        td.tight { code { (share.suite) } }
                        td { @if let Some(card) = &share.card { code { (card) } " of " } (share.site) }
                        @for number in [share.checked, share.unchecked, share.allowed, share.unsupported] { td { (number) } }
                        td { (share.cause.as_deref().unwrap_or_default()) }
                    }
                }
            } }
        }
    }
}
