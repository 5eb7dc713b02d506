//! Other cases again, as other programs would make their calls: with a real exit, from several
//! threads, in a locale, and many times over.

use doca_hil_harness::delivery::receiver::{OTLP, PRIVATE_DTS, REMOTE_WRITE, SCRAPER};
use doca_hil_harness::prelude::*;
use doca_hil_harness::program::{
    expect_no_leak_in_repeats_of, observe_exit_after, observe_from_other_threads,
    observe_in_two_threads, observe_with_a_decimal_comma,
};

const FILES: &str = "exporter::file_write::typed_and_opaque_events_share_a_source";
const FLOWS: &str = "exporter::netflow::one_flow_arrives_on_flush";
const SCRAPED: &str = "exporter::prometheus::one_of_each_metric_is_scraped";
const WRITTEN: &str = "exporter::prometheus::one_of_each_metric_is_written";
const OVER_HTTP: &str = "exporter::otlp::one_of_each_metric_arrives_over_http";
const LOGGED: &str = "exporter::otlp::one_log_arrives_over_grpc";

/// Whether the library leaves the signals, the umask and the working folder of a program that has
/// written files and sent flows. Its exit must be clean.
#[case(
    clause = "EXPORTER-LIFECYCLE-103",
    standing = Unspecified,
    source = Source::Silent,
    catches = ["exporter-crashes-at-exit"],
)]
fn exit_after_files_and_flows(dut: &Dut) -> Outcome {
    observe_exit_after(dut, &[FILES, FLOWS])
}

/// Whether the library leaves the signals, the umask and the working folder of a program that has
/// been scraped. Its exit must be clean.
#[case(
    clause = "EXPORTER-LIFECYCLE-104",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
    catches = ["exporter-crashes-at-exit"],
)]
fn exit_after_a_scrape(dut: &Dut) -> Outcome {
    observe_exit_after(dut, &[SCRAPED])
}

/// Whether the library leaves the signals, the umask and the working folder of a program that has
/// used remote write. Its exit must be clean.
#[case(
    clause = "EXPORTER-LIFECYCLE-105",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
    catches = ["exporter-crashes-at-exit"],
)]
fn exit_after_remote_write(dut: &Dut) -> Outcome {
    observe_exit_after(dut, &[WRITTEN])
}

/// Whether the library leaves the signals, the umask and the working folder of a program that has
/// sent metrics over HTTP. Its exit must be clean.
#[case(
    clause = "EXPORTER-LIFECYCLE-106",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
    catches = ["exporter-crashes-at-exit"],
)]
fn exit_after_otlp_over_http(dut: &Dut) -> Outcome {
    observe_exit_after(dut, &[OVER_HTTP])
}

/// Whether the library leaves the signals, the umask and the working folder of a program that has
/// sent logs over gRPC. Its exit must be clean.
#[case(
    clause = "EXPORTER-LIFECYCLE-107",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
    catches = ["exporter-crashes-at-exit"],
)]
fn exit_after_otlp_over_grpc(dut: &Dut) -> Outcome {
    observe_exit_after(dut, &[LOGGED])
}

/// Whether the library leaves the signals, the umask and the working folder of a program that has
/// published to DTS. Its exit must be clean.
#[case(
    clause = "EXPORTER-LIFECYCLE-108",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
    catches = ["exporter-crashes-at-exit"],
)]
fn exit_after_dts(dut: &Dut) -> Outcome {
    observe_exit_after(dut, &["exporter::dts::one_of_each_metric_is_scraped"])
}

/// Whether events and flows arrive when each call is made by another thread, one at a time.
#[case(
    clause = "EXPORTER-LIFECYCLE-109",
    standing = Unspecified,
    source = Source::Silent,
)]
fn events_and_flows_from_other_threads(dut: &Dut) -> Outcome {
    observe_from_other_threads(dut, &[FILES, FLOWS])
}

/// Whether metrics are scraped when each call is made by another thread, one at a time.
#[case(
    clause = "EXPORTER-LIFECYCLE-110",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn metrics_from_other_threads(dut: &Dut) -> Outcome {
    observe_from_other_threads(dut, &[SCRAPED])
}

/// Whether a log record arrives when each call is made by another thread, one at a time.
#[case(
    clause = "EXPORTER-LIFECYCLE-111",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
)]
fn logs_from_other_threads(dut: &Dut) -> Outcome {
    observe_from_other_threads(dut, &[LOGGED])
}

/// Whether two threads can write files at once, each with a schema of its own.
#[case(
    clause = "EXPORTER-LIFECYCLE-112",
    standing = Unspecified,
    source = Source::Silent,
)]
fn files_from_two_threads_at_once(dut: &Dut) -> Outcome {
    observe_in_two_threads(dut, FILES)
}

/// Whether metrics are scraped unchanged from a program whose locale has a decimal comma.
#[case(
    clause = "EXPORTER-LIFECYCLE-113",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn a_scrape_with_a_decimal_comma(dut: &Dut) -> Outcome {
    observe_with_a_decimal_comma(dut, SCRAPED)
}

/// Whether metrics are written unchanged from a program whose locale has a decimal comma.
#[case(
    clause = "EXPORTER-LIFECYCLE-114",
    standing = Unspecified,
    source = Source::Silent,
    needs = [REMOTE_WRITE],
)]
fn remote_write_with_a_decimal_comma(dut: &Dut) -> Outcome {
    observe_with_a_decimal_comma(dut, WRITTEN)
}

/// Whether metrics arrive over OTLP unchanged from a program whose locale has a decimal comma.
#[case(
    clause = "EXPORTER-LIFECYCLE-115",
    standing = Unspecified,
    source = Source::Silent,
    needs = [OTLP],
)]
fn otlp_with_a_decimal_comma(dut: &Dut) -> Outcome {
    observe_with_a_decimal_comma(dut, OVER_HTTP)
}

/// The calls that a program makes only when it sets itself up leak no descriptor and no thread.
#[case(
    clause = "EXPORTER-LIFECYCLE-116",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["exporter-getter-leaks-descriptor"],
)]
fn setting_up_does_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "exporter::file_write::settings_read_back",
            "exporter::file_write::one_opaque_event_is_stored",
            "exporter::file_write::opaque_events_up_to_the_limit_are_stored",
            "exporter::dts::status_is_failed_without_dts",
            "exporter::netflow::settings_read_back",
            "exporter::netflow::file_names_begin_with_the_tag",
            "exporter::netflow::packets_respect_the_size_limit",
            "exporter::lifecycle::the_documented_order_is_accepted",
            "exporter::lifecycle::indexes_read_back_in_field_order",
            "exporter::lifecycle::an_unrecognised_option_is_ignored",
            "exporter::lifecycle::an_exporter_is_enabled_by_its_plain_name",
            "exporter::lifecycle::destroying_refuses_null",
            "exporter::lifecycle::a_removed_histogram_is_gone",
            "exporter::lifecycle::observing_a_base_histogram_needs_its_arguments",
            "exporter::lifecycle::metrics_calls_refuse_null",
            "exporter::lifecycle::log_calls_refuse_null",
            "exporter::lifecycle::double_and_bool_attributes_check_their_arguments",
            "exporter::lifecycle::netflow_works_again_after_destroy",
            "exporter::lifecycle::netflow_calls_refuse_null",
            "exporter::lifecycle::sleep_refuses_null",
        ],
    )
}
