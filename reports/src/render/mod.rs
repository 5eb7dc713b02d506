//! The outputs of a report.

mod causes;
pub mod changes;
mod check;
pub(crate) mod history;
pub mod html;
pub mod json;
pub mod junit;
pub(crate) mod markdown;
mod policy;
pub mod terminal;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::files::{FILE_NAMES, Output};
use crate::group::group_by;
use crate::report::causes::needs_a_cause;
use crate::results::{CaseResult, Site};
use crate::text::{number, or_unknown};
use crate::{
    Decision, Reason, RecordError, Report, RunComparison, RunDir, Untested, Verdict, WaiverUse,
    Weight, files, printable,
};

/// Of more attempts than this, only the share that failed is told.
const MAX_ATTEMPTS: usize = 6;
/// More waivers than this with one ticket, date and state are shown as one.
const MAX_ALIKE: usize = 3;

impl RunComparison {
    pub fn terminal_summary(&self) -> String {
        changes::Compared(self, changes::BRIEF).to_string()
    }

    /// With every change, however many there are.
    pub fn full_summary(&self) -> String {
        changes::Compared(self, changes::Length::ALL).to_string()
    }
}

impl Report {
    /// Writes every report into `dir`, each one atomically.
    pub fn write(&self, dir: impl AsRef<Path>) -> Result<(), RecordError> {
        write_all(self, dir.as_ref())
    }

    pub fn terminal_summary(&self) -> String {
        match self.is_a_check() {
            true => check::Summary(self).to_string(),
            false => terminal::Summary(self).to_string(),
        }
    }

    /// The reasons and the regressions behind an exit code other than 0, a line each.
    pub fn objections(&self) -> Vec<String> {
        let counts = |reason: &&Reason| reason.weight != Weight::Scope || self.acceptance_required;
        let reasons = self.reasons.iter().filter(counts).map(|it| it.text.clone());
        let regressions = self.changes().filter(|change| change.regression);
        let regressions = regressions.map(|it| format!("{}: {}", it.kind.name(), it.key));
        let lines = reasons.chain(regressions);
        lines.map(|line| printable(&line).into_owned()).collect()
    }
}

fn write_all(report: &Report, dir: &Path) -> Result<(), RecordError> {
    files::make_dir(dir)?;
    type Writer<'a> = &'a dyn Fn(&Report, &mut Output) -> io::Result<()>;
    let writers: [Writer; 6] = [
        &|report, out| json::write(report, out),
        &|report, out| junit::write(report, out),
        &|report, out| junit::write_strict(report, out),
        &|report, out| write!(out, "{}", report.snapshot()),
        &|report, out| write!(out, "{}", markdown::Summary(report)),
        &|report, out| html::write(report, dir, out),
    ];
    for (name, write) in FILE_NAMES.into_iter().zip(writers) {
        files::stream_atomically(&dir.join(name), |out| write(report, out))?;
    }
    Ok(())
}

/// Earlier reports may be replaced, but not another run's, and nobody else's files.
pub fn check_replaceable(dir: &Path, sources: &[PathBuf]) -> Result<(), RecordError> {
    if RunDir::open(dir).is_ok() {
        let is_its_own =
            matches!(sources, [source] if source.canonicalize().ok() == dir.canonicalize().ok());
        let refusal = || {
            format!(
                "{} holds a run, whose reports would be overwritten; choose another folder with --out",
                dir.display()
            )
        };
        return if is_its_own {
            Ok(())
        } else {
            Err(RecordError::Refused(refusal()))
        };
    }
    match FILE_NAMES
        .iter()
        .map(|name| dir.join(name))
        .find(|path| path.exists())
    {
        Some(path) if !json::is_ours(&dir.join(FILE_NAMES[0])) => Err(RecordError::InTheWay(path)),
        _ => Ok(()),
    }
}

/// The outcome as a heading. A simulated run says so right beside it.
fn headline(report: &Report) -> String {
    match report.outcome() {
        _ if report.is_a_check() => check::headline(report),
        Decision::Rehearsal => "rehearsal passed (simulated)".into(),
        outcome if report.simulated => format!("{} (simulated rehearsal)", outcome.name()),
        outcome => outcome.name().into(),
    }
}

/// The cases that gave no answer and have no cause, by verdict and reason. Those that leave the run incomplete come first.
fn problems(report: &Report) -> Vec<Vec<(&Site, &CaseResult)>> {
    let open = |case: &CaseResult| {
        matches!(
            case.verdict,
            Verdict::Blocked | Verdict::Inconclusive | Verdict::NotRun
        )
    };
    let mut cases: Vec<_> = report
        .cases()
        .filter(|(_, case)| open(case) && !needs_a_cause(case))
        .collect();
    cases.sort_by_key(|(_, case)| !case.leaves_incomplete());
    group_by(cases, |(_, case)| (case.verdict, case.message()))
}

/// The cases that were not tested, by reason, the commonest first.
fn untested(report: &Report) -> Vec<Vec<&Untested>> {
    let mut groups = group_by(
        report.sites.iter().flat_map(|site| &site.untested),
        |case| &case.reason,
    );
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

/// The waivers, with many that are alike in one list, as those for one cause are.
fn waivers(report: &Report) -> Vec<Vec<&WaiverUse>> {
    let groups = group_by(&report.waivers, |it| {
        (
            &it.waiver.ticket,
            &it.waiver.reason,
            it.waiver.expires,
            it.state,
        )
    });
    let apart = |group: Vec<_>| match group.len() > MAX_ALIKE {
        true => vec![group],
        false => group.into_iter().map(|it| vec![it]).collect(),
    };
    groups.into_iter().flat_map(apart).collect()
}

/// As in ` and 3 more`, for all but the first of a list.
fn and_more<T>(all: &[T]) -> String {
    match all.len() {
        0 | 1 => String::new(),
        length => format!(" and {} more", length - 1),
    }
}

/// As in `310 pass, 2 fail`.
fn tally(report: &Report) -> String {
    let counts = Verdict::ALL.map(|verdict| (report.count(verdict), verdict));
    let parts: Vec<_> = counts
        .iter()
        .filter(|(n, _)| *n > 0)
        .map(|(n, verdict)| format!("{n} {verdict}"))
        .collect();
    if parts.is_empty() {
        "no results".into()
    } else {
        parts.join(", ")
    }
}

/// The labelled lines that are enough to file a bug. The values are still raw text.
pub fn bug_lines(site: &Site, case: &CaseResult) -> Vec<(String, String)> {
    let mut lines = case
        .symptom
        .as_ref()
        .map(|it| it.values.clone())
        .unwrap_or_default();
    let mut add =
        |label: &str, value: Option<String>| lines.extend(value.map(|value| (label.into(), value)));
    add("clause", Some(case.clause.statement.clone()));
    if let Some(finding) = case.finding() {
        add("call", finding.call.clone());
        add("expected", finding.expected.clone());
        add("observed", finding.observed.clone());
        add("layer", case.layer_name().map(String::from));
        add("sample", site.contradicting_sample(case));
        add("next step", finding.next_step.clone());
    }
    let attempts = || {
        case.attempts
            .iter()
            .map(|attempt| attempt.verdict.name())
            .collect::<Vec<_>>()
            .join(", then ")
    };
    let is_short = case.attempts.len() <= MAX_ATTEMPTS;
    add("flaky", (case.flaky && is_short).then(attempts));
    add("how often", case.frequency());
    add(
        "waiver",
        case.waiver
            .as_ref()
            .map(|w| format!("{}: {} (until {})", w.ticket, w.reason, w.expires)),
    );
    add("on", Some(ran_on(site, case)));
    add("signature", case.signature());
    add(
        "extent",
        case.extent()
            .map(|(extent, unit)| format!("{} {unit}", number(extent))),
    );
    add("rerun", Some(case.rerun()));
    lines
}

fn ran_on(site: &Site, case: &CaseResult) -> String {
    let simulated = if site.simulated() { "simulated " } else { "" };
    let card = site.card_of(&case.key).map(|card| {
        format!(
            "{}, firmware {}, ",
            or_unknown(&card.part),
            or_unknown(&card.firmware)
        )
    });
    format!(
        "{}{simulated}DOCA {}, {}",
        card.unwrap_or_default(),
        or_unknown(&site.environment.doca_version),
        site.name()
    )
}
