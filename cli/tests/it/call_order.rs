//! Each case makes its DOCA calls in the order that was accepted.

use std::collections::BTreeMap;

use crate::golden::in_golden;
use crate::support::Bench;

/// How often a case repeats a call depends on timing, so only its first call of each function counts.
#[test]
#[ignore = "needs a whole run on the simulator"]
fn heavy_the_order_of_each_cases_calls_is_the_golden_one() {
    let ran = Bench::new().run("out", "--sim --seed 1 --keep-evidence");
    let ran = ran.exits(0);
    let mut orders = BTreeMap::new();
    for case in ran.cases("") {
        let mut files = case["evidence"]["files"].as_array().into_iter().flatten();
        let own_trace = files.find_map(|file| {
            let file = file.as_str()?;
            (file.ends_with("/trace.txt") && file.matches('/').count() == 2).then_some(file)
        });
        let is_on_first_port = case["device"].as_str().is_none_or(|it| it.ends_with(".0"));
        if let Some(trace) = own_trace.filter(|_| is_on_first_port) {
            let id = case["id"].as_str().unwrap().to_owned();
            orders.insert(id, first_calls(&ran.file(trace)));
        }
    }
    let lines = orders.iter().map(|(id, calls)| format!("{id}:{calls}\n"));
    in_golden(|| insta::assert_snapshot!("call_order", lines.collect::<String>()));
}

/// Without the calls that every worker makes as it loads DOCA.
fn first_calls(trace: &str) -> String {
    let mut functions = Vec::new();
    for line in trace.lines().filter(|line| !line.starts_with("# ")) {
        let function = line.split([' ', '(']).nth(1).unwrap();
        let name = ["doca_", "telemetry_", "exporter_"]
            .iter()
            .fold(function, |name, start| name.trim_start_matches(start));
        let is_loading = name.starts_with("log_") || name.starts_with("version_");
        if !is_loading && !functions.contains(&name) {
            functions.push(name);
        }
    }
    functions.iter().map(|name| format!(" {name}")).collect()
}
