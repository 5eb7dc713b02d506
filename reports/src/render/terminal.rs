//! What a run prints when it ends.

use std::fmt::{self, Display, Formatter};

use super::{bug_lines, changes, headline, problems, tally, untested};
use crate::results::{CaseResult, Site};
use crate::text::{count, printable};
use crate::{Decision, Report, WaiverState, WaiverUse, Weight};

const MAX_BLOCKS: usize = 40;
const MAX_NAMES: usize = 8;

pub struct Summary<'a>(pub &'a Report);

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        let simulated = if report.simulated { " (simulated)" } else { "" };
        writeln!(
            f,
            "{}{simulated}: {}",
            count(report.cases().count(), "case"),
            tally(report)
        )?;
        write_problems(f, report)?;
        changes::write(f, &report.comparisons, &report.outliers, MAX_BLOCKS)?;
        writeln!(f)?;
        for WaiverUse { waiver, state } in report
            .waivers
            .iter()
            .filter(|used| used.state < WaiverState::Unused)
        {
            let line = format!(
                "Waiver {} for {}, until {}: {}.",
                waiver.ticket,
                waiver.case,
                waiver.expires,
                state.describe()
            );
            writeln!(f, "{}", printable(&line))?;
        }
        for warning in &report.warnings {
            writeln!(f, "Warning: {}", printable(warning))?;
        }
        write_untested(f, report)?;
        write!(f, "Outcome: {}.", headline(report))?;
        let gaps: Vec<_> = report.reasons_of(Weight::Scope).collect();
        if report.outcome() == Decision::Incomplete && report.exit_code() == 0 {
            write!(
                f,
                " This is no acceptance: {}.",
                printable(&gaps.join("; "))
            )?;
        }
        writeln!(
            f,
            "\nExit code {}: {}.",
            report.exit_code(),
            printable(&report.exit_reason())
        )
    }
}

fn write_problems(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let groups = problems(report);
    for group in groups.iter().take(MAX_BLOCKS) {
        write_block(f, group, report.sites.len() > 1)?;
    }
    if groups.len() > MAX_BLOCKS {
        writeln!(f, "\nresults.json has {} more.", groups.len() - MAX_BLOCKS)?;
    }
    Ok(())
}

fn write_block(
    f: &mut Formatter<'_>,
    group: &[(&Site, &CaseResult)],
    name_sites: bool,
) -> fmt::Result {
    let [(site, case), others @ ..] = group else {
        return Ok(());
    };
    writeln!(
        f,
        "\n{} {}",
        case.verdict.name().to_uppercase(),
        printable(&case.key.to_string())
    )?;
    writeln!(
        f,
        "  {}: {}",
        printable(&case.clause.id),
        printable(case.message())
    )?;
    for (label, value) in bug_lines(site, case) {
        writeln!(f, "  {label:<10} {}", printable(&value))?;
    }
    if !others.is_empty() {
        writeln!(
            f,
            "  and {} for the same reason:",
            count(others.len(), "more case")
        )?;
    }
    for (site, case) in others.iter().take(MAX_NAMES) {
        let place = if name_sites {
            format!(" on {}", site.name())
        } else {
            String::new()
        };
        writeln!(f, "    {}", printable(&format!("{}{place}", case.key)))?;
    }
    if others.len() > MAX_NAMES {
        writeln!(
            f,
            "    … the reports name the other {}",
            others.len() - MAX_NAMES
        )?;
    }
    Ok(())
}

fn write_untested(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let groups = untested(report);
    if groups.is_empty() {
        return Ok(());
    }
    let mut reasons: Vec<_> = groups
        .iter()
        .take(3)
        .map(|group| format!("{} ({})", printable(&group[0].reason), group.len()))
        .collect();
    if groups.len() > reasons.len() {
        reasons.push(count(groups.len() - reasons.len(), "other reason"));
    }
    writeln!(
        f,
        "Not tested, {}: {}.",
        count(groups.iter().map(Vec::len).sum(), "case"),
        reasons.join("; ")
    )
}
