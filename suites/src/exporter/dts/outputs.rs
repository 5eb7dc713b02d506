//! Metrics and logs at DTS's scrape endpoint, and passed on over OTLP and remote write.

use doca_hil_harness::delivery::signals::Route::{
    DtsOtlpGrpc, DtsOtlpHttp, DtsRemoteWrite, DtsScrape,
};
use doca_hil_harness::delivery::signals::{Surface, expect_bytes_as_numbers, follow_events};
use doca_hil_harness::delivery::stage::{DTS, OTLP, PRIVATE_DTS, REMOTE_WRITE};
use doca_hil_harness::prelude::*;

use crate::exporter::prometheus::EXPOSITION_FORMAT;

/// A counter, an incremented counter and two gauges appear in a scrape of DTS with their names,
/// labels and values.
#[case(
    clause = "DTS-OUTPUT-001",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    needs = [DTS],
    catches = ["dts-drops-first-page", "dts-drops-last-entry", "dts-drops-labels"],
)]
fn a_few_marked_series_are_scraped(dut: &Dut) -> Outcome {
    let mut run = DtsScrape.open(dut)?;
    run.publish_each(&Surface::NUMBERS, 1)?;
    run.finish()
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
    run.fence()?;
    run.observe_other_series();
    run.close()
}

/// One value on each metric surface appears in a scrape of DTS after a flush.
#[case(
    clause = "DTS-OUTPUT-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS],
    catches = ["dts-drops-first-page", "dts-drops-labels"],
)]
fn one_of_each_metric_is_scraped(dut: &Dut) -> Outcome {
    DtsScrape.open(dut)?.one_of_each()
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
    DtsScrape.open(dut)?.many_of_each()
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
    DtsScrape.open(dut)?.edge_values()
}

/// Awkward text in a label appears unchanged in a scrape of DTS.
#[case(
    clause = "DTS-OUTPUT-006",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS],
    catches = ["dts-drops-labels"],
)]
fn awkward_labels_are_scraped_unchanged(dut: &Dut) -> Outcome {
    DtsScrape.open(dut)?.awkward_labels()
}

/// Which type DTS declares each surface as, and which labels it adds.
#[case(
    clause = "DTS-OUTPUT-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn scraped_types_and_labels(dut: &Dut) -> Outcome {
    DtsScrape.open(dut)?.observe_mapping()
}

/// Which series DTS makes of typed events. Any that it does must carry the published values.
#[case(
    clause = "DTS-OUTPUT-008",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn typed_events_in_a_scrape(dut: &Dut) -> Outcome {
    follow_events(dut, DtsScrape)
}

/// One value on each metric surface passes through DTS to an OTLP receiver, once.
#[case(
    clause = "DTS-OUTPUT-009",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS, OTLP],
    catches = ["dts-drops-labels", "dts-repeats-page"],
)]
fn one_of_each_metric_is_passed_on_over_otlp(dut: &Dut) -> Outcome {
    DtsOtlpHttp.open(dut)?.one_of_each()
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
    DtsOtlpHttp.open(dut)?.many_of_each()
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
    DtsOtlpHttp.open(dut)?.edge_values()
}

/// Awkward text in a label passes through DTS to an OTLP receiver unchanged.
#[case(
    clause = "DTS-OUTPUT-012",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS, OTLP],
    catches = ["dts-drops-labels"],
)]
fn awkward_labels_are_passed_on_over_otlp(dut: &Dut) -> Outcome {
    DtsOtlpHttp.open(dut)?.awkward_labels()
}

/// Which times the points have that DTS passes on over OTLP.
#[case(
    clause = "DTS-OUTPUT-013",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS, OTLP],
)]
fn times_passed_on_over_otlp(dut: &Dut) -> Outcome {
    DtsOtlpHttp.open(dut)?.expect_true_times()
}

/// Which OTLP metrics DTS makes of typed events. Any that it does must carry the published values.
#[case(
    clause = "DTS-OUTPUT-014",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS, OTLP],
)]
fn typed_events_passed_on_over_otlp(dut: &Dut) -> Outcome {
    follow_events(dut, DtsOtlpHttp)
}

/// One log record, and then many, pass through DTS to an OTLP receiver with their resources, scopes
/// and severities.
#[case(
    clause = "DTS-OUTPUT-015",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS, OTLP],
    catches = ["dts-drops-logs", "dts-drops-rare-entry", "dts-repeats-page"],
)]
fn logs_are_passed_on_over_otlp(dut: &Dut) -> Outcome {
    let mut run = DtsOtlpHttp.logs().open(dut)?;
    run.fence()?;
    run.many_logs()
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
    run.finish()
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
    run.fence()?;
    run.many_of_each()
}

/// One series, and then many of each metric surface, pass through DTS to a remote-write receiver.
#[case(
    clause = "DTS-OUTPUT-018",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PRIVATE_DTS, REMOTE_WRITE],
    catches = ["dts-drops-rare-entry", "dts-drops-labels"],
)]
fn metrics_are_passed_on_by_remote_write(dut: &Dut) -> Outcome {
    let mut run = DtsRemoteWrite.open(dut)?;
    run.fence()?;
    run.many_of_each()
}

/// How many significant digits of a double a scrape of DTS has.
#[case(
    clause = "DTS-OUTPUT-019",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PRIVATE_DTS],
)]
fn digits_of_a_scraped_double(dut: &Dut) -> Outcome {
    DtsScrape
        .metrics()
        .or_older_signal()
        .open(dut)?
        .observe_digits()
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
    DtsScrape.typed_events().open(dut)?.awkward_labels()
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
    expect_bytes_as_numbers(dut, DtsScrape)
}
