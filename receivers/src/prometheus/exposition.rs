//! A strict reader of Prometheus's text format, version 0.0.4.
//!
//! It is our own because the permissively licensed ones skip bad lines and round integers.

use std::collections::{HashMap, HashSet};

use super::{Labels, MOST_PARTS, MetricType, Sample, Value, too_many_parts};
use crate::Finding;
use crate::FindingKind::{Malformed, Truncated};
use crate::findings::Findings;

const BLANK: [char; 2] = [' ', '\t'];

type Problem = &'static str;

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
    let (mut reader, findings) = (Reader::default(), Findings::default());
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
struct Reader<'a> {
    samples: Vec<Sample>,
    types: HashMap<&'a str, MetricType>,
    helped: HashSet<&'a str>,
    sampled: HashSet<&'a str>,
    series: HashSet<(&'a str, Labels)>,
}

impl<'a> Reader<'a> {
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
        let family = word(&mut rest);
        if family.is_empty() || name(&mut { family }, true) != family {
            return Err("an illegal metric name");
        }
        if keyword == "HELP" {
            return self
                .helped
                .insert(family)
                .then_some(())
                .ok_or("a second HELP line");
        }
        let declared = match rest.trim_start_matches(BLANK) {
            "counter" => MetricType::Counter,
            "gauge" => MetricType::Gauge,
            "histogram" => MetricType::Histogram,
            "summary" => MetricType::Summary,
            "untyped" => MetricType::Untyped,
            _ => return Err("an unknown type"),
        };
        if self.types.insert(family, declared).is_some() {
            return Err("a second TYPE line");
        }
        let mut names = suffixes(declared)
            .iter()
            .map(|suffix| format!("{family}{suffix}"));
        if self.sampled.contains(family) || names.any(|name| self.sampled.contains(name.as_str())) {
            return Err("a TYPE line after its samples");
        }
        Ok(())
    }

    fn sample(&mut self, mut rest: &'a str) -> Result<(), Problem> {
        let name = name(&mut rest, true);
        if name.is_empty() || !(rest.is_empty() || rest.starts_with([' ', '\t', '{'])) {
            return Err("an illegal metric name");
        }
        let labels = if skip(&mut rest, '{') {
            labels(&mut rest)?
        } else {
            Labels::new()
        };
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
        let sample = Sample {
            name: name.to_owned(),
            labels,
            value,
            timestamp_ms,
            declared_type: self.type_of(name),
        };

        let mut identity = sample.labels.clone();
        identity.retain(|_, value| !value.is_empty());
        let is_bucket =
            sample.declared_type == Some(MetricType::Histogram) && name.ends_with("_bucket");
        let bound = sample.bound().filter(|_| name.ends_with("_bucket"));
        identity.extend(bound.map(|bound| ("le".to_owned(), bound.to_string())));
        self.sampled.insert(name);
        self.samples.push(sample);
        if is_bucket && bound.is_none() {
            return Err("a bucket has no numeric bound");
        }
        self.series
            .insert((name, identity))
            .then_some(())
            .ok_or("a repeated series")
    }

    fn type_of(&self, name: &str) -> Option<MetricType> {
        self.types.get(name).copied().or_else(|| {
            let (family, suffix) = name.split_at(name.rfind('_')?);
            self.types
                .get(family)
                .copied()
                .filter(|&declared| suffixes(declared).contains(&suffix))
        })
    }
}

fn suffixes(declared: MetricType) -> &'static [&'static str] {
    match declared {
        MetricType::Histogram => &["_bucket", "_sum", "_count"],
        MetricType::Summary => &["_sum", "_count"],
        _ => &[],
    }
}

/// Reads from after `{` through `}`.
fn labels(rest: &mut &str) -> Result<Labels, Problem> {
    let mut labels = Labels::new();
    while !skip(rest, '}') {
        let label = name(rest, false);
        if label.is_empty() || label == "__name__" || !skip(rest, '=') {
            return Err("an illegal label name");
        }
        if labels.insert(label.to_owned(), quoted(rest)?).is_some() {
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
mod tests {
    use proptest::prelude::*;
    use rstest::rstest;

    use super::*;

    const CLEAN: &str = "# HELP h Any \\ text.\n# TYPE h histogram\nh_bucket{le=\"1e+06\",} 1 17\n\
        h_bucket { le = \"+Inf\" } 2\n\n  h_sum -0\nh_count 2.000\n# note\n\
        # TYPE a:b counter\na:b{x=\"x,y=z\"} 18446744073709551615\nn NaN -1\n";

    #[test]
    fn legal_spellings_are_read_exactly() {
        let (samples, findings) = parse(CLEAN.as_bytes());
        assert_eq!(findings, []);
        assert_eq!(
            (samples[0].bound(), samples[0].timestamp_ms),
            (Some(1e6), Some(17))
        );
        assert_eq!(samples[1].bound(), Some(f64::INFINITY));
        assert!(samples[2].value.as_f64().is_sign_negative());
        assert_eq!(
            (samples[3].value, samples[3].declared_type),
            (Value::Integer(2), Some(MetricType::Histogram))
        );
        assert_eq!(
            (samples[4].label("x"), samples[4].value),
            (Some("x,y=z"), Value::Integer(u64::MAX.into()))
        );
        assert!(samples[5].value.as_f64().is_nan() && samples[5].declared_type.is_none());
    }

    #[rstest]
    #[case(b"a 12", "no line feed")]
    #[case(b"a{x=\"\xff\"} 1\n", "not UTF-8")]
    #[case(b"a{x=\"say \"hi\"\"} 1\n", "closing quote")]
    #[case(b"a{x=\"c:\\dir\"} 1\n", "unknown escape")]
    #[case(b"a{x=\"open} 1\n", "not closed")]
    #[case(b"a{x=1} 1\n", "no quotes")]
    #[case(b"a{x=\"1\",x=\"2\"} 1\n", "repeated label")]
    #[case(b"a{x-y=\"1\"} 1\n", "label name")]
    #[case(b"a.b 1\n", "metric name")]
    #[case(b"1a 1\n", "metric name")]
    #[case(b"a\n", "not a number")]
    #[case(b"a -nan\n", "not a number")]
    #[case(b"a 1e999\n", "not a number")]
    #[case(b"a 1 1.5\n", "timestamp")]
    #[case(b"a 1 2 3\n", "after the timestamp")]
    #[case(b"a{x=\"1\",y=\"2\"} 1\na{y=\"2\",x=\"1\"} 2\n", "repeated series")]
    #[case(
        b"h_bucket{le=\"1e3\"} 1\nh_bucket{le=\"1000\"} 1\n",
        "repeated series"
    )]
    #[case(b"# TYPE a gauge\n# TYPE a gauge\n", "second TYPE")]
    #[case(b"# HELP a x\n# HELP a x\n", "second HELP")]
    #[case(b"h_sum 1\n# TYPE h histogram\n", "after its samples")]
    #[case(b"# TYPE h histogram\nh_bucket 1\n", "no numeric bound")]
    #[case(b"# TYPE a meter\n", "unknown type")]
    fn a_broken_rule_is_one_finding(#[case] text: &[u8], #[case] problem: &str) {
        let (_, findings) = parse(text);
        assert!(
            matches!(&findings[..], [only] if only.detail.contains(problem)),
            "{findings:?}"
        );
    }

    #[test]
    fn a_scrape_of_too_many_samples_is_past_our_limit_and_no_fault_of_its_sender() {
        let scrape = "a{b=\"c\"} 1\n".repeat(MOST_PARTS / 2 + 1);
        assert_eq!(parse(scrape.as_bytes()), (vec![], vec![too_many_parts()]));
        assert!(!too_many_parts().kind.blames_sender());
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn any_label_and_integer_survive(text in "(?s)[\\\\\"\n,{}= #n]{0,6}.{0,6}", number: u64) {
            let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            let (samples, findings) = parse(format!("a{{x=\"{escaped}\"}} {number}\n").as_bytes());
            prop_assert_eq!(findings, []);
            prop_assert_eq!(samples[0].label("x"), Some(text.as_str()));
            prop_assert_eq!(samples[0].value.as_integer(), Some(number.into()));
        }

        #[test]
        fn no_line_of_a_damaged_scrape_is_dropped_in_silence(
            damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..8),
            length in 0..=CLEAN.len(),
        ) {
            let mut text = CLEAN.as_bytes().to_vec();
            for (place, byte) in damage {
                *place.get_mut(&mut text) = byte;
            }
            text.truncate(length);
            let (samples, findings) = parse(&text);
            let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
            let expected = lines.filter(|line| line.first().is_some_and(|&first| first != b'#')).count();
            let reported: u64 = findings.iter().map(|finding| finding.count).sum();
            prop_assert!(samples.len() + reported as usize >= expected);
        }
    }
}
