//! What `doca-hil check` prints: what it saw of the program, and each finding in the guides' order.

use std::fmt::{self, Display, Formatter};

use super::{bug_lines, tally};
use crate::text::{or_unknown, printable, printable_lines};
use crate::{CaseResult, Report, Verdict};

/// The heading says these once, or they are of no use to an application's developer.
const LEFT_OUT: [&str; 8] = [
    "place",
    "call",
    "on",
    "rerun",
    "signature",
    "extent",
    "expected",
    "observed",
];

pub struct Summary<'a>(pub &'a Report);

pub(super) fn answer(report: &Report) -> &'static str {
    match report.exit_code() {
        0 => "passed",
        1 => "failed",
        _ => "is incomplete",
    }
}

pub(super) fn headline(report: &Report) -> String {
    let simulated = if report.simulated { " (simulated)" } else { "" };
    format!("the check {}{simulated}", answer(report))
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        for site in &report.sites {
            let mut cases = Vec::from_iter(site.cases.iter().chain(&site.found_nothing));
            cases.sort_by_key(|case| &case.clause.id);
            let simulated = if site.simulated() { "simulated " } else { "" };
            let command = cases.first().map(|case| case.rerun()).unwrap_or_default();
            writeln!(
                f,
                "{}",
                printable(&format!(
                    "{command}, on {simulated}DOCA {}",
                    or_unknown(&site.environment.doca_version)
                ))
            )?;
            for note in cases
                .iter()
                .filter_map(|case| case.evidence())
                .flat_map(|it| it.remarks())
            {
                writeln!(f, "  {}", printable_lines(note).replace('\n', "\n  "))?;
            }
            for case in cases
                .iter()
                .filter(|case| case.verdict != Verdict::Pass && untested_because(case).is_none())
            {
                writeln!(
                    f,
                    "\n{} {}",
                    case.verdict.name().to_uppercase(),
                    printable(&case.key.id)
                )?;
                writeln!(f, "  {}", printable(case.message()))?;
                for (label, value) in bug_lines(site, case) {
                    let (label, value) = match label.as_str() {
                        "clause" => (
                            "rule",
                            format!(
                                "{value} ({}, {}: {})",
                                case.clause.id, case.clause.standing, case.clause.source
                            ),
                        ),
                        "next step" => ("fix", value),
                        label if LEFT_OUT.contains(&label) => continue,
                        label => (label, value),
                    };
                    writeln!(f, "  {label:<6} {}", printable(&value))?;
                }
            }
            write_untested(f, &cases)?;
        }
        for warning in &report.warnings {
            writeln!(f, "Warning: {}", printable(warning))?;
        }
        writeln!(
            f,
            "\nExit code {}: {}; {}.",
            report.exit_code(),
            headline(report),
            tally(report)
        )
    }
}

fn untested_because(case: &CaseResult) -> Option<&str> {
    case.attempts.last()?.untested_because()
}

/// The many that were not reached and saw nothing take one line.
fn write_untested(f: &mut Formatter<'_>, cases: &[&CaseResult]) -> fmt::Result {
    let untested = cases
        .iter()
        .filter_map(|case| Some((untested_because(case)?, &case.key.id)));
    for (index, alike) in crate::group::group_by(untested, |it| it.0)
        .into_iter()
        .enumerate()
    {
        let gap = if index == 0 { "\n" } else { "" };
        let line = format!("{}{}: {}", alike[0].1, super::and_more(&alike), alike[0].0);
        writeln!(f, "{gap}Not tested: {}", printable(&line))?;
    }
    Ok(())
}
