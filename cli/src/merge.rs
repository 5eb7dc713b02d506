//! Judges many runs together, with all that should have arrived.

use std::path::Path;
use std::process::ExitCode;

use doca_hil_reports::{
    Awaited, Merged, Policy, Record, RecordError, Report, RunDir, Terms, check_replaceable,
    read_plans,
};

use crate::progress::show;

/// With `terms`, their acceptance policy replaces the runs' own.
pub fn judge(
    sources: &Merged,
    policy: &Policy,
    terms: Option<&Terms>,
) -> Result<Report, RecordError> {
    let (mut records, mut awaited) = (Vec::new(), Awaited::default());
    for dir in &sources.runs {
        // One runner's ruined record must not cost the others' results. It makes the report incomplete.
        match RunDir::open(dir)?.load() {
            Ok(run) => records.push(Record::of(run)?),
            Err(newer @ RecordError::NewerFormat { .. }) => return Err(newer),
            Err(error) => awaited.unreadable.push(error),
        }
    }
    for path in &sources.plans {
        awaited.plans.extend(read_plans(path)?);
    }
    if records.is_empty() && awaited.plans.is_empty() && !awaited.unreadable.is_empty() {
        return Err(awaited.unreadable.remove(0));
    }
    awaited
        .unreadable
        .extend(sources.missing.iter().cloned().map(RecordError::Refused));
    if let Some(newer) = terms {
        let terms = records.iter_mut().filter_map(|it| it.terms.as_mut());
        terms.for_each(|terms| terms.take_policy_of(newer));
    }
    Report::judge(records, awaited, policy)
}

/// Writes the reports, and gives the summary for a terminal.
pub fn write(report: &Report, sources: &Merged, out: &Path) -> Result<String, RecordError> {
    check_replaceable(out, &sources.runs)?;
    report.write(out)?;
    if RunDir::open(out).is_err() {
        sources.write(out)?;
    }
    Ok(format!(
        "{}Report: {}\n",
        report.terminal_summary(),
        out.join("report.html").display()
    ))
}

pub fn publish(report: &Report, sources: &Merged, out: &Path) -> anyhow::Result<ExitCode> {
    show(&write(report, sources, out)?)?;
    Ok(report.exit_code().into())
}
