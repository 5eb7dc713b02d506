//! Metrics that the library pushes to a remote-write receiver.

use doca_hil_harness::delivery::receiver::REMOTE_WRITE;
use doca_hil_harness::delivery::signals::Route::RemoteWrite;
use doca_hil_harness::prelude::*;
use doca_hil_harness::receivers::Reply;

use crate::exporter::scenarios::{events, form, outages, replies, values};

const SPECIFICATION: &str = "https://prometheus.io/docs/specs/prw/remote_write_spec/";

/// One value on each metric surface reaches a remote-write receiver, with its labels.
#[case(
    clause = "PROM-WRITE-001",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    route_smoke = true,
    needs = [REMOTE_WRITE],
    catches = ["prometheus-remote-write-drops-label", "prometheus-remote-write-drops-last-series"],
)]
fn one_of_each_metric_is_written(dut: &Dut) -> Outcome {
    let mut run = RemoteWrite.open(dut)?;
    values::expect_one_of_each_to_arrive(&mut run)?;
    run.expect_delivery()
}

/// Many series reach a remote-write receiver, with no sample twice or changed.
#[case(
    clause = "PROM-WRITE-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [REMOTE_WRITE],
    catches = ["prometheus-remote-write-drops-rare-series"],
)]
fn many_metrics_are_written_once(dut: &Dut) -> Outcome {
    let mut run = RemoteWrite.open(dut)?;
    values::publish_many_of_each(&mut run)?;
    run.expect_delivery()
}

/// Values at the edges of each type are written as exactly as a double holds them.
#[case(
    clause = "PROM-WRITE-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [REMOTE_WRITE],
    catches = ["prometheus-large-value-negative", "prometheus-counter-wraps"],
)]
fn edge_values_are_written_exactly(dut: &Dut) -> Outcome {
    let mut run = RemoteWrite.open(dut)?;
    values::publish_edge_values(&mut run)?;
    run.expect_delivery()
}

/// Awkward text in a label reaches a remote-write receiver unchanged.
#[case(
    clause = "PROM-WRITE-004",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [REMOTE_WRITE],
    catches = ["prometheus-label-cut-short"],
)]
fn awkward_labels_are_written_unchanged(dut: &Dut) -> Outcome {
    let run = RemoteWrite.open(dut)?;
    values::expect_awkward_labels_to_arrive(run)
}

/// Write requests are snappy-compressed protobuf, with sorted and unique labels.
#[case(
    clause = "PROM-WRITE-005",
    standing = Required,
    source = Source::Url(SPECIFICATION),
    needs = [REMOTE_WRITE],
    catches = ["prometheus-remote-write-unsorted-labels"],
)]
fn write_requests_are_well_formed(dut: &Dut) -> Outcome {
    let mut run = RemoteWrite.open(dut)?;
    form::expect_each_surface_well_formed(&mut run)?;
    run.expect_clean_destroy()
}

/// A written sample has the time of its publishing, in milliseconds since 1970.
#[case(
    clause = "PROM-WRITE-006",
    standing = Required,
    source = Source::Url(SPECIFICATION),
    needs = [REMOTE_WRITE],
    catches = ["prometheus-timestamp-in-microseconds"],
)]
fn written_times_are_those_of_publishing(dut: &Dut) -> Outcome {
    let mut run = RemoteWrite.open(dut)?;
    form::expect_times_of_publishing(&mut run)?;
    run.expect_clean_destroy()
}

/// Flush and destroy return when the remote-write receiver never starts.
#[case(
    clause = "PROM-WRITE-007",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    needs = [REMOTE_WRITE],
    catches = ["otlp-destroy-hangs-without-receiver"],
)]
fn calls_return_without_a_write_receiver(dut: &Dut) -> Outcome {
    let run = outages::before_the_receiver_starts(dut, RemoteWrite.metrics())?;
    outages::expect_flush_and_destroy_to_return(dut, run)
}

/// Whether data reach the remote-write receiver when it starts after the first flush, and what
/// becomes of that flush.
#[case(
    clause = "PROM-WRITE-008",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
)]
fn writes_reach_a_late_receiver(dut: &Dut) -> Outcome {
    let mut run = outages::before_the_receiver_starts(dut, RemoteWrite.metrics())?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.start_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// Whether delivery resumes after the remote-write receiver was paused for a flush, and what
/// becomes of that flush.
#[case(
    clause = "PROM-WRITE-009",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
)]
fn writes_resume_after_a_pause(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, RemoteWrite.metrics())?;
    run.pause_receiver()?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.resume_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// Whether delivery resumes after the remote-write receiver was down for a flush, and what becomes
/// of that flush.
#[case(
    clause = "PROM-WRITE-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
)]
fn writes_resume_after_a_restart(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, RemoteWrite.metrics())?;
    run.stop_receiver()?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.start_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// A write that was refused, wholly or in part, with a status of 400 to 403 is not sent again, and
/// later ones flow.
#[case(
    clause = "PROM-WRITE-011",
    standing = Required,
    source = Source::Url(SPECIFICATION),
    needs = [REMOTE_WRITE],
    catches = ["otlp-retries-permanent-error", "otlp-stops-after-refusal"],
)]
fn refused_write_is_not_sent_again(dut: &Dut) -> Outcome {
    let refusals = [
        ("a bad request", Reply::PERMANENT),
        ("a missing login", Reply::UNAUTHENTICATED),
        ("a partial refusal", Reply::Partial { rejected: 1 }),
    ];
    let run = RemoteWrite.open(dut)?;
    replies::expect_no_resend(dut, run, &refusals)
}

/// Whether a write that meets a server error is lost or repeated.
#[case(
    clause = "PROM-WRITE-012",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
)]
fn write_at_a_temporary_error(dut: &Dut) -> Outcome {
    let run = RemoteWrite.open(dut)?;
    replies::observe_retries(dut, run, &[("a server error", Reply::TEMPORARY)])
}

/// Which name each surface is written under, and which labels and series the library adds.
#[case(
    clause = "PROM-WRITE-013",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
)]
fn written_names_and_labels(dut: &Dut) -> Outcome {
    let mut run = RemoteWrite.open(dut)?;
    form::observe_each_surface(&mut run)?;
    run.expect_clean_destroy()
}

/// Which series typed events are written as. Any that are must carry the published values.
#[case(
    clause = "PROM-WRITE-014",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
)]
fn typed_events_in_writes(dut: &Dut) -> Outcome {
    events::observe_typed_events(dut, RemoteWrite)
}
