//! The derived bugs are caught, except those that the manual owns up to.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::sources::root;
use crate::support::Bench;

/// A row of the manual's tables has a function, and then what survives of it. Braces list alternatives.
fn listed_survivors() -> BTreeSet<String> {
    let page = fs::read_to_string(root().join("docs/mutants.md")).unwrap();
    let (_, tables) = page.split_once("## The survivors").unwrap();
    let mut names = BTreeSet::new();
    for row in tables.lines().filter(|line| line.starts_with("| `")) {
        let mut quoted = row.split('`').skip(1).step_by(2);
        let function = quoted.next().unwrap();
        for rest in quoted {
            let (subject, changes) = rest.split_once('{').unwrap_or(("", rest));
            let changes = changes.trim_end_matches('}').split(", ");
            names.extend(changes.map(|change| format!("{function}/{subject}{change}")));
        }
    }
    names
}

fn score(arguments: &str) -> Value {
    let ran = Bench::new().doca_hil(&format!("selftest --mutants --json {arguments}"));
    serde_json::from_str(&ran.exits(0).text).unwrap()
}

#[test]
fn each_listed_survivor_is_a_mutant() {
    let ran = Bench::new().doca_hil("selftest --mutants --list").exits(0);
    let (all, mut listed) = (BTreeSet::from_iter(ran.text.lines()), listed_survivors());
    assert!(!listed.is_empty());
    listed.retain(|name| !all.contains(name.as_str()));
    assert_eq!(listed, BTreeSet::new());
}

#[test]
#[ignore = "needs minutes"]
fn heavy_each_survivor_of_a_sample_is_listed() {
    let (score, listed) = (score("--sample 60 --seed 1 --jobs 4"), listed_survivors());
    let survivors = score["survivors"].as_object().unwrap().keys();
    let unlisted = Vec::from_iter(survivors.filter(|name| !listed.contains(*name)));
    assert_eq!(unlisted, [] as [&String; 0]);
    assert!(score["caught"].as_u64().unwrap() > 30, "{score}");
}

#[test]
fn a_run_has_the_mutant_that_it_names() {
    let mutant = "pci_read_perf_counters_1/tx_overflow_buffer_pkt/half-written";
    let ran = Bench::new().run("out", &format!("--sim --mutant {mutant} reader::pci::read"));
    ran.exits(1).says("tx_overflow_buffer_pkt");
}

#[test]
fn an_unknown_mutant_is_refused_with_the_way_to_the_list() {
    let bench = Bench::new();
    for command in [
        "run --sim --mutant diag_start/nothing",
        "selftest --mutants nothing",
    ] {
        bench
            .doca_hil(command)
            .exits(2)
            .says("selftest --mutants --list");
    }
}
