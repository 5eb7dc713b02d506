//! A program that publishes what the case did, and looks for one record at a receiver of its own.

use std::time::Duration;

use doca_hil_ffi::{Contents, TracedCall};

use super::calls::Replay;
use super::demand::{Arrival, ScrapedLine, Wanted};
use super::literal::{array, double, text};
use super::program::Program;

const RECEIVER: &str = include_str!("c/receiver.c");
/// Only DTS takes what goes over IPC. The others make the outcome depend on pauses, which no trace holds.
const NOT_REPRODUCED: [&str; 3] = [
    "_set_ipc_enabled",
    "_set_min_sample_interval_us",
    "_max_age",
];
/// How many messages of a request lie around a point's labels and its value.
const OTLP_DEPTH: u8 = 5;
const REMOTE_WRITE_DEPTH: u8 = 1;

impl Wanted {
    pub(super) fn program(
        &self,
        calls: &[TracedCall],
        contents: &Contents,
        deadline: Duration,
    ) -> Option<Program> {
        let is_stored = matches!(self.arrival, Arrival::Stored(_));
        let is_beyond_us =
            |call: &TracedCall| NOT_REPRODUCED.iter().any(|it| call.function.ends_with(it));
        // Only the run has the receiver of a second output.
        if calls.iter().any(is_beyond_us) || (is_stored && !self.variables.is_empty()) {
            return None;
        }
        let mut replay = Replay::exact(contents, (!is_stored).then_some(&self.place));
        let steps = replay.steps(calls, "")?;
        let record = |bytes: &[u8]| format!("{}, {}", text(bytes), bytes.len());
        let (support, start, expected, test) = match &self.arrival {
            Arrival::Stored(bytes) => (
                include_str!("c/files.c"),
                None,
                "this record in the data files, unchanged",
                vec![format!(
                    "is_stored({}, {})",
                    replay.folder(&self.place)?,
                    record(bytes)
                )],
            ),
            Arrival::Flow(bytes) => (
                include_str!("c/netflow.c"),
                Some("start_collector();"),
                "this flow in a datagram, unchanged",
                vec![format!("was_received({})", record(bytes))],
            ),
            Arrival::Scraped { labels, lines } => (
                include_str!("c/scrape.c"),
                Some("close(bind_loopback(SOCK_STREAM));"),
                "this series in a scrape, with its labels and its last value",
                ["scrape()".into()]
                    .into_iter()
                    .chain(lines.iter().map(|line| scraped(labels, line)))
                    .collect(),
            ),
            Arrival::Pushed {
                labels,
                value,
                is_otlp,
            } => {
                // Its copy in a resource would pass for the record's own.
                let resources = || {
                    steps
                        .iter()
                        .filter(|step| step.contains("_add_resource_attribute"))
                };
                if labels
                    .iter()
                    .any(|(_, value)| resources().any(|step| step.contains(&text(value))))
                {
                    return None;
                }
                let pairs = labels
                    .iter()
                    .map(|(key, value)| format!("has_pair({}, {})", text(key), text(value)));
                let depth = if *is_otlp {
                    OTLP_DEPTH
                } else {
                    REMOTE_WRITE_DEPTH
                };
                let narrow = format!("in_the_point_of({}, {depth})", text(&labels.first()?.1));
                let number = value.iter().map(|value| has_number(value, *is_otlp));
                // OTLP may give a label to the resource or the scope.
                let tests = match is_otlp {
                    true => (["in_all_requests()".into()].into_iter().chain(pairs))
                        .chain(number.flat_map(|number| [narrow.clone(), number]))
                        .collect(),
                    false => [narrow].into_iter().chain(pairs).chain(number).collect(),
                };
                (
                    include_str!("c/push.c"),
                    Some("start_receiver();"),
                    "this record in a request, unchanged",
                    tests,
                )
            }
        };
        let mut body = Vec::from_iter(start.map(String::from));
        let set = |(name, value): &(String, String)| {
            format!("setenv({}, {}, 1);", text(name), replay.text(value))
        };
        body.extend(self.variables.iter().map(set));
        body.extend(steps);
        body.extend([
            String::new(),
            format!("expect({});", text(expected)),
            "int bug;".into(),
            format!(
                "do\n        bug = !({});",
                test.join(" &&\n                ")
            ),
            format!("while (bug && may_still_come({}));", deadline.as_secs()),
            "conclude_arrival(bug);".into(),
        ]);
        Some(replay.into_program(body, &[RECEIVER, support]))
    }
}

fn scraped(labels: &[(String, String)], line: &ScrapedLine) -> String {
    let escaped = |value: &str| {
        value
            .replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('\n', r"\n")
    };
    let labels = labels
        .iter()
        .map(|(name, value)| text(format!("{name}=\"{}\"", escaped(value))));
    // The real library prints six digits of a double.
    let error = if line.integer.is_some() { "0" } else { "5e-6" };
    format!(
        "has_line({}, {}, {}, {}, {error})",
        text(&line.name),
        array("const char *", labels, "NULL"),
        double(line.bound.map_or(f64::NAN, f64::from_bits)),
        double(f64::from_bits(line.value)),
    )
}

fn has_number(line: &ScrapedLine, is_otlp: bool) -> String {
    let value = f64::from_bits(line.value);
    let as_double = format!("has_number(&(double){{{}}})", double(value));
    let Some(exact) = line
        .integer
        .and_then(|it| i64::try_from(it).ok())
        .filter(|_| is_otlp)
    else {
        return as_double;
    };
    let as_integer = format!("has_number(&(int64_t){{{exact}}})");
    match value as i128 == exact.into() {
        true => format!("({as_integer} || {as_double})"),
        false => as_integer,
    }
}
