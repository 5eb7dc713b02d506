//! Metrics and typed events over OTLP.

use doca_hil_harness::delivery::receiver::{self, OTLP};
use doca_hil_harness::delivery::signals::Route::{OtlpGrpc, OtlpHttp};
use doca_hil_harness::delivery::signals::{OTLP_RECEIVER, Surface};
use doca_hil_harness::prelude::*;
use doca_hil_harness::receivers::probe::Transport;

use crate::exporter::scenarios::{events, form, values};

const DATA_MODEL: &str = "https://opentelemetry.io/docs/specs/otel/metrics/data-model/";

/// One value on each metric surface arrives over HTTP after a flush, once and with its labels.
#[case(
    clause = "OTLP-METRICS-001",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    route_smoke = true,
    needs = [OTLP],
    catches = [
        "otlp-drops-label",
        "otlp-sends-twice",
        "otlp-buckets-cumulative",
        "otlp-no-overflow-bucket",
        "otlp-infinite-bound",
    ],
)]
fn one_of_each_metric_arrives_over_http(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.open(dut)?;
    values::expect_one_of_each_to_arrive(&mut run)?;
    run.expect_delivery()
}

/// Many series arrive over HTTP while the receiver is read, with no point twice or changed.
#[case(
    clause = "OTLP-METRICS-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-drops-rare-point"],
)]
fn many_metrics_arrive_over_http(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.open(dut)?;
    values::publish_many_of_each(&mut run)?;
    run.expect_delivery()
}

/// Values at the edges of each type arrive over HTTP exactly; only an integer of 2^63 or more may
/// be rounded.
#[case(
    clause = "OTLP-METRICS-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-integer-through-double"],
)]
fn edge_values_arrive_exactly_over_http(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.open(dut)?;
    values::publish_edge_values(&mut run)?;
    run.expect_delivery()
}

/// Awkward text in a label arrives over HTTP unchanged.
#[case(
    clause = "OTLP-METRICS-004",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-label-cut-at-line-break"],
)]
fn awkward_labels_arrive_unchanged_over_http(dut: &Dut) -> Outcome {
    let run = OtlpHttp.open(dut)?;
    values::expect_awkward_labels_to_arrive(run)
}

/// Which metrics typed events become over HTTP. Any that do must carry the published values.
#[case(
    clause = "OTLP-METRICS-005",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
)]
fn typed_events_over_http(dut: &Dut) -> Outcome {
    events::observe_typed_events(dut, OtlpHttp)
}

/// One value on each metric surface arrives over gRPC after a flush, once and with its labels.
#[case(
    clause = "OTLP-METRICS-006",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    route_smoke = true,
    needs = [OTLP],
    catches = ["otlp-grpc-drops-last"],
)]
fn one_of_each_metric_arrives_over_grpc(dut: &Dut) -> Outcome {
    let mut run = OtlpGrpc.open(dut)?;
    values::expect_one_of_each_to_arrive(&mut run)?;
    run.expect_delivery()
}

/// Many series arrive over gRPC while the receiver is read, with no point twice or changed.
#[case(
    clause = "OTLP-METRICS-007",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-drops-rare-point"],
)]
fn many_metrics_arrive_over_grpc(dut: &Dut) -> Outcome {
    let mut run = OtlpGrpc.open(dut)?;
    values::publish_many_of_each(&mut run)?;
    run.expect_delivery()
}

/// Values at the edges of each type arrive over gRPC exactly; only an integer of 2^63 or more may
/// be rounded.
#[case(
    clause = "OTLP-METRICS-008",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-integer-through-double"],
)]
fn edge_values_arrive_exactly_over_grpc(dut: &Dut) -> Outcome {
    let mut run = OtlpGrpc.open(dut)?;
    values::publish_edge_values(&mut run)?;
    run.expect_delivery()
}

/// Awkward text in a label arrives over gRPC unchanged.
#[case(
    clause = "OTLP-METRICS-009",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-label-cut-at-line-break"],
)]
fn awkward_labels_arrive_unchanged_over_grpc(dut: &Dut) -> Outcome {
    let run = OtlpGrpc.open(dut)?;
    values::expect_awkward_labels_to_arrive(run)
}

/// Which metrics typed events become over gRPC. Any that do must carry the published values.
#[case(
    clause = "OTLP-METRICS-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
)]
fn typed_events_over_grpc(dut: &Dut) -> Outcome {
    events::observe_typed_events(dut, OtlpGrpc)
}

/// Series that fill the buffer several times before their flush all arrive.
#[case(
    clause = "OTLP-METRICS-011",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-drops-rare-point"],
)]
fn more_than_a_buffer_of_metrics_arrives(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.open(dut)?;
    run.publish(Surface::Counter, 1000)?;
    run.expect_delivery()
}

/// A histogram's bounds are finite and rising, and its buckets are disjoint, one more than the
/// bounds, and add up to the count.
#[case(
    clause = "OTLP-METRICS-012",
    standing = Required,
    source = Source::Url(DATA_MODEL),
    needs = [OTLP],
    catches = ["otlp-count-holds-buckets"],
)]
fn histograms_follow_the_data_model(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.open(dut)?;
    run.publish_each(&Surface::HISTOGRAMS, 20)?;
    run.expect_delivery()
}

/// A point has the time of its publishing, in nanoseconds since 1970, and does not start after it.
#[case(
    clause = "OTLP-METRICS-013",
    standing = Required,
    source = Source::Url(DATA_MODEL),
    needs = [OTLP],
    catches = ["otlp-time-in-microseconds", "otlp-time-missing", "otlp-start-after-time"],
)]
fn points_have_the_time_of_publishing(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.open(dut)?;
    form::expect_times_of_publishing(&mut run)?;
    run.expect_clean_destroy()
}

/// A receiver that is named in a schema option gets the data, whatever the variable says.
#[case(
    clause = "OTLP-METRICS-014",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_exporter_option"),
    since = (3, 6),
    needs = [OTLP],
    catches = ["otlp-environment-beats-option"],
)]
fn receiver_option_beats_the_variable(dut: &Dut) -> Outcome {
    let never_started = receiver::otlp(dut)?;
    dut.set_variable(
        OTLP_RECEIVER,
        format!("{}v1/metrics", never_started.url(Transport::Http)),
    )?;
    let mut run = OtlpHttp.metrics().by_option().open(dut)?;
    run.publish(Surface::Counter, 1)?;
    run.expect_delivery()
}

/// Which name, point type and temporality each surface gets, and which attributes and metrics the
/// library adds.
#[case(
    clause = "OTLP-METRICS-015",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
)]
fn metric_names_types_and_attributes(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.open(dut)?;
    form::observe_each_surface(&mut run)?;
    run.expect_clean_destroy()
}

/// Whether a sample that was never flushed has arrived when the schema is destroyed.
#[case(
    clause = "OTLP-METRICS-016",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
)]
fn unflushed_metric_at_destroy(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.open(dut)?;
    run.expect_one_more_to_arrive()?;
    let mut series = run.series(Surface::Counter)?;
    run.add(&mut series, 1)?;
    run.allow_loss(&series);
    run.expect_clean_destroy()?;
    run.observe_what_became_of("the sample", &series);
    Ok(())
}

/// No point disagrees with itself: its keys are unique, a sum or a histogram has a temporality, and
/// a minimum and a maximum fit the buckets.
#[case(
    clause = "OTLP-METRICS-017",
    standing = Required,
    source = Source::Url(DATA_MODEL),
    needs = [OTLP],
    catches = ["otlp-histogram-maximum-wrong"],
)]
fn points_agree_with_themselves(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.open(dut)?;
    for surface in run.available(&Surface::ALL)? {
        let mut series = run.series(surface)?;
        for _ in 0..3 {
            run.add(&mut series, 5)?;
            run.flush_histogram(&series)?;
            run.flush()?;
        }
    }
    run.expect_arrival()?;
    run.expect_consistent_messages()?;
    run.expect_clean_destroy()
}
