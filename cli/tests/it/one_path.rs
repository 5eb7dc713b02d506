//! A simulated lab is reached as a real one is: through its tools, its generators and its kernel's files.

use std::fs;

use rstest::rstest;
use serde_json::Value;

use crate::sources::{files_in, root};
use crate::supervision::case_that_catches;
use crate::support::Bench;

const PORT: &str = "[[card]]\npci = '03:00'\nreserved = true\n[[card.port]]\npci = '03:00.0'\n\
    peer = { address = '192.0.2.2', via = ['false'], interface = 'far' }\n";

#[test]
fn only_released_functions_ask_the_simulator_for_the_truth() {
    let sources = ["harness/src", "suites/src"].map(|it| files_in(&root().join(it), "rs"));
    let mut askers = sources.concat();
    askers.retain(|file| {
        let code = fs::read_to_string(file).unwrap();
        let controls = [".witness(", ".stimulate(", ".set_traffic("];
        controls.iter().any(|control| code.contains(control))
    });
    assert_eq!(askers, [root().join("harness/src/compat/stimuli.rs")]);
}

#[rstest]
#[case::an_uplink_that_lags("witness = 'sysfs'", "")]
#[case::the_peer("witness = 'peer'", "")]
#[case::rdma("load = { generator = 'ib_write_bw', max_mbps = 50 }", "")]
#[case::infiniband("", "--sim-card infiniband")]
fn each_witness_passes_a_right_counter_and_fails_a_wrong_one(
    #[case] keys: &str,
    #[case] card: &str,
) {
    let (bench, case) = (Bench::new(), case_that_catches("diag-bytes-in-words"));
    bench.write("rig.toml", format!("{PORT}{keys}"));
    let arguments = format!("--sim --rig rig.toml {card} {case}");
    bench.run("right", &arguments).exits(0);
    let wrong = bench.run("wrong", &format!("{arguments} --fault diag-bytes-in-words"));
    wrong.exits(1).says("a quarter of the witness");
}

#[rstest]
#[case("", 0, "Mbit/s sent")]
#[case(", max_mbps = 20, command = ['-P', '8']", 0, "Mbit/s sent")]
#[case(", max_mbps = 20, command = ['-b', '900000000']", 3, "the cap is 20")]
#[case(", max_mbps = 900, command = ['-b', '1000000']", 3, "or too little")]
fn load_must_flow_and_keep_to_its_cap(#[case] keys: &str, #[case] code: i32, #[case] words: &str) {
    let (bench, case) = (Bench::new(), case_that_catches("diag-bytes-in-words"));
    bench.write(
        "rig.toml",
        format!("{PORT}load = {{ generator = 'iperf3'{keys} }}"),
    );
    let ran = bench.run(
        "out",
        &format!("--sim --rig rig.toml --delivery-timeout 3 {case}"),
    );
    let results = ran.exits(code).file("results.json");
    assert!(results.contains(words), "{results}");
}

#[test]
fn a_low_cap_does_not_hide_a_frozen_counter() {
    let (bench, case) = (Bench::new(), case_that_catches("diag-frozen-rx"));
    bench.write(
        "rig.toml",
        format!("{PORT}load = {{ generator = 'iperf3', max_mbps = 4 }}"),
    );
    let ran = bench.run(
        "out",
        &format!("--sim --rig rig.toml --fault diag-frozen-rx {case}"),
    );
    ran.exits(1).says("rx_bytes");
}

#[test]
fn cards_that_share_a_peer_have_servers_of_their_own() {
    let (bench, card) = (
        Bench::new(),
        format!("{PORT}load = {{ generator = 'iperf3' }}\n"),
    );
    let listing = bench.doca_hil("init - --sim --sim-card bluefield3 --sim-card bluefield3");
    let mut cards = listing
        .text
        .lines()
        .filter_map(|line| line.strip_prefix("pci = \"0000:"));
    let other = cards.find(|address| !address.starts_with("03:00")).unwrap();
    bench.write(
        "rig.toml",
        card.clone() + &card.replace("03:00", &other[..5]),
    );
    let arguments = "--sim --sim-card bluefield3 --sim-card bluefield3 --rig rig.toml";
    let plan = bench
        .doca_hil(&format!("run {arguments} --dry-run --json"))
        .exits(0);
    let plan: Value = serde_json::from_str(&plan.text).unwrap();
    let commands = plan["touches"]["load_commands"].as_array().unwrap().iter();
    let servers = commands.filter(|words| words[0] == "false");
    let ports = Vec::from_iter(servers.map(|words| words.as_array().unwrap().last().unwrap()));
    assert_eq!(ports, ["5201", "5202", "5217", "5218"]);
}

#[rstest]
#[case("mlxlink-complains", 0, "pass")]
#[case("only-mstlink", 0, "pass")]
#[case("no-root", 0, "Permission denied")]
fn mlxlink_is_used_if_it_answers_and_quoted_if_not(
    #[case] condition: &str,
    #[case] code: i32,
    #[case] words: &str,
) {
    let (bench, target) = (Bench::new(), format!("--sim --sim-condition {condition}"));
    let ran = bench.run(
        "out",
        &format!("{target} values_agree_with_mlxlink@03:00.0 speed_is_the_ports"),
    );
    let case = ran.exits(code).cases("mlxlink")[0].to_string();
    assert!(case.contains(words), "{case}");
    let doctor = bench.doca_hil(&format!("doctor {target}"));
    assert_eq!(doctor.text.contains("it reads the link"), words == "pass");
    assert_eq!(doctor.text.contains("Permission denied"), words != "pass");
}

#[test]
fn a_simulated_lab_needs_no_program_of_this_machine() {
    let bench = Bench::new();
    let mut run = bench.command("run --sim --out out reader::pcc::load@03:00.0");
    let ran = bench.finished(run.env("PATH", "/nowhere").output().unwrap(), "out");
    assert_eq!(ran.exits(0).with_verdict("pass").len(), 2);
}
