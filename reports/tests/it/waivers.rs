//! What a waiver covers, and what it does not.

use std::fs;

use doca_hil_reports::*;
use rstest::rstest;
use tempfile::tempdir;

use crate::lab::*;

const LOST: &str = "3 of 100 records were lost";

pub fn waiver(case: &str, signature: &str) -> String {
    format!(
        "format = 1\n[[waiver]]\ncase = \"{case}\"\nsignature = \"{signature}\"\nversions = \">=3.6, <3.7\"\n\
         reason = \"Known to the vendor\"\nticket = \"LAB-7\"\nexpires = 2999-03-31\n"
    )
}

fn of_lost_records() -> String {
    waiver(
        READ,
        &attempt(&key(READ), Verdict::Fail, LOST)
            .finding
            .unwrap()
            .signature(),
    )
}

pub fn load(text: &(impl AsRef<[u8]> + ?Sized)) -> Result<Policy, RecordError> {
    let dir = tempdir().unwrap();
    let path = dir.path().join("known.toml");
    fs::write(&path, text).unwrap();
    PolicyFiles {
        waivers: Some(path),
        baseline: None,
    }
    .load()
}

#[rstest]
#[case(
    "9 of 250 records were lost",
    "3.6.0071",
    "2999-03-31",
    WaiverState::Applied
)]
#[case(LOST, "3.6.0071", "2999-04-01", WaiverState::Expired)]
#[case(LOST, "3.7.0001", "2999-03-31", WaiverState::OtherVersion)]
#[case(
    "3 of 100 records were altered",
    "3.6.0071",
    "2999-03-31",
    WaiverState::OtherFailure
)]
fn only_the_described_failure_is_waived(
    #[case] message: &str,
    #[case] version: &str,
    #[case] today: &str,
    #[case] state: WaiverState,
) {
    let policy = Policy {
        today: today.parse().unwrap(),
        ..load(&of_lost_records()).unwrap()
    };
    let run = healthy()
        .release(version)
        .with(READ, Verdict::Fail, message);
    let applied = state == WaiverState::Applied;
    assert_eq!(
        policy.waives(&run.plan, &attempt(&key(READ), Verdict::Fail, message)),
        applied
    );

    let report = judged([run], &policy);
    assert_eq!(report.waivers[0].state, state);
    assert_eq!(
        report.outcome(),
        if applied {
            Decision::AcceptedWithWaivers
        } else {
            Decision::Rejected
        }
    );
}

#[test]
fn a_waived_attempt_does_not_hide_another_failure() {
    let run = healthy()
        .with(READ, Verdict::Fail, "crashed")
        .edit(|run| run.attempts.push(attempt(&key(READ), Verdict::Fail, LOST)));
    assert_eq!(
        Report::new(vec![run], &load(&of_lost_records()).unwrap())
            .unwrap()
            .exit_code(),
        1
    );
}

#[rstest]
fn a_waiver_file_in_utf16_waives_the_same(
    #[values(u16::to_le_bytes, u16::to_be_bytes)] bytes_of: fn(u16) -> [u8; 2],
) {
    let text = format!("\u{feff}{}", of_lost_records().replace('\n', "\r\n"));
    let policy = load(&Vec::from_iter(text.encode_utf16().flat_map(bytes_of))).unwrap();
    let failure = attempt(&key(READ), Verdict::Fail, LOST);
    assert!(policy.waives(&healthy().plan, &failure));
}

#[test]
fn a_waiver_for_one_port_covers_no_other() {
    let policy = load(&of_lost_records().replace(READ, &format!("{READ}@0000:03:00.1"))).unwrap();
    assert_eq!(
        Report::new(vec![healthy().with(READ, Verdict::Fail, LOST)], &policy)
            .unwrap()
            .exit_code(),
        1
    );
}

#[test]
fn a_waiver_whose_case_passes_is_flagged() {
    let report = judged([healthy()], &load(&of_lost_records()).unwrap());
    assert_eq!(report.outcome(), Decision::Accepted);
    assert_says(report.terminal_summary(), &["LAB-7", "now passes"]);
}

#[test]
fn a_run_remembers_its_waivers_until_they_expire() {
    let temp = tempdir().unwrap();
    let path = temp.path().join("known.toml");
    fs::write(&path, of_lost_records()).unwrap();
    let dir = save(
        &healthy().with(READ, Verdict::Fail, LOST),
        &temp.path().join("run"),
    );
    dir.keep_policy(&PolicyFiles {
        waivers: Some(path.clone()),
        baseline: None,
    })
    .unwrap();
    fs::remove_file(path).unwrap();

    assert_eq!(
        verdict_of(&report([dir.load().unwrap()]), READ),
        Verdict::Waived
    );
    let later = Policy {
        today: "2999-04-01".parse().unwrap(),
        ..Policy::default()
    };
    assert_eq!(
        Report::new(vec![dir.load().unwrap()], &later)
            .unwrap()
            .exit_code(),
        1
    );
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let typed = format!(
        "\u{feff}{}",
        of_lost_records()
            .replace('\n', "\r\n")
            .replace("2999-03-31", "\"2999-03-31\"")
    );
    assert_eq!(
        load(&typed).unwrap().waivers,
        load(&of_lost_records()).unwrap().waivers
    );
}

#[rstest]
#[case("format = 1\n", "", "format = 1")]
#[case("format = 1", "format = 2", "newer doca-hil")]
#[case("[[waiver]]", "[[waivers]]", "unknown field `waivers`")]
#[case("ticket = \"LAB-7\"\n", "", "missing field `ticket`")]
#[case("LAB-7", " ", "must not be empty")]
#[case("2999-03-31", "\"31-03-29\"", "year-month-day")]
#[case(">=3.6, <3.7", "3.x", "not a version range")]
#[case("vendor\"", "vendor", "line 6")]
fn a_malformed_waiver_names_its_file(#[case] good: &str, #[case] bad: &str, #[case] cause: &str) {
    assert_says(
        load(&of_lost_records().replace(good, bad)).unwrap_err(),
        &["known.toml", cause],
    );
}
