//! The record of many machines: the two sides of a card, and a merged folder in place of a run.

use std::fs;

use rstest::rstest;

use crate::support::{Bench, Ran, results};

const SPEED: &str = "reader::phy::read::speed_is_the_ports";
const RIG: &str = "[expect]\ndoca_release = '3.6'\nsides = ['host', 'arm']";

/// Runs each `NAME ARGUMENTS` as a machine of that name, and merges them into `out`.
fn merged(bench: &Bench, out: &str, machines: &[&str], flags: &str) -> Ran {
    bench.write("rig.toml", RIG);
    let mut dirs = Vec::new();
    for machine in machines {
        let (name, arguments) = machine.split_once(' ').unwrap();
        let dir = format!("runs-of-{out}/{name}");
        let mut run = bench.command(&format!(
            "run --sim {SPEED} --rig rig.toml --out {dir} {arguments}"
        ));
        run.env("DOCA_HIL_RACK_HOST", name).output().unwrap();
        dirs.push(dir);
    }
    let output = bench
        .command(&format!("report {} --out {out} {flags}", dirs.join(" ")))
        .output();
    bench.finished(output.unwrap(), out)
}

fn reasons(ran: &Ran, part: &str) -> Vec<String> {
    let all = results(&ran.out)["reasons"].as_array().unwrap().clone();
    let texts = all.iter().map(|it| it["text"].as_str().unwrap().to_owned());
    texts.filter(|it| it.contains(part)).collect()
}

#[rstest]
#[case::both(&["h1 --sim-serial A", "a1 --sim-serial a --sim-side arm"], &[])]
#[case::one_of_two(&["h1 --sim-serial A", "h2 --sim-serial B", "a1 --sim-serial A --sim-side arm"], &["card 0000:03:00 of h2, serial B, has none"])]
#[case::no_root(
    &["h1 --sim-condition no-root", "h2 --sim-condition no-root", "a1 --sim-condition no-root --sim-side arm"],
    &["of a1 has no known serial", "of h1 has no known serial", "of h2 has no known serial"]
)]
#[case::blank_serials(&["h1 --sim-serial 000", "a1 --sim-serial 000 --sim-side arm"], &["of a1 has no known", "of h1 has no known"])]
#[case::another_release(&["h1 --sim-serial A", "a1 --sim-serial A --sim-side arm --sim-release 3.4"], &["of a1, serial A", "of h1, serial A"])]
fn each_card_that_lacks_a_side_is_named(#[case] machines: &[&str], #[case] lacking: &[&str]) {
    let ran = merged(&Bench::new(), "all", machines, "");
    let found = reasons(&ran, "side too");
    assert_eq!(found.len(), lacking.len(), "{found:#?}");
    for (reason, card) in found.iter().zip(lacking) {
        assert!(reason.contains(card), "{reason}");
    }
    assert!(ran.file("report.html").contains("Both sides of each card"));
}

#[test]
fn two_sides_with_different_firmware_are_rejected_once() {
    let sides = ["h1 --sim-firmware 32.48.1000", "a1 --sim-side arm"];
    let ran = merged(&Bench::new(), "all", &sides, "").exits(1);
    let ran = ran.says("runs firmware 32.48.1000, and its other side on a1 says 32.47.1026");
    assert_eq!(reasons(&ran, "its other side on").len(), 1);
    assert!(ran.file("report.html").contains("firmware differs"));
}

#[test]
fn runs_from_before_and_after_an_upgrade_of_both_sides_agree() {
    let new = "--sim-firmware 32.48.1000";
    let machines = [
        "h1 --sim-side host",
        "a1 --sim-side arm",
        &format!("h2 {new}"),
        &format!("a2 --sim-side arm {new}"),
    ];
    merged(&Bench::new(), "all", &machines, "").exits(0);
}

#[test]
fn a_socket_direct_card_is_one_card_under_one_lease() {
    let bench = Bench::new();
    let card = "--sim --sim-card bluefield3 --sim-card bluefield3 --sim-serial A --sim-serial A";
    bench.doca_hil(&format!("init {card}")).exits(0);
    let rig = fs::read_to_string(bench.path("rig.toml")).unwrap();
    let check = "[[check]]\nname = 'alone'\nclause = 'It is alone.'\nlease = 'card'\ncommand = ['sh', '-c', 'mkdir $TMPDIR/busy && sleep 0.1 && rmdir $TMPDIR/busy']";
    bench.write(
        "rig.toml",
        rig + &check.replace("$TMPDIR/busy", bench.path("busy").to_str().unwrap()),
    );
    let ran = bench
        .run("out", &format!("{card} --rig rig.toml site::"))
        .exits(0);
    assert_eq!(ran.with_verdict("pass").len(), 4);
    assert_eq!(reasons(&ran, "none was tested"), [] as [String; 0]);
    assert!(
        ran.file("snapshot.txt").contains("site::alone @0,1,2,3"),
        "{}",
        ran.file("snapshot.txt")
    );
}

#[test]
fn a_merged_folder_stands_for_its_runs() {
    let bench = Bench::new();
    merged(
        &bench,
        "old",
        &["lab-h1 --sim-serial A", "lab-h2 --sim-serial B"],
        "",
    )
    .exits(0);
    bench
        .doca_hil("golden accept old --force")
        .exits(0)
        .says("Stored");
    let machines = [
        "lab-h1 --sim-serial A",
        "lab-h2 --sim-serial B --fault phy-wrong-speed",
    ];
    let new = merged(&bench, "new", &machines, "--baseline golden").exits(1);
    let place = "0000:03:00.1 of lab-h2";
    for text in [
        new.file("report.html"),
        new.file("summary.md").replace('\\', ""),
        new.text.clone(),
    ] {
        assert!(text.contains(place), "{text}");
    }
    // The folders move together, and the baseline has gone with them.
    fs::create_dir(bench.path("moved")).unwrap();
    for dir in ["new", "runs-of-new"] {
        fs::rename(bench.path(dir), bench.path("moved").join(dir)).unwrap();
    }
    fs::remove_dir_all(bench.path("golden")).unwrap();
    bench
        .doca_hil("report moved/new")
        .exits(1)
        .says("new failure");
    bench.doca_hil("compare old moved/new").exits(1).says(place);
    bench
        .doca_hil("history old moved/new")
        .exits(0)
        .says("lab-h2");
    bench
        .doca_hil("waive moved/new 1 --ticket T-1 --until 2999-01-01")
        .exits(0);
    bench
        .doca_hil("bundle moved/new 1 --out ticket.tar.gz")
        .exits(0);
    let packed = bench
        .program("tar")
        .args(["-xOzf", "ticket.tar.gz"])
        .output()
        .unwrap()
        .stdout;
    let packed = String::from_utf8_lossy(&packed);
    assert!(packed.contains(SPEED) && !packed.contains("lab-h"));
}

#[test]
fn what_a_merged_folder_lacks_stays_lacking() {
    let bench = Bench::new();
    merged(&bench, "old", &["h1 --sim-serial A"], "").exits(0);
    merged(
        &bench,
        "new",
        &["h1 --sim-serial A"],
        "--missing 'the results of h2'",
    )
    .exits(3);
    bench
        .doca_hil("report new")
        .exits(3)
        .says("the results of h2");
    bench.doca_hil("compare old new").exits(3);
    bench.doca_hil("golden accept new").exits(2);
}

#[rstest]
#[case("--sim-firmware 32.47", "write it like")]
#[case("--sim-serial a,b", "letters, digits")]
#[case("--sim-side top", "possible values")]
fn a_wrong_identity_is_refused(#[case] flags: &str, #[case] remedy: &str) {
    Bench::new()
        .run("out", &format!("--sim {flags}"))
        .exits(2)
        .says(remedy);
}

#[test]
fn a_run_that_is_named_must_be_readable_to_be_accepted() {
    let bench = Bench::new();
    merged(&bench, "all", &["a --sim-serial A", "b --sim-serial B"], "");
    let journal = bench.path("runs-of-all/b/journal.jsonl");
    fs::remove_file(&journal).unwrap();
    fs::create_dir(&journal).unwrap();
    bench
        .doca_hil("golden accept runs-of-all/a runs-of-all/b --force")
        .exits(2)
        .says("journal.jsonl");
}
