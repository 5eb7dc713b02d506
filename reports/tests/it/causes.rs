//! Which failures are one cause, their order, and the waiver for one.

use std::fs;

use doca_hil_reports::*;
use rstest::rstest;
use serde_json::Value;

use crate::lab::*;

fn causes(report: &Report) -> Vec<Value> {
    let results: Value = serde_json::from_str(&output(report, "results.json")).unwrap();
    results["causes"].as_array().unwrap().clone()
}

fn blamed(run: Run, id: &str, layer: Layer, message: &str) -> Run {
    run.with(id, Verdict::Fail, message)
        .edit_case(id, |it| it.finding.as_mut().unwrap().layer = Some(layer))
}

/// On every port, with numbers that differ from port to port.
fn stuck(host: &str) -> Run {
    lab(host, 2, &ALL).edit(|run| {
        for (number, it) in run
            .attempts
            .iter_mut()
            .enumerate()
            .filter(|(_, it)| it.key.id == READ)
        {
            *it = attempt(
                &it.key,
                Verdict::Fail,
                &format!("rx_bytes stayed at {number}"),
            );
        }
    })
}

#[test]
fn a_healthy_run_has_no_cause() {
    assert_eq!(causes(&report([healthy()])), [] as [Value; 0]);
}

#[test]
fn one_bug_on_many_ports_and_machines_is_one_cause() {
    let found = causes(&report([
        stuck("lab-1"),
        stuck("lab-2"),
        lab("lab-3", 1, &ALL),
    ]));
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!(found[0]["extent"], "1 case, on 4 of 5 cards");
}

#[test]
fn two_bugs_in_one_domain_are_two_causes() {
    let run = stuck("lab-1").with(LOAD, Verdict::Fail, "timestamps go backwards");
    assert_eq!(causes(&report([run])).len(), 2);
}

#[test]
fn causes_follow_the_debug_ladder_and_lead_every_output() {
    let run = blamed(healthy(), READ, Layer::Driver, "the firmware refused");
    let run = blamed(run, LOAD, Layer::Library, "timestamps go backwards");
    let run = blamed(run, FLOWS, Layer::Transport, "the socket is closed");
    let report = report([blamed(run, VERSIONS, Layer::Install, "a plug-in is absent")]);
    let found = causes(&report);
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| &it["rung"])),
        ["install", "runtime", "program", "driver"]
    );
    assert_says(&found[3]["next_step"], &["mend the install"]);
    assert_says(
        output(&report, "junit.xml"),
        &["Cause 1. Install", "Cause 4. Diag"],
    );
    let files = ["report.html", "summary.md"].map(|name| output(&report, name));
    for text in files.into_iter().chain([report.terminal_summary()]) {
        let places = Vec::from_iter(found.iter().map(|it| {
            let title = it["title"].as_str().unwrap().split(": ").last().unwrap();
            text.replace('\\', "").find(title).expect(&text)
        }));
        assert!(places.is_sorted(), "{text}");
    }
}

#[test]
fn the_last_good_version_is_the_baselines() {
    let policy = Policy {
        baseline: Some(report([healthy().release("3.5.0012")]).snapshot()),
        ..Policy::default()
    };
    let found = causes(&judged(
        [healthy().with(READ, Verdict::Fail, "rx_bytes is stuck")],
        &policy,
    ));
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_says(&found[0]["last_good"], &["3.5"]);
}

fn request(ticket: &str, until: &str) -> WaiverRequest {
    WaiverRequest::new(ticket.into(), until.parse().unwrap())
}

#[test]
fn a_waiver_is_added_once_and_keeps_what_the_file_had() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("waivers.toml");
    fs::write(&file, "\u{feff}# Ours.\r\nformat = 1\r\n").unwrap();
    let ticket = "LAB-1\" ]]\\ <b>";
    for _ in 0..2 {
        report([stuck("lab-1")])
            .waive(1, &request(ticket, "2999-01-01"), &file)
            .unwrap();
    }
    let text = fs::read_to_string(&file).unwrap();
    assert_says(&text, &["# Ours."]);
    let written: toml::Table = toml::from_str(&text).unwrap();
    assert_eq!(written["waiver"].as_array().unwrap().len(), 1);
    assert_eq!(written["waiver"][0]["ticket"].as_str(), Some(ticket));
}

#[rstest]
#[case(2, "LAB-1", "2999-01-01", "format = 1", "there is no cause 2")]
#[case(0, "LAB-1", "2999-01-01", "format = 1", "there is no cause 0")]
#[case(1, " ", "2999-01-01", "format = 1", "needs a ticket")]
#[case(1, "LAB-1", "2001-01-01", "format = 1", "is past")]
#[case(1, "LAB-1", "2999-01-01", "my notes", "waivers.toml")]
fn a_refused_waiver_leaves_the_file_alone(
    #[case] cause: usize,
    #[case] ticket: &str,
    #[case] until: &str,
    #[case] known: &str,
    #[case] words: &str,
) {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("waivers.toml");
    fs::write(&file, known).unwrap();
    assert_says(
        report([stuck("lab-1")])
            .waive(cause, &request(ticket, until), &file)
            .unwrap_err(),
        &[words],
    );
    assert_eq!(fs::read_to_string(file).unwrap(), known);
}
