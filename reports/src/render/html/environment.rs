//! What each run really ran on.

use maud::{Markup, html};

use super::fact;
use crate::text::or_unknown;
use crate::{Report, Site};

pub fn render(report: &Report) -> Markup {
    html! {
        @for site in &report.sites {
            details.fold.machine open[report.sites.len() <= 2] {
                summary { b { (site.name()) } " DOCA " (or_unknown(&site.environment.doca_version)) }
                (cards(site))
                (software(site))
            }
        }
    }
}

fn cards(site: &Site) -> Markup {
    let cards = &site.environment.cards;
    html! {
        @if !cards.is_empty() {
            div.scroll { table {
                thead { tr { @for heading in ["Card", "Part", "Serial", "Mode", "Running firmware", "Driver", "Links"] { th { (heading) } } } }
                @for card in cards {
                    tr {
                        td.tight { code { (card.address) } }
                        @for value in [&card.part, &card.serial, &card.mode, &card.firmware, &card.driver] { td { (fact(value)) } }
                        td { @for port in &card.ports { div { code { (port) } " " (fact(card.links.get(port).unwrap_or(&None))) } } }
                    }
                }
            } }
        }
    }
}

fn software(site: &Site) -> Markup {
    let environment = &site.environment;
    html! {
        dl {
            @if let Some(simulator) = &environment.simulator { dt { "simulator" } dd { (simulator) } }
            dt { "kernel" } dd { (fact(&environment.kernel)) ", " (environment.architecture) }
            @if !environment.version_sources.is_empty() {
                dt { "versions" }
                dd { @for (source, version) in &environment.version_sources { div { (source) ": " (fact(version)) } } }
            }
            @if !environment.libraries.is_empty() {
                dt { "libraries" }
                dd { @for library in &environment.libraries { div { code { (library.path) } br; code.muted { "SHA-256 " (fact(&library.sha256)) } } } }
            }
            @if !site.receivers.is_empty() {
                dt { "receivers" }
                dd { @for (name, versions) in &site.receivers { @for version in versions { div { (name) ": " (version) } } } }
            }
            dt { "runs" }
            dd { @for run in &site.runs {
                @let (plan, environment) = (&run.plan, &run.plan.environment);
                div {
                    code { (plan.run_id) } " on " (environment.host) ", " (plan.started.format("%Y-%m-%d %H:%M UTC")) ", seed " (plan.seed) br;
                    span.muted {
                        "harness " (environment.harness_revision) " · "
                        @match &environment.rig_sha256 { Some(hash) => { "rig " code { "SHA-256 " (hash) } }, None => "no rig" }
                    }
                }
            } }
        }
    }
}
