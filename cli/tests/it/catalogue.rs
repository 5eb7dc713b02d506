//! Rules that hold for every case.

use std::collections::BTreeSet;

use doca_hil_harness::rig::Domain;
use doca_hil_harness::{Catalogue, Profile, Role, Source, Standing, inventory};
use doca_hil_suites as _;

use crate::support::Bench;

fn suites() -> Vec<String> {
    let exporter = [
        "file_write",
        "lifecycle",
        "dts",
        "otlp",
        "prometheus",
        "netflow",
    ];
    let verbs = ["cap", "lifecycle", "read", "cadence", "load"];
    let readers = Domain::ALL.map(|domain| verbs.map(|verb| format!("reader::{domain}::{verb}")));
    let exporter = exporter.map(|suite| format!("exporter::{suite}"));
    [&["install".into()], &exporter[..], readers.as_flattened()].concat()
}

#[test]
fn ids_follow_the_contract_and_fill_every_suite() {
    let found: BTreeSet<String> = Catalogue::declared()
        .map(|case| case.id().rsplit_once("::").unwrap().0.to_owned())
        .collect();
    assert_eq!(found, suites().into_iter().collect());
}

#[test]
fn ids_clauses_and_roles_are_unique() {
    let cases = Catalogue::declared().flat_map(|case| [case.id(), case.clause.into()]);
    let roles = inventory::iter::<Role>
        .into_iter()
        .map(|role| role.name.to_owned());
    let mut seen = BTreeSet::new();
    for name in cases.chain(roles) {
        assert!(seen.insert(name.clone()), "{name} is declared twice");
    }
}

#[test]
fn a_gating_case_names_a_real_fault_and_a_source_that_bears_it_out() {
    let faults: BTreeSet<&str> = doca_hil_sim::faults().map(|fault| fault.name).collect();
    let functions: BTreeSet<&str> = doca_hil_ffi::FUNCTIONS.iter().map(|it| it.name).collect();
    let mut problems = Vec::new();
    for (id, case) in Catalogue::collect().iter() {
        let mut require = |holds: bool, problem: &str| {
            problems.extend((!holds).then(|| format!("{id} {problem}")));
        };
        require(
            case.catches.iter().all(|name| faults.contains(name)),
            "names an unknown fault",
        );
        require(
            !case.standing.gates(true) || !case.catches.is_empty(),
            "names no fault",
        );
        match case.source {
            Source::Silent => require(case.standing == Standing::Unspecified, "has no source"),
            Source::Workflow(_) => require(case.standing != Standing::Required, "is only advised"),
            Source::Function(name) => require(functions.contains(name), "cites no known function"),
            _ => {}
        }
    }
    assert_eq!(problems, [] as [String; 0]);
}

#[test]
fn the_smoke_profile_reaches_every_suite_and_domain() {
    let catalogue = Catalogue::collect();
    for suite in suites() {
        let area: Vec<&str> = suite.split("::").take(2).collect();
        let mut cases = catalogue
            .iter()
            .filter(|(id, _)| id.starts_with(&area.join("::")));
        assert!(
            cases.any(|(_, case)| case.profile == Profile::Smoke),
            "{area:?}"
        );
    }
}

#[test]
fn explain_takes_a_case_or_its_clause() {
    let catalogue = Catalogue::collect();
    let (id, case) = catalogue
        .iter()
        .find(|(_, case)| !case.catches.is_empty())
        .unwrap();
    let bench = Bench::new();
    for name in [id, &case.clause.to_lowercase()] {
        let ran = bench.doca_hil(&format!("explain {name}")).exits(0);
        ran.says(id)
            .says(case.statement)
            .says(case.catches[0])
            .says(&case.source.to_string());
    }
    bench
        .doca_hil("explain reader::daig")
        .exits(2)
        .says("\"reader::diag\"");
}
