//! What the bundle of a cause tells a vendor.

use crate::support::Bench;

const SPEED: &str = "reader::phy::read::speed_is_the_ports@03:00.1";

/// The text of the files whose names fit the pattern.
fn bundled(bench: &Bench, arguments: &str, pattern: &str) -> String {
    bench
        .doca_hil(&format!("bundle {arguments} --out bundle.tar.gz"))
        .exits(0);
    let mut tar = bench.program("tar");
    tar.args(["-xzOf", "bundle.tar.gz", "--wildcards", pattern]);
    let text = bench.finished(tar.output().unwrap(), "").exits(0).text;
    std::fs::remove_file(bench.path("bundle.tar.gz")).unwrap();
    text
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[test]
fn a_ticket_says_when_it_began_how_often_and_on_what() {
    let bench = Bench::new();
    let cases = format!("--sim {SPEED} phy::cap");
    bench
        .run("good", &format!("{cases} --sim-release 3.4"))
        .exits(0);
    bench
        .run(
            "bad",
            &format!("{cases} --fault phy-wrong-speed --repeat 3"),
        )
        .exits(1);
    let ticket = bundled(&bench, "bad 1 --history good", "*/ticket.txt");
    let parts = [
        "last good  DOCA 3.4",
        "first bad  DOCA 3.6",
        "3 of 3 attempts",
        "PSID",
        "firmware   32.",
        "do not send",
    ];
    assert_says(&ticket, &parts);
    assert_says(
        &bundled(&bench, "bad 1", "*/capabilities.txt"),
        &["0000:03:00.0", " = "],
    );
    bench
        .doca_hil("bundle bad 2")
        .exits(2)
        .says("there is no cause 2");
}

#[test]
fn a_crash_comes_with_its_stack_and_the_kernels_messages() {
    let bench = Bench::new();
    bench
        .run(
            "out",
            "--sim --fault phy-read-crashes phy::cadence::reads_last@03:00.0",
        )
        .exits(1);
    let ticket = bundled(&bench, "out 1", "*/ticket.txt");
    assert_says(
        &ticket,
        &[
            "Where it crashed",
            "libc.so",
            "The kernel's messages during the case",
        ],
    );
}

#[test]
fn a_lost_capability_is_bundled_as_a_regression() {
    let (bench, case) = (
        Bench::new(),
        "each_data_id_is_offered_or_refused@0000:03:00.0",
    );
    bench.run("old", &format!("--sim {case}")).exits(0);
    bench.doca_hil("golden accept old --force").exits(0);
    bench
        .run(
            "new",
            &format!("--sim {case} --quirk diag-fewer-ids --baseline golden"),
        )
        .exits(1);
    for subject in ["1", case] {
        let readme = bundled(&bench, &format!("new {subject}"), "*/README.txt");
        assert_says(&readme, &["regression reader::diag", "capability lost"]);
        assert!(!readme.contains("pass reader"), "{readme}");
    }
}

#[test]
fn a_peers_bare_name_is_replaced() {
    let bench = Bench::new();
    bench.write(
        "rig.toml",
        r#"format = 1
[[card]]
pci = "0000:03:00"
[[card.port]]
pci = "0000:03:00.1"
peer = { address = "192.0.2.2", via = ["true", "ssh", "root@rack7peer"] }
"#,
    );
    let ran = bench
        .run(
            "out",
            &format!("--sim --rig rig.toml --fault phy-wrong-speed {SPEED}"),
        )
        .exits(1);
    let failure = ran.with_verdict("fail").remove(0);
    let trace = failure["evidence"]["files"][0].as_str().unwrap();
    std::fs::write(
        ran.out.join(trace),
        "ssh: connect to host rack7peer: timed out\n",
    )
    .unwrap();
    let everything = bundled(&bench, "out 1", "*");
    assert_says(&everything, &["ssh: connect to host "]);
    assert!(!everything.contains("rack7peer"), "{everything}");
}
