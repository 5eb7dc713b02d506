//! Log records, with their resources, scopes and severities.

use std::time::SystemTime;

use doca_hil_harness::delivery::receiver::OTLP;
use doca_hil_harness::delivery::signals::Publisher;
use doca_hil_harness::delivery::signals::Route::{OtlpGrpc, OtlpHttp};
use doca_hil_harness::prelude::*;

/// One log record arrives over HTTP after a flush, once.
#[case(
    clause = "OTLP-LOGS-001",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_otlp_logs_flush"),
    profile = Smoke,
    route_smoke = true,
    needs = [OTLP],
    catches = ["otlp-logs-flush-does-nothing", "otlp-sends-twice", "otlp-severity-ignored"],
)]
fn one_log_arrives_over_http(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.logs().open(dut)?;
    run.write_logs(1)?;
    run.expect_delivery()
}

/// Many log records arrive over HTTP once each, with the resource, scope and severity that they
/// were written under.
#[case(
    clause = "OTLP-LOGS-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-drops-rare-log", "otlp-resource-mixed-up", "otlp-scope-mixed-up"],
)]
fn many_logs_arrive_over_http(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.logs().open(dut)?;
    run.publish_while_read(Publisher::write_logs)?;
    run.expect_delivery()
}

/// Log attributes of each type arrive over HTTP unchanged, with edge values and awkward text.
#[case(
    clause = "OTLP-LOGS-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-log-integer-truncated", "otlp-log-text-cut-short"],
)]
fn log_attributes_arrive_exactly_over_http(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.logs().open(dut)?;
    run.write_edge_logs(dut)?;
    run.expect_delivery()
}

/// One log record arrives over gRPC after a flush, once.
#[case(
    clause = "OTLP-LOGS-004",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_otlp_logs_flush"),
    route_smoke = true,
    needs = [OTLP],
    catches = ["otlp-logs-flush-does-nothing", "otlp-grpc-drops-last"],
)]
fn one_log_arrives_over_grpc(dut: &Dut) -> Outcome {
    let mut run = OtlpGrpc.logs().open(dut)?;
    run.write_logs(1)?;
    run.expect_delivery()
}

/// Many log records arrive over gRPC once each, with the resource, scope and severity that they
/// were written under.
#[case(
    clause = "OTLP-LOGS-005",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-drops-rare-log", "otlp-resource-mixed-up", "otlp-scope-mixed-up"],
)]
fn many_logs_arrive_over_grpc(dut: &Dut) -> Outcome {
    let mut run = OtlpGrpc.logs().open(dut)?;
    run.publish_while_read(Publisher::write_logs)?;
    run.expect_delivery()
}

/// Log attributes of each type arrive over gRPC unchanged, with edge values and awkward text.
#[case(
    clause = "OTLP-LOGS-006",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-log-integer-truncated", "otlp-log-text-cut-short"],
)]
fn log_attributes_arrive_exactly_over_grpc(dut: &Dut) -> Outcome {
    let mut run = OtlpGrpc.logs().open(dut)?;
    run.write_edge_logs(dut)?;
    run.expect_delivery()
}

/// Log records that fill the buffer several times before their flush all arrive.
#[case(
    clause = "OTLP-LOGS-007",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [OTLP],
    catches = ["otlp-drops-rare-log"],
)]
fn more_than_a_buffer_of_logs_arrives(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.logs().open(dut)?;
    run.write_logs(1000)?;
    run.expect_delivery()
}

/// Each time that a log record has is that of its writing, in nanoseconds since 1970.
#[case(
    clause = "OTLP-LOGS-008",
    standing = Required,
    source = Source::Url("https://opentelemetry.io/docs/specs/otel/logs/data-model/"),
    needs = [OTLP],
    catches = ["otlp-log-time-from-boot"],
)]
fn logs_have_the_time_of_writing(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.logs().open(dut)?;
    let earliest = SystemTime::now();
    run.write_logs(3)?;
    run.expect_arrival()?;
    run.expect_log_times_since(earliest)?;
    run.expect_clean_destroy()
}

/// Where in OTLP the attributes, scope, event name and severity of a log record land.
#[case(
    clause = "OTLP-LOGS-009",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
)]
fn places_of_a_logs_parts(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.logs().open(dut)?;
    run.write_logs(1)?;
    run.expect_arrival()?;
    run.observe_places_of_log_parts();
    run.expect_clean_destroy()
}

/// No log record, resource or scope has two attributes with one key.
#[case(
    clause = "OTLP-LOGS-010",
    standing = Required,
    source = Source::Url("https://opentelemetry.io/docs/specs/otel/common/"),
    needs = [OTLP],
    catches = ["otlp-resource-attribute-repeated"],
)]
fn log_attribute_keys_are_unique(dut: &Dut) -> Outcome {
    let mut run = OtlpHttp.logs().open(dut)?;
    run.write_logs(12)?;
    run.expect_arrival()?;
    run.expect_consistent_messages()?;
    run.expect_clean_destroy()
}
