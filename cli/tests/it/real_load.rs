//! Real iperf3 behind a real sshd, with a simulated port that counts the cable.

use std::process::Stdio;

use rstest::rstest;

use crate::netns::{Link, PEER, eventually, ip};
use crate::supervision::case_that_catches;

const IPERF3: &str = "generator = 'iperf3'\nmax_mbps = 100";
/// The peer serves on a port of its own choice, and would never end by itself.
const OWN_COMMANDS: &str = "generator = 'command'\nmax_mbps = 10\n\
    peer_command = ['sh', '-c', 'iperf3 --server --port {port} & wait']\n\
    command = ['iperf3', '-c', '{peer}', '-p', '{port}', '-t', '{seconds}', '-l', '1448', '-b', '{mbps}M']";

fn one_case() -> String {
    case_that_catches("diag-bytes-in-words")
}

#[track_caller]
fn assert_nothing_is_left(link: &Link) {
    let left = || {
        [&link.here, &link.peer]
            .map(|end| link.programs_in(end))
            .concat()
    };
    eventually("every generator had ended", || left().is_empty());
}

#[test]
#[ignore = "needs root, iperf3 and sshd"]
fn netns_counters_follow_real_traffic_with_one_login_for_each_case() {
    let link = Link::new();
    let ran = link
        .run(IPERF3, "reader::diag::load reader::phy::load")
        .exits(0);
    let results = ran.file("results.json");
    assert!(results.contains("the witness saw") && results.contains("the load reached"));
    let logins = link.sshd_log().matches("Accepted publickey").count();
    assert!((1..=ran.cases("").len()).contains(&logins), "{logins}");
    assert_nothing_is_left(&link);
}

#[test]
#[ignore = "needs root, iperf3 and sshd"]
fn netns_a_counter_in_the_wrong_unit_fails() {
    let ran = Link::new().run(
        IPERF3,
        &format!("--fault diag-bytes-in-words {}", one_case()),
    );
    ran.exits(1).says("a quarter of the witness");
}

#[rstest]
#[case::streams("generator = 'iperf3'\nmax_mbps = 20\ncommand = ['-P', '8']", "")]
#[case::a_low_cap("generator = 'iperf3'\nmax_mbps = 4", "")]
#[case::a_day(IPERF3, "--soak 86400 ")]
#[case::own_commands(OWN_COMMANDS, "")]
#[ignore = "needs root, iperf3 and sshd"]
fn netns_load_flows_under_its_cap_and_ends_with_its_case(#[case] load: &str, #[case] flags: &str) {
    let link = Link::new();
    link.run(load, &format!("{flags}{}", one_case())).exits(0);
    assert_nothing_is_left(&link);
}

#[test]
#[ignore = "needs root, iperf3 and sshd"]
fn netns_other_traffic_is_not_taken_for_load_that_the_peer_drops() {
    let mut link = Link::new();
    let (here, peer) = (link.here.clone(), link.peer.clone());
    ip(&format!(
        "-n {peer} rule add ipproto tcp sport 5201-5202 blackhole"
    ));
    link.start(&peer, "iperf3 --server --port 6000");
    eventually("it listened", || {
        ip(&format!("netns exec {peer} ss -ltn")).contains(":6000")
    });
    link.start(
        &here,
        &format!("iperf3 -c {PEER} -p 6000 -t 100 -b 1M --bidir"),
    );
    let arguments = format!("--delivery-timeout 4 --fault diag-frozen-rx {}", one_case());
    let ran = link.run(IPERF3, &arguments).exits(3);
    assert_eq!(ran.says("unable to connect").cases("")[0]["layer"], "rig");
}

#[rstest]
#[case("command = ['false']", "`false` ended with")]
#[case("command = ['no-such-generator']", "cannot start")]
#[case("command = ['sleep', '30']", "sees none of its traffic")]
#[case::behind_the_banner(
    "command = ['sleep', '30']\npeer_command = ['no-such-server']",
    "no-such-server': No such file"
)]
#[ignore = "needs root, iperf3 and sshd"]
fn netns_a_generator_that_fails_is_blocked(#[case] commands: &str, #[case] reason: &str) {
    let load = format!("generator = 'command'\nmax_mbps = 100\n{commands}");
    let ran = Link::new().run(&load, &format!("--delivery-timeout 2 {}", one_case()));
    let results = ran.exits(3).cases("")[0]
        .to_string()
        .replace(['‘', '’'], "'");
    assert!(
        results.contains(reason) && results.contains(r#""layer":"rig""#),
        "{results}"
    );
}

#[test]
#[ignore = "needs root, iperf3 and sshd"]
fn netns_a_generator_that_passes_the_cap_is_stopped() {
    let link = Link::new();
    let ran = link.run(&OWN_COMMANDS.replace("{mbps}M", "300M"), &one_case());
    ran.exits(3).says("the cap is 10");
    assert_nothing_is_left(&link);
}

#[rstest]
#[case::the_run_is_killed(false)]
#[case::the_cable_is_pulled(true)]
#[ignore = "needs root, iperf3 and sshd"]
fn netns_the_peers_command_ends_when_the_connection_does(#[case] pulled: bool) {
    let link = Link::new();
    let long_case = "[[check]]\nname = 'long'\nclause = 'It waits.'\ncommand = ['sleep', '50']\nlease = 'card'\nload = true";
    let mut command = link.command(&format!("{OWN_COMMANDS}\n{long_case}"), "site::");
    let mut run = command.stdout(Stdio::null()).spawn().unwrap();
    let serves = || link.programs_in(&link.peer).contains(&"iperf3".into());
    eventually("the peer served", serves);
    if pulled {
        ip(&format!("-n {} link set cable down", link.here));
        eventually("the peer gave up", || !serves());
    }
    run.kill().unwrap();
    run.wait().unwrap();
    assert_nothing_is_left(&link);
}
