//! The healthy simulator passes however it is loaded, and gives the accepted snapshot.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::{Bench, Ran};

/// Keeps the snapshots of `assertion` in `golden/`, under their bare names.
pub fn in_golden(assertion: impl FnOnce()) {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path("../../../golden");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(assertion);
}

#[test]
fn the_installed_simulator_gives_the_golden_snapshot() {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    let ran = bench.run("out", "--doca-prefix doca").exits(0);
    in_golden(|| insta::assert_snapshot!("simulator", ran.file("snapshot.txt")));
    for report in ["results.json", "junit.xml", "snapshot.txt", "report.html"] {
        assert!(
            ran.file(report).to_lowercase().contains("simulated"),
            "{report}"
        );
    }
    ran.says("simulated");
}

/// The page also names the functions that no case calls, which only a run can tell.
#[test]
fn the_linked_simulator_passes_and_the_clause_page_is_current() {
    let bench = Bench::new();
    let guides = "--quirk exporter-misuse-refused --quirk file-unwritable-root-refused";
    let arguments =
        format!("--sim {guides} --strict --profile qualification --soak 2 --keep-evidence");
    let ran = bench.run("out", &arguments).exits(0);
    let called = called_functions(&ran);
    let functions = doca_hil_ffi::FUNCTIONS.iter().map(|function| function.name);
    let uncalled: Vec<&str> = functions.filter(|name| !called.contains(*name)).collect();
    let telemetry = uncalled
        .iter()
        .filter(|name| name.starts_with("doca_telemetry_"));
    assert_eq!(telemetry.collect::<Vec<_>>(), [] as [&&str; 0]);

    let page = format!(
        "# Clauses\n\nThis page lists every case, with the simulator faults that turn it red. \
         `doca-hil explain` shows a single one. `ci/accept` writes the page from the cases.\n\n{}\n\
         ## Declared functions that no case calls\n\n\
         Every exporter and reader function with a known signature is called. These are not:\n\n{}",
        bench.doca_hil("explain --markdown").exits(0).text,
        uncalled
            .iter()
            .map(|name| format!("- `{name}`\n"))
            .collect::<String>()
    );
    // `golden/clauses.snap` is a link to `docs/clauses.md`.
    in_golden(|| insta::assert_snapshot!("clauses", page));
}

#[test]
fn the_field_page_is_current() {
    let page = format!(
        "# Fields\n\nThis page says what judges each field of the structs that DOCA publishes, and \
         [the readers](readers.md#fields) explains the kinds of rule. `ci/accept` writes it from the \
         rules and the layouts.\n\n{}",
        doca_hil_harness::reader::fields::fields_page()
    );
    // `golden/fields.snap` is a link to `docs/fields.md`.
    in_golden(|| insta::assert_snapshot!("fields", page));
}

/// From the traces of a run made with `--keep-evidence`.
fn called_functions(ran: &Ran) -> BTreeSet<String> {
    let traces = traces(ran);
    let lines = traces.iter().flat_map(|trace| trace.lines());
    lines
        .filter_map(|line| line.strip_prefix("# called "))
        .map(String::from)
        .collect()
}

pub fn traces(ran: &Ran) -> Vec<String> {
    fn collect(dir: &Path, traces: &mut Vec<String>) {
        for entry in fs::read_dir(dir).into_iter().flatten() {
            let path = entry.unwrap().path();
            match path.ends_with("trace.txt") {
                true => traces.push(fs::read_to_string(path).unwrap()),
                false => collect(&path, traces),
            }
        }
    }
    let mut traces = Vec::new();
    collect(&ran.out.join("evidence"), &mut traces);
    assert!(!traces.is_empty());
    traces
}
