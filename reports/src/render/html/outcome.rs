//! The top of the page, with the outcome and its scope, and the foot, where it is signed.

use std::collections::BTreeSet;

use maud::{Markup, html};

use crate::group::group_by;
use crate::render::{policy, waivers};
use crate::report::acceptance::Item;
use crate::text::{count, or_unknown, some_of};
use crate::{Decision, Report, Site, Verdict, Weight};

const MAX_PROBLEMS: usize = 6;
const MAX_NAMES: usize = 4;

pub fn render(report: &Report) -> Markup {
    let (tone, title) = match report.outcome() {
        Decision::Accepted => ("pass", "Accepted"),
        Decision::AcceptedWithWaivers => ("waived", "Accepted with waivers"),
        Decision::Rejected => ("fail", "Rejected"),
        Decision::Incomplete => ("blocked", "Incomplete"),
        Decision::Rehearsal if !report.reasons.is_empty() => ("observed", "Rehearsal passed"),
        Decision::Rehearsal => ("pass", "Rehearsal passed"),
    };
    let sickness = Vec::from_iter(policy::sickness(report).map(|gap| gap.text.as_str()));
    let grave = report
        .reasons
        .iter()
        .filter(|it| it.weight != Weight::Scope);
    let grave = Vec::from_iter(grave.filter(|it| !sickness.contains(&it.text.as_str())));
    let links = |wanted: fn(&Item) -> bool| {
        let items = report.items.iter().filter(|item| wanted(item));
        html! { @for (index, name) in items.map(|item| item.topic.name()).enumerate() {
            @if index > 0 { ", " } a href={ "#policy-" (name) } { (name) }
        } }
    };
    let is_allowed = |item: &Item| item.gaps.iter().any(|gap| gap.allowed.is_some());
    html! {
        section #outcome class=(tone) {
            div.answer {
                h1 { (title) @if report.simulated { " " span.stamp { "simulated" } } }
                @if report.reasons.iter().all(|it| it.weight == Weight::Scope) { p.lead { (all_clear(report)) } }
                @else { ul.lead { @for reason in grave { li { (sentence(&reason.text)) } } } }
                @if !sickness.is_empty() {
                    ul #sick {
                        @for text in sickness.iter().take(MAX_PROBLEMS) { li { (sentence(text)) } }
                        @if sickness.len() > MAX_PROBLEMS { li { a href="#policy-health" { (count(sickness.len() - MAX_PROBLEMS, "more finding")) } } }
                    }
                }
                @if let Some(verdict) = policy::verdict_on_gaps(report) {
                    p.gaps { b { (verdict) "." } " The policy is not met in: " (links(|item| !item.met)) "." }
                } @else if report.reasons.is_empty() {
                    p.gaps {
                        @if report.items.iter().any(is_allowed) { "The policy is met, with gaps that the rig allows in: " (links(is_allowed)) "." }
                        @else { "Every item of the " a href="#policy" { "policy" } " is met." }
                    }
                }
                (tally(report))
            }
            (scope(report))
        }
        @for warning in &report.warnings { p.warning { b { "Warning. " } (warning) } }
    }
}

pub fn of_a_check(report: &Report) -> Markup {
    let tone = match report.exit_code() {
        0 => "pass",
        1 => "fail",
        _ => "blocked",
    };
    html! {
        section #outcome class=(tone) {
            div.answer {
                h1 { "The check " (crate::render::check::answer(report)) @if report.simulated { " " span.stamp { "simulated" } } }
                p.lead { (sentence(&report.exit_reason())) }
                (tally(report))
            }
        }
        @for warning in &report.warnings { p.warning { b { "Warning. " } (warning) } }
    }
}

fn all_clear(report: &Report) -> String {
    match waivers(report)
        .iter()
        .filter(|alike| alike[0].state == crate::WaiverState::Applied)
        .count()
    {
        0 => "Nothing failed, and every case that had to answer did.".into(),
        n => format!(
            "Nothing failed but what is covered by {}.",
            count(n, "waiver")
        ),
    }
}

pub(super) fn sentence(text: &str) -> String {
    let mut chars = text.chars();
    chars
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(chars)
        .chain(['.'])
        .collect()
}

fn tally(report: &Report) -> Markup {
    let counts: Vec<_> = Verdict::ALL
        .into_iter()
        .map(|verdict| (verdict, report.count(verdict)))
        .filter(|(_, n)| *n > 0)
        .collect();
    let untested: usize = report.sites.iter().map(|site| site.untested.len()).sum();
    html! {
        div.bar { @for (verdict, n) in &counts { span class=(verdict) style={ "flex-grow:" (n) } {} } }
        p.tally {
            @for (verdict, n) in &counts { a class=(verdict) href="#cases" data-verdict=(verdict) { b { (n) } " " (verdict) } }
            @if untested > 0 { a.untested href="#untested" { b { (untested) } " not tested" } }
        }
    }
}

fn scope(report: &Report) -> Markup {
    let plans = || {
        report
            .sites
            .iter()
            .flat_map(|site| &site.runs)
            .map(|run| &run.plan)
    };
    let distinct = |names: &mut dyn Iterator<Item = String>| {
        some_of(names.collect::<BTreeSet<_>>(), MAX_NAMES)
    };
    let doca = distinct(&mut plans().map(|plan| or_unknown(&plan.environment.doca_version).into()));
    let expected = distinct(&mut plans().filter_map(|plan| plan.expected.doca_release.clone()));
    let filters = distinct(&mut plans().flat_map(|plan| plan.filters.clone()));
    let baselines = distinct(&mut report.comparisons.iter().filter_map(|it| it.before.clone()));
    let cards = report.sites.iter().flat_map(|site| {
        site.environment
            .cards
            .iter()
            .map(|card| (site.environment.side, card))
    });
    let models = group_by(cards, |(side, card)| (*side, &card.part, &card.firmware));
    let passed = report
        .outlines()
        .filter(|case| case.verdict == Verdict::Pass);
    let domains: BTreeSet<_> = passed
        .filter_map(|case| case.key.id.strip_prefix("reader::")?.split_once("::read::"))
        .map(|(domain, _)| domain)
        .collect();
    html! {
        dl.scope {
            dt { "DOCA" }
            dd { b { (doca) } @if !expected.is_empty() { span.muted { " (the rig expects " (expected) ")" } } }
            dt { "Cards" }
            dd {
                @for like in &models {
                    @let (side, card) = like[0];
                    div { (like.len()) " × " (card.part.as_deref().unwrap_or("unknown part")) span.muted { ", firmware " (or_unknown(&card.firmware)) ", " (side) " side" } }
                }
                @if models.is_empty() { "none" }
            }
            dt { "Baseline" }
            dd { @if baselines.is_empty() { "none" } @else { a href="#changes" { (baselines) } } }
            dt { "Machines" } dd { (some_of(report.sites.iter().map(Site::name), MAX_NAMES)) }
            dt { "Domains" } dd { @if domains.is_empty() { "none" } @else { (Vec::from_iter(domains).join(", ")) } }
            dt { "Profile" }
            dd {
                (distinct(&mut plans().map(|plan| plan.profile.to_string())))
                @if plans().any(|plan| plan.strict) { ", strict" }
                @if filters.is_empty() { ", unfiltered" } @else { ", filtered by " code { (filters) } }
            }
            dt { "Started" } dd { @if let Some(started) = plans().map(|plan| plan.started).min() { (started.format("%Y-%m-%d %H:%M UTC")) } }
        }
    }
}

pub fn sign_off(report: &Report) -> Markup {
    html! {
        @match report.outcome() {
            _ if report.simulated => p.muted { "A simulated run is a rehearsal, so there is nothing to sign." },
            outcome @ (Decision::Accepted | Decision::AcceptedWithWaivers) => {
                p { "The outcome, " b { (outcome.name()) } ", holds for the scope at the top of this page, and not for what is listed as not tested." }
                div.signature { span { "Name" } span { "Signature" } span { "Date" } }
            }
            outcome => p.muted { "The outcome is " (outcome.name()) ", so there is nothing to sign." },
        }
        (checksums(report))
    }
}

/// They tie a signed page to the files that it was made from.
fn checksums(report: &Report) -> Markup {
    let runs = report
        .sites
        .iter()
        .flat_map(|site| site.runs.iter().zip(&site.files));
    html! {
        @for (run, files) in runs.filter(|(_, files)| !files.checksums.is_empty()) {
            h3 { "SHA-256 of the record of run " (run.plan.run_id) " on " (run.plan.environment.host) }
            pre.sums { @for (name, sum) in &files.checksums { (sum) "  " (name) "\n" } }
        }
    }
}
