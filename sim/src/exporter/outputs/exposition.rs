//! Points as Prometheus series, and the latest of each in the text format.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use crate::exporter::faults::prometheus as fault;
use crate::exporter::points::{Label, Point, Reading, add_labels};
use crate::exporter::{quirks, warn};

const MAX_SERIES_PER_NAME: usize = 200_000;
/// What C and C++ print of a double unless told otherwise.
const DIGITS: i32 = 6;

#[derive(Clone, Copy)]
pub enum Number {
    Integer(i128),
    Byte(i32),
    Float(f64),
}

impl Number {
    fn unsigned(value: u64) -> Self {
        Self::Integer(if fault::LARGE_VALUE_NEGATIVE.active() {
            (value as i64).into()
        } else {
            value.into()
        })
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Byte(value) => value.into(),
            Self::Float(value) => value,
        }
    }
}

impl Display for Number {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let float = self.to_f64();
        match self {
            _ if float.is_infinite() => out.write_str(if float > 0.0 { "+Inf" } else { "-Inf" }),
            Self::Byte(value) if fault::BYTE_AS_CHARACTER.active() => {
                write!(out, "{}", char::from(*value as u8))
            }
            _ if quirks::PROMETHEUS_EXPONENT_FORM.active() => write!(out, "{float:e}"),
            Self::Integer(value) => write!(out, "{value}"),
            Self::Byte(value) => write!(out, "{value}"),
            Self::Float(_) if !quirks::PROMETHEUS_EXACT_DOUBLES.active() => {
                match quirks::NUMBERS_FOLLOW_THE_LOCALE.active() {
                    true => out.write_str(
                        &shortened(float).replace('.', &crate::exporter::os::decimal_sign()),
                    ),
                    false => out.write_str(&shortened(float)),
                }
            }
            Self::Float(_) if float != 0.0 && !(1e-6..1e21).contains(&float.abs()) => {
                write!(out, "{float:e}")
            }
            Self::Float(_) => write!(out, "{float}"),
        }
    }
}

/// As `%g` prints it.
fn shortened(float: f64) -> String {
    let rounded = format!("{float:.*e}", DIGITS as usize - 1);
    let Some((digits, exponent)) = rounded.split_once('e') else {
        return rounded;
    };
    let number = |text: &str| text.parse::<f64>().unwrap_or(float);
    match exponent.parse().unwrap_or(0) {
        -4..DIGITS => number(&rounded).to_string(),
        exponent => format!("{}e{exponent:+03}", number(digits)),
    }
}

pub struct Line {
    pub name: String,
    pub labels: Vec<Label>,
    pub value: Number,
}

/// The series of one point, with legal names.
pub struct Sample {
    family: String,
    kind: &'static str,
    /// The labels that tell it from the others of its family.
    key: Vec<Label>,
    pub lines: Vec<Line>,
    pub time_ms: u64,
}

impl Sample {
    pub fn new(point: Point, constant_labels: &[Label]) -> Option<Self> {
        let reading = point.reading?;
        let mut family = legal(&point.name, "_:");
        if matches!(reading, Reading::Counter(_))
            && quirks::PROMETHEUS_TOTAL_SUFFIX.active()
            && !family.ends_with("_total")
        {
            family.push_str("_total");
        }
        let longest = if fault::LABEL_CUT_SHORT.active() {
            31
        } else {
            usize::MAX
        };
        let given = point.labels.iter().chain(constant_labels);
        let mut labels = Vec::new();
        add_labels(
            &mut labels,
            given.map(|label| {
                Label::new(
                    legal(&label.name, "_"),
                    label.value.chars().take(longest).collect::<String>(),
                )
            }),
        );
        labels.retain(|label| {
            label.name != "__name__"
                && !(label.name == "le" && matches!(reading, Reading::Histogram(_)))
        });
        labels.sort();
        let line = |suffix: &str, value| Line {
            name: format!("{family}{suffix}"),
            labels: labels.clone(),
            value,
        };
        let gauge = if fault::GAUGE_TYPED_AS_COUNTER.active() {
            "counter"
        } else {
            "gauge"
        };
        let (kind, lines) = match reading {
            Reading::Counter(value) if fault::COUNTER_WRAPS.active() => (
                "counter",
                vec![line("", Number::Integer((value as u32).into()))],
            ),
            Reading::Counter(value) => ("counter", vec![line("", Number::unsigned(value))]),
            Reading::Gauge(value) => (gauge, vec![line("", Number::Float(value))]),
            Reading::UnsignedGauge(value) => (gauge, vec![line("", Number::unsigned(value))]),
            Reading::SignedGauge(value) => (gauge, vec![line("", Number::Integer(value.into()))]),
            Reading::Byte(value) => (gauge, vec![line("", Number::Byte(value))]),
            Reading::Histogram(buckets) => {
                let counts = if fault::BUCKETS_NOT_CUMULATIVE.active() {
                    buckets.counts.clone()
                } else {
                    buckets.cumulative().collect()
                };
                let infinity = (!fault::NO_INFINITE_BUCKET.active()).then_some(f64::INFINITY);
                let bucket = |(bound, count)| {
                    let mut bucket = line("_bucket", Number::unsigned(count));
                    bucket
                        .labels
                        .push(Label::new("le", Number::Float(bound).to_string()));
                    bucket
                };
                let totals = [
                    line("_sum", Number::Float(buckets.sum)),
                    line("_count", Number::unsigned(buckets.count())),
                ];
                (
                    "histogram",
                    buckets
                        .bounds
                        .iter()
                        .copied()
                        .chain(infinity)
                        .zip(counts)
                        .map(bucket)
                        .chain(totals)
                        .collect(),
                )
            }
        };
        let time_ms = if fault::TIMESTAMP_IN_MICROSECONDS.active() {
            point.time_us
        } else {
            point.time_us / 1000
        };
        labels.retain(|label| {
            let mut unindexed = point.unindexed.iter();
            unindexed.all(|name| legal(name, "_") != label.name)
        });
        Some(Self {
            family,
            kind,
            key: labels,
            lines,
            time_ms,
        })
    }
}

fn legal(name: &str, punctuation: &str) -> String {
    let lead = if name.starts_with(|letter: char| !letter.is_ascii_digit()) {
        ""
    } else {
        "_"
    };
    let kept = name.chars().map(|letter| {
        if letter.is_ascii_alphanumeric() || punctuation.contains(letter) {
            letter
        } else {
            '_'
        }
    });
    lead.chars().chain(kept).collect()
}

/// The latest sample of each series, by family.
#[derive(Default)]
pub struct Registry(BTreeMap<String, BTreeMap<Vec<Label>, Sample>>);

impl Registry {
    pub fn insert(&mut self, sample: Sample) {
        let family = self.0.entry(sample.family.clone()).or_default();
        // A family has one type, so a name that changes its type starts afresh.
        if family
            .values()
            .next()
            .is_some_and(|other| other.kind != sample.kind)
        {
            family.clear();
        }
        let is_new = !family.contains_key(&sample.key);
        if is_new && family.len() >= MAX_SERIES_PER_NAME {
            warn(format_args!(
                "a sample is lost: {} has {MAX_SERIES_PER_NAME} series",
                sample.family
            ));
        } else if is_new || sample.kind != "gauge" || !fault::GAUGE_KEEPS_FIRST.active() {
            family.insert(sample.key.clone(), sample);
        }
    }
}

impl Display for Registry {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (name, family) in &self.0 {
            for (position, sample) in family.values().enumerate() {
                if (position == 0 && !quirks::PROMETHEUS_UNTYPED.active())
                    || fault::TYPE_LINE_REPEATED.active()
                {
                    writeln!(
                        out,
                        "# HELP {name} Published through the simulated exporter."
                    )?;
                    writeln!(out, "# TYPE {name} {}", sample.kind)?;
                }
                for line in &sample.lines {
                    write!(out, "{line}")?;
                    if !quirks::PROMETHEUS_NO_TIMESTAMPS.active() {
                        write!(out, " {}", sample.time_ms)?;
                    }
                    writeln!(out)?;
                }
            }
        }
        Ok(())
    }
}

fn escaped(text: &str) -> String {
    let escapes = [
        (
            '\\',
            r"\\",
            fault::LABEL_UNESCAPED.active() || fault::ONLY_QUOTES_ESCAPED.active(),
        ),
        ('"', r#"\""#, fault::LABEL_UNESCAPED.active()),
        ('\n', r"\n", fault::ONLY_QUOTES_ESCAPED.active()),
    ];
    let made = escapes
        .into_iter()
        .filter(|(.., is_left_out)| !is_left_out && !fault::NOTHING_ESCAPED.active());
    made.fold(text.into(), |text, (letter, escape, _)| {
        text.replace(letter, escape)
    })
}

impl Display for Line {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let pair = |label: &Label| format!("{}=\"{}\"", label.name, escaped(&label.value));
        out.write_str(&self.name)?;
        if !self.labels.is_empty() {
            write!(
                out,
                "{{{}}}",
                self.labels.iter().map(pair).collect::<Vec<_>>().join(",")
            )?;
        }
        write!(out, " {}", self.value)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::exporter::points::Buckets;

    fn lines(points: Vec<(&str, Vec<Label>, Reading)>) -> Vec<String> {
        let mut registry = Registry::default();
        for (name, labels, reading) in points {
            let point = Point {
                name: name.into(),
                labels,
                time_us: 5_000,
                start_us: 0,
                reading: Some(reading),
                ..Point::default()
            };
            registry.insert(Sample::new(point, &[]).unwrap());
        }
        registry
            .to_string()
            .lines()
            .filter(|line| !line.starts_with("# HELP"))
            .map(str::to_owned)
            .collect()
    }

    #[test]
    fn the_latest_value_is_shown_exactly_and_escaped() {
        let labels = vec![Label::new("a-b", "\"\\\né")];
        let points = vec![
            ("9.x", labels.clone(), Reading::Counter(1)),
            ("9.x", labels, Reading::Counter(u64::MAX)),
            ("g", Vec::new(), Reading::Gauge(f64::NEG_INFINITY)),
        ];
        let counter = r#"_9_x{a_b="\"\\\né"} 18446744073709551615 5"#;
        assert_eq!(
            lines(points),
            ["# TYPE _9_x counter", counter, "# TYPE g gauge", "g -Inf 5"]
        );
    }

    #[rstest]
    #[case(12345678901.25, "1.23457e+10")]
    #[case(1e6, "1e+06")]
    #[case(999999.5, "1e+06")]
    #[case(999999.0, "999999")]
    #[case(-9999.75, "-9999.75")]
    #[case(0.000123456789, "0.000123457")]
    #[case(0.00001, "1e-05")]
    #[case(0.0, "0")]
    #[case(f64::MAX, "1.79769e+308")]
    #[case(f64::NAN, "NaN")]
    fn a_double_has_six_digits(#[case] value: f64, #[case] text: &str) {
        assert_eq!(Number::Float(value).to_string(), text);
    }

    #[rstest]
    #[case::indexed(&[], 2)]
    #[case::unindexed(&["port"], 1)]
    fn only_an_index_keeps_records_apart(#[case] unindexed: &[&str], #[case] series: usize) {
        let mut registry = Registry::default();
        for port in ["p0", "p1"] {
            let point = Point {
                name: "n".into(),
                labels: vec![Label::new("port", port)],
                reading: Some(Reading::Byte(65)),
                unindexed: unindexed.iter().map(ToString::to_string).collect(),
                ..Point::default()
            };
            registry.insert(Sample::new(point, &[]).unwrap());
        }
        let text = registry.to_string();
        assert_eq!(text.matches("n{").count(), series);
        assert!(text.ends_with("n{port=\"p1\"} 65 0\n"), "{text}");
    }

    #[test]
    fn buckets_are_cumulative_and_end_at_infinity() {
        let buckets = Buckets {
            bounds: vec![0.5],
            counts: vec![2, 1],
            sum: 3.5,
        };
        let expected = [
            "# TYPE h histogram",
            r#"h_bucket{le="0.5"} 2 5"#,
            r#"h_bucket{le="+Inf"} 3 5"#,
            "h_sum 3.5 5",
            "h_count 3 5",
        ];
        assert_eq!(
            lines(vec![("h", Vec::new(), Reading::Histogram(buckets))]),
            expected
        );
    }
}
