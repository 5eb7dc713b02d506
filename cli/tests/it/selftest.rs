//! Every fault is caught and blamed rightly, and no quirk raises an alarm.

use rstest::rstest;

use crate::released;
use crate::support::{Bench, selftest};

#[rstest]
#[ignore = "needs minutes"]
fn heavy_every_fault_is_caught_and_no_quirk_fails(
    #[values(
        "install",
        "exporter::file_write",
        "exporter::lifecycle",
        "exporter::netflow",
        "exporter::otlp",
        "exporter::prometheus",
        "exporter::dts",
        "reader::diag",
        "reader::pcc",
        "reader::dpa",
        "reader::adp_retx",
        "reader::phy",
        "reader::pci"
    )]
    suite: &str,
) {
    let matrix = selftest(&format!("{suite} --combinations 2"));
    released::assert_signatures_kept(suite, &matrix);
}

/// `selftest` tries each quirk alone on every case that it reaches, which takes too long for CI.
#[rstest]
#[ignore = "needs minutes"]
fn heavy_no_quirk_fails_a_case_of_another_suite(#[values(0, 1, 2)] third: usize) {
    let quirks = doca_hil_sim::quirks().skip(third).step_by(3);
    let flags = String::from_iter(quirks.map(|it| format!(" --quirk {}", it.name)));
    let ran = Bench::new().run("out", &format!("--sim{flags}"));
    assert!(ran.with_verdict("fail").is_empty(), "{}", ran.text);
}

#[test]
fn a_coarse_clock_fails_no_value() {
    Bench::new()
        .run("out", "edge_values --sim --quirk exporter-coarse-clock")
        .exits(0);
}

#[rstest]
#[case("install-stale-version-file", "install::", "install")]
#[case("file-flips-rare-bit", "exporter::file_write::", "library")]
#[case("exporter-duplicate-type-accepted", "exporter::lifecycle::", "library")]
#[case("netflow-count-holds-sets", "exporter::netflow::", "library")]
#[case("diag-swapped-directions", "reader::diag::load::", "library")]
#[case("diag-query-driver-error", "reader::diag::", "driver")]
fn a_fault_turns_the_right_case_red(#[case] fault: &str, #[case] suite: &str, #[case] layer: &str) {
    let matrix = selftest(fault);
    let catch = &matrix["faults"][0]["caught_by"][0];
    assert!(catch["id"].as_str().unwrap().starts_with(suite), "{catch}");
    assert_eq!(catch["layer"], layer);
}
