//! `junit.xml` and `xunit.xml`. Each is red exactly when the exit code is not 0, and only a `pass` shows as passed.

use std::collections::HashMap;
use std::io::{self, Write};
use std::ptr;
use std::time::Duration;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{bug_lines, changes};
use crate::report::acceptance::{Item, Topic};
use crate::results::{CaseResult, Site};
use crate::text::{or_unknown, printable};
use crate::{Change, Report, Verdict, Weight};

const END: &str = "</testsuites>";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Full,
    /// Only what `junit-10.xsd` of Jenkins's xUnit plugin allows.
    Strict,
}

pub fn write(report: &Report, out: impl Write) -> io::Result<()> {
    build(report, Form::Full)?.finish(Form::Full, out)
}

pub fn write_strict(report: &Report, out: impl Write) -> io::Result<()> {
    build(report, Form::Strict)?.finish(Form::Strict, out)
}

/// The root element has the totals and comes first, so the suites wait for it, compressed.
struct Document {
    /// It has no suite.
    root: quick_junit::Report,
    suites: DeflateEncoder<Vec<u8>>,
}

/// What comes before the suites, and the suites. No escaped text holds a tag.
fn split(text: &str) -> (&str, &str) {
    let text = text.trim_end().trim_end_matches(END);
    let root_ends = text
        .find("<testsuites")
        .and_then(|start| Some(start + text[start..].find('\n')? + 1));
    text.split_at(root_ends.unwrap_or(text.len()))
}

impl Document {
    fn add(&mut self, suite: TestSuite) -> io::Result<()> {
        self.root.add_test_suite(suite);
        let text = self.root.to_string().map_err(io::Error::other)?;
        self.root.test_suites.clear();
        self.suites.write_all(split(&text).1.as_bytes())
    }

    fn finish(self, form: Form, mut out: impl Write) -> io::Result<()> {
        let mut text = self.root.to_string().map_err(io::Error::other)?;
        if form == Form::Strict {
            // quick-junit always puts this on the root element, which holds no foreign text.
            text = text.replacen(&format!(r#" skipped="{}""#, self.root.skipped), "", 1);
        }
        out.write_all(split(&text).0.as_bytes())?;
        io::copy(
            &mut DeflateDecoder::new(&self.suites.finish()?[..]),
            &mut out,
        )?;
        writeln!(out, "{END}")
    }
}

fn build(report: &Report, form: Form) -> io::Result<Document> {
    let name = if report.simulated {
        "doca-hil (simulated)"
    } else {
        "doca-hil"
    };
    let mut junit = Document {
        root: quick_junit::Report::new(name),
        suites: DeflateEncoder::new(Vec::new(), Compression::fast()),
    };
    let mut cause_of = HashMap::new();
    for cause in &report.causes {
        let cases = cause
            .members
            .iter()
            .filter_map(|it| it.result(&report.sites));
        cause_of.extend(cases.map(|(_, case)| (ptr::from_ref(case), cause.heading())));
    }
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
        site.with_all_cases(|cases| {
            let all = cases.iter().copied().chain(&site.found_nothing);
            suite.add_test_cases(all.map(|case| {
                test_case(site, case, &place, form, cause_of.get(&ptr::from_ref(case)))
            }));
            let time = cases
                .iter()
                .map(|it| it.duration_ms())
                .fold(0, u64::saturating_add);
            suite.set_time(Duration::from_millis(time));
        })?;
        junit.add(suite)?;
    }
    let regressions = report.changes().filter(|it| report.is_rejected_for(it));
    let regressions = regressions.map(|change| regression(change, report.sites.len() > 1));
    // The cases and the regressions are tests already.
    let unmet = report
        .items
        .iter()
        .filter(|item| !item.met && item.topic != Topic::Results);
    let unmet = unmet.map(|item| unmet_item(item, report.acceptance_required));
    for (part, tests) in [
        ("regressions", Vec::from_iter(regressions)),
        ("acceptance policy", Vec::from_iter(unmet)),
    ] {
        if !tests.is_empty() {
            let mut suite = TestSuite::new(format!("{name}: {part}"));
            suite.add_test_cases(tests);
            junit.add(suite)?;
        }
    }
    let code = report.exit_code();
    if (code == 1 && junit.root.failures == 0)
        || (code != 0 && junit.root.failures + junit.root.errors == 0)
    {
        let mut status = TestCaseStatus::non_success(if code == 1 {
            NonSuccessKind::Failure
        } else {
            NonSuccessKind::Error
        });
        let reason = xml(&report.exit_reason());
        status.set_message(&reason).set_description(reason);
        let mut suite = TestSuite::new(name);
        suite.add_test_case(TestCase::new("outcome", status));
        junit.add(suite)?;
    }
    Ok(junit)
}

fn regression(change: &Change, name_sites: bool) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    let (kind, places) = (change.kind.name(), String::new());
    let message = xml(&format!(
        "{kind}: {}",
        changes::Row { change, places }.what()
    ));
    let signature = change.signature.as_deref().unwrap_or_default();
    let text = format!(
        "{message}\non: {}\nsignature: {signature}",
        xml(&change.site)
    );
    status
        .set_type("regression")
        .set_message(message)
        .set_description(text);
    let name = format!("{}: {kind} {}", change.key, change.subject);
    let mut test = TestCase::new(xml(name.trim_end()), status);
    test.set_classname(match name_sites {
        true => xml(&format!("{}.regression", change.site)),
        false => "regression".into(),
    });
    test
}

/// It is red only if it makes the exit code so.
fn unmet_item(item: &Item, is_required: bool) -> TestCase {
    let mut status = match item.gaps.first().map(|gap| gap.weight) {
        Some(Weight::Rejects) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Some(Weight::Scope) if !is_required => TestCaseStatus::skipped(),
        _ => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let gaps = Vec::from_iter(item.open_gaps().map(|gap| xml(&gap.text)));
    let message = format!("not met: {}", gaps.first().map_or("", String::as_str));
    let text = format!(
        "not met: {}\n{}",
        xml(&item.demands.join(" ")),
        gaps.join("\n")
    );
    status
        .set_type("not met")
        .set_message(message)
        .set_description(text);
    let mut test = TestCase::new(format!("acceptance::{}", item.topic.name()), status);
    test.set_classname("acceptance");
    test
}

fn test_case(
    site: &Site,
    case: &CaseResult,
    place: &str,
    form: Form,
    cause: Option<&String>,
) -> TestCase {
    let untested = case.attempt().and_then(|it| it.untested_because());
    let verdict = untested.map_or(case.verdict.name(), |_| "not tested");
    let mut status = match case.verdict {
        _ if untested.is_some() => TestCaseStatus::skipped(),
        Verdict::Pass => TestCaseStatus::success(),
        _ if case.fails() => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ if case.leaves_incomplete() => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::skipped(),
    };
    if case.verdict != Verdict::Pass {
        let lines = bug_lines(site, case)
            .into_iter()
            .map(|(label, value)| xml(&format!("{label}: {value}")));
        status.set_type(verdict);
        let message = xml(&format!(
            "{verdict}: {}",
            untested.unwrap_or(case.message())
        ));
        status.set_message(&message);
        // GitLab shows an element's text, and none of its attributes.
        let text: Vec<String> = [message]
            .into_iter()
            .chain(cause.map(|it| xml(it)))
            .chain(lines)
            .collect();
        status.set_description(text.join("\n"));
    }
    let group = case.key.id.rsplit_once("::").map_or("", |(group, _)| group);
    let mut test = TestCase::new(xml(&case.key.to_string()), status);
    test.set_classname(xml(&format!("{place}{}", group.replace("::", "."))));
    test.set_time(Duration::from_millis(case.duration_ms()));
    if form == Form::Full {
        test.add_property(("clause", xml(&case.clause.id).as_str()));
        test.add_property(("verdict", verdict));
    }
    test
}

fn xml(text: &str) -> String {
    printable(text).into_owned()
}
