//! A whole sign-off on the simulator, as `docs/sign-off.md` tells it.

use serde_json::Value;

use crate::support::{Bench, results};

const FAILING: &str = "reader::phy::read::speed_is_the_ports";
const LOSING: &str = "reader::diag::cap::each_data_id_is_offered_or_refused";

fn waiver(signature: &str, expires: &str) -> String {
    format!(
        r#"format = 1

[[waiver]]
case = "{FAILING}"
signature = "{signature}"
versions = "3.6"
reason = "The vendor has confirmed it."
ticket = "LAB-412"
expires = {expires}
"#
    )
}

fn changed(results: &Value, kind: &str) -> Vec<Value> {
    let changes = results["comparisons"][0]["changes"].as_array().unwrap();
    changes
        .iter()
        .filter(|change| change["kind"] == kind)
        .cloned()
        .collect()
}

#[test]
fn a_release_is_accepted_and_the_next_one_is_judged_against_it() {
    let bench = Bench::new();
    let cases = format!("--sim {FAILING} {LOSING}");

    bench
        .run("old", &format!("{cases} --sim-release 3.4"))
        .exits(0);
    bench
        .doca_hil("golden accept old")
        .exits(2)
        .says("filtered");
    bench
        .doca_hil("golden accept old --force")
        .exits(0)
        .says("simulated DOCA 3.4");

    let faulty = format!("{cases} --baseline golden --fault phy-wrong-speed");
    let new = bench
        .run("new", &format!("{faulty} --quirk diag-fewer-ids"))
        .exits(1);
    let found = results(&new.out);
    assert_eq!(found["outcome"], "rejected");
    assert_eq!(changed(&found, "new-failure")[0]["id"], FAILING);
    assert_eq!(changed(&found, "capability-lost")[0]["id"], LOSING);
    for shown in [
        new.file("report.html"),
        bench.doca_hil("compare old new").exits(1).text,
    ] {
        for words in [
            "new failure",
            "capability lost",
            "against simulated DOCA 3.4",
        ] {
            assert!(shown.contains(words), "no {words:?} in:\n{shown}");
        }
    }

    // The waiver covers the failure, and the lost capability still rejects the release.
    let failure = new.with_verdict("fail").remove(0);
    let signature = failure["signature"].as_str().unwrap();
    bench.write("waivers.toml", waiver(signature, "2999-03-31"));
    bench
        .doca_hil("report new --waivers waivers.toml")
        .exits(1)
        .says("1 waived")
        .says("against the baseline");

    // With the capability back, another run fails in the same way, and remembers its waiver.
    bench
        .run("mended", &format!("{faulty} --waivers waivers.toml"))
        .exits(0)
        .says("1 waived");
    bench.doca_hil("report mended").exits(0).says("rehearsal");
    bench
        .doca_hil("report mended --as-of 2999-03-31 --out last-day")
        .exits(0);
    bench
        .doca_hil("report mended --as-of 2999-04-01 --out day-after")
        .exits(1)
        .says("expired");

    bench.write("waivers.toml", waiver(signature, "2020-01-01"));
    bench
        .doca_hil("report mended --waivers waivers.toml")
        .exits(1)
        .says("expired");
    bench
        .doca_hil("report mended --waivers waivers.toml --as-of 2019-01-01 --out past")
        .exits(2);
}

#[test]
fn an_upgrade_that_did_not_happen_is_rejected() {
    let bench = Bench::new();
    bench.doca_hil("init --sim --sim-release 3.6").exits(0);
    let run = |out: &str| {
        bench.run(
            out,
            &format!("--sim {FAILING} --rig rig.toml --sim-release {out}"),
        )
    };
    run("3.6").exits(0);
    let stale = run("3.4").exits(1).says("the rig expects 3.6");
    assert_eq!(stale.with_verdict("pass").len(), 2);
}
