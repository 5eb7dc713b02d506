//! NetFlow into data files.

use std::time::Duration;

use doca_hil_harness::delivery::netflow::{FlowRun, Layout};
use doca_hil_harness::prelude::*;
use doca_hil_harness::wait_until;

/// An application's name between the two fields that identify the flow.
fn named() -> Layout {
    Layout::around([(1, 8), (96, 64)])
}

fn writing_files(dut: &Dut) -> Outcome<FlowRun<'_>> {
    let run = FlowRun::direct(dut)?;
    legal(run.library.set_file_write_enabled())?;
    Ok(run)
}

/// With file write on, the data files hold every flow, and so does the collector.
#[case(
    clause = "NETFLOW-FILE-001",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_set_file_write_enabled"),
    catches = ["netflow-file-write-ignored"],
)]
fn flows_are_written_to_files(dut: &Dut) -> Outcome {
    let mut run = writing_files(dut)?;
    run.start()?;
    for batch in [1, 100, 700] {
        run.send(&named(), batch)?;
        run.flush()?;
    }
    run.destroy()?;
    run.expect_in_files(&named())
}

/// NetFlow writes no data file unless file write is on.
#[case(
    clause = "NETFLOW-FILE-002",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_set_file_write_enabled"),
    catches = ["file-written-when-disabled"],
)]
fn no_files_by_default(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    run.send(&named(), 100)?;
    run.destroy()?;
    run.expect_carried()?;
    expect_eq("the list of data files", run.files().data()?, vec![])
}

/// The name of each data file begins with NetFlow's source tag.
#[case(
    clause = "NETFLOW-FILE-003",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_source_set_tag"),
    catches = ["file-tag-ignored"],
)]
fn file_names_begin_with_the_tag(dut: &Dut) -> Outcome {
    let mut run = writing_files(dut)?;
    legal(run.library.source_set_tag("chosen"))?;
    run.start()?;
    run.send(&named(), 1)?;
    run.destroy()?;
    let written = || Ok(Some(run.files().data()?).filter(|files| !files.is_empty()));
    let files = wait_until(dut.delivery_deadline(), written)?
        .ok_or_else(|| Stop::broken("no data file was written").titled("flows are lost"))?;
    let id = format!("hil-{:016x}", dut.marker());
    let has_the_id = files
        .iter()
        .all(|file| file.iter().any(|part| *part == *id));
    dut.observe_whether("a folder is named after the source id", has_the_id);
    files.iter().try_for_each(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        expect_that(name.starts_with("chosen"), || {
            Stop::broken("a data file's name lacks the tag").values("chosen…", &name)
        })
    })
}

/// NetFlow starts a new data file at its size limit, and loses no flow by it.
#[case(
    clause = "NETFLOW-FILE-004",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_set_file_write_max_size"),
    catches = ["file-max-size-ignored", "file-rotation-loses-page"],
)]
fn files_rotate_by_size(dut: &Dut) -> Outcome {
    let mut run = writing_files(dut)?;
    legal(run.library.set_file_write_max_size(65_536))?;
    run.start()?;
    // Over three times the limit, and well under the default one.
    for _ in 0..5 {
        run.send(&named(), 400)?;
        run.flush()?;
    }
    run.destroy()?;
    run.expect_in_files(&named())?;
    let files = run.files().data()?.len();
    expect_that(files > 1, || {
        Stop::broken("the size limit started no new file").values("2 or more files", files)
    })
}

/// NetFlow starts a new data file at its age limit.
#[case(
    clause = "NETFLOW-FILE-005",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_set_file_write_max_age"),
    catches = ["file-max-age-in-milliseconds"],
)]
fn files_rotate_by_age(dut: &Dut) -> Outcome {
    // A whole second, in case the library counts no finer.
    const AGE: Duration = Duration::from_secs(1);
    let mut run = writing_files(dut)?;
    legal(run.library.set_file_write_max_size(1 << 30))?;
    legal(run.library.set_file_write_max_age(AGE.as_micros() as u64))?;
    run.start()?;
    let rotated = wait_until(AGE + dut.delivery_deadline(), || {
        run.send(&named(), 1)?;
        run.flush()?;
        wait_until(AGE, || Ok((run.files().data()?.len() > 1).then_some(())))
    })?;
    run.destroy()?;
    expect_that(rotated.is_some(), || {
        Stop::broken("the age limit started no new file")
    })
}
