//! Typed events arrive once and unchanged.

use std::sync::Mutex;

use doca_hil_harness::exporter::{Column, FieldType, RecordType, Recording, Records, events};
use doca_hil_harness::prelude::*;

/// A single typed record reaches a data file unchanged.
#[case(
    clause = "FILE-001",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    route_smoke = true,
    catches = [
        "file-nothing-written",
        "file-first-record-lost",
        "file-double-loses-precision",
        "file-flush-keeps-buffer",
        "file-destroy-repeats-last-page",
    ],
)]
fn one_record_is_stored(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    typed.publish(&source, &mut recording.ledger, 1)?;
    recording.expect_all_stored([source], &typed).map(drop)
}

/// Each of many typed records reaches a data file once and unchanged.
#[case(
    clause = "FILE-002",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    catches = ["file-drops-rare-record"],
)]
fn many_records_are_stored(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    typed.publish(&source, &mut recording.ledger, events(dut))?;
    recording.expect_all_stored([source], &typed).map(drop)
}

/// No record is lost, repeated or changed while the buffer fills several times.
#[case(
    clause = "FILE-003",
    standing = Required,
    source = Source::MeaningOfData,
    catches = [
        "file-drops-rare-record",
        "file-flips-rare-bit",
        "file-loses-record-at-full-buffer",
        "file-repeats-record-at-full-buffer",
    ],
)]
fn several_buffers_of_records_are_stored(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    let count = recording.enough_for(4, &typed);
    typed.publish(&source, &mut recording.ledger, count)?;
    recording.expect_all_stored([source], &typed).map(drop)
}

/// A report of several records stores each of them, even if they are more than a buffer holds.
#[case(
    clause = "FILE-004",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_report"),
    catches = ["file-batch-drops-last", "file-batch-repeats-first", "file-batch-count-wraps"],
)]
fn batches_are_stored(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    let two_buffers = recording.enough_for(2, &typed);
    for count in [1, 2, 3, 100, 127, 128, 255, 256, 257, two_buffers, 1] {
        typed.publish_batch(&source, &mut recording.ledger, count)?;
    }
    recording.expect_all_stored([source], &typed).map(drop)
}

/// A field of each documented type is stored exactly, also at the edges of its range.
#[case(
    clause = "FILE-005",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-long-is-four-bytes"],
)]
fn every_field_type_is_stored(dut: &Dut) -> Outcome {
    let mut recording = Recording::new(dut)?;
    let typed = recording
        .schema
        .register(RecordType::of_every_field_type("scalars", 1))?;
    let source = recording.schema.launch()?;
    typed.publish(&source, &mut recording.ledger, Column::EDGE_CYCLE)?;
    // A type that is taken to be too wide shows only in a batch.
    typed.publish_batch(&source, &mut recording.ledger, Column::EDGE_CYCLE)?;
    recording.expect_all_stored([source], &typed).map(drop)
}

/// Every element of an array of each documented type is stored exactly.
#[case(
    clause = "FILE-006",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_field_set_array_len"),
    catches = ["file-array-length-wraps", "file-text-ends-at-nul"],
)]
fn arrays_are_stored(dut: &Dut) -> Outcome {
    for elements in [2, 3, 16, 257] {
        let mut recording = Recording::new(dut)?;
        let typed = recording
            .schema
            .register(RecordType::of_every_field_type("arrays", elements))?;
        let source = recording.schema.launch()?;
        typed.publish(&source, &mut recording.ledger, Column::EDGE_CYCLE)?;
        typed.publish_batch(&source, &mut recording.ledger, 2)?;
        let stored = recording.expect_all_stored([source], &typed);
        stored.map_err(|stop| stop.during(format!("arrays of {elements}")))?;
    }
    Ok(())
}

/// Records of several types, reported in turns, each keep their own size and content.
#[case(
    clause = "FILE-007",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-later-types-cut-short"],
)]
fn several_types_are_stored(dut: &Dut) -> Outcome {
    let mut recording = Recording::new(dut)?;
    let sized = |bytes: u16| {
        let body = [Column::new("bytes", FieldType::UInt8, bytes)];
        recording
            .schema
            .register(RecordType::new(format!("of_{bytes}_bytes"), body))
    };
    let types: Vec<_> = [8, 1, 255, 3, 256, 1000, 2]
        .map(sized)
        .into_iter()
        .collect::<Outcome<_>>()?;
    let source = recording.schema.launch()?;
    for typed in types.iter().cycle().take(500) {
        typed.publish(&source, &mut recording.ledger, 1)?;
    }
    let in_turns: Vec<&dyn Records> = types.iter().map(|typed| typed as _).collect();
    recording.expect_all_stored([source], &in_turns).map(drop)
}

/// Threads that take turns at one source under a lock lose no record.
#[case(
    clause = "FILE-008",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-drops-rare-record"],
)]
fn records_from_several_threads_are_stored(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    let shared = Mutex::new((source, &mut recording.ledger));
    let publish_one = || {
        let (source, ledger) = &mut *shared.lock().expect("no publisher panics");
        typed.publish(source, ledger, 1)
    };
    std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| (0..250).try_for_each(|_| publish_one())));
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().expect("no publisher panics"))
    })?;
    let (source, _) = shared.into_inner().expect("no publisher panics");
    recording.expect_all_stored([source], &typed).map(drop)
}
