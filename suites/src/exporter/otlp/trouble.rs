//! A receiver that is away or unwilling. Metrics go over HTTP here, and logs over gRPC.
//!
//! No source promises that a sender recovers from an outage.

use std::time::Duration;

use doca_hil_harness::delivery::receiver::OTLP;
use doca_hil_harness::delivery::signals::Route::{OtlpGrpc, OtlpHttp};
use doca_hil_harness::prelude::*;
use doca_hil_harness::receiver_can;
use doca_hil_harness::receivers::Reply;

use crate::exporter::scenarios::{outages, replies};

const SPECIFICATION: &str = "https://opentelemetry.io/docs/specs/otlp/";
const SCRIPTED: Need = receiver_can!(Otlp, Script);

const FOR_GOOD: [(&str, Reply); 3] = [
    ("a bad request", Reply::PERMANENT),
    ("a missing login", Reply::UNAUTHENTICATED),
    ("a lack of permission", Reply::FORBIDDEN),
];
const IN_PART: [(&str, Reply); 1] = [("a partial success", Reply::Partial { rejected: 1 })];
const FOR_NOW: [(&str, Reply); 2] = [
    ("a server error", Reply::TEMPORARY),
    ("throttling", Reply::throttled(Duration::from_secs(1))),
];

/// Flush and destroy return when the HTTP receiver never starts.
#[case(
    clause = "OTLP-TROUBLE-001",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    needs = [OTLP],
    catches = ["otlp-destroy-hangs-without-receiver"],
)]
fn calls_return_without_a_receiver_over_http(dut: &Dut) -> Outcome {
    let run = outages::before_the_receiver_starts(dut, OtlpHttp.metrics())?;
    outages::expect_flush_and_destroy_to_return(dut, run)
}

/// Whether data reach the HTTP receiver when it starts after the first flush, and what becomes of
/// that flush.
#[case(
    clause = "OTLP-TROUBLE-002",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
    catches = ["otlp-flush-waits-for-reply"],
)]
fn late_receiver_is_reached_over_http(dut: &Dut) -> Outcome {
    let mut run = outages::before_the_receiver_starts(dut, OtlpHttp.metrics())?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.start_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// Whether delivery resumes after the HTTP receiver was paused for a flush, and what becomes of
/// that flush.
#[case(
    clause = "OTLP-TROUBLE-003",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
    catches = ["otlp-flush-waits-for-reply"],
)]
fn delivery_resumes_after_a_pause_over_http(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, OtlpHttp.metrics())?;
    run.pause_receiver()?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.resume_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// Whether delivery resumes after the HTTP receiver was down for a flush, and what becomes of that
/// flush.
#[case(
    clause = "OTLP-TROUBLE-004",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
    catches = ["otlp-drops-label-after-outage"],
)]
fn delivery_resumes_after_a_restart_over_http(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, OtlpHttp.metrics())?;
    run.stop_receiver()?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.start_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// A request that was refused for good over HTTP is not sent again, and later ones flow.
#[case(
    clause = "OTLP-TROUBLE-005",
    standing = Required,
    source = Source::Url(SPECIFICATION),
    needs = [SCRIPTED],
    catches = ["otlp-retries-permanent-error", "otlp-stops-after-refusal"],
)]
fn refused_request_is_not_sent_again_over_http(dut: &Dut) -> Outcome {
    let run = OtlpHttp.open(dut)?;
    replies::expect_no_resend(dut, run, &FOR_GOOD)
}

/// A request that was partly accepted over HTTP is not sent again, and later ones flow.
#[case(
    clause = "OTLP-TROUBLE-006",
    standing = Required,
    source = Source::Url(SPECIFICATION),
    needs = [SCRIPTED],
    catches = ["otlp-resends-partial-success", "otlp-stops-after-refusal"],
)]
fn partly_accepted_request_is_not_sent_again_over_http(dut: &Dut) -> Outcome {
    let run = OtlpHttp.open(dut)?;
    replies::expect_no_resend(dut, run, &IN_PART)
}

/// Whether a request that is refused for now over HTTP is lost or repeated, and whether its retry
/// waits as asked.
#[case(
    clause = "OTLP-TROUBLE-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRIPTED],
)]
fn temporary_errors_over_http(dut: &Dut) -> Outcome {
    let run = OtlpHttp.open(dut)?;
    replies::observe_retries(dut, run, &FOR_NOW)
}

/// Flush and destroy return when the gRPC receiver never starts.
#[case(
    clause = "OTLP-TROUBLE-008",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    needs = [OTLP],
    catches = ["otlp-destroy-hangs-without-receiver"],
)]
fn calls_return_without_a_receiver_over_grpc(dut: &Dut) -> Outcome {
    let run = outages::before_the_receiver_starts(dut, OtlpGrpc.logs().or_older_signal())?;
    outages::expect_flush_and_destroy_to_return(dut, run)
}

/// Whether data reach the gRPC receiver when it starts after the first flush, and what becomes of
/// that flush.
#[case(
    clause = "OTLP-TROUBLE-009",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
)]
fn late_receiver_is_reached_over_grpc(dut: &Dut) -> Outcome {
    let mut run = outages::before_the_receiver_starts(dut, OtlpGrpc.logs().or_older_signal())?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.start_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// Whether delivery resumes after the gRPC receiver was paused for a flush, and what becomes of
/// that flush.
#[case(
    clause = "OTLP-TROUBLE-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
)]
fn delivery_resumes_after_a_pause_over_grpc(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, OtlpGrpc.logs().or_older_signal())?;
    run.pause_receiver()?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.resume_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// Whether delivery resumes after the gRPC receiver was down for a flush, and what becomes of that
/// flush.
#[case(
    clause = "OTLP-TROUBLE-011",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
)]
fn delivery_resumes_after_a_restart_over_grpc(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, OtlpGrpc.logs().or_older_signal())?;
    run.stop_receiver()?;
    let batch = outages::expect_flush_to_return(dut, &mut run, "meanwhile")?;
    run.start_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// A request that was refused for good over gRPC is not sent again, and later ones flow.
#[case(
    clause = "OTLP-TROUBLE-012",
    standing = Required,
    source = Source::Url(SPECIFICATION),
    needs = [SCRIPTED],
    catches = ["otlp-retries-permanent-error", "otlp-stops-after-refusal"],
)]
fn refused_request_is_not_sent_again_over_grpc(dut: &Dut) -> Outcome {
    let run = OtlpGrpc.logs().or_older_signal().open(dut)?;
    replies::expect_no_resend(dut, run, &FOR_GOOD)
}

/// A request that was partly accepted over gRPC is not sent again, and later ones flow.
#[case(
    clause = "OTLP-TROUBLE-013",
    standing = Required,
    source = Source::Url(SPECIFICATION),
    needs = [SCRIPTED],
    catches = ["otlp-resends-partial-success", "otlp-stops-after-refusal"],
)]
fn partly_accepted_request_is_not_sent_again_over_grpc(dut: &Dut) -> Outcome {
    let run = OtlpGrpc.logs().or_older_signal().open(dut)?;
    replies::expect_no_resend(dut, run, &IN_PART)
}

/// Whether a request that is refused for now over gRPC is lost or repeated, and whether its retry
/// waits as asked.
#[case(
    clause = "OTLP-TROUBLE-014",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRIPTED],
)]
fn temporary_errors_over_grpc(dut: &Dut) -> Outcome {
    let run = OtlpGrpc.logs().or_older_signal().open(dut)?;
    replies::observe_retries(dut, run, &FOR_NOW)
}

/// Flush and destroy return while the receiver takes connections and answers nothing.
#[case(
    clause = "OTLP-TROUBLE-015",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    profile = Qualification,
    needs = [OTLP],
    catches = ["otlp-destroy-hangs-without-receiver"],
)]
fn destroy_returns_while_the_receiver_is_paused(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, OtlpHttp.metrics())?;
    run.pause_receiver()?;
    outages::expect_flush_and_destroy_to_return(dut, run)
}

/// Whether a request that is kept and never answered is repeated.
#[case(
    clause = "OTLP-TROUBLE-016",
    standing = Unspecified,
    source = Source::Silent,
    profile = Qualification,
    needs = [SCRIPTED],
)]
fn request_that_gets_no_reply(dut: &Dut) -> Outcome {
    let run = OtlpHttp.logs().or_older_signal().open(dut)?;
    replies::observe_retries(dut, run, &[("a withheld reply", Reply::Withhold)])
}
