//! Inputs that must not come out green.

use std::fs;

use rstest::rstest;

use crate::support::Bench;

const FEW: &str = "--sim reader::phy::cap";
const EXCUSE: &str = "reason = 'why'\nticket = 'LAB-1'\nexpires = 2999-01-01\n";

#[test]
fn a_rig_that_excludes_the_product_earns_nothing_even_with_tickets() {
    let bench = Bench::new();
    let exclude = |part| format!("[[exclude]]\ncase = '{part}'\n{EXCUSE}");
    bench.write("rig.toml", exclude("exporter::") + &exclude("reader::"));
    let arguments = "--sim --rig rig.toml --profile qualification --require-acceptance";
    bench
        .run("out", arguments)
        .exits(3)
        .says("no clause of the exporter or of a reader was checked");
}

#[rstest]
#[case("", r#"domains = ["pcc", "dpa", "diag", "adp_retx", "phy", "pci"]"#, 1)]
#[case("--sim-card unsupported", "domains = []", 0)]
fn init_writes_the_domains_that_it_finds(
    #[case] card: &str,
    #[case] line: &str,
    #[case] without_them: i32,
) {
    let bench = Bench::new();
    bench.doca_hil(&format!("init --sim {card}")).exits(0);
    let rig = fs::read_to_string(bench.path("rig.toml")).unwrap();
    assert!(rig.lines().any(|it| it == line), "{rig}");
    // The two models differ in more than their domains.
    bench.write("rig.toml", format!("[[card]]\npci = '03:00'\n{line}"));
    let arguments = "--sim --sim-card unsupported --rig rig.toml reader:: install::version";
    let ran = bench.run("out", arguments).exits(without_them);
    assert!(ran.file("summary.md").contains("**not met**, coverage"));
}

#[test]
fn a_dry_run_says_what_would_stand_against_an_acceptance() {
    let arguments = "--sim --profile qualification --soak 1 --dry-run";
    let bench = Bench::new();
    bench.run("out", arguments).exits(0);
    let ran = bench
        .run("out", &format!("{arguments} --require-acceptance"))
        .exits(3);
    let ran = ran.says("the soak is 1 s").says("no baseline was given");
    assert!(!ran.out.exists());
}

#[rstest]
fn a_function_that_the_headers_declare_may_not_be_missing(
    #[values("--sim", "--doca-prefix doca")] target: &str,
) {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    let cases =
        "install::declared reader::diag::cadence::counters file_write::one_record_is_stored";
    let ran = bench
        .run(
            "out",
            &format!("{target} --fault install-functions-missing {cases}"),
        )
        .exits(1);
    for case in ran.cases("") {
        assert_eq!(
            [&case["verdict"], &case["layer"]],
            ["fail", "install"],
            "{case}"
        );
    }
}

#[test]
fn without_headers_a_missing_function_is_blocked_and_not_unsupported() {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    fs::remove_dir_all(bench.path("doca/include")).unwrap();
    let arguments =
        "--doca-prefix doca --fault install-functions-missing reader::diag::cadence::counters";
    bench
        .run("out", arguments)
        .exits(3)
        .says("which public sources show in DOCA 3.6");
}

#[rstest]
#[case(
    "--sim-condition quiet-card",
    "phy::read::speed_is_the_ports@03:00.1",
    "the port's link is down"
)]
#[case(
    "--sim-condition quiet-card",
    "phy::read::module_info@03:00.1",
    "no module or cable"
)]
#[case(
    "--sim-condition quiet-card",
    "phy::read::cable_pages@03:00.1",
    "no module or cable"
)]
#[case(
    "--sim-condition quiet-card",
    "fec_histogram_is@03:00.1 fec_bins@03:00.1",
    "no link with FEC"
)]
#[case(
    "--sim-condition quiet-card",
    "dpa::read:: dpa::cadence::counters",
    "the DPA is idle"
)]
#[case(
    "--sim-condition quiet-card",
    "pcc::cadence:: pcc::read::c pcc::read::h pcc::read::l",
    "no PCC "
)]
#[case(
    "--sim-card infiniband",
    "phy::read::speed phy::load::ethernet",
    "not an Ethernet port"
)]
fn a_case_with_nothing_to_check_is_not_tested(
    #[case] lab: &str,
    #[case] cases: &str,
    #[case] reason: &str,
) {
    let ran = Bench::new().run("out", &format!("--sim {lab} {cases}"));
    let ran = ran.exits(3).says("no case passed").says(reason);
    assert_eq!(
        crate::support::results(&ran.out)["cases"],
        serde_json::json!([])
    );
}

#[rstest]
#[case("--waivers /nonexistent", 2, "/nonexistent")]
#[case("--baseline /nonexistent", 2, "/nonexistent")]
#[case("--profile smoke", 2, "--profile is not as the run had it")]
#[case("--seed 8", 2, "--seed is not")]
#[case("--strict", 2, "--strict is not")]
#[case("--soak 5", 2, "--soak is not")]
#[case("reader::pci", 2, "the filter is not")]
#[case("--seed 7 --profile full reader::phy::cap", 0, "nothing failed")]
#[case("--baseline able/snapshot.txt", 1, "capability lost")]
#[case("--require-acceptance", 3, "an acceptance is required")]
fn a_resumed_run_uses_a_flag_or_refuses_it(
    #[case] flags: &str,
    #[case] code: i32,
    #[case] words: &str,
) {
    let bench = Bench::new();
    bench.run("able", FEW).exits(0);
    bench
        .run("out", &format!("{FEW} --sim-release 3.4 --seed 7"))
        .exits(0);
    bench
        .run("out", &format!("--resume {flags}"))
        .exits(code)
        .says(words);
}

#[rstest]
#[case("[expect]\ndoca_release = '3.4'", "the rig expects 3.4")]
#[case(
    "[[card]]\npci = '03:00'\nfirmware = '32.1.1'",
    "the rig expects 32.1.1"
)]
fn another_target_than_the_rigs_is_told_before_the_first_case(
    #[case] rig: &str,
    #[case] words: &str,
) {
    let bench = Bench::new();
    bench.write("rig.toml", rig);
    bench
        .doca_hil("doctor --sim --rig rig.toml")
        .exits(1)
        .says("the rig expects");
    let ran = bench.run("out", &format!("{FEW} --rig rig.toml")).exits(1);
    let (before, _) = ran.text.split_once("\npass ").unwrap();
    assert!(before.contains(words), "{before}");
}

#[rstest]
#[case("", "rig.toml: ", "sets nothing")]
#[case("# to do\n", "rig.toml: ", "sets nothing")]
#[case("[acceptence]", "line 1", "did you mean \"acceptance\"")]
#[case("[acceptance]\nleast_share = 0.9", "line 2", "a percentage")]
#[case(
    "[acceptance]\nleast_soak_second = 5",
    "line 2",
    "\"least_soak_seconds\""
)]
#[case("[acceptance]\nfirst_baseline = '>=3.0'", "line 2", "name one")]
#[case(
    "[[acceptance.allow]]\ngap = 'soak'\nreason = 'x'\nticket = 'y'",
    "line 1",
    "expires"
)]
#[case(
    "[[acceptance.allow]]\ngap = 'sock'\nEXCUSE",
    "line 2",
    "did you mean \"soak\""
)]
#[case("\n[[acceptance.allow]]\nEXCUSE", "line 2", "either `gap` or `case`")]
#[case(
    "[[acceptance.allow]]\ncase = 'reader::dap'\nEXCUSE",
    "line 2",
    "\"reader::dpa\""
)]
#[case(
    "[[acceptance.allow]]\ngap = 'health'\ndevice = '04:00.0'\nEXCUSE",
    "line 3",
    "is absent"
)]
#[case(
    "[[exclude]]\ncase = 'dts'\nreason = 'x'\nexpires = 'soon'",
    "line 4",
    "date"
)]
#[case(
    "[[acceptance.limits]]\nport.module_celsius = { is = 'cool' }",
    "line 2",
    "`at_most`"
)]
#[case(
    "[[acceptance.limits]]\nport.module_celcius = { at_most = 70 }",
    "line 2",
    "\"module_celsius\""
)]
#[case(
    "[[acceptance.limits]]\nmodel = 'BF3'",
    "line 2",
    "add a table with model"
)]
#[case(
    "[[check]]\nname = 'a b'\nclause = 'x'\ncommand = ['true']",
    "line 2",
    "case id"
)]
#[case(
    "[[check]]\nname = 'a'\nclause = 'x'\ncommand = 'true'",
    "line 4",
    "sequence"
)]
#[case(
    "[[check]]\nname = 'a'\nclause = 'x'\ncommand = ['ls', '{pci}']",
    "line 4",
    "lease = \"card\""
)]
#[case(
    "[[check]]\nname = 'a'\nclause = 'x'\ndiag_id = 1",
    "line 4",
    "bound the counter"
)]
fn a_bad_policy_gets_its_line_and_remedy_before_anything_runs(
    #[case] rig: &str,
    #[case] line: &str,
    #[case] remedy: &str,
) {
    let bench = Bench::new();
    bench.write("rig.toml", rig.replace("EXCUSE", EXCUSE));
    let ran = bench.run("out", "--sim --rig rig.toml").exits(2);
    assert!(!ran.says("rig.toml").says(line).says(remedy).out.exists());
}

#[test]
fn a_report_can_take_a_newer_policy() {
    let bench = Bench::new();
    bench.run("out", FEW).exits(0);
    bench.write(
        "rig.toml",
        format!("[[acceptance.allow]]\ngap = 'filter'\n{EXCUSE}"),
    );
    let again = bench
        .doca_hil("report out --rig rig.toml --require-acceptance")
        .exits(3);
    again.says("allowed: the run is filtered (LAB-1 until 2999-01-01");
}
