//! What goes into a vendor bundle.

use std::collections::BTreeMap;
use std::fs;
use std::io::read_to_string;
use std::path::Path;

use doca_hil_reports::*;
use tempfile::tempdir;

use crate::lab::*;

const REDACT: Redaction = Redaction::Replace { also: Vec::new() };

fn failed_run(dir: &Path, files: &[&str]) -> Report {
    let run = healthy()
        .with(READ, Verdict::Fail, "nothing came from 10.9.8.7")
        .edit_case(READ, |attempt| {
            attempt.evidence.files = files.iter().map(|&file| file.into()).collect()
        });
    let dir = save(&run, dir);
    fs::create_dir(dir.path().join("evidence")).unwrap();
    fs::write(
        dir.path().join("evidence/reproducer.c"),
        "/* lab-1, SN00000000 */ send(\"10.9.8.7\");",
    )
    .unwrap();
    report([dir.load().unwrap()])
}

fn unpacked(bundle: &Bundle) -> BTreeMap<String, String> {
    let dir = tempdir().unwrap();
    let path = dir.path().join("bundle.tar.gz");
    bundle.write(&path).unwrap();
    assert_says(bundle.write(&path).unwrap_err(), &["overwritten"]);
    let mut archive =
        tar::Archive::new(flate2::read::GzDecoder::new(fs::File::open(path).unwrap()));
    let entries = archive.entries().unwrap().map(Result::unwrap);
    entries
        .map(|entry| {
            (
                entry
                    .path()
                    .unwrap()
                    .file_name()
                    .unwrap()
                    .display()
                    .to_string(),
                read_to_string(entry).unwrap(),
            )
        })
        .collect()
}

#[test]
fn the_lab_is_named_only_when_asked() {
    let dir = tempdir().unwrap();
    let report = failed_run(dir.path(), &["evidence/reproducer.c"]);
    let files = unpacked(&Bundle::new(&report, "counters_rise", &REDACT).unwrap());
    assert_eq!(
        files["reproducer.c"],
        "/* host-1, serial-1 */ send(\"198.18.0.1\");"
    );
    assert_says(
        &files["README.txt"],
        &["nothing came from 198.18.0.1", PORT, "host-1"],
    );
    assert_says(
        &files["versions.json"],
        &["3.6.0071", "32.47.1026", "serial-1"],
    );
    for (name, text) in &files {
        assert!(
            !["lab-1", "SN00000000", "10.9.8.7"]
                .iter()
                .any(|secret| text.contains(secret)),
            "{name}: {text}"
        );
    }
    assert_says(
        &unpacked(&Bundle::new(&report, READ, &Redaction::Keep).unwrap())["reproducer.c"],
        &["lab-1"],
    );
}

#[test]
fn only_files_of_the_run_are_packed() {
    let dir = tempdir().unwrap();
    let outside = dir.path().join("outside");
    fs::write(&outside, "not evidence").unwrap();
    let report = failed_run(
        &dir.path().join("run"),
        &[
            "../outside",
            outside.to_str().unwrap(),
            "evidence/link",
            "evidence/gone",
        ],
    );
    std::os::unix::fs::symlink(&outside, dir.path().join("run/evidence/link")).unwrap();
    let bundle = Bundle::new(&report, READ, &REDACT).unwrap();
    assert_eq!((bundle.files.len(), bundle.left_out.len()), (3, 4));
}

#[test]
fn an_unclear_case_is_refused() {
    let report = report([healthy()]);
    assert_says(
        Bundle::new(&report, "diag", &REDACT).unwrap_err(),
        &[CAP, READ],
    );
    assert_says(
        Bundle::new(&report, "exporter::netflow::flow_arrives", &REDACT).unwrap_err(),
        &["nearest", FLOWS],
    );
}
