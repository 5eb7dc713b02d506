//! Wrong input gets exit code 2 and a remedy, and nothing is written or overwritten.

use std::fs;

use rstest::rstest;

use crate::support::Bench;

#[rstest]
#[case("--sim exporter::netflw", "did you mean \"exporter::netflow\"")]
#[case("--sim install no_such_thing", "no case matches \"no_such_thing\"")]
#[case("--sim reader::diag@04:00.0", "0000:03:00.0, 0000:03:00.1")]
#[case(
    "--sim --fault instal-runtime-older",
    "nearest is `install-runtime-older`"
)]
#[case("--sim --doca-prefix doca", "cannot be used with")]
#[case("--sim --jobs 0", "--jobs")]
#[case("--sim --rig absent.toml", "`doca-hil init` writes a rig file")]
#[case("--sim --waivers absent.toml", "absent.toml")]
#[case("--sim --resume", "out")]
#[case("--doca-prefix nowhere", "nowhere")]
fn wrong_arguments_leave_no_run(#[case] arguments: &str, #[case] remedy: &str) {
    let ran = Bench::new().run("out", arguments).exits(2).says(remedy);
    assert!(!ran.out.exists());
}

#[test]
fn a_missing_doca_never_falls_back_to_the_simulator() {
    let bench = Bench::new();
    fs::create_dir(bench.path("empty")).unwrap();
    let ran = bench
        .run("out", "--doca-prefix empty")
        .exits(2)
        .says("no DOCA found");
    assert!(!ran.out.exists());
}

#[test]
fn a_file_that_is_no_library_is_named() {
    let bench = Bench::new();
    for library in ["common", "telemetry", "telemetry_exporter"] {
        bench.write(&format!("doca/lib/libdoca_{library}.so.2"), "not a library");
    }
    let ran = bench.run("out", "--doca-prefix doca").exits(2);
    assert!(!ran.says("libdoca_common.so.2").out.exists());
}

#[test]
fn a_folder_that_holds_another_run_is_left_as_it_is() {
    let bench = Bench::new();
    let first = bench.run("out", "--sim --profile smoke install").exits(0);
    let record = ["results.json", "journal.jsonl", "plan.json"];
    let before = record.map(|name| first.file(name));
    let second = bench
        .run("out", "--sim reader::diag")
        .exits(2)
        .says("--out");
    assert_eq!(record.map(|name| second.file(name)), before);
    assert_eq!(first.cases("").len(), first.cases("install::").len());
    assert!(first.with_verdict("not-run").is_empty());
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    let bench = Bench::new();
    let file = bench.write("file", "kept");
    bench
        .run("file/out", "--sim install")
        .exits(2)
        .says("file/out");
    assert_eq!(fs::read_to_string(file).unwrap(), "kept");
}

#[rstest]
#[case(
    "[[card]]\npci = \"03:00\"\nreserve = true",
    "line 3",
    "did you mean \"reserved\""
)]
#[case(
    "\n[[card]]\npci = \"13:00.0\"",
    "line 3",
    "did you mean \"0000:03:00.0\""
)]
#[case(
    "[[card]]\npci = \"03:00\"\nserial = \"OTHER\"",
    "line 3",
    "not \"OTHER\""
)]
#[case(
    "[[card]]\npci = \"03:00\"\n[[card.port]]\npci = \"03:00.2\"",
    "line 4",
    "is absent"
)]
#[case(
    "[[exclude]]\ncase = \"reader::daig\"\nreason = \"x\"",
    "line 2",
    "\"reader::diag\""
)]
#[case(
    "[[card]]\npci = \"03:00\"\n[[card.port]]\npci = \"03:00.0\"\nload = { generator = \"iperf3\" }",
    "line 5",
    "needs a rate cap"
)]
fn a_wrong_rig_is_refused_with_its_line(
    #[case] rig: &str,
    #[case] line: &str,
    #[case] remedy: &str,
) {
    let bench = Bench::new();
    bench.write("rig.toml", rig);
    let ran = bench.run("out", "--sim --rig rig.toml").exits(2);
    assert!(
        !ran.says(&format!("rig.toml, {line}:"))
            .says(remedy)
            .out
            .exists()
    );
}

#[test]
fn init_writes_a_rig_that_runs_and_never_overwrites_one() {
    let bench = Bench::new();
    bench
        .doca_hil("init --sim")
        .exits(0)
        .says("cards: 1, ports: 2");
    let written = fs::read_to_string(bench.path("rig.toml")).unwrap();
    bench
        .doca_hil("init --sim --sim-release 3.4")
        .exits(2)
        .says("rig.toml");
    assert_eq!(fs::read_to_string(bench.path("rig.toml")).unwrap(), written);
    bench
        .doca_hil("list --sim --rig rig.toml")
        .exits(0)
        .says("@0000:03:00.1");

    // Every commented setting must be valid too.
    let is_setting = |line: &str| line.starts_with("# [") || line.contains(" = ");
    let lines = written.lines().map(|line| match is_setting(line) {
        true => line
            .trim_start_matches("# ")
            .replace("reader::dpa", "reader::diag"),
        false => line.into(),
    });
    let all: Vec<String> = lines.filter(|line| !line.starts_with("layouts")).collect();
    bench.write("all.toml", all.join("\n"));
    bench
        .doca_hil("list --sim --rig all.toml")
        .exits(0)
        .says("the rig excludes it");
}
