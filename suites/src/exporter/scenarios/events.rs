//! Typed events as series. No source says whether or how they become series.

use doca_hil_harness::delivery::signals::{Publisher, Route, blocks};
use doca_hil_harness::exporter::{Column, FieldType, PrivateSchema, build_type, events};
use doca_hil_harness::ledger::Ledger;
use doca_hil_harness::prelude::*;

/// As characters these are letters, so a scrape that prints them so cannot be parsed.
const BYTES: [(&str, FieldType, u8); 4] = [
    ("doca_hil_byte_bool", FieldType::Bool, 1),
    ("doca_hil_byte_int8", FieldType::Int8, b'A'),
    ("doca_hil_byte_uint8", FieldType::UInt8, b'B'),
    ("doca_hil_byte_uchar", FieldType::UChar, b'C'),
];

/// Reports one typed event with a field of every type, then the run's number of them, and records
/// which series they become. They need become none, but a value that comes out must be theirs.
pub fn observe_typed_events(dut: &Dut, route: Route) -> Outcome {
    let register = |schema: &PrivateSchema| schema.register(route.event_of_every_type());
    let (mut run, typed) = route.beside_events().open_with(dut, register)?;
    let mut ledger = Ledger::new(dut.marker(), "events");
    let many = blocks(events(dut)).map(|count| ("many events", count));
    let mut of_the_first_block = None;
    for (step, count) in [("one event", 1)].into_iter().chain(many) {
        let earlier = ledger.sent();
        let mut report = |publisher: &mut Publisher, count| {
            typed.publish(publisher.source(), &mut ledger, count)?;
            legal(publisher.source().flush())
        };
        if earlier > 0 && route.is_scraped() {
            run.publish_block_while_read(count, report)?;
        } else {
            // A receiver of pushes reads on threads of its own.
            report(&mut run, count)?;
        }
        // When this plain record has arrived, the events should have too.
        run.publish_plain(1)?;
        run.flush()?;

        ledger.allow_loss(0..earlier);
        let series = run.expect_only_published_values(&typed.layout, &ledger, step)?;
        if earlier > 0 {
            let first = of_the_first_block.get_or_insert_with(|| series.clone());
            if *first != series {
                let stop = Stop::malfunction("later events come out otherwise than the first did");
                return Err(stop.values(first, series));
            }
        }
        match series.as_str() {
            "not exported" => dut.observe_loss(step, series),
            _ => dut.observe(step, series),
        }
    }
    run.expect_clean_destroy()
}

/// Reports an event of 8-bit fields, and expects a scrape that shows them to show their numbers.
pub fn expect_bytes_as_numbers(dut: &Dut, route: Route) -> Outcome {
    let columns = BYTES.map(|(name, kind, _)| Column::new(name, kind, 1));
    let (mut run, bytes) = route.typed_events().open_with(dut, |schema| {
        legal(schema.add_type("doca_hil_bytes", &build_type(dut.exporter()?, &columns)?))
    })?;
    legal(run.source().report(bytes, &BYTES.map(|(.., value)| value)))?;
    run.expect_one_more_to_arrive()?;
    run.expect_well_formed_messages()?;

    let scraped = run.await_fields(&BYTES.map(|(name, ..)| name))?;
    if scraped.is_empty() {
        dut.leave_sources();
        dut.observe("typed events", "their 8-bit fields are not exported");
    }
    for (name, _, published) in BYTES {
        let Some(value) = scraped.get(name) else {
            continue;
        };
        expect_that(value.as_integer() == Some(published.into()), || {
            Stop::malfunction(format!("{name} is scraped with another value"))
                .values(published, value)
        })?;
    }
    run.expect_clean_destroy()
}
