//! Records, names and settings of every size, and reports for a long time.

use doca_hil_harness::climb::{expect_intact_or_refused, sizes, text};
use doca_hil_harness::exporter::{Column, FieldType, RecordType, Recording, Records, Typed};
use doca_hil_harness::prelude::*;
use doca_hil_harness::soak::Soak;

/// With a file's date and ending, it still fits a file name.
const LONGEST_NAME: u64 = 129;

fn expect_stored(
    mut recording: Recording,
    body: Vec<Column>,
    count: impl Fn(&Recording, &Typed) -> u64,
) -> Outcome {
    let typed = recording.schema.register(RecordType::new("sample", body))?;
    let (source, count) = (recording.schema.launch()?, count(&recording, &typed));
    typed.publish_batch(&source, &mut recording.ledger, count)?;
    recording.expect_all_stored([source], &typed).map(drop)
}

/// A type with any number of fields, or with an array of any length, is refused, or its records are
/// stored whole.
#[case(
    clause = "FILE-035",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-large-record-cut-short"],
)]
fn large_records_are_whole_or_refused(dut: &Dut) -> Outcome {
    expect_intact_or_refused(dut, "file.max_fields", 0..=1025, |count| {
        let field = |number| Column::new(format!("field_{number}"), FieldType::UInt32, 1);
        expect_stored(
            Recording::new(dut)?,
            (0..count).map(field).collect(),
            |_, _| 2,
        )
    })?;
    expect_intact_or_refused(dut, "file.max_array_elements", 127..=16_385, |length| {
        let body = [("bytes", FieldType::UInt8), ("text", FieldType::Char)]
            .map(|(name, kind)| Column::new(name, kind, length as u16));
        expect_stored(Recording::new(dut)?, body.into(), |_, _| 3)
    })
}

/// A batch of any count, and a buffer of any size, is refused, or loses no record.
#[case(
    clause = "FILE-036",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-batch-count-wraps-at-16-bits"],
)]
fn large_batches_and_buffers_are_whole_or_refused(dut: &Dut) -> Outcome {
    expect_intact_or_refused(dut, "file.max_batch", 511..=65_537, |count| {
        expect_stored(Recording::new(dut)?, Vec::new(), |_, _| count)
    })?;
    expect_intact_or_refused(dut, "file.max_buffer_bytes", 4096..=(1 << 20) + 1, |size| {
        let body = vec![Column::new("words", FieldType::UInt64, 100)];
        expect_stored(
            Recording::new(dut)?.with_buffer_size(size)?,
            body,
            |recording, typed| recording.enough_for(1, typed) + 1,
        )
    })
}

/// Any number of types in a schema, or of sources on it, is refused, or the records of each are
/// stored.
#[case(
    clause = "FILE-037",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-late-types-lost"],
)]
fn many_types_and_sources_are_whole_or_refused(dut: &Dut) -> Outcome {
    let mut recording = Recording::new(dut)?.with_buffer_size(8192)?;
    let (mut types, mut sources) = (Vec::new(), Vec::new());
    expect_intact_or_refused(dut, "file.max_types", 1..=255, |count| {
        (types.len() as u64..count).try_for_each(|number| {
            let body = [Column::new("bytes", FieldType::UInt8, 1 + number as u16)];
            types.push(
                recording
                    .schema
                    .register(RecordType::new(format!("type_{number}"), body))?,
            );
            Ok(())
        })
    })?;
    legal(recording.schema.start())?;
    expect_intact_or_refused(dut, "file.max_sources", 1..=65, |count| {
        (sources.len() as u64..count).try_for_each(|number| {
            sources.push(recording.schema.started_source(&format!("tag_{number}_"))?);
            Ok(())
        })
    })?;
    for (typed, source) in types
        .iter()
        .cycle()
        .zip(sources.iter().cycle())
        .take(types.len().max(sources.len()))
    {
        typed.publish(source, &mut recording.ledger, 1)?;
    }
    let in_turns: Vec<&dyn Records> = types.iter().map(|typed| typed as _).collect();
    recording.expect_all_stored(sources, &in_turns).map(drop)
}

/// A name of a type or a field, an id or a tag of any length is refused, or loses no record. Where
/// the files show a short one, they show a long one whole.
#[case(
    clause = "FILE-038",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-tag-cut-short"],
)]
fn long_names_are_whole_or_refused(dut: &Dut) -> Outcome {
    const KINDS: [&str; 4] = ["type name", "field name", "source id", "source tag"];
    let mut usually_shown = None;
    expect_intact_or_refused(dut, "file.max_name_bytes", 15..=LONGEST_NAME, |length| {
        let names = ["t", "f", "i", "g"].map(|start| format!("{start}{}", text(length - 1)));
        let mut recording = Recording::new(dut)?;
        let body = [Column::new(&names[1], FieldType::UInt32, 1)];
        let typed = recording
            .schema
            .register(RecordType::new(&names[0], body))?;
        legal(recording.schema.start())?;
        let source = recording.schema.named_source(&names[3])?;
        legal(source.set_id(&names[2]))?;
        legal(source.start())?;
        typed.publish(&source, &mut recording.ledger, 2)?;
        recording.expect_all_stored([source], &typed)?;
        let (files, mut shown) = (recording.files(), Vec::new());
        for name in &names {
            let is_in_a_path = files
                .all()?
                .iter()
                .any(|path| path.to_string_lossy().contains(name));
            shown.push(is_in_a_path || files.count(name.as_bytes())? > 0);
        }
        let usual = usually_shown.get_or_insert_with(|| shown.clone());
        (0..KINDS.len()).try_for_each(|at| {
            expect_that(shown[at] || !usual[at], || {
                Stop::broken(format!("a long {} is changed", KINDS[at]))
            })
        })
    })
}

/// Records the largest size up to which a setting reads back as it was set.
fn observe_read_back<T: TryFrom<u64> + PartialEq + Copy>(
    dut: &Dut,
    name: &str,
    set: impl Fn(T) -> Call<()>,
    get: impl Fn() -> Call<T>,
) -> Outcome {
    let (mut largest, mut changed) = (0, Vec::new());
    for (size, value) in sizes(1..=u64::MAX).map_while(|size| Some((size, T::try_from(size).ok()?)))
    {
        legal(set(value))?;
        match get().value == Some(value) {
            true => largest = size,
            false => changed.push(size),
        }
    }
    dut.found_limit(format_args!("settings.max_{name}"), largest);
    let is_kept = changed.iter().all(|size| *size > largest);
    dut.observe_whether(format_args!("each smaller {name} reads back"), is_kept);
    Ok(())
}

/// Up to which size each number of a schema and of NetFlow reads back as it was set. Neither is
/// started.
#[case(
    clause = "FILE-039",
    standing = Unspecified,
    source = Source::Silent,
)]
fn sizes_that_settings_keep(dut: &Dut) -> Outcome {
    let (schema, netflow) = (
        legal(dut.exporter()?.schema_init("sizes"))?,
        dut.exporter()?.netflow(),
    );
    legal(netflow.init(1))?;
    dut.leave_contract();
    observe_read_back(
        dut,
        "buffer_size",
        |it| schema.set_buf_size(it),
        || schema.buf_size(),
    )?;
    observe_read_back(
        dut,
        "file_size",
        |it| schema.set_file_write_max_size(it),
        || schema.file_write_max_size(),
    )?;
    observe_read_back(
        dut,
        "file_age",
        |it| schema.set_file_write_max_age(it),
        || schema.file_write_max_age(),
    )?;
    observe_read_back(
        dut,
        "reconnect_time",
        |it| schema.set_ipc_reconnect_time(it),
        || schema.ipc_reconnect_time(),
    )?;
    observe_read_back(
        dut,
        "reconnect_tries",
        |it| schema.set_ipc_reconnect_tries(it),
        || schema.ipc_reconnect_tries(),
    )?;
    observe_read_back(
        dut,
        "socket_timeout",
        |it| schema.set_ipc_socket_timeout(it),
        || schema.ipc_socket_timeout(),
    )?;
    observe_read_back(
        dut,
        "netflow_buffer_size",
        |it| netflow.set_buf_size(it),
        || netflow.buf_size(),
    )?;
    observe_read_back(
        dut,
        "netflow_file_size",
        |it| netflow.set_file_write_max_size(it),
        || netflow.file_write_max_size(),
    )?;
    observe_read_back(
        dut,
        "netflow_file_age",
        |it| netflow.set_file_write_max_age(it),
        || netflow.file_write_max_age(),
    )
}

/// Thousands of typed and opaque events are stored, and nothing leaks.
#[case(
    clause = "FILE-040",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-opaque-report-leaks"],
)]
fn events_last(dut: &Dut) -> Outcome {
    Recording::expect_events_to_last(Soak::short(dut))
}

/// Through a long soak, each typed and opaque event is stored, and nothing leaks.
#[case(
    clause = "FILE-041",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    catches = ["file-opaque-report-leaks"],
)]
fn events_last_a_soak(dut: &Dut) -> Outcome {
    Recording::expect_events_to_last(Soak::long(dut))
}
