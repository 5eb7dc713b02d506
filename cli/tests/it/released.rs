//! The names that labs have stored and scripted, and that no API tool sees.
//!
//! `golden/released/` holds them as the release had them. More may come, but none may go.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use doca_hil_harness::{Catalogue, Helper, inventory};
use serde_json::Value;

use crate::support::{Bench, selftest};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../golden/released");
/// What a fault does to a case can depend on timing, while new wording never matches.
const RETRIES: u64 = 8;

/// The lines of a snapshot, unless it is yet to be taken.
fn released(name: &str) -> Option<BTreeSet<String>> {
    let file = Path::new(FOLDER).join(format!("{name}.snap"));
    let snapshot = file.exists().then(|| insta::Snapshot::from_file(&file))?;
    let text = snapshot.unwrap().as_text().unwrap().to_string();
    Some(text.lines().map(String::from).collect())
}

fn assert_lines(name: &str, lines: BTreeSet<String>) {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(FOLDER);
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, Vec::from_iter(lines).join("\n")));
}

fn assert_kept(name: &str, today: impl Iterator<Item = String>) {
    let released = released(name);
    let was_released = |line: &String| released.as_ref().is_none_or(|old| old.contains(line));
    assert_lines(name, today.filter(was_released).collect());
}

#[test]
fn every_case_keeps_its_id_and_its_clause() {
    let cases = Catalogue::declared().map(|case| format!("{} {}", case.id(), case.clause));
    assert_kept("cases", cases);
}

/// A card's record of what is armed names the helper that undoes it.
#[test]
fn every_helper_keeps_its_name() {
    let helpers = inventory::iter::<Helper>.into_iter();
    assert_kept("roles", helpers.map(|helper| helper.name.into()));
}

#[test]
fn the_simulator_takes_every_name_that_it_took() {
    use doca_hil_sim::{Config, cards, conditions, faults, quirks};

    let names = (faults().map(|it| it.name))
        .chain(quirks().map(|it| it.name))
        .chain(conditions().map(|it| it.name))
        .chain(cards().map(|it| it.name));
    let accepted = names.flat_map(|name| {
        let settings = ["faults", "quirks", "conditions", "cards"].into_iter();
        let takes = move |setting: &&str| {
            let config = serde_json::from_value::<Config>(serde_json::json!({ *setting: [name] }));
            config.unwrap().validate().is_ok()
        };
        settings
            .filter(takes)
            .map(move |setting| format!("{setting} {name}"))
    });
    assert_kept("simulator", accepted);
}

/// Baselines hold these, and the waiver of a change is signed with its name.
#[test]
#[ignore = "needs a whole run"]
fn heavy_every_observation_keeps_its_name() {
    const FLAGS: &str = "--sim --profile qualification --soak 2";
    let mut cases = Bench::new().run("out", FLAGS).exits(0).cases("");
    // On a busy machine, a case that measures a rate says that it cannot tell.
    for case in &mut cases {
        for _ in 0..RETRIES {
            if case["verdict"] == "inconclusive" {
                let id = case["id"].as_str().unwrap().to_owned();
                *case = Bench::new()
                    .run("out", &format!("{FLAGS} {id}"))
                    .cases(&id)
                    .remove(0);
            }
        }
    }
    let mut lines = Vec::new();
    for case in cases {
        let id = case["id"].as_str().unwrap();
        for kind in ["observations", "capabilities"] {
            let names = case["evidence"][kind].as_object().into_iter().flatten();
            lines.extend(names.map(|(name, _)| format!("{id} {kind}: {name}")));
        }
    }
    assert_kept("observations", lines.into_iter());
}

/// The signature for each `FAULT CASE` of a selftest's matrix.
fn signatures(matrix: &Value) -> BTreeMap<String, String> {
    let mut signatures = BTreeMap::new();
    for fault in matrix["faults"].as_array().unwrap() {
        for case in fault["caught_by"].as_array().unwrap() {
            let [fault, id] = [&fault["name"], &case["id"]].map(|it| it.as_str().unwrap());
            let signature = case["signature"].as_str().map(String::from);
            signatures.extend(signature.map(|signature| (format!("{fault} {id}"), signature)));
        }
    }
    signatures
}

/// Wherever a fault still fails a case, a waiver that was written for that failure still matches.
pub fn assert_signatures_kept(suite: &str, matrix: &Value) {
    let name = format!("signatures-{}", suite.replace("::", "-"));
    let today = signatures(matrix);
    let Some(mut lines) = released(&name) else {
        let lines = today.iter().map(|(key, it)| format!("{key} {it}"));
        return assert_lines(&name, lines.collect());
    };
    for (key, mut signature) in today {
        let (fault, prefix) = (key.split(' ').next().unwrap(), format!("{key} "));
        let is_released = lines.iter().any(|line| line.starts_with(&prefix));
        let matches = |signature: &str| lines.contains(&format!("{prefix}{signature}"));
        for retry in 0..RETRIES {
            if is_released && !matches(&signature) {
                // Tries in quick succession would all meet the clock in one phase.
                std::thread::sleep(Duration::from_millis(300 * retry));
                signature = signatures(&selftest(fault))[&key].clone();
            }
        }
        if is_released && !matches(&signature) {
            lines.insert(format!("{prefix}{signature} (today)"));
        }
    }
    assert_lines(&name, lines);
}
