//! From a red run to its causes, and to a waiver for one of them.

use rstest::rstest;
use serde_json::Value;

use crate::support::{Bench, Ran, results, selftest};

const SWAPPED: &str = "--fault prometheus-label-values-reversed";
const CASES: &str = "--sim --delivery-timeout 1 prometheus::one_of_each_metric prometheus::digits_of_a_scraped_double \
    on_demand_samples_follow_the_traffic@03:00.0 diag::load::cleared_pieces_add_up@03:00.0";

fn titles(ran: &Ran) -> Vec<Value> {
    let causes = results(&ran.out)["causes"].as_array().unwrap().clone();
    causes.iter().map(|it| it["title"].clone()).collect()
}

#[test]
fn two_bugs_are_two_causes_and_each_is_waived_alone() {
    let bench = Bench::new();
    let both = format!("{CASES} {SWAPPED} --fault diag-bytes-in-words");
    let ran = bench.run("red", &format!("{both} --seed 1")).exits(1);
    let expected = [
        "Prometheus: label values are swapped",
        "Diag: byte counters show a quarter of the traffic",
    ];
    let mut found = titles(&ran);
    found.sort_by_key(|it| *it != expected[0]);
    assert_eq!(found, expected);
    let number = |title| titles(&ran).iter().position(|it| it == title).unwrap() + 1;
    let waive = |title| {
        bench
            .doca_hil(&format!(
                "waive red {} --ticket LAB-1 --until 2999-01-01",
                number(title)
            ))
            .exits(0)
    };

    waive(expected[0]).says("at_most");
    let half = bench
        .run("half", &format!("{both} --seed 2 --waivers waivers.toml"))
        .exits(1);
    assert_eq!(titles(&half), expected[1..]);
    waive(expected[1]);
    bench
        .doca_hil("report half --waivers waivers.toml --out all")
        .says(" waived")
        .exits(3);
    ran.says("a quarter of the witness's").says("ethtool -S");

    // Another bug in the same cases is not covered.
    let other = format!("{CASES} --fault prometheus-flush-does-nothing --waivers waivers.toml");
    assert_eq!(
        bench.run("other", &other).exits(1).with_verdict("waived"),
        [] as [Value; 0]
    );
}

#[rstest]
#[case(
    "netflow-template-id-reserved",
    "file-written-when-disabled",
    "one_flow_arrives_on_flush no_files_by_default"
)]
#[case(
    "otlp-count-holds-buckets",
    "prometheus-base-histogram-ignores-labels",
    "otlp::histograms_follow_the_data_model prometheus::buckets_are_cumulative_and_include_their_bounds"
)]
fn unrelated_faults_stay_apart(#[case] one: &str, #[case] other: &str, #[case] cases: &str) {
    let arguments = format!("--sim --delivery-timeout 1 --fault {one} --fault {other} {cases}");
    let found = titles(&Bench::new().run("out", &arguments).exits(1));
    assert_eq!(found.len(), 2, "{found:?}");
}

#[test]
fn a_record_that_is_spoilt_on_every_route_is_one_cause() {
    let arguments = "--sim --delivery-timeout 1 --fault file-first-record-lost one_record_is_stored \
        otlp::typed_events_over_http prometheus::typed_events_in_a_scrape prometheus::bytes_of_an_event";
    let ran = Bench::new().run("out", arguments).exits(1);
    assert_eq!(
        (ran.with_verdict("fail").len(), titles(&ran).len()),
        (4, 1),
        "{}",
        ran.text
    );
}

#[test]
fn selftest_counts_causes_and_pairs() {
    let causes =
        &selftest("--faults-only --pairs 1 phy-wrong-speed file-first-record-lost")["causes"];
    assert_eq!(
        [&causes["faults"], &causes["one_cause"], &causes["pairs"]],
        [2, 2, 1]
    );
}

#[test]
fn a_mixed_install_leads_and_no_ticket_is_advised() {
    let arguments = "--sim --fault install-runtime-older --fault file-first-record-lost --delivery-timeout 1 \
        install::version_sources_agree one_record_is_stored";
    let ran = Bench::new().run("out", arguments).exits(1);
    assert_eq!(
        titles(&ran),
        [
            "Install: the parts of DOCA are of different versions",
            "Data files: records are lost"
        ]
    );
    assert!(
        !ran.says("mend the install")
            .text
            .contains("doca-hil bundle")
    );
}

#[rstest]
#[case(
    "--fault diag-on-demand-stale",
    "on_demand_samples_follow_the_traffic@03:00.0",
    "are stale"
)]
#[case(
    "--fault diag-on-demand-lags",
    "on_demand_samples_follow_the_traffic@03:00.0",
    "are stale"
)]
#[case(
    "--sim-condition busy-neighbour",
    "other_ports_do_not_count_it",
    "the neighbouring port 0000:03:00.1 is busy"
)]
fn a_message_names_the_symptom(#[case] setting: &str, #[case] case: &str, #[case] words: &str) {
    let ran = Bench::new()
        .run("out", &format!("--sim {setting} {case}"))
        .says(words);
    assert!(
        !ran.text.contains("wrong unit") && !ran.text.contains("too late"),
        "{}",
        ran.text
    );
}
