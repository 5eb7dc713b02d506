//! Rules that hold for every case.

use std::collections::BTreeSet;

use doca_hil_harness::rig::Domain;
use doca_hil_harness::{Catalogue, Helper, Profile, Source, Standing, inventory};
use doca_hil_suites as _;

use crate::sources::{files_in, root, words};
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
fn ids_clauses_and_helpers_are_unique() {
    let cases = Catalogue::declared().flat_map(|case| [case.id(), case.clause.into()]);
    let helpers = inventory::iter::<Helper>
        .into_iter()
        .map(|helper| helper.name.to_owned());
    let mut seen = BTreeSet::new();
    for name in cases.chain(helpers) {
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

/// A reader must find the judgement in the case, or in a function of its file that it names.
#[test]
fn every_case_shows_what_it_expects_or_observes() {
    let judges = |code: &str| {
        let verbs = ["expect", "observe", "measure"];
        words(code).any(|word| verbs.iter().any(|verb| word.starts_with(verb)))
    };
    let (mut cases, mut silent) = (0, Vec::new());
    for file in files_in(&root().join("suites/src"), "rs") {
        let source = std::fs::read_to_string(&file).unwrap();
        let code = source
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        let code = code.collect::<Vec<_>>().join("\n");
        let functions = code.split("\n}").filter_map(|item| {
            let (attributes, function) = item.split_once("\nfn ")?;
            Some((
                attributes,
                words(function).next()?,
                function.split_once('{')?.1,
            ))
        });
        let functions: Vec<_> = functions.collect();
        let one_hop_judges = |word| functions.iter().any(|it| it.1 == word && judges(it.2));
        for (_, name, body) in functions.iter().filter(|it| it.0.contains("#[case(")) {
            cases += 1;
            if !judges(body) && !words(body).any(one_hop_judges) {
                silent.push(format!("{name} in {}", file.display()));
            }
        }
    }
    assert_eq!(cases, Catalogue::declared().count());
    assert_eq!(silent, [] as [String; 0]);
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
