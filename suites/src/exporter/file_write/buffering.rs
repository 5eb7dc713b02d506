//! When the buffer is emptied into a file.

use doca_hil_harness::exporter::{Column, FieldType, RecordType, Recording, Records, Workload};
use doca_hil_harness::prelude::*;
use doca_hil_harness::wait_until;

/// Two memory pages. NVIDIA's own programs go down to one.
const SMALL_BUFFER: u64 = 8192;

/// A flush delivers what is buffered while the source lives on, and none of it comes again later.
#[case(
    clause = "FILE-015",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_flush"),
    profile = Smoke,
    route_smoke = true,
    catches = ["file-flush-does-nothing"],
)]
fn flush_delivers(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    for count in [1, 2, 50] {
        typed.publish(&source, &mut recording.ledger, count)?;
        expect(source.flush()).succeeds()?;
        let delivered = recording.files().expect_all(dut, &recording.ledger, &typed);
        delivered.map_err(|stop| stop.during("after a flush"))?;
    }
    recording
        .expect_all_after_destroy([source], &typed)
        .map(drop)
}

/// A flush with nothing to deliver succeeds, and neither loses nor repeats a record.
#[case(
    clause = "FILE-016",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_flush"),
    catches = ["file-empty-flush-hangs"],
)]
fn flushing_an_empty_buffer_is_harmless(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    expect(source.flush())
        .called("before any report")
        .succeeds()?;
    for _ in 0..2 {
        typed.publish(&source, &mut recording.ledger, 3)?;
        legal(source.flush())?;
        expect(source.flush()).called("twice in a row").succeeds()?;
    }
    recording
        .expect_all_after_destroy([source], &typed)
        .map(drop)
}

/// Records that are each flushed on their own are all stored once.
#[case(
    clause = "FILE-017",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_flush"),
    catches = ["file-drops-rare-record"],
)]
fn frequent_flushes_lose_nothing(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::new(dut)?
        .with_buffer_size(SMALL_BUFFER)?
        .launch_plain()?;
    for _ in 0..300 {
        typed.publish(&source, &mut recording.ledger, 1)?;
        expect(source.flush()).succeeds()?;
        // The speed of a flush is not in question.
        dut.extend_deadline(std::time::Duration::from_millis(250));
    }
    recording
        .expect_all_after_destroy([source], &typed)
        .map(drop)
}

/// A buffer of the chosen size is delivered when it is full, with no flush.
#[case(
    clause = "FILE-018",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_buf_size"),
    catches = ["file-full-buffer-waits", "file-buffer-size-ignored"],
)]
fn a_full_buffer_delivers(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::new(dut)?
        .with_buffer_size(SMALL_BUFFER)?
        .launch_plain()?;
    // Together these are less than a buffer of the default size.
    let count = recording.enough_for(5, &typed);
    typed.publish(&source, &mut recording.ledger, count)?;
    let delivered = recording
        .files()
        .expect_first(dut, &recording.ledger, &typed);
    delivered.map_err(|stop| stop.during(format!("after five buffers of {SMALL_BUFFER} bytes")))?;
    recording.expect_all_stored([source], &typed).map(drop)
}

/// Destroying a source and its schema delivers what is still buffered.
#[case(
    clause = "FILE-019",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    catches = ["file-destroy-discards-buffer"],
)]
fn destroy_delivers(dut: &Dut) -> Outcome {
    for buffers in [0, 1] {
        let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
        let count = recording.enough_for(buffers, &typed) + 1;
        typed.publish(&source, &mut recording.ledger, count)?;
        recording.expect_all_after_destroy([source], &typed)?;
    }
    Ok(())
}

/// An event is stored whole whether it leaves room in the buffer, fills it exactly or just fails to
/// fit.
///
/// The room that a buffer has is not documented. Each round therefore makes one more of its records
/// a byte longer, so that the end of the buffer moves through a whole record byte by byte.
#[case(
    clause = "FILE-020",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-loses-exact-fit", "file-loses-record-at-full-buffer"],
)]
fn the_edge_of_the_buffer_loses_nothing(dut: &Dut) -> Outcome {
    /// More than the bytes of a record and of any likely header.
    const ROUNDS: u64 = 100;
    let mut recording = Recording::new(dut)?.with_buffer_size(2 * SMALL_BUFFER)?;
    let sized = |name: &str, bytes: u16| {
        let body = [Column::new("bytes", FieldType::UInt8, bytes)];
        recording.schema.register(RecordType::new(name, body))
    };
    let (short, long) = (sized("shorter", 1)?, sized("longer", 2)?);
    let source = recording.schema.launch()?;
    let mut sent: Vec<&dyn Records> = Vec::new();
    for round in 0..ROUNDS {
        for place in 0..recording.enough_for(1, &short) {
            let typed = if place < round { &long } else { &short };
            typed.publish(&source, &mut recording.ledger, 1)?;
            sent.push(typed);
        }
        legal(source.flush())?;
    }
    recording.expect_all_stored([source], &sent).map(drop)
}

/// Memory and file descriptors level off while a source reports and its files rotate.
#[case(
    clause = "FILE-021",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_buf_size"),
    catches = ["file-report-leaks-memory", "file-leaks-descriptor"],
)]
fn reporting_does_not_leak(dut: &Dut) -> Outcome {
    const REPORTS: u64 = 2000;
    let recording = Recording::new(dut)?.with_buffer_size(SMALL_BUFFER)?;
    legal(
        recording
            .schema
            .set_file_write_max_size(8 * SMALL_BUFFER as usize),
    )?;
    let (mut recording, typed, source) = recording.launch_plain()?;
    let files = recording.files();
    let reports = Workload {
        steps: (REPORTS, "reports"),
        tolerated_bytes: 32 * REPORTS,
    };
    reports.expect_no_leak(dut, || {
        typed.publish(&source, &mut recording.ledger, REPORTS)?;
        legal(source.flush())?;
        // Pages that wait for a slow disk are no leak.
        let sent = recording.ledger.sent() * typed.layout.size() as u64;
        let is_written = || Ok((files.size()? >= sent).then_some(()));
        wait_until(dut.delivery_deadline() / 5, is_written).map(drop)
    })
}

/// A source that reports for a long time loses no record, and its memory and file descriptors level
/// off.
#[case(
    clause = "FILE-034",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    catches = ["file-report-leaks-memory", "file-drops-rare-record"],
)]
fn a_long_run_loses_and_leaks_nothing(dut: &Dut) -> Outcome {
    let length = dut.options().soak();
    dut.extend_deadline(length);
    let recording = Recording::new(dut)?;
    legal(recording.schema.set_file_write_max_size(256 << 10))?;
    let (mut recording, typed, source) = recording.launch_plain()?;
    recording.soak(dut, &source, &typed, length)?;
    recording.expect_all_stored([source], &typed).map(drop)
}
