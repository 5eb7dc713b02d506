//! What a scrape shows.

use std::net::TcpListener;

use doca_hil_harness::delivery::signals::{
    Outage, PROMETHEUS_ENDPOINT, Route::Endpoint, Surface, expect_bytes_as_numbers, follow_events,
};
use doca_hil_harness::delivery::stage::SCRAPER;
use doca_hil_harness::exporter::{PrivateSchema, RecordType};
use doca_hil_harness::prelude::*;
use doca_hil_harness::receiver_can;

use super::EXPOSITION_FORMAT;

const STOPPABLE: Need = receiver_can!(Prometheus, Stop);
const KEEPS_TYPES: Need = receiver_can!(Prometheus, Metadata);

/// One value on each metric surface is scraped after a flush, with its name and labels.
#[case(
    clause = "PROM-ENDPOINT-001",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    needs = [SCRAPER],
    catches = [
        "prometheus-flush-does-nothing",
        "prometheus-label-values-reversed",
        "prometheus-constant-label-dropped",
    ],
)]
fn one_of_each_metric_is_scraped(dut: &Dut) -> Outcome {
    Endpoint.open(dut)?.one_of_each()
}

/// While many series are published, a scrape shows only published values, and in the end the last
/// of each.
#[case(
    clause = "PROM-ENDPOINT-002",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    needs = [SCRAPER],
    catches = [
        "prometheus-counter-accumulates",
        "prometheus-increment-replaces",
        "prometheus-drops-rare-increment",
        "prometheus-gauge-keeps-first",
        "prometheus-base-histogram-ignores-labels",
    ],
)]
fn many_metrics_are_scraped_while_published(dut: &Dut) -> Outcome {
    Endpoint.open(dut)?.many_of_each()
}

/// Values at the edges of each type are scraped: an integer as exactly as a double holds it, and a
/// double to six digits or more.
#[case(
    clause = "PROM-ENDPOINT-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [SCRAPER],
    catches = [
        "prometheus-large-value-negative",
        "prometheus-counter-wraps",
        "prometheus-gauge-loses-precision",
    ],
)]
fn edge_values_are_scraped_exactly(dut: &Dut) -> Outcome {
    Endpoint.open(dut)?.edge_values()
}

/// Quotes, backslashes, line breaks, long and non-ASCII text in a label are scraped unchanged.
#[case(
    clause = "PROM-ENDPOINT-004",
    standing = Required,
    source = Source::Url(EXPOSITION_FORMAT),
    needs = [SCRAPER],
    catches = [
        "prometheus-label-unescaped",
        "prometheus-only-quotes-escaped",
        "prometheus-nothing-escaped",
        "prometheus-label-cut-short",
    ],
)]
fn awkward_labels_are_scraped_unchanged(dut: &Dut) -> Outcome {
    Endpoint.open(dut)?.awkward_labels()
}

/// A scrape follows the text format, with at most one type line for each family.
#[case(
    clause = "PROM-ENDPOINT-005",
    standing = Required,
    source = Source::Url(EXPOSITION_FORMAT),
    needs = [SCRAPER],
    catches = ["prometheus-type-line-repeated"],
)]
fn scrape_is_well_formed(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    run.expect_well_formed()?;
    run.close()
}

/// Prometheus's own checker can parse a scrape of every metric surface.
#[case(
    clause = "PROM-ENDPOINT-006",
    standing = Unspecified,
    source = Source::Url(EXPOSITION_FORMAT),
    needs = [receiver_can!(Prometheus, Lint)],
)]
fn promtool_verdict_on_a_scrape(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    run.publish_each(&Surface::ALL, 3)?;
    run.expect_arrival()?;
    run.expect_promtool_parses()?;
    run.close()
}

/// No gauge is declared a counter, which a query would take never to fall.
#[case(
    clause = "PROM-ENDPOINT-007",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [KEEPS_TYPES],
    catches = ["prometheus-gauge-typed-as-counter"],
)]
fn gauges_are_not_declared_counters(dut: &Dut) -> Outcome {
    Endpoint.open(dut)?.expect_gauges_are_no_counters()
}

/// A scraped sample that has a time has the caller's, in milliseconds; a histogram has that of its
/// flush.
#[case(
    clause = "PROM-ENDPOINT-008",
    standing = Required,
    source = Source::Url(EXPOSITION_FORMAT),
    needs = [receiver_can!(Prometheus, Timestamps)],
    catches = ["prometheus-timestamp-in-microseconds"],
)]
fn scraped_times_are_the_published_ones(dut: &Dut) -> Outcome {
    Endpoint.open(dut)?.expect_true_times()
}

/// The endpoint can be named in a schema option, with no variable set.
#[case(
    clause = "PROM-ENDPOINT-009",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_exporter_option"),
    since = (3, 6),
    needs = [SCRAPER],
    catches = ["prometheus-option-ignored"],
)]
fn endpoint_option_opens_the_endpoint(dut: &Dut) -> Outcome {
    let mut run = Endpoint.metrics().by_option().open(dut)?;
    run.publish(Surface::Counter, 1)?;
    run.finish()
}

/// A flush returns with no scraper, and one that starts late gets what is published.
#[case(
    clause = "PROM-ENDPOINT-010",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    needs = [STOPPABLE],
    catches = ["prometheus-flush-does-nothing"],
)]
fn late_scraper_gets_the_values(dut: &Dut) -> Outcome {
    Outage::Absent.ends(dut, Endpoint.metrics())
}

/// A flush returns while the scraper is paused, which then gets what is published.
#[case(
    clause = "PROM-ENDPOINT-011",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    needs = [receiver_can!(Prometheus, Pause)],
    catches = ["prometheus-flush-does-nothing"],
)]
fn paused_scraper_gets_the_values(dut: &Dut) -> Outcome {
    Outage::Paused.ends(dut, Endpoint.metrics())
}

/// A flush returns once the scraper has gone, and a new one gets what is published.
#[case(
    clause = "PROM-ENDPOINT-012",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    needs = [STOPPABLE],
    catches = ["prometheus-flush-does-nothing"],
)]
fn restarted_scraper_gets_the_values(dut: &Dut) -> Outcome {
    Outage::Stopped.ends(dut, Endpoint.metrics())
}

/// Which type each surface is declared as, and which labels and series the library adds.
#[case(
    clause = "PROM-ENDPOINT-013",
    standing = Unspecified,
    source = Source::Silent,
    needs = [KEEPS_TYPES],
)]
fn scraped_types_and_labels(dut: &Dut) -> Outcome {
    Endpoint.open(dut)?.observe_mapping()
}

/// What becomes of a counter whose name lacks `_total`, or is not legal in Prometheus.
#[case(
    clause = "PROM-ENDPOINT-014",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn unusual_metric_names(dut: &Dut) -> Outcome {
    let names = [
        "doca_hil_bare",
        "doca_hil.dotted-name_total",
        "9doca_hil_total",
    ];
    Endpoint.open(dut)?.observe_names(&names)
}

/// Whether the labels in `CLX_PROMETHEUS_CONSTANT_LABELS` are added to a series.
#[case(
    clause = "PROM-ENDPOINT-015",
    standing = Unspecified,
    source = Source::Silent,
    needs = [KEEPS_TYPES],
)]
fn constant_labels_from_the_environment(dut: &Dut) -> Outcome {
    dut.set_variable("CLX_PROMETHEUS_CONSTANT_LABELS", "rack=r1,row=b")?;
    let mut run = Endpoint.open(dut)?;
    run.fence()?;
    run.observe_added_labels();
    run.close()
}

/// Which series typed events become. Any that do must carry the published values.
#[case(
    clause = "PROM-ENDPOINT-016",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn typed_events_in_a_scrape(dut: &Dut) -> Outcome {
    follow_events(dut, Endpoint)
}

/// What a schema's start returns when another program has the endpoint's port.
#[case(
    clause = "PROM-ENDPOINT-017",
    standing = Unspecified,
    source = Source::Silent,
)]
fn start_on_a_port_in_use(dut: &Dut) -> Outcome {
    let occupant = TcpListener::bind("127.0.0.1:0")?;
    dut.set_variable(
        PROMETHEUS_ENDPOINT,
        format!("http://{}", occupant.local_addr()?),
    )?;
    let schema = PrivateSchema::new(dut)?;
    schema.register(RecordType::plain("plain"))?;
    dut.leave_contract();
    dut.observe_call("schema_start", schema.start()).map(drop)
}

/// How many significant digits of a double a scrape has.
#[case(
    clause = "PROM-ENDPOINT-018",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn digits_of_a_scraped_double(dut: &Dut) -> Outcome {
    Endpoint.open(dut)?.observe_digits()
}

/// Where a typed event's text is scraped as a label, awkward text is scraped unchanged.
#[case(
    clause = "PROM-ENDPOINT-019",
    standing = Required,
    source = Source::Url(EXPOSITION_FORMAT),
    needs = [SCRAPER],
    catches = [
        "prometheus-label-unescaped",
        "prometheus-only-quotes-escaped",
        "prometheus-nothing-escaped",
    ],
)]
fn awkward_text_of_an_event_is_scraped_unchanged(dut: &Dut) -> Outcome {
    Endpoint.typed_events().open(dut)?.awkward_labels()
}

/// Where a typed event's 8-bit fields are scraped, they are numbers.
#[case(
    clause = "PROM-ENDPOINT-020",
    standing = Required,
    source = Source::Url(EXPOSITION_FORMAT),
    needs = [SCRAPER],
    catches = ["prometheus-byte-as-character"],
)]
fn bytes_of_an_event_are_scraped_as_numbers(dut: &Dut) -> Outcome {
    expect_bytes_as_numbers(dut, Endpoint)
}
