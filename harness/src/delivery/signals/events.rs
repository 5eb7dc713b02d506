//! Typed events as series. No source says whether or how they become series, so they may stay
//! away; but a number under one of our field names must be one that was published.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::book::Format;
use super::point::Point;
use super::{Publisher, Route};
use crate::delivery::Hop;
use crate::exporter::{Column, FieldType, RecordType, Value, events};
use crate::ledger::{Ledger, Stamp};
use crate::{Dut, Outcome, Stop, expect_that, legal};

const FIELD_PREFIX: &str = "field_";

/// A text that tells the records apart, and a field of every type with values at its edges.
fn smoke_event_type() -> RecordType {
    let number = |&kind: &FieldType| {
        Column::new(format!("{FIELD_PREFIX}{kind:?}").to_lowercase(), kind, 1).with_edges()
    };
    let numbers = FieldType::ALL
        .iter()
        .filter(|kind| **kind != FieldType::Char)
        .map(number);
    let text = Column::new("record", FieldType::Char, 16);
    RecordType::new("doca_hil_event", numbers.chain([text]))
}

/// The precision that any mapping keeps: a double's, or a float's for a float.
fn key(kind: FieldType, number: f64) -> u64 {
    let number = if kind == FieldType::Float {
        f64::from(number as f32)
    } else {
        number
    };
    if number.is_nan() {
        u64::MAX
    } else {
        (number + 0.0).to_bits()
    }
}

struct EventBook<'a> {
    layout: &'a RecordType,
    ledger: Ledger,
    /// The record that each text belongs to.
    records: HashMap<String, u64>,
    /// Each field's position, with a value and the record that had it.
    values: HashMap<(usize, u64), HashSet<u64>>,
    names: BTreeSet<String>,
    /// The route gives each record series of its own, so none may be merged away.
    keeps_records_apart: bool,
    wrong: Option<String>,
}

impl<'a> EventBook<'a> {
    fn new(layout: &'a RecordType, ledger: Ledger) -> Self {
        let mut book = Self {
            layout,
            ledger,
            records: HashMap::new(),
            values: HashMap::new(),
            names: BTreeSet::new(),
            keeps_records_apart: false,
            wrong: None,
        };
        (0..book.ledger.sent()).for_each(|sequence| book.enter(book.ledger.stamp(sequence)));
        book
    }

    fn enter(&mut self, stamp: Stamp) {
        for (position, (column, values)) in self.layout.values(stamp).into_iter().enumerate() {
            for value in values {
                let number = match value {
                    Value::Text(text) => {
                        self.records.insert(text, stamp.sequence);
                        continue;
                    }
                    Value::Bool(flag) => u8::from(flag).into(),
                    Value::Signed(number) => number as f64,
                    Value::Unsigned(number) => number as f64,
                    Value::Float(number) => number,
                };
                let holders = self.values.entry((position, key(column.kind, number)));
                holders.or_default().insert(stamp.sequence);
            }
        }
    }

    fn see(&mut self, point: &Point) {
        let is_its = |column: &Column| {
            column.name.starts_with(FIELD_PREFIX) && point.name.ends_with(&column.name)
        };
        let Some(position) = self.layout.columns().iter().position(is_its) else {
            return;
        };
        let column = &self.layout.columns()[position];
        self.names.insert(point.name.replace(&column.name, "FIELD"));
        let holders = self
            .values
            .get(&(position, key(column.kind, point.value.as_f64())));
        let record = point
            .labels
            .values()
            .find_map(|text| self.records.get(text))
            .copied();
        self.keeps_records_apart |= record.is_some();
        match (holders, record) {
            (Some(_), None) => {}
            (Some(holders), Some(record)) if holders.contains(&record) => {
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
    }

    fn is_settled(&self) -> bool {
        self.wrong.is_some() || !self.keeps_records_apart || self.ledger.is_complete()
    }
}

/// Reports one typed event, then the run's number of them, and records what the route makes of them.
pub fn follow_events(dut: &Dut, route: Route) -> Outcome {
    let plan = route.events();
    let (mut run, typed) = plan.open_with(dut, |schema| schema.register(smoke_event_type()))?;
    let mut ledger = Ledger::new(dut.marker(), "events");
    for step in ["one event", "many events"] {
        let first = ledger.sent();
        let mut report = |publisher: &mut Publisher, count| {
            typed.publish(publisher.source(), &mut ledger, count)?;
            legal(publisher.source().flush())
        };
        match (first, route.format()) {
            (0, _) => report(&mut run, 1)?,
            (_, Format::Scrape) => run.publish_while_read(report)?,
            // A receiver of pushes reads on threads of its own.
            _ => report(&mut run, events(dut))?,
        }
        // A counter is known to arrive, so it shows when the events should have.
        run.publish_plain(1)?;
        run.flush()?;

        ledger.excuse(0..first);
        let mut events = EventBook::new(&typed.layout, ledger.unseen());
        let book = &mut run.publisher.book;
        run.sink.gather(|arrivals| {
            book.note(&arrivals);
            arrivals.points.iter().for_each(|point| events.see(point));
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
            match (names.is_empty(), events.keeps_records_apart) {
                (true, _) => "not exported".into(),
                (false, true) => format!("{names}, with text as labels"),
                (false, false) => names,
            },
        );
    }
    run.close()
}
