//! What a run prints when it ends.

use std::fmt::{self, Display, Formatter};

use super::{
    and_more, bug_lines, causes, changes, headline, policy, problems, tally, untested, waivers,
};
use crate::report::acceptance::Topic;
use crate::results::{CaseResult, Site};
use crate::text::{count, printable, some_of};
use crate::{Profile, Report, WaiverState, WaiverUse, Weight};

const MAX_BLOCKS: usize = 40;
const MAX_NAMES: usize = 8;

const CHANGES: changes::Length = changes::Length {
    most: 5,
    rest: "report.html has",
};

pub struct Summary<'a>(pub &'a Report);

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        let simulated = if report.simulated { " (simulated)" } else { "" };
        writeln!(
            f,
            "{}{simulated}: {}",
            count(report.outlines().count(), "case"),
            tally(report)
        )?;
        for gap in policy::sickness(report).take(MAX_BLOCKS) {
            writeln!(f, "Card health: {}.", printable(&gap.text))?;
        }
        causes::write(f, &report.causes, &report.sites)?;
        write_problems(f, report)?;
        changes::write(
            f,
            &report.comparisons,
            &report.outliers,
            report.sites.len() > 1,
            CHANGES,
        )?;
        writeln!(f)?;
        write_waivers(f, report)?;
        for warning in &report.warnings {
            writeln!(f, "Warning: {}", printable(warning))?;
        }
        if report
            .cases()
            .any(|(site, case)| case.flaky && site.runs.len() > 2)
        {
            writeln!(
                f,
                "These runs count as attempts at one target. `doca-hil history` tells a lasting break from a flaky case."
            )?;
        }
        write_untested(f, report)?;
        write_gaps(f, report)?;
        writeln!(f, "Outcome: {}.", headline(report))?;
        writeln!(
            f,
            "Exit code {}: {}.",
            report.exit_code(),
            printable(&report.exit_reason())
        )
    }
}

fn write_waivers(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let ids = || {
        let untested = report.sites.iter().flat_map(|site| &site.untested);
        let keys = report.outlines().map(|case| case.key);
        keys.chain(untested.map(|case| &case.key))
    };
    let mut filtered_out = Vec::new();
    for alike in waivers(report) {
        let (WaiverUse { waiver, state }, more) = (alike[0], and_more(&alike));
        let fate = if *state < WaiverState::OtherVersion || ids().any(|key| waiver.names(key)) {
            state.describe().into()
        } else if report.sites.iter().all(Site::filtered) {
            filtered_out.push(format!("{} for {}{more}", waiver.ticket, waiver.case));
            continue;
        } else {
            let nearest = ids()
                .min_by_key(|key| strsim::levenshtein(&key.id, &format!("{:.200}", waiver.case)));
            format!(
                "not used: it matches no case of this run; the nearest is {}",
                nearest.map_or("none".into(), ToString::to_string)
            )
        };
        let (ticket, case, expires) = (&waiver.ticket, &waiver.case, waiver.expires);
        let line = format!("Waiver {ticket} for {case}{more}, until {expires}: {fate}.");
        writeln!(f, "{}", printable(&line))?;
    }
    match some_of(filtered_out, MAX_NAMES).as_str() {
        "" => Ok(()),
        names => writeln!(
            f,
            "Waivers that match no case of this filtered run: {}.",
            printable(names)
        ),
    }
}

/// A run that is not meant to qualify needs to hear no more than that it does not.
fn write_gaps(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    const MOST_PER_ITEM: usize = 3;
    let mut gaps = report.items.iter().flat_map(|item| &item.gaps);
    if let Some(verdict) = policy::verdict_on_gaps(report) {
        writeln!(f, "{verdict}:")?;
    } else if gaps.any(|gap| gap.allowed.is_some()) {
        writeln!(f, "The rig allows these gaps:")?;
    }
    let qualifies = |site: &Site| site.profile() == Profile::Qualification;
    let is_meant_to = report.acceptance_required || report.sites.iter().any(qualifies);
    let mut unsaid = Vec::new();
    for item in &report.items {
        let gaps = item.gaps.iter();
        let gaps =
            Vec::from_iter(gaps.filter(|gap| gap.weight == Weight::Scope || gap.allowed.is_some()));
        let name = item.topic.name();
        if !is_meant_to && !matches!(item.topic, Topic::Profile | Topic::Exclusions) {
            unsaid.extend((!gaps.is_empty() && !item.met).then_some(name));
            continue;
        }
        for gap in gaps.iter().take(MOST_PER_ITEM) {
            let state = if gap.allowed.is_some() {
                "allowed: "
            } else {
                ""
            };
            writeln!(f, "  {name:<10} {state}{}", printable(&gap.line()))?;
        }
        if gaps.len() > MOST_PER_ITEM {
            writeln!(
                f,
                "  {name:<10} … report.html has {} more",
                gaps.len() - MOST_PER_ITEM
            )?;
        }
    }
    match unsaid.join(", ").as_str() {
        "" => Ok(()),
        names => writeln!(f, "  {:<10} {names}; see report.html", "also"),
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
