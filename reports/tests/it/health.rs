//! Sick cards.

use doca_hil_reports::Decision::{Accepted, AcceptedWithWaivers, Incomplete, Rejected};
use doca_hil_reports::*;
use rstest::rstest;

use crate::lab::*;

fn text(text: &str) -> Reading {
    Reading::Text(text.into())
}

fn without_a_baseline(mut record: Record) -> Record {
    record.run.policy.baseline = None;
    rules(&mut record).first_baseline = "3.6".to_owned().try_into().ok();
    record
}

#[track_caller]
fn assert_sick(record: &Record, outcome: Decision, words: &str) {
    let report = gate(record);
    assert_eq!(report.outcome(), outcome, "{:?}", report.reasons);
    let summary = report.terminal_summary();
    assert_says(
        summary.lines().nth(1).unwrap(),
        &["Card health", PORT, "lab-1", words],
    );
    let page = output(&report, "report.html");
    let (top, _) = page.split_once("id=\"policy\"").unwrap();
    assert_says(top, &[PORT, words]);
    let results: serde_json::Value =
        serde_json::from_str(&output(&report, "results.json")).unwrap();
    assert_eq!(results["health"]["findings"][0]["layer"], "device");
}

#[rstest]
#[case(Gauge::Link, text("down"), "the link is down, and was up")]
#[case(
    Gauge::SpeedMbps,
    Reading::number(100_000.0),
    "the speed is 100 Gb/s, and was 200 Gb/s"
)]
#[case(Gauge::Fec, text("none"), "the FEC is none, and was RS")]
#[case(
    Gauge::RawBer,
    Reading::number(3e-5),
    "the raw bit error rate is 3.0e-5"
)]
#[case(Gauge::ModuleCelsius, Reading::number(70.0), "70 °C, and was 45 °C")]
#[case(Gauge::RxPowerDbm, Reading::rated(vec![-1.0, -8.0], None, None), "-8 dBm")]
#[case(Gauge::PcieWidth, Reading::rated(vec![8.0], Some(16.0), None), "x8, and it should be at least x16")]
#[case(
    Gauge::PcieGeneration,
    Reading::number(3.0),
    "the PCIe generation is 3, and was 5"
)]
#[case(Gauge::FirmwareState, text("error"), "the firmware state is error")]
fn a_port_that_has_got_worse_is_shown_first(
    #[case] gauge: Gauge,
    #[case] reading: Reading,
    #[case] words: &str,
) {
    let mut record = qualified(1);
    reads(&mut record, gauge, reading);
    assert_sick(&record, Incomplete, words);
    allow(
        &mut record,
        "gap = 'health'\ndevice = '0000:03:00.1'",
        "2999-01-01",
    );
    assert_eq!(gate(&record).outcome(), Incomplete);
    allow(
        &mut record,
        &format!("gap = 'health'\ndevice = '{PORT}'"),
        "2999-01-01",
    );
    assert_eq!(gate(&record).outcome(), AcceptedWithWaivers);
}

#[rstest]
#[case(Gauge::RawBer, 9e-8)]
#[case(Gauge::EffectiveBer, 0.0)]
#[case(Gauge::ModuleCelsius, 58.0)]
#[case(Gauge::RxPowerDbm, -4.0)]
#[case(Gauge::SpeedMbps, 400_000.0)]
fn the_spread_of_healthy_ports_is_no_sickness(#[case] gauge: Gauge, #[case] value: f64) {
    let mut record = qualified(3);
    reads(&mut record, gauge, Reading::number(value));
    assert_eq!(gate(&record).outcome(), Accepted);
}

#[test]
fn a_link_that_goes_down_during_the_run_needs_no_baseline_to_count() {
    let mut record = without_a_baseline(qualified(1));
    record.health[1].readings.insert(Gauge::Link, text("down"));
    assert_sick(&record, Incomplete, "down for a part of the run");
}

#[test]
fn slow_reads_count_against_the_baseline_and_against_like_cards() {
    for (record, words) in [
        (qualified(1), "was 50 µs in the baseline"),
        (
            without_a_baseline(qualified(3)),
            "against 50 µs on like cards",
        ),
    ] {
        let mut record = record;
        attempt_at(&mut record, CADENCE).evidence.measurements[0].value *= 3.0;
        assert_eq!(gate(&record).outcome(), Accepted);
        attempt_at(&mut record, CADENCE).evidence.measurements[0].value = 2000.0;
        assert_sick(&record, Incomplete, words);
    }
}

#[rstest]
#[case("BlueField-3", Rejected)]
#[case("ConnectX-7", Accepted)]
fn the_limit_of_a_cards_own_model_comes_first(#[case] model: &str, #[case] outcome: Decision) {
    let mut record = qualified(1);
    let limits = format!(
        "[[limits]]\nport.module_celsius.at_most = 70\n\
         [[limits]]\nmodel = '{model}'\nport.module_celsius.at_most = 40"
    );
    *rules(&mut record) = toml::from_str(&limits).unwrap();
    assert_eq!(gate(&record).outcome(), outcome);
}

#[test]
fn what_could_not_be_read_is_a_gap_and_no_sickness() {
    let mut record = qualified(1);
    for gauge in [Gauge::Fec, Gauge::RawBer] {
        reads(
            &mut record,
            gauge,
            Reading::Unread("mlxlink is not installed".into()),
        );
    }
    let report = gate(&record);
    assert_eq!(report.objections().len(), 1);
    assert_says(
        &report.objections()[0],
        &["FEC, raw bit error rate were not read: mlxlink"],
    );
    assert!(!report.terminal_summary().contains("Card health"));
}
