//! Typed events as series. No source says whether or how they become series, so they may stay
//! away; but a number under one of our field names must be one that was published.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use doca_hil_receivers::prometheus::Value as Number;

use doca_hil_reports::Family;

use super::point::{Arrivals, Point};
use super::published::Format;
use super::series::EVENTS_IN_A_BLOCK;
use super::typed::INDEX_FIELD;
use super::{Delivery, Route};
use crate::steps::delivery::Hop;
use crate::steps::exporter::{Column, FieldType, RecordType, Value};
use crate::steps::ledger::Ledger;
use crate::{Outcome, Stop, expect_that};

const FIELD_PREFIX: &str = "field_";

impl Route {
    /// A text that tells the records apart, and a field of every type with values at its edges. In a
    /// scrape, 8-bit fields have a case of their own.
    pub fn event_of_every_type(self) -> RecordType {
        let number = |&kind: &FieldType| {
            Column::new(format!("{FIELD_PREFIX}{kind:?}").to_lowercase(), kind, 1).with_edges()
        };
        let numbers = FieldType::ALL
            .iter()
            .filter(|kind| **kind != FieldType::Char && (kind.size() > 1 || !self.is_scraped()))
            .map(number);
        let text = Column::new(INDEX_FIELD, FieldType::Char, 16).repeating_after(EVENTS_IN_A_BLOCK);
        RecordType::new("doca_hil_event", numbers.chain([text]))
    }
}

/// Any mapping keeps a double's precision, or a float's for a float, as far as the format does.
fn carries(format: Format, seen: Number, kind: FieldType, published: Number) -> bool {
    format.for_events().carries(seen, published)
        || (kind == FieldType::Float && seen.as_f64() as f32 == published.as_f64() as f32)
}

struct PublishedEvents<'a> {
    layout: &'a RecordType,
    format: Format,
    ledger: Ledger,
    /// The latest record that has each text.
    records: HashMap<String, u64>,
    /// For each record of the last two blocks, the number at each position.
    values: BTreeMap<u64, Vec<Option<Number>>>,
    names: BTreeSet<String>,
    has_text: bool,
    /// The route gives each record series of its own, so none may be merged away.
    keeps_records_apart: bool,
    wrong: Option<String>,
}

impl<'a> PublishedEvents<'a> {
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
            (
                sequence,
                fields.map(|(_, values)| number(sequence, values)).collect(),
            )
        };
        let first = ledger.sent().saturating_sub(2 * EVENTS_IN_A_BLOCK);
        Self {
            layout,
            format,
            values: (first..ledger.sent()).map(record).collect(),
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
        let record_had_it = |record: Option<u64>| {
            record
                .and_then(|it| self.values.get(&it))
                .is_some_and(had_it)
        };
        match record {
            None if self.values.values().any(had_it) => {}
            // The series may still show the record that had this text before.
            Some(record) if record_had_it(record.checked_sub(EVENTS_IN_A_BLOCK)) => {}
            Some(record) if record_had_it(Some(record)) => {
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

impl Delivery<'_> {
    /// Waits for what has been published, and expects each number that came out under a field of
    /// `layout` to be that of an event in `ledger`. Says which series the events became.
    pub fn expect_only_published_values(
        &mut self,
        layout: &RecordType,
        ledger: &Ledger,
        step: &str,
    ) -> Outcome<String> {
        let mut events = PublishedEvents::new(layout, self.plan.route.format(), ledger.unseen());
        self.await_flushed(|arrivals| {
            events.note(arrivals);
            events.is_settled()
        })?;
        self.reconcile()?;

        let is_right = events.is_settled() && events.wrong.is_none();
        expect_that(is_right, || match &events.wrong {
            Some(words) => Stop::malfunction(words)
                .titled("values of series are changed")
                .of_family(Family::Values),
            None => {
                let balance = events.ledger.balance();
                let (title, family) = balance.symptom();
                Stop::malfunction(balance).titled(title).of_family(family)
            }
        })
        .or_else(|stop| self.blame(stop.during(step), Hop::Call))?;
        let names = Vec::from_iter(events.names).join(", ");
        Ok(match (names.is_empty(), events.has_text) {
            (true, _) => "not exported".into(),
            (false, true) => format!("{names}, with text as labels"),
            (false, false) => names,
        })
    }

    /// Waits until a series of one of these fields comes out, and gives the value of each that did.
    pub fn await_fields<'f>(&mut self, fields: &[&'f str]) -> Outcome<BTreeMap<&'f str, Number>> {
        let mut seen = BTreeMap::new();
        self.sink.gather(|arrivals| {
            for point in arrivals.points {
                let field = fields.iter().find(|field| point.name.ends_with(**field));
                seen.extend(field.map(|&field| (field, point.value)));
            }
            Ok(!seen.is_empty())
        })?;
        Ok(seen)
    }
}
