//! Texts and counts of every size on an open route. Each is refused, or arrives intact.

use std::ops::RangeInclusive;

use doca_hil_receivers::otlp::proto::common::v1::any_value::Value as Attribute;
use doca_hil_receivers::prometheus::Value;

use super::family::STAMP;
use super::logs::{INTEGER_EDGES, Pairs, UnusualLog};
use super::published::Format;
use super::publisher::Series;
use super::{Delivery, Route, Surface};
use crate::steps::climb::{expect_intact_or_refused, sizes, text};
use crate::{Outcome, Stop, expect_that, legal};

/// A point or a record with this text still fits the default buffer several times.
const LONGEST_TEXT: u64 = 8193;
const LONGEST_NAME: u64 = 1025;
/// The OpenTelemetry SDKs take instrument names of up to 255 characters, and 128 attributes.
const LONGEST_PUSHED_NAME: u64 = 255;
const MOST_ATTRIBUTES: u64 = 120;
/// Each might separate the parts of a key that a library makes of a series' labels.
const SEPARATORS: [&str; 12] = ["", ",", ";", "|", ":", "=", "_", "-", ".", "/", " ", "\t"];

/// The library may keep a name that it is given, so each lives as long as the process.
fn name(text: String) -> &'static str {
    text.leak()
}

fn numbered(stem: &str, count: u64) -> impl Iterator<Item = &'static str> {
    (0..count).map(move |number| name(format!("{stem}{number}")))
}

impl Delivery<'_> {
    fn climb(
        &mut self,
        limit: &str,
        range: RangeInclusive<u64>,
        mut publish: impl FnMut(&mut Self, u64) -> Outcome,
    ) -> Outcome {
        let route = match self.plan.route {
            Route::Endpoint => "endpoint",
            Route::RemoteWrite => "remote_write",
            Route::OtlpHttp => "otlp_http",
            Route::OtlpGrpc => "otlp_grpc",
            _ => "dts",
        };
        expect_intact_or_refused(self.dut, &format!("{route}.max_{limit}"), range, |size| {
            let first = self.published.len();
            publish(self, size).inspect_err(|_| {
                let end = self.published.len();
                self.published.allow_loss(first..end);
            })
        })?;
        self.expect_arrival()
            .map_err(|stop| stop.during(format!("{route}.max_{limit}")))
    }

    fn add_one_value(&mut self, mut series: Series) -> Outcome {
        self.add(&mut series, 1)?;
        self.flush_histogram(&series)
    }

    /// Climbs the length of a label's value, of its name, and of a metric's name.
    pub fn expect_long_texts_intact(&mut self) -> Outcome {
        self.add_constant_labels_of_each_length()?;
        let surfaces = self.available(&Surface::ALL)?;
        self.climb("label_bytes", 0..=LONGEST_TEXT, |run, length| {
            surfaces.iter().try_for_each(|&surface| {
                let series = run.special_series(surface, surface.name(), Some(&text(length)))?;
                run.add_one_value(series)
            })
        })?;
        let longest = match self.plan.route.format() {
            Format::Otlp => LONGEST_PUSHED_NAME,
            Format::Scrape | Format::RemoteWrite => LONGEST_NAME,
        };
        self.climb("label_name_bytes", 3..=longest, |run, length| {
            let labels = vec![STAMP, name(text(length))];
            let family = run.family(Surface::Gauge, &format!("label_of_{length}"), labels)?;
            let series = run.series_of(family, ["value".into()]);
            run.add_one_value(series)
        })?;
        self.climb("name_bytes", 31..=longest, |run, length| {
            surfaces.iter().try_for_each(|&surface| {
                let word = text(length - 1 - surface.name().len() as u64);
                let family = run.family(surface, &word, vec![STAMP])?;
                let series = run.series_of(family, []);
                run.add_one_value(series)
            })
        })?;
        self.expect_names_whole()
    }

    /// No source says how a route maps a name. One that keeps short names must keep long ones.
    fn expect_names_whole(&self) -> Outcome {
        let is_whole = |it: &super::Arrival| {
            it.name
                .contains(it.published_name.trim_end_matches("_total"))
        };
        let mut usual = self
            .arrivals()
            .filter(|it| it.published_name == it.surface.name());
        if !usual.all(|it| is_whole(&it)) {
            return Ok(());
        }
        self.arrivals().try_for_each(|it| {
            expect_that(is_whole(&it), || {
                let stop = Stop::broken(format!("the long name of a {} is changed", it.surface));
                self.blame_last_sender(
                    stop.values(format!("{} bytes", it.published_name.len()), &it.name),
                )
            })
        })
    }

    /// They go with every later point, so they are shorter than other texts. The context is made here.
    fn add_constant_labels_of_each_length(&mut self) -> Outcome {
        legal(self.source().metrics().create_context())?;
        for length in [0, 17, 65, 257] {
            let (label, value) = (name(format!("hil_{}", text(length))), text(length));
            match legal(self.source().metrics().add_constant_label(label, &value)) {
                Ok(()) => self.more_constant_labels.push((label, value)),
                Err(stop) if stop.is_a_refusal() => {
                    self.dut.observe_loss(
                        format_args!("a constant label of {length} bytes"),
                        "refused",
                    );
                }
                Err(stop) => return Err(stop),
            }
        }
        self.adopt_context()
    }

    /// Climbs the number of a series' labels, of a histogram's bounds, and of series up to `most`.
    pub fn expect_large_counts_intact(&mut self, most: u64) -> Outcome {
        self.climb("labels", 1..=MOST_ATTRIBUTES, |run, count| {
            let labels = [STAMP].into_iter().chain(numbered("hil_label_", count - 1));
            let family = run.family(
                Surface::Increment,
                &format!("with_{count}"),
                labels.collect(),
            )?;
            let series = run.series_of(family, (1..count).map(|it| format!("v{it}")));
            run.add_one_value(series)
        })?;
        if self.dut.doca()?.has(Surface::BaseHistogram.function()) {
            self.climb("bounds", 1..=257, |run, count| {
                Surface::HISTOGRAMS
                    .into_iter()
                    .try_for_each(|surface| run.publish_bounds(surface, count))
            })?;
        }
        let (mut series, surfaces) = (0, Surface::NUMBERS);
        self.climb("series", 1..=most, |run, count| {
            for number in std::mem::replace(&mut series, count)..count {
                // Most are of one name, since a limit may be for each name or for all.
                let one = run.series(surfaces[(number as usize % 64).saturating_sub(60)])?;
                run.add_one_value(one)?;
            }
            // A sender's queue has its own limit, which is not the question here.
            match count >= 1024 && count.is_power_of_two() && !run.plan.route.is_scraped() {
                true => run.expect_arrival(),
                false => Ok(()),
            }
        })
    }

    /// The bounds lie on both sides of zero. The values lie below them, on two of them, and above.
    fn publish_bounds(&mut self, surface: Surface, count: u64) -> Outcome {
        let bounds = Vec::from_iter((0..count).map(|it| (it as f64 - (count / 2) as f64) / 4.0));
        let (lowest, highest) = (bounds[0], bounds[bounds.len() - 1]);
        let family = self.family(surface, &format!("of_{count}"), vec![STAMP])?;
        self.families[family].bounds = bounds;
        let mut series = self.series_of(family, []);
        for value in [lowest - 1.0, lowest, -0.125, highest, highest + 64.0] {
            legal(self.offer(&mut series, Value::Float(value))?)?;
        }
        self.flush_histogram(&series)
    }

    /// Publishes series that only a careless key would take for one, such as (1, 12) and (11, 2).
    pub fn publish_similar_series(&mut self) -> Outcome {
        let long = text(300);
        let mut pairs = Vec::from(
            [
                ["1", "12"],
                ["11", "2"],
                ["12", "1"],
                ["01", "12"],
                ["", "x"],
                ["x", ""],
                ["X", ""],
            ]
            .map(|pair| pair.map(String::from)),
        );
        pairs.extend(["1", "2"].map(|end| ["long".into(), format!("{long}{end}")]));
        for mark in SEPARATORS {
            pairs.extend([
                [format!("a{mark}b"), "c".into()],
                ["a".into(), format!("b{mark}c")],
            ]);
        }
        for surface in self.available(&Surface::ALL)? {
            let family = self.family(surface, "similar", vec!["hil_first", "hil_second"])?;
            for (pair, calls) in pairs.iter().zip([1, 2, 3].into_iter().cycle()) {
                let mut series = self.series_of(family, pair.clone());
                match self.add(&mut series, calls) {
                    Err(stop) if stop.is_a_refusal() => self.allow_loss(&series),
                    added => added.and_then(|()| self.flush_histogram(&series))?,
                }
            }
        }
        Ok(())
    }

    /// Climbs the lengths of a log record's texts and keys, and of its resource's and its scope's.
    pub fn expect_long_log_texts_intact(&mut self) -> Outcome {
        self.expect_one_more_to_arrive()?;
        let of = |length| Attribute::StringValue(text(length));
        self.climb("resource_text_bytes", 0..=LONGEST_TEXT, |run, length| {
            run.write_unusual_log(UnusualLog {
                resource: vec![("hil.long", of(length))],
                ..UnusualLog::default()
            })
        })?;
        self.climb("resource_key_bytes", 3..=LONGEST_NAME, |run, length| {
            let values = [
                of(5),
                Attribute::IntValue(5),
                Attribute::DoubleValue(0.5),
                Attribute::BoolValue(true),
            ];
            let keys =
                ["s", "i", "d", "b"].map(|start| name(format!("{start}{}", text(length - 1))));
            run.write_unusual_log(UnusualLog {
                resource: keys.into_iter().zip(values).collect(),
                ..UnusualLog::default()
            })
        })?;
        self.climb("scope_text_bytes", 7..=LONGEST_NAME, |run, length| {
            let texts = ["n", "v", "e"].map(|start| name(format!("{start}{}", text(length - 1))));
            run.write_unusual_log(UnusualLog {
                scope: Some(texts),
                ..UnusualLog::default()
            })
        })?;
        self.expect_scope_texts_whole()?;
        crate::steps::exporter::require_attribute_layout(self.dut)?;
        self.climb("attribute_text_bytes", 0..=LONGEST_TEXT, |run, length| {
            run.write_unusual_log(UnusualLog {
                own: vec![("hil.long", of(length))],
                ..UnusualLog::default()
            })
        })?;
        self.climb("attribute_key_bytes", 3..=LONGEST_NAME, |run, length| {
            run.write_unusual_log(UnusualLog {
                own: vec![(name(text(length)), of(5))],
                ..UnusualLog::default()
            })
        })
    }

    /// A scope's version and event name need have no place. If a short one has, so must a long one.
    fn expect_scope_texts_whole(&self) -> Outcome {
        let mut placed = self
            .published
            .logs()
            .filter_map(|log| log.has_optional_parts());
        let usual = placed.next().unwrap_or_default();
        placed.try_for_each(|long| {
            let is_kept = usual.iter().zip(long).all(|(usual, long)| long || !usual);
            expect_that(is_kept, || {
                Stop::broken("a long version or event name of a scope is changed")
            })
        })
    }

    /// Gives a resource zero, false and the edges of each type. Then climbs the numbers of
    /// attributes, of resources and of scopes.
    pub fn expect_large_log_counts_intact(&mut self) -> Outcome {
        let doubles = [0.0, -1.5, f64::MAX, f64::MIN_POSITIVE, 1.0 + f64::EPSILON];
        let edges = (INTEGER_EDGES.map(Attribute::IntValue).into_iter())
            .chain(doubles.map(Attribute::DoubleValue))
            .chain([false, true].map(Attribute::BoolValue));
        let resource = numbered("hil.edge.", u64::MAX).zip(edges).collect();
        self.write_unusual_log(UnusualLog {
            resource,
            ..UnusualLog::default()
        })?;
        let pairs = |count| -> Pairs {
            numbered("hil.key.", count)
                .zip((1..).map(Attribute::IntValue))
                .collect()
        };
        self.climb("resource_attributes", 0..=MOST_ATTRIBUTES, |run, count| {
            run.write_unusual_log(UnusualLog {
                resource: pairs(count),
                ..UnusualLog::default()
            })
        })?;
        // Each record so far has a resource and a scope of its own.
        let least = sizes(0..=MOST_ATTRIBUTES).count() as u64 + 2;
        self.climb("resources_and_scopes", least..=1025, |run, count| {
            (run.published.len() as u64..count).try_for_each(|number| {
                run.write_unusual_log(UnusualLog {
                    resource: vec![("hil.number", Attribute::IntValue(number as i64))],
                    scope: Some([name(format!("hil.scope.{number}")), "1", "hil.event"]),
                    ..UnusualLog::default()
                })
            })
        })?;
        crate::steps::exporter::require_attribute_layout(self.dut)?;
        self.climb("attributes", 1..=MOST_ATTRIBUTES, |run, count| {
            run.write_unusual_log(UnusualLog {
                own: pairs(count - 1),
                ..UnusualLog::default()
            })
        })
    }
}
