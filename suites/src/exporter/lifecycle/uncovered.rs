//! Calls that no source covers. Each has a case, and so a process, of its own.

use doca_hil_harness::exporter::{
    Column, EventSource, FieldType, Null, OpaqueType, RecordType, Recording, Typed, with_null,
};
use doca_hil_harness::prelude::*;
use doca_hil_harness::receivers::dts::SocketFolder;

/// Records the code of `call`, after a legal report as the control.
fn observe_report(dut: &Dut, call: impl FnOnce(&EventSource, &Typed) -> Call<()>) -> Outcome {
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    typed.publish(&source, &mut recording.ledger, 1)?;
    dut.leave_contract();
    // This stands if the call crashes.
    dut.observe("report", "no return");
    dut.observe_call("report", call(&source, &typed)).map(drop)
}

/// What a report gives with an index that no type has.
#[case(
    clause = "EXPORTER-LIFECYCLE-029",
    standing = Unspecified,
    source = Source::Silent,
)]
fn a_report_of_an_unregistered_type(dut: &Dut) -> Outcome {
    observe_report(dut, |source, typed| {
        source.report_zeros(typed.event_type.index().wrapping_add(1), 1)
    })
}

/// What a report gives with NULL for its records.
#[case(
    clause = "EXPORTER-LIFECYCLE-030",
    standing = Unspecified,
    source = Source::Silent,
)]
fn a_report_of_null_records(dut: &Dut) -> Outcome {
    observe_report(dut, |source, typed| {
        with_null(Null::List, || {
            source.report_zeros(typed.event_type.index(), 1)
        })
    })
}

/// What a report gives with a count of zero.
#[case(
    clause = "EXPORTER-LIFECYCLE-031",
    standing = Unspecified,
    source = Source::Silent,
)]
fn a_report_of_no_records(dut: &Dut) -> Outcome {
    observe_report(dut, |source, typed| {
        source.report_zeros(typed.event_type.index(), 0)
    })
}

/// What a report gives with a negative count.
#[case(
    clause = "EXPORTER-LIFECYCLE-032",
    standing = Unspecified,
    source = Source::Silent,
)]
fn a_report_of_a_negative_count(dut: &Dut) -> Outcome {
    observe_report(dut, |source, typed| {
        source.report_zeros(typed.event_type.index(), -1)
    })
}

/// What a report gives when one record is larger than the buffer.
#[case(
    clause = "EXPORTER-LIFECYCLE-033",
    standing = Unspecified,
    source = Source::Silent,
)]
fn a_record_larger_than_the_buffer(dut: &Dut) -> Outcome {
    let mut recording = Recording::new(dut)?.with_buffer_size(4096)?;
    dut.leave_contract();
    let typed = recording.schema.register(RecordType::new(
        "large",
        [Column::new("bytes", FieldType::UInt8, 8192)],
    ))?;
    let source = recording.schema.launch()?;
    dut.observe_call("report", typed.report(&source, [recording.ledger.issue()]))
        .map(drop)
}

/// What an opaque report gives with one byte more than the limit.
#[case(
    clause = "EXPORTER-LIFECYCLE-034",
    standing = Unspecified,
    source = Source::Silent,
)]
fn an_opaque_event_over_the_limit(dut: &Dut) -> Outcome {
    let mut recording = Recording::new(dut)?.with_opaque_events()?;
    let source = recording.schema.launch()?;
    let limit = legal(source.opaque_max_data_size())? as usize;
    if !(OpaqueType::SMALLEST..64 << 20).contains(&limit) {
        return Err(Stop::inconclusive(format!(
            "a limit of {limit} bytes is not tried"
        )));
    }
    dut.leave_contract();
    let report = OpaqueType::new([limit + 1]).report(&source, recording.ledger.issue());
    dut.observe_call("report", report).map(drop)
}

/// What starting a schema gives when IPC is on, and it has neither a type nor opaque events.
#[case(
    clause = "EXPORTER-LIFECYCLE-082",
    standing = Unspecified,
    source = Source::Silent,
)]
fn starting_ipc_on_an_empty_schema(dut: &Dut) -> Outcome {
    let sockets = SocketFolder::new()?;
    let (control, empty) = (Recording::new(dut)?.schema, Recording::new(dut)?.schema);
    control.connect_through(sockets.path())?;
    control.register(RecordType::plain("sample"))?;
    legal(control.start())?;
    control.finish([])?;

    empty.connect_through(sockets.path())?;
    dut.leave_contract();
    dut.observe_call("start", empty.start()).map(drop)
}
