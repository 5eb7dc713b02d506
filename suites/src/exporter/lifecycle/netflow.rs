//! The NetFlow calls.

use std::path::PathBuf;

use doca_hil_harness::exporter::Null::{Handle, Output, Part};
use doca_hil_harness::exporter::{
    DEFAULT_BUFFER_SIZE, LoopbackNetflow, expect_null_refused, new_data_root, path_text, with_null,
};
use doca_hil_harness::prelude::*;

/// Initialising NetFlow a second time gives BAD_STATE, before and after its start.
#[case(
    clause = "EXPORTER-LIFECYCLE-067",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_init"),
    profile = Smoke,
    catches = ["exporter-netflow-second-init-accepted"],
)]
fn netflow_is_initialised_once(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    expect(netflow.init(1)).succeeds()?;
    netflow.configure()?;
    expect(netflow.init(2))
        .called("twice")
        .fails_with(DocaError::BAD_STATE)?;
    legal(netflow.start())?;
    expect(netflow.init(3))
        .called("after the start")
        .fails_with(DocaError::BAD_STATE)?;
    legal(netflow.destroy())
}

/// Starting NetFlow before it is initialised gives BAD_STATE.
#[case(
    clause = "EXPORTER-LIFECYCLE-068",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_start"),
    catches = ["exporter-netflow-start-before-init-accepted"],
)]
fn netflow_start_needs_init(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    expect(netflow.start())
        .called("before init")
        .fails_with(DocaError::BAD_STATE)?;
    netflow.prepare()?;
    expect(netflow.start()).succeeds()?;
    legal(netflow.destroy())?;
    expect(netflow.start())
        .called("after destroy")
        .fails_with(DocaError::BAD_STATE)
}

/// Starting NetFlow a second time gives BAD_STATE.
#[case(
    clause = "EXPORTER-LIFECYCLE-069",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_start"),
    catches = ["exporter-netflow-second-start-accepted", "exporter-netflow-second-start-wrong-code"],
)]
fn netflow_is_started_once(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    netflow.prepare()?;
    expect(netflow.start()).succeeds()?;
    expect(netflow.start())
        .called("twice")
        .fails_with(DocaError::BAD_STATE)?;
    legal(netflow.destroy())
}

/// Sending before NetFlow is initialised gives BAD_STATE.
#[case(
    clause = "EXPORTER-LIFECYCLE-070",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_send"),
    catches = ["exporter-netflow-send-before-init-accepted"],
)]
fn netflow_send_needs_init(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    let template = netflow.template()?;
    expect(netflow.send_one(&template))
        .called("before init")
        .fails_with(DocaError::BAD_STATE)?;
    netflow.launch()?;
    expect(netflow.send_one(&template)).succeeds()?;
    legal(netflow.destroy())?;
    expect(netflow.send_one(&template))
        .called("after destroy")
        .fails_with(DocaError::BAD_STATE)
}

/// Sending between the initialisation and the start of NetFlow gives BAD_STATE.
#[case(
    clause = "EXPORTER-LIFECYCLE-071",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    catches = ["exporter-netflow-early-send-wrong-code"],
)]
fn netflow_send_needs_a_start(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    let template = netflow.template()?;
    netflow.prepare()?;
    dut.leave_contract();
    expect(netflow.send_one(&template))
        .called("before the start")
        .fails_with(DocaError::BAD_STATE)?;
    legal(netflow.start())?;
    expect(netflow.send_one(&template)).succeeds()?;
    legal(netflow.destroy())
}

/// Flushing NetFlow before its start gives BAD_STATE.
#[case(
    clause = "EXPORTER-LIFECYCLE-072",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_flush"),
    catches = [
        "exporter-netflow-flush-before-start-accepted",
        "exporter-netflow-flush-before-start-crashes",
    ],
)]
fn netflow_flush_needs_a_start(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    expect(netflow.flush())
        .called("before init")
        .fails_with(DocaError::BAD_STATE)?;
    netflow.prepare()?;
    expect(netflow.flush())
        .called("before the start")
        .fails_with(DocaError::BAD_STATE)?;
    legal(netflow.start())?;
    expect(netflow.flush()).succeeds()?;
    legal(netflow.destroy())
}

/// NetFlow can be initialised and used again after it was destroyed.
#[case(
    clause = "EXPORTER-LIFECYCLE-073",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_init"),
    catches = ["exporter-netflow-init-after-destroy-refused"],
)]
fn netflow_works_again_after_destroy(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    for _ in 0..2 {
        let template = netflow.template()?;
        expect(netflow.init(LoopbackNetflow::SOURCE_ID)).succeeds()?;
        netflow.configure()?;
        expect(netflow.start()).succeeds()?;
        expect(netflow.send_one(&template)).succeeds()?;
        // The count of records sent is optional.
        expect(with_null(Output, || netflow.send_one(&template)))
            .called("with NULL for its output")
            .succeeds()?;
        expect(netflow.flush()).succeeds()?;
        expect(netflow.destroy()).succeeds()?;
        legal(template.destroy())?;
    }
    Ok(())
}

/// Destroying NetFlow succeeds before its start, after it, and twice in a row.
#[case(
    clause = "EXPORTER-LIFECYCLE-074",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_destroy"),
    catches = ["exporter-netflow-second-destroy-crashes"],
)]
fn netflow_destroy_always_succeeds(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    netflow.prepare()?;
    expect(netflow.destroy())
        .called("before the start")
        .succeeds()?;
    netflow.launch()?;
    expect(netflow.destroy()).succeeds()?;
    expect(netflow.destroy()).called("twice").succeeds()
}

/// NetFlow's getters, and its calls on fields and templates, give INVALID_VALUE for a NULL
/// argument.
#[case(
    clause = "EXPORTER-LIFECYCLE-075",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_template_add_field"),
    catches = ["exporter-null-destroy-accepted", "exporter-null-getter-output-crashes"],
)]
fn netflow_calls_refuse_null(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    let unused = expect_null_refused(&[Output], || netflow.field_create())?;
    expect_null_refused(&[Handle], || unused.destroy())?;
    let (template, field) = (
        expect_null_refused(&[Output], || netflow.template_create())?,
        netflow.field()?,
    );
    expect_null_refused(&[Handle, Part], || template.add_field(&field))?;
    expect_null_refused(&[Handle], || template.destroy())?;

    netflow.prepare()?;
    expect_null_refused(&[Output], || netflow.buf_size())?;
    expect_null_refused(&[Output], || netflow.buf_data_root())?;
    expect_null_refused(&[Output], || netflow.file_write_max_size())?;
    expect_null_refused(&[Output], || netflow.file_write_max_age())?;
    expect_null_refused(&[Output], || netflow.ipc_sockets_dir())?;
    legal(netflow.destroy())
}

/// Each of NetFlow's getters gives what was set.
#[case(
    clause = "EXPORTER-LIFECYCLE-076",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_get_buf_size"),
    catches = ["exporter-netflow-setting-reads-back-default"],
)]
fn netflow_settings_read_back(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    let (root, sockets) = (new_data_root(dut)?, new_data_root(dut)?);
    netflow.prepare()?;
    expect_eq(
        "the default buffer size",
        legal(netflow.buf_size())?,
        DEFAULT_BUFFER_SIZE,
    )?;
    legal(netflow.set_buf_size(1 << 20))?;
    legal(netflow.set_buf_data_root(path_text(&root)?))?;
    legal(netflow.set_file_write_max_size(5 << 30))?;
    legal(netflow.set_file_write_max_age(36_000_000_000))?;
    legal(netflow.set_ipc_sockets_dir(path_text(&sockets)?))?;

    expect_eq("the buffer size", legal(netflow.buf_size())?, 1 << 20)?;
    expect_eq(
        "the data root",
        PathBuf::from(legal(netflow.buf_data_root())?),
        root,
    )?;
    expect_eq(
        "the size limit",
        legal(netflow.file_write_max_size())?,
        5 << 30,
    )?;
    expect_eq(
        "the age limit",
        legal(netflow.file_write_max_age())?,
        36_000_000_000,
    )?;
    expect_eq(
        "the sockets folder",
        PathBuf::from(legal(netflow.ipc_sockets_dir())?),
        sockets,
    )?;
    legal(netflow.destroy())
}
