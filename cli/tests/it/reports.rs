//! `report`, `compare` and `bundle` on runs of the simulator.

use std::fs;

use crate::support::{Bench, results};

const SPEED: &str = "--sim reader::phy::read::speed_is_the_ports";
const LANES: &str = "--sim reader::phy::read::counters_are_plausible";

#[test]
fn the_reports_come_back_from_the_record_alone() {
    let bench = Bench::new();
    let ran = bench
        .run("run", &format!("{SPEED} --fault phy-wrong-speed"))
        .exits(1);
    let names = [
        "results.json",
        "junit.xml",
        "snapshot.txt",
        "summary.md",
        "report.html",
    ];
    let first = names.map(|name| ran.file(name));
    for name in names {
        fs::remove_file(ran.out.join(name)).unwrap();
    }
    bench.doca_hil("report run").exits(1);
    assert_eq!(names.map(|name| ran.file(name)), first);
}

#[test]
fn two_runs_of_one_platform_do_not_differ() {
    let bench = Bench::new();
    let [one, other] = ["one", "other"].map(|out| bench.run(out, SPEED).exits(0));
    assert_eq!(one.file("snapshot.txt"), other.file("snapshot.txt"));
    bench
        .doca_hil("compare one other")
        .exits(0)
        .says("No result changed");
}

#[test]
fn a_runner_that_never_reported_leaves_the_night_incomplete() {
    let bench = Bench::new();
    for (name, cases) in [("speed", SPEED), ("lanes", LANES)] {
        let plan = bench
            .command(&format!("run {cases} --dry-run --json"))
            .output()
            .unwrap();
        bench.write(&format!("plans/{name}.json"), plan.stdout);
    }
    bench.run("speed", SPEED).exits(0);
    bench
        .doca_hil("report speed --plan plans --out merged")
        .exits(3)
        .says("NOT-RUN reader::phy::read::counters_are_plausible");

    bench.run("lanes", LANES).exits(0);
    bench
        .doca_hil("report speed lanes --plan plans --out merged")
        .exits(0)
        .says("4 pass");
    bench
        .doca_hil("report speed lanes --missing 'the plan of dpu-2' --out merged")
        .exits(3)
        .says("never arrived: the plan of dpu-2");
    bench.doca_hil("report speed lanes").exits(2).says("--out");
    bench
        .doca_hil("report speed lanes --out speed")
        .exits(2)
        .says("holds a run");
    bench
        .doca_hil("report speed ./speed --out merged")
        .exits(2)
        .says("the same run");
}

#[test]
fn damage_is_named_and_the_rest_is_kept() {
    let bench = Bench::new();
    let whole = bench.run("whole", LANES).exits(0);
    let ran = bench.run("run", SPEED).exits(0);
    let journal = ran.file("journal.jsonl");
    bench.write("run/journal.jsonl", &journal[..journal.len() - 40]);
    bench
        .doca_hil("report run")
        .exits(3)
        .says("journal.jsonl, line 4")
        .says("1 pass, 1 not-run");

    bench.write("run/plan.json", b"{\xff");
    bench.doca_hil("report run").exits(2).says("run/plan.json");
    bench
        .doca_hil("report run whole --out merged")
        .exits(3)
        .says("run/plan.json");
    assert_eq!(results(&bench.path("merged"))["counts"]["pass"], 2);

    let before = whole.file("results.json");
    bench.write("waivers.toml", "format = 1\n[[waiver]\n");
    bench
        .doca_hil("report whole --waivers waivers.toml")
        .exits(2)
        .says("waivers.toml");
    bench.doca_hil("report nowhere").exits(2).says("nowhere");
    assert_eq!(whole.file("results.json"), before);
}

#[test]
fn a_bundle_opens_with_tar_and_names_no_card() {
    let bench = Bench::new();
    let ran = bench
        .run("run", &format!("{SPEED} --fault phy-wrong-speed"))
        .exits(1);
    bench
        .doca_hil("bundle run speed_is --out ticket.tar.gz")
        .exits(0)
        .says("trace.txt");
    bench
        .doca_hil("bundle run speed_is --out ticket.tar.gz")
        .exits(2)
        .says("overwritten");

    let tar = bench
        .program("tar")
        .args(["-xzOf", "ticket.tar.gz"])
        .output()
        .unwrap();
    let packed = bench
        .finished(tar, "")
        .exits(0)
        .says("doca_telemetry_phy_get_operation_info")
        .says("serial-1");
    let results = results(&ran.out);
    let serial = results["runs"][0]["environment"]["cards"][0]["serial"]
        .as_str()
        .unwrap();
    assert!(!packed.text.contains(serial));
}
