//! Metrics and logs at DTS's scrape endpoint, and passed on over OTLP and remote write.

use doca_hil_harness::delivery::receiver::{DTS, OTLP, PRIVATE_DTS, REMOTE_WRITE};
use doca_hil_harness::delivery::signals::Publisher;
use doca_hil_harness::delivery::signals::Route::{
    DtsOtlpGrpc, DtsOtlpHttp, DtsRemoteWrite, DtsScrape,
};
use doca_hil_harness::delivery::signals::Surface;
use doca_hil_harness::prelude::*;

use crate::exporter::prometheus::EXPOSITION_FORMAT;
use crate::exporter::scenarios::{events, form, values};

/// A counter, an incremented counter and two gauges appear in a scrape of DTS with their names,
/// labels and values.
#[case(
    clause = "DTS-OUTPUT-001",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    needs = [DTS],
    catches = ["dts-drops-last-entry"],
)]
fn a_few_marked_series_are_scraped(dut: &Dut) -> Outcome {
    let mut run = DtsScrape.open(dut)?;
    run.publish_each(&Surface::NUMBERS, 1)?;
    run.expect_delivery()
}

/// Which series DTS's own providers export, with their types and label names.
#[case(
    clause = "DTS-OUTPUT-002",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DTS],
)]
fn series_of_dts_itself(dut: &Dut) -> Outcome {
    let mut run = DtsScrape.metrics().or_older_signal().open(dut)?;
    run.expect_one_more_to_arrive()?;
    run.observe_other_series();
    run.expect_clean_destroy()
}

/// One value on each metric surface appears in a scrape of DTS after a flush.
#[case(
    clause = "DTS-OUTPUT-003",
    standing = Required,
    source = Source::MeaningOfData,
    route_smoke = true,
    needs = [PRIVATE_DTS],
    catches = ["dts-drops-everything", "dts-drops-first-page", "dts-drops-labels"],
)]
fn one_of_each_metric_is_scraped(dut: &Dut) -> Outcome {
    let mut run = DtsScrape.open(dut)?;
    values::expect_one_of_each_to_arrive(&mut run)?;
    run.expect_delivery()
}

/// While many series are published, a scrape of DTS shows only published values, and in the end the
/// last of each.
#[case(
    clause = "DTS-OUTPUT-004",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS],
    catches = ["dts-drops-rare-entry", "dts-drops-last-entry"],
)]
fn many_metrics_are_scraped_while_published(dut: &Dut) -> Outcome {
    let mut run = DtsScrape.open(dut)?;
    values::publish_many_of_each(&mut run)?;
    run.expect_delivery()
}

/// Values at the edges of each type appear in a scrape of DTS: an integer as exactly as a double
/// holds it, and a double to six digits or more.
#[case(
    clause = "DTS-OUTPUT-005",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS],
    catches = ["dts-counter-wraps"],
)]
fn edge_values_are_scraped_exactly(dut: &Dut) -> Outcome {
    let mut run = DtsScrape.open(dut)?;
    values::publish_edge_values(&mut run)?;
    run.expect_delivery()
}

/// Awkward text in a label appears unchanged in a scrape of DTS.
#[case(
    clause = "DTS-OUTPUT-006",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS],
    catches = ["dts-label-cut-at-line-break"],
)]
fn awkward_labels_are_scraped_unchanged(dut: &Dut) -> Outcome {
    let run = DtsScrape.open(dut)?;
    values::expect_awkward_labels_to_arrive(run)
}

/// Which type DTS declares each surface as, and which labels it adds.
#[case(
    clause = "DTS-OUTPUT-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn scraped_types_and_labels(dut: &Dut) -> Outcome {
    let mut run = DtsScrape.open(dut)?;
    form::observe_each_surface(&mut run)?;
    run.expect_clean_destroy()
}

/// Which series DTS makes of typed events. Any that it does must carry the published values.
#[case(
    clause = "DTS-OUTPUT-008",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn typed_events_in_a_scrape(dut: &Dut) -> Outcome {
    events::observe_typed_events(dut, DtsScrape)
}

/// One value on each metric surface passes through DTS to an OTLP receiver, once.
#[case(
    clause = "DTS-OUTPUT-009",
    standing = Required,
    source = Source::MeaningOfData,
    route_smoke = true,
    needs = [PRIVATE_DTS, OTLP],
    catches = ["dts-repeats-page"],
)]
fn one_of_each_metric_is_passed_on_over_otlp(dut: &Dut) -> Outcome {
    let mut run = DtsOtlpHttp.open(dut)?;
    values::expect_one_of_each_to_arrive(&mut run)?;
    run.expect_delivery()
}

/// Many series pass through DTS to an OTLP receiver, with no point twice or changed.
#[case(
    clause = "DTS-OUTPUT-010",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS, OTLP],
    catches = ["dts-drops-rare-entry", "dts-repeats-page"],
)]
fn many_metrics_are_passed_on_over_otlp(dut: &Dut) -> Outcome {
    let mut run = DtsOtlpHttp.open(dut)?;
    values::publish_many_of_each(&mut run)?;
    run.expect_delivery()
}

/// Values at the edges of each type pass through DTS to an OTLP receiver as exactly as OTLP allows.
#[case(
    clause = "DTS-OUTPUT-011",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS, OTLP],
    catches = ["dts-counter-wraps"],
)]
fn edge_values_are_passed_on_exactly_over_otlp(dut: &Dut) -> Outcome {
    let mut run = DtsOtlpHttp.open(dut)?;
    values::publish_edge_values(&mut run)?;
    run.expect_delivery()
}

/// Awkward text in a label passes through DTS to an OTLP receiver unchanged.
#[case(
    clause = "DTS-OUTPUT-012",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS, OTLP],
    catches = ["dts-label-cut-at-line-break"],
)]
fn awkward_labels_are_passed_on_over_otlp(dut: &Dut) -> Outcome {
    let run = DtsOtlpHttp.open(dut)?;
    values::expect_awkward_labels_to_arrive(run)
}

/// Which times the points have that DTS passes on over OTLP.
#[case(
    clause = "DTS-OUTPUT-013",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS, OTLP],
)]
fn times_passed_on_over_otlp(dut: &Dut) -> Outcome {
    let mut run = DtsOtlpHttp.open(dut)?;
    form::expect_times_of_publishing(&mut run)?;
    run.expect_clean_destroy()
}

/// Which OTLP metrics DTS makes of typed events. Any that it does must carry the published values.
#[case(
    clause = "DTS-OUTPUT-014",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS, OTLP],
)]
fn typed_events_passed_on_over_otlp(dut: &Dut) -> Outcome {
    events::observe_typed_events(dut, DtsOtlpHttp)
}

/// One log record, and then many, pass through DTS to an OTLP receiver with their resources, scopes
/// and severities.
#[case(
    clause = "DTS-OUTPUT-015",
    standing = Required,
    source = Source::MeaningOfData,
    route_smoke = true,
    needs = [PRIVATE_DTS, OTLP],
    catches = ["dts-drops-logs", "dts-drops-rare-entry", "dts-repeats-page"],
)]
fn logs_are_passed_on_over_otlp(dut: &Dut) -> Outcome {
    let mut run = DtsOtlpHttp.logs().open(dut)?;
    run.expect_one_more_to_arrive()?;
    run.publish_while_read(Publisher::write_logs)?;
    run.expect_delivery()
}

/// Log attributes of each type pass through DTS unchanged, with edge values and awkward text.
#[case(
    clause = "DTS-OUTPUT-016",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS, OTLP],
    catches = ["dts-drops-logs"],
)]
fn log_attributes_are_passed_on_exactly(dut: &Dut) -> Outcome {
    let mut run = DtsOtlpHttp.logs().open(dut)?;
    run.write_edge_logs(dut)?;
    run.expect_delivery()
}

/// Whether DTS passes metrics on over gRPC when its transport variable says so. Any that it does
/// must carry the published values.
#[case(
    clause = "DTS-OUTPUT-017",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS, OTLP],
)]
fn metrics_passed_on_over_grpc(dut: &Dut) -> Outcome {
    let mut run = DtsOtlpGrpc.open(dut)?;
    run.expect_one_more_to_arrive()?;
    values::publish_many_of_each(&mut run)?;
    run.expect_delivery()
}

/// One series, and then many of each metric surface, pass through DTS to a remote-write receiver.
#[case(
    clause = "DTS-OUTPUT-018",
    standing = Required,
    source = Source::MeaningOfData,
    route_smoke = true,
    needs = [PRIVATE_DTS, REMOTE_WRITE],
    catches = ["dts-drops-rare-entry"],
)]
fn metrics_are_passed_on_by_remote_write(dut: &Dut) -> Outcome {
    let mut run = DtsRemoteWrite.open(dut)?;
    run.expect_one_more_to_arrive()?;
    values::publish_many_of_each(&mut run)?;
    run.expect_delivery()
}

/// How many significant digits of a double a scrape of DTS has.
#[case(
    clause = "DTS-OUTPUT-019",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn digits_of_a_scraped_double(dut: &Dut) -> Outcome {
    let mut run = DtsScrape.metrics().or_older_signal().open(dut)?;
    form::observe_digits(dut, &mut run)?;
    run.expect_clean_destroy()
}

/// Where a scrape of DTS has a typed event's text as a label, awkward text is unchanged.
#[case(
    clause = "DTS-OUTPUT-020",
    standing = Required,
    source = Source::Url(EXPOSITION_FORMAT),
    needs = [PRIVATE_DTS],
    catches = ["dts-drops-last-entry"],
)]
fn awkward_text_of_an_event_is_scraped_unchanged(dut: &Dut) -> Outcome {
    let run = DtsScrape.typed_events().open(dut)?;
    values::expect_awkward_labels_to_arrive(run)
}

/// Where a scrape of DTS has a typed event's 8-bit fields, they are numbers.
#[case(
    clause = "DTS-OUTPUT-021",
    standing = Required,
    source = Source::Url(EXPOSITION_FORMAT),
    needs = [PRIVATE_DTS],
    catches = ["dts-flips-bit"],
)]
fn bytes_of_an_event_are_scraped_as_numbers(dut: &Dut) -> Outcome {
    events::expect_bytes_as_numbers(dut, DtsScrape)
}
