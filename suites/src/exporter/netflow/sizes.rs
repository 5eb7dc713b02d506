//! Templates and batches of every size, and flows for a long time. They go only to a collector of our own.

use doca_hil_harness::delivery::netflow::{FlowRun, Layout};
use doca_hil_harness::prelude::*;
use doca_hil_harness::soak::Soak;

fn expect_flows_to_last(dut: &Dut, soak: Soak) -> Outcome {
    let dut = &dut.with_embedded_listeners();
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    run.expect_to_last(soak)
}

/// Any number of fields, of flows in a batch or of templates, and a field of any width, is refused,
/// or its flows arrive whole.
#[case(
    clause = "NETFLOW-011",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["netflow-large-batch-cut-short"],
)]
fn large_templates_and_batches_are_whole_or_refused(dut: &Dut) -> Outcome {
    let dut = &dut.with_embedded_listeners();
    let (mut run, mut templates) = (FlowRun::direct(dut)?, 0);
    run.start()?;
    // No source gives the default packet size, so each template and each flow fits an Ethernet frame.
    run.expect_intact_or_refused("netflow.max_fields", 2..=257, |run, count| {
        run.send(
            &Layout::around((2..count as u16).map(|number| (1000 + number, 2))),
            2,
        )
    })?;
    run.expect_intact_or_refused("netflow.max_field_bytes", 1..=1025, |run, width| {
        run.send(&Layout::around([(1000, width as u16)]), 2)
    })?;
    run.expect_intact_or_refused("netflow.max_batch", 1..=2049, |run, count| {
        run.send(&Layout::around([]), count)
    })?;
    run.expect_intact_or_refused("netflow.max_templates", 1..=257, |run, count| {
        let mut new = std::mem::replace(&mut templates, count)..count;
        new.try_for_each(|number| run.send(&Layout::around([(2000 + number as u16, 4)]), 1))
    })?;
    run.destroy()
}

/// Over more than 65,536 sends each flow arrives, the sequence number and the uptime keep counting,
/// and nothing leaks.
#[case(
    clause = "NETFLOW-012",
    standing = Required,
    source = Source::Rfc(3954, "5.1"),
    catches = ["netflow-sequence-wraps-at-16-bits"],
)]
fn flows_last(dut: &Dut) -> Outcome {
    expect_flows_to_last(dut, Soak::short(dut))
}

/// Through a long soak each flow arrives, the sequence number and the uptime keep counting, and
/// nothing leaks.
#[case(
    clause = "NETFLOW-013",
    standing = Required,
    source = Source::Rfc(3954, "5.1"),
    profile = Qualification,
    catches = ["netflow-sequence-wraps-at-16-bits"],
)]
fn flows_last_a_soak(dut: &Dut) -> Outcome {
    expect_flows_to_last(dut, Soak::long(dut))
}
