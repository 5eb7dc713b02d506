//! The commands with which a rig provokes what a counter counts.

use std::fs;

use rstest::rstest;

use crate::support::{Bench, Ran, results};

const PCI_CASE: &str = "link_errors_are_counted";
const BARE: &str = "--sim --sim-condition no-stimuli";

fn run(bench: &Bench, reserved: bool, keys: &str, arguments: &str) -> Ran {
    let rig = format!(
        "[[card]]\npci = '03:00'\nreserved = {reserved}\n[[card.port]]\npci = '03:00.0'\n\
         peer = {{ address = '192.0.2.2', via = ['env', 'AT=peer'] }}\n{keys}"
    );
    bench.write("lab/rig.toml", rig);
    let _ = fs::remove_dir_all(bench.path("out"));
    bench.run("out", &format!("{BARE} --rig lab/rig.toml {arguments}"))
}

#[rstest]
#[case(
    "pcc-frozen-counters",
    "counters_follow_events",
    "load = { generator = 'ib_write_bw', max_mbps = 100 }"
)]
#[case(
    "adp-retx-frozen-bins",
    "timeouts_fall",
    "stimuli.retransmissions.recipe = 'silent_peer'"
)]
#[case(
    "dpa-frozen-counters",
    "executions_are_counted",
    "stimuli.dpa_work = { command = ['doca-sim-provoke', 'dpa_work'], hold_seconds = 0.1 }"
)]
fn frozen_counters_fail_with_what_a_lab_can_set_up(
    #[case] fault: &str,
    #[case] case: &str,
    #[case] keys: &str,
) {
    let (bench, arguments) = (Bench::new(), format!("--allow-destructive {case}"));
    let healthy = run(&bench, true, keys, &arguments).exits(0);
    assert_eq!(healthy.cases(case)[0]["verdict"], "pass");
    run(&bench, true, keys, &format!("{arguments} --fault {fault}")).exits(1);
}

#[test]
fn the_peer_can_fall_silent_beside_load_at_the_lines_rate() {
    let keys = "load.generator = 'ib_write_bw'\nstimuli.retransmissions.recipe = 'silent_peer'";
    let ran = run(
        &Bench::new(),
        true,
        keys,
        "--allow-destructive adp_retx::load::cleared",
    );
    assert_eq!(ran.exits(0).cases("")[0]["verdict"], "pass");
}

#[rstest]
#[case("pcc", "pcc-frozen-counters")]
#[case("dpa", "dpa-frozen-counters")]
#[case("adp_retx", "adp-retx-frozen-bins")]
fn a_domain_whose_counters_never_moved_is_not_accepted(#[case] domain: &str, #[case] fault: &str) {
    let (bench, cases) = (
        Bench::new(),
        format!("reader::{domain}::read reader::{domain}::cadence"),
    );
    let gap = format!("the counters of reader::{domain} on 0000:03:00 never moved");
    let still = run(&bench, true, "", &format!("--fault {fault} {cases}")).exits(0);
    for name in ["results.json", "report.html"] {
        assert!(still.file(name).contains(&gap[1..]), "{name}");
    }
    let moving = bench.run("moving", &format!("--sim {cases}")).exits(0);
    assert!(!moving.file("results.json").contains(&gap));
}

#[rstest]
#[case(false, "--allow-destructive", "does not mark the card reserved")]
#[case(true, "", "lacks --allow-destructive")]
fn one_that_disturbs_needs_both_permissions(
    #[case] reserved: bool,
    #[case] flag: &str,
    #[case] reason: &str,
) {
    let (bench, keys) = (
        Bench::new(),
        "stimuli.pcie_errors.command = ['touch', 'ran']",
    );
    let ran = run(
        &bench,
        reserved,
        keys,
        &format!("{flag} {PCI_CASE} install::version"),
    );
    let left_out = results(&ran.exits(0).out)["untested"].to_string();
    assert!(left_out.contains(reason), "{left_out}");
    assert!(!bench.path("lab/ran").exists());
}

#[rstest]
#[case("['doca-sim-provoke', 'pcie_errors']", 0, "pass")]
#[case("['true']", 3, "the kernel counted no error")]
#[case("['sh', '-c', 'echo no injector >&2; exit 4']", 3, "no injector")]
#[case("['sleep', '600']\ndeadline_seconds = 1", 3, "did not end within 1s")]
fn it_is_undone_at_both_ends_however_it_went(
    #[case] command: &str,
    #[case] code: i32,
    #[case] words: &str,
) {
    let bench = Bench::new();
    let keys = format!(
        "[card.port.stimuli.pcie_errors]\ncommand = {command}\nundo = ['touch', '{{pci}} $(x)']\n\
         peer_undo = ['sh', '-c', 'touch $AT']"
    );
    let arguments = format!("--allow-destructive {PCI_CASE}");
    run(&bench, true, &keys, &arguments).exits(code).says(words);
    assert!(bench.path("lab/0000:03:00.0 $(x)").exists() && bench.path("peer").exists());
}

#[test]
fn a_card_whose_stimulus_cannot_be_undone_is_blocked() {
    let keys = "stimuli.pcie_errors = { command = ['true'], undo = ['false'] }";
    let ran = run(
        &Bench::new(),
        true,
        keys,
        &format!("--allow-destructive {PCI_CASE}"),
    );
    ran.exits(3).says("`false` ended with");
}

#[rstest]
#[case("stimuli.congestoin.command = ['x']", "did you mean \"congestion\"")]
#[case("stimulus.congestion.command = ['x']", "did you mean \"stimuli\"")]
#[case("stimuli.congestion.comand = ['x']", "did you mean \"command\"")]
#[case("stimuli.congestion.undo = ['x']", "does nothing")]
#[case("stimuli.congestion.with_load = true", "give the port a `load`")]
#[case(
    "stimuli.congestion.recipe = 'silent_peer'",
    "is for `retransmissions`"
)]
#[case(
    "stimuli.congestion = { command = ['x'], hold_seconds = nan }",
    "a time from 0"
)]
#[case(
    "stimuli.link_errors = { command = ['x'], harmless = true }",
    "disturb all"
)]
fn a_bad_stimulus_gets_its_line_and_a_remedy(#[case] keys: &str, #[case] remedy: &str) {
    let ran = run(&Bench::new(), true, keys, "").exits(2);
    ran.says("rig.toml, line 7").says(remedy);
}

#[test]
fn a_missing_program_is_named_before_anything_runs() {
    let (bench, keys) = (
        Bench::new(),
        "stimuli.congestion.command = ['./absent', '{pci}']",
    );
    run(&bench, true, keys, "--dry-run").says("./absent '{pci}'");
    let doctor = bench.doca_hil("doctor --sim --rig lab/rig.toml");
    assert_ne!(doctor.says("./absent is not installed").code, Some(0));
}
