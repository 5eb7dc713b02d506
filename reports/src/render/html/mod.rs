//! `report.html`: one file that needs no network, and that reads in full without its script.

mod cases;
mod causes;
mod environment;
mod evidence;
mod findings;
mod health;
mod matrix;
mod outcome;
pub(super) mod plot;
mod policy;
mod sides;

use std::io::{self, Write};
use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::headline;
use crate::text::printable_lines;
use crate::{Report, Verdict};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// Stands for the cases, which are most of the page and are written one by one. No escaped text holds it.
const CASES: &str = "<!--cases-->";

/// What every page's head holds.
pub(super) fn head(title: &str) -> Markup {
    html! {
        meta charset="utf-8";
        meta http-equiv="Content-Security-Policy" content=(POLICY);
        meta name="viewport" content="width=device-width, initial-scale=1";
        title { "DOCA telemetry: " (title) }
        style { (PreEscaped(include_str!("style.css"))) }
    }
}

/// `dir` is where the page will lie.
pub fn write(report: &Report, dir: &Path, mut out: impl Write) -> io::Result<()> {
    let links = evidence::Links::from(dir);
    let places = matrix::Places::new(report);
    let sections = [
        ("policy", "Acceptance policy", Some(policy::render(report))),
        ("sides", "Both sides of each card", sides::render(report)),
        ("health", "Card health", health::render(report)),
        (
            "matrix",
            "Results by card",
            Some(matrix::render(report, &places)),
        ),
        ("changes", "Changes", Some(findings::changes(report))),
        ("untested", "Not tested", Some(findings::untested(report))),
        ("waivers", "Waivers", Some(findings::waivers(report))),
        ("plots", "Plots", plot::gallery(report)),
        (
            "cases",
            "Cases",
            Some(html! { (cases::filter(report, &places)) (PreEscaped(CASES)) }),
        ),
        (
            "environment",
            "Environment",
            Some(environment::render(report)),
        ),
        ("sign-off", "Sign-off", Some(outcome::sign_off(report))),
    ];
    // A user's program is held to no policy, on no card.
    let of_a_check = report
        .is_a_check()
        .then(|| html! { pre { (super::check::Summary(report)) } });
    let is_wanted =
        |id: &str| !report.is_a_check() || ["program", "cases", "environment"].contains(&id);
    let sections: Vec<_> = [("program", "The program", of_a_check)]
        .into_iter()
        .chain(sections)
        .filter(|(id, ..)| is_wanted(id))
        .filter_map(|(id, title, body)| Some((id, title, body?)))
        .collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                (head(&headline(report)))
                @if report.simulated {
                    style { (PreEscaped(r#"@page { @top-center { content: "Simulated rehearsal: this qualifies nothing" } }"#)) }
                }
            }
            body {
                @if report.simulated {
                    p.rehearsal { b { "Simulated run." } " This is a rehearsal: it touched no card and no real DOCA, and it qualifies nothing." }
                }
                main {
                    header {
                        p.product { b { "doca-hil" } " DOCA telemetry conformance" }
                        nav { @for (id, title, _) in &sections { a href={ "#" (id) } { (title) } } }
                    }
                    @if report.is_a_check() { (outcome::of_a_check(report)) } @else { (outcome::render(report)) }
                    (causes::render(report, &links))
                    @for (id, title, body) in &sections {
                        section id=(id) { h2 { (title) } (body) }
                    }
                }
                script { (PreEscaped(include_str!("script.js"))) }
            }
        }
    };
    // maud escapes markup; this spells out the control characters that it lets through.
    let mut put = |markup: &str| out.write_all(printable_lines(markup).as_bytes());
    let (before, after) = page.0.split_once(CASES).unwrap_or((&page.0, ""));
    put(before)?;
    cases::each(report, &places, &links).try_for_each(|case| put(&case.0))?;
    put(after)
}

fn badge(verdict: Verdict) -> Markup {
    html! { span class={ "badge " (verdict) } { (verdict) } }
}

fn fact(value: &Option<String>) -> Markup {
    html! { @match value { Some(value) => (value), None => span.unknown { "unknown" } } }
}

/// A link that opens a case, with or without the script.
fn case_link(id: &str) -> Markup {
    html! { a.id href={ "#" (id) } data-search=(id) { (id) } }
}
