//! Judges many runs together, with all that should have arrived.

use std::path::Path;

use doca_hil_reports::{
    Awaited, Merged, Policy, RecordError, Report, RunDir, Terms, check_replaceable, read_plans,
};

pub fn awaited(sources: &Merged) -> Result<Awaited, RecordError> {
    let mut awaited = Awaited::default();
    for path in &sources.plans {
        awaited.plans.extend(read_plans(path)?);
    }
    let missing = sources.missing.iter().cloned();
    awaited.unreadable.extend(missing.map(RecordError::Refused));
    Ok(awaited)
}

/// For [`write`]. With `terms`, their acceptance policy replaces the runs' own.
pub fn judge(
    sources: &Merged,
    policy: &Policy,
    terms: Option<&Terms>,
) -> Result<Report, RecordError> {
    Report::of_folders(&sources.runs, awaited(sources)?, policy, terms)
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
