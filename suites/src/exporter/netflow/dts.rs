//! NetFlow that DTS forwards to the collector.

use doca_hil_harness::delivery::netflow::{
    FlowRun, Layout, expect_consecutive, headers, names_source,
};
use doca_hil_harness::delivery::receiver::PRIVATE_DTS;
use doca_hil_harness::exporter::events;
use doca_hil_harness::prelude::*;

/// One flow that is sent over IPC reaches the collector that DTS names.
#[case(
    clause = "NETFLOW-DTS-001",
    standing = Required,
    source = Source::Guide("doca-telemetry-service"),
    route_smoke = true,
    needs = [PRIVATE_DTS],
    catches = ["dts-drops-opaque"],
)]
fn one_flow_arrives_through_dts(dut: &Dut) -> Outcome {
    let mut run = FlowRun::through_dts(dut)?;
    run.start()?;
    run.send(&Layout::sample(), 1)?;
    legal(run.library.flush())?;
    run.expect_carried()?;
    run.destroy()
}

/// Flows of several layouts pass through DTS once each, and decode to what was sent.
#[case(
    clause = "NETFLOW-DTS-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS],
    catches = ["dts-repeats-page", "dts-drops-last-entry"],
)]
fn many_flows_arrive_through_dts(dut: &Dut) -> Outcome {
    let mut run = FlowRun::through_dts(dut)?;
    run.start()?;
    for _ in 0..events(dut).div_ceil(100) {
        for layout in Layout::assortment() {
            // Two full packets and a short one.
            run.send(&layout, 62)?;
        }
        run.flush()?;
    }
    run.destroy()?;
    run.expect_delivery()
}

/// Two sources behind one DTS keep their own ids, sequences and templates.
#[case(
    clause = "NETFLOW-DTS-003",
    standing = Required,
    source = Source::Rfc(3954, "5.1"),
    needs = [PRIVATE_DTS],
    catches = ["netflow-source-id-swapped", "netflow-sequence-counts-records"],
)]
fn sources_stay_apart_through_dts(dut: &Dut) -> Outcome {
    let mut run = FlowRun::through_dts(dut)?;
    let ([_, first, second, ..], ids) = (Layout::assortment(), [FlowRun::SOURCE_ID, 0x0217]);
    for (id, layout) in ids.into_iter().zip([first, second]) {
        if id != FlowRun::SOURCE_ID {
            run.init(id)?;
        }
        run.start()?;
        run.send(&layout, 100)?;
        run.flush()?;
        run.destroy()?;
    }
    run.expect_delivery()?;
    let datagrams = run.datagrams()?;
    for id in ids {
        let own: Vec<_> = headers(datagrams)
            .filter(|header| names_source(header, id))
            .collect();
        expect_that(own.len() > 1, || {
            Stop::broken(format!("source id {id} did not survive"))
        })?;
        expect_consecutive(own).map_err(|stop| stop.during(format_args!("source {id}")))?;
    }
    Ok(())
}
