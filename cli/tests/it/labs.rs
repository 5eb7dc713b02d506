//! Each kind of lab that the simulator can be gets the verdicts that it deserves.

use doca_hil_harness::rig::Domain;
use rstest::rstest;

use crate::golden::traces;
use crate::support::{Bench, Ran};

pub const SHARED_CARD: &str = "[[card]]\npci = \"03:00\"\nreserved = false\n";

fn verdicts(ran: &Ran, part: &str) -> Vec<String> {
    let cases = ran.cases(part);
    let mut verdicts: Vec<String> = cases
        .iter()
        .map(|it| it["verdict"].as_str().unwrap().into())
        .collect();
    verdicts.sort();
    verdicts.dedup();
    verdicts
}

#[rstest]
#[case("2.9", "bluefield3", &["diag"])]
#[case("3.0", "bluefield3", &["pcc", "dpa", "diag"])]
#[case("3.2.1", "bluefield3", &["pcc", "dpa", "diag", "adp_retx", "pci"])]
#[case("3.3", "bluefield3", &["pcc", "dpa", "diag", "adp_retx", "phy", "pci"])]
#[case("3.4", "bluefield3", &["pcc", "dpa", "diag", "adp_retx", "phy", "pci"])]
#[case("3.0", "partial", &["diag"])]
#[case("3.4", "partial", &["diag", "phy", "pci"])]
#[case("3.6", "partial", &["diag", "phy", "pci"])]
#[case("3.6", "unsupported", &[])]
#[ignore = "needs a minute"]
fn heavy_each_release_and_card_passes_what_it_supports(
    #[case] release: &str,
    #[case] card: &str,
    #[case] supported: &[&str],
) {
    let suites = if card == "bluefield3" {
        "install exporter"
    } else {
        "install"
    };
    let arguments =
        format!("--sim --sim-release {release} --sim-card {card} {suites} reader@03:00.0");
    let ran = Bench::new().run("out", &arguments).exits(0);
    for domain in supported {
        for verb in ["cap", "lifecycle", "read", "cadence", "load"] {
            let verdicts = verdicts(&ran, &format!("reader::{domain}::{verb}::"));
            assert!(
                verdicts.contains(&"pass".into()),
                "{domain} {verb}: {verdicts:?}"
            );
        }
    }
    let lacking: &[&str] = match (release, card) {
        (_, "unsupported") => &["pcc", "dpa", "diag", "adp_retx", "phy", "pci"],
        ("2.9", _) => &["pcc", "dpa", "adp_retx", "phy", "pci"],
        ("3.2.1", _) => &["phy"],
        ("3.0", _) => &["adp_retx", "phy", "pci"],
        _ => &[],
    };
    for domain in lacking {
        assert_eq!(
            verdicts(&ran, &format!("reader::{domain}::read::")),
            ["unsupported"]
        );
    }
}

#[rstest]
#[case("no-privilege", "reader", "privilege")]
#[case("no-root", "reader::diag", "privilege")]
#[case("no-fwctl", "reader", "driver")]
#[case("foreign-diag-owner", "reader::diag", "device")]
#[case("no-devices", "reader", "device")]
fn a_lab_problem_is_blocked_and_never_a_bug(
    #[case] state: &str,
    #[case] suite: &str,
    #[case] layer: &str,
) {
    let bench = Bench::new();
    bench.write(
        "rig.toml",
        if state == "no-devices" {
            "format = 1"
        } else {
            SHARED_CARD
        },
    );
    let arguments = format!("--sim --sim-condition {state} --rig rig.toml {suite}");
    let ran = bench.run("out", &arguments).exits(3);
    assert!(ran.with_verdict("unsupported").is_empty());
    for case in ran.cases("::read::") {
        assert_eq!(
            (&case["verdict"], &case["layer"]),
            (&"blocked".into(), &layer.into()),
            "{case}"
        );
    }
}

#[test]
fn a_domain_that_the_rig_demands_may_not_be_lost() {
    let bench = Bench::new();
    let names = Domain::ALL.map(|domain| format!("\"{domain}\"")).join(", ");
    bench.write("rig.toml", format!("{SHARED_CARD}domains = [{names}]"));
    let ran = bench
        .run("out", "--sim --sim-card unsupported --rig rig.toml ::cap::")
        .exits(1);
    for domain in Domain::ALL {
        assert!(
            verdicts(&ran, &format!("reader::{domain}::")).contains(&"fail".into()),
            "{domain}"
        );
    }
}

#[test]
fn a_quiet_card_exits_0() {
    let bench = Bench::new();
    bench.write("rig.toml", SHARED_CARD);
    let ran = bench
        .run(
            "out",
            "--sim --sim-condition quiet-card --rig rig.toml reader",
        )
        .exits(0);
    assert!(ran.file("results.json").contains("declares no load"));
}

/// Each kind of destructive call, as the parts of its line in a trace.
const DESTRUCTIVE: [&[&str]; 8] = [
    &["diag_create(", "force_ownership=1"],
    &["diag_set_data_clear(", "clear=1"],
    &["pcc_get_and_clear_"],
    &["adp_retx_start("],
    &["dpa_counter_start("],
    &["dpa_counter_stop("],
    &["dpa_counter_restart("],
    &["phy_get_", "read_and_clear=1"],
];

#[test]
fn only_a_reserved_card_gets_destructive_calls() {
    let bench = Bench::new();
    bench.write("shared.toml", SHARED_CARD);
    let kinds_made = |out: &str, rig: &str| {
        let arguments = format!("--sim {rig} --allow-destructive --keep-evidence reader@03:00.0");
        let traces = traces(&bench.run(out, &arguments).exits(0));
        let calls = traces.iter().flat_map(|trace| trace.lines());
        // A call on no context reaches no card.
        let calls = calls.filter(|call| !call.starts_with("# ") && !call.contains("ctx=NULL"));
        let is_made = |parts: &&[&str]| {
            calls
                .clone()
                .any(|call| parts.iter().all(|part| call.contains(part)))
        };
        DESTRUCTIVE.into_iter().filter(is_made).collect::<Vec<_>>()
    };
    assert_eq!(
        kinds_made("shared", "--rig shared.toml"),
        [] as [&[&str]; 0]
    );
    // The search must find them where they are allowed, or it proves nothing. PHY is never cleared.
    assert_eq!(kinds_made("reserved", ""), DESTRUCTIVE[..7]);
}

#[test]
fn a_dry_run_names_what_it_would_touch_and_touches_nothing() {
    let bench = Bench::new();
    let port = "[[card.port]]\npci = \"03:00.0\"\npeer = { address = \"peer.invalid\" }\n\
                load = { generator = \"iperf3\", max_mbps = 10 }";
    bench.write("rig.toml", format!("{SHARED_CARD}{port}"));
    let ran = bench.run("out", "--sim --rig rig.toml --dry-run").exits(0);
    let ran = ran
        .says("iperf3 --client peer.invalid")
        .says("Would change a card's state in (0)");
    assert!(!ran.out.exists());
    let json = bench.run("out", "--sim --dry-run --json").exits(0).text;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["touches"]["ports"].as_array().unwrap().len(), 2);
    assert!(
        !json["touches"]["state_changing_cases"]
            .as_array()
            .unwrap()
            .is_empty()
    );
}

#[test]
#[ignore = "needs Docker"]
fn docker_the_delivery_suites_pass_at_the_real_receivers() {
    let suites = "exporter::netflow exporter::otlp exporter::prometheus exporter::dts";
    let ran = Bench::new()
        .run("out", &format!("--sim --containers {suites}"))
        .exits(0);
    for image in ["nfdump", "otelcol", "prometheus", "dts"] {
        assert!(
            ran.file("results.json")
                .contains(&format!("doca-hil/{image}")),
            "{image}"
        );
    }
}
