//! Which files are written, and where.

use std::time::{Duration, Instant};

use doca_hil_harness::exporter::{
    Column, DataFiles, FieldType, OrdinaryUser, PrivateSchema, RecordType, Recording, new_data_root,
};
use doca_hil_harness::prelude::*;
use doca_hil_harness::wait_until;

/// The schema, with the names of its types and their fields, is written under the data root.
#[case(
    clause = "FILE-022",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_buf_data_root"),
    profile = Smoke,
    catches = ["file-schema-missing"],
)]
fn the_schema_is_written(dut: &Dut) -> Outcome {
    let mut recording = Recording::new(dut)?;
    let with_field = |name: &str, field: &str| {
        recording.schema.register(RecordType::new(
            name,
            [Column::new(field, FieldType::UInt32, 1)],
        ))
    };
    let typed = with_field("used_type", "used_field")?;
    with_field("idle_type", "idle_field")?;
    let source = recording.schema.launch()?;
    typed.publish(&source, &mut recording.ledger, 1)?;
    legal(source.flush())?;
    recording.schema.finish([source])?;

    let files = recording.files();
    let mut absent = Vec::new();
    for name in ["used_type", "used_field", "idle_type", "idle_field"] {
        if files.count(name.as_bytes())? == 0 {
            absent.push(name);
        }
    }
    let has_other_files = files
        .all()?
        .iter()
        .any(|path| path.extension().is_none_or(|it| it != "bin"));
    if absent.len() == 4 && has_other_files {
        return Err(Stop::inconclusive(
            "a file that may be the schema shows none of its names",
        ));
    }
    expect_eq("the list of names that no file holds", absent, Vec::new())
}

/// A new data file is started at about the size limit, and no record is lost on the way.
///
/// Whether a file may pass the limit is not documented, so the bounds are wide.
#[case(
    clause = "FILE-023",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_file_write_max_size"),
    catches = [
        "file-max-size-ignored",
        "file-rotates-every-page",
        "file-rotation-loses-page",
        "file-rotation-overwrites",
    ],
)]
fn files_rotate_by_size(dut: &Dut) -> Outcome {
    const BUFFER: u64 = 4096;
    const LIMIT: u64 = 8 * BUFFER;
    let recording = Recording::new(dut)?.with_buffer_size(BUFFER)?;
    legal(recording.schema.set_file_write_max_size(LIMIT as usize))?;
    let (mut recording, typed, source) = recording.launch_plain()?;
    let count = recording.enough_for(64, &typed);
    typed.publish(&source, &mut recording.ledger, count)?;
    let files = recording.expect_all_stored([source], &typed)?;

    let sizes = || files.iter().map(|file| file.size);
    let largest = sizes().max().unwrap_or(0);
    expect_that(largest <= 2 * LIMIT, || {
        Stop::broken("a data file grew far past its size limit")
            .values(format!("about {LIMIT} bytes"), largest)
    })?;
    // The last file is short, and so is one that midnight ended.
    let most = sizes().sum::<u64>() / (LIMIT / 3) + 2;
    expect_that(files.len() as u64 <= most, || {
        Stop::broken("data files were closed far below their size limit")
            .values(format!("at most {most} files"), files.len())
    })
}

/// A new data file is started once the age limit has passed, and no record is lost on the way.
#[case(
    clause = "FILE-024",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_file_write_max_age"),
    catches = ["file-max-age-in-milliseconds", "file-rotates-every-page"],
)]
fn files_rotate_by_age(dut: &Dut) -> Outcome {
    // A whole second, in case the library counts no finer.
    const AGE: Duration = Duration::from_secs(1);
    let recording = Recording::new(dut)?.with_buffer_size(4096)?;
    legal(recording.schema.set_file_write_max_size(1 << 30))?;
    legal(
        recording
            .schema
            .set_file_write_max_age(AGE.as_micros() as u64),
    )?;
    let started = Instant::now();
    let (mut recording, typed, source) = recording.launch_plain()?;
    let files = recording.files();
    let mut overdue_flushes = 0;
    wait_until(AGE + dut.delivery_deadline(), || {
        overdue_flushes += u32::from(started.elapsed() > 3 * AGE);
        typed.publish(&source, &mut recording.ledger, 1)?;
        legal(source.flush())?;
        Ok((started.elapsed() >= AGE && files.data()?.len() > 1).then_some(()))
    })?;
    let count = recording.expect_all_stored([source], &typed)?.len() as u64;

    let seconds = started.elapsed().as_secs();
    let most = seconds + 3;
    expect_that((2..=most).contains(&count), || {
        Stop::broken(format!(
            "files did not rotate at an age limit of 1 s during {seconds} s of reports"
        ))
        .values(format!("2 to {most} files"), count)
    })?;
    // Flushes are counted, and not seconds, so that a stall of the machine is no finding.
    expect_that(overdue_flushes < 40, || {
        Stop::broken("a data file stayed open long after its age limit")
            .values(format!("about {AGE:?}"), format!("{seconds} s"))
    })
}

/// Sources that share a schema and report in turns each have all their records stored.
#[case(
    clause = "FILE-025",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-sources-share-file"],
)]
fn several_sources_are_stored(dut: &Dut) -> Outcome {
    let (mut recording, typed, first) = Recording::new(dut)?
        .with_buffer_size(8192)?
        .launch_plain()?;
    let other_id = legal(recording.schema.source_create())?;
    legal(other_id.set_id("another"))?;
    legal(other_id.set_tag(PrivateSchema::TAG))?;
    legal(other_id.start())?;
    let sources = [
        first,
        other_id,
        recording.schema.started_source("two")?,
        recording.schema.started_source("six")?,
    ];
    for source in sources.iter().cycle().take(1200) {
        typed.publish(source, &mut recording.ledger, 1)?;
    }
    // One source ends early, which must not disturb the others.
    let [first, rest @ ..] = sources;
    legal(first.flush())?;
    legal(first.destroy())?;
    for source in &rest {
        typed.publish(source, &mut recording.ledger, 10)?;
    }
    recording.expect_all_stored(rest, &typed).map(drop)
}

/// A source that takes the id and tag of an earlier one leaves the earlier records in place.
#[case(
    clause = "FILE-026",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-rotation-overwrites"],
)]
fn a_restarted_source_keeps_earlier_records(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    typed.publish(&source, &mut recording.ledger, 10)?;
    legal(source.flush())?;
    legal(source.destroy())?;
    let successor = recording.schema.started_source(PrivateSchema::TAG)?;
    typed.publish(&successor, &mut recording.ledger, 10)?;
    recording.expect_all_stored([successor], &typed).map(drop)
}

/// A source's records go into files whose names begin with its tag.
#[case(
    clause = "FILE-027",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_set_tag"),
    catches = ["file-tag-ignored"],
)]
fn the_tag_begins_the_file_name(dut: &Dut) -> Outcome {
    const TAGS: [&str; 2] = ["north", "south"];
    const EACH: u64 = 10;
    let mut recording = Recording::new(dut)?;
    let typed = recording.schema.register(RecordType::plain("sample"))?;
    legal(recording.schema.start())?;
    let sources = [
        recording.schema.started_source(TAGS[0])?,
        recording.schema.started_source(TAGS[1])?,
    ];
    for source in &sources {
        typed.publish(source, &mut recording.ledger, EACH)?;
    }
    let files = recording.expect_all_stored(sources, &typed)?;
    for (tag, first) in TAGS.into_iter().zip([0, EACH]) {
        let (tagged, others): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| file.name().starts_with(tag));
        let is_its_own = |sequence| (first..first + EACH).contains(&sequence);
        let strayed = others
            .iter()
            .any(|file| file.records.iter().cloned().flatten().any(is_its_own));
        expect_that(!tagged.is_empty() && !strayed, || {
            let names: Vec<String> = files.iter().map(|file| file.name()).collect();
            Stop::broken(format!(
                "the records of the source tagged {tag} are in another file"
            ))
            .values(format!("a name that begins with {tag}"), names.join(", "))
        })?;
    }
    Ok(())
}

/// How the files under the data root are named and arranged.
#[case(
    clause = "FILE-028",
    standing = Unspecified,
    source = Source::Silent,
)]
fn the_shape_of_the_data_tree(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    typed.publish(&source, &mut recording.ledger, 1)?;
    legal(source.flush())?;
    recording.schema.finish([source])?;
    let (root, id) = (recording.schema.root(), recording.schema.source_id());
    dut.observe_whether("a schema folder", root.join("schema").is_dir());
    dut.observe_whether(
        "the files have a field's description",
        recording.files().count(b"a test value")? > 0,
    );
    if let Some(file) = recording.files().data()?.first() {
        let parts = file.strip_prefix(root).unwrap_or(file).iter();
        dut.observe("folders above a data file", parts.clone().count() - 1);
        dut.observe_whether(
            "a folder named after the source id",
            parts.clone().any(|part| part == id),
        );
        dut.observe_whether(
            "the name ends in .bin",
            file.extension().is_some_and(|it| it == "bin"),
        );
    }
    Ok(())
}

/// No record reaches a file unless file write was enabled.
#[case(
    clause = "FILE-029",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_file_write_enabled"),
    catches = ["file-written-when-disabled"],
)]
fn nothing_is_stored_unless_enabled(dut: &Dut) -> Outcome {
    let (mut control, typed, source) = Recording::of_plain_records(dut)?;
    typed.publish(&source, &mut control.ledger, 10)?;
    control.expect_all_stored([source], &typed)?;

    let schema = PrivateSchema::new(dut)?;
    let typed = schema.register(RecordType::plain("sample"))?;
    // Nothing says that a schema with no output must start.
    if dut.observe_call("starting with no output", schema.start())? == DocaError::SUCCESS {
        let source = schema.started_source(PrivateSchema::TAG)?;
        typed.publish(&source, &mut control.ledger, 10)?;
        legal(source.flush())?;
        schema.finish([source])?;
    }
    let files = DataFiles::at(schema.root());
    expect_eq(
        "the number of records in files",
        files.count(&dut.marker().to_ne_bytes())?,
        0,
    )
}

/// For an ordinary user, a schema with an unwritable data root fails to start, with INITIALIZATION.
#[case(
    clause = "FILE-030",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    catches = ["file-unwritable-root-crashes"],
)]
fn an_unwritable_data_root_fails_the_start(dut: &Dut) -> Outcome {
    let user = OrdinaryUser::become_one(dut)?;
    let start_at = |root: &std::path::Path| -> Outcome<Call<()>> {
        let recording = Recording::at(dut, root)?;
        recording.schema.register(RecordType::plain("sample"))?;
        Ok(recording.schema.start())
    };
    let control = start_at(&user.writable_root()?)?;
    if !control.succeeded() {
        let reason = format!(
            "an ordinary user cannot start a schema at all ({})",
            control.status
        );
        return Err(Stop::blocked(
            Layer::Privilege,
            reason,
            "let all users read the DOCA and CollectX folders",
        ));
    }
    expect(start_at(&user.unwritable_root()?)?)
        .called("with an unwritable data root")
        .fails_with(DocaError::INITIALIZATION)
}

/// Whether starting a schema creates a data root that does not exist.
#[case(
    clause = "FILE-031",
    standing = Unspecified,
    source = Source::Silent,
)]
fn a_data_root_that_does_not_exist(dut: &Dut) -> Outcome {
    let root = new_data_root(dut)?.join("absent/too");
    let recording = Recording::at(dut, &root)?;
    recording.schema.register(RecordType::plain("sample"))?;
    dut.observe_call("start", recording.schema.start())?;
    dut.observe_whether("the root exists afterwards", root.is_dir());
    Ok(())
}
