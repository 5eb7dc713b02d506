//! What a scrape shows.

use std::net::TcpListener;

use doca_hil_harness::delivery::receiver::SCRAPER;
use doca_hil_harness::delivery::signals::{Batch, Delivery};
use doca_hil_harness::delivery::signals::{PROMETHEUS_ENDPOINT, Route::Endpoint, Surface};
use doca_hil_harness::exporter::{PrivateSchema, RecordType};
use doca_hil_harness::prelude::*;
use doca_hil_harness::receiver_can;
use doca_hil_harness::receivers::prometheus::MetricType;

use super::EXPOSITION_FORMAT;
use crate::exporter::scenarios::{events, form, outages, values};

const STOPPABLE: Need = receiver_can!(Prometheus, Stop);
const KEEPS_TYPES: Need = receiver_can!(Prometheus, Metadata);

/// One value on each metric surface is scraped after a flush, with its name and labels.
#[case(
    clause = "PROM-ENDPOINT-001",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    route_smoke = true,
    needs = [SCRAPER],
    catches = [
        "prometheus-flush-does-nothing",
        "prometheus-label-values-reversed",
        "prometheus-constant-label-dropped",
        "prometheus-buckets-not-cumulative",
        "prometheus-no-infinite-bucket",
    ],
)]
fn one_of_each_metric_is_scraped(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    values::expect_one_of_each_to_arrive(&mut run)?;
    run.expect_delivery()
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
    let mut run = Endpoint.open(dut)?;
    values::publish_many_of_each(&mut run)?;
    run.expect_delivery()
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
    let mut run = Endpoint.open(dut)?;
    values::publish_edge_values(&mut run)?;
    run.expect_delivery()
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
    let run = Endpoint.open(dut)?;
    values::expect_awkward_labels_to_arrive(run)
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
    form::expect_each_surface_well_formed(&mut run)?;
    run.expect_clean_destroy()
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
    run.expect_clean_destroy()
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
    let mut run = Endpoint.open(dut)?;
    run.publish_each(&[Surface::Gauge, Surface::UnsignedGauge], 1)?;
    run.expect_arrival()?;
    for gauge in run.arrivals() {
        expect_that(gauge.declared_type != Some(MetricType::Counter), || {
            let surface = gauge.surface;
            Stop::broken(format!(
                "the {surface} is declared a counter, which may never fall"
            ))
        })?;
    }
    run.expect_clean_destroy()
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
    let mut run = Endpoint.open(dut)?;
    form::expect_times_of_publishing(&mut run)?;
    run.expect_clean_destroy()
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
    run.expect_delivery()
}

/// All that the library can notice of an absent scraper is a flush that follows another unread.
fn flush_unscraped(dut: &Dut, run: &mut Delivery) -> Outcome<Batch> {
    outages::expect_flush_to_return(dut, run, "meanwhile")?;
    outages::expect_flush_to_return(dut, run, "meanwhile")
}

/// A flush returns with no scraper, and one that starts late gets what is published.
#[case(
    clause = "PROM-ENDPOINT-010",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    needs = [STOPPABLE],
    catches = ["prometheus-stalls-without-scraper"],
)]
fn late_scraper_gets_the_values(dut: &Dut) -> Outcome {
    let mut run = outages::before_the_receiver_starts(dut, Endpoint.metrics())?;
    let batch = flush_unscraped(dut, &mut run)?;
    run.start_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// A flush returns while the scraper is paused, which then gets what is published.
#[case(
    clause = "PROM-ENDPOINT-011",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    needs = [receiver_can!(Prometheus, Pause)],
    catches = ["prometheus-stalls-without-scraper"],
)]
fn paused_scraper_gets_the_values(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, Endpoint.metrics())?;
    run.pause_receiver()?;
    let batch = flush_unscraped(dut, &mut run)?;
    run.resume_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// A flush returns once the scraper has gone, and a new one gets what is published.
#[case(
    clause = "PROM-ENDPOINT-012",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    needs = [STOPPABLE],
    catches = ["prometheus-stalls-without-scraper"],
)]
fn restarted_scraper_gets_the_values(dut: &Dut) -> Outcome {
    let mut run = outages::after_one_has_arrived(dut, Endpoint.metrics())?;
    run.stop_receiver()?;
    let batch = flush_unscraped(dut, &mut run)?;
    run.start_receiver()?;
    outages::observe_recovery(dut, run, batch)
}

/// Which type each surface is declared as, and which labels and series the library adds.
#[case(
    clause = "PROM-ENDPOINT-013",
    standing = Unspecified,
    source = Source::Silent,
    needs = [KEEPS_TYPES],
)]
fn scraped_types_and_labels(dut: &Dut) -> Outcome {
    let mut run = Endpoint.open(dut)?;
    form::observe_each_surface(&mut run)?;
    run.expect_clean_destroy()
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
    let mut run = Endpoint.open(dut)?;
    dut.leave_contract();
    for name in names {
        let mut series = run.special_series(Surface::Counter, name, None)?;
        run.allow_loss(&series);
        let value = series.next_value();
        run.offer_if_taken(&mut series, value, &format!("the call for {name:?}"))?;
    }
    run.expect_one_more_to_arrive()?;
    for name in names {
        let arrival = run.arrivals().find(|it| it.published_name == name);
        dut.observe(
            format!("{name:?}"),
            arrival.map_or("not exported".into(), |it| it.name),
        );
    }
    let form = run
        .expect_well_formed_messages()
        .map_or("malformed", |()| "well formed");
    dut.observe_ranked("the scrape", form, &["well formed"]);
    run.expect_clean_destroy()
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
    run.expect_one_more_to_arrive()?;
    run.observe_added_labels();
    run.expect_clean_destroy()
}

/// Which series typed events become. Any that do must carry the published values.
#[case(
    clause = "PROM-ENDPOINT-016",
    standing = Unspecified,
    source = Source::Silent,
    needs = [SCRAPER],
)]
fn typed_events_in_a_scrape(dut: &Dut) -> Outcome {
    events::observe_typed_events(dut, Endpoint)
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
    let mut run = Endpoint.open(dut)?;
    form::observe_digits(dut, &mut run)?;
    run.expect_clean_destroy()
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
    let run = Endpoint.typed_events().open(dut)?;
    values::expect_awkward_labels_to_arrive(run)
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
    events::expect_bytes_as_numbers(dut, Endpoint)
}
