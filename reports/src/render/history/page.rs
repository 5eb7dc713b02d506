//! `history.html`: one file that needs no network and no script.

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, html};

use super::changes;
use crate::group::group_by;
use crate::history::{CaseHistory, Move, SeriesHistory, State};
use crate::render::html::{head, plot};
use crate::text::{count, printable_lines};
use crate::{History, Plot, PlotKind, Series};

/// Further plots of moved measurements start folded.
const MAX_UNFOLDED: usize = 12;
const MAX_CASES: usize = 8;

pub fn write(history: &History, mut out: impl Write) -> io::Result<()> {
    let (events, moved) = (history.events(), history.moved());
    let (largest, others) = moved.split_at(moved.len().min(MAX_UNFOLDED));
    let steady = group_by(
        history.series.iter().filter(|it| it.marks.is_empty()),
        |it| &it.subject.key.id,
    );
    let plots = |all: &[&SeriesHistory]| html! { div.plots { @for series in all { (figure(history, series)) } } };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                (head(&format!("history of {}", history.span())))
            }
            body {
                @if history.simulated { p.rehearsal { b { "Simulated runs." } " They touched no card and no real DOCA." } }
                main {
                    header { p.product { b { "doca-hil" } " History of " (history.span()) } }
                    p.tally { @for (state, cases) in history.tally() { span class={ "badge " (tone(state)) } { (cases) " " (state.name()) } } }
                    @for warning in &history.warnings { p.warning { b { "Warning. " } (warning) } }
                    section #cases-over-time {
                        h2 { "Cases" }
                        @if events.is_empty() { p.muted { "Every case is stable." } }
                        @for cases in &events { (event(history, cases)) }
                    }
                    section #moved {
                        h2 { "Measurements with a step or a drift" }
                        @if moved.is_empty() { p.muted { "None." } }
                        (plots(largest))
                        @if !others.is_empty() { details.fold { summary { (others.len()) " more" } (plots(others)) } }
                    }
                    section #steady {
                        h2 { "Other measurements" }
                        @for of_a_case in &steady { details.fold { summary { code { (of_a_case[0].subject.key.id) } } (plots(of_a_case)) } }
                    }
                    section #runs {
                        h2 { "Runs" }
                        details.fold {
                            summary { (count(history.runs.len(), "run")) ", by the numbers that the plots give them" }
                            ol { @for run in &history.runs { li { (run.name()) " on " (run.host) ", DOCA " (crate::text::or_unknown(&run.doca_version)) } } }
                        }
                    }
                }
            }
        }
    };
    out.write_all(printable_lines(&page.0).as_bytes())
}

fn tone(state: State) -> &'static str {
    match state {
        State::Broken => "fail",
        State::Flaky => "flaky",
        State::Fixed => "observed",
        State::Stable => "pass",
    }
}

fn event(history: &History, cases: &[&CaseHistory]) -> Markup {
    let (first, others) = cases.split_at(cases.len().min(MAX_CASES));
    let table = |cases: &[&CaseHistory]| {
        html! {
            table { @for case in cases { tr {
                td { code { (history.name(&case.subject)) } br; span.muted { (case.message.as_deref().unwrap_or_default()) } }
                td.tight { (nights(history, case)) }
                td.tight { (case.failures) " of " (case.answers) " bad" }
            } } }
        }
    };
    html! {
        h3 { span class={ "badge " (tone(cases[0].state)) } { (cases[0].state.name()) } " " (history.heading(cases)) }
        @if let Some(facts) = changes(cases) {
            dl { dt { "changed" } dd { @for fact in &facts { div { (fact) } } @if facts.is_empty() { "nothing that the runs record" } } }
        }
        (table(first))
        @if !others.is_empty() { details.fold { summary { (count(others.len(), "more case")) } (table(others)) } }
    }
}

/// One stripe for each stretch of like answers.
fn nights(history: &History, case: &CaseHistory) -> Markup {
    html! {
        div.nights {
            @for stretch in case.nights.chunk_by(|a, b| a.1 == b.1) {
                @let (night, is_bad) = stretch[0];
                @let title = format!("{} in {} from {}", if is_bad { "bad" } else { "good" }, count(stretch.len(), "run"), history.runs[night as usize].name());
                span.fail[is_bad].pass[!is_bad] style={ "flex-grow:" (stretch.len()) } title=(title) {}
            }
        }
    }
}

fn figure(history: &History, series: &SeriesHistory) -> Markup {
    let measured = Series {
        name: "measured".into(),
        points: series
            .points
            .iter()
            .map(|&(night, value)| (f64::from(night + 1), value))
            .collect(),
    };
    let marks = series.marks.iter().map(|mark| Series {
        name: if mark.kind == Move::Step {
            "step"
        } else {
            "drift"
        }
        .into(),
        points: vec![
            (mark.between[0] as f64 + 1.0, mark.before),
            (mark.between[1] as f64 + 1.0, mark.after),
        ],
    });
    let plot = Plot {
        title: series.name.clone(),
        kind: PlotKind::Line,
        x_label: "run".into(),
        y_label: series.unit.clone(),
        series: [measured].into_iter().chain(marks).collect(),
    };
    html! {
        figure {
            (plot::render(&plot, &[]))
            small { (history.name(&series.subject)) }
            @for mark in &series.marks { div { (history.describe(series, mark)) } }
        }
    }
}
