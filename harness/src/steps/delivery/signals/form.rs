//! The form that arrivals have beside their values: times, types, names and syntax.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use doca_hil_receivers::prometheus::{Lint, MetricType, Value};

use super::book::{Format, SeriesEntry, has_digits};
use super::point::Point;
use super::publisher::Publisher;
use super::sink::Sink;
use super::surface::PREFIX;
use super::{Delivery, Route, Surface};
use crate::{Outcome, Stop, expect_that, legal};

/// Tells the caller's timestamp from the library's own clock.
const BACKDATING: Duration = Duration::from_secs(60);
/// For a coarse clock, or one that is being stepped.
const CLOCK_SLACK_NS: i128 = 5_000_000_000;
const MILLISECOND_NS: i128 = 1_000_000;

fn now_ns() -> i128 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_nanos() as i128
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
        self.book
            .series()
            .filter_map(|series| Some((series, series.first.as_ref()?)))
    }

    /// Judges the clause that a point's time, if it has one, is that of its publishing.
    pub fn expect_true_times(mut self) -> Outcome {
        let earliest = now_ns() - BACKDATING.as_nanos() as i128 - CLOCK_SLACK_NS;
        self.backdate(BACKDATING);
        for surface in self.available(&Surface::ALL)? {
            let mut series = self.series(surface)?;
            self.add(&mut series, 1)?;
            self.flush_histogram(&series)?;
        }
        self.expect_arrival()?;
        let window = earliest..=now_ns() + CLOCK_SLACK_NS;
        let judged = self
            .arrived()
            .try_for_each(|(series, point)| self.judge_time(series, point, &window));
        judged.map_err(|stop| self.blame_last_sender(stop))?;
        self.close()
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
            self.dut.observe(name, "none");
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
        self.dut.observe(
            name,
            if callers.contains(&time) {
                "the caller's"
            } else {
                "a later one"
            },
        );
        // Only the endpoint is known to keep the caller's, and only that of a metrics call.
        if self.plan.route == Route::Endpoint && !series.surface.is_histogram() && !series.is_event
        {
            expect_within(&what, time, &callers)?;
        }
        Ok(())
    }

    /// Judges the clause that each time which a log record has is that of its writing.
    pub fn expect_true_log_times(mut self) -> Outcome {
        let earliest = now_ns() - CLOCK_SLACK_NS;
        self.write_logs(3)?;
        self.expect_arrival()?;
        let window = earliest..=now_ns() + CLOCK_SLACK_NS;
        for times in self.book.logs().filter_map(|log| log.times_ns()) {
            for (name, time) in ["time", "observed time"].into_iter().zip(times) {
                // To OTLP, zero means that the time is unknown.
                self.dut
                    .observe(name, if time == 0 { "unset" } else { "set" });
                if time != 0 {
                    expect_within("a log record", time.into(), &window)?;
                }
            }
        }
        self.close()
    }

    /// Judges the clause that nothing which can fall is declared a counter.
    pub fn expect_gauges_are_no_counters(mut self) -> Outcome {
        self.publish_each(&[Surface::Gauge, Surface::UnsignedGauge], 1)?;
        self.expect_arrival()?;
        for (series, point) in self.arrived() {
            expect_that(point.declared != Some(MetricType::Counter), || {
                Stop::broken(format!(
                    "the {} is declared a counter, which may never fall",
                    series.surface
                ))
            })?;
        }
        self.close()
    }

    /// Judges the clause that several series of each surface arrive in a well-formed message.
    pub fn expect_well_formed(&mut self) -> Outcome {
        self.publish_each(&Surface::ALL, 3)?;
        self.expect_arrival()?;
        self.sink
            .expect_well_formed()
            .map_err(|stop| self.blame_last_sender(stop))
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

    /// Records the name, type and added labels of each surface, and the series nobody asked for.
    pub fn observe_mapping(mut self) -> Outcome {
        self.publish_each(&Surface::ALL, 1)?;
        self.expect_arrival()?;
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
        self.observe_other_series();
        self.close()
    }

    /// Records how many digits of a double arrive. Fewer than six make a changed value.
    pub fn observe_digits(mut self) -> Outcome {
        // It has 17 digits, and rounding to fewer never gains one.
        const LONG: f64 = 12_345_678_912.345_678;
        let mut series = self.series(Surface::Gauge)?;
        legal(self.offer(&mut series, Value::Float(LONG))?)?;
        self.expect_arrival()?;
        for (_, point) in self.arrived() {
            let is_right = |digits: &i32| has_digits(point.value.as_f64(), LONG, *digits);
            let digits = (1..=17).take_while(is_right).count();
            self.dut.observe("significant digits of a double", digits);
        }
        self.close()
    }

    /// Records each series that has come out and is none of ours, from this run or another.
    pub fn observe_other_series(&self) {
        let others = self
            .book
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
    pub fn observe_log_mapping(mut self) -> Outcome {
        self.write_logs(1)?;
        self.expect_arrival()?;
        for (part, places) in self.book.logs().flat_map(|log| log.placement()) {
            self.dut.observe(part, places);
        }
        self.close()
    }

    /// Records what becomes of counters with these names, which no source covers.
    pub fn observe_names(mut self, names: &[&str]) -> Outcome {
        self.dut.leave_contract();
        for name in names {
            let mut series = self.special_series(Surface::Counter, name, None)?;
            self.excuse(&series);
            let value = Publisher::next_value(&series);
            self.offer_if_taken(&mut series, value, &format!("the call for {name:?}"))?;
        }
        self.fence()?;
        for (name, series) in names.iter().zip(self.book.series()) {
            let seen = series
                .first
                .as_ref()
                .map_or("not exported", |point| &point.name);
            self.dut.observe(format!("{name:?}"), seen);
        }
        if self.plan.route.format() == Format::Scrape {
            let is_well_formed = self.sink.expect_well_formed().is_ok();
            self.dut.observe(
                "the scrape",
                if is_well_formed {
                    "well formed"
                } else {
                    "malformed"
                },
            );
        }
        self.close()
    }
}
