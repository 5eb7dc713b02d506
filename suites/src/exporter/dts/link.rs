//! The IPC status, and a DTS that is away.

use std::time::{Duration, Instant};

use doca_hil_harness::delivery::receiver::{DTS, PRIVATE_DTS, SCRAPER};
use doca_hil_harness::delivery::signals::Delivery;
use doca_hil_harness::delivery::signals::Route::{DtsScrape, Endpoint};
use doca_hil_harness::delivery::signals::{Plan, Surface, expect_ipc_status};
use doca_hil_harness::exporter::{IpcStatus, PrivateSchema, RecordType};
use doca_hil_harness::prelude::*;
use doca_hil_harness::receivers::dts::SocketFolder;

use crate::exporter::scenarios::outages;

/// Far from the defaults of both the socket timeout and the reconnect time.
const WAIT: Duration = Duration::from_millis(560);

/// These cases are about the link, so it carries what any DTS of the release takes.
fn link() -> Plan {
    DtsScrape.metrics().or_older_signal()
}

/// Enables IPC through a folder with no DTS. The schema gets a type, which IPC has needed.
fn connect_to_nothing(schema: &PrivateSchema) -> Outcome<SocketFolder> {
    let sockets = SocketFolder::new()?;
    schema.register(RecordType::plain("plain"))?;
    schema.connect_through(sockets.path())?;
    Ok(sockets)
}

/// The IPC status is `CONNECTED` while DTS gets what is published.
#[case(
    clause = "DTS-LINK-001",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_check_ipc_status"),
    profile = Smoke,
    needs = [DTS],
    catches = ["dts-status-failed-when-connected", "dts-status-unwritten"],
)]
fn status_is_connected_while_data_flow(dut: &Dut) -> Outcome {
    let mut run = link().open(dut)?;
    run.expect_connected()?;
    run.expect_clean_destroy()
}

/// The IPC status is `DISABLED` when IPC was never enabled.
#[case(
    clause = "DTS-LINK-002",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_check_ipc_status"),
    profile = Smoke,
    catches = ["dts-status-failed-when-disabled", "dts-status-unwritten"],
)]
fn status_is_disabled_without_ipc(dut: &Dut) -> Outcome {
    let schema = PrivateSchema::new(dut)?;
    let source = schema.launch()?;
    let status = expect(source.ipc_status()).succeeds()?;
    expect_eq("the IPC status", status, IpcStatus::DISABLED)?;
    schema.finish([source])
}

/// The IPC status is `FAILED` when no DTS has a socket in the folder.
#[case(
    clause = "DTS-LINK-003",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_check_ipc_status"),
    profile = Smoke,
    catches = ["dts-status-always-connected"],
)]
fn status_is_failed_without_dts(dut: &Dut) -> Outcome {
    let schema = PrivateSchema::new(dut)?;
    let _sockets = connect_to_nothing(&schema)?;
    let source = schema.launch()?;
    expect_ipc_status(dut, IpcStatus::FAILED, || legal(source.ipc_status()))?;
    schema.finish([source])
}

/// The IPC status turns `FAILED` once DTS has stopped and flushes go nowhere.
#[case(
    clause = "DTS-LINK-004",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_check_ipc_status"),
    needs = [PRIVATE_DTS],
    catches = ["dts-status-always-connected", "dts-crashes-when-gone"],
)]
fn status_turns_failed_when_dts_stops(dut: &Dut) -> Outcome {
    let mut run = link().open(dut)?;
    run.expect_connected()?;
    run.stop_receiver()?;
    let mut series = run.series(Surface::Gauge)?;
    expect_ipc_status(dut, IpcStatus::FAILED, || {
        run.add(&mut series, 1)?;
        // No source says what a flush returns now.
        drop(run.flush_calls());
        legal(run.source().ipc_status())
    })
}

/// With IPC enabled and no DTS, the scrape endpoint still gets every value.
#[case(
    clause = "DTS-LINK-005",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    needs = [SCRAPER],
    catches = ["dts-absence-blocks-files"],
)]
fn other_outputs_work_without_dts(dut: &Dut) -> Outcome {
    let (mut run, _sockets) = Endpoint.metrics().open_with(dut, connect_to_nothing)?;
    run.publish_each(&Surface::NUMBERS, 3)?;
    run.expect_delivery()
}

/// When DTS has restarted between two flushes, the library reconnects and delivery goes on.
#[case(
    clause = "DTS-LINK-006",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_ipc_reconnect_tries"),
    needs = [PRIVATE_DTS],
    catches = ["dts-never-reconnects"],
)]
fn link_is_made_again_after_a_restart(dut: &Dut) -> Outcome {
    let mut run = link().open(dut)?;
    run.expect_one_more_to_arrive()?;
    run.allow_repeats();
    run.stop_receiver()?;
    run.start_receiver()?;
    run.expect_delivery_to_resume("the restart")?;
    run.expect_clean_destroy()
}

/// Flush and destroy return once DTS has gone.
#[case(
    clause = "DTS-LINK-007",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    needs = [PRIVATE_DTS],
    catches = ["dts-crashes-when-gone", "dts-flush-raises-sigpipe"],
)]
fn calls_return_once_dts_has_gone(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, link())?;
    run.stop_receiver()?;
    outages::expect_flush_and_destroy_to_return(dut, run)
}

/// The socket timeout ends a flush and a destroy that DTS does not answer.
#[case(
    clause = "DTS-LINK-008",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_ipc_socket_timeout"),
    needs = [PRIVATE_DTS],
    catches = ["dts-timeout-ignored"],
)]
fn calls_return_while_dts_is_paused(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, link())?;
    run.pause_receiver()?;
    outages::expect_flush_and_destroy_to_return(dut, run)
}

/// What flush and destroy return when DTS never starts.
#[case(
    clause = "DTS-LINK-009",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn calls_when_dts_never_starts(dut: &Dut) -> Outcome {
    let run = outages::before_the_receiver_starts(dut, link())?;
    outages::expect_flush_and_destroy_to_return(dut, run)
}

/// Whether data reach a DTS that starts after the first flush, and what becomes of that flush.
#[case(
    clause = "DTS-LINK-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn delivery_to_a_late_dts(dut: &Dut) -> Outcome {
    let mut run = outages::before_the_receiver_starts(dut, link())?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.start_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// Whether delivery resumes after DTS missed a flush in a pause, and what becomes of that flush.
#[case(
    clause = "DTS-LINK-011",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn delivery_after_a_pause_of_dts(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, link())?;
    run.pause_receiver()?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.resume_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// Whether delivery resumes after DTS was down for a flush, and what becomes of that flush.
#[case(
    clause = "DTS-LINK-012",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn delivery_after_an_outage_of_dts(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, link())?;
    run.stop_receiver()?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.start_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// Records how long a flush takes, against the setting that bounds it.
fn observe_length_of_a_flush(dut: &Dut, mut run: Delivery, setting: &str) -> Outcome {
    let began = Instant::now();
    outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    let length = match began.elapsed().div_duration_f64(WAIT) {
        ..0.25 => "far less",
        ..5.0 => "about as long",
        _ => "far longer",
    };
    dut.observe_ranked(
        format_args!("a flush against the {setting}"),
        length,
        &["about as long"],
    );
    Ok(())
}

/// Whether a flush that DTS does not answer waits for about the socket timeout.
#[case(
    clause = "DTS-LINK-013",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn length_of_the_socket_timeout(dut: &Dut) -> Outcome {
    let set =
        |schema: &PrivateSchema| legal(schema.set_ipc_socket_timeout(WAIT.as_millis() as u32));
    let (mut run, ()) = link().open_with(dut, set)?;
    // The link itself may time out on a busy machine, so it gets more than one try.
    run.allow_repeats();
    dut.only_if(
        run.delivery_resumes()?,
        "DTS never answered within the short timeout",
    )?;
    run.pause_receiver()?;
    observe_length_of_a_flush(dut, run, "socket timeout")
}

/// Whether a flush tries for about the reconnect time to reach a DTS that has gone.
#[case(
    clause = "DTS-LINK-014",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn length_of_the_reconnect_time(dut: &Dut) -> Outcome {
    let set = |schema: &PrivateSchema| {
        legal(schema.set_ipc_reconnect_time(WAIT.as_millis() as u32))?;
        legal(schema.set_ipc_reconnect_tries(4))
    };
    let (mut run, ()) = link().open_with(dut, set)?;
    run.expect_one_more_to_arrive()?;
    run.stop_receiver()?;
    observe_length_of_a_flush(dut, run, "reconnect time")
}
