//! Whole runs on each simulated release, with its headers and without.

use std::collections::BTreeSet;

use rstest::rstest;

use super::without_headers;
use crate::install::installed;
use crate::support::Bench;

#[rstest]
#[ignore = "needs a whole run on the simulator"]
fn heavy_each_release_comes_out_green(
    #[values("2.9", "3.0", "3.2.1", "3.3", "3.4", "3.6")] release: &str,
    #[values(true, false)] linked: bool,
) {
    let (bench, target) = match linked {
        true => (Bench::new(), format!("--sim --sim-release {release}")),
        false => (
            installed(&format!("--release {release}")),
            "--doca-prefix doca".into(),
        ),
    };
    bench.run("out", &target).exits(0);
}

#[test]
#[ignore = "needs a whole run on the simulator"]
fn heavy_a_card_at_the_reported_pace_comes_out_green() {
    let ran = Bench::new().run("out", "--sim --quirk firmware-paced");
    assert_eq!(ran.exits(0).with_verdict("inconclusive").len(), 0);
}

const PCI_TAILS: &[&str] = &[
    "reader::pci::cadence::counters_never_fall",
    "reader::pci::cadence::link_errors_are_counted",
    "reader::pci::cadence::reads_last",
    "reader::pci::cadence::recoveries_include_the_errors",
    "reader::pci::lifecycle::calls_from_other_threads",
    "reader::pci::lifecycle::exit_after_reads",
    "reader::pci::load::cadence_holds",
    "reader::pci::read::counters_are_plausible",
    "reader::pci::read::management_info_is_whole",
    "reader::pci::read::values_agree_with_the_kernel",
];
const PHY_STRUCTS: &[&str] = &[
    "reader::pcc::lifecycle::all_domains_share_a_process",
    "reader::phy::cadence::clear_time_counts_milliseconds",
    "reader::phy::cadence::counters_never_fall",
    "reader::phy::cadence::raw_errors_are_counted",
    "reader::phy::cadence::reads_last",
    "reader::phy::cap::reads_agree_with_the_answers",
    "reader::phy::lifecycle::calls_from_other_threads",
    "reader::phy::lifecycle::exit_after_reads",
    "reader::phy::lifecycle::rare_calls_do_not_leak",
    "reader::phy::lifecycle::read_needs_a_start",
    "reader::phy::lifecycle::reads_from_two_threads_at_once",
    "reader::phy::lifecycle::use_after_stop",
    "reader::phy::load::cadence_holds",
    "reader::phy::read::an_active_link_is_up",
    "reader::phy::read::counters_are_plausible",
    "reader::phy::read::counts_and_rates_can_be_true",
    "reader::phy::read::each_lane_has_its_own_errors",
    "reader::phy::read::fields_agree_with_other_tools",
    "reader::phy::read::link_fields",
    "reader::phy::read::module_fields",
    "reader::phy::read::module_fields_agree_with_mlxlink",
    "reader::phy::read::module_info_is_plausible",
    "reader::phy::read::operation_info_is_whole",
    "reader::phy::read::speed_is_the_ports",
    "reader::phy::read::values_agree_with_mlxlink",
];
const LOG_ATTRIBUTES: &[&str] = &[
    "exporter::dts::log_attributes_are_passed_on_exactly",
    "exporter::otlp::large_log_counts_are_whole_or_refused",
    "exporter::otlp::log_attributes_arrive_exactly_over_grpc",
    "exporter::otlp::log_attributes_arrive_exactly_over_http",
    "exporter::otlp::long_log_texts_are_whole_or_refused",
];

#[rstest]
#[case("2.9", &[])]
#[case("3.0", &[])]
#[case("3.2.1", &[PCI_TAILS])]
#[case("3.3", &[PCI_TAILS, PHY_STRUCTS, LOG_ATTRIBUTES])]
#[case("3.4", &[LOG_ATTRIBUTES])]
#[case("3.6", &[PCI_TAILS, LOG_ATTRIBUTES])]
#[ignore = "needs a whole run on the simulator"]
fn heavy_without_headers_only_what_no_source_gives_is_blocked(
    #[case] release: &str,
    #[case] blocked: &[&[&str]],
) {
    let ran = without_headers(release).run("out", "--doca-prefix doca");
    let ids = |verdict| -> BTreeSet<String> {
        let cases = ran.with_verdict(verdict).into_iter();
        cases
            .map(|case| case["id"].as_str().unwrap().to_owned())
            .collect()
    };
    let expected = blocked.concat().into_iter().map(str::to_owned).collect();
    assert_eq!(ids("blocked"), expected);
    for verdict in ["fail", "inconclusive", "not-run"] {
        assert_eq!(ids(verdict), BTreeSet::new(), "{verdict}");
    }
}
