//! What shows only over many calls: a rare wrong code, and a leak.

use doca_hil_harness::exporter::{
    Histogram, LoopbackNetflow, OpaqueType, PrivateSchema, Recording, Workload,
    expect_no_retry_code, new_data_root,
};
use doca_hil_harness::prelude::*;

use super::logs::{LOGS, SCOPE, VALUES};
use super::metrics::METRICS;

const CALLS: usize = 500;
const CYCLES: u64 = 25;

/// Few programs create a source often, so less than a page for each is let pass.
const fn cycles_of(what: &'static str) -> Workload {
    Workload {
        steps: (CYCLES, what),
        tolerated_bytes: 4096 * CYCLES,
    }
}

/// No exporter call gives AGAIN or NOT_FOUND, even when its buffer is full or what it names does
/// not exist.
#[case(
    clause = "EXPORTER-LIFECYCLE-077",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_report"),
    catches = [
        "exporter-report-sometimes-again",
        "exporter-bad-histogram-not-found",
        "exporter-missing-indexes-not-found",
    ],
)]
fn no_call_gives_again_or_not_found(dut: &Dut) -> Outcome {
    // As in NVIDIA's samples, each kind of data has the library to itself.
    events_give_no_retry_code(dut)?;
    flows_give_no_retry_code(dut)?;
    metrics_give_no_retry_code(dut)?;
    logs_give_no_retry_code(dut)
}

fn events_give_no_retry_code(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) =
        Recording::new(dut)?.with_opaque_events()?.launch_plain()?;
    let (exporter, opaque) = (dut.exporter()?, OpaqueType::new([200]));
    for stamp in recording.ledger.issue_many(CALLS as u64) {
        expect_no_retry_code(typed.report(&source, [stamp]))?;
        expect_no_retry_code(opaque.report(&source, stamp))?;
        expect_no_retry_code(source.ipc_status())?;
        expect_no_retry_code(source.opaque_max_data_size())?;
        expect_no_retry_code(exporter.timestamp())?;
    }
    expect_no_retry_code(source.flush())?;
    expect_no_retry_code(recording.schema.indexes(typed.event_type.index())).map(drop)
}

fn flows_give_no_retry_code(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    let template = netflow.template()?;
    netflow.launch()?;
    for _ in 0..CALLS {
        expect_no_retry_code(netflow.send_one(&template))?;
    }
    expect_no_retry_code(netflow.flush())?;
    expect_no_retry_code(netflow.destroy()).map(drop)
}

fn metrics_give_no_retry_code(dut: &Dut) -> Outcome {
    let (_recording, _, source) = Recording::of_plain_records(dut)?;
    let (metrics, now) = (source.metrics(), legal(dut.exporter()?.timestamp())?);
    // A call that this release lacks is not made, and gives no value.
    if expect_no_retry_code(metrics.create_context())?.is_some() {
        let set = legal(metrics.add_label_names(&["side"]))?;
        for _ in 0..CALLS {
            expect_no_retry_code(metrics.add_counter_increment(
                now,
                "a_total",
                1,
                set,
                &["north"],
            ))?;
        }
        expect_no_retry_code(metrics.flush())?;
        expect_no_retry_code(metrics.histogram_remove(Histogram::UNKNOWN))?;
    }
    Ok(())
}

fn logs_give_no_retry_code(dut: &Dut) -> Outcome {
    let (_recording, _, source) = Recording::new(dut)?.with_opaque_events()?.launch_plain()?;
    let logs = source.logs();
    if expect_no_retry_code(logs.create_context())?.is_some() {
        let (resource, scope) = (legal(logs.add_resource())?, legal(logs.add_scope(SCOPE))?);
        for _ in 0..CALLS {
            expect_no_retry_code(logs.write_event(resource, &scope, VALUES))?;
        }
        expect_no_retry_code(logs.flush())?;
    }
    Ok(())
}

/// Memory, threads and file descriptors level off while schemas and sources are created and
/// destroyed.
#[case(
    clause = "EXPORTER-LIFECYCLE-078",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_destroy"),
    catches = ["exporter-source-leaks-memory", "file-leaks-descriptor"],
)]
fn schemas_and_sources_do_not_leak(dut: &Dut) -> Outcome {
    let root = new_data_root(dut)?;
    let cycle = || {
        let (mut recording, typed, source) = Recording::at(dut, &root)?
            .with_buffer_size(8192)?
            .launch_plain()?;
        typed.publish(&source, &mut recording.ledger, 1)?;
        legal(source.flush())?;
        recording.schema.finish([source])
    };
    cycles_of("schemas with a source").expect_no_leak(dut, || (0..CYCLES).try_for_each(|_| cycle()))
}

/// Memory, threads and file descriptors level off while metrics contexts are created and destroyed.
#[case(
    clause = "EXPORTER-LIFECYCLE-079",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_destroy_context"),
    needs = [METRICS],
    catches = ["exporter-contexts-leak-memory"],
)]
fn metrics_contexts_do_not_leak(dut: &Dut) -> Outcome {
    let schema = Recording::new(dut)?.schema;
    legal(schema.start())?;
    let now = legal(dut.exporter()?.timestamp())?;
    let cycle = || {
        let source = schema.started_source(PrivateSchema::TAG)?;
        let metrics = source.metrics();
        legal(metrics.create_context())?;
        let set = legal(metrics.add_label_names(&["side"]))?;
        legal(metrics.add_counter(now, "a_total", 1, set, &["north"]))?;
        legal(metrics.add_histogram(now, "sizes", &[1.0, 10.0], set, &["north"]))?;
        legal(metrics.destroy_context())?;
        legal(source.destroy())
    };
    cycles_of("metrics contexts").expect_no_leak(dut, || (0..CYCLES).try_for_each(|_| cycle()))
}

/// Memory, threads and file descriptors level off while logs contexts are created and destroyed.
#[case(
    clause = "EXPORTER-LIFECYCLE-080",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_otlp_logs_destroy_context"),
    needs = [LOGS],
    catches = ["exporter-contexts-leak-memory"],
)]
fn logs_contexts_do_not_leak(dut: &Dut) -> Outcome {
    let schema = Recording::new(dut)?.with_opaque_events()?.schema;
    legal(schema.start())?;
    let cycle = || {
        let source = schema.started_source(PrivateSchema::TAG)?;
        let logs = source.logs();
        legal(logs.create_context())?;
        let (resource, scope) = (legal(logs.add_resource())?, legal(logs.add_scope(SCOPE))?);
        legal(logs.write_event(resource, &scope, VALUES))?;
        legal(logs.destroy_context())?;
        legal(source.destroy())
    };
    cycles_of("logs contexts").expect_no_leak(dut, || (0..CYCLES).try_for_each(|_| cycle()))
}

/// Memory, threads and file descriptors level off while NetFlow is initialised and destroyed.
#[case(
    clause = "EXPORTER-LIFECYCLE-081",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_destroy"),
    catches = ["exporter-netflow-leaks-socket"],
)]
fn netflow_does_not_leak(dut: &Dut) -> Outcome {
    let netflow = LoopbackNetflow::new(dut)?;
    let cycle = || {
        let template = netflow.template()?;
        netflow.launch()?;
        legal(netflow.send_one(&template))?;
        legal(netflow.flush())?;
        legal(netflow.destroy())?;
        legal(template.destroy())
    };
    cycles_of("NetFlow exporters").expect_no_leak(dut, || (0..CYCLES).try_for_each(|_| cycle()))
}
