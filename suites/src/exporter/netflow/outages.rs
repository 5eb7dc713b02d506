//! The collector is absent, late, paused or restarted. A call that hangs or crashes fails any of these.

use doca_hil_harness::delivery::netflow::{FlowRun, Layout};
use doca_hil_harness::prelude::*;
use doca_hil_harness::receivers::Receiver;

/// No source says what send, flush and destroy return while no collector listens.
#[case(clause = "NETFLOW-OUTAGE-001", standing = Unspecified, source = Source::Silent)]
fn calls_with_an_absent_collector(dut: &Dut) -> Outcome {
    let mut run = FlowRun::without_collector(dut)?;
    if dut.observe_call("start", run.library.start())? == DocaError::SUCCESS {
        // A socket learns that nobody listens only from an earlier datagram.
        for round in ["first", "second"] {
            let [send, flush] = run.send_flows_that_may_be_lost(10)?;
            dut.observe_ranked(format_args!("{round} send"), send, &["DOCA_SUCCESS"]);
            dut.observe_ranked(format_args!("{round} flush"), flush, &["DOCA_SUCCESS"]);
        }
    }
    run.destroy()
}

/// Whether a late collector, once it is receiving, gets every further flow, and no flow twice.
#[case(clause = "NETFLOW-OUTAGE-002", standing = Unspecified, source = Source::Silent)]
fn a_late_collector_gets_later_flows(dut: &Dut) -> Outcome {
    let run = FlowRun::without_collector(dut)?;
    expect(run.library.start())
        .called("with no collector")
        .succeeds()?;
    resumes_with_the_collector(dut, run)
}

/// Whether a restarted collector, once it is receiving, gets every further flow, and no flow twice.
#[case(clause = "NETFLOW-OUTAGE-003", standing = Unspecified, source = Source::Silent)]
fn a_restarted_collector_gets_later_flows(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    run.send(&Layout::sample(), 10)?;
    run.flush()?;
    run.collector.stop()?;
    resumes_with_the_collector(dut, run)
}

fn resumes_with_the_collector(dut: &Dut, mut run: FlowRun) -> Outcome {
    run.send_flows_that_may_be_lost(10)?;
    run.collector.start()?;
    run.send_until_one_arrives()?;
    run.send(&Layout::sample(), 100)?;
    run.destroy()?;
    run.expect_carried_again()?;
    dut.note(format_args!(
        "{} flows were lost meanwhile",
        run.carried().sent() - run.carried().seen()
    ));
    Ok(())
}

/// A collector that is not reading holds up no call, and finds the flows when it reads again.
#[case(
    clause = "NETFLOW-OUTAGE-004",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    catches = ["netflow-drops-record-at-split"],
)]
fn a_paused_collector_misses_nothing(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    run.collector.pause()?;
    // Few enough for a socket buffer of the usual size.
    run.send(&Layout::sample(), 100)?;
    expect(run.library.flush()).succeeds()?;
    run.destroy()?;
    run.collector.resume()?;
    run.expect_delivery()
}

/// RFC 3954 wants templates repeated, for a collector that has lost them, and gives no interval.
#[case(clause = "NETFLOW-OUTAGE-005", standing = Unspecified, source = Source::Rfc(3954, "7"))]
fn templates_after_a_collector_restart(dut: &Dut) -> Outcome {
    const PATIENCE: u32 = 200;
    let (mut run, layout) = (FlowRun::direct(dut)?, Layout::sample());
    run.start()?;
    run.send(&layout, 1)?;
    run.flush()?;
    run.collector.restart()?;
    let (restarted, mut decodes) = (std::time::Instant::now(), false);
    for sends in 1..=PATIENCE {
        run.send(&layout, 1)?;
        run.flush()?;
        decodes = run
            .latest_datagram()
            .is_some_and(|datagram| datagram.flows().next().is_some());
        if decodes {
            dut.note(format_args!(
                "decoding resumed at flush {sends}, after {:.1?}",
                restarted.elapsed()
            ));
            break;
        }
    }
    run.destroy()?;
    run.expect_carried()?;
    dut.observe_whether(
        format_args!("decoding resumes within {PATIENCE} flushes"),
        decodes,
    );
    Ok(())
}
