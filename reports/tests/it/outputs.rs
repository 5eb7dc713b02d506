//! The files of a report.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use doca_hil_reports::*;
use rstest::rstest;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::lab::*;

const FILES: [&str; 6] = [
    "results.json",
    "junit.xml",
    "xunit.xml",
    "snapshot.txt",
    "summary.md",
    "report.html",
];
const HOSTILE: &str =
    "</pre><script>document.title='run'</script>]]>[x](y)\u{1b}[2J\0\u{202e}\u{ffff}";

/// A run with markup and control characters wherever a device or a library has a say.
pub fn hostile() -> Run {
    let text = || HOSTILE.to_owned();
    lab(HOSTILE, 1, &[VERSIONS, FLOWS, CAP, READ])
        .with(FLOWS, Verdict::Fail, HOSTILE)
        .with(CAP, Verdict::Blocked, HOSTILE)
        .with(READ, Verdict::Unsupported, HOSTILE)
        .edit_case(FLOWS, |attempt| {
            attempt.finding.as_mut().unwrap().observed = Some(text());
            attempt.evidence.observations.insert(text(), text());
            attempt.evidence.last_calls.push(text());
            let series = vec![
                Series {
                    name: text(),
                    points: vec![(f64::MAX, f64::MIN), (f64::MIN, 0.0)],
                },
                Series {
                    name: text(),
                    points: Vec::new(),
                },
            ];
            attempt.evidence.plots.push(Plot {
                title: text(),
                kind: PlotKind::Line,
                x_label: text(),
                y_label: text(),
                series,
            });
        })
        .edit(|run| {
            run.plan.environment.cards[0].part = Some(text());
            run.plan.environment.doca_version = Some(text());
            run.plan.untested.push(Untested {
                key: key("exporter::dts::x"),
                reason: text(),
            });
        })
}

#[test]
fn text_from_a_device_stays_text() {
    let report = report([hostile()]);
    let shown = FILES[1..].iter().map(|name| (*name, output(&report, name)));
    for (name, text) in shown.chain([("terminal", report.terminal_summary())]) {
        assert!(
            !text.contains(['\u{1b}', '\0', '\u{202e}', '\u{ffff}']),
            "{name}"
        );
        assert!(
            !text.contains("<script>document") || ["snapshot.txt", "terminal"].contains(&name),
            "{name}"
        );
    }
    assert!(!output(&report, "summary.md").contains("[x](y)"));
    let results: Value = serde_json::from_str(&output(&report, "results.json")).unwrap();
    assert_eq!(results["cases"][0]["message"], HOSTILE);
}

#[test]
fn every_output_of_a_simulated_run_says_so() {
    let report = report([healthy().edit(|run| run.plan.simulated = true)]);
    for text in FILES
        .map(|name| output(&report, name))
        .into_iter()
        .chain([report.terminal_summary()])
    {
        assert_says(&text, &["simulated"]);
        assert!(!text.to_lowercase().contains("accepted"), "{text}");
    }
}

#[rstest]
fn the_outputs_of_a_mixed_run_are_as_accepted(
    #[values("junit.xml", "xunit.xml", "summary.md", "terminal")] name: &str,
) {
    let run = healthy()
        .with(FLOWS, Verdict::Fail, "3 of 100 flows are missing")
        .with(CAP, Verdict::Blocked, "fwctl is not loaded")
        .with(
            READ,
            Verdict::Unsupported,
            "the device does not support diag",
        )
        .edit(|run| run.plan.seed = 1);
    let report = report([run]);
    let text = match name {
        "terminal" => report.terminal_summary(),
        file => output(&report, file),
    };
    insta::with_settings!({
        filters => [(r"\d{4}-\d\d-\d\d([T ][\d:.+]+)?", "DATE")],
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(name, text);
    });
}

#[test]
fn results_hold_the_promised_fields() {
    let results: Value = serde_json::from_str(&output(
        &report([healthy().with(FLOWS, Verdict::Fail, "lost")]),
        "results.json",
    ))
    .unwrap();
    assert_eq!(
        (&results["format"], &results["simulated"]),
        (&json!(1), &json!(false))
    );
    let case = &results["cases"][0];
    let fields = ["id", "device", "clause", "verdict", "layer", "message"]
        .map(|field| case.get(field).unwrap());
    assert_eq!(
        json!(fields),
        json!([FLOWS, null, "CLAUSE-001", "fail", "library", "lost"])
    );
    assert!(case["duration_ms"].is_u64());
}

#[test]
fn cases_with_one_reason_share_a_block() {
    let run =
        healthy()
            .with(CAP, Verdict::Blocked, "no fwctl")
            .with(READ, Verdict::Blocked, "no fwctl");
    let rerun = format!(
        "doca-hil run {CAP}@{PORT} --rig 'my rig.toml' --profile qualification --seed {}",
        run.plan.seed
    );
    let summary = report([run]).terminal_summary();
    assert_eq!(summary.matches("no fwctl").count(), 1);
    assert_says(
        summary,
        &[
            &rerun,
            "1 more case for the same reason",
            READ,
            "Exit code 3: 2 planned cases blocked",
        ],
    );
}

#[test]
fn only_earlier_reports_may_be_replaced() {
    let temp = tempdir().unwrap();
    let [run, merged, foreign] = ["run", "merged", "foreign"].map(|name| temp.path().join(name));
    save(&healthy(), &run);
    report([healthy().edit(|run| run.plan.simulated = true)])
        .write(&merged)
        .unwrap();
    fs::create_dir(&foreign).unwrap();
    fs::write(foreign.join("junit.xml"), "mine").unwrap();
    let sources = [run.clone()];
    assert!(
        check_replaceable(&run, &sources).is_ok() && check_replaceable(&merged, &sources).is_ok()
    );
    assert_says(
        check_replaceable(&foreign, &sources).unwrap_err(),
        &["junit.xml"],
    );
    assert_says(
        check_replaceable(&run, &[merged]).unwrap_err(),
        &["holds a run"],
    );
}

/// Python, with junitparser installed once under `target/ci`.
fn python_with_junitparser() -> PathBuf {
    let venv = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .with_file_name("ci")
        .join("junitparser");
    let python = venv.join("bin/python");
    let succeeds = |command: &mut Command| command.status().is_ok_and(|status| status.success());
    if !succeeds(Command::new(&python).args(["-c", "import junitparser"])) {
        assert!(
            succeeds(
                Command::new("python3")
                    .args(["-m", "venv", "--clear"])
                    .arg(&venv)
            ),
            "python3 -m venv failed"
        );
        assert!(succeeds(Command::new(&python).args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "junitparser==4.0.2"
        ])));
    }
    python
}

#[test]
#[ignore = "needs Python and PyPI's junitparser"]
fn heavy_another_reader_understands_our_junit() {
    const READER: &str = "
import json, sys, junitparser
cases = [case for suite in junitparser.JUnitXml.fromfile(sys.argv[1]) for case in suite]
print(json.dumps({case.name: [[type(r).__name__, r.message[:20]] for r in case.result] for case in cases}))";
    let dir = tempdir().unwrap();
    report([hostile().edit(|run| drop(run.attempts.pop()))])
        .write(dir.path())
        .unwrap();
    let read = Command::new(python_with_junitparser())
        .args(["-c", READER])
        .arg(dir.path().join("junit.xml"))
        .output()
        .unwrap();
    assert!(
        read.status.success(),
        "{}",
        String::from_utf8_lossy(&read.stderr)
    );
    assert_eq!(
        serde_json::from_slice::<Value>(&read.stdout).unwrap(),
        json!({
            "acceptance::baseline": [["Skipped", "not met: no baseline"]],
            "acceptance::coverage": [["Skipped", "not met: 3 required "]],
            "acceptance::soak": [["Skipped", "not met: no soak ran"]],
            "acceptance::target": [["Failure", "not met: the DOCA re"]],
            "acceptance::traffic": [["Skipped", "not met: no load cas"]],
            VERSIONS: [],
            FLOWS: [["Failure", "fail: </pre><script>"]],
            format!("{CAP}@{PORT}"): [["Error", "blocked: </pre><scri"]],
            format!("{CAP}@0000:03:00.1"): [],
            format!("{READ}@{PORT}"): [["Skipped", "unsupported: </pre><"]],
            format!("{READ}@0000:03:00.1"): [["Error", "not-run: it started "]],
        })
    );
}
