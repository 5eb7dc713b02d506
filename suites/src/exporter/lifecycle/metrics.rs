//! The metrics calls.

use doca_hil_harness::exporter::Null::{Handle, List, Name, Output, Value};
use doca_hil_harness::exporter::{
    BaseHistogram, EventSource, Histogram, LabelSet, PrivateSchema, Recording, expect_null_refused,
    with_null,
};
use doca_hil_harness::prelude::*;

pub const METRICS: Need = Need::Symbol("doca_telemetry_exporter_metrics_create_context");
const BASE_OBSERVE: Need = Need::Symbol("doca_telemetry_exporter_metrics_base_histogram_observe");
const REMOVE: Need = Need::Symbol("doca_telemetry_exporter_metrics_histogram_remove");
const BOUNDS: &[f64] = &[1.0, 10.0];
const LABELS: &[&str] = &["north"];

/// A started source with a metrics context, a set of one label, and the time.
fn with_context(dut: &Dut) -> Outcome<(EventSource, LabelSet, u64)> {
    let source = Recording::new(dut)?.schema.launch()?;
    legal(source.metrics().create_context())?;
    let set = legal(source.metrics().add_label_names(&["side"]))?;
    Ok((source, set, legal(dut.exporter()?.timestamp())?))
}

/// A metrics call gives INVALID_VALUE for a NULL source, or a NULL in place of a name or a list
/// that it needs.
#[case(
    clause = "EXPORTER-LIFECYCLE-049",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_add_counter"),
    since = (3, 6),
    needs = [METRICS],
    catches = ["exporter-metrics-null-name-accepted"],
)]
fn metrics_calls_refuse_null(dut: &Dut) -> Outcome {
    let source = Recording::new(dut)?.schema.launch()?;
    let (metrics, now) = (source.metrics(), legal(dut.exporter()?.timestamp())?);
    dut.leave_contract();
    expect_null_refused(&[Handle], || metrics.create_context())?;
    expect_null_refused(&[Handle, Name, Value], || {
        metrics.add_constant_label("rack", "a")
    })?;
    let set = expect_null_refused(&[Handle, List, Output], || {
        metrics.add_label_names(&["side"])
    })?;
    expect_null_refused(&[Handle], || metrics.set_flush_interval_ms(1000))?;
    expect_null_refused(&[Handle], || metrics.set_min_sample_interval_us(0))?;
    let needed = &[Handle, Name, List];
    expect_null_refused(needed, || {
        metrics.add_counter(now, "a_total", 1, set, LABELS)
    })?;
    expect_null_refused(needed, || {
        metrics.add_counter_increment(now, "b_total", 1, set, LABELS)
    })?;
    expect_null_refused(needed, || {
        metrics.add_gauge_uint64(now, "c", 1, set, LABELS)
    })?;
    expect_null_refused(needed, || {
        metrics.add_base_histogram("d", BOUNDS, set, 1000)
    })?;
    let histogram = expect_null_refused(needed, || {
        metrics.add_histogram(now, "e", BOUNDS, set, LABELS)
    })?;
    expect_null_refused(&[Handle], || {
        metrics.set_histogram_flush_interval_target(histogram, 1000)
    })?;
    expect_null_refused(&[Handle], || metrics.histogram_flush(histogram, now, false))?;
    expect_null_refused(&[Handle], || metrics.flush())?;
    expect_null_refused(&[Handle], || metrics.destroy_context())
}

/// What adding a floating-point gauge gives for a NULL argument.
#[case(
    clause = "EXPORTER-LIFECYCLE-050",
    standing = Unspecified,
    source = Source::Silent,
    needs = [METRICS],
)]
fn a_gauge_with_null(dut: &Dut) -> Outcome {
    let (source, set, now) = with_context(dut)?;
    let metrics = source.metrics();
    let add = || metrics.add_gauge(now, "level", 1.5, set, LABELS);
    legal(add())?;
    dut.leave_contract();
    for argument in [Handle, Name, List] {
        dut.observe_call(format!("NULL {argument}"), with_null(argument, add))?;
    }
    Ok(())
}

/// A label set may have no names, and NULL then stands for their list.
#[case(
    clause = "EXPORTER-LIFECYCLE-051",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_add_label_names"),
    since = (3, 6),
    needs = [METRICS],
    catches = ["exporter-metrics-empty-label-set-refused"],
)]
fn an_empty_label_set_is_accepted(dut: &Dut) -> Outcome {
    let (source, _, now) = with_context(dut)?;
    let metrics = source.metrics();
    dut.leave_contract();
    expect(with_null(List, || metrics.add_label_names(&[])))
        .called("with NULL for no names")
        .succeeds()?;
    let empty = expect(metrics.add_label_names(&[]))
        .called("with no names")
        .succeeds()?;
    expect(with_null(List, || {
        metrics.add_counter(now, "a_total", 1, empty, &[])
    }))
    .called("with NULL for no label values")
    .succeeds()
}

/// A call on a histogram gives INVALID_VALUE for a NULL source or an id that names none.
#[case(
    clause = "EXPORTER-LIFECYCLE-052",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_histogram_observe"),
    since = (3, 6),
    needs = [REMOVE],
    catches = ["exporter-bad-histogram-not-found"],
)]
fn a_histogram_call_needs_a_histogram(dut: &Dut) -> Outcome {
    let (source, set, now) = with_context(dut)?;
    let metrics = source.metrics();
    let known = legal(metrics.add_histogram(now, "sizes", BOUNDS, set, LABELS))?;
    let calls: [&dyn Fn(Histogram) -> Call<()>; 4] = [
        &|id| metrics.histogram_observe(id, 2.0),
        &|id| metrics.set_histogram_flush_interval_target(id, 1000),
        &|id| metrics.histogram_flush(id, Histogram::STAMP_NOW, false),
        &|id| metrics.histogram_remove(id),
    ];
    for call in calls {
        for unknown in [Histogram(known.0.wrapping_add(1)), Histogram::UNKNOWN] {
            expect(call(unknown))
                .called("with an unknown id")
                .fails_with(DocaError::INVALID_VALUE)?;
        }
        expect_null_refused(&[Handle], || call(known))?;
    }
    Ok(())
}

/// The id of a removed histogram gives INVALID_VALUE, and other histograms stay.
#[case(
    clause = "EXPORTER-LIFECYCLE-053",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_histogram_remove"),
    since = (3, 6),
    needs = [REMOVE],
    catches = ["exporter-removed-histogram-lives"],
)]
fn a_removed_histogram_is_gone(dut: &Dut) -> Outcome {
    let (source, set, now) = with_context(dut)?;
    let metrics = source.metrics();
    let removed = legal(metrics.add_histogram(now, "removed", BOUNDS, set, LABELS))?;
    let kept = legal(metrics.add_histogram(now, "kept", BOUNDS, set, LABELS))?;
    legal(metrics.histogram_observe(removed, 2.0))?;
    expect(metrics.histogram_remove(removed)).succeeds()?;
    for call in [
        metrics.histogram_observe(removed, 2.0),
        metrics.histogram_flush(removed, now, false),
        metrics.histogram_remove(removed),
    ] {
        expect(call)
            .called("on a removed histogram")
            .fails_with(DocaError::INVALID_VALUE)?;
    }
    expect(metrics.histogram_observe(kept, 2.0)).succeeds()
}

/// Observing through a base histogram gives INVALID_VALUE for a NULL source, NULL label values or
/// an unknown id.
#[case(
    clause = "EXPORTER-LIFECYCLE-054",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_metrics_base_histogram_observe"),
    since = (3, 6),
    needs = [BASE_OBSERVE],
    catches = ["exporter-bad-base-histogram-accepted"],
)]
fn observing_a_base_histogram_needs_its_arguments(dut: &Dut) -> Outcome {
    let (source, set, _) = with_context(dut)?;
    let metrics = source.metrics();
    let base = legal(metrics.add_base_histogram("sizes", BOUNDS, set, 1000))?;
    dut.leave_contract();
    expect_null_refused(&[Handle, List], || {
        metrics.base_histogram_observe(base, LABELS, 2.0)
    })?;
    expect(metrics.base_histogram_observe(BaseHistogram::UNKNOWN, &[], 2.0))
        .called("with an unknown id")
        .fails_with(DocaError::INVALID_VALUE)
}

/// Whether a base histogram gives one id for each set of label values.
#[case(
    clause = "EXPORTER-LIFECYCLE-055",
    standing = Unspecified,
    source = Source::Silent,
    needs = [BASE_OBSERVE],
)]
fn the_ids_of_a_base_histogram(dut: &Dut) -> Outcome {
    let (source, set, _) = with_context(dut)?;
    let base = legal(
        source
            .metrics()
            .add_base_histogram("sizes", BOUNDS, set, 1000),
    )?;
    let id_for = |side| legal(source.metrics().base_histogram_observe(base, &[side], 2.0));
    let (north, south) = (id_for("north")?, id_for("south")?);
    dut.observe_whether(
        "the same labels give the same id",
        id_for("north")? == north,
    );
    dut.observe_whether("other labels give another id", south != north);
    Ok(())
}

/// What adding a counter gives with a label set that was never added.
#[case(
    clause = "EXPORTER-LIFECYCLE-056",
    standing = Unspecified,
    source = Source::Silent,
    needs = [METRICS],
)]
fn an_unknown_label_set(dut: &Dut) -> Outcome {
    let (source, set, now) = with_context(dut)?;
    let metrics = source.metrics();
    legal(metrics.add_counter(now, "a_total", 1, set, LABELS))?;
    dut.leave_contract();
    dut.observe_call(
        "add",
        metrics.add_counter(now, "b_total", 1, LabelSet::UNKNOWN, &[]),
    )
    .map(drop)
}

/// Creating a metrics context before the source's start gives INVALID_VALUE or NO_MEMORY.
#[case(
    clause = "EXPORTER-LIFECYCLE-057",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    needs = [METRICS],
    catches = ["exporter-metrics-no-context-accepted"],
)]
fn metrics_need_a_started_source(dut: &Dut) -> Outcome {
    let schema = Recording::new(dut)?.schema;
    let control = schema.launch()?;
    legal(control.metrics().create_context())?;
    legal(control.destroy())?;

    let source = schema.named_source(PrivateSchema::TAG)?;
    dut.leave_contract();
    expect(source.metrics().create_context())
        .called("before the source's start")
        .returns_one_of(&[DocaError::INVALID_VALUE, DocaError::NO_MEMORY])
        .map(drop)
}

/// A metrics call on a source without a context gives INVALID_VALUE or NO_MEMORY.
#[case(
    clause = "EXPORTER-LIFECYCLE-058",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    needs = [METRICS],
    catches = ["exporter-metrics-no-context-accepted"],
)]
fn metrics_calls_need_a_context(dut: &Dut) -> Outcome {
    let (source, set, now) = with_context(dut)?;
    let metrics = source.metrics();
    let calls: [&dyn Fn() -> Call<()>; 4] = [
        &|| metrics.add_constant_label("rack", "a"),
        &|| metrics.add_label_names(&["row"]).map(drop),
        &|| metrics.add_counter(now, "a_total", 1, set, LABELS),
        &|| metrics.flush(),
    ];
    calls.iter().try_for_each(|call| legal(call()))?;
    legal(metrics.destroy_context())?;
    dut.leave_contract();
    for call in calls {
        expect(call())
            .called("without a context")
            .returns_one_of(&[DocaError::INVALID_VALUE, DocaError::NO_MEMORY])?;
    }
    Ok(())
}

/// What creating a metrics context gives on a source that has one, and destroying it twice.
#[case(
    clause = "EXPORTER-LIFECYCLE-059",
    standing = Unspecified,
    source = Source::Silent,
    needs = [METRICS],
)]
fn a_second_metrics_context(dut: &Dut) -> Outcome {
    let (source, ..) = with_context(dut)?;
    dut.leave_contract();
    dut.observe_call("second create", source.metrics().create_context())?;
    legal(source.metrics().destroy_context())?;
    dut.observe_call("second destroy", source.metrics().destroy_context())
        .map(drop)
}
