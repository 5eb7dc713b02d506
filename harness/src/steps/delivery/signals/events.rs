//! Typed events as series. No source says whether or how they become series, so they may stay
//! away; but a number under one of our field names must be one that was published.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use doca_hil_receivers::prometheus::Value as Number;

use super::book::Format;
use super::delivery::TYPED_EVENTS;
use super::point::{Arrivals, Point};
use super::typed::{INDEX_FIELD, add_type};
use super::{Publisher, Route};
use crate::steps::delivery::Hop;
use crate::steps::exporter::{Column, FieldType, RecordType, Value, events};
use crate::steps::ledger::Ledger;
use crate::{Dut, Outcome, Stop, expect_that, legal};

const FIELD_PREFIX: &str = "field_";
/// As characters these are letters, so a scrape that prints them so cannot be parsed.
const BYTES: [(&str, FieldType, u8); 4] = [
    ("doca_hil_byte_bool", FieldType::Bool, 1),
    ("doca_hil_byte_int8", FieldType::Int8, b'A'),
    ("doca_hil_byte_uint8", FieldType::UInt8, b'B'),
    ("doca_hil_byte_uchar", FieldType::UChar, b'C'),
];

/// A text that tells the records apart, and a field of every type with values at its edges. In a
/// scrape, 8-bit fields have a case of their own.
fn smoke_event_type(format: Format) -> RecordType {
    let number = |&kind: &FieldType| {
        Column::new(format!("{FIELD_PREFIX}{kind:?}").to_lowercase(), kind, 1).with_edges()
    };
    let numbers = FieldType::ALL
        .iter()
        .filter(|kind| **kind != FieldType::Char && (kind.size() > 1 || format != Format::Scrape))
        .map(number);
    let text = Column::new(INDEX_FIELD, FieldType::Char, 16);
    RecordType::new("doca_hil_event", numbers.chain([text]))
}

/// Any mapping keeps a double's precision, or a float's for a float, as far as the format does.
fn carries(format: Format, seen: Number, kind: FieldType, published: Number) -> bool {
    format.for_events().carries(seen, published)
        || (kind == FieldType::Float && seen.as_f64() as f32 == published.as_f64() as f32)
}

struct EventBook<'a> {
    layout: &'a RecordType,
    format: Format,
    ledger: Ledger,
    /// The record that each text belongs to.
    records: HashMap<String, u64>,
    /// For each record, the number at each position.
    values: Vec<Vec<Option<Number>>>,
    names: BTreeSet<String>,
    has_text: bool,
    /// The route gives each record series of its own, so none may be merged away.
    keeps_records_apart: bool,
    wrong: Option<String>,
}

impl<'a> EventBook<'a> {
    fn new(layout: &'a RecordType, format: Format, ledger: Ledger) -> Self {
        let mut records = HashMap::new();
        let mut number = |sequence, values: Vec<Value>| match values.into_iter().next()? {
            Value::Text(text) => {
                records.insert(text, sequence);
                None
            }
            Value::Bool(flag) => Some(Number::Integer(flag.into())),
            Value::Signed(number) => Some(Number::Integer(number.into())),
            Value::Unsigned(number) => Some(Number::Integer(number.into())),
            Value::Float(number) => Some(Number::Float(number)),
        };
        let record = |sequence| {
            let fields = layout.values(ledger.stamp(sequence)).into_iter();
            fields.map(|(_, values)| number(sequence, values)).collect()
        };
        Self {
            layout,
            format,
            values: (0..ledger.sent()).map(record).collect(),
            ledger,
            records,
            names: BTreeSet::new(),
            has_text: false,
            keeps_records_apart: false,
            wrong: None,
        }
    }

    fn note(&mut self, arrivals: &Arrivals) {
        let seen = arrivals.points.iter().filter_map(|point| self.see(point));
        let records: HashSet<u64> = seen.collect();
        self.has_text |= !records.is_empty();
        // A scrape may show the text of the one record that it keeps.
        self.keeps_records_apart |= records.len() > usize::from(self.format == Format::Scrape);
    }

    /// Gives the record that the point's text names.
    fn see(&mut self, point: &Point) -> Option<u64> {
        let is_its = |column: &Column| {
            column.name.starts_with(FIELD_PREFIX) && point.name.ends_with(&column.name)
        };
        let position = self.layout.columns().iter().position(is_its)?;
        let column = &self.layout.columns()[position];
        self.names.insert(point.name.replace(&column.name, "FIELD"));
        let had_it = |values: &Vec<Option<Number>>| {
            values[position].is_some_and(|it| carries(self.format, point.value, column.kind, it))
        };
        let record = point
            .labels
            .values()
            .find_map(|text| self.records.get(text))
            .copied();
        match record {
            None if self.values.iter().any(had_it) => {}
            Some(record) if had_it(&self.values[record as usize]) => {
                if !self.ledger.has_seen(record) {
                    self.ledger.see_intact(self.ledger.stamp(record));
                }
            }
            _ => {
                let whose =
                    record.map_or("any record".into(), |record| format!("record #{record}"));
                let words = format!(
                    "{} has {}, which {whose} did not have",
                    point.name, point.value
                );
                self.wrong.get_or_insert(words);
            }
        }
        record
    }

    fn is_settled(&self) -> bool {
        self.wrong.is_some() || !self.keeps_records_apart || self.ledger.is_complete()
    }
}

/// Reports one typed event, then the run's number of them, and records what the route makes of them.
pub fn follow_events(dut: &Dut, route: Route) -> Outcome {
    let (plan, format) = (route.beside_events(), route.format());
    let (mut run, typed) =
        plan.open_with(dut, |schema| schema.register(smoke_event_type(format)))?;
    let mut ledger = Ledger::new(dut.marker(), "events");
    for step in ["one event", "many events"] {
        let first = ledger.sent();
        let mut report = |publisher: &mut Publisher, count| {
            typed.publish(publisher.source(), &mut ledger, count)?;
            legal(publisher.source().flush())
        };
        match (first, format) {
            (0, _) => report(&mut run, 1)?,
            (_, Format::Scrape) => run.publish_while_read(report)?,
            // A receiver of pushes reads on threads of its own.
            _ => report(&mut run, events(dut))?,
        }
        // A counter, or else a plain event, shows when the events should have.
        run.publish_plain(1)?;
        run.flush()?;

        ledger.excuse(0..first);
        let mut events = EventBook::new(&typed.layout, format, ledger.unseen());
        let book = &mut run.publisher.book;
        run.sink.gather(|arrivals| {
            book.note(&arrivals);
            events.note(&arrivals);
            Ok(book.is_settled() && events.is_settled())
        })?;
        run.reconcile()?;

        let judged = expect_that(
            events.is_settled() && events.wrong.is_none(),
            || match &events.wrong {
                Some(words) => Stop::malfunction(words),
                None => Stop::malfunction(events.ledger.balance()),
            },
        );
        if let Err(stop) = judged {
            return run.blame(stop.during(step), Hop::Call);
        }
        let names = Vec::from_iter(events.names).join(", ");
        dut.observe(
            step,
            match (names.is_empty(), events.has_text) {
                (true, _) => "not exported".into(),
                (false, true) => format!("{names}, with text as labels"),
                (false, false) => names,
            },
        );
    }
    run.close()
}

/// Judges the clause that a scrape which shows the 8-bit fields of a typed event shows numbers.
pub fn expect_bytes_as_numbers(dut: &Dut, route: Route) -> Outcome {
    let columns = BYTES.map(|(name, kind, _)| Column::new(name, kind, 1));
    let register = |schema: &_| add_type(dut, schema, "doca_hil_bytes", &columns);
    let (mut run, bytes) = route.typed_events().open_with(dut, register)?;
    legal(run.source().report(bytes, &BYTES.map(|(.., value)| value)))?;
    run.fence()?;
    let well_formed = run.sink.expect_well_formed();
    well_formed.map_err(|stop| run.blame_last_sender(stop))?;

    let mut seen = BTreeMap::new();
    run.sink.gather(|arrivals| {
        for point in arrivals.points {
            let field = BYTES.iter().find(|(name, ..)| point.name.ends_with(name));
            seen.extend(field.map(|&(name, _, published)| (name, (published, point.value))));
        }
        Ok(!seen.is_empty())
    })?;
    if seen.is_empty() {
        dut.leave_sources();
        dut.observe(TYPED_EVENTS, "their 8-bit fields are not exported");
    }
    for (name, (published, value)) in seen {
        expect_that(value.as_integer() == Some(published.into()), || {
            Stop::malfunction(format!("{name} is scraped with another value"))
                .values(published, value)
        })?;
    }
    run.close()
}
