//! The history of simulated nights.

use serde_json::Value;

use crate::support::Bench;

#[test]
fn a_break_and_a_drift_are_found_in_simulated_nights() {
    let bench = Bench::new();
    let cases =
        "--sim phy::read::speed_is_the_ports@03:00.1 phy::cadence::counters_never_fall@03:00.0";
    for night in 0..9 {
        let (release, code) = if night < 6 {
            ("--sim-release 3.4", 0)
        } else {
            ("--fault phy-wrong-speed", 1)
        };
        bench
            .run(
                &format!("n{night}"),
                &format!("{cases} {release} --sim-drift {}", 100 + night * 100),
            )
            .exits(code);
    }
    let nights = "n8 n0 n1 n2 n3 n4 n5 n6 n7";
    let history: Value = serde_json::from_str(
        &bench
            .doca_hil(&format!("history --json {nights}"))
            .exits(0)
            .text,
    )
    .unwrap();
    assert_eq!(history["cases"][0]["state"], "broken");
    assert_eq!(history["cases"][0]["since"], history["runs"][6]["run_id"]);
    assert_eq!(history["cases"][1]["state"], "stable");
    let shown = bench
        .doca_hil(&format!("history {nights} --out page"))
        .exits(0);
    shown
        .says("DOCA: 3.4")
        .says("a drift from")
        .says("Page: page/history.html");
    bench.doca_hil("history n0 n99").exits(2).says("n99");
}
