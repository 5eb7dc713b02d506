//! Real iperf3 over a veth pair, with a simulated port counting that interface.

use std::process::Command;

use rstest::rstest;

use crate::support::{BINARY, Bench, Ran};

/// Two network namespaces and the cable between them.
struct Link {
    here: String,
    peer: String,
}

fn ip(arguments: &str) {
    let status = Command::new("ip")
        .args(arguments.split(' '))
        .status()
        .unwrap();
    assert!(status.success(), "ip {arguments}");
}

impl Link {
    fn new() -> Self {
        let name = |end| format!("doca-hil-{}-{end}", std::process::id());
        let link = Self {
            here: name("here"),
            peer: name("peer"),
        };
        let Self { here, peer } = &link;
        ip(&format!("netns add {here}"));
        ip(&format!("netns add {peer}"));
        ip(&format!(
            "-n {here} link add cable type veth peer name cable netns {peer}"
        ));
        for (end, host) in [(here, 1), (peer, 2)] {
            ip(&format!("-n {end} address add 192.0.2.{host}/30 dev cable"));
            // One frame for each packet, as on a wire.
            ip(&format!("-n {end} link set cable gso_max_segs 1 up"));
        }
        link
    }

    fn run(&self, bench: &Bench, generator: &str, arguments: &str) -> Ran {
        let rig = format!(
            "[[card]]\npci = \"03:00\"\nreserved = false\n\
             [[card.port]]\npci = \"03:00.0\"\ninterface = \"cable\"\nwitness = \"sysfs\"\n\
             peer = {{ address = \"192.0.2.2\", via = [\"ip\", \"netns\", \"exec\", \"{}\"] }}\n\
             load = {{ {generator}, max_mbps = 100 }}",
            self.peer
        );
        bench.write("rig.toml", rig);
        let mut command = bench.program("ip");
        command.args([
            "netns", "exec", &self.here, BINARY, "run", "--sim", "--rig", "rig.toml",
        ]);
        command.args(["--sim-interface", "03:00.0=cable", "--out", "out"]);
        bench.finished(command.args(arguments.split(' ')).output().unwrap(), "out")
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        for end in [&self.here, &self.peer] {
            let _ = Command::new("ip").args(["netns", "delete", end]).status();
        }
    }
}

const IPERF3: &str = "generator = \"iperf3\"";

#[test]
#[ignore = "needs root and iperf3"]
fn netns_counters_follow_real_traffic() {
    let bench = Bench::new();
    let ran = Link::new()
        .run(&bench, IPERF3, "reader::diag::load reader::phy::load")
        .exits(0);
    assert!(ran.file("results.json").contains("the witness saw"));
}

#[test]
#[ignore = "needs root and iperf3"]
fn netns_a_counter_in_the_wrong_unit_fails() {
    let (bench, case) = (
        Bench::new(),
        crate::supervision::case_that_catches("diag-bytes-in-words"),
    );
    let ran = Link::new().run(
        &bench,
        IPERF3,
        &format!("--fault diag-bytes-in-words {case}"),
    );
    ran.exits(1).says("4 times too small");
}

#[rstest]
#[case("generator = \"command\", command = [\"false\"]", "`false` ended with")]
#[case(
    "generator = \"command\", command = [\"no-such-generator\"]",
    "cannot start"
)]
#[case(
    "generator = \"command\", command = [\"sleep\", \"30\"]",
    "sees none of its traffic"
)]
#[ignore = "needs root"]
fn netns_a_generator_that_fails_is_blocked(#[case] generator: &str, #[case] reason: &str) {
    let (bench, case) = (
        Bench::new(),
        crate::supervision::case_that_catches("diag-bytes-in-words"),
    );
    let ran = Link::new().run(&bench, generator, &format!("--delivery-timeout 2 {case}"));
    assert_eq!(ran.exits(3).says(reason).cases("")[0]["layer"], "rig");
}
