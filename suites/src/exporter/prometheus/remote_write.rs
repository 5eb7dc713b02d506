//! Metrics that the library pushes to a remote-write receiver.

use doca_hil_harness::delivery::signals::{
    Outage, Route::RemoteWrite, expect_no_resend, follow_events, observe_replies,
};
use doca_hil_harness::delivery::stage::REMOTE_WRITE;
use doca_hil_harness::prelude::*;
use doca_hil_harness::receivers::Reply;

const SPECIFICATION: &str = "https://prometheus.io/docs/specs/prw/remote_write_spec/";

/// One value on each metric surface reaches a remote-write receiver, with its labels.
#[case(
    clause = "PROM-WRITE-001",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    needs = [REMOTE_WRITE],
    catches = ["prometheus-remote-write-drops-label"],
)]
fn one_of_each_metric_is_written(dut: &Dut) -> Outcome {
    RemoteWrite.open(dut)?.one_of_each()
}

/// Many series reach a remote-write receiver, with no sample twice or changed.
#[case(
    clause = "PROM-WRITE-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [REMOTE_WRITE],
    catches = ["prometheus-remote-write-drops-last-series"],
)]
fn many_metrics_are_written_once(dut: &Dut) -> Outcome {
    RemoteWrite.open(dut)?.many_of_each()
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
    RemoteWrite.open(dut)?.edge_values()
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
    RemoteWrite.open(dut)?.awkward_labels()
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
    run.expect_well_formed()?;
    run.close()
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
    RemoteWrite.open(dut)?.expect_true_times()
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
    Outage::Absent.lasts(dut, RemoteWrite.metrics())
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
    Outage::Absent.ends(dut, RemoteWrite.metrics())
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
    Outage::Paused.ends(dut, RemoteWrite.metrics())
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
    Outage::Stopped.ends(dut, RemoteWrite.metrics())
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
    let replies = [
        ("a bad request", Reply::PERMANENT),
        ("a missing login", Reply::UNAUTHENTICATED),
        ("a partial refusal", Reply::Partial { rejected: 1 }),
    ];
    expect_no_resend(dut, RemoteWrite.metrics(), &replies)
}

/// Whether a write that meets a server error is lost or repeated.
#[case(
    clause = "PROM-WRITE-012",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
)]
fn write_at_a_temporary_error(dut: &Dut) -> Outcome {
    observe_replies(
        dut,
        RemoteWrite.metrics(),
        &[("a server error", Reply::TEMPORARY)],
    )
}

/// Which name each surface is written under, and which labels and series the library adds.
#[case(
    clause = "PROM-WRITE-013",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
)]
fn written_names_and_labels(dut: &Dut) -> Outcome {
    RemoteWrite.open(dut)?.observe_mapping()
}

/// Which series typed events are written as. Any that are must carry the published values.
#[case(
    clause = "PROM-WRITE-014",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
)]
fn typed_events_in_writes(dut: &Dut) -> Outcome {
    follow_events(dut, RemoteWrite)
}
