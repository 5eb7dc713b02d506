//! `junit.xml` and `xunit.xml`. Each is red exactly when the exit code is not 0, and only a `pass` shows as passed.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::bug_lines;
use crate::results::{CaseResult, Site};
use crate::text::{or_unknown, printable};
use crate::{Report, Verdict};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Full,
    /// Only what `junit-10.xsd` of Jenkins's xUnit plugin allows.
    Strict,
}

pub fn write(report: &Report, out: impl Write) -> io::Result<()> {
    let junit = build(report, Form::Full);
    junit.serialize(out).map_err(io::Error::other)
}

pub fn write_strict(report: &Report, mut out: impl Write) -> io::Result<()> {
    let junit = build(report, Form::Strict);
    let text = junit.to_string().map_err(io::Error::other)?;
    // quick-junit always puts this on the root element, which comes first and holds no foreign text.
    let skipped = format!(r#" skipped="{}""#, junit.skipped);
    out.write_all(text.replacen(&skipped, "", 1).as_bytes())
}

fn build(report: &Report, form: Form) -> quick_junit::Report {
    let name = if report.simulated {
        "doca-hil (simulated)"
    } else {
        "doca-hil"
    };
    let mut junit = quick_junit::Report::new(name);
    for site in &report.sites {
        let mut suite = TestSuite::new(xml(&format!("{name} on {}", site.name())));
        suite.add_property(("simulated", if report.simulated { "true" } else { "false" }));
        suite.add_property((
            "doca",
            xml(or_unknown(&site.environment.doca_version)).as_str(),
        ));
        if let Some(run) = site.runs.first() {
            suite.set_timestamp(run.plan.started);
        }
        for untested in &site.untested {
            suite.add_property((
                "untested",
                xml(&format!("{}: {}", untested.key, untested.reason)).as_str(),
            ));
        }
        // CI servers tell cases apart by class and name alone.
        let place = if report.sites.len() > 1 {
            format!("{}.", site.name())
        } else {
            String::new()
        };
        suite.add_test_cases(
            site.cases
                .iter()
                .map(|case| test_case(site, case, &place, form)),
        );
        suite.set_time(Duration::from_millis(
            site.cases
                .iter()
                .map(CaseResult::duration_ms)
                .fold(0, u64::saturating_add),
        ));
        junit.add_test_suite(suite);
    }
    let code = report.exit_code();
    if (code == 1 && junit.failures == 0) || (code != 0 && junit.failures + junit.errors == 0) {
        let mut status = TestCaseStatus::non_success(if code == 1 {
            NonSuccessKind::Failure
        } else {
            NonSuccessKind::Error
        });
        let reason = xml(&report.exit_reason());
        status.set_message(&reason).set_description(reason);
        let mut suite = TestSuite::new(name);
        suite.add_test_case(TestCase::new("outcome", status));
        junit.add_test_suite(suite);
    }
    junit
}

fn test_case(site: &Site, case: &CaseResult, place: &str, form: Form) -> TestCase {
    let mut status = match case.verdict {
        Verdict::Pass => TestCaseStatus::success(),
        _ if case.fails() => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ if case.leaves_incomplete() => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::skipped(),
    };
    if case.verdict != Verdict::Pass {
        let lines = bug_lines(site, case)
            .into_iter()
            .map(|(label, value)| format!("{label}: {}", printable(&value)));
        status.set_type(case.verdict.name());
        let message = xml(&format!("{}: {}", case.verdict, case.message()));
        status.set_message(&message);
        // GitLab shows an element's text, and none of its attributes.
        let text: Vec<String> = [message].into_iter().chain(lines).collect();
        status.set_description(text.join("\n"));
    }
    let group = case.key.id.rsplit_once("::").map_or("", |(group, _)| group);
    let mut test = TestCase::new(xml(&case.key.to_string()), status);
    test.set_classname(xml(&format!("{place}{}", group.replace("::", "."))));
    test.set_time(Duration::from_millis(case.duration_ms()));
    if form == Form::Full {
        test.add_property(("clause", xml(&case.clause.id).as_str()));
        test.add_property(("verdict", case.verdict.name()));
    }
    test
}

fn xml(text: &str) -> String {
    printable(text).into_owned()
}
