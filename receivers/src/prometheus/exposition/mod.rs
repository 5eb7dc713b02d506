//! A strict reader of Prometheus's text format, version 0.0.4, and of the quoted names that came later.
//!
//! It is our own because the permissively licensed ones skip bad lines and round integers.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::{Labels, MOST_PARTS, MetricType, Sample, Value, too_many_parts};
use crate::Finding;
use crate::FindingKind::{Malformed, Truncated};
use crate::findings::Findings;

const BLANK: [char; 2] = [' ', '\t'];

type Problem = &'static str;
/// A metric's name. Only a quoted one needs a copy.
type Name<'a> = Cow<'a, str>;

/// Gives every sample that can be read, and a finding for each line that breaks the format.
pub fn parse(text: &[u8]) -> (Vec<Sample>, Vec<Finding>) {
    // A line has at most one sample, and each label has its sign.
    if text
        .iter()
        .filter(|byte| matches!(byte, b'\n' | b'='))
        .count()
        > MOST_PARTS
    {
        return (Vec::new(), vec![too_many_parts()]);
    }
    let (mut reader, findings) = (Lines::default(), Findings::default());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let outcome = match line.strip_suffix(b"\n").map(str::from_utf8) {
            // A value that is cut short would read as another value.
            None => Err((Truncated, "the last line has no line feed")),
            Some(Err(_)) => Err((Malformed, "not UTF-8")),
            Some(Ok(line)) => reader
                .line(line.trim_matches(BLANK))
                .map_err(|problem| (Malformed, problem)),
        };
        if let Err((kind, problem)) = outcome {
            let start = String::from_utf8_lossy(&line[..line.len().min(200)]);
            findings.add(kind.because(format!("{problem}: {:?}", start.trim_end_matches('\n'))));
        }
    }
    (reader.samples, findings.all())
}

#[derive(Default)]
struct Lines<'a> {
    samples: Vec<Sample>,
    types: HashMap<Name<'a>, MetricType>,
    helped: HashSet<Name<'a>>,
    sampled: HashSet<Name<'a>>,
    series: HashSet<(Name<'a>, Vec<u8>)>,
    /// The run of lines that each family was first seen in, and the run that is being read.
    runs: HashMap<String, usize>,
    run: (usize, String),
}

impl<'a> Lines<'a> {
    fn line(&mut self, line: &'a str) -> Result<(), Problem> {
        match line.strip_prefix('#') {
            Some(comment) => self.comment(comment),
            None if line.is_empty() => Ok(()),
            None => self.sample(line),
        }
    }

    fn comment(&mut self, mut rest: &'a str) -> Result<(), Problem> {
        let keyword = word(&mut rest);
        if keyword != "HELP" && keyword != "TYPE" {
            return Ok(());
        }
        rest = rest.trim_start_matches(BLANK);
        let family = any_name(&mut rest, true)?;
        if family.is_empty() || !(rest.is_empty() || rest.starts_with(BLANK)) {
            return Err("an illegal metric name");
        }
        let joined = self.join(&family, &family);
        if keyword == "HELP" {
            if !self.helped.insert(family) {
                return Err("a second HELP line");
            }
            return check_help(rest).and(joined);
        }
        let declared = match rest.trim_start_matches(BLANK) {
            "counter" => MetricType::Counter,
            "gauge" => MetricType::Gauge,
            "histogram" => MetricType::Histogram,
            "summary" => MetricType::Summary,
            "untyped" => MetricType::Untyped,
            _ => return Err("an unknown type"),
        };
        if self.types.insert(family.clone(), declared).is_some() {
            return Err("a second TYPE line");
        }
        let mut names = suffixes(declared)
            .iter()
            .map(|suffix| format!("{family}{suffix}"));
        if self.sampled.contains(&family) || names.any(|name| self.sampled.contains(name.as_str()))
        {
            return Err("a TYPE line after its samples");
        }
        joined
    }

    /// All the lines of a family must stand together. Families of one `stem` may mix.
    fn join(&mut self, family: &str, stem: &str) -> Result<(), Problem> {
        if self.run.1 != stem {
            self.run = (self.run.0 + 1, stem.to_owned());
        }
        match self.runs.get_mut(family) {
            Some(run) if *run == self.run.0 => return Ok(()),
            Some(run) => *run = self.run.0,
            None => {
                self.runs.insert(family.to_owned(), self.run.0);
                return Ok(());
            }
        }
        Err("a family whose lines do not stand together")
    }

    fn sample(&mut self, mut rest: &'a str) -> Result<(), Problem> {
        let mut name = Name::from(name(&mut rest, true));
        let may_follow: &[char] = if name.is_empty() {
            &['{']
        } else {
            &[' ', '\t', '{']
        };
        if !(rest.is_empty() || rest.starts_with(may_follow)) {
            return Err("an illegal metric name");
        }
        let labels = if skip(&mut rest, '{') {
            labels(&mut rest, &mut name)?
        } else {
            Labels::new()
        };
        if name.is_empty() {
            return Err("an illegal metric name");
        }
        let value = Value::parse(word(&mut rest)).ok_or("the value is not a number")?;
        let timestamp_ms = match word(&mut rest) {
            "" => None,
            stamp => Some(
                stamp
                    .parse()
                    .map_err(|_| "the timestamp is not an integer")?,
            ),
        };
        if !rest.is_empty() {
            return Err("text after the timestamp");
        }
        let declared = self.declared(&name);
        let joined = match declared {
            Some((family, _)) => self.join(family, family),
            // With no TYPE line, nothing says whether these are the parts of one histogram.
            None => {
                let mut parts = suffixes(MetricType::Histogram).iter();
                let stem = parts.find_map(|suffix| name.strip_suffix(suffix));
                self.join(&name, stem.unwrap_or(&name))
            }
        };
        let sample = Sample {
            name: name.to_string(),
            labels,
            value,
            timestamp_ms,
            declared_type: declared.map(|(_, declared)| declared),
        };

        let is_bucket =
            sample.declared_type == Some(MetricType::Histogram) && name.ends_with("_bucket");
        let bound = sample.bound().filter(|_| name.ends_with("_bucket"));
        let identity = identity(&sample.labels, bound);
        let quantile = sample.label("quantile");
        let has_bad_quantile = sample.declared_type == Some(MetricType::Summary)
            && quantile.is_some_and(|it| Value::parse(it).is_none());
        self.sampled.insert(name.clone());
        self.samples.push(sample);
        if is_bucket && bound.is_none() {
            return Err("a bucket has no numeric bound");
        }
        if has_bad_quantile {
            return Err("a quantile is not a number");
        }
        if !self.series.insert((name, identity)) {
            return Err("a repeated series");
        }
        joined
    }

    /// The family that a TYPE line has put this name into, and its type.
    fn declared<'n>(&self, name: &'n str) -> Option<(&'n str, MetricType)> {
        let own = self.types.get(name).map(|&declared| (name, declared));
        own.or_else(|| {
            let (family, suffix) = name.split_at(name.rfind('_')?);
            let declared = *self.types.get(family)?;
            let is_its_part = suffixes(declared).contains(&suffix);
            is_its_part.then_some((family, declared))
        })
    }
}

/// What tells a series from others of its name. An empty label is an absent one, and a bound is a number.
fn identity(labels: &Labels, bound: Option<f64>) -> Vec<u8> {
    /// No UTF-8 text holds it.
    const END: u8 = 0xff;
    let (mut identity, bound) = (Vec::new(), bound.map(|it| it.to_string()));
    for (name, value) in labels.iter().filter(|(_, value)| !value.is_empty()) {
        let value = bound.as_ref().filter(|_| name == "le").unwrap_or(value);
        for text in [name, value] {
            identity.extend_from_slice(text.as_bytes());
            identity.push(END);
        }
    }
    identity
}

fn check_help(text: &str) -> Result<(), Problem> {
    let mut chars = text.chars();
    while chars.any(|it| it == '\\') {
        if !matches!(chars.next(), Some('\\' | 'n' | '"')) {
            return Err("an unknown escape in a HELP line");
        }
    }
    Ok(())
}

fn suffixes(declared: MetricType) -> &'static [&'static str] {
    match declared {
        MetricType::Histogram => &["_bucket", "_sum", "_count"],
        MetricType::Summary => &["_sum", "_count"],
        _ => &[],
    }
}

/// Reads from after `{` through `}`. A quoted text with no value is the name of the `metric`.
fn labels(rest: &mut &str, metric: &mut Name) -> Result<Labels, Problem> {
    let mut labels = Labels::new();
    while !skip(rest, '}') {
        let is_quoted = rest.starts_with('"');
        let label = any_name(rest, false)?.into_owned();
        let has_value = skip(rest, '=');
        if is_quoted && !has_value && metric.is_empty() {
            *metric = label.into();
        } else if label.is_empty() || label == "__name__" || !has_value {
            return Err("an illegal label name");
        } else if labels.insert(label, quoted(rest)?).is_some() {
            return Err("a repeated label");
        }
        if !skip(rest, ',') && !rest.starts_with('}') {
            return Err("text after a label's closing quote");
        }
    }
    Ok(labels)
}

fn quoted(rest: &mut &str) -> Result<String, Problem> {
    if !skip(rest, '"') {
        return Err("a label's value has no quotes");
    }
    let (mut value, mut chars) = (String::new(), rest.chars());
    loop {
        match chars.next().ok_or("a label's value is not closed")? {
            '"' => break,
            '\\' => value.push(match chars.next() {
                Some('n') => '\n',
                Some(same @ ('\\' | '"')) => same,
                _ => return Err("an unknown escape"),
            }),
            other => value.push(other),
        }
    }
    *rest = chars.as_str();
    Ok(value)
}

/// Skips blanks, and `symbol` if it comes next.
fn skip(rest: &mut &str, symbol: char) -> bool {
    *rest = rest.trim_start_matches(BLANK);
    rest.strip_prefix(symbol)
        .map(|after| *rest = after)
        .is_some()
}

fn any_name<'a>(rest: &mut &'a str, allow_colon: bool) -> Result<Name<'a>, Problem> {
    match rest.starts_with('"') {
        true => quoted(rest).map(Name::from),
        false => Ok(name(rest, allow_colon).into()),
    }
}

fn name<'a>(rest: &mut &'a str, allow_colon: bool) -> &'a str {
    let legal = |c: char| c.is_ascii_alphanumeric() || c == '_' || allow_colon && c == ':';
    if rest.starts_with(|c: char| c.is_ascii_digit()) {
        ""
    } else {
        take_while(rest, legal)
    }
}

fn word<'a>(rest: &mut &'a str) -> &'a str {
    *rest = rest.trim_start_matches(BLANK);
    take_while(rest, |c| !BLANK.contains(&c))
}

fn take_while<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
    taken
}

#[cfg(test)]
mod tests;
