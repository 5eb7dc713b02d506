//! Plots as inline SVG.

use maud::{Markup, html};

use super::case_link;
use super::matrix::severity;
use crate::group::group_by;
use crate::text::number;
use crate::{CaseResult, Measurement, Plot, PlotKind, Report, Site};

const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 190.0;
const LEFT: f64 = 54.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = HEIGHT - 36.0;
const MAX_POINTS: usize = 240;
const COLOURS: usize = 4;
const GALLERY: usize = 9;

type Point = (f64, f64);

/// One plot of each title, from the case with the worst verdict.
pub fn gallery(report: &Report) -> Option<Markup> {
    let plots = report.cases().flat_map(|(site, case)| {
        case.evidence()
            .into_iter()
            .flat_map(|evidence| &evidence.plots)
            .map(move |plot| ((site, case), plot))
    });
    let by_title = group_by(plots, |(_, plot)| &plot.title);
    let mut chosen: Vec<_> = by_title
        .iter()
        .filter_map(|same| {
            same.iter()
                .min_by_key(|((_, case), _)| severity(case.verdict))
        })
        .collect();
    chosen.sort_by_key(|((_, case), _)| severity(case.verdict));
    (!chosen.is_empty()).then(|| html! {
        div.plots { @for ((site, case), plot) in chosen.iter().take(GALLERY) {
            figure { (of_a_case(report, site, case, plot)) small { (case_link(&case.key.id)) " " (case.key.device.as_deref().unwrap_or_default()) } }
        } }
        p.muted { "One of each kind is shown here. Each case opens to its own." }
    })
}

/// With the baseline's figures of what it shows.
pub fn of_a_case(report: &Report, site: &Site, case: &CaseResult, plot: &Plot) -> Markup {
    let figures = report
        .baseline_figures
        .get(&(site.name(), case.key.clone()));
    let belongs = |it: &&Measurement| match plot.kind {
        // As in "read latency p99".
        PlotKind::Histogram => it
            .name
            .rsplit_once(' ')
            .is_some_and(|(what, _)| plot.title.to_lowercase().starts_with(what)),
        PlotKind::Line => {
            plot.y_label.ends_with("per second")
                && it.unit.ends_with("/s")
                && it.name != Measurement::CEILING
        }
    };
    render(
        plot,
        &Vec::from_iter(figures.into_iter().flatten().filter(belongs)),
    )
}

/// Each of `baseline` is a dashed line: upright in a histogram, and level otherwise.
pub fn render(plot: &Plot, baseline: &[&Measurement]) -> Markup {
    let levels = baseline
        .iter()
        .map(|it| it.value)
        .filter(|it| it.is_finite());
    let heights = levels.clone().filter(|_| plot.kind == PlotKind::Line);
    let series: Vec<Vec<Point>> = plot
        .series
        .iter()
        .map(|series| thinned(&series.points, plot.kind))
        .collect();
    let y = Axis::new(
        series
            .iter()
            .flatten()
            .map(|point| point.1)
            .chain([0.0])
            .chain(heights.clone()),
        BOTTOM,
        TOP,
    );
    let (marks, x_ticks) = match plot.kind {
        PlotKind::Line => lines(&series, &y),
        PlotKind::Histogram => bars(&series, &y, &Vec::from_iter(levels)),
    };
    html! {
        figcaption { (plot.title) }
        svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(plot.title) {
            @for (at, label) in y.ticks() {
                path.grid d=(format!("M{LEFT} {at:.1}H{RIGHT}")) {}
                text x=(LEFT - 5.0) y=(format!("{:.1}", at + 3.0)) text-anchor="end" { (label) }
            }
            @for (at, label) in x_ticks { text x=(format!("{at:.1}")) y=(BOTTOM + 14.0) text-anchor="middle" { (label) } }
            (marks)
            @for height in heights { path.baseline d=(format!("M{LEFT} {:.1}H{RIGHT}", y.at(height))) {} }
            text x=((LEFT + RIGHT) / 2.0) y=(HEIGHT - 5.0) text-anchor="middle" { (plot.x_label) }
            text transform=(format!("translate(10 {}) rotate(-90)", (TOP + BOTTOM) / 2.0)) text-anchor="middle" { (plot.y_label) }
        }
        @if !baseline.is_empty() {
            div.muted { small { "┆ baseline: " (Vec::from_iter(baseline.iter().map(|it| format!("{} {} {}", it.name, number(it.value), it.unit))).join(", ")) } }
        }
        @if plot.series.len() > 1 {
            div.key { @for (index, series) in plot.series.iter().enumerate() { span class=(colour(index)) { (series.name) } } }
        }
    }
}

fn colour(series: usize) -> String {
    format!("s{}", series % COLOURS)
}

fn lines(series: &[Vec<Point>], y: &Axis) -> (Markup, Vec<(f64, String)>) {
    let x = Axis::new(series.iter().flatten().map(|point| point.0), LEFT, RIGHT);
    let marks = html! {
        @for (index, points) in series.iter().enumerate() {
            @let placed = points.iter().map(|point| (format!("{:.1}", x.at(point.0)), format!("{:.1}", y.at(point.1))));
            g class=(colour(index)) {
                polyline points=(Vec::from_iter(placed.clone().map(|(x, y)| format!("{x},{y}"))).join(" ")) {}
                @if points.len() <= 12 { @for (x, y) in placed { circle cx=(x) cy=(y) r="2.5" {} } }
            }
        }
    };
    (marks, x.ticks())
}

/// Buckets are often logarithmic, so each gets the same width.
fn bars(series: &[Vec<Point>], y: &Axis, baseline: &[f64]) -> (Markup, Vec<(f64, String)>) {
    let mut bounds: Vec<f64> = series.iter().flatten().map(|point| point.0).collect();
    bounds.sort_by(f64::total_cmp);
    bounds.dedup();
    let slot = (RIGHT - LEFT) / bounds.len().max(1) as f64;
    let width = slot * 0.86 / series.len().max(1) as f64;
    let bar = |series: usize, &(bound, count): &Point| {
        let left = LEFT
            + slot * (bounds.partition_point(|&b| b < bound) as f64 + 0.07)
            + width * series as f64;
        // A rare outlier is what one looks for, so no bucket that holds anything is invisible.
        let top = if count > 0.0 {
            y.at(count).min(BOTTOM - 1.5)
        } else {
            BOTTOM
        };
        format!("M{left:.1} {BOTTOM}V{top:.1}h{width:.1}V{BOTTOM}z")
    };
    let marks = html! {
        @for (index, points) in series.iter().enumerate() {
            path class={ "bars " (colour(index)) } d=(points.iter().map(|point| bar(index, point)).collect::<String>()) {}
        }
        @for value in baseline {
            @let bucket = bounds.partition_point(|bound| bound < value) as f64;
            path.baseline d=(format!("M{:.1} {TOP}V{BOTTOM}", (LEFT + slot * (bucket + 0.5)).min(RIGHT))) {}
        }
    };
    let labelled = bounds
        .iter()
        .enumerate()
        .step_by(bounds.len().div_ceil(6).max(1));
    (
        marks,
        labelled
            .map(|(index, &bound)| {
                (
                    LEFT + slot * (index as f64 + 0.5),
                    format!("≤{}", short(bound)),
                )
            })
            .collect(),
    )
}

/// Fewer points that keep what matters: a line's extremes, and a histogram's counts.
fn thinned(points: &[Point], kind: PlotKind) -> Vec<Point> {
    let finite: Vec<Point> = points
        .iter()
        .copied()
        .filter(|(x, y)| x.is_finite() && y.is_finite())
        .collect();
    if finite.len() <= MAX_POINTS {
        return finite;
    }
    let reduce = |chunk: &[Point]| match kind {
        PlotKind::Histogram => vec![(
            chunk[chunk.len() - 1].0,
            chunk.iter().map(|point| point.1).sum(),
        )],
        PlotKind::Line => {
            let by_height = |a: &&Point, b: &&Point| a.1.total_cmp(&b.1);
            let mut ends: Vec<Point> = chunk
                .iter()
                .min_by(by_height)
                .into_iter()
                .chain(chunk.iter().max_by(by_height))
                .copied()
                .collect();
            ends.sort_by(|a, b| a.0.total_cmp(&b.0));
            ends
        }
    };
    finite
        .chunks(finite.len().div_ceil(MAX_POINTS / 2))
        .flat_map(reduce)
        .collect()
}

/// Maps values to positions, between round numbers.
struct Axis {
    low: f64,
    step: f64,
    steps: u32,
    from: f64,
    to: f64,
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        let (low, high) = if low > high { (0.0, 1.0) } else { (low, high) };
        let rough = if high > low { (high - low) / 5.0 } else { 1.0 };
        let magnitude = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .find(|m| m * magnitude >= rough)
            .unwrap_or(10.0)
            * magnitude;
        let low = (low / step).floor() * step;
        Self {
            low,
            step,
            steps: (((high - low) / step).ceil() as u32).clamp(1, 8),
            from,
            to,
        }
    }

    fn at(&self, value: f64) -> f64 {
        self.from + (value - self.low) / (self.step * f64::from(self.steps)) * (self.to - self.from)
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        (0..=self.steps)
            .map(|n| self.low + self.step * f64::from(n))
            .map(|value| (self.at(value), short(value)))
            .collect()
    }
}

fn short(value: f64) -> String {
    let prefix = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(scale, _)| value.abs() >= *scale);
    prefix.map_or_else(
        || number(value),
        |(scale, prefix)| number(value / scale) + prefix,
    )
}
