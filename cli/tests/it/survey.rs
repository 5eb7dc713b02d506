//! One visit to a lab gives an archive from which the simulator can be corrected.

use std::fs;

use crate::support::Bench;

#[test]
fn a_survey_holds_a_sample_of_each_format_and_names_nobody() {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    let survey =
        "survey --doca-prefix doca --profile smoke exporter reader::diag::cap --out s.tar.gz";
    bench.doca_hil(survey).exits(0).says("(simulated)");
    bench.doca_hil(survey).exits(2).says("s.tar.gz exists");

    let unpacked = bench
        .program("tar")
        .args(["-xvzf", "s.tar.gz"])
        .output()
        .unwrap();
    let unpacked = bench.finished(unpacked, "doca-hil-bundle").exits(0);
    let unpacked = unpacked
        .says("layouts.json")
        .says(".bin")
        .says("datagram")
        .says("scrape");
    let answers = unpacked.file("survey.json");
    assert!(answers.contains("\"question\"") && answers.contains("\"simulated\": true"));
    let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    assert!(!answers.contains("SIM000000001"));
    assert!(!answers.contains(&format!("\"host\": \"{}\"", host.trim())));
}
