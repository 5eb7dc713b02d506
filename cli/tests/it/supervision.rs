//! Crashes, hangs and cards that others hold or that vanish.

use std::fs::{self, File};

use doca_hil_harness::Catalogue;
use rstest::rstest;

use crate::support::Bench;

/// A case that the fault turns red, on the first port.
pub fn case_that_catches(fault: &str) -> String {
    let catalogue = Catalogue::collect();
    let (id, _) = catalogue
        .iter()
        .find(|(_, case)| case.catches.contains(&fault))
        .unwrap();
    format!("{id}@0000:03:00.0")
}

#[rstest]
#[case("diag-query-crashes", "doca_telemetry_diag_query_counters crashed")]
#[case("diag-stop-hangs", "doca_telemetry_diag_stop hung")]
fn a_death_names_the_call_in_flight_and_the_run_goes_on(#[case] fault: &str, #[case] death: &str) {
    let case = case_that_catches(fault);
    let others = "reader::phy::cap@03:00.0";
    let arguments = format!("--sim --case-timeout 5 --fault {fault} {case} {others}");
    let ran = Bench::new().run("out", &arguments).exits(1).says(death);
    assert_eq!(ran.with_verdict("fail").len(), 1);
    assert!(
        ran.cases("reader::phy")
            .iter()
            .any(|case| case["verdict"] == "pass")
    );
    assert!(ran.with_verdict("not-run").is_empty());

    let evidence = fs::read_dir(ran.out.join("evidence")).unwrap();
    let [folder] = &evidence
        .map(|entry| entry.unwrap().path())
        .collect::<Vec<_>>()[..]
    else {
        panic!("only the failing case keeps its evidence");
    };
    let trace = fs::read_to_string(folder.join("trace.txt")).unwrap();
    let last_call = trace.lines().rfind(|line| !line.starts_with("# ")).unwrap();
    assert!(
        last_call.contains(death.split(' ').next().unwrap()),
        "{last_call}"
    );
    assert!(
        fs::read_to_string(folder.join("library.log"))
            .unwrap()
            .contains("diag")
    );
}

#[test]
fn a_card_that_another_run_holds_blocks_only_its_own_cases() {
    let bench = Bench::new();
    let lock =
        File::open(bench.write("locks/0000:03:00.lock", "run nightly-7 (process 1, user 0)"));
    let lock = lock.unwrap();
    lock.lock().unwrap();
    bench.write("rig.toml", "[deadlines]\nlease_seconds = 1");
    let mut run = bench.command(
        "run --sim --sim-card bluefield3 --sim-card bluefield3 --rig rig.toml reader::diag::cap --out out",
    );
    let output = run.env("DOCA_HIL_LOCK_DIR", bench.path("locks")).output();
    let ran = bench
        .finished(output.unwrap(), "out")
        .exits(3)
        .says("held by run nightly-7");
    for case in ran.cases("") {
        let held = case["device"].as_str().unwrap().starts_with("0000:03:00");
        assert_eq!(case["verdict"] == "blocked", held, "{case}");
    }
}

/// A second holder would meet the first one's diag context, and be blocked.
#[test]
fn two_runs_started_together_take_turns_on_a_card() {
    let bench = Bench::new();
    let start = |out: &str| {
        let mut run = bench.command(&format!("run --sim reader::diag::read --out {out}"));
        run.env("DOCA_SIM_STATE", bench.path("cards"))
            .stdout(std::process::Stdio::piped());
        run.spawn().unwrap()
    };
    let runs = [("a", start("a")), ("b", start("b"))];
    for (out, run) in runs {
        let ran = bench
            .finished(run.wait_with_output().unwrap(), out)
            .exits(0);
        assert!(ran.with_verdict("blocked").is_empty());
    }
}

#[test]
fn a_card_that_vanishes_blocks_only_its_own_cases() {
    let cards = "--sim-card bluefield3 --sim-card bluefield3 --sim-condition card-vanishes";
    let ran = Bench::new()
        .run("out", &format!("--sim {cards} reader::diag::lifecycle"))
        .exits(3);
    let blocked = ran.with_verdict("blocked");
    assert!(!blocked.is_empty());
    for case in blocked {
        assert!(
            case["device"].as_str().unwrap().starts_with("0000:03:00"),
            "{case}"
        );
        assert_eq!(case["layer"], "device");
    }
}

#[test]
fn inherited_exporter_variables_do_not_reach_the_library() {
    let bench = Bench::new();
    let labs_collector = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    labs_collector.set_nonblocking(true).unwrap();
    let url = format!("http://{}/v1/metrics", labs_collector.local_addr().unwrap());
    let mut run = bench.command("run --sim --profile smoke exporter::file_write --out out");
    let output = run.env("CLX_OPEN_TELEMETRY_RECEIVER", url).output();
    bench.finished(output.unwrap(), "out").exits(0);
    assert_eq!(
        labs_collector.accept().unwrap_err().kind(),
        std::io::ErrorKind::WouldBlock
    );
}
