//! The form that arrivals have beside their values: times, types, names and syntax.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use doca_hil_receivers::prometheus::{Lint, MetricType, Value};

use super::point::Point;
use super::published::{SeriesEntry, has_digits};
use super::sink::Sink;
use super::surface::PREFIX;
use super::{Delivery, Route, Surface};
use crate::{Outcome, Stop, expect_that};

/// For a coarse clock, or one that is being stepped.
const CLOCK_SLACK_NS: i128 = 5_000_000_000;
const MILLISECOND_NS: i128 = 1_000_000;
/// The times that a point can have, the better first.
const TIMES: [&str; 2] = ["the caller's", "a later one"];

fn nanoseconds(time: SystemTime) -> i128 {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
        .as_nanos() as i128
}

fn window_since(earliest: SystemTime) -> RangeInclusive<i128> {
    nanoseconds(earliest) - CLOCK_SLACK_NS..=nanoseconds(SystemTime::now()) + CLOCK_SLACK_NS
}

/// The first point that arrived of a series.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arrival {
    pub surface: Surface,
    pub published_name: String,
    pub name: String,
    pub value: Value,
    /// A monotonic OTLP sum counts as a counter.
    pub declared_type: Option<MetricType>,
    pub time: Option<SystemTime>,
}

impl Arrival {
    /// How many significant digits of `published` it has kept.
    pub fn digits_of(&self, published: f64) -> usize {
        let is_right = |digits: &i32| has_digits(self.value.as_f64(), published, *digits);
        (1..=17).take_while(is_right).count()
    }
}

fn expect_within(what: &str, time_ns: i128, window: &RangeInclusive<i128>) -> Outcome {
    expect_that(window.contains(&time_ns), || {
        Stop::broken(format!(
            "{what} is not stamped with the time when it was published"
        ))
        .values(
            format!("{} to {} ns since 1970", window.start(), window.end()),
            time_ns,
        )
    })
}

/// Its type and the names of the labels that we did not give it.
fn describe(point: &Point, own_labels: &[(&str, String)]) -> String {
    let mut words = vec![match point.declared {
        Some(declared) => format!("{declared:?}").to_lowercase(),
        None => "no declared type".into(),
    }];
    words.extend(point.is_delta.then(|| "delta".into()));
    words.extend(point.start_ns.map(|_| "with a start time".into()));
    let is_added = |name: &&String| *name != "le" && own_labels.iter().all(|(own, _)| own != name);
    words.extend(
        point
            .labels
            .keys()
            .filter(is_added)
            .map(|name| format!("label {name}")),
    );
    words.join(", ")
}

impl Delivery<'_> {
    pub(super) fn arrived(&self) -> impl Iterator<Item = (&SeriesEntry, &Point)> {
        self.published
            .series()
            .filter_map(|series| Some((series, series.first.as_ref()?)))
    }

    /// One for each series that has arrived.
    pub fn arrivals(&self) -> impl Iterator<Item = Arrival> {
        self.arrived().map(|(series, point)| Arrival {
            surface: series.surface,
            published_name: series.name.clone(),
            name: point.name.clone(),
            value: point.value,
            declared_type: point.declared,
            time: point
                .time_ns
                .map(|ns| SystemTime::UNIX_EPOCH + Duration::from_nanos(ns as u64)),
        })
    }

    /// Expects each point that has a time to have one from `earliest` until now, and not to start
    /// after it. The library's own endpoint must give the very time that the caller gave.
    pub fn expect_times_since(&self, earliest: SystemTime) -> Outcome {
        let window = window_since(earliest);
        self.arrived()
            .try_for_each(|(series, point)| self.judge_time(series, point, &window))
            .map_err(|stop| self.blame_last_sender(stop))
    }

    fn judge_time(
        &self,
        series: &SeriesEntry,
        point: &Point,
        window: &RangeInclusive<i128>,
    ) -> Outcome {
        let (name, what) = (
            format!("time of the {}", series.surface),
            format!("the {}", series.surface),
        );
        let Some(time) = point.time_ns else {
            self.dut.observe_ranked(name, "none", &TIMES);
            return Ok(());
        };
        expect_within(&what, time, window)?;
        let start = point.start_ns.unwrap_or(time);
        expect_that(start <= time, || {
            Stop::broken(format!("{what} starts after its own time"))
                .values(format!("at most {time}"), start)
        })?;
        let given = i128::from(series.time_us) * 1000;
        let callers = given - MILLISECOND_NS..=given + MILLISECOND_NS;
        let whose = TIMES[usize::from(!callers.contains(&time))];
        self.dut.observe_ranked(name, whose, &TIMES);
        // Only the endpoint is known to keep the caller's, and only that of a metrics call.
        if self.plan.route == Route::Endpoint && !series.surface.is_histogram() && !series.is_event
        {
            expect_within(&what, time, &callers)?;
        }
        Ok(())
    }

    /// Expects each time that a log record has to lie between `earliest` and now.
    pub fn expect_log_times_since(&self, earliest: SystemTime) -> Outcome {
        let window = window_since(earliest);
        for times in self.published.logs().filter_map(|log| log.times_ns()) {
            for (name, time) in ["time", "observed time"].into_iter().zip(times) {
                // To OTLP, zero means that the time is unknown.
                self.dut
                    .observe_ranked(name, if time == 0 { "unset" } else { "set" }, &["set"]);
                if time != 0 {
                    expect_within("a log record", time.into(), &window)?;
                }
            }
        }
        Ok(())
    }

    /// Expects that no scrape or request so far has broken its format.
    pub fn expect_well_formed_messages(&self) -> Outcome {
        self.sink
            .expect_well_formed()
            .map_err(|stop| self.blame_last_sender(stop))
    }

    /// Expects that no OTLP point or record so far has disagreed with itself, and records whether
    /// cumulative series kept their start times.
    pub fn expect_consistent_messages(&self) -> Outcome {
        if self.arrived().any(|(_, point)| point.start_ns.is_some()) {
            let has_moved = self.published.series().any(|it| it.has_moved_its_start);
            self.dut
                .observe_whether("a series keeps its start time", !has_moved);
        }
        let found = self.published.inconsistency;
        expect_that(found.is_none(), || {
            let stop = Stop::broken(format!("a point or a record {}", found.unwrap_or_default()));
            self.blame_last_sender(stop)
        })
    }

    /// Judges the clause that `promtool` can parse the endpoint's last scrape.
    pub fn expect_promtool_parses(&self) -> Outcome {
        let Sink::Scraper(scraper) = &self.sink else {
            return Err(Stop::inconclusive("this route has no scraper"));
        };
        let text = scraper
            .last_scrape()
            .map_err(|why| Stop::inconclusive(format!("no scrape: {why}")))?;
        let lint = scraper.lint(text)?;
        if let Lint::Advice(advice) = &lint {
            self.dut.note(format_args!("promtool advises: {advice}"));
        }
        expect_that(!matches!(lint, Lint::Unparsable(_)), || {
            Stop::malfunction(format!("promtool cannot parse the scrape: {lint:?}"))
        })
    }

    /// Records the name, the type and the added labels of each series that has arrived.
    pub fn observe_names_and_types(&self) {
        for (series, point) in self.arrived() {
            let name = match series.surface.is_histogram() {
                true => point.name.rsplit_once('_').map_or("", |(family, _)| family),
                false => &point.name,
            };
            self.dut.observe(
                series.surface,
                format!("{name}: {}", describe(point, &series.labels)),
            );
        }
    }

    /// Records each series that has come out and is none of ours, from this run or another.
    pub fn observe_other_series(&self) {
        let others = self
            .published
            .unasked
            .values()
            .filter(|point| !point.name.starts_with(PREFIX));
        let others: Vec<&Point> = others.collect();
        if others.is_empty() {
            self.dut.observe("other series", "none");
        }
        for point in others {
            self.dut
                .observe(format!("other series {}", point.name), describe(point, &[]));
        }
    }

    /// Records the labels that the route adds to our series.
    pub fn observe_added_labels(&self) {
        let forms: BTreeSet<String> = self
            .arrived()
            .map(|(series, point)| describe(point, &series.labels))
            .collect();
        self.dut
            .observe("our series", Vec::from_iter(forms).join("; "));
    }

    /// Records where each part of a log record lands.
    pub fn observe_places_of_log_parts(&self) {
        for (part, places) in self.published.logs().flat_map(|log| log.placement()) {
            match places.as_str() {
                "nowhere" => self.dut.observe_loss(part, places),
                // OTLP has a field of that very name for some parts.
                _ => self.dut.observe_ranked(&part, places, &[&part]),
            }
        }
    }
}
