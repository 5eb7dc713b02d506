//! `doca-hil doctor`.

use std::fs;

use rstest::rstest;
use serde_json::Value;

use crate::install::{edit, installed, replace_library, script};
use crate::support::{Bench, Ran};

/// The topics of the checks at this level, each once. Free space depends on the machine, so it is left out.
fn topics(ran: &Ran, level: &str) -> Vec<String> {
    let report: Value = serde_json::from_str(&ran.text).unwrap();
    let checks = report["checks"].as_array().unwrap();
    assert!(
        checks
            .iter()
            .all(|check| (check["level"] == "ok") == check["remedy"].is_null()),
        "{}",
        ran.text
    );
    let at_level = checks
        .iter()
        .filter(|check| check["level"] == level && check["topic"] != "disk");
    let mut topics: Vec<String> = at_level
        .map(|check| check["topic"].as_str().unwrap().into())
        .collect();
    topics.dedup();
    topics
}

#[test]
fn a_healthy_machine_exits_0_and_nothing_is_written() {
    let bench = Bench::new();
    bench
        .doca_hil("doctor --sim --sim-condition quiet-card --out new/run")
        .exits(0)
        .says("simulated DOCA 3.6")
        .says("03:00.1 is 1: DOWN");
    assert_eq!(fs::read_dir(bench.path("")).unwrap().count(), 0);
}

#[rstest]
#[case("no-privilege", "privilege", "/dev/fwctl")]
#[case("no-fwctl", "fwctl", "modprobe mlx5_fwctl")]
#[case("no-devices", "cards", "lspci")]
fn a_lab_problem_comes_with_its_remedy(
    #[case] condition: &str,
    #[case] topic: &str,
    #[case] remedy: &str,
) {
    let ran = Bench::new()
        .doca_hil(&format!("doctor --sim --json --sim-condition {condition}"))
        .exits(1)
        .says(remedy);
    assert_eq!(topics(&ran, "problem"), [topic]);
}

#[test]
fn no_doca_is_one_finding_among_the_others() {
    let bench = Bench::new();
    bench.write("file", "");
    let ran = bench
        .doca_hil("doctor --doca-prefix nowhere --out file/run")
        .exits(1);
    ran.says("no DOCA found")
        .says("cannot write to file/run")
        .says("net.core.rmem_max");
}

#[test]
fn every_problem_is_listed_at_once() {
    let bench = installed("");
    edit(
        &bench,
        "doca/include/doca_version.h",
        "\"3.6.0000\"",
        "\"3.4.0012\"",
    );
    replace_library(&bench, "libdoca_telemetry_exporter", "int other;");
    script(&bench, "refuse", "echo 'no route' >&2; exit 255");
    script(
        &bench,
        "bare",
        "PATH=/nothing; case $1 in true) exit 0 ;; esac; exec /usr/bin/\"$@\"",
    );
    bench.write(
        "rig.toml",
        r#"
        [[card]]
        pci = "0000:03:00"
        serial = "another"
        [[card.port]]
        pci = "0000:03:00.0"
        peer = { address = "127.0.0.1", via = ["./refuse"] }
        load = { generator = "command", command = ["no-such-generator"], max_mbps = 10 }
        [[card.port]]
        pci = "0000:03:00.1"
        peer = { address = "127.0.0.1", via = ["./bare"] }
        load = { generator = "ib_write_bw", max_mbps = 10 }
        "#,
    );
    let ran = bench
        .doca_hil("doctor --json --doca-prefix doca --rig rig.toml --sim-condition quiet-card")
        .exits(1);
    let problems = topics(&ran, "problem");
    assert_eq!(
        problems[..6],
        ["install", "headers", "cards", "link", "load", "peer"],
        "{}",
        ran.text
    );
    assert!(topics(&ran, "advice").contains(&"versions".to_owned()));
    ran.says("no route")
        .says("lacks ib_write_bw")
        .says("no-such-generator is not installed");
}

#[test]
fn docker_that_does_not_answer_is_said_once() {
    let bench = Bench::new();
    let mut command = bench.command("doctor --sim --containers");
    command.env(
        "DOCKER_HOST",
        format!("unix://{}", bench.write("not-a-socket", "").display()),
    );
    let ran = bench.finished(command.output().unwrap(), "").exits(1);
    assert_eq!(
        ran.text.matches("Docker does not answer").count(),
        1,
        "{}",
        ran.text
    );
}

#[rstest]
#[case("--sim --fault no-such-fault")]
#[case("--sim --rig absent.toml")]
fn wrong_input_exits_2(#[case] flags: &str) {
    Bench::new().doca_hil(&format!("doctor {flags}")).exits(2);
}
