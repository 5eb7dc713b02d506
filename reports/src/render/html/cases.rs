//! Every case: one row for each id, which opens to its clause and its result on each device.

use std::collections::HashMap;

use maud::{Markup, html};

use super::evidence::Links;
use super::matrix::{Places, severity};
use super::{badge, plot};
use crate::group::group_by;
use crate::render::bug_lines;
use crate::results::{LISTED, Outline};
use crate::text::{count, number};
use crate::{CaseResult, Clause, Evidence, Report, Site, Verdict};

/// Of one case's results with one verdict, this many carry their calls and plots.
const FULL_RESULTS: usize = 4;
/// More failures than this start closed.
const OPEN_FAILURES: usize = 3;

type Placed<'a> = (&'a Site, &'a CaseResult);

/// The routine results that the page only counts.
#[derive(Default)]
struct Unlisted<'a> {
    /// The number of the card or machine of each, by the case's id and the verdict.
    places: HashMap<(&'a str, Verdict), Vec<u32>>,
    /// Most cases have the same places, so the page holds each list once, under its number.
    written: HashMap<Vec<u32>, usize>,
}

impl<'a> Unlisted<'a> {
    fn add(&mut self, site: &Site, case: Outline<'a>, places: &Places) {
        let place = places.of(site, case.key.device.as_deref());
        self.places
            .entry((&case.key.id, case.verdict))
            .or_default()
            .push(place as u32);
    }

    fn count(&self, id: &'a str, verdict: Verdict) -> usize {
        self.places.get(&(id, verdict)).map_or(0, Vec::len)
    }

    fn line(&mut self, id: &'a str, verdict: Verdict) -> Option<Markup> {
        let mut places = self.places.remove(&(id, verdict))?;
        places.sort();
        let (more, next) = (count(places.len(), "more result"), self.written.len());
        let list = (!self.written.contains_key(&places))
            .then(|| Vec::from_iter(places.iter().map(u32::to_string)).join(" "));
        let number = *self.written.entry(places).or_insert(next);
        Some(html! {
            p.result data-verdict=(verdict) data-list=(number) data-places=[list] {
                (badge(verdict)) " " span.unsearched { (more) ", each in full in results.json" }
            }
        })
    }
}

pub fn each<'a>(
    report: &'a Report,
    places: &'a Places,
    links: &'a Links,
) -> impl Iterator<Item = Markup> + 'a {
    let (mut unlisted, mut routine) = (Unlisted::default(), HashMap::new());
    for site in &report.sites {
        site.packed_outlines()
            .for_each(|case| unlisted.add(site, case, places));
    }
    let listed = report.cases().filter(|&(site, case)| {
        let earlier: &mut usize = routine.entry((&case.key.id, case.verdict)).or_default();
        *earlier += usize::from(case.is_routine());
        let is_listed = !case.is_routine() || *earlier <= LISTED;
        if !is_listed {
            unlisted.add(site, case.outline(), places);
        }
        is_listed
    });
    let mut cases = group_by(listed, |(_, case)| &case.key.id);
    for results in &mut cases {
        results.sort_by_key(|(_, case)| severity(case.verdict));
    }
    cases.sort_by_key(|results| {
        (
            severity(results[0].1.verdict).min(severity(Verdict::Pass)),
            &results[0].1.key.id,
        )
    });
    cases.into_iter().enumerate().map(move |(index, results)| {
        let open = index < OPEN_FAILURES && results[0].1.fails();
        case(report, &results, &mut unlisted, places, links, open)
    })
}

pub fn filter(report: &Report, places: &Places) -> Markup {
    html! {
        form #filter hidden {
            input #search type="search" placeholder="Search ids, clauses, messages, devices" aria-label="Search";
            select #verdict aria-label="Verdict" {
                option value="" { "Every verdict" }
                @for verdict in Verdict::ALL.into_iter().filter(|&verdict| report.count(verdict) > 0) { option { (verdict) } }
                @if report.cases().any(|(_, case)| case.flaky) { option { "flaky" } }
            }
            select #place aria-label="Card" {
                option value="" { "Every card" }
                @for (number, name) in places.names.iter().enumerate() { option value=(number) { (name) } }
            }
            button type="reset" { "Clear" }
            output #shown {}
        }
        p.muted.paper { "On paper, only the cases that failed, deviated, were waived or gave no answer are listed." }
    }
}

fn case<'a>(
    report: &Report,
    results: &[Placed<'a>],
    unlisted: &mut Unlisted<'a>,
    places: &Places,
    links: &Links,
    open: bool,
) -> Markup {
    let name_sites = report.sites.len() > 1;
    let (_, worst) = results[0];
    let by_verdict: Vec<_> = results
        .chunk_by(|a, b| a.1.verdict == b.1.verdict)
        .collect();
    html! {
        details.case.problem[is_problem(worst)] id=(worst.key.id) open[open] {
            summary {
                (badge(worst.verdict))
                span {
                    code { (worst.key.id) }
                    @if results.iter().any(|(_, case)| case.flaky) { " " span.badge.flaky { "flaky" } }
                }
                span.muted { @if results.len() > 1 {
                    (Vec::from_iter(by_verdict.iter().map(|same| format!("{} {}", same.len() + unlisted.count(&worst.key.id, same[0].1.verdict), same[0].1.verdict))).join(", "))
                } }
            }
            (clause(&worst.clause))
            @for (group, same) in by_verdict.iter().enumerate() {
                @for (index, &(site, case)) in same.iter().enumerate() {
                    @let place = places.of(site, case.key.device.as_deref());
                    @if index < FULL_RESULTS {
                        details.result.problem[is_problem(case)] open[group + index == 0]
                            data-verdict=(case.verdict) data-place=(place) data-flaky[case.flaky] {
                            summary { (badge(case.verdict)) " " (heading(site, case, name_sites)) }
                            (result(report, site, case, links))
                        }
                    } @else {
                        p.result.problem[is_problem(case)] data-verdict=(case.verdict) data-place=(place) data-flaky[case.flaky] {
                            (badge(case.verdict)) " " (heading(site, case, name_sites)) (brief(site, case))
                        }
                    }
                }
                @if let Some(line) = unlisted.line(&worst.key.id, same[0].1.verdict) { (line) }
            }
        }
    }
}

fn heading(site: &Site, case: &CaseResult, name_sites: bool) -> String {
    let place = match &case.key.device {
        Some(device) if name_sites => format!("{device} of {}", site.name()),
        Some(device) => device.clone(),
        None => site.name(),
    };
    if case.message().is_empty() {
        place
    } else {
        format!("{place}: {}", case.message())
    }
}

/// A result as plain lines. A browser takes seconds over ten thousand `details` elements.
fn brief(site: &Site, case: &CaseResult) -> Markup {
    let mut lines = String::new();
    let mut add = |name: &str, value: &str| lines.push_str(&format!("\n{name}: {value}"));
    if let Some(evidence) = case.evidence() {
        evidence
            .capabilities
            .iter()
            .chain(&evidence.observations)
            .for_each(|(name, value)| add(name, value));
        evidence
            .measurements
            .iter()
            .for_each(|m| add(&m.name, &format!("{} {}", number(m.value), m.unit)));
    }
    for (label, value) in bug_lines(site, case) {
        if !["clause", "on", "rerun"].contains(&&*label) {
            add(&label, &value);
        }
    }
    html! { (lines) code.unsearched { (case.rerun()) } }
}

fn is_problem(case: &CaseResult) -> bool {
    severity(case.verdict) < severity(Verdict::Pass)
}

fn clause(clause: &Clause) -> Markup {
    let source = &clause.source;
    html! {
        p.clause {
            (clause.statement) br;
            span.muted {
                code { (clause.id) } " · " (clause.standing) " · "
                @if source.starts_with("https://") && !source.contains(' ') { a href=(source) rel="noreferrer" { (source) } }
                @else { (source) }
            }
        }
    }
}

fn result(report: &Report, site: &Site, case: &CaseResult, links: &Links) -> Markup {
    let wanted = |label: &str| label != "clause" && (label != "on" || is_problem(case));
    html! {
        dl {
            @for (label, value) in bug_lines(site, case).iter().filter(|(label, _)| wanted(label)) {
                dt { (label) }
                dd.unsearched[label == "rerun"] { @match label.as_str() { "rerun" | "signature" => code.copy { (value) }, "call" => code { (value) }, _ => (value) } }
            }
            @if case.attempts.len() > 1 {
                dt { "attempts" }
                dd { @for attempt in &case.attempts {
                    div { (badge(attempt.verdict)) " " (attempt.started.format("%Y-%m-%d %H:%M:%S")) " " (attempt.message().unwrap_or_default()) }
                } }
            }
            @if let Some(evidence) = case.evidence() {
                (facts(evidence))
                (traces(evidence, case.duration_ms()))
                @if !evidence.files.is_empty() { dt { "files" } dd.files { (links.of(case)) } }
                @if !evidence.plots.is_empty() {
                    dt { "plots" } dd.plots.unsearched { @for plot in &evidence.plots { figure { (plot::of_a_case(report, site, case, plot)) } } }
                }
            }
        }
    }
}

fn facts(evidence: &Evidence) -> Markup {
    html! {
        @for (label, facts) in [("capabilities", &evidence.capabilities), ("behaviour", &evidence.observations)] {
            @if !facts.is_empty() { dt { (label) } dd { @for (name, value) in facts { div { (name) ": " b { (value) } } } } }
        }
        @if evidence.figures().next().is_some() {
            dt { "measured" }
            dd { @for m in evidence.figures() { div { (m.name) ": " b { (number(m.value)) } " ± " (number(m.noise)) " " (m.unit) } } }
        }
    }
}

fn traces(evidence: &Evidence, duration_ms: u64) -> Markup {
    html! {
        dt { "ran" } dd { (count(evidence.checks as usize, "check")) " in " (duration_ms) " ms" }
        @for (label, lines) in [("notes", Vec::from_iter(evidence.remarks())), ("no stimulus", Vec::from_iter(&evidence.unexercised))] {
            @if !lines.is_empty() { dt { (label) } dd { @for line in lines { div { (line) } } } }
        }
        @if !evidence.last_calls.is_empty() { dt { "last calls" } dd.unsearched { pre { (evidence.last_calls.join("\n")) } } }
    }
}
