//! Sick cards on the simulator.

use rstest::rstest;

use crate::support::{Bench, results};

const FEW: &str = "--sim reader::phy::cap reader::phy::cadence::counters";

#[rstest]
#[case(
    "--sim-condition cable-pulled",
    "the link is down, and was up in the baseline"
)]
#[case("--quirk pci-degraded-link", "the PCIe width is x")]
#[case("--sim-condition noisy-link", "the effective bit error rate is 2.0e-9")]
#[case(
    "--sim-condition hot-module",
    "the module temperature is 72 °C, and was 45 °C"
)]
#[case("--sim-condition dim-light", "the received optical power is -13 dBm")]
#[case("--quirk reader-slow-reads", "the phy read latency is")]
fn a_sick_card_is_named_first_and_is_no_baseline(#[case] sickness: &str, #[case] words: &str) {
    let bench = Bench::new();
    let well = bench.run("well", FEW).exits(0);
    assert!(!well.text.contains("Card health"), "{}", well.text);
    bench.doca_hil("golden accept well --force").exits(0);
    let sick = bench
        .run("sick", &format!("{FEW} {sickness} --baseline golden"))
        .exits(0);
    let (_, summary) = sick.text.split_once(" cases (simulated): ").unwrap();
    let top = summary
        .lines()
        .skip(1)
        .take_while(|line| line.starts_with("Card health: on "));
    let names_it = |line: &str| {
        line.contains("0000:03:00") && line.contains("(host side)") && line.contains(words)
    };
    assert!(top.clone().any(names_it), "{summary}");
    assert_eq!(
        results(&sick.out)["health"]["findings"][0]["layer"],
        "device"
    );
    assert!(sick.file("summary.md").contains("**not met**, health"));
}

#[test]
fn a_limit_in_the_rig_rejects() {
    let bench = Bench::new();
    bench.write(
        "rig.toml",
        "[[acceptance.limits]]\nport.module_celsius = { at_most = 70 }",
    );
    let arguments = "--sim reader::phy::cap --rig rig.toml";
    bench.run("cool", arguments).exits(0);
    let hot = bench.run("hot", &format!("{arguments} --sim-condition hot-module"));
    hot.exits(1)
        .says("72 °C, and the rig demands at most 70 °C");
}

#[rstest]
#[case("phy-read-driver-error", "phy-firmware-commands-fail")]
#[case("phy-counters-step-back", "phy-firmware-loses-counts")]
fn a_waiver_still_matches_when_the_device_takes_the_blame(
    #[case] released: &str,
    #[case] of_firmware: &str,
) {
    let bench = Bench::new();
    let case = "reader::phy::cadence::counters_never_fall@0000:03:00.0";
    let before = bench
        .run("before", &format!("--sim {case} --fault {released}"))
        .exits(1);
    let signature = &before.cases("")[0]["signature"];
    let waiver = format!(
        "format = 1\n[[waiver]]\ncase = '{case}'\nsignature = {signature}\nversions = '3.6'\n\
         reason = 'known'\nticket = 'LAB-1'\nexpires = 2999-01-01"
    );
    bench.write("waivers.toml", waiver);
    let after = bench.run(
        "after",
        &format!("--sim {case} --fault {of_firmware} --waivers waivers.toml"),
    );
    let result = &after.cases("")[0];
    assert_eq!([&result["verdict"], &result["layer"]], ["waived", "device"]);
}
