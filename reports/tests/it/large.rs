//! A report that reads one machine at a time, and packs its routine results.

use std::path::PathBuf;

use doca_hil_reports::*;
use tempfile::tempdir;

use crate::lab::*;

const IDS: [&str; 6] = [VERSIONS, FLOWS, CAP, CADENCE, LOAD, READ];

fn machine(number: usize) -> Run {
    let mut run = lab(&format!("lab-{number:02}"), 2, &IDS).able("sync", "yes");
    for attempt in &mut run.attempts {
        match attempt.key.id.as_str() {
            CADENCE => attempt
                .evidence
                .measurements
                .push(measured(Measurement::READ_LATENCY, 50.0)),
            LOAD if attempt.key.device.as_deref() != Some(PORT) => {
                *attempt = crate::lab::attempt(&attempt.key, Verdict::Unsupported, "no cable")
            }
            _ => {}
        }
    }
    run
}

/// What is odd comes late, when the routine results have long been packed.
fn rack() -> Vec<Run> {
    let mut runs = Vec::from_iter((0..20).map(machine));
    runs.extend([
        machine(20)
            .with(READ, Verdict::Fail, "the counter is frozen")
            .release("3.7.0001"),
        machine(21).able("sync", "no"),
        machine(22).edit_case(CADENCE, |it| it.evidence.measurements[0].value = 5000.0),
        machine(23).edit_case(CADENCE, |it| it.evidence.measurements.clear()),
        machine(24).edit_case(READ, |it| {
            it.evidence.unexercised.push("idle_counter".into())
        }),
        machine(25).shard(&[VERSIONS, CAP]),
        machine(26).shard(&[FLOWS, CADENCE, LOAD, READ]),
        machine(27).with(FLOWS, Verdict::Blocked, "no receiver"),
        machine(27),
        machine(28),
        machine(28).release("3.7.0001"),
    ]);
    runs
}

#[test]
fn every_output_is_that_of_a_report_which_holds_all() {
    let folder = tempdir().unwrap();
    let saved = |run: Run| {
        let path = folder.path().join(&run.plan.run_id);
        let dir = save(&run, &path);
        let record = record(run);
        dir.write_terms(&record.terms.unwrap()).unwrap();
        dir.record_health(record.health).unwrap();
        path
    };
    let folders: Vec<PathBuf> = rack().into_iter().map(saved).collect();
    let (golden, waivers) = (
        folder.path().join("golden"),
        folder.path().join("waivers.toml"),
    );
    report([machine(0)])
        .accept_as_baseline(&golden, true)
        .unwrap();
    let waiver = format!(
        "format = 1\n[[waiver]]\ncase = '{FLOWS}'\nsignature = 's'\nversions = '3.6'\nreason = 'r'\nticket = 't'\nexpires = 2999-01-01"
    );
    std::fs::write(&waivers, waiver).unwrap();
    let policy = PolicyFiles {
        waivers: Some(waivers),
        baseline: Some(golden),
    }
    .load()
    .unwrap();

    let runs = folders
        .iter()
        .map(|it| RunDir::open(it).unwrap().load().unwrap());
    let whole = Report::new(runs.collect(), &policy).unwrap();
    let packed = Report::of_folders(&folders, Awaited::default(), &policy, None).unwrap();
    assert!(2 * packed.cases().count() < whole.cases().count());
    assert_eq!(packed.terminal_summary(), whole.terminal_summary());
    for name in [
        "results.json",
        "junit.xml",
        "xunit.xml",
        "snapshot.txt",
        "summary.md",
        "report.html",
    ] {
        assert!(
            output(&packed, name) == output(&whole, name),
            "{name} differs"
        );
    }
    assert_says(
        output(&packed, "report.html"),
        &[
            "idle_counter",
            "each in full in results.json",
            "capability lost",
            "is 5000",
        ],
    );
}
