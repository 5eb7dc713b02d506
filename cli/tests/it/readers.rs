//! The phy, pci and pcc cases, on cards that do what their sources leave open.

use rstest::rstest;
use serde_json::Value;

use crate::golden::traces;
use crate::support::{Bench, Ran};

fn verdicts(ran: &Ran, part: &str) -> Vec<String> {
    let verdict = |case: &Value| case["verdict"].as_str().unwrap().to_owned();
    let mut verdicts: Vec<String> = ran.cases(part).iter().map(verdict).collect();
    verdicts.sort();
    verdicts.dedup();
    verdicts
}

#[rstest]
#[case("reader-refreshed-each-second", "phy::load::ethernet_counters", "pass")]
#[case("reader-refreshed-each-second", "phy::cadence::clear_time", "pass")]
#[case("reader-refreshed-each-second", "raw_errors_are_counted", "pass")]
#[case("reader-refreshed-each-second", "link_errors_are_counted", "pass")]
#[case("phy-unknown-module-value", "phy::cap::reads_agree", "pass")]
#[case("phy-unknown-link-value", "operation_info_is_whole", "inconclusive")]
#[case("pci-idle-switch-port", "link_is_plausible", "pass")]
#[case(
    "pci-idle-switch-port --sim-release 3.3",
    "pci::load::traffic_shows",
    "pass"
)]
#[case(
    "pci-link-behind-switch --sim-release 3.3",
    "pci::load::traffic_shows",
    "pass"
)]
#[case(
    "pci-another-link --delivery-timeout 1",
    "pci::load::traffic_shows",
    "inconclusive"
)]
#[case("pci-another-link", "values_agree_with_the_kernel", "inconclusive")]
fn a_legal_card_is_not_blamed(#[case] quirk: &str, #[case] case: &str, #[case] verdict: &str) {
    let ran = Bench::new().run("out", &format!("--sim --quirk {quirk} {case}"));
    assert_eq!(verdicts(&ran, case), [verdict], "{}", ran.text);
}

#[test]
fn a_link_that_the_rig_names_must_carry_the_traffic() {
    let bench = Bench::new();
    let link = "pcie_link = [{ depth = 0, index = 0, node = 0 }]";
    bench.write("rig.toml", format!("[[card]]\npci = \"03:00\"\n{link}\n"));
    let flags = "--sim --rig rig.toml --quirk pci-another-link --delivery-timeout 1";
    let ran = bench.run("out", &format!("{flags} pci::load::traffic_shows"));
    ran.exits(1).says("stood still under traffic");
}

#[test]
fn a_lost_pace_is_recorded_and_fails_nothing() {
    let case = "reader::pci::load::cadence_holds";
    let ran = Bench::new().run(
        "out",
        &format!("--sim --quirk reader-slow-under-load {case}"),
    );
    let snapshot = ran.exits(0).file("snapshot.txt");
    assert!(
        snapshot.contains("saw pace under load = lost"),
        "{snapshot}"
    );
}

#[test]
fn a_card_with_no_pcc_image_blocks_its_cases_and_doctor_says_so() {
    let (bench, target) = (Bench::new(), "--sim --sim-condition no-pcc-image");
    let ran = bench.run("out", &format!("{target} reader::pcc")).exits(3);
    assert_eq!(verdicts(&ran, "pcc::read"), ["blocked"]);
    assert_eq!(ran.cases("pcc::read")[0]["layer"], "device");
    let doctor = bench.doca_hil(&format!("doctor {target}"));
    assert_ne!(doctor.says("seems to run no PCC image").code, Some(0));
}

#[rstest]
#[case::shared(false, 0)]
#[case::reserved(true, 4)]
fn only_a_reserved_card_has_its_module_read(#[case] reserved: bool, #[case] functions: usize) {
    let bench = Bench::new();
    bench.write(
        "rig.toml",
        format!("[[card]]\npci = \"03:00\"\nreserved = {reserved}\n"),
    );
    let ran = bench.run("out", "--sim --rig rig.toml --keep-evidence reader::phy");
    let traces = traces(&ran.exits(0)).concat();
    let reads = ["module_info(", "page_info(", "dump_info(", "ddm_info("];
    let succeeded = |read: &&&str| {
        let mut calls = traces.lines().filter(|line| line.contains(**read));
        calls.any(|call| call.contains("DOCA_SUCCESS"))
    };
    assert_eq!(reads.iter().filter(succeeded).count(), functions);
}
