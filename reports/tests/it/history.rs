//! The history of made-up nights.

use std::fs;
use std::path::{Path, PathBuf};

use doca_hil_reports::*;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::lab::*;

fn nights(dir: &Path, count: usize, night: impl Fn(usize) -> Run) -> Vec<PathBuf> {
    let saved = |number: usize| {
        let name = format!("night-{number}");
        let run = night(number).edit(|run| run.plan.run_id = name.clone());
        save(&run, &dir.join(name)).path().into()
    };
    (0..count).map(saved).collect()
}

fn json_of(history: &History) -> Value {
    let mut bytes = Vec::new();
    history.write_json(&mut bytes).unwrap();
    serde_json::from_slice(&bytes).unwrap()
}

fn case<'a>(history: &'a Value, id: &str) -> &'a Value {
    let mut cases = history["cases"].as_array().unwrap().iter();
    cases
        .find(|it| it["id"] == id && it["device"] == json!(key(id).device))
        .unwrap()
}

fn failing_if(run: Run, fails: bool, id: &str) -> Run {
    if fails {
        run.with(id, Verdict::Fail, "<b>stuck</b>")
    } else {
        run
    }
}

#[test]
fn a_break_a_fix_and_a_flake_are_told_apart_in_any_order() {
    let dir = tempdir().unwrap();
    let mut runs = nights(dir.path(), 30, |night| {
        let run = healthy().release(if night < 20 { "3.5.0012" } else { "3.6.0071" });
        let run = failing_if(run, night >= 20, READ);
        failing_if(failing_if(run, night < 5, CAP), night % 7 == 3, FLOWS)
    });
    runs.reverse();
    let history = History::read(&runs).unwrap();
    let found = json_of(&history);
    for (id, state, since) in [
        (READ, "broken", json!("night-20")),
        (CAP, "fixed", json!("night-5")),
        (FLOWS, "flaky", Value::Null),
        (VERSIONS, "stable", Value::Null),
    ] {
        assert_eq!(
            (&case(&found, id)["state"], &case(&found, id)["since"]),
            (&json!(state), &since),
            "{id}"
        );
    }
    assert_eq!(found["format"], 1);
    let page = fs::read_to_string(history.write(&dir.path().join("out")).unwrap()).unwrap();
    assert!(!page.contains("<b>stuck") && !page.contains("src="));
    for text in [page, history.terminal_summary()] {
        assert_says(
            text,
            &[
                "Broken since",
                "night-20",
                "DOCA: 3.5.0012 → 3.6.0071",
                "Flaky",
            ],
        );
    }
}

#[test]
fn a_night_without_an_answer_neither_fixes_nor_breaks() {
    let dir = tempdir().unwrap();
    let runs = nights(dir.path(), 6, |night| match night {
        3 | 5 => healthy()
            .with(READ, Verdict::Blocked, "busy")
            .with(CAP, Verdict::Blocked, "busy"),
        _ => failing_if(healthy(), night > 1, READ),
    });
    let found = json_of(&History::read(&runs).unwrap());
    assert_eq!(case(&found, READ)["since"], "night-2");
    assert_eq!(case(&found, READ)["state"], "broken");
    assert_eq!(case(&found, CAP)["state"], "stable");
}

#[test]
fn a_step_and_a_drift_are_marked_and_plotted() {
    let dir = tempdir().unwrap();
    let runs = nights(dir.path(), 20, |night| {
        healthy().edit_case(READ, |it| {
            it.evidence.measurements = vec![
                measured("creeping", 100.0 + 3.0 * night as f64),
                measured("jumping", if night < 12 { 100.0 } else { 200.0 }),
                measured("level", 100.0 + (night % 3) as f64),
            ];
        })
    });
    let history = History::read(&runs).unwrap();
    let found = json_of(&history);
    let marks = |name: &str| {
        let series = found["series"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"] == name);
        let marks = series.unwrap()["marks"].as_array().unwrap().iter();
        Value::from_iter(marks.map(|it| json!([it["kind"], it["since"]])))
    };
    assert_eq!(marks("creeping"), json!([["drift", "night-0"]]));
    assert_eq!(marks("jumping"), json!([["step", "night-12"]]));
    assert_eq!(marks("level"), json!([]));
    let page = fs::read_to_string(history.write(dir.path()).unwrap()).unwrap();
    assert_eq!(page.matches("<svg").count().min(3), 3);
    assert_says(page, &["a step from 100 to 200", "a drift from", "level"]);
}

#[test]
fn a_damaged_night_is_a_warning() {
    let dir = tempdir().unwrap();
    let runs = nights(dir.path(), 5, |night| {
        failing_if(healthy(), night > 2, READ)
    });
    fs::write(runs[0].join("plan.json"), "{").unwrap();
    fs::write(runs[1].join("journal.jsonl"), b"\xff\x00\n").unwrap();
    let history = History::read(&runs).unwrap();
    assert_says(history.warnings.join("\n"), &["night-0", "night-1"]);
    assert_eq!(case(&json_of(&history), READ)["since"], "night-3");
    assert_says(History::read(&runs[..1]).unwrap_err(), &["plan.json"]);
}

#[test]
fn a_record_of_format_1_has_a_history() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    let history = History::read(&[fixture]).unwrap();
    assert_eq!(history.warnings, [] as [String; 0]);
    assert_eq!(json_of(&history)["cases"][0]["state"], "broken");
}

#[test]
fn simulated_and_real_nights_do_not_mix_and_no_other_file_is_overwritten() {
    let dir = tempdir().unwrap();
    let runs = nights(dir.path(), 2, |night| {
        healthy().edit(|run| run.plan.simulated = night == 0)
    });
    assert_says(History::read(&runs).unwrap_err(), &["simulated", "real"]);

    let (history, out) = (History::read(&runs[1..]).unwrap(), dir.path().join("out"));
    history.write(&out).unwrap();
    history.write(&out).unwrap();
    fs::write(out.join("history.json"), "mine").unwrap();
    assert_says(history.write(&out).unwrap_err(), &["history."]);
    assert_eq!(
        fs::read_to_string(out.join("history.json")).unwrap(),
        "mine"
    );
}
