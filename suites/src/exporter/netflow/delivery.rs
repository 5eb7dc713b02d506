//! What is sent reaches the collector.

use doca_hil_harness::delivery::netflow::{FlowRun, Layout};
use doca_hil_harness::exporter::{Null, events, with_null};
use doca_hil_harness::prelude::*;

/// One flow reaches the collector on a flush, with every field as it was sent.
#[case(
    clause = "NETFLOW-001",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_flush"),
    profile = Smoke,
    route_smoke = true,
    catches = [
        "netflow-flush-does-nothing",
        "netflow-wrong-version",
        "netflow-set-length-omits-header",
        "netflow-swaps-words",
        "netflow-template-widens-field",
        "netflow-template-never-sent",
        "netflow-template-id-reserved",
        "netflow-sent-unwritten",
    ],
)]
fn one_flow_arrives_on_flush(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    run.send(&Layout::sample(), 1)?;
    expect(run.library.flush()).succeeds()?;
    run.expect_delivery()?;
    run.destroy()
}

/// Flows that are sent one at a time each reach the collector once and unchanged.
#[case(
    clause = "NETFLOW-002",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    catches = ["netflow-drops-rare-packet"],
)]
fn many_flows_arrive(dut: &Dut) -> Outcome {
    let (mut run, layout) = (FlowRun::direct(dut)?, Layout::sample());
    run.start()?;
    for number in 1..=events(dut) {
        run.send(&layout, 1)?;
        if number % 64 == 0 {
            run.flush()?;
        }
    }
    legal(run.library.flush())?;
    run.destroy()?;
    run.expect_delivery()
}

/// A batch arrives whole, wherever it is split into packets and buffers.
#[case(
    clause = "NETFLOW-003",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_send"),
    catches = ["netflow-drops-record-at-split", "netflow-repeats-rare-record"],
)]
fn batches_arrive_across_packet_limits(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    // The last two are more than the default buffer holds.
    for batch in [2, 29, 30, 31, 59, 60, 61, 255, 256, 257, 400, 800] {
        run.send(&Layout::sample(), batch)?;
        run.flush()?;
    }
    run.destroy()?;
    run.expect_delivery()
}

/// Hundreds of sends and flushes in one session lose, repeat and change nothing.
#[case(
    clause = "NETFLOW-004",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["netflow-repeats-rare-record"],
)]
fn a_long_session_stays_exact(dut: &Dut) -> Outcome {
    let (mut run, layouts) = (FlowRun::direct(dut)?, Layout::assortment());
    run.start()?;
    for (layout, turn) in layouts.iter().cycle().zip(0..600) {
        run.send(layout, 1 + turn % 5)?;
        if turn % 40 == 0 {
            run.flush()?;
        } else if turn % 2 == 0 {
            legal(run.library.flush())?;
        }
    }
    run.destroy()?;
    run.expect_delivery()
}

/// A field of any id and width arrives with the bytes that the caller packed.
#[case(
    clause = "NETFLOW-005",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["netflow-field-length-in-8-bits"],
)]
fn fields_of_every_width_arrive_unchanged(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    for layout in [
        Layout::around([
            (1, 8),
            (2, 8),
            (10, 4),
            (14, 4),
            (16, 4),
            (17, 4),
            (56, 6),
            (80, 6),
        ]),
        Layout::around((1..=17).map(|width| (1000 + width, width))),
        Layout::around([(32_767, 3), (32_768, 5), (65_535, 1)]),
        Layout::around([(82, 255), (83, 257)]),
    ] {
        run.send(&layout, 24)?;
        run.flush()?;
    }
    run.destroy()?;
    run.expect_delivery()
}

/// Flows that are still buffered are delivered when NetFlow is destroyed.
#[case(
    clause = "NETFLOW-006",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    catches = ["netflow-destroy-discards-buffer"],
)]
fn destroy_delivers_what_is_buffered(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    run.send(&Layout::sample(), 7)?;
    run.destroy()?;
    run.expect_delivery()
}

/// The count that a send gives is the number of its flows that the collector gets.
#[case(
    clause = "NETFLOW-007",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_send"),
    catches = ["netflow-sent-counts-packets"],
)]
fn records_sent_counts_what_arrives(dut: &Dut) -> Outcome {
    let (mut run, mut claimed) = (FlowRun::direct(dut)?, 0);
    run.start()?;
    for batch in [1, 2, 30, 31, 100, 300] {
        let first = run.carried().sent();
        let call = run.offer(&Layout::sample(), batch, |library, template, flows| {
            library.send(template, flows)
        })?;
        let taken = expect(call).succeeds()? as u64;
        run.allow_loss_from(first + taken.min(batch));
        claimed += taken;
        run.flush()?;
    }
    run.destroy()?;
    run.expect_carried()?;
    expect_eq("the total of the counts", claimed, run.carried().seen())
}

/// With a healthy collector, a send takes its whole batch.
#[case(
    clause = "NETFLOW-008",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    catches = ["netflow-sent-counts-packets"],
)]
fn records_sent_equals_the_batch(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    for batch in [1, 30, 31, 100] {
        let call = run.offer(&Layout::sample(), batch, |library, template, flows| {
            library.send(template, flows)
        })?;
        expect_eq(
            "the count of records sent",
            expect(call).succeeds()? as u64,
            batch,
        )?;
        legal(run.library.flush())?;
    }
    run.destroy()
}

/// A send with NULL for its optional count succeeds, and its flow arrives.
#[case(
    clause = "NETFLOW-009",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_send"),
    catches = ["netflow-null-sent-crashes"],
)]
fn records_sent_is_optional(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    let call = run.offer(&Layout::sample(), 1, |library, template, flows| {
        with_null(Null::Output, || library.send(template, flows))
    })?;
    expect(call).called("with a NULL count").succeeds()?;
    run.destroy()?;
    run.expect_delivery()
}

/// A buffer of the chosen size is delivered when it is full, with no flush.
#[case(
    clause = "NETFLOW-010",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_set_buf_size"),
    catches = ["netflow-buffer-size-ignored", "file-buffer-size-ignored", "file-full-buffer-waits"],
)]
fn a_full_buffer_is_delivered(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    legal(run.library.set_buf_size(16_384))?;
    run.start()?;
    // More than the chosen size, and less than the default even if each packet takes 8 KiB.
    for _ in 0..6 {
        run.send(&Layout::sample(), 24)?;
    }
    run.expect_first()?;
    run.destroy()?;
    run.expect_delivery()
}
