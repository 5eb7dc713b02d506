//! A DTS that the harness starts, and the lab's trouble with it.

use std::fs;

use rstest::rstest;

use super::{FEW_SERIES, assert_blames, one_case};
use crate::support::Bench;

const LOGS: &str = "exporter::dts::logs_are_passed_on_over_otlp";
const OLD: &str = "--sim-condition dts-too-old --delivery-timeout 4";

#[rstest]
#[case("dts-private-shm", "/dev/shm is not ours")]
#[case("dts-too-old", "too old for metrics")]
fn doctor_finds_it_first(#[case] condition: &str, #[case] words: &str) {
    let ran = Bench::new().doca_hil(&format!("doctor --sim --sim-condition {condition}"));
    ran.exits(1).says(words);
}

#[test]
fn an_old_dts_is_no_trouble_for_a_library_without_metrics() {
    let flags = "--sim --sim-release 3.0 --sim-condition dts-too-old";
    let ran = Bench::new().doca_hil(&format!("doctor {flags}"));
    assert!(!ran.text.contains("too old"), "{}", ran.text);
    ran.says("DTS has our /dev/shm");
    Bench::new()
        .run("out", &format!("{flags} {FEW_SERIES}"))
        .exits(0);
}

#[rstest]
fn memory_that_is_not_ours_blocks(
    #[values(FEW_SERIES, LOGS, "exporter::dts::typed_events_are_stored")] id: &str,
) {
    let case = one_case(id, "--sim-condition dts-private-shm", 3);
    assert_blames(&case, "blocked", "receiver", "/dev/shm is not ours");
}

#[rstest]
fn a_dts_that_takes_only_events_blocks(#[values(FEW_SERIES, LOGS)] id: &str) {
    assert_blames(&one_case(id, OLD, 3), "blocked", "receiver", "too old");
}

#[test]
fn an_old_dts_excuses_no_library_that_loses_events_too() {
    let case = one_case(
        FEW_SERIES,
        &format!("{OLD} --fault dts-drops-first-page"),
        1,
    );
    assert_blames(&case, "fail", "library", "missing");
}

#[test]
fn the_link_to_an_old_dts_is_tested_with_a_library_of_its_age() {
    let id = "exporter::dts::status_is_connected_while_data_flow";
    let case = one_case(id, "--sim-release 3.2.1 --sim-condition dts-too-old", 0);
    assert_eq!(case["verdict"], "pass");
}

#[test]
fn long_folders_do_not_lengthen_the_socket_folder() {
    let (bench, long) = (Bench::new(), "t".repeat(100));
    fs::create_dir(bench.path(&long)).unwrap();
    let absent = "exporter::dts::status_is_failed_without_dts";
    let mut run = bench.command(&format!("run --sim {FEW_SERIES} {absent} --out {long}/out"));
    let output = run.env("TMPDIR", bench.path(&long)).output().unwrap();
    let ran = bench.finished(output, &format!("{long}/out")).exits(0);
    assert_eq!(ran.with_verdict("pass").len(), 2);
}
