//! The checks that a lab writes into its rig.

use std::fs;

use rstest::rstest;

use crate::support::{Bench, Ran, results};

const RX_PACKETS: &str = "diag_id = 0x1020000300000000\nseconds = 1";

fn check(bench: &Bench, keys: &str, flags: &str) -> Ran {
    bench.write(
        "lab/rig.toml",
        format!("[[check]]\nname = 'ours'\nclause = 'It holds.'\n{keys}"),
    );
    bench.run(
        "out",
        &format!("--sim --rig lab/rig.toml site:: install::version {flags}"),
    )
}

#[rstest]
#[case("['sh', '-c', 'echo all well']", 0, "pass", "all well")]
#[case(
    "['sh', '-c', 'echo \"<b>bad\" >&2; exit 3']",
    1,
    "fail",
    "exit status: 3"
)]
#[case("['sh', '-c', 'kill -9 $$']", 1, "fail", "signal: 9")]
#[case(
    "['sleep', '600']\ndeadline_seconds = 1",
    1,
    "fail",
    "no end within 1s"
)]
#[case(
    "['sh', '-c', 'echo the switch is off; exit 99']",
    3,
    "blocked",
    "the switch is off"
)]
#[case("['./absent']", 3, "blocked", "cannot start ./absent")]
fn the_exit_code_is_the_verdict(
    #[case] command: &str,
    #[case] code: i32,
    #[case] verdict: &str,
    #[case] words: &str,
) {
    let ran = check(&Bench::new(), &format!("command = {command}"), "").exits(code);
    let case = &ran.cases("site::ours")[0];
    assert_eq!(case["verdict"], verdict);
    assert!(case.to_string().contains(words), "{case}");
    for name in ["junit.xml", "snapshot.txt", "report.html"] {
        assert!(ran.file(name).contains("site::ours"), "{name}");
        assert!(!ran.file(name).contains("<b>bad"), "{name}");
    }
}

#[test]
fn a_check_with_nothing_to_check_is_not_tested() {
    let ran = check(
        &Bench::new(),
        "command = ['sh', '-c', 'echo no switch here; exit 77']",
        "",
    )
    .exits(0);
    assert_eq!(results(&ran.out)["untested"][0]["reason"], "no switch here");
}

#[test]
fn a_check_of_a_port_runs_in_the_rigs_folder_and_its_words_stay_words() {
    let bench = Bench::new();
    let keys = "command = ['touch', '{pci} $(x); *']\nlease = 'card'";
    check(&bench, keys, "--dry-run")
        .exits(0)
        .says("touch '{pci} $(x); *'");
    assert_eq!(fs::read_dir(bench.path("lab")).unwrap().count(), 1);
    assert_eq!(
        check(&bench, keys, "").exits(0).cases("site::ours").len(),
        2
    );
    assert!(bench.path("lab/0000:03:00.1 $(x); *").exists());
}

#[rstest]
#[case(
    "reserved = false",
    "--allow-destructive",
    0,
    "does not mark the card reserved"
)]
#[case("", "--allow-destructive", 0, "does not mark the card reserved")]
#[case("reserved = true", "", 0, "lacks --allow-destructive")]
#[case("reserved = true", "--allow-destructive", 1, "false failed")]
fn a_destructive_command_needs_both_permissions_even_on_the_simulator(
    #[case] card: &str,
    #[case] flags: &str,
    #[case] code: i32,
    #[case] words: &str,
) {
    let keys = "command = ['false']\nlease = 'card'\ndestructive = true\n[[card]]\npci = '03:00'";
    check(&Bench::new(), &format!("{keys}\n{card}"), flags)
        .exits(code)
        .says(words);
}

#[rstest]
#[case("per_second = { at_least = 100 }\nload = true", 0, "pass")]
#[case(
    "per_second = { at_most = 100 }\nload = true",
    1,
    "the rise per second of rx_packets"
)]
#[case("value = { at_least = 1, at_most = 2 }", 1, "the value of rx_packets")]
fn a_data_id_is_held_to_its_limits(#[case] limit: &str, #[case] code: i32, #[case] words: &str) {
    let ran = check(
        &Bench::new(),
        &format!("{RX_PACKETS}\ndevice = '03:00.0'\n{limit}"),
        "",
    );
    assert_eq!(ran.exits(code).says(words).cases("site::ours").len(), 1);
}

#[test]
fn a_data_id_that_the_card_lacks_fails() {
    let ran = check(
        &Bench::new(),
        "diag_id = 0x7777\nvalue = { at_most = 1 }",
        "",
    );
    ran.exits(1).says("does not offer");
}
